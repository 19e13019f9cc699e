//! Nodes of a graph in their owned form, without facts.

use crate::dag::{Attr, Dag, Extension, Memory, NodeId, Predicate, Value};
use crate::report::dump;

pub(crate) fn operand(value: Value) -> dump::Operand {
    dump::Operand { node: value.node.number(), result: value.result }
}

/// One node as a dump prints it: `t7: i32 = add t5, Constant:i32<4>`.
pub(crate) fn node_text(dag: &Dag, id: NodeId) -> String {
    // Looking up an operand is a linear search here, so operands after the 32nd print only as `tN`.
    let operands = dag[id].operands().iter().take(32).map(|operand| shape(dag, operand.node));
    let block = dump::Block { nodes: operands.collect(), ..dump::Block::default() };
    dump::Graph(&block).line(&shape(dag, id)).to_string()
}

/// A node without its facts.
pub(crate) fn shape(dag: &Dag, id: NodeId) -> dump::Node {
    let node = &dag[id];
    let mut copy = dump::Node {
        id: id.number(),
        op: node.opcode().name().to_owned(),
        types: node.types().iter().map(ToString::to_string).collect(),
        operands: node.operands().iter().copied().map(operand).collect(),
        flags: node.flags().iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect(),
        range: node.range.map(|it| dump::Range { start: it.start.to_string(), end: it.end.to_string() }),
        line: Some(node.source.line).filter(|&line| line != 0),
        ..dump::Node::default()
    };
    match node.attr() {
        Attr::None => {}
        Attr::Int(number) => copy.value = Some(number.to_string()),
        Attr::Wide(words) => {
            copy.value =
                Some(words.iter().rev().fold("0x".to_owned(), |text, word| text + &format!("{word:016x}")));
        }
        Attr::From(bits) => copy.from = Some(format!("i{bits}")),
        Attr::Reg(reg) => copy.reg = Some(reg.0),
        Attr::Slot(slot) => {
            let align = 1 << slot.align_log2;
            copy.slot = Some(dump::Slot { index: slot.index, align, high_zeros: slot.high_zeros });
        }
        Attr::Predicate(predicate) => copy.predicate = Some(condition_code(predicate).to_owned()),
        Attr::Mask(lanes) => copy.mask = Some(lanes.to_vec()),
        Attr::Memory(operand) => copy.memory = Some(memory(operand)),
        Attr::Operation(opcode) => copy.name = Some(opcode.name().to_owned()),
        Attr::Name(name) => copy.name = Some(name.to_owned()),
    }
    copy
}

fn memory(memory: Memory) -> dump::Memory {
    dump::Memory {
        ty: memory.ty.to_string(),
        space: memory.space,
        align: memory.align(),
        extension: match memory.extension {
            Extension::Any => None,
            Extension::Zero => Some("zext".to_owned()),
            Extension::Sign => Some("sext".to_owned()),
        },
        volatile: memory.volatile,
        origin: memory.origin,
    }
}

fn condition_code(predicate: Predicate) -> &'static str {
    match predicate {
        Predicate::Eq => "seteq",
        Predicate::Ne => "setne",
        Predicate::Ugt => "setugt",
        Predicate::Uge => "setuge",
        Predicate::Ult => "setult",
        Predicate::Ule => "setule",
        Predicate::Sgt => "setgt",
        Predicate::Sge => "setge",
        Predicate::Slt => "setlt",
        Predicate::Sle => "setle",
    }
}
