//! A second way to write an address, with a constant outermost that LLVM leaves inside it.
//!
//! LLVM would do this to the IR, in `SeparateConstOffsetFromGEP`, so the search crosses blocks. The new
//! nodes stand beside the old ones, and the selector chooses.

use hashbrown::HashMap;

use crate::codegen::pipeline::{BlockValue, Compiled, Wiring};
use crate::codegen::select::narrow_sum;
use crate::dag::{Attr, CHAIN, Flags, NodeId, Opcode, Reg, Value};
use crate::known_bits::Analysis;
use crate::lowering::{Facts, Register};
use crate::support::bits::Word;

/// An address is searched this many nodes deep.
const MOST_DEPTH: u32 = 16;

/// Which constants are taken out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Taking {
    /// The bits of an `xor`'s constant that are known to be zero in its other operand.
    XorBits,
    /// The constant of a narrow sum that may wrap before it is extended. Only the prover can show this sound.
    WrappingConstant,
}

/// A value as `rest + constant`.
#[derive(Clone, Copy)]
struct Parts {
    rest: Value,
    constant: u64,
    /// Whether that sum cannot wrap.
    is_nuw: bool,
}

impl Parts {
    fn whole(rest: Value) -> Self {
        Self { rest, constant: 0, is_nuw: true }
    }
}

/// Rewrites each access's address as `rest + constant` where it can, and gives the new addresses.
pub(crate) fn separate(compiled: &mut Compiled, taking: Taking, llvm: Analysis) -> HashMap<NodeId, Value> {
    let wiring = compiled.wiring();
    let sizes: Vec<_> = compiled.blocks.iter().map(|it| it.block.dag.ids().len()).collect();
    let mut separator =
        Separator { compiled, taking, llvm, wiring, found: HashMap::new(), rests: HashMap::new() };
    let mut addresses = HashMap::new();
    for (block, &size) in sizes.iter().enumerate() {
        for index in 0..size {
            let (target, dag) = (separator.compiled.target, &separator.compiled.blocks[block].block.dag);
            let id = dag.id(index);
            let address = dag[id].address().filter(|&address| {
                dag[id].memory().is_some_and(|memory| target.reports(memory.space))
                    && (taking == Taking::XorBits || narrow_sum(dag, address).is_some())
            });
            let new = address.and_then(|value| separator.address(BlockValue { block, value }));
            addresses.extend(new.map(|new| (id, new)));
        }
    }
    compiled.blocks.iter_mut().zip(sizes).for_each(|(it, size)| it.block.dag.mark_as_added(size));
    addresses
}

struct Separator<'s, 'a> {
    compiled: &'s mut Compiled<'a>,
    taking: Taking,
    llvm: Analysis,
    wiring: Wiring,
    found: HashMap<Value, Option<Parts>>,
    /// The new register that carries a rest to other blocks.
    rests: HashMap<Value, Reg>,
}

impl Separator<'_, '_> {
    fn address(&mut self, place: BlockValue) -> Option<Value> {
        let Parts { rest, constant, is_nuw } = self.parts(place, MOST_DEPTH)?;
        let dag = &mut self.compiled.blocks[place.block].block.dag;
        let (ty, flags) = (dag.ty(rest), if is_nuw { Flags::NUW } else { Flags::empty() });
        let constant = dag.constant(constant & ty.mask(), ty);
        Some(dag.make_apart(Opcode::Add, ty, &[rest, constant], flags))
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
        let (&a, &b) = dag[value].operands().first().zip(dag[value].operands().last())?;
        let (constant, from) = (dag.as_constant(b), dag.ty(a));
        let keeps_nuw = flags.intersects(Flags::NUW | Flags::DISJOINT);
        let is_sum = dag[value].is_any_add() || opcode == Or && flags.contains(Flags::DISJOINT);
        let taking = self.taking;
        let mut below = |value| self.parts(BlockValue { block, value }, depth);
        let (opcode, operands, constant, is_nuw) = match (opcode, constant) {
            (Xor, Some(constant)) if taking == Taking::XorBits => {
                let dag = &mut self.compiled.blocks[block].block.dag;
                let apart = Some(constant & self.llvm.word_at(dag, a, 0).zero).filter(|&bits| bits != 0)?;
                (Xor, vec![a, dag.constant(constant ^ apart, ty)], apart, true)
            }
            (_, Some(constant)) if is_sum => {
                let own = (taking == Taking::WrappingConstant).then_some(Parts::whole(a));
                let inner = below(a).or(own)?;
                let (constant, is_nuw) = (inner.constant.wrapping_add(constant), inner.is_nuw && keeps_nuw);
                return Some(Parts { constant, is_nuw, ..inner });
            }
            _ if is_sum => {
                let found = Some([below(a), below(b)]).filter(|found| found.iter().any(Option::is_some))?;
                let (a, b) = (found[0].unwrap_or(Parts::whole(a)), found[1].unwrap_or(Parts::whole(b)));
                let opcode = if opcode == Or { Add } else { opcode };
                let is_nuw = a.is_nuw && b.is_nuw && keeps_nuw;
                (opcode, vec![a.rest, b.rest], a.constant.wrapping_add(b.constant), is_nuw)
            }
            (Shl | Mul, Some(amount)) => {
                let factor =
                    if opcode == Mul { amount } else { 1_u64.checked_shl(amount.try_into().ok()?)? };
                let inner = below(a)?;
                (opcode, vec![inner.rest, b], inner.constant.wrapping_mul(factor), inner.is_nuw && keeps_nuw)
            }
            (ZeroExtend | SignExtend, _) => {
                let inner = below(a)?;
                let is_exact = inner.is_nuw && opcode == ZeroExtend;
                (is_exact || taking == Taking::WrappingConstant).then_some(())?;
                let constant = if is_exact {
                    inner.constant & from.mask()
                } else {
                    inner.constant.sext_from(from.bits(), 64)
                };
                (opcode, vec![inner.rest], constant, is_exact)
            }
            _ => return None,
        };
        let rest = self.compiled.blocks[block].block.dag.make_apart(opcode, ty, &operands, Flags::empty());
        Some(Parts { rest, constant, is_nuw })
    }

    /// The parts of what was written to a register, with a new register for the rest.
    fn across_blocks(&mut self, reg: Reg, read: BlockValue, depth: u32) -> Option<Parts> {
        let is_frozen = self.compiled.blocks[read.block].block.dag.freezes(reg);
        let written = self.wiring.written(reg).filter(|it| it.block != read.block && !is_frozen)?;
        let parts = self.parts(written, depth)?;
        let Compiled { blocks, frame, .. } = &mut *self.compiled;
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
