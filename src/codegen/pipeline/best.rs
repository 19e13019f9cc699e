//! What `best` precision knows about registers: a fixed point over every block and loop.
//!
//! A register starts with no value at all, and only ever loses facts, so the iteration ends. What
//! is left holds on entry and is kept by every block, so it holds always, unless the register is poison.
//!
//! That matters, because LLVM takes no register to be poison and so drops a `freeze` of one. Each
//! register's facts therefore say whether they rest on its not being poison, and those that do are
//! withheld from a register that some graph reads as frozen.

use std::collections::BTreeSet;

use super::Compiled;
use crate::dag::{Attr, CHAIN, Opcode, Reg};
use crate::known_bits::{Analysis, Known64, Precision};
use crate::lowering::{Block, Facts, Incoming, Phi, Role, merge_phi, registers_written};

pub(super) fn register_facts(compiled: &Compiled, max_depth: u32) -> Vec<(Reg, Facts)> {
    let registers = &compiled.frame.registers;
    let mut facts: Vec<Option<Facts>> = vec![None; registers.len()];
    let mut analysis = Analysis::new(Precision::Best).with_max_depth(max_depth);
    let (readers, is_written) = readers_and_writes(compiled);
    let mut is_withheld = rests_on_poison(compiled, &readers, &is_written, max_depth);
    for (reg, is_withheld) in (0..).map(Reg).zip(&mut is_withheld) {
        *is_withheld &=
            readers[reg.0 as usize].iter().any(|&place| compiled.blocks[place].block.dag.freezes(reg));
    }
    for (index, register) in registers
        .iter()
        .enumerate()
        .filter(|&(index, register)| register.ty.is_word() && register.align > 1 && !is_withheld[index])
    {
        let known = Known64 {
            zero: (register.align - 1) & register.ty.mask(),
            ..Known64::unknown(register.ty.bits())
        };
        facts[index] = Some(Facts { known, sign_bits: 1 });
        analysis.assume(Reg(index as u32), known, 1);
    }

    let mut stale: BTreeSet<usize> = (0..compiled.blocks.len()).collect();
    let mut next = 0;
    // Going round in block order takes each loop through once before any block is done again.
    while let Some(&place) = stale.range(next..).next().or(stale.first()) {
        stale.remove(&place);
        next = place + 1;
        let block = &compiled.blocks[place].block;
        let mut weaken = |facts: &mut [Option<Facts>], analysis: &mut Analysis, reg: Reg, new: Facts| {
            let new = if is_withheld[reg.0 as usize] { Facts::unknown(new.known.width) } else { new };
            let old = &mut facts[reg.0 as usize];
            let new = old.map_or(new, |old| old.meet(new));
            if old.replace(new) != Some(new) {
                analysis.assume(reg, new.known, new.sign_bits);
                stale.extend(&readers[reg.0 as usize]);
            }
        };
        for phi in block.phis.iter().filter(|phi| registers[phi.reg.0 as usize].ty.is_word()) {
            let width = registers[phi.reg.0 as usize].ty.bits();
            let so_far = |reg: Reg| {
                if is_written[reg.0 as usize] { facts[reg.0 as usize] } else { Some(Facts::unknown(width)) }
            };
            let merged = merge_phi(phi, width, so_far).unwrap_or(Facts::unknown(width));
            weaken(&mut facts, &mut analysis, phi.reg, merged);
        }
        analysis.reset();
        // The policy alone decides what is known of the demote register.
        let exports =
            registers_written(&block.dag).filter(|(reg, _)| registers[reg.0 as usize].role == Role::Export);
        let written: Vec<_> =
            exports.map(|(reg, value)| (reg, Facts::of(&mut analysis, &block.dag, value))).collect();
        for (reg, new) in written {
            weaken(&mut facts, &mut analysis, reg, new);
        }
    }
    (0..).map(Reg).zip(facts).filter_map(|(reg, facts)| Some((reg, facts?))).collect()
}

/// For each register, whether it may hold poison, of which its facts say nothing.
fn rests_on_poison(
    compiled: &Compiled,
    readers: &[Vec<usize>],
    is_written: &[bool],
    max_depth: u32,
) -> Vec<bool> {
    let mut may_be_poison: Vec<_> = is_written.iter().map(|&is_written| !is_written).collect();
    let mut analysis = Analysis::new(Precision::Llvm).with_max_depth(max_depth);
    let mut stale: BTreeSet<usize> = (0..compiled.blocks.len()).collect();
    while let Some(place) = stale.pop_first() {
        let Block { dag, phis, .. } = &compiled.blocks[place].block;
        let mut spoiled = vec![false; dag.ids().len()];
        for id in dag.post_order() {
            let most = |amount| match dag.ty(amount).lane_bits() {
                ..=32 => analysis.word_at(dag, amount, 0).max() as u32,
                _ => u32::MAX,
            };
            let inherits =
                || dag[id].operands().iter().any(|&it| dag.ty(it) != CHAIN && spoiled[it.node.index()]);
            spoiled[id.index()] = match (dag[id].opcode(), dag[id].attr()) {
                (Opcode::CopyFromReg, Attr::Reg(reg)) => may_be_poison[reg.0 as usize] && !dag.freezes(reg),
                (Opcode::Freeze, _) => false,
                _ => dag.can_create_poison(&dag[id], most) || inherits(),
            };
        }
        let takes_poison = |phi: &&Phi| {
            phi.incoming.iter().any(|&(_, incoming)| match incoming {
                Incoming::Reg(reg) => may_be_poison[reg.0 as usize],
                incoming => matches!(incoming, Incoming::Unknown),
            })
        };
        let copies =
            registers_written(dag).filter(|(_, value)| spoiled[value.node.index()]).map(|(reg, _)| reg);
        let found: Vec<_> = phis.iter().filter(takes_poison).map(|phi| phi.reg).chain(copies).collect();
        for reg in
            found.into_iter().filter(|reg| !std::mem::replace(&mut may_be_poison[reg.0 as usize], true))
        {
            stale.extend(&readers[reg.0 as usize]);
        }
    }
    may_be_poison
}

/// For each register, the places of the blocks that read it, and whether any block writes it.
fn readers_and_writes(compiled: &Compiled) -> (Vec<Vec<usize>>, Vec<bool>) {
    let count = compiled.frame.registers.len();
    let (mut readers, mut is_written) = (vec![Vec::new(); count], vec![false; count]);
    for (place, block) in compiled.blocks.iter().map(|compiled| &compiled.block).enumerate() {
        for phi in &block.phis {
            is_written[phi.reg.0 as usize] = true;
            for &(_, incoming) in &phi.incoming {
                if let Incoming::Reg(reg) = incoming {
                    readers[reg.0 as usize].push(place);
                }
            }
        }
        for id in block.dag.ids() {
            match (block.dag[id].opcode(), block.dag[id].attr()) {
                (Opcode::CopyFromReg, Attr::Reg(reg)) => readers[reg.0 as usize].push(place),
                (_, Attr::Reg(reg)) => is_written[reg.0 as usize] = true,
                _ => {}
            }
        }
    }
    (readers, is_written)
}
