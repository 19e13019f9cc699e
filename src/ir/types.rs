//! Types. They are structural and `Copy`; aggregates live in an arena and carry their layout.

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Half,
    BFloat,
    Single,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl Float {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a vector can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u32),
    Float(Float),
    /// A pointer into this address space. Typed pointers are read as opaque ones.
    Ptr(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type<'a> {
    Void,
    Scalar(Scalar),
    Vector(u32, Scalar),
    Array(&'a Array<'a>),
    Struct(&'a Struct<'a>),
    /// A type with no size: a label, metadata, a token, a function or an opaque struct.
    Unsized,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Array<'a> {
    pub len: u64,
    pub element: Type<'a>,
    pub extent: Extent,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Struct<'a> {
    pub name: Option<&'a str>,
    pub packed: bool,
    pub fields: &'a [Type<'a>],
    /// The byte offset of each field.
    pub offsets: &'a [u64],
    pub extent: Extent,
}

/// The room that a type takes under the module's data layout. Counts saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Bytes from one array element to the next.
    pub size: u64,
    /// ABI alignment in bytes.
    pub align: u64,
    /// The scalars and vectors left when every aggregate is flattened.
    pub leaves: u64,
}

impl Type<'_> {
    /// The type itself, or a vector's element.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The address space of a pointer or a vector of pointers.
    pub fn address_space(self) -> Option<u32> {
        match self.scalar()? {
            Scalar::Ptr(space) => Some(space),
            _ => None,
        }
    }
}
