//! An edit as a change to the text of the IR. No line moves, so the lines in a report on the result are the user's.
//!
//! The result is only compiled and counted. It has the shape that the edited source would have, and is not held to
//! compute the same: a padded row's constants are placed by division, and what the user must know is taken as true.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::pointer::{Index, Pointer, Reader, width};
use crate::report::explanation::{EditKind, Patch};
use crate::syntax::ir::{AccessSpans, Opcode, Type};

/// What an index is masked with, to give it a range.
pub(super) const MASK: i64 = 0xffff;
/// The alignment of the widest access.
pub(super) const WIDEST: i64 = 16;

/// The text with the patches applied. Of two replacements that overlap, the first counts.
pub(crate) fn apply<'p>(text: &str, patches: impl Iterator<Item = &'p Patch> + Clone) -> String {
    let mut replacements: Vec<_> = patches.clone().flat_map(|it| &it.replacements).collect();
    replacements.sort_by_key(|(span, _)| span.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (span, new) in replacements {
        if span.start >= copied {
            edited.extend([&text[copied..span.start], new]);
            copied = span.end;
        }
    }
    let globals = BTreeSet::from_iter(patches.filter_map(|it| it.global.as_deref()));
    edited.extend(
        [&text[copied..]].into_iter().chain(globals.into_iter().flat_map(|global| ["\n", global, "\n"])),
    );
    edited
}

impl Pointer<'_> {
    /// The same element of an array whose rows have `new` bytes in place of `old`.
    pub fn with_rows(&self, old: i64, new: i64) -> Self {
        let moved = |bytes: i64| bytes.div_euclid(old).wrapping_mul(new).wrapping_add(bytes.rem_euclid(old));
        let indices =
            self.indices.iter().map(|it| Index { narrow_scale: 1, scale: moved(it.whole_scale()), ..*it });
        Self { indices: indices.collect(), constant: moved(self.constant), ..*self }
    }

    /// Its alignment, if the root has that of the widest access.
    pub fn align(&self) -> i64 {
        1 << self
            .indices
            .iter()
            .fold(WIDEST | self.constant, |bits, it| bits | it.whole_scale())
            .trailing_zeros()
    }
}

/// Writes the instructions that compute one access's pointer anew.
pub(super) struct Writer<'w, 'a> {
    pub reader: &'w Reader<'a>,
    pub root: &'w str,
    pub ty: Type<'a>,
    /// The index of the access, which keeps the new names apart.
    pub access: usize,
    pub code: Vec<String>,
}

impl Writer<'_, '_> {
    pub fn rewrite(
        mut self,
        kind: EditKind,
        pointer: &Pointer,
        spans: AccessSpans,
        patch: &mut Patch,
    ) -> Option<()> {
        let bits = self.reader.module.layout.index_bits(self.ty.address_space()?);
        let stepped = pointer.stepped.and_then(|phi| self.reader.spelling(phi));
        let mut address = stepped.clone().unwrap_or_else(|| self.root.to_owned());
        if kind == EditKind::NarrowOffset {
            let mut sum = match stepped {
                Some(phi) => {
                    let [now, start] =
                        [&phi, self.root].map(|it| self.emit(format!("ptrtoint {} {it} to i32", self.ty)));
                    self.emit(format!("sub i32 {now}, {start}"))
                }
                None => "0".to_owned(),
            };
            for index in &pointer.indices {
                let offset = self.offset(index, 32, None)?;
                sum = self.emit(format!("add i32 {sum}, {offset}"));
            }
            let offset = self.resized(sum, 32, bits, Opcode::ZExt);
            address = self.step(self.root, bits, offset);
        } else {
            for index in &pointer.indices {
                let offset = self.offset(index, bits, (kind == EditKind::MaskIndex).then_some(MASK))?;
                address = self.step(&address, bits, offset);
            }
        }
        let (address, text) = (self.step(&address, bits, pointer.constant), self.reader.module.text);
        let access = format!("{} {} {} {address}", self.code.join(" "), &text[spans.head.clone()], self.ty);
        let line_breaks = "\n".repeat(text[spans.head.end..spans.pointer_end].matches('\n').count());
        patch.replacements.push((spans.head.start..spans.pointer_end, access + &line_breaks));
        let align = spans.align.filter(|_| matches!(kind, EditKind::PadRows | EditKind::Align));
        patch.replacements.extend(align.map(|span| (span, pointer.align().to_string())));
        Some(())
    }

    fn emit(&mut self, operation: String) -> String {
        let name = format!("%bitdag.edit.{}.{}", self.access, self.code.len());
        self.code.push(format!("{name} = {operation}"));
        name
    }

    fn step(&mut self, from: &str, bits: u32, offset: impl Display) -> String {
        self.emit(format!("getelementptr inbounds i8, {} {from}, i{bits} {offset}", self.ty))
    }

    fn resized(&mut self, value: String, from: u32, to: u32, extension: Opcode) -> String {
        let cast = match extension {
            _ if from == to => return value,
            _ if from > to => "trunc",
            Opcode::ZExt => "zext",
            _ => "sext",
        };
        self.emit(format!("{cast} i{from} {value} to i{to}"))
    }

    fn scaled(&mut self, value: String, bits: u32, factor: i64) -> String {
        match factor << (64 - bits) >> (64 - bits) {
            1 => value,
            factor @ 2.. if factor.count_ones() == 1 => {
                self.emit(format!("shl i{bits} {value}, {}", factor.ilog2()))
            }
            factor => self.emit(format!("mul i{bits} {value}, {factor}")),
        }
    }

    /// The bytes that an index adds, as an integer of this width.
    fn offset(&mut self, index: &Index, bits: u32, mask: Option<i64>) -> Option<String> {
        let from = width(index.value)?;
        let value = self.reader.spelling(index.value)?;
        let value =
            if index.bias == 0 { value } else { self.emit(format!("add i{from} {value}, {}", index.bias)) };
        let narrow = self.scaled(value, from, index.narrow_scale);
        let wide = self.resized(narrow, from, bits, index.extension.unwrap_or(Opcode::SExt));
        let masked = mask.map(|mask| self.emit(format!("and i{bits} {wide}, {mask}")));
        Some(self.scaled(masked.unwrap_or(wide), bits, index.scale))
    }
}
