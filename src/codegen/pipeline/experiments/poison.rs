//! Which registers and values of a function may be poison, of which facts say nothing.

use hashbrown::HashSet;

use super::flow::Stale;
use super::{BlockValue, Flow};
use crate::dag::{CHAIN, Opcode, Reg, Value};
use crate::known_bits::Analysis;
use crate::lowering::{Block, Frame, Incoming, Phi, Promised, registers_written};

pub(super) struct Poison {
    /// LLVM takes no register to be poison, and so drops a `freeze` of one. These may be, and some graph
    /// reads them as frozen, so they may hold anything there.
    pub withheld: HashSet<Reg>,
    /// The operands of `freeze` nodes that are never poison.
    pub defined: Vec<Value>,
}

/// What the IR marks `noundef`, in the final graphs.
#[derive(Default)]
pub(super) struct Noundef {
    /// Only arguments and the results of calls are looked up here.
    registers: HashSet<Reg>,
    values: HashSet<Value>,
}

impl Noundef {
    pub fn new(built: &Flow, last: &Flow) -> Self {
        let mut noundef = Self::default();
        let defined: Vec<_> =
            built.promises().filter(|&(_, it, is_sure)| it.kind == Promised::Defined && is_sure).collect();
        for promises in defined.chunk_by(|a, b| a.0 == b.0) {
            let (block, dag) = (promises[0].0, built.dag(promises[0].0));
            let subjects: HashSet<_> =
                promises.iter().map(|it| dag.without_assertions(it.1.subject)).collect();
            let survivors = dag.survivors_in(last.dag(block));
            noundef.registers.extend(subjects.iter().filter_map(|&value| dag.register_read(value)));
            noundef.values.extend(subjects.iter().filter_map(|value| survivors.get(value)));
        }
        noundef
    }
}

impl Poison {
    /// Without `noundef`, no input and no assertion is known to be free of poison.
    pub fn new(flow: &Flow, frame: &Frame, noundef: Option<&Noundef>, llvm: &mut Analysis) -> Self {
        if !flow.blocks.iter().any(|block| block.dag.has_freeze()) {
            return Self { withheld: HashSet::new(), defined: Vec::new() };
        }
        let is_input = |reg: Reg| frame.registers[reg.0 as usize].role.is_input();
        let inputs = (0..frame.registers.len() as u32).map(Reg).filter(|&reg| is_input(reg));
        let mut may_be_poison: HashSet<_> =
            inputs.filter(|reg| noundef.is_none_or(|it| !it.registers.contains(reg))).collect();
        let mut defined = vec![Vec::new(); flow.blocks.len()];
        let mut stale = Stale::new(flow, 0..flow.blocks.len());
        while let Some((block, gives_up)) = stale.pop() {
            let Block { dag, phis, .. } = flow.blocks[block];
            let mut spoiled = vec![false; dag.ids().len()];
            for (id, value) in dag.ids().map(|id| (id, id.result(0))) {
                let most = |amount| match dag.ty(amount).lane_bits() {
                    ..=32 => llvm.word_at(dag, amount, 0).max() as u32,
                    _ => u32::MAX,
                };
                let inherits =
                    || dag[id].operands().iter().any(|&it| dag.ty(it) != CHAIN && spoiled[it.node.index()]);
                let is_noundef = noundef.is_some_and(|it| it.values.contains(&value));
                spoiled[id.index()] = match (dag[id].opcode(), dag.register_read(value)) {
                    (opcode, _) if is_noundef && opcode != Opcode::CopyFromReg => false,
                    (Opcode::CopyFromReg, Some(_)) => flow
                        .register_read(BlockValue { block, value })
                        .is_some_and(|reg| may_be_poison.contains(&reg)),
                    // An assertion holds unless its register is poison.
                    (_, Some(reg)) if noundef.is_some() => may_be_poison.contains(&reg),
                    (Opcode::Freeze, _) => false,
                    _ => dag.can_create_poison(&dag[id], most) || inherits(),
                };
            }
            let frozen =
                dag.ids().filter(|&id| dag[id].opcode() == Opcode::Freeze).map(|id| dag[id].operands()[0]);
            defined[block] =
                frozen.filter(|value| noundef.is_some() && !spoiled[value.node.index()]).collect();
            let takes_poison = |phi: &&Phi| {
                gives_up
                    || phi.incoming.iter().any(|&(_, incoming)| match incoming {
                        Incoming::Reg(reg) => may_be_poison.contains(&reg),
                        incoming => matches!(incoming, Incoming::Unknown),
                    })
            };
            let clean = registers_written(dag).filter(|(_, value)| !spoiled[value.node.index()]);
            let clean: HashSet<_> = clean.map(|(reg, _)| reg).collect();
            let copies =
                dag.ids().filter_map(|id| dag[id].register_written()).filter(|reg| !clean.contains(reg));
            let found: Vec<_> = phis.iter().filter(takes_poison).map(|phi| phi.reg).chain(copies).collect();
            for reg in found.into_iter().filter(|&reg| may_be_poison.insert(reg)) {
                stale.add(flow.readers(reg));
            }
        }
        may_be_poison.retain(|&reg| flow.readers(reg).iter().any(|&block| flow.dag(block).freezes(reg)));
        Self { withheld: may_be_poison, defined: defined.concat() }
    }
}
