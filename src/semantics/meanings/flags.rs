//! The condition flags that arithmetic leaves for a later select or branch.
//!
//! LLVM gives them an integer type and no layout, so the layout here is bitdag's own.

use super::{Builder, Results, Temporary};
use crate::dag::Opcode::{self, *};
use crate::dag::Predicate::{Eq, Ne, Slt, Ule, Ult};
use crate::dag::{I1, I8, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Unsigned,
    Signed,
}
use Sign::{Signed, Unsigned};

impl Sign {
    pub fn choose<T>(self, unsigned: T, signed: T) -> T {
        if self == Signed { signed } else { unsigned }
    }

    pub fn extension(self) -> Opcode {
        self.choose(ZeroExtend, SignExtend)
    }
}

/// Each is one bit.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    pub overflow: Temporary,
    pub carry: Temporary,
    pub zero: Temporary,
    pub negative: Temporary,
    /// Whether the lowest byte has an even number of ones.
    pub parity: Temporary,
}

impl Flags {
    /// The flags of a result that neither carries nor overflows.
    pub fn of(b: &Builder, result: Temporary) -> Self {
        let (clear, ones) = (b.constant(0, I1), b.apply(Parity, &[b.resize(result, I8, ZeroExtend)]));
        Self {
            overflow: clear,
            carry: clear,
            zero: b.compare_with_zero(result, Eq),
            negative: b.compare_with_zero(result, Slt),
            parity: b.compare_with_zero(ones, Eq),
        }
    }

    /// The flags of an instruction that defines none.
    pub fn arbitrary(b: &Builder) -> Self {
        Self::unpacked(b, b.arbitrary(I8))
    }

    /// The result of `AddCarry` or `SubBorrow`, and its flags. The carry of a difference is set if it borrows.
    pub fn of_sum(b: &Builder, opcode: Opcode, operands: [Temporary; 3]) -> (Temporary, Self) {
        let result = b.apply(opcode, &operands);
        let [carry, overflow] = [Unsigned, Signed].map(|sign| sum_wraps(b, opcode, sign, operands, result));
        (result, Self { carry, overflow, ..Self::of(b, result) })
    }

    /// Whether a difference is below zero, as a signed number of unlimited width.
    pub fn is_less(self, b: &Builder) -> Temporary {
        b.apply(Xor, &[self.negative, self.overflow])
    }

    pub fn packed(self, b: &Builder, ty: Type) -> Temporary {
        let bits = b.join(Type::int(5), &[self.overflow, self.carry, self.zero, self.negative, self.parity]);
        b.cast(b.resize(bits, Type::int(ty.bits()), ZeroExtend), ty)
    }

    pub fn unpacked(b: &Builder, packed: Temporary) -> Self {
        let [overflow, carry, zero, negative, parity] = [0, 1, 2, 3, 4].map(|bit| b.slice(packed, bit, I1));
        Self { overflow, carry, zero, negative, parity }
    }
}

/// The results of a node that gives flags last, after as many of `values` as it has room for.
pub(super) fn with_flags(b: &Builder, values: &[Temporary], flags: Flags) -> Results {
    let (&ty, others) = b.all_results().split_last()?;
    Some([values.get(..others.len())?, &[flags.packed(b, ty)]].concat())
}

/// Whether `result`, which `AddCarry` or `SubBorrow` gives for these operands, has wrapped.
pub(super) fn sum_wraps(
    b: &Builder,
    opcode: Opcode,
    sign: Sign,
    [x, y, carry]: [Temporary; 3],
    result: Temporary,
) -> Temporary {
    if sign == Signed {
        // A sum overflows if its sign differs from both operands', and a difference if the sign of `x` differs from
        // those of `y` and the result.
        let left_sign = b.apply(Xor, &[x, result]);
        let pulled_away = b.apply(Xor, &[y, if opcode == AddCarry { result } else { x }]);
        return b.compare_with_zero(b.apply(And, &[left_sign, pulled_away]), Slt);
    }
    // A sum wraps if it is below `x`, and a difference if `x` is below `y`. With a carry in, equality wraps too.
    let [low, high] = if opcode == AddCarry { [result, x] } else { [x, y] };
    let [with, without] = [Ule, Ult].map(|predicate| b.compare(low, predicate, high));
    b.select(carry, with, without)
}

/// The halves of a product, and whether it wraps. It does unless the high half only extends the low one.
pub(super) fn product(b: &Builder, sign: Sign, factors: [Temporary; 2]) -> [Temporary; 3] {
    let [low, high] = [Mul, sign.choose(MulHU, MulHS)].map(|opcode| b.apply(opcode, &factors));
    let extension = match sign {
        Signed => b.resize(b.compare_with_zero(low, Slt), low.ty, SignExtend),
        Unsigned => b.constant(0, low.ty),
    };
    [low, high, b.compare(high, Ne, extension)]
}
