//! The folds that LLVM applies as it builds a node.

use smallvec::SmallVec;

use super::constant::{compare, evaluate};
use super::{Attr, Dag, Flags, Node, NodeId, Opcode, Predicate, Signature, Type, Value};
use crate::known_bits::{Analysis, Precision};
use crate::support::bits::{Word, limbs, with_word};

impl<'a> Dag<'a> {
    /// LLVM's `getNode`: the value of a node with one result, folded if it is trivial.
    ///
    /// The caller vouches for the operands' number and types.
    #[inline]
    pub(crate) fn get(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Value {
        self.fold(opcode, ty, operands, attr, flags)
            .unwrap_or_else(|| self.make(opcode, &[ty], operands, attr, flags))
    }

    /// What `getNode` would give in place of a node of the graph, if not the node itself.
    #[inline]
    pub(crate) fn refold(&mut self, id: NodeId) -> Option<Value> {
        let node @ &Node { opcode, ty, flags, .. } = &self[id];
        let folded = match (opcode.signature(), node.operands()) {
            (Signature::Binary | Signature::Shift, &[a, b]) => self.fold_binary(opcode, ty, a, b, flags),
            (signature, _) if ty.lane_bits() == 0 || node.types.len() > 1 || signature == Signature::Any => {
                None
            }
            (_, operands) => {
                self.fold(opcode, ty, &SmallVec::<[_; 4]>::from_slice(operands), self[id].attr, flags)
            }
        };
        folded.filter(|new| new.node != id)
    }

    /// The value that `getNode` gives in place of this node, if it is not the node itself.
    pub(crate) fn fold(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Option<Value> {
        use Signature::*;
        match (opcode.signature(), operands) {
            (BuildVector, _) => self.fold_build_vector(ty, operands),
            (ConcatVectors, _) => self.fold_concat(ty, operands),
            (Extract, &[vector, index]) => self.fold_extract(ty, vector, index),
            (Insert, &[vector, element, index]) => self.fold_insert(vector, element, index),
            (Shuffle, &[a, b]) => self.fold_shuffle(ty, a, b, attr),
            (Select, &[condition, a, b]) => self.fold_select(condition, a, b),
            (Comparison, &[a, b]) => self.fold_comparison(ty, a, b, attr),
            (Freeze, &[a]) => self.rely_on_no_poison(a, 1).then_some(a),
            (Assertion, &[a]) => (attr == Attr::From(ty.lane_bits()) || attr == Attr::Int(1)).then_some(a),
            (FunnelShift, _) => self.fold_constants(opcode, ty, operands, attr),
            (Unary | ByteSwap | Truncation | Extension | Bitcast, &[a]) => {
                self.fold_unary(opcode, ty, a, attr)
            }
            (Binary | Shift, &[a, b]) => self.fold_binary(opcode, ty, a, b, flags),
            _ => None,
        }
    }

    /// Whether a value is a constant, undefined, or a vector that may be made of such.
    #[inline]
    fn is_literal(&self, value: Value) -> bool {
        use Opcode::*;
        matches!(self[value].opcode, Constant | ConstantFP | Undef | Poison | BuildVector)
    }

    fn is_constant(&self, value: Value) -> bool {
        let is_lane = |&lane: &Value| self[lane].opcode == Opcode::Constant || self.is_undef(lane);
        self[value].opcode == Opcode::Constant
            || self[value].opcode == Opcode::BuildVector && self[value].operands().iter().all(is_lane)
    }

    fn is_zero_splat(&self, value: Value) -> bool {
        self.splat_limbs(value, None).is_some_and(|limbs| limbs.iter().all(|&limb| limb == 0))
    }

    fn is_ones_splat(&self, value: Value) -> bool {
        let population = |limbs: &[u64]| limbs.iter().map(|limb| limb.count_ones()).sum();
        self.splat_limbs(value, None).map(population) == Some(self.ty(value).lane_bits())
    }

    fn ones(&mut self, ty: Type) -> Value {
        self.wide_constant(&vec![u64::MAX; ty.lane_bits().div_ceil(64) as usize], ty)
    }

    pub(crate) fn poison(&mut self, ty: Type) -> Value {
        self.make(Opcode::Poison, &[ty], &[], Attr::None, Flags::empty())
    }

    pub(super) fn ask<T>(&mut self, question: impl FnOnce(&mut Analysis, &Self) -> T) -> T {
        let fresh = || Box::new(Analysis::new(Precision::Llvm).with_max_depth(self.max_depth));
        let mut analysis = self.analysis.take().unwrap_or_else(fresh);
        let answer = question(&mut analysis, self);
        self.analysis = Some(analysis);
        answer
    }

    /// The result of an operation whose operands are all constant, lane by lane.
    fn fold_constants(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        attr: Attr<'a>,
    ) -> Option<Value> {
        if ty.is_vector() {
            return self.fold_lanes(opcode, ty, operands, attr);
        }
        // Most calls end here, before a list is made.
        self.limbs(operands[0])?;
        let constants: SmallVec<[_; 3]> =
            operands.iter().map(|&operand| self.limbs(operand)).collect::<Option<_>>()?;
        let (from, width) = (self.ty(operands[0]).bits(), ty.bits());
        let result = with_word!(width, W => evaluate::<W>(opcode, &constants, attr, from, width)?.limbs());
        drop(constants);
        Some(self.wide_constant(&result, ty))
    }

    fn fold_unary(&mut self, opcode: Opcode, ty: Type, a: Value, attr: Attr<'a>) -> Option<Value> {
        use Opcode::*;
        let (inner, from) = (self[a].opcode, self.ty(a));
        let is_cast = matches!(opcode, Truncate | ZeroExtend | SignExtend | AnyExtend | Bitcast);
        if is_cast && from == ty || attr == Attr::From(ty.lane_bits()) {
            return Some(a);
        }
        if self.is_undef(a) {
            return match opcode {
                ZeroExtend | SignExtend | SignExtendInReg if inner == Poison => Some(self.poison(ty)),
                ZeroExtend | SignExtend | SignExtendInReg | Abs => Some(self.constant(0, ty)),
                Truncate | AnyExtend | Bitcast | Bswap | BitReverse => Some(self.undef(ty)),
                _ => None,
            };
        }
        if self.is_literal(a)
            && !(opcode == Bitcast && (ty.is_vector() || from.is_vector()))
            && let Some(folded) = self.fold_constants(opcode, ty, &[a], attr)
        {
            return Some(folded);
        }
        let (opcode, flags) = match (opcode, inner) {
            (Ctpop, _) if ty.lane_bits() == 1 => return Some(a),
            (Ctlz | Cttz, _) if ty.lane_bits() == 1 => {
                let ones = self.ones(ty);
                return Some(self.get(Xor, ty, &[a, ones], Attr::None, Flags::empty()));
            }
            (Bswap, Bswap) => return Some(self[a].operands()[0]),
            (Bitcast, Bitcast) | (Truncate, Truncate) => (opcode, Flags::empty()),
            (ZeroExtend | SignExtend | AnyExtend, ZeroExtend)
            | (SignExtend | AnyExtend, SignExtend)
            | (AnyExtend, AnyExtend) => (inner, self[a].flags & Flags::NNEG),
            (ZeroExtend | SignExtend | AnyExtend, Truncate) => {
                let wide = self[a].operands()[0];
                return (self.ty(wide) == ty && self.survives(wide, from.lane_bits(), opcode))
                    .then_some(wide);
            }
            (Truncate, ZeroExtend | SignExtend | AnyExtend) => {
                let is_narrower = self.ty(self[a].operands()[0]).lane_bits() < ty.lane_bits();
                if is_narrower { (inner, self[a].flags & Flags::NNEG) } else { (Truncate, Flags::empty()) }
            }
            _ => return None,
        };
        Some(self.get(opcode, ty, &[self[a].operands()[0]], Attr::None, flags))
    }

    /// Whether a value comes back unchanged from a cut to `kept` bits and an `extension`.
    fn survives(&mut self, wide: Value, kept: u32, extension: Opcode) -> bool {
        let cut = self.ty(wide).lane_bits() - kept;
        match extension {
            Opcode::SignExtend => self.ask(|analysis, dag| analysis.sign_bits(dag, wide)) > cut,
            // LLVM leaves a mask alone, since some targets match that pattern.
            Opcode::ZeroExtend if self[wide].opcode == Opcode::And => false,
            Opcode::ZeroExtend => {
                self.ask(|analysis, dag| analysis.known_bits(dag, wide)).min_leading_zeros() >= cut
            }
            _ => true,
        }
    }

    fn fold_binary(&mut self, opcode: Opcode, ty: Type, a: Value, b: Value, flags: Flags) -> Option<Value> {
        // Nearly all nodes leave here: no fold takes a plain value and an unremarkable second one.
        let width = ty.lane_bits();
        let is_unremarkable = match self.as_constant(b) {
            Some(bits) if matches!(opcode, Opcode::Shl | Opcode::Srl | Opcode::Sra) => {
                bits != 0 && bits < width.into()
            }
            Some(bits) => bits != 0 && bits != ty.mask(),
            None => !self.is_literal(b),
        };
        if is_unremarkable && !self.is_literal(a) && width > 1 {
            return None;
        }
        self.fold_with_literal(opcode, ty, a, b, flags)
    }

    #[inline(never)]
    fn fold_with_literal(
        &mut self,
        opcode: Opcode,
        ty: Type,
        a: Value,
        b: Value,
        flags: Flags,
    ) -> Option<Value> {
        if opcode.is_commutative() && self.is_constant(a) && !self.is_constant(b) {
            return Some(self.get(opcode, ty, &[b, a], Attr::None, flags));
        }
        self.fold_identity(opcode, ty, a, b)
            .or_else(|| self.fold_undefined(opcode, ty, a, b))
            .or_else(|| self.divides_by_zero(opcode, b).then(|| self.undef(ty)))
            .or_else(|| self.fold_constants(opcode, ty, &[a, b], Attr::None))
    }

    fn fold_identity(&mut self, opcode: Opcode, ty: Type, a: Value, b: Value) -> Option<Value> {
        use Opcode::*;
        let width = ty.lane_bits();
        let is_shift = matches!(opcode, Shl | Srl | Sra);
        let logic = match opcode {
            And | Mul if self.is_zero_splat(b) => return Some(b),

            And if self.is_ones_splat(b) => return Some(a),
            Add | PtrAdd | Sub | Or | Xor if self.is_zero_splat(b) => return Some(a),
            _ if is_shift && self.is_undef(a) => return Some(self.constant(0, ty)),
            _ if is_shift && self.is_undef(b) => return Some(self.undef(ty)),
            _ if is_shift && self.is_zero_splat(a) => return Some(a),
            _ if is_shift && self.is_beyond(b, width) => return Some(self.undef(ty)),
            Shl | Srl | Sra | Rotl | Rotr if width == 1 || self.is_zero_splat(b) => return Some(a),
            _ if width > 1 => return None,
            Add | Sub | AbdU | AbdS => Xor,
            Mul | UMin | SMax => And,
            UAddSat | SAddSat | UMax | SMin => Or,
            USubSat | SSubSat => {
                let ones = self.ones(ty);
                let inverse = self.get(Xor, ty, &[b, ones], Attr::None, Flags::empty());
                return Some(self.get(And, ty, &[a, inverse], Attr::None, Flags::empty()));
            }
            _ => return None,
        };
        Some(self.get(logic, ty, &[a, b], Attr::None, Flags::empty()))
    }

    fn divides_by_zero(&self, opcode: Opcode, divisor: Value) -> bool {
        matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
            && self.any_lane(divisor, |lane| self.is_undef(lane) || self.is_zero_splat(lane))
    }

    /// Whether `test` holds of a scalar, or of some lane of a constant vector.
    fn any_lane(&self, value: Value, test: impl Fn(Value) -> bool) -> bool {
        test(value) || self.is_constant(value) && self[value].operands().iter().any(|&lane| test(lane))
    }

    /// Whether every lane of a shift amount is undefined, or the width or more.
    fn is_beyond(&self, amount: Value, width: u32) -> bool {
        let is_within = |lane| self.limbs(lane).is_some_and(|limbs| limbs::at_most(limbs, width) < width);
        self.is_constant(amount) && !self.any_lane(amount, is_within)
    }

    /// An `undef` operand takes whichever value makes the result simplest, and `poison` spreads.
    fn fold_undefined(&mut self, opcode: Opcode, ty: Type, a: Value, b: Value) -> Option<Value> {
        use Opcode::*;
        if !self.is_undef(a) && !self.is_undef(b) {
            return None;
        }
        Some(match opcode {
            MulHU | MulHS | Rotl | Rotr | AbdU | AbdS => return None,
            _ if self[a].opcode == Poison || self[b].opcode == Poison => self.poison(ty),
            UDiv | SDiv | URem | SRem if self.is_undef(b) => self.poison(ty),
            Xor if a == b => self.constant(0, ty),
            _ if a == b => a,
            Add | PtrAdd | Sub | Xor => self.undef(ty),
            Or | UAddSat | SAddSat | UMax => self.ones(ty),
            SMin | SMax => {
                let width = ty.lane_bits();
                let limit = with_word!(width, W => {
                    let least = W::sign_mask(width);
                    if opcode == SMin { least } else { least.not(width) }.limbs()
                });
                self.wide_constant(&limit, ty)
            }
            And | Mul | UDiv | SDiv | URem | SRem | UMin | USubSat | SSubSat => self.constant(0, ty),
            _ => return None,
        })
    }

    fn fold_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        if self.is_undef(condition) {
            return Some(if self.is_constant(a) || self[a].opcode == Opcode::ConstantFP { a } else { b });
        }
        // The other arm may stand for an undefined one, as long as it is not poison.
        if self.is_undef(a) || self.is_undef(b) {
            let other = if self.is_undef(a) { b } else { a };
            return Some(self.get(Opcode::Freeze, self.ty(a), &[other], Attr::None, Flags::empty()));
        }
        if self.is_zero_splat(condition) {
            return Some(b);
        }
        (a == b || self.splat_limbs(condition, None) == Some(&[1])).then_some(a)
    }

    /// A comparison of more than one bit is zero or one, so it cannot be wholly undefined.
    fn any_boolean(&mut self, ty: Type) -> Value {
        if ty.lane_bits() == 1 { self.undef(ty) } else { self.constant(0, ty) }
    }

    fn fold_comparison(&mut self, ty: Type, a: Value, b: Value, attr: Attr<'a>) -> Option<Value> {
        let Attr::Predicate(predicate) = attr else { return None };
        let (width, undefined) = (self.ty(a).lane_bits(), [a, b].map(|operand| self.is_undef(operand)));
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let holds = match undefined {
            [true, true] => return Some(self.any_boolean(ty)),
            [true, _] | [_, true] if is_equality => return Some(self.any_boolean(ty)),
            [false, false] if a != b && ty.is_vector() => {
                return self.fold_lanes(Opcode::SetCC, ty, &[a, b], attr);
            }
            [false, false] if a != b => {
                let (a, b) = (self.limbs(a)?, self.limbs(b)?);
                with_word!(width, W => compare(predicate, &W::from_limbs(a, width), &W::from_limbs(b, width), width))
            }
            _ => compare(predicate, &0_u64, &0, 1),
        };
        Some(self.constant(holds.into(), ty))
    }
}
