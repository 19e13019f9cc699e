//! What the pass did, and which registers an inserted `IMPLICIT_DEF` endangers.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::{HashMap, HashSet};
use serde::{Serialize, Serializer};

use super::Llvm;
use super::code::{Code, Name, Note, Operand};
use super::lanes::LaneMask;
use crate::Fault;
use crate::report::json::Schema;

/// The result of the pass on a file. It prints as [`Self::mir`], and the rest is its JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Renamed {
    schema: Schema,
    /// The behaviour that was modelled.
    pub llvm: Llvm,
    /// A report for each function, in order.
    pub functions: Vec<FunctionReport>,
    /// An `unrecorded-lanes` fault for each `IMPLICIT_DEF` that writes lanes unknown to liveness.
    pub faults: Vec<Fault>,
    /// The input, changed only in operands, flags, inserted lines and `registers:` entries.
    #[serde(skip)]
    pub mir: String,
}

/// The changes to one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// The function's name.
    pub name: String,
    /// The registers that were split, sorted by name.
    pub splits: Vec<Split>,
    /// The inserted instructions, in the order of the text.
    pub implicit_defs: Vec<ImplicitDef>,
    /// Where LLVM itself crashes or writes invalid MIR, and what was done instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A register that became several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Split {
    /// The register of the input, such as `%1`.
    pub reg: String,
    /// The original register, then the new ones.
    pub into: Vec<String>,
}

/// An inserted `IMPLICIT_DEF`. In its masks, `subN` is `3 << 2N`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ImplicitDef {
    /// Its block, such as `bb.1`.
    pub block: String,
    /// The register that it defines.
    pub reg: String,
    /// The subregister, if it defines only that.
    pub subreg: Option<String>,
    /// The lanes that are live from here to the end of the block.
    #[serde(serialize_with = "hexadecimal")]
    pub used: u64,
    /// The other lanes that it writes, if liveness records them as a dead def.
    #[serde(serialize_with = "hexadecimal")]
    pub dead: u64,
    /// The other lanes that it writes, if liveness does not record them.
    #[serde(serialize_with = "hexadecimal")]
    pub unrecorded: u64,
    /// If lanes are unrecorded, the other registers that are live here and so could be given them.
    pub at_risk: Vec<String>,
}

fn hexadecimal<S: Serializer>(mask: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{mask:#x}"))
}

impl Renamed {
    pub(super) fn new(llvm: Llvm, functions: Vec<FunctionReport>, mir: String) -> Self {
        let faults = functions.iter().flat_map(FunctionReport::faults).collect();
        Self { schema: Schema, llvm, functions, faults, mir }
    }
}

impl fmt::Display for Renamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.mir)
    }
}

impl FunctionReport {
    pub(super) fn new(name: &str, code: &Code, llvm: Llvm) -> Self {
        let mut implicit_defs = Vec::new();
        for insertion in &code.insertions {
            let operand = &code.operands[insertion.operand];
            let left_over = operand.lanes & !insertion.used;
            let (dead, unrecorded) = if llvm == Llvm::PreFix { (0, left_over) } else { (left_over, 0) };
            implicit_defs.push(ImplicitDef {
                block: format!("bb.{}", code.blocks[operand.at.block].number),
                reg: spell(code.registers[operand.register].name),
                subreg: insertion.subregister.clone(),
                used: insertion.used,
                dead,
                unrecorded,
                at_risk: Vec::new(),
            });
        }
        if implicit_defs.iter().any(|def| def.unrecorded != 0) {
            find_registers_at_risk(code, &mut implicit_defs);
        }
        let notes = code.notes.iter().map(|note| describe(code, note)).collect();
        Self { name: name.to_owned(), splits: splits(code), implicit_defs, notes }
    }

    fn faults(&self) -> impl Iterator<Item = Fault> {
        self.implicit_defs.iter().filter(|def| def.unrecorded != 0).map(|def| {
            let ImplicitDef { block, reg, used, unrecorded, at_risk, .. } = def;
            let victims = if at_risk.is_empty() { "none".to_owned() } else { at_risk.join(", ") };
            let message = format!(
                "the IMPLICIT_DEF writes lanes {unrecorded:#x} too, \
                 but liveness records only {used:#x}; at risk: {victims}"
            );
            Fault::new("unrecorded-lanes", format!("{} {block} {reg}", self.name), message)
        })
    }
}

fn spell(name: Name) -> String {
    format!("%{name}")
}

fn describe(code: &Code, note: &Note) -> String {
    let (Note::UndefinedUse { operand } | Note::OmittedDef { operand }) = *note;
    let Operand { register, at, .. } = code.operands[operand];
    let site = format!("%{} in bb.{}", code.registers[register].name, code.blocks[at.block].number);
    match note {
        Note::UndefinedUse { .. } => {
            format!("LLVM crashes, finding no value for a use of {site}; it is marked undef")
        }
        Note::OmittedDef { .. } => {
            format!("LLVM omits the IMPLICIT_DEF of {site}, and its verifier rejects the result")
        }
    }
}

fn splits(code: &Code) -> Vec<Split> {
    let mut new_names = BTreeMap::<_, Vec<_>>::new();
    for (_, new) in code.registers.iter().enumerate().filter(|(index, new)| new.origin != *index) {
        new_names.entry(code.registers[new.origin].name).or_default().push(new.name);
    }
    let split = |(origin, mut names): (Name, Vec<Name>)| {
        names.sort_unstable();
        Split { reg: spell(origin), into: [origin].into_iter().chain(names).map(spell).collect() }
    };
    new_names.into_iter().map(split).collect()
}

fn find_registers_at_risk(code: &Code, reports: &mut [ImplicitDef]) {
    // For each block, its insertions in order, with their registers.
    let mut inserted = HashMap::<usize, Vec<_>>::new();
    for (index, insertion) in code.insertions.iter().enumerate() {
        let operand = &code.operands[insertion.operand];
        inserted.entry(operand.at.block).or_default().push((index, operand.register));
    }
    let mut lists: Vec<_> = code.operands_by_register().into_iter().enumerate().collect();
    lists.sort_by_key(|&(register, _)| code.registers[register].name);
    for (register, list) in lists {
        let range = code.whole_range(&list, &[LaneMask::MAX]);
        for block in range.blocks().filter(|block| inserted.contains_key(block)).collect::<HashSet<_>>() {
            let mut is_live = range.value_at(code.blocks[block].gap).is_some();
            for &(index, defined) in &inserted[&block] {
                if defined == register {
                    is_live = true;
                } else if is_live && reports[index].unrecorded != 0 {
                    reports[index].at_risk.push(spell(code.registers[register].name));
                }
            }
        }
    }
}
