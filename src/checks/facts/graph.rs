//! From the statements of a dump, in any order, to a checked graph.

use bumpalo::Bump;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::composite::{Composer, Composite};
use crate::dag::{Attr, CHAIN, Dag, Flags, I32, I64, Opcode, Range, Reg, Source, Type, Value};
use crate::known_bits::{Known64, KnownBits};
use crate::target::{Architecture, is_segment};

/// One graph of a dump, with the dump's names for its nodes.
#[derive(Debug)]
pub struct Graph<'a> {
    dag: Dag<'a>,
    values: Vec<(&'a str, Value)>,
    /// What bitdag's dump records of the registers that the graph reads.
    pub(super) live_outs: Vec<(Reg, Known64, u32)>,
    /// The operands that an excerpt leaves out.
    pub(super) missing: Vec<&'a str>,
}

impl<'a> Graph<'a> {
    /// The nodes. LLVM's are folded as its `getNode` would fold them, and bitdag's stay as written.
    pub fn dag(&self) -> &Dag<'a> {
        &self.dag
    }

    /// The name and the first result of each node of the dump, in its order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&'a str, Value)> + '_ {
        self.values.iter().copied()
    }
}

/// One node as a dump states it.
pub(super) struct Statement<'a> {
    pub name: &'a str,
    /// Where the reader found it, for messages.
    pub place: usize,
    pub opcode: Opcode,
    pub types: SmallVec<[Type; 2]>,
    pub operands: SmallVec<[Operand<'a>; 2]>,
    pub attr: Attr<'a>,
    pub flags: Flags,
    pub range: Option<Range>,
    /// Then the opcode is `Opaque`, for when that cannot be built.
    pub composite: Option<Composite>,
}

/// How to take the statements of a graph.
#[derive(Clone, Copy)]
pub(super) enum Author<'l> {
    /// Nothing is folded, since that would change the facts.
    Bitdag(&'l LiveOuts),
    Llvm {
        architecture: Architecture,
        /// Whether an operand may be left out.
        is_excerpt: bool,
        /// Whether LLVM surely printed it, so that a node that does not fit its opcode is no slip, and is opaque.
        is_quoted: bool,
        is_folded: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    /// A result of the node with this name.
    Named(&'a str, u32),
    /// A node without operands, written in place.
    Leaf(Opcode, Type, Attr<'a>),
}

/// What is wrong, and the place of the statement.
pub(super) type Failure = (usize, String);

/// The facts that a dump records of registers.
#[derive(Default)]
pub(super) struct LiveOuts(HashMap<Reg, (Known64, u32)>);

impl LiveOuts {
    pub fn record(&mut self, reg: u32, pattern: &str, sign_bits: u32) -> Result<(), String> {
        let known: KnownBits = pattern.parse().map_err(|error: crate::Error| error.message().to_owned())?;
        let leading = pattern.get(..sign_bits as usize).filter(|leading| !leading.is_empty());
        if leading.is_none_or(|leading| leading.contains('0') && leading.contains('1')) {
            return Err(format!("the pattern of %{reg} contradicts its {sign_bits} sign bits"));
        }
        if known.width() <= 64 {
            self.0.insert(Reg(reg), (known.get(), sign_bits));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// Its operands are being built.
    Open,
    Built(Value),
}

struct Builder<'a, 's> {
    dag: Dag<'a>,
    statements: &'s [Statement<'a>],
    index: HashMap<&'a str, usize>,
    states: Vec<State>,
    author: Author<'s>,
    /// The second results of composite nodes, by the place of their statements.
    seconds: HashMap<usize, Value>,
    missing: Vec<&'a str>,
}

pub(super) fn build<'a>(
    arena: &'a Bump,
    statements: &[Statement<'a>],
    author: Author,
) -> Result<Graph<'a>, Failure> {
    let operands = statements.iter().flat_map(|statement| &statement.operands);
    let leaves = operands.filter(|operand| matches!(operand, Operand::Leaf(..))).count();
    let mut builder = Builder {
        dag: Dag::with_capacity(arena, 1 + statements.len() + leaves),
        statements,
        index: HashMap::with_capacity(statements.len()),
        states: vec![State::Unseen; statements.len()],
        author,
        seconds: HashMap::new(),
        missing: Vec::new(),
    };
    for (position, statement) in statements.iter().enumerate() {
        if builder.index.insert(statement.name, position).is_some() {
            let message = format!("{} is defined twice; a blank line starts a new graph", statement.name);
            return Err((statement.place, message));
        }
    }
    let mut values = Vec::with_capacity(statements.len());
    for (position, statement) in statements.iter().enumerate() {
        values.push((statement.name, builder.value(position)?));
    }
    let recorded = |statement: &Statement| {
        let (Attr::Reg(reg), Author::Bitdag(live_outs)) = (statement.attr, author) else { return None };
        live_outs.0.get(&reg).map(|&(known, sign_bits)| (reg, known, sign_bits))
    };
    let live_outs = statements.iter().filter_map(recorded).collect();
    Ok(Graph { dag: builder.dag, values, live_outs, missing: builder.missing })
}

impl<'a> Builder<'a, '_> {
    /// Builds a statement after all that it depends on.
    fn value(&mut self, wanted: usize) -> Result<Value, Failure> {
        let mut path: SmallVec<[(usize, usize); 4]> = SmallVec::from_slice(&[(wanted, 0)]);
        loop {
            if let State::Built(value) = self.states[wanted] {
                return Ok(value);
            }
            let (position, next) = path.pop().expect("the wanted statement is on the path until it is built");
            let statement = &self.statements[position];
            self.states[position] = State::Open;
            let Some(operand) = statement.operands.get(next) else {
                self.states[position] =
                    State::Built(self.statement(position).map_err(|message| (statement.place, message))?);
                continue;
            };
            path.push((position, next + 1));
            if let Operand::Named(name, _) = operand
                && let Some(&source) = self.index.get(name)
            {
                match self.states[source] {
                    State::Unseen => path.push((source, 0)),
                    State::Open => {
                        return Err((
                            statement.place,
                            format!("the graph has a cycle: {name} depends on itself"),
                        ));
                    }
                    State::Built(_) => {}
                }
            }
        }
    }

    fn statement(&mut self, position: usize) -> Result<Value, String> {
        let statement = &self.statements[position];
        self.dag.source = Source { line: statement.place as u32, order: statement.place as u32 };
        let Author::Llvm { is_excerpt: true, is_quoted, .. } = self.author else {
            return self.node(position, None);
        };
        let is_missing = |name: &&str| !self.index.contains_key(name);
        let names = statement
            .operands
            .iter()
            .filter_map(|it| if let Operand::Named(name, _) = it { Some(*name) } else { None });
        if !is_quoted && !names.clone().any(|name| is_missing(&name) && name != "t0") {
            return self.node(position, None);
        }
        let is_chained = statement.types.contains(&CHAIN);
        self.missing.extend(names.skip(is_chained.into()).filter(is_missing));
        // The type of an operand that is left out is most often that of the result or of another operand.
        let known = statement.operands.iter().filter_map(|&it| self.operand(it, None).ok());
        let known: SmallVec<[Value; 4]> = known.take(3).collect();
        let others = known.into_iter().map(|value| self.dag.ty(value));
        let address = match statement.attr {
            Attr::Memory(memory) => Some(if is_segment(memory.space) { I32 } else { I64 }),
            _ => None,
        };
        let guesses: SmallVec<[Type; 6]> =
            address.into_iter().chain([statement.types[0]]).chain(others).chain([I64]).collect();
        Ok(guesses.into_iter().find_map(|ty| self.node(position, Some(ty)).ok()).unwrap_or_else(|| {
            self.dag.make(Opcode::Opaque, &statement.types, &[], Attr::Name(statement.name), Flags::empty())
        }))
    }

    /// An operand that is left out is an unknown value of the type `guess`, if there is one.
    fn node(&mut self, position: usize, guess: Option<Type>) -> Result<Value, String> {
        let statement = &self.statements[position];
        let Statement { opcode, ref types, attr, flags, .. } = *statement;
        let ty = |place| guess.map(|ty| if place == 0 && types.contains(&CHAIN) { CHAIN } else { ty });
        let operands = statement.operands.iter().enumerate().map(|(place, &it)| self.operand(it, ty(place)));
        let operands: SmallVec<[Value; 4]> = operands.collect::<Result<_, _>>()?;
        if let (Some(composite), Author::Llvm { architecture, .. }) = (statement.composite, self.author)
            && let Some(results) = (Composer { dag: &mut self.dag, architecture, text: statement.name })
                .build(composite, types, &operands)
        {
            self.seconds.extend(results.get(1).map(|&second| (position, second)));
            return Ok(results[0]);
        }
        self.dag.check(opcode, types, &operands, attr).map_err(|error| error.to_string())?;
        let folded = match **types {
            [ty] if matches!(self.author, Author::Llvm { is_folded: true, .. }) => {
                self.dag.fold(opcode, ty, &operands, attr, flags)
            }
            _ => None,
        };
        Ok(folded.unwrap_or_else(|| {
            let value = self.dag.make(opcode, types, &operands, attr, flags);
            statement.range.and_then(|range| self.dag.in_range(value, range).ok()).unwrap_or(value)
        }))
    }

    fn operand(&mut self, operand: Operand<'a>, guess: Option<Type>) -> Result<Value, String> {
        let (name, result) = match operand {
            Operand::Named(name, result) => (name, result),
            Operand::Leaf(opcode, ty, attr) => {
                return self
                    .dag
                    .node(opcode, &[ty], &[], attr, Flags::empty())
                    .map_err(|error| error.to_string());
            }
        };
        match self.index.get(name).map(|&position| (self.states[position], position)) {
            Some((State::Built(value), _)) if result == 0 => Ok(value),
            Some((State::Built(value), source))
                if (result as usize) < self.statements[source].types.len() =>
            {
                Ok(self.seconds.get(&source).copied().unwrap_or(value.node.result(result)))
            }
            Some(_) => Err(format!("{name} has no result {result}")),
            // An excerpt often leaves out the entry token.
            None if (name, result) == ("t0", 0) => Ok(self.dag.entry()),
            None => {
                let ty = guess.ok_or_else(|| format!("{name} is not defined in this graph"))?;
                // Each result of the node is a value of its own.
                let number = self.dag.constant(result.into(), I64);
                Ok(self.dag.make(Opcode::Opaque, &[ty], &[number], Attr::Name(name), Flags::empty()))
            }
        }
    }
}

/// Whether a dump's node is read as `opaque`: no rule knows anything of it, and LLVM prints the nodes
/// of these names in many forms.
pub(super) fn is_opaque(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Opaque
            | OpaqueRead
            | Atomic
            | BufferLoad
            | BufferStore
            | SBufferLoad
            | GlobalAddress
            | StackPointer
            | Intrinsic
            | Expanded
    )
}
