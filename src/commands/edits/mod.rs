//! The edits of the user's program that would remove address instructions.
//!
//! The model says which accesses cost what. An edit is about all that one function does through one pointer, since
//! that is what a programmer changes, and it is found in the IR as the user gave it, before llc's passes.

mod patch;
mod pointer;
mod words;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bumpalo::Bump;
use hashbrown::HashMap;
pub(crate) use patch::apply;
use patch::{WIDEST, Writer};
use pointer::{Pointer, Reader};

use crate::codegen::pipeline::{Compiled, Costs};
use crate::driver::{Unit, definitions};
use crate::report::explanation::{Edit, EditKind, Patch};
use crate::support::parallel;
use crate::syntax::ir::{
    Constant, Convention, Detail, Function, GlobalKind, Module, Opcode, Operand, Spelled, Type, Value,
};
use crate::targets::Form;
use crate::{CostKind, Options, Result};

/// The size that dynamic LDS is given. It is small, since `llc` counts none of that LDS against the occupancy now.
const FIXED_LDS_BYTES: u64 = 1024;

/// An add that the model has found, at the line of its access.
#[derive(Clone, Copy)]
pub(crate) struct Charge {
    line: u32,
    kind: CostKind,
    form: Form,
    instructions: usize,
}

pub(crate) fn charges(compiled: &Compiled, costs: &Costs) -> Vec<Charge> {
    let accesses: Vec<_> = compiled.accesses().collect();
    let each = costs.adds.iter().map(|add| {
        let (block, selected) = accesses[add.access];
        let line = compiled.blocks[block].block.dag[selected.node].source.line;
        Charge { line, kind: add.kind, form: selected.form, instructions: add.count }
    });
    each.collect()
}

/// The edits for each function, which is given by its name and its charges.
pub(crate) fn propose(
    text: &str,
    options: &Options,
    functions: &[(&str, &[Charge])],
) -> Result<Vec<Vec<Edit>>> {
    if functions.iter().all(|(_, charges)| charges.is_empty()) {
        return Ok(vec![Vec::new(); functions.len()]);
    }
    let arena = Bump::new();
    let module = Module::parse(text, &arena)?;
    // What llc has printed before its selector is no longer the user's program.
    let written: HashMap<_, _> =
        definitions(&module).filter(|_| !module.is_in_mir()).map(|it| (it.name, it)).collect();
    Ok(parallel::map(functions, |&(name, charges)| {
        let arena = Bump::new();
        let unit = written.get(name).filter(|_| !charges.is_empty()).and_then(|function| {
            Some(Unit::new(&module, function, module.body(function, &arena).ok()?, &arena, options))
        });
        unit.map_or(Vec::new(), |unit| edits(&unit, charges))
    }))
}

/// A load or a store of the user's.
struct Access<'a> {
    index: usize,
    line: u32,
    align: u64,
    pointer: Pointer<'a>,
}

/// The accesses of one function through one pointer.
struct Target<'a> {
    root: Operand<'a>,
    accesses: Vec<Access<'a>>,
    /// The instructions that each kind of edit is meant to remove.
    wanted: BTreeMap<EditKind, usize>,
}

fn edits(unit: &Unit, charges: &[Charge]) -> Vec<Edit> {
    let reader = &Reader::new(unit);
    let (mut targets, mut by_line) = (BTreeMap::<String, Target>::new(), HashMap::new());
    for (index, instruction) in unit.body.instructions.iter().enumerate() {
        if let (Opcode::Load | Opcode::Store, Detail::Memory { align, .. }, Some(&operand)) =
            (instruction.opcode, instruction.detail, instruction.operands.last())
            && let Some((root, pointer)) = reader.read(operand)
            && let Some(spelling) = reader.spelling(root)
        {
            let new = || Target { root, accesses: Vec::new(), wanted: BTreeMap::new() };
            let accesses = &mut targets.entry(spelling.clone()).or_insert_with(new).accesses;
            by_line.insert(instruction.line, (spelling, accesses.len()));
            accesses.push(Access { index, line: instruction.line, align, pointer });
        }
    }
    for charge in charges {
        let Some((spelling, place)) = by_line.get(&charge.line) else { continue };
        let target = targets.get_mut(spelling).expect("each line was entered with its target");
        if let Some(kind) = target.remedy(unit, charge, &target.accesses[*place]) {
            *target.wanted.entry(kind).or_default() += charge.instructions;
        }
    }
    let each =
        targets.iter().flat_map(|(root, target)| target.wanted.iter().map(move |it| (root, target, it)));
    let edits = each.map(|(root, target, (&kind, &instructions))| Edit {
        instructions,
        patch: target.patch(unit, reader, kind, root),
        ..words::edit(unit, reader, kind, target)
    });
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_key(|edit| Reverse(edit.instructions));
    edits
}

impl<'a> Target<'a> {
    /// The type of the variable that the root is, if it is one.
    fn variable(&self, module: &Module<'a>) -> Option<(&'a str, Type<'a>)> {
        let Value::Constant(Constant::Global(id)) = self.root.value else { return None };
        let global = &module.globals[id.0 as usize];
        if let GlobalKind::Variable { ty, .. } = global.kind { Some((global.name, ty)) } else { None }
    }

    /// For an array of rows that are not aligned for the widest access: the bytes of a row, of a padded one, and
    /// of an element.
    fn rows(&self, module: &Module<'a>) -> Option<[i64; 3]> {
        let array = |ty| if let Type::Array(array) = ty { Some(array) } else { None };
        let row = std::iter::successors(array(self.variable(module)?.1), |outer| array(outer.element))
            .skip(1)
            .last()?;
        let [bytes, element] = [row.extent.size, module.layout.extent(row.element).size].map(i32::try_from);
        let (bytes, element) = (i64::from(bytes.ok()?), i64::from(element.ok()?));
        (bytes % WIDEST != 0 && WIDEST % element == 0)
            .then(|| [bytes, (bytes / WIDEST + 1) * WIDEST, element])
    }

    fn remedy(
        &self,
        unit: &Unit<'a>,
        charge: &Charge,
        Access { pointer, align, .. }: &Access,
    ) -> Option<EditKind> {
        let is_better_aligned =
            |pointer: &Pointer| pointer.stepped.is_none() && pointer.align() as u64 > *align;
        let is_object = match self.root.value {
            Value::Instruction(index) => unit.body.instructions[index as usize].opcode == Opcode::Alloca,
            value => matches!(value, Value::Constant(_)),
        };
        match charge.kind {
            CostKind::LostScalarBase if !is_divergent_parameter(unit.function, self.root) => {
                Some(EditKind::NarrowOffset)
            }
            CostKind::OffsetMayWrap if pointer.narrow_constant.is_some() => Some(EditKind::WidenIndex),
            CostKind::BaseMayBeNegative if is_object && !pointer.indices.is_empty() => {
                Some(EditKind::MaskIndex)
            }
            CostKind::DynamicLds => self.variable(unit.module).and(Some(EditKind::FixLdsSize)),
            CostKind::OffsetOutOfRange if charge.form == Form::Ds2 => match self.rows(unit.module) {
                Some([old, new, _]) => {
                    is_better_aligned(&pointer.with_rows(old, new)).then_some(EditKind::PadRows)
                }
                None => is_better_aligned(pointer).then_some(EditKind::Align),
            },
            _ => None,
        }
    }

    /// The accesses whose text an edit changes.
    fn edited(&self, kind: EditKind) -> impl Iterator<Item = &Access<'a>> {
        self.accesses.iter().filter(move |Access { pointer, .. }| match kind {
            EditKind::PadRows | EditKind::Align => pointer.stepped.is_none(),
            EditKind::FixLdsSize => false,
            _ => !pointer.indices.is_empty() || pointer.stepped.is_some(),
        })
    }

    fn patch(&self, unit: &Unit<'a>, reader: &Reader<'a>, kind: EditKind, root: &str) -> Patch {
        let (module, mut patch, mut root) = (unit.module, Patch::default(), root.to_owned());
        let rows = self.rows(module).filter(|_| kind == EditKind::PadRows);
        // The function gets a variable of its own, so that the edits of other functions can be tried beside it.
        if let (Some((name, ty)), EditKind::PadRows | EditKind::Align | EditKind::FixLdsSize) =
            (self.variable(module), kind)
        {
            let bytes = match (module.layout.extent(ty).size, rows) {
                (0, _) => FIXED_LDS_BYTES,
                (bytes, Some([old, new, _])) => bytes / old as u64 * new as u64,
                (bytes, None) => bytes,
            };
            root = format!("@{}", Spelled(&format!("{name}.{kind:?}.{}", unit.function.line)));
            patch.global =
                Some(format!("{root} = internal addrspace(3) global [{bytes} x i8] poison, align {WIDEST}"));
            patch
                .replacements
                .extend(module.mentions(unit.function, name).into_iter().map(|it| (it, root.clone())));
        }
        for access in self.edited(kind) {
            let pointer =
                rows.map_or(access.pointer.clone(), |[old, new, _]| access.pointer.with_rows(old, new));
            let writer =
                Writer { reader, root: &root, ty: self.root.ty, access: access.index, code: Vec::new() };
            let spans = module.access_spans(unit.function, &unit.body, access.index);
            spans.and_then(|spans| writer.rewrite(kind, &pointer, spans, &mut patch));
        }
        patch
    }
}

fn is_divergent_parameter(function: &Function, root: Operand) -> bool {
    let Value::Parameter(index) = root.value else { return false };
    function.convention != Convention::Kernel && !function.parameters[index as usize].attributes.inreg
}
