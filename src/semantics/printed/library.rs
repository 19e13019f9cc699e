//! Calls of the compiler's own library, which legalisation makes for arithmetic that a target lacks.
//!
//! Such a call touches no memory but its own arguments, so it is a value and no effect. The arguments are its registers,
//! in the order of their copies, and then what it stores on the stack.

use hashbrown::{HashMap, HashSet};

use super::arithmetic::{compute, derived_from};
use super::encode::{Encoder, Results, one};
use super::registers::Glue;
use super::unknowns::Kind;
use super::value::Lane;
use crate::dag::{self, Attr, Flags, Opcode, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits};
use crate::syntax::log::{Graph, Node, Use};

#[derive(Clone, Copy)]
enum Routine {
    Integer(Opcode),
    /// The name of the node, and how many operands it has.
    Float(&'static str, usize),
    /// It gives -1, 0 or 1 as its first float is below, equal to or above its second, and this number for a NaN.
    Order(i8),
    IsUnordered,
}

/// The names go on with the modes of the operand and the result, as in `__divdi3` and `__fixunssfti`.
const ROUTINES: &[(&str, Routine)] = &[
    ("mul", Routine::Integer(Opcode::Mul)),
    ("div", Routine::Integer(Opcode::SDiv)),
    ("udiv", Routine::Integer(Opcode::UDiv)),
    ("mod", Routine::Integer(Opcode::SRem)),
    ("umod", Routine::Integer(Opcode::URem)),
    ("ashl", Routine::Integer(Opcode::Shl)),
    ("lshr", Routine::Integer(Opcode::Srl)),
    ("ashr", Routine::Integer(Opcode::Sra)),
    ("add", Routine::Float("fadd", 2)),
    ("sub", Routine::Float("fsub", 2)),
    ("mul", Routine::Float("fmul", 2)),
    ("div", Routine::Float("fdiv", 2)),
    ("fix", Routine::Float("fp_to_sint", 1)),
    ("fixuns", Routine::Float("fp_to_uint", 1)),
    ("float", Routine::Float("sint_to_fp", 1)),
    ("floatun", Routine::Float("uint_to_fp", 1)),
    ("extend", Routine::Float("fp_extend", 1)),
    ("trunc", Routine::Float("fp_round", 1)),
    ("eq", Routine::Order(1)),
    ("ne", Routine::Order(1)),
    ("lt", Routine::Order(1)),
    ("le", Routine::Order(1)),
    ("gt", Routine::Order(-1)),
    ("ge", Routine::Order(-1)),
    ("unord", Routine::IsUnordered),
];

fn type_of_mode(mode: &str) -> Option<Type> {
    let bits = [("h", 16), ("s", 32), ("d", 64), ("t", 128)].into_iter().find(|it| mode.starts_with(it.0))?.1;
    match mode.get(1..)? {
        "i" => Some(Type::int(bits)),
        "f" => Some(Type::scalar(dag::Kind::Float, bits)),
        _ => None,
    }
}

/// The routine that a call names, with the types of its first operand and its result.
fn routine(graph: &Graph, call: &Node) -> Option<(Routine, Type, Type)> {
    let callee = graph.nodes[call.operands.get(1).filter(|_| call.operation.ends_with("::CALL"))?.0].text;
    let name = callee.strip_prefix("TargetExternalSymbol")?.split('\'').nth(1)?.strip_prefix("__")?;
    ROUTINES.iter().find_map(|&(start, routine)| {
        let (first, rest) = name.strip_prefix(start)?.split_at_checked(2)?;
        let from = type_of_mode(first)?;
        let to = match routine {
            Routine::Integer(_) => Some(from).filter(|_| rest == "3" && from.is_int()),
            Routine::Float(_, 2) => Some(from).filter(|_| rest == "3" && !from.is_int()),
            Routine::Float(..) => type_of_mode(rest.trim_end_matches('2')),
            Routine::Order(_) | Routine::IsUnordered => {
                Some(dag::I64).filter(|_| rest == "2" && !from.is_int())
            }
        };
        Some((routine, from, to?))
    })
}

/// The library calls of a graph.
#[derive(Default)]
pub(super) struct Calls {
    /// The nodes that they are made of, from each `callseq_start` to its `callseq_end`, but for the copies.
    pub nodes: HashSet<usize>,
    /// For each call's node, the stores of its arguments.
    stores: HashMap<usize, Vec<usize>>,
}

impl Calls {
    pub fn of(graph: &Graph) -> Self {
        let mut calls = Self::default();
        for (end, node) in graph.nodes.iter().enumerate().filter(|it| it.1.operation == "callseq_end") {
            let is_routine =
                |&call: &usize| node.operands[0].0 == call && routine(graph, &graph.nodes[call]).is_some();
            let Some(call) = graph.glued_to(node).filter(is_routine) else { continue };
            let Some((start, stores)) = preparation(graph, call) else { continue };
            calls.nodes.extend([start, call, end].iter().chain(&stores));
            calls.stores.insert(call, stores);
        }
        calls
    }
}

/// A call's `callseq_start` and the stores after that, if its chain has nothing else but copies.
fn preparation(graph: &Graph, call: usize) -> Option<(usize, Vec<usize>)> {
    let (mut starts, mut stores, mut seen, mut work) = (Vec::new(), Vec::new(), HashSet::new(), vec![call]);
    while let Some(index) = work.pop() {
        let chains = graph.nodes[index].operands.iter().filter(|&&it| graph.ty(it) == dag::CHAIN);
        for &(earlier, _) in chains.filter(|it| seen.insert(it.0)) {
            let node = &graph.nodes[earlier];
            match node.operation {
                "callseq_start" => starts.push(earlier),
                "CopyToReg" | "CopyFromReg" | "TokenFactor" => work.push(earlier),
                "store" if node.memory().pointer()?.0 == "stack" && !node.memory().has_ending() => {
                    stores.push(earlier);
                    work.push(earlier);
                }
                _ => return None,
            }
        }
    }
    (starts.len() == 1).then(|| (starts[0], stores))
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    /// One of the nodes of [`Calls`].
    pub(super) fn part_of_library_call(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let mut glue = self.glue_of(node);
        if let Some(stores) = self.library_calls.stores.get(&self.index).cloned() {
            let returned = self
                .returned(node, &glue, &stores)
                .unwrap_or_else(|| self.unknown_call(node, &glue, &stores));
            glue = Glue { returned: Some((returned, 0)), ..Glue::default() };
        }
        self.glue.insert(self.index, glue);
        Some(Results::new())
    }

    /// The result of a call whose arguments are not those of its routine, as a function of all that it is given.
    fn unknown_call(&mut self, call: &Node, glue: &Glue<'t, 'g>, stores: &[usize]) -> Lane<'t> {
        let stored = stores.iter().flat_map(|&store| self.graph.values(&self.graph.nodes[store]));
        let given = glue.registers.iter().map(|it| it.1).chain(stored);
        let arguments =
            Vec::from_iter(given.filter_map(|it| self.out.value(it)).flat_map(|it| it.iter().copied()));
        let names = Vec::from_iter(self.graph.values(call).map(|it| self.graph.nodes[it.0].text));
        let registers = Vec::from_iter(glue.registers.iter().map(|it| it.0));
        self.result(call.operation, format!("{names:?} {registers:?}"), &arguments, 128, Kind::HiddenFacts)
    }

    /// The values that some stores put side by side, from a register's address up.
    fn stack_arguments(&self, stores: &[usize]) -> Option<Vec<Use>> {
        let placed = |&store: &usize| {
            let mut operands = self.graph.values(&self.graph.nodes[store]);
            let (value, (base, offset)) =
                (operands.next()?, self.out.value(operands.next()?)?[0].bits.base_and_offset());
            Some((offset.as_constant()?, base, value))
        };
        let mut slots = stores.iter().map(placed).collect::<Option<Vec<_>>>()?;
        slots.sort_by_key(|it| it.0);
        let mut end = 0;
        for &(offset, base, value) in &slots {
            (offset == end && base == slots[0].1 && base.is_variable()).then_some(())?;
            end += u128::from(self.graph.ty(value).bytes());
        }
        Some(slots.into_iter().map(|it| it.2).collect())
    }

    fn returned(&mut self, call: &'g Node<'g>, glue: &Glue<'t, 'g>, stores: &[usize]) -> Option<Lane<'t>> {
        let (routine, from, to) = routine(self.graph, call).filter(|_| !self.world.is_big_endian)?;
        let operands = call.operands.iter().map(|it| &self.graph.nodes[it.0]);
        let taken = operands.filter(|it| it.operation == "Register").map(|it| it.detail);
        taken.eq(glue.registers.iter().map(|it| it.0)).then_some(())?;
        let types = match routine {
            Routine::Integer(Opcode::Shl | Opcode::Srl | Opcode::Sra) => vec![from, dag::I32],
            Routine::Float(_, count) => vec![from; count],
            _ => vec![from; 2],
        };
        let given = glue.registers.iter().map(|it| it.1).chain(self.stack_arguments(stores)?);
        let mut given = given.map(|it| self.out.value(it));
        let argument = |ty: Type| {
            let mut parts: Vec<Lane> = Vec::new();
            while parts.iter().map(|it| it.width()).sum::<u32>() < ty.bits() {
                parts.extend(given.next()??.iter());
            }
            Some(low_bits(&parts, ty)?[0])
        };
        let x = types.into_iter().map(argument).collect::<Option<Vec<_>>>()?;
        let holds = |condition| Some(self.float_comparison(condition, [x[0], x[1]], from, call)?.bits);
        let number = |it: i8| self.terms.constant(it, to.bits());
        match routine {
            _ if given.next().is_some() => None,
            Routine::Integer(opcode) => compute(opcode, Flags::empty(), Attr::None, &x, to.bits()),
            Routine::Float(name, _) => self.float_lane(name, x, from, to),
            Routine::Order(for_nan) => {
                let ordered = holds("setolt")?.choose(number(-1), holds("setogt")?.resized(to.bits()));
                Some(derived_from(holds("setuo")?.choose(number(for_nan), ordered), &x))
            }
            Routine::IsUnordered => Some(derived_from(holds("setuo")?.resized(to.bits()), &x)),
        }
    }

    /// The part of a library call's result from bit `first` on, in a register of type `ty`.
    pub(super) fn returned_part(&mut self, (whole, first): (Lane<'t>, u32), ty: Type) -> Option<Results<'t>> {
        let width = whole.width().checked_sub(first).filter(|&it| it > 0 && ty.bits() <= 128)?.min(ty.bits());
        let mut parts = vec![whole.field(first, width)];
        if width < ty.bits() {
            // Each calling convention extends a narrow result in a way of its own.
            let name = "high bits".to_owned();
            parts.push(self.result("a library call", name, &[whole], ty.bits() - width, Kind::HiddenFacts));
        }
        one(low_bits(&parts, ty)?)
    }
}
