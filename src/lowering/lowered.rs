//! A function as DAGs: its blocks, and the registers and stack that join them.

use super::{Promise, Stack};
use crate::Error;
use crate::dag::{Dag, Range, Reg, Slot, Type};
use crate::known_bits::Known64;

/// What is known of an integer register wherever it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub known: Known64,
    pub sign_bits: u32,
}

/// A virtual register. Each holds one scalar or vector and is written in one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    pub ty: Type,
    pub role: Role,
    pub content: Content,
    /// The line of the function or the instruction that it belongs to.
    pub line: u32,
    /// The alignment that the IR states for an input pointer, or 1. LLVM does not use it.
    pub align: u64,
    /// Its entry in the live-out table. Only integers of at most 64 bits have one, above `-O0`.
    pub live_out: Option<Facts>,
    /// How far below the pointer that it holds an object is known to reach. Only the experiments keep count.
    pub room: Option<i64>,
}

impl Register {
    pub fn new(ty: Type, role: Role, line: u32) -> Self {
        Self { ty, role, content: Content::Other, line, align: 1, live_out: None, room: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// An input, fixed for the whole call, within the range that the ABI guarantees.
    Argument(Option<Range>),
    /// An input that each call writes anew, within the range that the ABI guarantees.
    CallResult(Option<Range>),
    /// Written by a `CopyToReg`, and read in other blocks.
    Export,
    /// Written by a `CopyToReg` of the hidden return pointer, and read at each return.
    Demote,
    /// Written on entry to a block by one of its [`Phi`]s.
    Phi,
}

impl Role {
    /// Whether nothing in the function's graphs writes the register.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Argument(_) | Self::CallResult(_))
    }
}

/// What the IR calls the value in a register, where that decides whether LLVM keeps its facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// An `sret` parameter.
    Sret,
    Pointer,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Phi {
    pub reg: Reg,
    /// For each predecessor, by its [`Block::index`].
    pub incoming: Vec<(u32, Incoming)>,
}

impl Phi {
    pub fn registers_read(&self) -> impl Iterator<Item = Reg> {
        self.incoming.iter().filter_map(|&(_, incoming)| match incoming {
            Incoming::Reg(reg) => Some(reg),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Incoming {
    Reg(Reg),
    /// The bits of a scalar, zero-extended; or zero in every lane of a vector.
    Constant(u64),
    /// The address of a stack slot.
    Slot(Slot),
    /// Undefined, or a constant of another kind, which may be any value.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Block<'a> {
    pub name: &'a str,
    /// Its place in the text, by which other blocks name it.
    pub index: u32,
    pub phis: Vec<Phi>,
    /// Its root is its terminator. `unreachable` is a `br` with no successor.
    pub dag: Dag<'a>,
    pub successors: &'a [u32],
    /// Only the copy that the experiments and the prover read has any.
    pub promises: Vec<Promise>,
}

/// A reason to doubt a function's answer, or to leave the function out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Note {
    pub line: u32,
    pub text: String,
}

impl std::fmt::Display for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // What LLVM's passes make may come from no line.
        if self.line == 0 { f.write_str(&self.text) } else { write!(f, "line {}: {}", self.line, self.text) }
    }
}

/// What the blocks of one function share.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    /// Indexed by [`Reg`].
    pub registers: Vec<Register>,
    pub stack: Stack,
    /// For each parameter, the registers in which it arrives, and then those that take it to other blocks.
    pub parameter_registers: Vec<std::ops::Range<u32>>,
    /// Where the hidden pointer is parked, if the return is demoted.
    pub demote_register: Option<Reg>,
    /// Whether legalisation makes poison of the 32-bit global addresses that have no place.
    pub poisons_lds: bool,
    /// The lines of the accesses that no space has an answer for.
    pub left_out: Vec<u32>,
    pub notes: Vec<Note>,
}

impl Frame {
    /// The parameter that arrives in an argument's register; none for the hidden one.
    pub fn parameter_of(&self, reg: Reg) -> Option<usize> {
        self.parameter_registers.partition_point(|registers| registers.start <= reg.0).checked_sub(1)
    }

    pub fn note(&mut self, line: u32, text: impl Into<String>) {
        self.notes.push(Note { line, text: text.into() });
    }
}

/// Why a function has no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    /// It uses something that is not modelled.
    Skipped(Note),
    /// It is bad input, such as an unknown `"target-cpu"`, or past a limit.
    Refused(Error),
}
