//! From a printed graph to a checked `Dag`.

use smallvec::SmallVec;

use super::decode::{Decoded, Decoder};
use crate::dag::{Attr, CHAIN, Dag, Flags, I1, I32, I64, NodeId, Opcode, Reg, Source, Type, Value};
use crate::known_bits::Known64;
use crate::semantics::meanings::{Expand, Expansion, Step, Temporary};
use crate::syntax::log::{self, Author, Malformed, Node, Shown, Use, tokens};
use crate::targets::is_segment;

/// An excerpt often leaves out the entry token, which always has this name.
const ENTRY_TOKEN: &str = "t0";

/// One graph of a dump, with the dump's names for its nodes.
#[derive(Debug)]
pub struct Graph<'a> {
    dag: Dag<'a>,
    /// In the order of the dump.
    pub(crate) nodes: Vec<Listed<'a>>,
    /// What bitdag's dump records of the registers that the graph reads.
    pub(super) live_outs: Vec<(Reg, Known64, u32)>,
    /// The values that an excerpt leaves out.
    pub(super) missing: Vec<&'a str>,
    /// The first name that the dump uses and does not define, with the line that uses it.
    pub(super) undefined: Option<(usize, &'a str)>,
}

/// A node that has a line of its own.
#[derive(Debug)]
pub(crate) struct Listed<'a> {
    pub name: &'a str,
    /// The node's line of the dump, with its indent.
    pub line: &'a str,
    pub operation: &'a str,
    /// Its first result.
    pub value: Value,
}

impl<'a> Graph<'a> {
    /// The nodes. LLVM's are folded as its `getNode` would fold them, and bitdag's stay as written.
    pub fn dag(&self) -> &Dag<'a> {
        &self.dag
    }

    /// The name and the first result of each node of the dump, in its order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&'a str, Value)> + '_ {
        self.nodes.iter().map(|node| (node.name, node.value))
    }

    pub(super) fn new(lines: &[(usize, &'a str)], decoder: Decoder<'a, '_>) -> Result<Self, Malformed> {
        let names: Vec<_> = lines.iter().map(|(_, line)| log::name_of(line)).collect();
        let printed = log::Graph::new(lines, &names, decoder.author)?;
        if let Some((number, line)) = log::redefinition(lines) {
            let name = log::name_of(line);
            return Err((number, format!("{name} is defined twice; a blank line starts a new graph")));
        }
        let dag = Dag::with_capacity(decoder.arena, 1 + printed.nodes.len());
        let mut builder =
            Builder { dag, printed: &printed, decoder, results: Vec::new(), missing: Vec::new() };
        for node in &printed.nodes {
            let results = match node.shown {
                Shown::OnItsOwnLine => builder.listed(node).map_err(|why| (node.line, why))?,
                Shown::InPlace | Shown::LeftOut => Results::new(),
            };
            builder.results.push(results);
        }
        let Builder { dag, mut results, missing, .. } = builder;
        // A dump in the shape of a tree repeats a node for each user. Only its first line is kept.
        let nodes = lines.iter().zip(names).filter_map(|(&(_, line), name)| {
            let index = printed.find(name)?;
            let value = *std::mem::take(&mut results[index]).first()?;
            Some(Listed { name, line, operation: printed.nodes[index].operation, value })
        });
        let recorded = |id: NodeId| {
            let (Attr::Reg(reg), Author::Bitdag(live_outs)) = (dag[id].attr(), decoder.author) else {
                return None;
            };
            live_outs.of(reg).map(|(known, sign_bits)| (reg, known, sign_bits))
        };
        let undefined =
            printed.left_out().find(|node| node.name != ENTRY_TOKEN).map(|node| (node.line, node.name));
        let live_outs = dag.ids().filter_map(recorded).collect();
        Ok(Self { nodes: nodes.collect(), live_outs, missing, undefined, dag })
    }
}

type Results = SmallVec<[Value; 2]>;

struct Builder<'a, 'g> {
    dag: Dag<'a>,
    printed: &'g log::Graph<'a>,
    decoder: Decoder<'a, 'g>,
    /// The results of each printed node so far. They are empty for a node with no line of its own.
    results: Vec<Results>,
    missing: Vec<&'a str>,
}

impl<'a> Builder<'a, '_> {
    /// Builds a node that has its own line. In an excerpt or in LLVM's output, one that cannot be built is opaque.
    fn listed(&mut self, node: &Node<'a>) -> Result<Results, String> {
        self.dag.source = Source { line: node.line as u32, order: node.line as u32 };
        let decoded = match self.decoder.decode(self.printed, node, self.results.len()) {
            Err(_) if matches!(self.decoder.author, Author::Llvm) => return Ok(self.opaque(node)),
            decoded => decoded?,
        };
        let printed = self.printed;
        let operands = node.operands.iter().map(|operand| &printed.nodes[operand.0]);
        let is_missing = |operand: &&Node| operand.shown == Shown::LeftOut && operand.name != ENTRY_TOKEN;
        if !matches!(self.decoder.author, Author::Llvm) && !operands.clone().any(|it| is_missing(&it)) {
            return self.node(node, &decoded, None);
        }
        let values = operands.skip(node.types.contains(&CHAIN).into());
        self.missing.extend(values.filter(is_missing).map(|operand| operand.name));
        // The type of an operand that is left out is most often that of the result or of another operand.
        let known = decoded.operands.iter().filter_map(|&it| self.operand(it, None).ok());
        let known: SmallVec<[Value; 4]> = known.take(3).collect();
        let others = known.into_iter().map(|value| self.dag.ty(value));
        let address = match decoded.attr {
            Attr::Memory(memory) => Some(if is_segment(memory.space) { I32 } else { I64 }),
            _ => None,
        };
        let guesses: SmallVec<[Type; 6]> =
            address.into_iter().chain([node.types[0]]).chain(others).chain([I64]).collect();
        let built = guesses.into_iter().find_map(|ty| self.node(node, &decoded, Some(ty)).ok());
        Ok(built.unwrap_or_else(|| self.opaque(node)))
    }

    fn opaque(&mut self, node: &Node<'a>) -> Results {
        results_of(
            self.dag.make(Opcode::Opaque, &node.types, &[], Attr::Name(node.name), Flags::empty()),
            node,
        )
    }

    /// An operand that is left out is an unknown value of the type `guess`, if there is one.
    fn node(
        &mut self,
        node: &Node<'a>,
        decoded: &Decoded<'a>,
        guess: Option<Type>,
    ) -> Result<Results, String> {
        let (&Decoded { opcode, attr, flags, .. }, types) = (decoded, &node.types[..]);
        let ty = |place| guess.map(|ty| if place == 0 && types.contains(&CHAIN) { CHAIN } else { ty });
        let operands = decoded.operands.iter().enumerate().map(|(place, &it)| self.operand(it, ty(place)));
        let operands: SmallVec<[Value; 4]> = operands.collect::<Result<_, _>>()?;
        if let Some(results) = decoded.expand.and_then(|expand| self.expanded(expand, node, &operands)) {
            return Ok(results);
        }
        self.dag.check(opcode, types, &operands, attr).map_err(|error| error.to_string())?;
        let folded = match *types {
            [ty] if self.decoder.folds() => self.dag.fold(opcode, ty, &operands, attr, flags),
            _ => None,
        };
        let value = folded.unwrap_or_else(|| {
            let value = self.dag.make(opcode, types, &operands, attr, flags);
            node.range.and_then(|range| self.dag.in_range(value, range).ok()).unwrap_or(value)
        });
        Ok(results_of(value, node))
    }

    fn operand(&mut self, (index, result): Use, guess: Option<Type>) -> Result<Value, String> {
        let node = &self.printed.nodes[index];
        match node.shown {
            Shown::OnItsOwnLine => Ok(self.results[index][result]),
            Shown::InPlace => {
                let (opcode, attr) = self.decoder.leaf(node)?;
                self.dag.node(opcode, &node.types, &[], attr, Flags::empty()).map_err(|it| it.to_string())
            }
            Shown::LeftOut if (node.name, result) == (ENTRY_TOKEN, 0) => Ok(self.dag.entry()),
            Shown::LeftOut => {
                let ty = guess.ok_or_else(|| not_defined(node.name))?;
                Ok(self.unknown(node, result, ty, Flags::empty()))
            }
        }
    }

    /// Builds a target node's expansion into core opcodes, and gives its results, unless the types do not fit.
    fn expanded(&mut self, expand: Expand, node: &Node<'a>, operands: &[Value]) -> Option<Results> {
        let shapes: Vec<_> = operands.iter().map(|&it| (self.dag.ty(it), self.dag.as_constant(it))).collect();
        let expansion = Expansion::of(expand, self.decoder.architecture, &shapes, &node.types)?;
        // If `computeKnownBits` sees none of the results, the node stays opaque and keeps any range from the dump.
        let is_seen =
            |it: &Temporary| !matches!(expansion.steps[it.index].0, Step::Unseen(_) | Step::Unknown);
        expansion.results.iter().any(is_seen).then_some(())?;
        expansion.results.iter().map(|&result| self.step_value(&expansion, result, node, operands)).collect()
    }

    fn step_value(
        &mut self,
        expansion: &Expansion,
        wanted: Temporary,
        node: &Node<'a>,
        operands: &[Value],
    ) -> Option<Value> {
        let (ty, flags) = (wanted.ty, self.decoder.divergence(node));
        let mut each = |of: &[Temporary]| -> Option<SmallVec<[Value; 3]>> {
            of.iter().map(|&it| self.step_value(expansion, it, node, operands)).collect()
        };
        match expansion.steps[wanted.index].0 {
            Step::Operand(place) => Some(operands[place]),
            Step::Constant(number) => {
                let words = [number as u64].into_iter().chain(std::iter::repeat((number >> 63) as u64));
                let words: Vec<_> = words.take(ty.lane_bits().div_ceil(64) as usize).collect();
                Some(self.dag.wide_constant(&words, ty))
            }
            Step::Unknown | Step::Unseen(_) | Step::FloatComparison(..) | Step::Conversion(..) => {
                Some(self.unknown(node, wanted.index, ty, flags))
            }
            Step::Comparison(ref compared) => {
                let compared = each(compared)?;
                let predicate = self.printed.condition(node).and_then(tokens::predicate);
                let of_integers = predicate
                    .and_then(|it| self.core(node, Opcode::SetCC, Attr::Predicate(it), ty, &compared));
                of_integers.or_else(|| {
                    let truth = self.unknown(node, wanted.index, ty.with_element(I1), flags);
                    self.dag.node(Opcode::ZeroExtend, &[ty], &[truth], Attr::None, Flags::empty()).ok()
                })
            }
            Step::Core(opcode, attr, ref of) => {
                let of = each(of)?;
                self.core(node, opcode, attr, ty, &of)
            }
        }
    }

    /// Builds one core node of an expansion. Comparisons are the only expanded nodes that `getNode` folds, so only
    /// their steps are folded.
    fn core(
        &mut self,
        node: &Node,
        opcode: Opcode,
        attr: Attr<'a>,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        self.dag.check(opcode, &[ty], operands, attr).ok()?;
        let flags = self.decoder.divergence(node);
        let folds =
            self.decoder.folds() && self.printed.condition(node).is_some() && opcode != Opcode::Select;
        let folded = folds.then(|| self.dag.fold(opcode, ty, operands, attr, flags)).flatten();
        Some(folded.unwrap_or_else(|| self.dag.make(opcode, &[ty], operands, attr, flags)))
    }

    /// An unknown value. The node's name and `index`, of a result or a step, keep it apart from all others.
    fn unknown(&mut self, node: &Node<'a>, index: usize, ty: Type, flags: Flags) -> Value {
        let number = self.dag.constant(index as u64, I64);
        self.dag.make(Opcode::Opaque, &[ty], &[number], Attr::Name(node.name), flags)
    }
}

fn results_of(first: Value, node: &Node) -> Results {
    [first].into_iter().chain((1..node.types.len() as u32).map(|result| first.node.result(result))).collect()
}

pub(super) fn not_defined(name: &str) -> String {
    format!("{name} is not defined in this graph")
}
