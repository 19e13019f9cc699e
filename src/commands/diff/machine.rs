//! The accesses in machine IR.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::{Scope, opcode};
use crate::dag::Origin;
use crate::report::{Access, AccessKind, Function, Report};
use crate::syntax::ir;
use crate::syntax::mir;
use crate::targets::{Form, Space};
use crate::{Error, Options, Result};

impl Report {
    /// Reads the accesses in MIR, as `llc -stop-after=amdgpu-isel` prints it.
    /// It reads the spaces that `options` lists, and uses its processor if the IR names none.
    ///
    /// # Errors
    /// If the text is not MIR, or an access has no immediate.
    pub fn from_mir(text: &str, options: &Options) -> Result<Self> {
        let file = mir::read(text)?;
        if file.functions.is_empty() && file.ir.is_none() {
            return Err(Error::new("this is not MIR: it has no function"));
        }
        let arena = Bump::new();
        // MIR that people write often has no IR, or only part of it.
        let module = file.ir.and_then(|ir| ir::Module::parse(ir, &arena).ok());
        let declared: HashMap<_, _> =
            module.iter().flat_map(|module| &module.functions).map(|it| (it.name, it)).collect();
        // MIR gives no name to a function that has only a number.
        let defined = module.iter().flat_map(|module| &module.functions).filter(|it| it.body.is_some());
        let mut numbers = defined.map(|it| it.name).filter(|name| name.parse::<u32>().is_ok());
        let functions = file.functions.iter().map(|it| {
            let name = if it.name.is_empty() { numbers.next().unwrap_or_default() } else { &it.name };
            let declared = declared.get(name);
            let cpu = declared.and_then(|it| it.attribute("target-cpu")?.parse().ok()).unwrap_or(options.cpu);
            let is_void = declared.is_some_and(|it| matches!(it.result, ir::Type::Void));
            Ok(Function { name: name.to_owned(), ..function(text, it, is_void, Scope::new(options, cpu))? })
        });
        Ok(Self { functions: functions.collect::<Result<_>>()?, ..Self::default() })
    }
}

fn function(text: &str, function: &mir::Function, is_void: bool, scope: Scope) -> Result<Function> {
    let instructions = || function.blocks.iter().flat_map(|block| &block.instructions);
    let may_be_demoted = !is_void && !instructions().any(returns_registers);
    let mut accesses = Vec::new();
    for instruction @ &mir::Instruction { opcode, line, .. } in instructions() {
        let memory = instruction.memory.unwrap_or_default();
        let found = self::accesses(opcode, instruction.operands.iter().copied(), memory, line, scope)
            .ok_or_else(|| mir::error_at(text, opcode, format!("this {opcode} has no offset operand")))?;
        accesses.extend(found.into_iter().map(|access| {
            let origin =
                if access.is_private() { origin(access.kind, memory, may_be_demoted) } else { Origin::Ir };
            Access { origin: Some(origin), ..access }
        }));
    }
    let demoted = accesses.iter().any(|access| access.origin == Some(Origin::Return));
    Ok(Function { demoted, accesses, setting: scope.setting(), ..Function::default() })
}

/// One instruction's accesses to the chosen spaces, or `None` if its offset cannot be read.
pub(super) fn accesses<'a>(
    name: &str,
    operands: impl DoubleEndedIterator<Item = &'a str>,
    memory: &str,
    line: usize,
    scope: Scope,
) -> Option<Vec<Access>> {
    let is_table = memory.contains("from got") || memory.contains("from jump-table");
    let access =
        opcode::access(name, line).filter(|it| !is_table && (it.form == Form::Scratch || !memory.is_empty()));
    let admitted =
        access.and_then(|access @ Access { form, .. }| scope.admit(access, &[space(name, memory, form)]));
    let Some(access) = admitted else {
        return Some(Vec::new());
    };
    // The offset precedes the cache policy or the GDS bit, and in a plain MUBUF the swizzle flag too.
    let mut numbers = operands.rev().filter_map(|operand| operand.trim().parse::<i64>().ok());
    let imm = match access.form {
        Form::Smem if !name.contains("_IMM") => 0,
        Form::Smem => numbers.nth(1)?.saturating_mul(scope.scalar_unit),
        Form::Mubuf if access.kind != AccessKind::Atomic => numbers.nth(2)?,
        // MIR prints these sixteen bits with a sign.
        Form::Ds => numbers.nth(1)? & 0xffff,
        Form::Ds2 => {
            let (second, first) = (numbers.nth(1)? & 0xff, numbers.next()? & 0xff);
            let [low, high] = opcode::halves(name, access, [first, second]);
            if high.imm - low.imm == i64::from(low.bytes) {
                return Some(vec![Access { bytes: 2 * low.bytes, ..low }]);
            }
            return Some(vec![low, high]);
        }
        _ => numbers.nth(1)?,
    };
    Some(vec![Access { imm, ..access }])
}

fn space(name: &str, memory: &str, form: Form) -> Space {
    let mut numbers =
        memory.rsplit("addrspace ").filter_map(|rest| rest.split([')', ',']).next()?.parse::<u32>().ok());
    match numbers.next() {
        _ if form == Form::Scratch => Space::Private,
        // Fat and strided pointers have become a resource and an offset.
        Some(number) => Space::of(number).unwrap_or(Space::Buffer),
        None if name.contains("BUFFER") => Space::Buffer,
        None => Space::Flat,
    }
}

fn returns_registers(instruction: &mir::Instruction) -> bool {
    let is_register = |operand: &&str| operand.contains("$vgpr") || operand.contains("$sgpr");
    instruction.opcode.starts_with("SI_RETURN") && instruction.operands.iter().any(is_register)
}

/// Tells an access's origin from what its memory operand points into. A return store names nothing there, but nor
/// does a merged store to the stack, so only a function that may be demoted is taken to have return stores.
fn origin(kind: AccessKind, memory: &str, may_be_demoted: bool) -> Origin {
    let place = [" into ", " from "].iter().find_map(|word| memory.split_once(word)).map_or("", |it| it.1);
    let names = |starts: [&str; 3]| starts.iter().any(|start| place.starts_with(start));
    if names(["%ir", "`", "@"]) {
        Origin::Ir
    } else if names(["%stack", "%fixed-stack", "stack"]) || kind == AccessKind::Load || !may_be_demoted {
        Origin::Frame
    } else {
        Origin::Return
    }
}
