//! The accesses among the instructions of one function.
//!
//! Assembly has no address spaces. Every scratch instruction is private, and so is a buffer instruction that names
//! the scratch resource: `s[0:3]` in a callable function, and in an entry point the registers that its prologue adds
//! the wave's offset to. With flat scratch there is no such resource. Spills are left out, since instruction
//! selection does not make them.

use hashbrown::HashSet;

use super::{Scope, opcode};
use crate::report::{Access, AccessKind, Cost, Function};
use crate::targets::{Form, Space};

/// A chain function gets the scratch resource in `s[48:51]`.
const CHAIN_RESOURCE: u32 = 48;

/// How much of a function's code a listing shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Whole,
    Excerpts,
}

/// The instructions of one function, read line by line.
#[derive(Default)]
pub(super) struct Listing {
    name: String,
    candidates: Vec<(Access, Operands)>,
    /// Whether the function has any scratch instruction, even a spill.
    uses_flat_scratch: bool,
    /// Whether it ends the wave. A callable function that traps does so too.
    has_end: bool,
    /// Whether its first instruction is the wait with which callable functions start.
    waits_for_caller: Option<bool>,
    /// How many instructions of the current `s_clause` are still to come, and how many bytes of those are spills.
    clause: (u32, u32),
    /// The first register of the resource that the prologue sets up.
    resource: Option<u32>,
    /// The register of an `s_add_u32 sN, sN, sM` that could begin to add the wave's offset.
    low_half: Option<u32>,
    /// A bit for each scalar register below `s64` that the function writes.
    written: u64,
    /// The registers that hold the address of an entry of the global offset table.
    table_entries: HashSet<u32>,
    instructions: u64,
    spills: u64,
    /// The code size, registers, scratch size and occupancy that llc's comments after the function state.
    stated: Cost,
}

/// What an instruction's operands show.
#[derive(Clone, Copy, Default)]
struct Operands {
    /// The spaces that it may reach if it is not private.
    spaces: &'static [Space],
    may_be_private: bool,
    resource: Option<u32>,
    /// Whether it has `offen` or is on the stack, both of which are rare for a global access.
    looks_private: bool,
    /// Whether it is relative to the stack pointer or the frame pointer.
    on_stack: bool,
}

impl Listing {
    pub fn new(symbol: &str) -> Self {
        let unquoted = symbol.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let name =
            unquoted.map_or(symbol.to_owned(), |name| name.replace("\\\"", "\"").replace("\\\\", "\\"));
        // A function of private linkage gets this prefix.
        Self { name: name.strip_prefix(".L").unwrap_or(&name).to_owned(), ..Self::default() }
    }

    /// Adds an access from MIR, whose space is already known.
    pub fn push(&mut self, access: Access) {
        let spaces = Space::ALL.chunks(1).find(|one| one[0] == access.space).unwrap_or_default();
        self.candidates.push((access, Operands { spaces, ..Operands::default() }));
    }

    /// Whether it has an access that could be wanted.
    pub fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    pub fn read(&mut self, line: &str, number: usize, scope: Scope) -> Result<(), String> {
        let (code, comment) = line.split_once(';').unwrap_or((line, ""));
        let words: Vec<_> =
            code.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()).collect();
        self.has_end |= comment.contains("return to shader part epilog");
        if words.is_empty() {
            self.read_figure(comment);
        } else if is_mnemonic(words[0]) {
            self.instructions += 1;
            self.uses_flat_scratch |= words[0].starts_with("scratch_");
            self.written |= words.get(1).and_then(|result| scalars(result)).unwrap_or(0);
            self.waits_for_caller
                .get_or_insert(words == ["s_waitcnt", "vmcnt(0)", "expcnt(0)", "lgkmcnt(0)"]);
        }
        match words[..] {
            ["s_endpgm", ..] => self.has_end = true,
            ["s_clause", more] => {
                self.clause =
                    (self::number(more).map_or(0, |more| more as u8 as u32 + 1), spilled_bytes(comment))
            }
            // The same pair of adds sets up the base of flat scratch, which must not be taken for a resource.
            ["s_setreg_b32", field, low] if field.contains("FLAT_SCR_LO") => {
                self.resource = self.resource.filter(|&first| Some(first) != scalar(low));
            }
            ["s_mov_b32", first, "SCRATCH_RSRC_DWORD0"] => self.resource = scalar(first),
            ["s_add_u32" | "s_add_co_u32", low, _, symbol] if symbol.contains("@gotpcrel") => {
                self.table_entries.extend(scalar(low))
            }
            ["s_add_u32", sum, low, offset] if sum == low && scalar(offset).is_some() => {
                self.low_half = scalar(sum).filter(|first| first % 4 == 0).or(self.low_half);
            }
            ["s_addc_u32", sum, high, "0"] if sum == high && self.resource.is_none() => {
                self.resource = self.low_half.filter(|&low| scalar(sum) == Some(low + 1));
            }
            [name, ref operands @ ..] if !comment.contains("Folded") => {
                self.access(name, operands, number, scope)?
            }
            [_, ..] => self.spills += u64::from(comment.contains("Folded Spill")),
            [] => {}
        }
        Ok(())
    }

    fn read_figure(&mut self, comment: &str) {
        let Some((name, value)) = comment.split_once([':', '=']) else { return };
        let figure = match name.trim() {
            "codeLenInByte" => &mut self.stated.code_bytes,
            "NumVgprs" => &mut self.stated.vgprs,
            "Occupancy" => &mut self.stated.occupancy,
            "ScratchSize" => &mut self.stated.scratch_bytes,
            _ => return,
        };
        // For a function that calls an unknown one, the value is an expression, and is left out.
        *figure = value.trim().parse().ok();
    }

    fn access(&mut self, name: &str, operands: &[&str], line: usize, scope: Scope) -> Result<(), String> {
        let Some(mut access) = opcode::access(name, line) else { return Ok(()) };
        let has = |words: &[&str]| operands.iter().any(|operand| words.contains(operand));
        if let (left @ 1.., spilled) = &mut self.clause {
            *left -= 1;
            // A spill has no vector address.
            if operands.iter().filter(|it| it.starts_with(['v', 'a'])).count() == 1
                && let Some(rest) = spilled.checked_sub(access.bytes)
            {
                *spilled = rest;
                self.spills += u64::from(access.kind == AccessKind::Store);
                return Ok(());
            }
        }
        let number = |text: &str| number(text).ok_or_else(|| format!("the offset '{text}' is not a number"));
        let field = |label: &str| operands.iter().find_map(|it| it.strip_prefix(label)).map_or(Ok(0), number);
        let mut pairs =
            operands.iter().filter_map(|it| it.strip_prefix("s[")?.split_once(':')?.0.parse().ok());
        let is_scalar = access.form == Form::Smem;
        let resource = if is_scalar { pairs.next_back() } else { pairs.next() };
        if has(&["lds"]) || is_scalar && resource.is_some_and(|low| self.table_entries.remove(&low)) {
            return Ok(());
        }
        // From gfx11, whose mnemonics end in a bit count, private memory is never a buffer.
        let is_from_gfx11 = !["byte", "short", "dword"].iter().any(|size| name.contains(size));
        let on_stack = has(&["s32", "s33"]);
        let spaces = match () {
            () if has(&["gds"]) => &[Space::Region],
            () if has(&["addr64"]) => opcode::spaces(name, Form::Global),
            () => opcode::spaces(name, access.form),
        };
        let found = Operands {
            spaces,
            may_be_private: access.form == Form::Mubuf && !is_from_gfx11 && !has(&["addr64", "idxen"]),
            resource,
            looks_private: on_stack || has(&["offen"]),
            on_stack: on_stack && matches!(access.form, Form::Mubuf | Form::Scratch),
        };
        if !found.may_be_private && !scope.wants_any(spaces) {
            return Ok(());
        }
        if access.form == Form::Ds2 {
            let halves = opcode::halves(name, access, [field("offset0:")?, field("offset1:")?]);
            self.candidates.extend(halves.map(|half| (half, found)));
            return Ok(());
        }
        // A scalar load's immediate has no label unless a register comes before it.
        let bare = operands.get(2).filter(|offset| is_scalar && offset.starts_with(['-', '0', '{']));
        let imm = bare.map_or_else(|| field("offset:"), |offset| number(offset))?;
        access.imm = if is_scalar { imm.saturating_mul(scope.scalar_unit) } else { imm };
        if resource.is_some() {
            access.form = opcode::with_scalar_base(access.form);
        }
        self.candidates.push((access, found));
        Ok(())
    }

    pub fn finish(self, extent: Extent, scope: Scope) -> Function {
        // The resource that a caller passes is never overwritten.
        let is_passed = |first: u32| extent == Extent::Whole && self.written >> first & 0b1111 == 0;
        let names_chain_resource = |it: &Operands| {
            it.may_be_private
                && it.resource == Some(CHAIN_RESOURCE)
                && (it.on_stack || is_passed(CHAIN_RESOURCE))
        };
        // A kernel that never returns has only its prologue to show what it is.
        let is_entry_point = self.waits_for_caller != Some(true) && (self.has_end || self.resource.is_some());
        let resource = if self.candidates.iter().any(|(_, operands)| names_chain_resource(operands)) {
            Some(CHAIN_RESOURCE)
        } else if is_entry_point || extent == Extent::Excerpts {
            self.resource
        } else {
            is_passed(0).then_some(0)
        };
        let is_private = |operands: Operands| match (operands.resource, resource) {
            _ if !operands.may_be_private || self.uses_flat_scratch || scope.uses_flat_scratch => false,
            (Some(named), Some(scratch)) => named == scratch,
            (Some(_), None) if extent == Extent::Whole => false,
            _ => operands.looks_private,
        };
        let admitted = self.candidates.into_iter().filter_map(|(access, operands)| {
            let spaces = if is_private(operands) { &[Space::Private] } else { operands.spaces };
            Some((scope.admit(access, spaces)?, operands))
        });
        let (accesses, operands): (_, Vec<Operands>) = admitted.unzip();
        let on_stack = (0..operands.len()).filter(|&index| operands[index].on_stack).collect();
        let count = |count| (extent == Extent::Whole && self.instructions > 0).then_some(count);
        let cost = Cost { instructions: count(self.instructions), spills: count(self.spills), ..self.stated };
        Function {
            name: self.name,
            setting: scope.setting(),
            accesses,
            cost,
            on_stack: Some(on_stack),
            ..Function::default()
        }
    }
}

fn is_mnemonic(word: &str) -> bool {
    const FAMILIES: [&str; 15] = [
        "s", "v", "ds", "buffer", "tbuffer", "flat", "global", "scratch", "image", "exp", "export", "lds",
        "tensor", "cluster", "vinterp",
    ];
    let family = word.split('_').next().unwrap_or_default();
    FAMILIES.contains(&family) && !word.ends_with(':')
}

/// The size in a comment such as `8-byte Folded Spill`.
fn spilled_bytes(comment: &str) -> u32 {
    comment.split_once("-byte Folded").and_then(|(bytes, _)| bytes.trim().parse().ok()).unwrap_or(0)
}

fn scalar(register: &str) -> Option<u32> {
    register.strip_prefix('s')?.parse::<u8>().ok().map(u32::from)
}

/// A bit for each register below `s64` in an operand such as `s48` or `s[44:51]`.
fn scalars(operand: &str) -> Option<u64> {
    let range = operand.strip_prefix('s')?.trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    Some((first.parse().ok()?..=last.parse::<u32>().ok()?.min(63)).map(|register| 1 << register).sum())
}

fn number(text: &str) -> Option<i64> {
    if text.contains("0x") {
        i64::from_str_radix(&text.replacen("0x", "", 1), 16).ok()
    } else {
        text.parse().ok()
    }
}
