//! A function as the pass sees it: blocks, virtual registers and their operands.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::lanes::LaneMask;
use super::liveness::{LiveRange, SlotIndex};
use crate::support::cfg::Cfg;
use crate::syntax::mir::{RegisterFlags as Flags, VirtualRegister};

pub(super) struct Code<'a> {
    pub cfg: Cfg,
    pub blocks: Vec<Block<'a>>,
    /// The registers of the input, then those that the pass creates.
    pub registers: Vec<Register<'a>>,
    /// The operands of the input in text order, then those of the inserted instructions.
    pub operands: Vec<Operand<'a>>,
    /// The inserted `IMPLICIT_DEF`s. Once the pass has run, they are in text order.
    pub insertions: Vec<Insertion>,
    /// Where the result departs from LLVM's, because LLVM crashes or writes invalid MIR.
    pub notes: Vec<Note>,
}

pub(super) struct Block<'a> {
    /// The N of `bb.N`.
    pub number: u32,
    /// A position kept free, before the first terminator, for inserted instructions.
    pub gap: SlotIndex,
    pub first_terminator: Option<&'a str>,
}

/// The name of a virtual register. Numbers sort before words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Name<'a> {
    Number(u64),
    Word(&'a str),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Word(word) => f.write_str(word),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Register<'a> {
    pub name: Name<'a>,
    pub class: &'a str,
    pub lanes: LaneMask,
    /// Whether it, or its origin, has an entry under `registers:`.
    pub is_declared: bool,
    /// The register of the input that it was split from, or itself.
    pub origin: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A def left of `=`.
    Result,
    /// Any other def.
    Def,
    Use,
    /// An operand of a debug instruction, which keeps nothing alive.
    Debug,
}

pub(super) struct Operand<'a> {
    /// The operand's text and its parsed form; `None` if the pass inserted it.
    pub source: Option<(&'a str, VirtualRegister<'a>)>,
    pub register: usize,
    pub flags: Flags,
    pub role: Role,
    pub lanes: LaneMask,
    pub is_subregister: bool,
    /// The point just before its instruction or bundle.
    pub at: SlotIndex,
    pub is_bundled: bool,
    /// For a use, the def that it is tied to.
    pub tied_to: Option<usize>,
}

impl Operand<'_> {
    pub fn is_def(&self) -> bool {
        matches!(self.role, Role::Result | Role::Def)
    }

    /// A subregister def reads the register too, as it keeps the other lanes.
    pub fn reads(&self) -> bool {
        (self.role == Role::Use || self.is_def() && self.is_subregister)
            && !self.flags.intersects(Flags::UNDEF | Flags::INTERNAL)
    }

    /// A point at which the value that the operand defines or uses is live.
    pub fn value_point(&self) -> SlotIndex {
        if self.is_def() { self.at.access(self.flags.contains(Flags::EARLY_CLOBBER)) } else { self.at }
    }
}

/// An inserted `IMPLICIT_DEF`.
pub(super) struct Insertion {
    pub operand: usize,
    pub subregister: Option<String>,
    /// The lanes that the register's values occupy.
    pub used: LaneMask,
}

pub(super) enum Note {
    /// This use reads no defined lane, so LLVM crashes. It has been marked `undef`.
    UndefinedUse { operand: usize },
    /// LLVM omits the insertion of this def, and so leaves its register undefined on some path.
    OmittedDef { operand: usize },
}

impl Code<'_> {
    /// Each register's operands in the order that LLVM visits them: defs last to first, then uses.
    pub fn operands_by_register(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.registers.len()];
        let all = self.operands.iter().enumerate();
        let defs = all.clone().rev().filter(|(_, operand)| operand.is_def());
        for (index, operand) in defs.chain(all.filter(|(_, operand)| !operand.is_def())) {
            lists[operand.register].push(index);
        }
        lists
    }

    pub fn select(&self, list: &[usize]) -> impl Iterator<Item = &Operand<'_>> + Clone {
        list.iter().map(|&index| &self.operands[index])
    }

    /// The liveness of one group of a register's lanes.
    pub fn group_range(&self, list: &[usize], group: LaneMask) -> LiveRange {
        let (defs, uses) =
            (self.select(list).filter(|o| o.is_def()), self.select(list).filter(|o| !o.is_def()));
        LiveRange::new(
            &self.cfg,
            defs.clone().filter(|def| def.lanes & group != 0).map(Operand::value_point),
            defs.filter(|def| def.flags.contains(Flags::UNDEF) && def.lanes & group == 0).map(|def| def.at),
            uses.filter(|read| read.reads() && read.lanes & group != 0).map(|read| self.read_point(read)),
        )
    }

    /// The liveness of a register as a whole, with its values in the order of `groups`.
    pub fn whole_range(&self, list: &[usize], groups: &[LaneMask]) -> LiveRange {
        let defs_of =
            |&group: &LaneMask| self.select(list).filter(move |o| o.is_def() && o.lanes & group != 0);
        let reads = self.select(list).filter(|operand| operand.reads()).map(|read| self.read_point(read));
        let defs = groups.iter().flat_map(defs_of).map(Operand::value_point);
        LiveRange::new(&self.cfg, defs, std::iter::empty(), reads)
    }

    /// Whether some path meets a read before any def that is not dead. LLVM's verifier forbids that.
    pub fn has_read_without_def(&self, list: &[usize]) -> bool {
        let mut first_defs = HashMap::new();
        for def in self.select(list).filter(|def| def.is_def() && !def.flags.contains(Flags::DEAD)) {
            first_defs.entry(def.at.block).and_modify(|first| *first = def.at.min(*first)).or_insert(def.at);
        }
        let is_exposed = |read: &&Operand| first_defs.get(&read.at.block).is_none_or(|&def| read.at <= def);
        let exposed = self.select(list).filter(|operand| operand.reads()).filter(is_exposed);
        let mut open: Vec<_> = exposed.map(|read| read.at.block).collect();
        let mut needs_value = HashSet::new();
        while let Some(block) = open.pop() {
            if needs_value.insert(block) {
                open.extend(
                    self.cfg.predecessors[block].iter().filter(|&from| !first_defs.contains_key(from)),
                );
            }
        }
        needs_value.contains(&0)
    }

    fn read_point(&self, read: &Operand) -> SlotIndex {
        let def = read.tied_to.map_or(read, |def| &self.operands[def]);
        read.at.access(def.flags.contains(Flags::EARLY_CLOBBER))
    }
}
