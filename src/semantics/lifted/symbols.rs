//! Where a function's globals lie, and what the constant ones hold.

use hashbrown::{HashMap, HashSet};

use super::addresses::{CONSTANTS, MOST_SYMBOLS, OFFSET_TABLE, VARIABLES};
use super::{Lifted, unknown};
use crate::dag::{CONSTANT, FLAT, GLOBAL, LOCAL};
use crate::syntax::ir::{
    Body, Constant, Function, Global, GlobalId, GlobalKind, Module, Operand, Type, Value,
};

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    /// A pointer in the symbol's own space.
    pub pointer: u64,
    /// Where the global offset table has that pointer.
    pub entry: u64,
}

#[derive(Default)]
pub(super) struct Symbols {
    pub by_name: HashMap<String, Symbol>,
    /// The bytes of LDS that the variables take.
    pub local_bytes: u64,
    /// Whether two variables in LDS have one type, so that each may be where the other is taken to be.
    pub is_local_order_open: bool,
}

/// The globals that a body names, and those that the constants among them name.
pub(super) fn used<'m, 'a>(module: &'m Module<'a>, body: &Body) -> Vec<&'m Global<'a>> {
    let constant = |operand: &Operand<'_>| matches!(operand.value, Value::Constant(_));
    let mut waiting: Vec<_> = body
        .instructions
        .iter()
        .flat_map(|it| it.operands)
        .filter(|it| constant(it))
        .map(|it| it.value)
        .collect();
    let (mut seen, mut found) = (HashSet::<GlobalId>::new(), Vec::new());
    while let Some(Value::Constant(constant)) = waiting.pop() {
        match constant {
            Constant::Aggregate(members) => waiting.extend(members.iter().map(|it| it.value)),
            Constant::Expression(expression) => waiting.extend(expression.operands.iter().map(|it| it.value)),
            Constant::Splat(lane) => waiting.push(lane.value),
            Constant::Global(id) if seen.insert(id) => {
                let global = &module.globals[id.0 as usize];
                waiting.extend(contents(global).map(|it| it.value));
                found.push(global);
            }
            _ => {}
        }
    }
    found.sort_by_key(|it| it.name);
    found
}

/// What a constant global holds.
pub(super) fn contents<'a>(global: &Global<'a>) -> Option<Operand<'a>> {
    let GlobalKind::Variable { ty, initializer: Some(constant), is_constant: true } = global.kind else {
        return None;
    };
    (global.address_space != LOCAL).then_some(Operand { ty, value: Value::Constant(constant) })
}

impl Symbols {
    /// `lowered` is the module after the passes, which gather a kernel's LDS variables in one struct. Its dynamic LDS starts
    /// at `local_end`.
    pub fn new(globals: &[&Global], kernel: &Function, lowered: &Module, local_end: u32) -> Lifted<Self> {
        let mut symbols = Self::default();
        let name = format!("llvm.amdgcn.kernel.{}.lds", kernel.name);
        let has_local = globals.iter().any(|it| it.address_space == LOCAL);
        let gathered = lowered.globals.iter().take_while(|_| has_local).find(|it| it.name == name);
        let mut fields = Vec::new();
        if let Some(Global {
            kind: GlobalKind::Variable { ty: Type::Struct(all), .. },
            absolute: Some(at),
            ..
        }) = gathered
        {
            symbols.by_name.insert(name, Symbol { pointer: at.start as u64, entry: 0 });
            fields.extend(
                all.fields
                    .iter()
                    .zip(all.offsets)
                    .map(|(ty, offset)| (ty.to_string(), at.start as u64 + offset)),
            );
        }
        for (number, global) in
            (0..).zip(globals.iter().filter(|it| !it.name.starts_with("llvm.") || it.absolute.is_some()))
        {
            let pointer = match (&global.kind, global.address_space) {
                _ if number == MOST_SYMBOLS => return unknown("(too large)"),
                (GlobalKind::Alias, _) => return unknown("an alias"),
                (&GlobalKind::Variable { ty, .. }, LOCAL) => {
                    let (size, spelled) = (lowered.layout.extent(ty).size, ty.to_string());
                    symbols.local_bytes = symbols.local_bytes.saturating_add(size);
                    symbols.is_local_order_open |= fields.iter().filter(|it| it.0 == spelled).count() > 1;
                    match (global.absolute, fields.iter().position(|it| it.0 == spelled)) {
                        (Some(range), _) => range.start as u64,
                        (_, Some(field)) => fields.remove(field).1,
                        _ if size == 0 && kernel.convention == crate::syntax::ir::Convention::Kernel => {
                            local_end.into()
                        }
                        _ => return unknown("LDS that is not the kernel's own"),
                    }
                }
                (GlobalKind::Variable { is_constant: false, .. }, FLAT | GLOBAL) => {
                    VARIABLES + (number << 32)
                }
                (_, FLAT | GLOBAL | CONSTANT) => CONSTANTS + (number << 32),
                (_, space) => return unknown(format_args!("a global in address space {space}")),
            };
            symbols
                .by_name
                .insert(global.name.to_owned(), Symbol { pointer, entry: OFFSET_TABLE + 8 * number });
        }
        Ok(symbols)
    }
}
