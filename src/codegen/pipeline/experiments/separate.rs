//! A second way to write an address, with a constant outermost that LLVM leaves inside it.
//!
//! LLVM would do this to the IR, in `SeparateConstOffsetFromGEP`, so the search crosses blocks. The new
//! nodes stand beside the old ones, and the selector chooses.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::rewrite::{NarrowSum, REWRITERS, Rewrite};
use crate::codegen::pipeline::{BlockValue, Compiled, Wiring};
use crate::dag::{Attr, CHAIN, Flags, NodeId, Opcode, Reg, Value};
use crate::known_bits::Analysis;
use crate::lowering::{Facts, Register};
use crate::support::bits::Word;
use crate::support::experiment::{Experiment, Experiments};

/// An address is searched this many nodes deep.
const MOST_DEPTH: u32 = 16;

/// A value as `rest + constant`.
#[derive(Clone, Copy)]
struct Parts {
    rest: Value,
    constant: u64,
    /// Whether that sum cannot wrap.
    is_nuw: bool,
    /// The experiments that found some of the constant.
    with: Experiments,
    narrow_sum: Option<NarrowSum>,
}

impl Parts {
    fn new(rest: Value, constant: u64, with: impl Into<Experiments>) -> Self {
        Self { rest, constant, is_nuw: true, with: with.into(), narrow_sum: None }
    }

    fn whole(rest: Value) -> Self {
        Self::new(rest, 0, Experiments::default())
    }
}

/// Writes each access's address as `rest + constant` where it can, once for each set of the `wanted` experiments.
pub(crate) fn rewrites(
    compiled: &mut Compiled,
    wanted: Experiments,
    llvm: Analysis,
) -> HashMap<NodeId, Vec<Rewrite>> {
    let singles = Vec::from_iter(REWRITERS.iter().map(|it| it.0).filter(|&it| wanted.has(it)));
    if singles.is_empty() {
        return HashMap::new();
    }
    let (wiring, target) = (compiled.wiring(), compiled.target);
    let sizes: Vec<_> = compiled.blocks.iter().map(|it| it.block.dag.ids().len()).collect();
    let mut accesses = Vec::new();
    for (block, dag) in compiled.blocks.iter().map(|it| &it.block.dag).enumerate() {
        let reported = dag.ids().filter(|&id| dag[id].memory().is_some_and(|it| target.reports(it.space)));
        accesses
            .extend(reported.filter_map(|id| Some((id, BlockValue { block, value: dag[id].address()? }))));
    }
    let (taking, found, rests) = Default::default();
    let mut separator = Separator { compiled, taking, llvm, wiring, found, rests };
    let (mut rewrites, mut sets) = (HashMap::<_, Vec<_>>::new(), vec![Experiments::default()]);
    for single in singles {
        // The experiment is tried alone first. If it finds nothing, neither does any set with it.
        for set in sets.clone() {
            (separator.taking, separator.found) = (set | single.into(), HashMap::new());
            let offered =
                accesses.iter().filter_map(|&(id, address)| Some((id, separator.rewrite(address)?)));
            let offered: Vec<_> = offered.collect();
            if set.is_empty() && offered.is_empty() {
                break;
            }
            offered.into_iter().for_each(|(id, rewrite)| rewrites.entry(id).or_default().push(rewrite));
            sets.push(separator.taking);
        }
    }
    rewrites.values_mut().for_each(|it| it.sort_by_key(|rewrite| Reverse(rewrite.with.iter().count())));
    compiled.blocks.iter_mut().zip(sizes).for_each(|(it, size)| it.block.dag.mark_as_added(size));
    rewrites
}

struct Separator<'s, 'a> {
    compiled: &'s mut Compiled<'a>,
    /// The experiments whose constants are taken out.
    taking: Experiments,
    llvm: Analysis,
    wiring: Wiring,
    found: HashMap<Value, Option<Parts>>,
    /// The new register that carries a rest to other blocks.
    rests: HashMap<Value, Reg>,
}

impl Separator<'_, '_> {
    /// A rewrite that needs every experiment which is being taken.
    fn rewrite(&mut self, place: BlockValue) -> Option<Rewrite> {
        // The selector already sees the constant that is added last.
        let (base, _) = self.compiled.blocks[place.block].block.dag.base_and_offset(place.value);
        let with = self.parts(BlockValue { value: base, ..place }, MOST_DEPTH)?.with;
        let Parts { rest, constant, is_nuw, narrow_sum, .. } =
            (with == self.taking).then(|| self.parts(place, MOST_DEPTH))??;
        let dag = &mut self.compiled.blocks[place.block].block.dag;
        let (ty, flags) = (dag.ty(rest), if is_nuw { Flags::NUW } else { Flags::empty() });
        let added = dag.constant(constant & ty.mask(), ty);
        let address = match dag.as_constant(rest) {
            Some(0) => added,
            _ if constant & ty.mask() == 0 => rest,
            _ => dag.make_apart(Opcode::Add, ty, &[rest, added], flags),
        };
        Some(Rewrite { with, address, constant: dag.as_signed(added)?, narrow_sum })
    }

    fn parts(&mut self, place: BlockValue, depth: u32) -> Option<Parts> {
        if let Some(&parts) = self.found.get(&place.value) {
            return parts;
        }
        let parts = self.take_apart(place, depth.checked_sub(1)?);
        *self.found.entry(place.value).or_insert(parts)
    }

    fn take_apart(&mut self, BlockValue { block, value }: BlockValue, depth: u32) -> Option<Parts> {
        use Opcode::*;
        let dag = &mut self.compiled.blocks[block].block.dag;
        let (opcode, flags) = (dag[value].opcode(), dag[value].flags());
        let ty = Some(dag.ty(value)).filter(|ty| ty.is_word())?;
        dag.source = dag[value].source;
        if let Some(reg) = dag.register_read(value) {
            return self.across_blocks(reg, BlockValue { block, value }, depth);
        }
        if let Some(start) = dag.as_dynamic_lds(value).filter(|_| self.taking.has(Experiment::LdsAddress)) {
            return Some(Parts::new(dag.constant(0, ty), start, Experiment::LdsAddress));
        }
        let (&a, &b) = dag[value].operands().first().zip(dag[value].operands().last())?;
        let (constant, from) = (dag.as_constant(b), dag.ty(a));
        let is_sealed = dag.unsealed(value) != value;
        let keeps_nuw = flags.intersects(Flags::NUW | Flags::DISJOINT);
        let is_sum = dag[value].is_any_add() || opcode == Or && flags.contains(Flags::DISJOINT);
        let [takes_xors, takes_sums] =
            [Experiment::XorSplit, Experiment::ConstantSplit].map(|it| self.taking.has(it));
        let mut below = |value| self.parts(BlockValue { block, value }, depth);
        let (opcode, operands, parts) = match (opcode, constant) {
            (Xor, Some(constant)) if takes_xors => {
                let dag = &mut self.compiled.blocks[block].block.dag;
                let apart = Some(constant & self.llvm.word_at(dag, a, 0).zero).filter(|&bits| bits != 0)?;
                (Xor, vec![a, dag.constant(constant ^ apart, ty)], Parts::new(a, apart, Experiment::XorSplit))
            }
            _ if is_sealed && takes_sums => return below(a),
            (_, Some(constant)) if is_sum => {
                let inner = below(a).or(takes_sums.then(|| Parts::new(a, 0, Experiment::ConstantSplit)))?;
                let (constant, is_nuw) = (inner.constant.wrapping_add(constant), inner.is_nuw && keeps_nuw);
                return Some(Parts { constant, is_nuw, ..inner });
            }
            _ if is_sum => {
                let left = below(a);
                // One condition is enough for the addresses of real programs.
                let right = below(b)
                    .filter(|it| it.narrow_sum.is_none() || left.is_none_or(|it| it.narrow_sum.is_none()));
                left.or(right)?;
                let (a, b) = (left.unwrap_or(Parts::whole(a)), right.unwrap_or(Parts::whole(b)));
                let parts = Parts {
                    constant: a.constant.wrapping_add(b.constant),
                    is_nuw: a.is_nuw && b.is_nuw && keeps_nuw,
                    with: a.with | b.with,
                    narrow_sum: a.narrow_sum.or(b.narrow_sum),
                    ..a
                };
                let dag = &self.compiled.blocks[block].block.dag;
                match [a.rest, b.rest].map(|rest| dag.as_constant(rest) == Some(0)) {
                    [true, _] => return Some(Parts { rest: b.rest, ..parts }),
                    [_, true] => return Some(parts),
                    _ => (if opcode == Or { Add } else { opcode }, vec![a.rest, b.rest], parts),
                }
            }
            (Shl | Mul, Some(amount)) => {
                let factor =
                    if opcode == Mul { amount } else { 1_u64.checked_shl(amount.try_into().ok()?)? };
                let inner = below(a)?;
                let (constant, is_nuw) = (inner.constant.wrapping_mul(factor), inner.is_nuw && keeps_nuw);
                (opcode, vec![inner.rest, b], Parts { constant, is_nuw, ..inner })
            }
            (ZeroExtend | SignExtend, _) => {
                let inner = below(a)?;
                let parts = if inner.is_nuw && opcode == ZeroExtend {
                    Parts { constant: inner.constant & from.mask(), ..inner }
                } else {
                    (takes_sums && inner.narrow_sum.is_none()).then_some(())?;
                    let (rest, constant) =
                        (BlockValue { block, value: inner.rest }, inner.constant.sext_from(from.bits(), 64));
                    let sum = NarrowSum { rest, constant: constant as i64, is_signed: opcode == SignExtend };
                    let with = inner.with | Experiment::ConstantSplit.into();
                    Parts { constant, is_nuw: false, with, narrow_sum: Some(sum), ..inner }
                };
                (opcode, vec![inner.rest], parts)
            }
            _ => return None,
        };
        let rest = self.compiled.blocks[block].block.dag.make_apart(opcode, ty, &operands, Flags::empty());
        Some(Parts { rest, ..parts })
    }

    /// The parts of what was written to a register, with a new register for the rest.
    fn across_blocks(&mut self, reg: Reg, read: BlockValue, depth: u32) -> Option<Parts> {
        let is_frozen = self.compiled.blocks[read.block].block.dag.freezes(reg);
        let written = self.wiring.written(reg).filter(|it| it.block != read.block && !is_frozen)?;
        let parts = self.parts(written, depth)?;
        let Compiled { blocks, frame, .. } = &mut *self.compiled;
        if let Some(constant) = blocks[written.block].block.dag.as_constant(parts.rest) {
            let dag = &mut blocks[read.block].block.dag;
            return Some(Parts { rest: dag.constant(constant, dag.ty(read.value)), ..parts });
        }
        let (register, dag) = (frame.registers[reg.0 as usize], &mut blocks[written.block].block.dag);
        let live_out = register.live_out.map(|_| Facts::of(&mut self.llvm, dag, parts.rest));
        let new = *self.rests.entry(parts.rest).or_insert_with(|| {
            let new = Reg(frame.registers.len() as u32);
            frame.registers.push(Register { live_out, ..register });
            dag.copy_to_reg(dag.entry(), new, parts.rest);
            new
        });
        let dag = &mut blocks[read.block].block.dag;
        let flags = if dag[read.value].divergent { Flags::VARIES } else { Flags::empty() };
        let rest =
            dag.make(Opcode::CopyFromReg, &[register.ty, CHAIN], &[dag.entry()], Attr::Reg(new), flags);
        Some(Parts { rest: live_out.map_or(rest, |facts| facts.assertion().apply(dag, rest)), ..parts })
    }
}
