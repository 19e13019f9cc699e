//! An edit in the words of the source, as far as debug information has them.

use hashbrown::HashSet;

use super::patch::{MASK, WIDEST};
use super::pointer::Reader;
use super::{Access, Target};
use crate::driver::Unit;
use crate::report::explanation::{Edit, EditKind, Patch};
use crate::support::demangle;
use crate::syntax::ir::Opcode;

/// Stands for an index that is an expression, or whose name is not known.
const ANY_INDEX: &str = "INDEX";

/// An edit that lacks its count and its patch.
pub(super) fn edit<'a>(unit: &Unit<'a>, reader: &Reader<'a>, kind: EditKind, target: &Target<'a>) -> Edit {
    let accesses: Vec<_> = match kind {
        EditKind::FixLdsSize => target.accesses.iter().collect(),
        EditKind::WidenIndex => {
            target.accesses.iter().filter(|it| it.pointer.narrow_constant.is_some()).collect()
        }
        _ => target.edited(kind).collect(),
    };
    let pointer = match target.variable(unit.module) {
        // The symbol of a function's own variable starts with the function's name.
        Some((symbol, _)) => {
            demangle::bare(symbol).as_deref().unwrap_or(symbol).rsplit([':', '.']).next().map(str::to_owned)
        }
        None => reader.variable(target.root).map(|(name, _)| name.to_owned()),
    };
    let pointer = pointer.or(reader.spelling(target.root)).unwrap_or_default();
    let (change, example, holds_if) = sentences(kind, &pointer, &accesses, target.rows(unit.module));
    let mut seen = HashSet::new();
    let sources = accesses.iter().filter_map(|access| unit.source(access.line));
    let sources = sources.filter(|source| seen.insert((source.file.clone(), source.line))).collect();
    let (lines, patch) = (accesses.iter().map(|access| access.line).collect(), Patch::default());
    Edit { kind, pointer, change, example, holds_if, lines, sources, instructions: 0, measured: None, patch }
}

/// What to change, an example of the result, and what must be true for that.
fn sentences(
    kind: EditKind,
    root: &str,
    accesses: &[&Access],
    rows: Option<[i64; 3]>,
) -> (String, Option<String>, String) {
    let mut indices = accesses.iter().filter_map(|access| access.pointer.indices.last().copied());
    let with_constant = accesses.iter().find_map(|access| access.pointer.narrow_constant);
    let shown =
        with_constant.map(|it| it.0).or(indices.clone().find(|it| it.name.is_some())).or(indices.next());
    let index = shown.and_then(|it| it.name).unwrap_or(ANY_INDEX);
    let added = with_constant.map_or(String::new(), |(_, constant)| {
        format!(" {} {}", if constant < 0 { '-' } else { '+' }, constant.unsigned_abs())
    });
    let in_place_of = |new: String| Some(format!("{new}  in place of  {root}[{index}{added}]"));
    match kind {
        EditKind::NarrowOffset => {
            let is_stepped = accesses.iter().any(|access| access.pointer.stepped.is_some());
            let in_loop = if is_stepped { " Step that offset in the loop, and not the pointer." } else { "" };
            (
                format!(
                    "Keep `{root}` uniform: reach each element, of type T, by a byte offset of 32 bits, and add an \
                     index's constant last.{in_loop}"
                ),
                in_place_of(format!("*((T *)((char *){root} + (unsigned)({index} * sizeof(T))){added})")),
                format!("each offset from `{root}` is from 0 to 4 GiB, with its constant and without"),
            )
        }
        EditKind::WidenIndex => {
            let wide =
                if shown.is_some_and(|it| it.extension == Some(Opcode::SExt)) { "long" } else { "size_t" };
            (
                format!("Widen each index of `{root}` before its constant is added."),
                in_place_of(format!("{root}[({wide}){index}{added}]")),
                "the narrow sums never wrap".to_owned(),
            )
        }
        EditKind::PadRows => {
            let [old, new] = rows.map_or([0; 2], |[old, new, element]| [old / element, new / element]);
            (
                format!(
                    "Pad the rows of `{root}` from {old} to {new} elements, and align it to {WIDEST} bytes, so that \
                     one wide access replaces each pair."
                ),
                None,
                "nothing relies on the length of a row, and the new one brings no bank conflicts".to_owned(),
            )
        }
        EditKind::Align => (
            format!("Align `{root}` to {WIDEST} bytes, so that one wide access replaces each pair."),
            None,
            format!("`{root}` has that alignment, or can be given it"),
        ),
        EditKind::MaskIndex => (
            format!(
                "Give each index of `{root}` a range that the selector can see, before its constant is added."
            ),
            in_place_of(format!("{root}[({index} & {MASK:#x}){added}]")),
            format!("each index is from 0 to {MASK}, with its constant and without"),
        ),
        EditKind::FixLdsSize => (
            format!("Declare `{root}` with a size, in place of giving that at the launch."),
            None,
            "its greatest size is known when the kernel is compiled".to_owned(),
        ),
    }
}
