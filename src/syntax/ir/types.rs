//! Types. They are structural and `Copy`; aggregates live in an arena and carry their layout.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::enum_variant_names, reason = "`bfloat` is the name of the format")]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Void,
    Scalar(Scalar),
    Vector(u32, Scalar),
    Array(&'a Array<'a>),
    Struct(&'a Struct<'a>),
    /// A type with no size: a label, metadata, a token or a function.
    Unsized,
}

#[derive(Debug)]
pub struct Array<'a> {
    pub len: u64,
    pub element: Type<'a>,
    pub extent: Extent,
    pub(super) shape: Shape,
}

#[derive(Debug)]
pub struct Struct<'a> {
    pub name: Option<&'a str>,
    pub packed: bool,
    pub fields: &'a [Type<'a>],
    /// The byte offset of each field.
    pub offsets: &'a [u64],
    pub extent: Extent,
    pub(super) shape: Shape,
    /// This stands for a target extension type: `name` is its whole spelling, and the one field
    /// is the type that it is laid out as.
    pub(super) is_target: bool,
}

/// The properties of an aggregate that the reader needs, computed once so that no query walks the type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub depth: u32,
    /// How many types its text contains when it is spelled out. A named struct within it counts as one.
    pub parts: u64,
    /// False for an opaque struct and for whatever holds one.
    pub sized: bool,
    /// Stands for the type in comparisons. Named types let a short text spell a type of
    /// exponential size, so comparing member by member might never end.
    digest: u64,
}

impl Shape {
    pub fn new(identity: impl Hash, members: &[Type]) -> Self {
        Self {
            depth: 1 + members.iter().map(|member| member.depth()).max().unwrap_or(0),
            parts: members.iter().fold(1, |parts, member| parts.saturating_add(member.parts())),
            sized: members.iter().all(|member| member.is_sized()),
            digest: FixedState::default().hash_one((identity, members)),
        }
    }
}

macro_rules! compare_by_digest {
    ($aggregate:ident) => {
        impl PartialEq for $aggregate<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.shape.digest == other.shape.digest
            }
        }

        impl Eq for $aggregate<'_> {}

        impl Hash for $aggregate<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.shape.digest.hash(state);
            }
        }
    };
}
compare_by_digest!(Array);
compare_by_digest!(Struct);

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

impl<'a> Type<'a> {
    pub const fn int(bits: u32) -> Self {
        Self::Scalar(Scalar::Int(bits))
    }

    pub const fn pointer(space: u32) -> Self {
        Self::Scalar(Scalar::Ptr(space))
    }

    /// Whether a value of this type can be kept in memory.
    pub fn is_sized(self) -> bool {
        match self {
            Self::Void | Self::Unsized => false,
            Self::Scalar(_) | Self::Vector(..) => true,
            Self::Array(Array { shape, .. }) | Self::Struct(Struct { shape, .. }) => shape.sized,
        }
    }

    pub(super) fn depth(self) -> u32 {
        match self {
            Self::Array(Array { shape, .. }) | Self::Struct(Struct { shape, .. }) => shape.depth,
            _ => 0,
        }
    }

    pub(super) fn parts(self) -> u64 {
        match self {
            Self::Array(Array { shape, .. }) | Self::Struct(Struct { name: None, shape, .. }) => shape.parts,
            _ => 1,
        }
    }

    /// The length of a vector.
    pub fn lanes(self) -> Option<u32> {
        match self {
            Self::Vector(lanes, _) => Some(lanes),
            _ => None,
        }
    }

    /// A struct's field, or the element of an array or a vector, whose length is not checked.
    pub fn member(self, index: u64) -> Option<Self> {
        match self {
            Self::Vector(_, element) => Some(Self::Scalar(element)),
            Self::Array(array) => Some(array.element),
            Self::Struct(record) if !record.is_target => {
                record.fields.get(usize::try_from(index).ok()?).copied()
            }
            _ => None,
        }
    }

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

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Ptr(0) => f.write_str("ptr"),
            Self::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Self::Float(Float::Half) => f.write_str("half"),
            Self::Float(Float::BFloat) => f.write_str("bfloat"),
            Self::Float(Float::Single) => f.write_str("float"),
            Self::Float(Float::Double) => f.write_str("double"),
            Self::Float(Float::X86Fp80) => f.write_str("x86_fp80"),
            Self::Float(Float::Fp128) => f.write_str("fp128"),
            Self::Float(Float::PpcFp128) => f.write_str("ppc_fp128"),
        }
    }
}

/// LLVM's spelling.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Unsized => f.write_str("(no size)"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(lanes, element) => write!(f, "<{lanes} x {element}>"),
            Self::Array(array) => write!(f, "[{} x {}]", array.len, array.element),
            Self::Struct(Struct { name: Some(spelling), is_target: true, .. }) => f.write_str(spelling),
            Self::Struct(Struct { name: Some(name), .. }) => write!(f, "%{}", Spelled(name)),
            Self::Struct(Struct { packed, fields, .. }) => {
                f.write_str(if *packed { "<{" } else { "{" })?;
                for (index, field) in fields.iter().enumerate() {
                    write!(f, " {field}{}", if index + 1 < fields.len() { "," } else { " " })?;
                }
                f.write_str(if *packed { "}>" } else { "}" })
            }
        }
    }
}

/// A name as it is written after its `%` or `@`: in quotes if it needs them.
pub struct Spelled<'a>(pub &'a str);

impl fmt::Display for Spelled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0;
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        let is_word = !name.starts_with(|c: char| c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte));
        if !name.is_empty() && (is_number || is_word) {
            return f.write_str(name);
        }
        f.write_str("\"")?;
        for c in name.chars() {
            if c.is_ascii_control() || matches!(c, '"' | '\\') {
                write!(f, "\\{:02X}", u32::from(c))?;
            } else {
                write!(f, "{c}")?;
            }
        }
        f.write_str("\"")
    }
}
