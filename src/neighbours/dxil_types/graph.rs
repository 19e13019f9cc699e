//! A module's pointers, with the evidence of what each points to.

use crate::Fault;
use crate::syntax::ir::Type;

/// An index into [`Graph::pointers`]. The globals come first, so a global's id is its index.
pub type PointerId = usize;

#[derive(Default)]
pub struct Graph<'a> {
    pub pointers: Vec<Pointer<'a>>,
    /// The pointers to report, in order.
    pub listed: Vec<PointerId>,
    pub constant_geps: Vec<ConstantGep<'a>>,
    /// The source types of the constant GEPs that folding replaced, each with its base.
    pub dead_votes: Vec<(PointerId, Type<'a>)>,
    pub faults: Vec<Fault>,
}

pub struct Pointer<'a> {
    /// The pointer's name, as the report spells it.
    pub name: String,
    pub space: u32,
    pub pointee: Pointee<'a>,
}

/// What is known so far of the thing that a pointer points to.
pub enum Pointee<'a> {
    Unknown,
    /// The guess and all votes name this type.
    Agreed(Type<'a>),
    Disputed,
    /// It points to another pointer, whose type is this user's. Only a vote for a pointer replaces it.
    Pointer(IrValue<'a>),
    /// A function. Votes do not change this variant or the two below.
    Function(Signature<'a>),
    /// `@llvm.global_ctors`, with its length.
    Constructors(u64),
    /// The pointer comes from a GEP that has no result element type.
    Null,
}

pub struct Signature<'a> {
    pub result: Type<'a>,
    /// What each `ret` returns, if the result is a pointer.
    pub returned: Vec<IrValue<'a>>,
    pub parameters: Vec<IrValue<'a>>,
    pub variadic: bool,
}

/// An IR value: its type as written, and its entry in the graph if it is a pointer that gets a type.
#[derive(Clone, Copy)]
pub struct IrValue<'a> {
    pub ty: Type<'a>,
    pub pointer: Option<PointerId>,
}

pub struct ConstantGep<'a> {
    pub pointer: PointerId,
    pub inbounds: bool,
    pub source: Type<'a>,
    /// The base and the indices, each with its text.
    pub operands: Vec<(IrValue<'a>, String)>,
}

impl<'a> Pointee<'a> {
    /// The first guess from a definition's type. An opaque `ptr` gives none, as it names no pointee.
    pub fn guess(ty: Type<'a>) -> Self {
        if space_of(ty).is_some() { Self::Unknown } else { Self::Agreed(ty) }
    }

    /// Counts the vote of `user` for `ty`.
    pub fn vote(&mut self, ty: Type<'a>, user: IrValue<'a>) {
        *self = match self {
            Self::Function(_) | Self::Constructors(_) | Self::Null => return,
            _ if space_of(ty).is_some() => Self::Pointer(user),
            Self::Unknown => Self::Agreed(ty),
            Self::Agreed(earlier) if *earlier != ty => Self::Disputed,
            _ => return,
        };
    }
}

/// The address space of a pointer that is not a vector.
pub fn space_of(ty: Type) -> Option<u32> {
    ty.address_space().filter(|_| ty.lanes().is_none())
}
