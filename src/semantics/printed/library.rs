//! Calls of the compiler's own library, which legalisation makes for arithmetic that a target lacks.
//!
//! Such a call touches no memory, so it is a value and no effect. Its registers are taken in the order of their copies.

use hashbrown::HashSet;

use super::arithmetic::compute;
use super::encode::{Encoder, Results, one};
use super::registers::Glue;
use super::unknowns::Kind;
use super::value::Lane;
use crate::dag::{self, Attr, Flags, Opcode, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits};
use crate::syntax::log::{Graph, Node};

#[derive(Clone, Copy)]
enum Routine {
    Integer(Opcode),
    /// The name of the node, and how many operands it has.
    Float(&'static str, usize),
}

/// The names go on with the modes of the operand and the result, as in `__divdi3` and `__fixunssfti`.
const ROUTINES: [(&str, Routine); 18] = [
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
    ROUTINES.into_iter().find_map(|(start, routine)| {
        let (first, rest) = name.strip_prefix(start)?.split_at_checked(2)?;
        let from = type_of_mode(first)?;
        let to = match routine {
            Routine::Integer(_) => Some(from).filter(|_| rest == "3" && from.is_int()),
            Routine::Float(_, 2) => Some(from).filter(|_| rest == "3" && !from.is_int()),
            Routine::Float(..) => type_of_mode(rest.trim_end_matches('2')),
        };
        Some((routine, from, to?))
    })
}

/// The nodes of each library call that passes nothing on the stack: its `callseq_start`, itself and its `callseq_end`.
pub(super) fn calls(graph: &Graph) -> HashSet<usize> {
    let is_empty = |node: &Node, name: &str| {
        let is_zero = |(size, _)| graph.nodes.get(size).is_some_and(|it: &Node| it.detail == "0");
        node.operation == name && graph.values(node).all(is_zero)
    };
    let chain_of = |&index: &usize| Some(graph.nodes[index].operands.first()?.0);
    let sequence = |(end, node): (usize, &Node)| {
        let call =
            graph.glued_to(node).filter(|&it| is_empty(node, "callseq_end") && chain_of(&end) == Some(it))?;
        routine(graph, &graph.nodes[call])?;
        let start = std::iter::successors(chain_of(&call), chain_of)
            .find(|&it| graph.nodes[it].operation != "CopyToReg")?;
        is_empty(&graph.nodes[start], "callseq_start").then_some([start, call, end])
    };
    graph.nodes.iter().enumerate().filter_map(sequence).flatten().collect()
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    /// One of the nodes that [`calls`] finds.
    pub(super) fn part_of_library_call(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let mut glue = self.glue_of(node);
        if node.operation == "callseq_end" {
            glue.returned?;
        } else if node.operation != "callseq_start" {
            glue = Glue { returned: Some((self.returned(node, &glue)?, 0)), ..Glue::default() };
        }
        self.glue.insert(self.index, glue);
        Some(Results::new())
    }

    fn returned(&mut self, call: &'g Node<'g>, glue: &Glue<'t, 'g>) -> Option<Lane<'t>> {
        let (routine, from, to) = routine(self.graph, call).filter(|_| !self.world.is_big_endian)?;
        let operands = call.operands.iter().map(|it| &self.graph.nodes[it.0]);
        let taken = operands.filter(|it| it.operation == "Register").map(|it| it.detail);
        taken.eq(glue.registers.iter().map(|it| it.0)).then_some(())?;
        let types = match routine {
            Routine::Integer(Opcode::Shl | Opcode::Srl | Opcode::Sra) => vec![from, dag::I32],
            Routine::Integer(_) => vec![from; 2],
            Routine::Float(_, count) => vec![from; count],
        };
        let mut registers = glue.registers.iter().map(|it| self.out.value(it.1));
        let argument = |ty: Type| {
            let mut parts: Vec<Lane> = Vec::new();
            while parts.iter().map(|it| it.width()).sum::<u32>() < ty.bits() {
                parts.extend(registers.next()??.iter());
            }
            Some(low_bits(&parts, ty)?[0])
        };
        let x = types.into_iter().map(argument).collect::<Option<Vec<_>>>()?;
        match routine {
            _ if registers.next().is_some() => None,
            Routine::Integer(opcode) => compute(opcode, Flags::empty(), Attr::None, &x, to.bits()),
            Routine::Float(name, _) => self.float_lane(name, x, from, to),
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
