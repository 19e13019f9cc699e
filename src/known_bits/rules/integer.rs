//! LLVM's rules for integer operations that work lane by lane.

use crate::dag::{Flags, Opcode};
use crate::known_bits::memo::{Facts, Reach};
use crate::known_bits::walk::Visit;
use crate::known_bits::{Known, transfer};
use crate::support::bits::{Word, limbs};

impl Visit<'_, '_> {
    pub(super) fn binary<W: Word>(&mut self) -> Facts<Known<W>> {
        use Opcode::*;
        let left = self.operand::<W>(0);
        let left_reach = std::mem::replace(&mut self.reach, Reach::ANY_DEPTH);
        let right = self.operand::<W>(1);
        // A sum with a value of which nothing is known is unknown, however deep the other operand goes.
        if (left_reach.need == 0) & left.is_nothing() | (self.reach.need == 0) & right.is_nothing()
            && matches!(self.node.opcode, Add | PtrAdd | Sub | Xor)
            && !self.node.flags.intersects(Flags::NUW | Flags::NSW)
        {
            self.reach = Reach::ANY_DEPTH;
            return Facts::nothing(self.width);
        }
        self.reach.include(left_reach);
        let (a, b, width) = (&left.known, &right.known, self.width);
        let shared = left.sign_bits.min(right.sign_bits);
        match self.node.opcode {
            Add | PtrAdd | Sub => self.sum(&left, &right),
            Mul => self.multiply(&left, &right),
            MulHU => Facts::of(transfer::mulhu(a, b)),
            MulHS => Facts::of(transfer::mulhs(a, b)),
            UDiv => Facts::of(transfer::udiv(a, b, self.has(Flags::EXACT))),
            SDiv => Facts::of(transfer::sdiv(a, b, self.has(Flags::EXACT))),
            URem => Facts::of(transfer::urem(a, b)),
            SRem => Facts { known: transfer::srem(a, b), sign_bits: left.sign_bits },
            And => Facts::with(transfer::and(a, b), shared),
            Or => Facts::with(transfer::or(a, b), shared),
            Xor => Facts::with(transfer::xor(a, b), shared),
            UMin => Facts { known: transfer::umin(a, b), sign_bits: shared },
            UMax => Facts { known: transfer::umax(a, b), sign_bits: shared },
            SMin | SMax => self.signed_extreme(&left, &right),
            AbdU => Facts::of(transfer::abdu(a, b)),
            AbdS => Facts::of(transfer::abds(a, b).with_zeros(&W::high_mask(shared - 1, width))),
            USubSat => Facts::of(transfer::saturating(a, b, true, false)),
            opcode => unreachable!("{opcode:?} is not routed here"),
        }
    }

    /// A carry costs one sign bit, except in `x + -1` and `0 - x` when `x` is not negative.
    fn sum<W: Word>(&self, left: &Facts<Known<W>>, right: &Facts<Known<W>>) -> Facts<Known<W>> {
        let subtract = self.node.opcode == Opcode::Sub;
        let known = transfer::sum(&left.known, &right.known, subtract, self.node.flags);
        let (x, is_special) = match subtract {
            true => (right, left.known.is_zero()),
            false => (left, right.known.not().is_zero()),
        };
        let mut sign_bits = (left.sign_bits.min(right.sign_bits) - 1).max(1);
        if is_special && x.sign_bits > 1 && self.constant_operand(usize::from(!subtract)).is_some() {
            if x.known.max().active_bits() <= 1 {
                sign_bits = self.width;
            } else if x.known.is_non_negative() {
                sign_bits = x.sign_bits;
            }
        }
        Facts { known, sign_bits }
    }

    /// A product needs as many bits as its factors together.
    fn multiply<W: Word>(&mut self, left: &Facts<Known<W>>, right: &Facts<Known<W>>) -> Facts<Known<W>> {
        let operands = self.node.operands();
        let is_square = operands[0] == operands[1];
        // Two uses of `undef` may differ.
        let mut known = if is_square && self.non_monotonic(|visit| visit.is_never_poison(operands[0])) {
            transfer::square(&left.known)
        } else {
            transfer::mul(&left.known, &right.known)
        };
        if is_square && self.has(Flags::NSW) && !known.is_negative() {
            known = known.with_zeros(&W::sign_mask(self.width));
        }
        let (a, b) = (self.all_lanes_sign_bits(0, left), self.all_lanes_sign_bits(1, right));
        self.preferring(known, if a.min(b) == 1 { 0 } else { (a + b).saturating_sub(self.width + 1).max(1) })
    }

    /// An operand's sign bits over all its lanes, for the rules of LLVM that ignore which were asked about.
    fn all_lanes_sign_bits<K>(&mut self, index: usize, asked: &Facts<K>) -> u32 {
        if self.lanes.is_none() {
            asked.sign_bits
        } else {
            self.ask(self.node.operands()[index], None).sign_bits
        }
    }

    fn signed_extreme<W: Word>(
        &mut self,
        left: &Facts<Known<W>>,
        right: &Facts<Known<W>>,
    ) -> Facts<Known<W>> {
        let (is_max, width) = (self.node.opcode == Opcode::SMax, self.width);
        let mut known = if is_max { transfer::smax } else { transfer::smin }(&left.known, &right.known);
        let mut sign_bits = left.sign_bits.min(right.sign_bits);
        let Some(bound) = self.constant_operand(1).map(|limbs| W::from_limbs(limbs, width)) else {
            return Facts { known, sign_bits };
        };
        if let Some((low, high)) = self.clamp(&bound) {
            sign_bits = low.sign_bits(width).min(high.sign_bits(width));
            if low.has_sign(width) == high.has_sign(width) {
                let known = Known::masked(&low, &W::high_mask(sign_bits, width), width);
                return Facts { known, sign_bits };
            }
        }
        if is_max && !bound.has_sign(width) {
            let zeros = self.all_lanes_sign_bits(0, left).min(bound.sign_bits(width));
            known = known.with_zeros(&W::high_mask(zeros, width));
        }
        Facts { known, sign_bits }
    }

    /// The ends of the range, if this node and its operand clamp a value between two constants.
    fn clamp<W: Word>(&self, bound: &W) -> Option<(W, W)> {
        let (inner, width) = (&self.dag[self.node.operands()[0]], self.width);
        let is_max = match (self.node.opcode, inner.opcode) {
            (Opcode::SMax, Opcode::SMin) => true,
            (Opcode::SMin, Opcode::SMax) => false,
            _ => return None,
        };
        let other = W::from_limbs(self.dag.splat_limbs(inner.operands()[1], self.lanes)?, width);
        let (low, high) = if is_max { (bound.clone(), other) } else { (other, bound.clone()) };
        (low.flip_sign(width) <= high.flip_sign(width)).then_some((low, high))
    }

    pub(super) fn shift<W: Word>(&mut self) -> Facts<Known<W>> {
        let (a, amount, width) = (self.operand::<W>(0), self.amount(1), self.width);
        let exact = self.has(Flags::EXACT);
        let is_vector = self.node.types[0].is_vector();
        let by_lane = if is_vector { self.non_monotonic(|visit| visit.constant_lane_bounds()) } else { None };
        let bounds = by_lane.unwrap_or((amount.least, amount.most()));
        let (least, most) = if bounds.1 < width { bounds } else { (0, u32::MAX) };
        match self.node.opcode {
            Opcode::Srl => {
                Facts::of(transfer::lshr(&a.known, amount, exact).with_zeros(&W::high_mask(least, width)))
            }
            Opcode::Sra => Facts {
                known: transfer::ashr(&a.known, amount, exact),
                sign_bits: (a.sign_bits + least).min(width),
            },
            _ => {
                let known =
                    transfer::shl(&a.known, amount, self.node.flags).with_zeros(&W::low_mask(least, width));
                let sign_bits = self.sign_bits_under_extension(least).filter(|&sign_bits| sign_bits > most);
                self.preferring(known, sign_bits.unwrap_or(a.sign_bits).saturating_sub(most))
            }
        }
    }

    /// The least and the greatest lane of a constant vector of shift amounts, if all are in range.
    fn constant_lane_bounds(&self) -> Option<(u32, u32)> {
        let amounts = &self.dag[self.node.operands()[1]];
        if amounts.opcode != Opcode::BuildVector {
            return None;
        }
        self.asked_lanes().try_fold((u32::MAX, 0), |(least, most), lane| {
            let amount = limbs::at_most(self.dag.limbs(amounts.operands()[lane as usize])?, self.width);
            (amount < self.width).then_some((least.min(amount), most.max(amount)))
        })
    }

    /// If a left shift drops all the bits that an extension added, it might as well be a signed one.
    fn sign_bits_under_extension(&mut self, least: u32) -> Option<u32> {
        let extension = &self.dag[self.node.operands()[0]];
        if !matches!(extension.opcode, Opcode::ZeroExtend | Opcode::SignExtend | Opcode::AnyExtend) {
            return None;
        }
        let narrow = extension.operands()[0];
        let added = self.width - self.dag.ty(narrow).lane_bits();
        (added <= least).then(|| added + self.ask(narrow, self.lanes).sign_bits)
    }

    /// A constant amount of a rotation or a funnel shift, as one to the left.
    fn left_amount(&self, index: usize) -> Option<u32> {
        let amount = limbs::remainder(self.constant_operand(index)?, self.width);
        let is_left = matches!(self.node.opcode, Opcode::Rotl | Opcode::Fshl);
        Some(if is_left { amount } else { self.width - amount })
    }

    pub(super) fn rotate<W: Word>(&mut self) -> Facts<Known<W>> {
        let (a, width) = (self.operand::<W>(0), self.width);
        let amount = self.left_amount(1).map(|amount| amount % width);
        let known = amount.map_or(Known::unknown(width), |amount| a.known.rotl(amount));
        let sign_bits = match amount {
            _ if a.sign_bits == width => width,
            Some(amount) if a.sign_bits > amount + 1 => a.sign_bits - amount,
            _ => 0,
        };
        self.preferring(known, sign_bits)
    }

    pub(super) fn funnel_shift<W: Word>(&mut self) -> Facts<Known<W>> {
        let Some(amount) = self.left_amount(2) else { return Facts::of(Known::unknown(self.width)) };
        let (high, low) = (self.operand::<W>(0).known, self.operand::<W>(1).known);
        Facts::of(transfer::funnel(&high, &low, amount))
    }

    pub(super) fn unary<W: Word>(&mut self) -> Facts<Known<W>> {
        let (Facts { known: a, sign_bits }, width) = (self.operand::<W>(0), self.width);
        Facts::of(match self.node.opcode {
            Opcode::AssertZext => {
                let from = self.source_width();
                return Facts { known: a.zext_from(from), sign_bits: (width - from).max(1) };
            }
            Opcode::SignExtendInReg => {
                let from = self.source_width();
                return Facts { known: a.sext_from(from), sign_bits: sign_bits.max(width - from + 1) };
            }
            Opcode::Abs => transfer::abs(&a).with_zeros(&W::high_mask(sign_bits - 1, width)),
            Opcode::CtlzZeroUndef => transfer::unary(Opcode::Ctlz, &a),
            Opcode::CttzZeroUndef => transfer::unary(Opcode::Cttz, &a),
            opcode => transfer::unary(opcode, &a),
        })
    }

    pub(super) fn resize<W: Word>(&mut self) -> Facts<Known<W>> {
        let width = self.width;
        let place = self.locate(self.node.operands()[0], self.lanes);
        let (a, from) = (self.walk.memo.resized::<W>(place, width), self.walk.memo.entry(place).width());
        match self.node.opcode {
            Opcode::ZeroExtend => Facts::of(a.known.zext_from(from)),
            Opcode::SignExtend => {
                Facts { known: a.known.sext_from(from), sign_bits: a.sign_bits + width - from }
            }
            Opcode::Truncate => {
                let sign_bits = self.all_lanes_sign_bits(0, &a).saturating_sub(from - width);
                self.preferring(a.known, sign_bits)
            }
            _ => Facts::of(a.known),
        }
    }
}
