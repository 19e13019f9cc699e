//! The private accesses in machine IR.

use bumpalo::Bump;
use hashbrown::HashSet;

use super::opcode;
use crate::dag::Origin;
use crate::input::ir;
use crate::input::mir;
use crate::report::{Access, AccessKind, Function, Report};
use crate::target::Form;
use crate::{Error, Result};

impl Report {
    /// Reads the private accesses in MIR, as `llc -stop-after=amdgpu-isel` prints it.
    ///
    /// # Errors
    /// If the text is not MIR, or an access has no immediate.
    pub fn from_mir(text: &str) -> Result<Self> {
        let file = mir::read(text)?;
        if file.functions.is_empty() && file.ir.is_none() {
            return Err(Error::new("this is not MIR: it has no function"));
        }
        let arena = Bump::new();
        // MIR that people write often has no IR, or only part of it.
        let module = file.ir.and_then(|ir| ir::Module::parse(ir, &arena).ok());
        let declared = module.iter().flat_map(|module| &module.functions);
        let void: HashSet<_> =
            declared.filter(|it| matches!(it.result, ir::Type::Void)).map(|it| it.name).collect();
        // MIR gives no name to a function that has only a number.
        let defined = module.iter().flat_map(|module| &module.functions).filter(|it| it.body.is_some());
        let mut numbers = defined.map(|it| it.name).filter(|name| name.parse::<u32>().is_ok());
        let functions = file.functions.iter().map(|it| {
            let name = if it.name.is_empty() { numbers.next().unwrap_or_default() } else { &it.name };
            Ok(Function { name: name.to_owned(), ..function(text, it, void.contains(name))? })
        });
        Ok(Self { functions: functions.collect::<Result<_>>()?, ..Self::default() })
    }
}

fn function(text: &str, function: &mir::Function, is_void: bool) -> Result<Function> {
    let instructions = || function.blocks.iter().flat_map(|block| &block.instructions);
    let may_be_demoted = !is_void && !instructions().any(returns_registers);
    let mut accesses = Vec::new();
    for instruction in instructions() {
        let memory = instruction.memory.unwrap_or_default();
        let Some(access) = private_access(instruction.opcode, memory, instruction.line) else { continue };
        let imm = immediate(access.form, instruction.operands.iter().copied()).ok_or_else(|| {
            mir::error_at(
                text,
                instruction.opcode,
                format!("this {} has no offset operand", instruction.opcode),
            )
        })?;
        accesses.push(Access { imm, origin: Some(origin(access.kind, memory, may_be_demoted)), ..access });
    }
    let demoted = accesses.iter().any(|access| access.origin == Some(Origin::Return));
    Ok(Function { demoted, accesses, ..Function::default() })
}

pub(super) fn private_access(opcode: &str, memory: &str, line: usize) -> Option<Access> {
    let is_private = memory.split("addrspace").skip(1).any(|rest| rest.trim_start().starts_with("5)"));
    opcode::access(opcode, line).filter(|access| access.form == Form::Scratch || is_private)
}

/// The offset precedes the cache policy, and for MUBUF the swizzle flag too.
pub(super) fn immediate<'a>(form: Form, operands: impl DoubleEndedIterator<Item = &'a str>) -> Option<i64> {
    let mut numbers = operands.rev().filter_map(|operand| operand.trim().parse().ok());
    numbers.nth(if form == Form::Mubuf { 2 } else { 1 })
}

fn returns_registers(instruction: &mir::Instruction) -> bool {
    let is_register = |operand: &&str| operand.contains("$vgpr") || operand.contains("$sgpr");
    instruction.opcode.starts_with("SI_RETURN") && instruction.operands.iter().any(is_register)
}

/// A return store has no place in its memory operand. Nor has a merged store to the stack, so only
/// a function that can be demoted has any.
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
