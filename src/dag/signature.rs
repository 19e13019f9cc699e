//! The operands, the results and the attribute that each kind of opcode takes.

use super::{Attr, CHAIN, I32, Type};

/// The types that an opcode takes and gives. [`Self::fits`] spells each out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Signature {
    Entry, Chains, Read, Write, Effect, Load, Store, StackPointer,
    Leaf, IntLeaf, FloatLeaf,
    Assertion, Unary, ByteSwap, Binary, Ternary, Shift, FunnelShift, Comparison, Select, Freeze,
    Truncation, Extension, BuildPair, Bitcast, Slice, Join, Members,
    BuildVector, Extract, Insert, ConcatVectors, Shuffle,
    BitField, NarrowProduct, Words(usize),
    Choices, Any,
    /// The signature of the opcode in the node's `Attr::Operation`.
    Wrapper,
}

/// What a node holds besides operands. [`Self::fits`] spells each out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Holds {
    Nothing, Bits, Slot, Register, SourceWidth, Alignment, Predicate, Mask, FirstBit,
    Memory, LoadedMemory, WaveSize, Bound, Name, Operation,
}

impl Signature {
    /// Whether it takes `operands` and gives `ty` and `more`; and what it takes, in words.
    pub(super) fn fits(self, operands: &[Type], ty: Type, more: &[Type]) -> (bool, &'static str) {
        let has_bits = |ty: &Type| ty.bits() > 0;
        let alike =
            |count| operands.len() == count && ty.is_int() && operands.iter().all(|&operand| operand == ty);
        let is_scalar_int = |ty: &Type| ty.is_int() && !ty.is_vector();
        // An integer with the result's lanes, of any width.
        let is_shaped =
            |other: &Type| other.is_int() && ty.is_int() && ty.with_element(other.element()) == *other;
        // An integer lane may be held in a wider scalar.
        let holds_lane = |scalar: &Type, vector: Type| {
            *scalar == vector.element()
                || is_scalar_int(scalar) && vector.is_int() && scalar.bits() > vector.lane_bits()
        };
        let total =
            |size: fn(Type) -> u32| operands.iter().map(|&operand| u64::from(size(operand))).sum::<u64>();
        match self {
            Self::Any | Self::Wrapper => (true, ""),
            Self::Members => (operands.split_first() == Some((&ty, more)), "a value for each result"),
            Self::Read => (operands == [CHAIN] && more == [CHAIN], "a chain, and gives a value and a chain"),
            Self::Load => (
                matches!(operands, [CHAIN, address] if address.is_int()) && has_bits(&ty) && more == [CHAIN],
                "a chain and an address, and gives a value and a chain",
            ),
            _ if !more.is_empty() => (false, "operands for just one result"),
            Self::Entry => (operands.is_empty() && ty == CHAIN, "nothing, and gives a chain"),
            Self::Chains => (operands.iter().all(|&it| it == CHAIN) && ty == CHAIN, "chains, and gives one"),
            Self::Write => {
                (matches!(operands, [CHAIN, _]) && ty == CHAIN, "a chain and a value, and gives a chain")
            }
            Self::Store => (
                matches!(operands, [CHAIN, value, address] if has_bits(value) && address.is_int())
                    && ty == CHAIN,
                "a chain, a value and an address, and gives a chain",
            ),
            Self::Effect => (matches!(operands, [CHAIN, ..]) && ty == CHAIN, "a chain first, and gives one"),
            Self::StackPointer => (operands == [CHAIN] && ty == I32, "a chain, and gives i32"),
            Self::Leaf => (operands.is_empty(), "no operands"),
            _ if !has_bits(&ty) || !operands.iter().all(has_bits) => {
                (false, "and gives only values that have bits")
            }
            Self::IntLeaf => (operands.is_empty() && is_scalar_int(&ty), "no operands, and gives an integer"),
            Self::FloatLeaf => {
                (operands.is_empty() && !ty.is_int() && !ty.is_vector(), "no operands, and gives a float")
            }
            Self::Assertion | Self::Unary => (alike(1), "one integer of the result's type"),
            Self::ByteSwap => (
                alike(1) && ty.lane_bits().is_multiple_of(8),
                "one integer of the result's type, in whole bytes",
            ),
            Self::Binary => (alike(2), "two integers of the result's type"),
            Self::Ternary => (ty.is_word() && alike(3), "three scalars of the result's type"),
            Self::Shift => (
                matches!(operands, [a, amount] if *a == ty && is_shaped(amount)),
                "an integer of the result's type and an amount with as many lanes",
            ),
            Self::FunnelShift => (
                matches!(operands, [a, b, amount] if *a == ty && *b == ty && is_shaped(amount)),
                "two integers of the result's type and an amount with as many lanes",
            ),
            Self::Comparison => (
                matches!(operands, [a, b] if a == b && is_shaped(a)),
                "two integers of one type, with the result's lanes",
            ),
            Self::Select => (
                matches!(operands, [test, a, b] if *a == ty && *b == ty && test.is_int()
                    && (!test.is_vector() || ty.with_element(test.element()) == *test)),
                "a condition and two values of the result's type",
            ),
            Self::Freeze => (operands == [ty], "one value of the result's type"),
            Self::Truncation => (
                matches!(operands, [a] if is_shaped(a) && a.bits() >= ty.bits()),
                "one integer no narrower than the result",
            ),
            Self::Extension => (
                matches!(operands, [a] if is_shaped(a) && a.bits() <= ty.bits()),
                "one integer no wider than the result",
            ),
            Self::BuildPair => (
                matches!(operands, [a, b] if a == b) && total(Type::bits) == u64::from(ty.bits()),
                "two halves of the result",
            ),
            Self::Bitcast => {
                (matches!(operands, [a] if a.bits() == ty.bits()), "one value as wide as the result")
            }
            Self::Slice => (operands.len() == 1, "one value"),
            Self::Join => {
                (total(Type::bits) == u64::from(ty.bits()), "values that are together as wide as the result")
            }
            Self::BuildVector => (
                ty.is_vector()
                    && operands.len() == ty.lanes() as usize
                    && operands.iter().all(|lane| holds_lane(lane, ty)),
                "a scalar for each lane of the result",
            ),
            Self::Extract => (
                matches!(operands, [vector, index] if vector.is_vector() && holds_lane(&ty, *vector) && is_scalar_int(index)),
                "a vector of the result's type and an index",
            ),
            Self::Insert => (
                matches!(operands, [vector, lane, index] if *vector == ty && ty.is_vector() && holds_lane(lane, ty) && is_scalar_int(index)),
                "a vector of the result's type, a lane and an index",
            ),
            Self::ConcatVectors => (
                ty.is_vector()
                    && total(Type::lanes) == u64::from(ty.lanes())
                    && operands.iter().all(|&part| {
                        part == operands[0] && part.is_vector() && part.element() == ty.element()
                    }),
                "vectors of one type that together make the result",
            ),
            Self::Shuffle => (
                matches!(operands, [a, b] if a == b && a.is_vector() && ty.is_vector() && a.element() == ty.element()),
                "two vectors of one type, with the result's element",
            ),
            Self::BitField => (
                matches!(operands, [a, offset, size] if *a == ty && is_scalar_int(offset) && is_scalar_int(size))
                    && ty.is_word()
                    && matches!(ty.bits(), 32 | 64),
                "an i32 or i64 of the result's type, an offset and a width",
            ),
            Self::NarrowProduct => {
                (operands == [I32; 2] && ty.is_word() && ty.bits() >= 32, "two i32, and gives i32 or i64")
            }
            Self::Words(count) => (
                ty == I32 && alike(count),
                match count {
                    0 => "no operands, and gives i32",
                    1 => "one i32, and gives i32",
                    2 => "two i32, and gives i32",
                    _ => "three i32, and gives i32",
                },
            ),
            Self::Choices => (
                !operands.is_empty() && operands.iter().all(|&operand| operand == ty),
                "values of the result's type",
            ),
        }
    }
}

impl Holds {
    /// Whether `attr` suits a node whose types are right; and what it needs, in words.
    pub(super) fn fits(self, attr: Attr, operands: &[Type], ty: Type) -> (bool, &'static str) {
        let width = ty.lane_bits();
        let number = if let Attr::Int(number) = attr { Some(number) } else { None };
        match self {
            Self::Nothing => (attr == Attr::None, "no attribute"),
            Self::Bits => {
                let fits = match attr {
                    Attr::Int(bits) => width <= 64 && bits <= ty.mask(),
                    Attr::Wide(words @ [_, .., top]) => {
                        words.len() == width.div_ceil(64) as usize
                            && top.leading_zeros() >= width.next_multiple_of(64) - width
                    }
                    _ => false,
                };
                (fits, "a value of its width")
            }
            Self::Slot => (matches!(attr, Attr::Slot(_)), "a stack slot"),
            Self::Register => (matches!(attr, Attr::Reg(_)), "a register"),
            Self::SourceWidth => (
                matches!(attr, Attr::From(from) if (1..=width).contains(&from)),
                "a type to extend from, no wider than its own",
            ),
            Self::Alignment => {
                (number.is_some_and(u64::is_power_of_two), "an alignment that is a power of two")
            }
            Self::Predicate => (matches!(attr, Attr::Predicate(_)), "a comparison"),
            Self::Mask => {
                let is_lane = |&lane: &i32| i64::from(lane) < 2 * i64::from(operands[0].lanes());
                let fits = matches!(attr, Attr::Mask(mask) if mask.len() == ty.lanes() as usize && mask.iter().all(is_lane));
                (fits, "a mask that picks a lane of the operands for each of its own")
            }
            Self::FirstBit => {
                let fits = |offset: u64| offset.saturating_add(ty.bits().into()) <= operands[0].bits().into();
                (number.is_some_and(fits), "an offset that leaves the result within the operand")
            }
            Self::Memory => (matches!(attr, Attr::Memory(_)), "a memory operand"),
            Self::LoadedMemory => {
                let is_within =
                    |held: Type| (1..=ty.bits()).contains(&held.bits()) && held.lanes() == ty.lanes();
                let fits = matches!(attr, Attr::Memory(memory) if is_within(memory.ty));
                (fits, "a memory operand no wider than its result")
            }
            Self::WaveSize => (matches!(number, Some(32 | 64)), "a wave size of 32 or 64"),
            Self::Bound => (number.is_some(), "its largest value"),
            Self::Name => (matches!(attr, Attr::Name(_)), "a name"),
            Self::Operation => {
                use Signature::*;
                let fits = matches!(attr, Attr::Operation(inner) if inner.holds() == Self::Nothing
                    && matches!(inner.signature(), Unary | Binary | Truncation | BitField | NarrowProduct | Words(_)));
                (fits, "an arithmetic operation")
            }
        }
    }
}
