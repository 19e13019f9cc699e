//! The helpers with which rules match and build nodes.

use super::Combiner;
use crate::dag::{Attr, Dag, Flags, I32, Opcode, Type, Value};
use crate::known_bits::Known64;

/// A node that computes an integer of at most 64 bits. Operands that it lacks repeat its last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    pub value: Value,
    pub opcode: Opcode,
    pub ty: Type,
    pub flags: Flags,
    pub a: Value,
    pub b: Value,
    pub c: Value,
    /// The value of `b`, if that is a constant.
    pub constant: Option<u64>,
}

impl Op {
    #[inline(always)]
    pub fn of(dag: &Dag, value: Value) -> Option<Self> {
        let node = &dag[value];
        let ty = node.ty;
        let (a, b, c) = match *node.operands() {
            _ if !ty.is_word() || node.types().len() > 1 => return None,
            [a] => (a, a, a),
            [a, b] => (a, b, b),
            [a, b, c] => (a, b, c),
            _ => return None,
        };
        let (opcode, flags) = (node.opcode(), node.flags());
        Some(Self { value, opcode, ty, flags, a, b, c, constant: dag.as_constant(b) })
    }

    pub fn both_orders(&self) -> [(Value, Value); 2] {
        [(self.a, self.b), (self.b, self.a)]
    }

    /// The amount of a shift, if it is a constant less than the width.
    pub fn amount(&self) -> Option<u32> {
        self.constant.filter(|&amount| amount < self.ty.bits().into()).map(|amount| amount as u32)
    }
}

impl Combiner<'_, '_> {
    #[inline]
    pub(super) fn matching(&self, value: Value, opcode: Opcode) -> Option<Op> {
        if self.dag[value].opcode() == opcode { Op::of(self.dag, value) } else { None }
    }

    /// Matches a node of `opcode` that has only one use.
    #[inline]
    pub(super) fn only_use(&self, value: Value, opcode: Opcode) -> Option<Op> {
        self.matching(value, opcode).filter(|_| self.dag.has_one_use(value))
    }

    /// Tries `rule` on each of the first two operands that is a node of `opcode`, with the other one.
    pub(super) fn on_either_operand(
        &mut self,
        op: &Op,
        opcode: Opcode,
        rule: impl Fn(&mut Self, Op, Value) -> Option<Value>,
    ) -> Option<Value> {
        if self.dag[op.a].opcode() != opcode && self.dag[op.b].opcode() != opcode {
            return None;
        }
        let orders = op.both_orders();
        orders.into_iter().find_map(|(inner, other)| rule(self, self.matching(inner, opcode)?, other))
    }

    /// Matches a node of `opcode` whose second operand is constant, and gives its first and the constant.
    pub(super) fn with_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, u64)> {
        let op = self.matching(value, opcode)?;
        Some((op.a, op.constant?))
    }

    pub(super) fn build(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.build_with(opcode, a, b, Flags::empty())
    }

    pub(super) fn build_with(&mut self, opcode: Opcode, a: Value, b: Value, flags: Flags) -> Value {
        self.dag.get(opcode, self.dag.ty(a), &[a, b], Attr::None, flags)
    }

    pub(super) fn build_constant(&mut self, opcode: Opcode, a: Value, constant: u64) -> Value {
        let is_shift = matches!(opcode, Opcode::Shl | Opcode::Srl | Opcode::Sra);
        let constant = self.dag.constant(constant, if is_shift { I32 } else { self.dag.ty(a) });
        self.build(opcode, a, constant)
    }

    pub(super) fn cast(&mut self, opcode: Opcode, ty: Type, value: Value) -> Value {
        self.dag.get(opcode, ty, &[value], Attr::None, Flags::empty())
    }

    #[inline]
    pub(super) fn known(&mut self, value: Value) -> Known64 {
        self.analysis.word_at(self.dag, value, 0)
    }

    pub(super) fn sign_bits(&mut self, value: Value) -> u32 {
        self.analysis.sign_bits_at(self.dag, value, 0)
    }

    /// LLVM's `haveNoCommonBitsSet`, of the first two operands.
    pub(super) fn have_no_common_bits(&mut self, op: &Op) -> bool {
        let unsettled = op.constant.unwrap_or_else(|| !self.known(op.b).zero & op.ty.mask());
        unsettled & !self.known(op.a).zero == 0
    }

    /// LLVM's `isADDLike`: whether a node other than `add` gives the sum of its operands.
    pub(super) fn is_add_like(&mut self, op: &Op) -> bool {
        match op.opcode {
            Opcode::Or => op.flags.contains(Flags::DISJOINT) || self.have_no_common_bits(op),
            Opcode::Xor => op.constant == Some(1 << (op.ty.bits() - 1)),
            _ => false,
        }
    }

    /// The first two operands, if just one is uniform, with that one first.
    #[inline]
    pub(super) fn uniform_first(&self, op: &Op) -> Option<(Value, Value)> {
        (self.diverges(op.a) != self.diverges(op.b))
            .then(|| op.both_orders()[usize::from(self.diverges(op.a))])
    }

    pub(super) fn diverges(&self, value: Value) -> bool {
        self.dag[value].divergent
    }
}
