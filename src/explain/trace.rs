//! Following a needed bit from an address back to the node that loses it.
//!
//! The guide is what the best precision knows inside one block. Where that lacks the bit, the trace
//! steps to the operand or the register write that lacks it too, and remembers each step, so that
//! all of a function's traces together are linear. Where it has the bit, only LLVM's depth limit or
//! one of its rules can be at fault, and that is at most a few nodes away.

use hashbrown::HashMap;

use super::loss::{Loss, LossKind, Place};
use crate::Options;
use crate::dag::{Attr, Dag, Opcode, Reg, Value};
use crate::known_bits::{Analysis, Known64, Precision};
use crate::lowering::{Facts, Incoming, Phi, Role, merge_phi, registers_written};
use crate::pipeline::Compiled;
use crate::select::{Reason, Selected};

/// One bit of a value, which is wanted to be zero.
type Need = (Place, u32);

enum Step {
    To(Need),
    Lost(Loss),
}

#[derive(Clone, Copy)]
enum Writer<'c> {
    Copy(Place),
    Phi(usize, &'c Phi),
}

/// Finds the losses of one function, whose graphs have operands before users.
pub(crate) struct Tracer<'c, 'a> {
    compiled: &'c Compiled<'a>,
    max_depth: u32,
    selector: Analysis,
    best: Analysis,
    /// For each block that has been asked about, the best facts of each node.
    guides: Vec<Vec<Known64>>,
    writers: HashMap<Reg, Writer<'c>>,
    /// The place in `compiled.blocks` of each block index.
    places: HashMap<u32, usize>,
    found: HashMap<Need, Loss>,
}

fn is_zero(known: Known64, bit: u32) -> bool {
    known.zero >> bit & 1 == 1
}

impl<'c, 'a> Tracer<'c, 'a> {
    pub fn new(compiled: &'c Compiled<'a>, options: &Options) -> Self {
        let (mut writers, mut places) = (HashMap::new(), HashMap::new());
        for (place, block) in compiled.blocks.iter().map(|compiled| &compiled.block).enumerate() {
            places.insert(block.index, place);
            writers.extend(block.phis.iter().map(|phi| (phi.reg, Writer::Phi(place, phi))));
            let copies = registers_written(&block.dag);
            writers.extend(copies.map(|(reg, value)| (reg, Writer::Copy(Place { block: place, value }))));
        }
        Self {
            compiled,
            max_depth: options.max_depth,
            selector: compiled.analysis(options),
            best: compiled.analysis(&Options { precision: Precision::Best, ..options.clone() }),
            guides: vec![Vec::new(); compiled.blocks.len()],
            writers,
            places,
            found: HashMap::new(),
        }
    }

    /// Where the bit was lost that kept an access of `compiled.blocks[block]` from folding, if one did.
    pub fn loss(&mut self, block: usize, access: &Selected) -> Option<Loss> {
        let dag = self.dag(block);
        let (value, bit) = match access.addressing.reason {
            Reason::BaseMayBeNegative => {
                access.addressing.asked.map(|base| (base, dag.ty(base).bits() - 1))?
            }
            Reason::OrMayOverlap => {
                let &[base, offset] = dag[dag[access.node].address()?].operands() else { return None };
                let overlap = dag.as_constant(offset)? & !self.selector.word_at(dag, base, 0).zero;
                (base, overlap.checked_ilog2()?)
            }
            _ => return None,
        };
        let (mut need, mut path) = ((Place { block, value }, bit), Vec::new());
        let loss = loop {
            if let Some(&loss) = self.found.get(&need) {
                break loss;
            }
            path.push(need);
            match self.step(need) {
                Step::To(next) => need = next,
                Step::Lost(loss) => break loss,
            }
        };
        self.found.extend(path.into_iter().map(|need| (need, loss)));
        Some(loss)
    }

    /// What the selector knows of an integer of at most 64 bits.
    pub(super) fn seen(&mut self, place: Place) -> Known64 {
        self.selector.word_at(self.dag(place.block), place.value, 0)
    }

    fn dag(&self, block: usize) -> &'c Dag<'a> {
        &self.compiled.blocks[block].block.dag
    }

    /// The best facts of an integer of at most 64 bits.
    fn guide(&mut self, Place { block, value }: Place) -> Known64 {
        let dag = self.dag(block);
        if self.guides[block].is_empty() {
            let facts = dag.ids().map(|id| id.result(0)).map(|value| match dag.ty(value).is_word() {
                true => self.best.word_at(dag, value, 0),
                false => Known64::unknown(1),
            });
            self.guides[block] = facts.collect();
        }
        match value.result {
            0 => self.guides[block][value.node.index()],
            _ => Known64::unknown(dag.ty(value).bits()),
        }
    }

    fn step(&mut self, (place, bit): Need) -> Step {
        if is_zero(self.guide(place), bit) {
            return Step::Lost(self.out_of_reach(place));
        }
        let dag = self.dag(place.block);
        let node = &dag[place.value];
        if let (Opcode::CopyFromReg, Attr::Reg(reg)) = (node.opcode(), node.attr()) {
            return self.cross(place, reg, bit);
        }
        for (value, bit) in sources(dag, place.value, bit) {
            let source = Place { value, ..place };
            if dag.ty(value).is_word()
                && dag.as_constant(value).is_none()
                && !is_zero(self.guide(source), bit)
            {
                return Step::To((source, bit));
            }
        }
        Step::Lost(loss_at(
            place,
            match node.opcode() {
                Opcode::Add
                | Opcode::Sub
                | Opcode::Mul
                | Opcode::MulU24
                | Opcode::MulI24
                | Opcode::MadU24
                | Opcode::MadI24
                | Opcode::MbcntLo
                | Opcode::MbcntHi => LossKind::MayWrap,
                Opcode::Load => LossKind::Load,
                Opcode::Opaque | Opcode::OneOf | Opcode::Undef | Opcode::Poison => LossKind::Opaque,
                _ => LossKind::MayBeSet,
            },
        ))
    }

    /// The node at which LLVM's query falls behind the best precision.
    fn out_of_reach(&mut self, mut place: Place) -> Loss {
        let dag = self.dag(place.block);
        for depth in 1..=self.max_depth {
            let operands = dag[place.value].operands().iter().filter(|&&value| dag.ty(value).is_word());
            let shortfalls = operands.map(|&value| {
                let operand = Place { value, ..place };
                (self.guide(operand).zero & !self.selector.word_at(dag, value, depth).zero, operand)
            });
            match shortfalls.max_by_key(|&(missing, _)| missing) {
                Some((1.., operand)) if dag[place.value].range.is_none() => place = operand,
                _ => return Loss { had: Some(self.guide(place)), ..loss_at(place, LossKind::WeakRule) },
            }
        }
        Loss { had: Some(self.guide(place)), ..loss_at(place, LossKind::DepthLimit) }
    }

    /// Steps from a `CopyFromReg` into the block that wrote the register.
    fn cross(&mut self, read: Place, reg: Reg, bit: u32) -> Step {
        let register = self.compiled.frame.registers[reg.0 as usize];
        let lost = |kind, had, written| Step::Lost(Loss { had, written, ..loss_at(read, kind) });
        let unrecorded = match register.role {
            Role::Demote => LossKind::DemoteRegister,
            _ if self.compiled.opt_level == 0 => LossKind::CopyAtO0,
            Role::Phi if register.live_out.is_none() => LossKind::PointerPhi,
            _ if register.live_out.is_none() => LossKind::NotRecorded,
            _ => LossKind::NotALeadingZero,
        };
        // A register that has facts, and not this one, lost it before it was written.
        let was_never_seen = register.live_out.is_some_and(|facts| !is_zero(facts.known, bit));
        match self.writers.get(&reg).copied() {
            None if matches!(register.role, Role::CallResult(_)) => lost(LossKind::CallResult, None, None),
            None => lost(LossKind::Argument, None, None),
            Some(Writer::Copy(written)) => match self.guide(written) {
                had if is_zero(had, bit) && !was_never_seen => lost(unrecorded, Some(had), Some(written)),
                _ => Step::To((written, bit)),
            },
            Some(Writer::Phi(block, phi)) => {
                if phi.incoming.iter().any(|(from, _)| self.places[from] >= block) {
                    return lost(LossKind::LoopPhi, None, None);
                }
                let mut facts = HashMap::new();
                for &(_, incoming) in &phi.incoming {
                    let Incoming::Reg(input) = incoming else { continue };
                    let recorded = self.compiled.frame.registers[input.0 as usize].live_out;
                    let known = match (self.writers.get(&input).copied(), recorded) {
                        (_, Some(recorded)) if is_zero(recorded.known, bit) => recorded.known,
                        (Some(Writer::Copy(written)), _) => match self.guide(written) {
                            known if is_zero(known, bit) && !was_never_seen => known,
                            _ => return Step::To((written, bit)),
                        },
                        // The graphs have no node for a phi that only other phis read.
                        _ if unrecorded == LossKind::NotALeadingZero => Known64::unknown(register.ty.bits()),
                        _ => return lost(unrecorded, None, None),
                    };
                    facts.insert(input, Facts { known, sign_bits: 1 });
                }
                match merge_phi(phi, register.ty.bits(), |input| facts.get(&input).copied()) {
                    Some(had) if is_zero(had.known, bit) => lost(unrecorded, Some(had.known), None),
                    _ => lost(LossKind::PhiInput, None, None),
                }
            }
        }
    }
}

fn loss_at(place: Place, kind: LossKind) -> Loss {
    Loss {
        block: place.block,
        node: place.value.node,
        result: place.value.result,
        kind,
        had: None,
        written: None,
    }
}

/// The bits of operands that would have to be zero for `bit` of `value` to be.
fn sources(dag: &Dag, value: Value, bit: u32) -> Vec<(Value, u32)> {
    use Opcode::*;
    let node = &dag[value];
    let operands = node.operands();
    let width = |index: usize| dag.ty(operands[index]).bits();
    let amount = || dag.as_constant(operands[1]).map_or(0, |amount| amount.min(64) as u32);
    let first = |bit: Option<u32>| bit.filter(|&bit| bit < width(0)).map(|bit| (operands[0], bit));
    let same_bit = |operands: &[Value]| operands.iter().map(|&operand| (operand, bit)).collect();
    Vec::from_iter(match (node.opcode(), node.attr()) {
        (
            Add | Sub | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | OneOf | UMin3 | UMax3 | UMed3
            | SMin3 | SMax3 | SMed3,
            _,
        ) => {
            let is_as_wide = operands.iter().all(|&operand| dag.ty(operand) == dag.ty(value));
            return if is_as_wide { same_bit(operands) } else { Vec::new() };
        }
        (Select | MbcntLo | MbcntHi, _) => return same_bit(&operands[1..]),
        (AssertZext | AssertAlign | Freeze | Truncate | ZeroExtend | AnyExtend | SDiv | SRem, _) => {
            first(Some(bit))
        }
        (AssertSext | SignExtendInReg, Attr::From(from)) => first(Some(bit.min(from - 1))),
        (SignExtend, _) => first(Some(bit.min(width(0) - 1))),
        (Shl, _) => first(bit.checked_sub(amount())),
        (Srl, _) => first(Some(bit + amount())),
        (Sra, _) => first(Some((bit + amount()).min(width(0) - 1))),
        (Slice, Attr::Int(start)) => first(Some(bit + start as u32)),
        _ => None,
    })
}
