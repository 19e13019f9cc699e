//! Copying a compiled function out of its arena, with the facts on every node.

use super::functions::access;
use crate::Options;
use crate::dag::{Attr, Dag, Extension, Memory, NodeId, Predicate, Reg, Value};
use crate::explain::Tracer;
use crate::known_bits::{Analysis, KnownBits, Precision};
use crate::pipeline::Compiled;
use crate::report::dump;

pub(super) fn function(name: &str, compiled: &Compiled, options: &Options) -> dump::Function {
    // The nodes' facts must follow from the dump alone, so it shows those that they rest on.
    let registers = (0..).map(Reg).zip(&compiled.frame.registers);
    let known = match options.precision {
        Precision::Llvm => registers.filter_map(|(reg, register)| Some((reg, register.live_out?))).collect(),
        Precision::Best => compiled.assumed.clone(),
    };
    let live_outs = known.into_iter().map(|(Reg(reg), facts)| dump::LiveOut {
        reg,
        known: KnownBits::from(facts.known).to_string(),
        sign_bits: facts.sign_bits,
    });
    let mut analysis = compiled.analysis(options);
    let mut tracer = Tracer::new(compiled, options);
    dump::Function {
        name: name.to_owned(),
        demoted: compiled.frame.demote_register.is_some(),
        notes: compiled.frame.notes.iter().map(ToString::to_string).collect(),
        live_outs: live_outs.collect(),
        blocks: (0..compiled.blocks.len())
            .map(|place| block(compiled, place, &mut analysis, &mut tracer))
            .collect(),
    }
}

fn block(function: &Compiled, place: usize, analysis: &mut Analysis, tracer: &mut Tracer) -> dump::Block {
    let compiled = &function.blocks[place];
    let dag = &compiled.block.dag;
    let accesses = compiled.accesses.iter().map(|selected| dump::Selected {
        node: selected.node.0,
        access: access(dag, selected),
        base: selected.addressing.base.map(operand),
        lost: tracer.loss(place, selected).map(|loss| dump::Lost {
            block: loss.block as u32,
            node: loss.node.0,
            why: loss.why(function),
        }),
    });
    dump::Block {
        name: compiled.block.name.to_owned(),
        root: dag.root().node.0,
        nodes: dag.ids().map(|id| node(dag, id, analysis)).collect(),
        accesses: accesses.collect(),
    }
}

fn operand(value: Value) -> dump::Operand {
    dump::Operand { node: value.node.0, result: value.result }
}

/// One node as a dump prints it: `t7: i32 = add t5, Constant:i32<4>`.
pub(crate) fn node_text(dag: &Dag, id: NodeId) -> String {
    // Finding an operand is a search here, so those of a long list are left as numbers.
    let operands = dag[id].operands().iter().take(32).map(|operand| shape(dag, operand.node));
    let block = dump::Block { nodes: operands.collect(), ..dump::Block::default() };
    dump::Graph(&block).line(&shape(dag, id)).to_string()
}

fn node(dag: &Dag, id: NodeId, analysis: &mut Analysis) -> dump::Node {
    let value = id.result(0);
    let is_int = dag.ty(value).is_int();
    dump::Node {
        known: is_int.then(|| analysis.known_bits(dag, value).to_string()),
        sign_bits: is_int.then(|| analysis.sign_bits(dag, value)),
        ..shape(dag, id)
    }
}

/// A node without its facts.
fn shape(dag: &Dag, id: NodeId) -> dump::Node {
    let node = &dag[id];
    let mut copy = dump::Node {
        id: id.0,
        op: node.opcode().name().to_owned(),
        types: node.types().iter().map(ToString::to_string).collect(),
        operands: node.operands().iter().copied().map(operand).collect(),
        flags: node.flags().iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect(),
        range: node
            .range
            .map(|range| dump::Range { start: range.start.to_string(), end: range.end.to_string() }),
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
            copy.slot = Some(dump::Slot {
                index: slot.index,
                align: 1 << slot.align_log2,
                high_zeros: slot.high_zeros,
            });
        }
        Attr::Predicate(predicate) => copy.predicate = Some(condition_code(predicate).to_owned()),
        Attr::Mask(lanes) => copy.mask = Some(lanes.to_vec()),
        Attr::Memory(operand) => copy.memory = Some(memory(operand)),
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
