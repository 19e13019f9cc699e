//! A function of IR and its machine code, lifted to one small language so that each can be run and solved alike.
//!
//! A program describes one active lane. Its values are terms, and all that is no pure function of them is a [`Step`].
//! A value that outlives its block is a variable, which the block assigns as it ends. Both programs of a function share
//! a [`World`]: their inputs, and where everything lies in memory.

mod abi;
mod addresses;
mod atomics;
mod buffers;
mod entry;
mod frame;
mod header;
pub(crate) mod ir;
mod lifter;
pub(crate) mod mir;
mod symbols;
mod world;

use std::fmt;

pub(crate) use addresses::{Aperture, distance, is_read_only, plus};
pub(crate) use world::{Compilation, Sort, Source, World};

use super::terms::lanes::Lane;
use super::terms::term::Term;
use crate::Error;

pub(crate) struct Program<'t> {
    /// The first is the entry.
    pub blocks: Vec<Block<'t>>,
    /// The variables that blocks assign.
    pub variables: Vec<Term<'t>>,
    /// What makes the result depend on the other lanes. A run of one lane can then show a fault, but not that there is none.
    pub crossing: Option<String>,
    /// Whether metadata may say that two accesses are apart.
    pub has_alias_metadata: bool,
}

#[derive(Default)]
pub(crate) struct Block<'t> {
    /// Each with the index of the instruction that it comes from.
    pub steps: Vec<(u32, Step<'t>)>,
    /// Variables, and what they get as the block ends.
    pub assignments: Vec<[Term<'t>; 2]>,
    /// The first whose condition holds is taken.
    pub exits: Vec<(Term<'t>, usize)>,
    /// How many instructions it stands for.
    pub size: usize,
}

pub(crate) enum Step<'t> {
    /// `into` has variables, which get the bytes and whether any is poison. An inactive load gives zero.
    Load {
        access: Access<'t>,
        into: Lane<'t>,
        sort: Sort,
    },
    Store {
        access: Access<'t>,
        value: Lane<'t>,
    },
    /// Gives `length` bytes those at `from`, or else the byte `fill`.
    Transfer {
        to: Access<'t>,
        from: Option<Access<'t>>,
        fill: Lane<'t>,
        length: Term<'t>,
    },
    /// If this holds, the run has undefined behaviour.
    Undefined(Term<'t>),
    /// If this holds, the IR allows more than the one result that is computed, so a difference is no fault.
    Leeway(Term<'t>, &'static str),
    Event(Event<'t>),
    /// An instruction's results. Only a program that is lifted to explain a fault has these.
    Mark(Vec<Term<'t>>),
}

#[derive(Clone, Copy)]
pub(crate) struct Access<'t> {
    /// A flat address.
    pub address: Term<'t>,
    /// False if the hardware drops the access.
    pub is_active: Term<'t>,
    pub is_volatile: bool,
    pub owner: Owner,
}

/// What the IR promises of the memory that an access reaches.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Owner {
    #[default]
    Unknown,
    /// It is reached through this argument alone.
    Argument { index: u16, is_noalias: bool },
    /// Nothing writes it.
    Constant,
}

impl Owner {
    /// Whether it is undefined for two accesses with these owners to overlap, if one of them writes.
    pub fn excludes(self, other: Self) -> bool {
        match (self, other) {
            (Self::Argument { is_noalias: own, .. }, Self::Argument { is_noalias: others, .. }) => {
                self != other && (own || others)
            }
            _ => self == Self::Constant || other == Self::Constant,
        }
    }

    /// As [`Self::excludes`], where it cannot be told what the other pointer is based on.
    pub fn may_exclude(self, other: Self) -> bool {
        self != other
            && [self, other]
                .iter()
                .any(|it| matches!(it, Self::Argument { is_noalias: true, .. } | Self::Constant))
    }
}

/// A point at which other code sees this function's registers and memory.
pub(crate) struct Event<'t> {
    pub kind: EventKind,
    pub words: Vec<Passed<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Return,
    /// A call, inline assembly or an export.
    Call,
    /// A barrier or a fence.
    Barrier,
    /// A trap, or the end of a block that leads nowhere.
    Stop,
}

impl EventKind {
    pub fn is_last(self) -> bool {
        matches!(self, Self::Return | Self::Stop)
    }
}

/// A register at an event.
#[derive(Clone, Copy)]
pub(crate) struct Passed<'t> {
    pub register: Slot,
    pub bits: Term<'t>,
    /// The bits that are neither poison nor left open by the calling convention.
    pub defined: Term<'t>,
}

/// A place for one term: a word of a register, or a lane of a value of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Scalar(u32),
    Vector(u32),
    Accumulator(u32),
    /// `ttmp`.
    Trap(u32),
    Vcc(u32),
    Scc,
    M0,
    /// A half of the address that a call goes to.
    Callee(u32),
    /// A word of an operand of inline assembly or of an export.
    Operand(u32, u32),
    /// How many calls have been made.
    Calls,
    /// A part of a virtual register or of an instruction's result.
    Value(u32, u32),
    /// What the latest block has left for that part of a phi.
    Incoming(u32, u32),
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(number) => write!(f, "$sgpr{number}"),
            Self::Vector(number) => write!(f, "$vgpr{number}"),
            Self::Callee(half) => {
                write!(f, "the {} half of the callee's address", ["low", "high"][*half as usize])
            }
            Self::Operand(input, word) => write!(f, "word {word} of operand {input}"),
            other => write!(f, "{other:?}"),
        }
    }
}

/// Why a function has no program.
pub(crate) enum Obstacle {
    /// It has something with no meaning here, which this names.
    Unknown(String),
    Damaged(Error),
}

pub(crate) type Lifted<T> = Result<T, Obstacle>;

fn unknown<T>(what: impl fmt::Display) -> Lifted<T> {
    Err(Obstacle::Unknown(what.to_string()))
}

impl From<Error> for Obstacle {
    fn from(cause: Error) -> Self {
        if cause.is_out_of_scope() { Self::Unknown(cause.message().to_owned()) } else { Self::Damaged(cause) }
    }
}

impl<'t> Step<'t> {
    /// The terms that it reads.
    pub fn operands(&self) -> Vec<Term<'t>> {
        match self {
            Self::Load { access, .. } => vec![access.address, access.is_active],
            Self::Store { access, value } => vec![access.address, access.is_active, value.bits, value.poison],
            Self::Transfer { to, from, fill, length } => {
                vec![to.address, from.unwrap_or(*to).address, fill.bits, fill.poison, *length]
            }
            Self::Undefined(condition) | Self::Leeway(condition, _) => vec![*condition],
            Self::Event(event) => event.words.iter().flat_map(|it| [it.bits, it.defined]).collect(),
            Self::Mark(values) => values.clone(),
        }
    }
}
