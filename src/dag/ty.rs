//! The types of DAG values. As in LLVM, a pointer is an integer of its width.

use std::fmt;

use crate::support::limits;

/// What the bits of a value, or of each of its lanes, mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An integer.
    Int,
    /// An IEEE float.
    Float,
    /// A `bf16`.
    BFloat,
    /// An ordering token.
    Chain,
    /// Glue, or another type that holds no bits.
    Glue,
}

/// A scalar or vector type, printed as LLVM does: `i32`, `v4f16`, `ch`.
// From the low end: 16 bits of width, 16 of kind, and 32 of lanes. So most tests are one comparison.
// A scalar has zero lanes, and differs from a vector of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u64);

const ELEMENT: u64 = u32::MAX as u64;

/// The type of chains.
pub const CHAIN: Type = Type::scalar(Kind::Chain, 0);
/// `i1`.
pub const I1: Type = Type::int(1);
/// `i8`.
pub const I8: Type = Type::int(8);
/// `i16`.
pub const I16: Type = Type::int(16);
/// `i32`.
pub const I32: Type = Type::int(32);
/// `i64`.
pub const I64: Type = Type::int(64);

impl Type {
    /// The widest scalar.
    pub const MAX_BITS: u32 = limits::INTEGER_BITS;
    /// The longest vector.
    pub const MAX_LANES: u32 = limits::VECTOR_LANES;

    /// A scalar type.
    ///
    /// # Panics
    /// If `bits` is above [`Self::MAX_BITS`].
    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        assert!(bits <= Self::MAX_BITS, "the type is wider than Type::MAX_BITS");
        Self(bits as u64 | (kind as u64) << 16)
    }

    /// An integer type.
    ///
    /// # Panics
    /// If `bits` is zero or above [`Self::MAX_BITS`].
    pub const fn int(bits: u32) -> Self {
        assert!(bits > 0, "an integer has at least one bit");
        Self::scalar(Kind::Int, bits)
    }

    /// A vector of this type's element.
    ///
    /// # Panics
    /// If `lanes` is zero or the vector has 2^32 bits or more.
    pub const fn vector(self, lanes: u32) -> Self {
        assert!(lanes > 0 && lanes.checked_mul(self.lane_bits()).is_some(), "impossible vector length");
        Self(self.0 & ELEMENT | (lanes as u64) << 32)
    }

    /// What each lane holds.
    pub const fn kind(self) -> Kind {
        match (self.0 >> 16) as u16 {
            0 => Kind::Int,
            1 => Kind::Float,
            2 => Kind::BFloat,
            3 => Kind::Chain,
            _ => Kind::Glue,
        }
    }

    /// The type of one lane; a scalar is its own element.
    pub const fn element(self) -> Self {
        Self(self.0 & ELEMENT)
    }

    /// The width of one lane.
    pub const fn lane_bits(self) -> u32 {
        self.0 as u16 as u32
    }

    /// The number of lanes; 1 for a scalar.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { (self.0 >> 32) as u32 } else { 1 }
    }

    /// The width of the whole value.
    pub const fn bits(self) -> u32 {
        self.lane_bits() * self.lanes()
    }

    /// The bytes that a store of this type writes.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether this is a vector, of however many lanes.
    pub const fn is_vector(self) -> bool {
        self.0 > ELEMENT
    }

    /// Whether this is an integer or a vector of integers.
    pub const fn is_int(self) -> bool {
        matches!(self.kind(), Kind::Int)
    }

    /// Whether this is a scalar integer that fits a machine word.
    pub(crate) const fn is_word(self) -> bool {
        self.0 <= 64
    }

    /// The low `lane_bits` bits of a machine word.
    pub(crate) const fn mask(self) -> u64 {
        !u64::MAX.unbounded_shl(self.lane_bits())
    }

    /// This shape with another element.
    pub(crate) const fn with_element(self, element: Self) -> Self {
        Self(self.0 & !ELEMENT | element.0 & ELEMENT)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, bits, lanes) = (self.kind(), self.lane_bits(), self.0 >> 32);
        f.debug_struct("Type").field("kind", &kind).field("lane_bits", &bits).field("lanes", &lanes).finish()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes())?;
        }
        match self.kind() {
            Kind::Int => write!(f, "i{}", self.lane_bits()),
            Kind::Float => write!(f, "f{}", self.lane_bits()),
            Kind::BFloat => f.write_str("bf16"),
            Kind::Chain => f.write_str("ch"),
            Kind::Glue => f.write_str("glue"),
        }
    }
}
