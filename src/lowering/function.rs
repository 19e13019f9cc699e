//! The state that lasts for one function, like LLVM's `FunctionLoweringInfo`.

use bumpalo::Bump;

use super::builder::Builder;
use super::flow;
use super::plan::{self, Usage};
use super::types::{leaf_count, leaves};
use super::{
    Assertion, Block, Failure, Frame, Note, Register, Role, SretPolicy, StackObject, convention, uniformity,
};
use crate::Error;
use crate::dag::{Reg, Slot, Value};
use crate::input::ir::{self, Body, Constant, Detail, Function, Module, Opcode};
use crate::known_bits::Analysis;
use crate::support::cfg::Cfg;
use crate::support::limits::VALUE_BYTES;
use crate::target::Subtarget;

/// The options that bear on lowering.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub target: Subtarget,
    pub opt_level: u8,
    pub sret: &'a SretPolicy,
    pub sret_fact: Option<Assertion>,
}

/// What lowering remembers about one parameter or instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Local {
    /// Its leaves in [`Lowering::parts`], valid while block `lowered_in - 1` is being built.
    pub first_part: u32,
    pub lowered_in: u32,
    /// The first of the registers that carry its leaves between blocks.
    pub first_reg: Option<Reg>,
    /// The stack slot that it is the address of, in every block.
    pub slot: Option<Slot>,
    /// Whether it is a pointer that another may be a copy of.
    pub is_captured: bool,
}

/// Lowers a function one block at a time, since each block's facts feed the next.
pub(crate) struct Lowering<'a> {
    pub(super) module: &'a Module<'a>,
    pub(super) function: &'a Function<'a>,
    pub(super) body: Body<'a>,
    pub(super) settings: Settings<'a>,
    pub(super) arena: &'a Bump,
    pub(super) is_demoted: bool,
    pub(super) cfg: Cfg,
    pub(super) usages: Vec<Usage>,
    pub(super) divergent: Vec<bool>,
    pub(super) locals: Vec<Local>,
    /// The values of the block that is being built.
    pub(super) parts: Vec<Value>,
    /// What each return may assert about the hidden pointer.
    pub(super) return_assertion: Assertion,
    /// For each local, whether the caller wants what is known of it.
    matters: Vec<bool>,
    /// For each instruction of the blocks so far, whether to lower it.
    pub(super) needed: Vec<bool>,
    /// For each register, whether the live-out table is to get its facts.
    pub(super) records: Vec<bool>,
    /// Answers as LLVM does, since only LLVM's facts may shape the graphs.
    pub analysis: Analysis,
    pub frame: Frame,
}

impl<'a> Lowering<'a> {
    pub fn new(
        module: &'a Module<'a>,
        function: &'a Function<'a>,
        body: Body<'a>,
        settings: Settings<'a>,
        analysis: Analysis,
        arena: &'a Bump,
    ) -> Self {
        let (layout, target) = (&module.layout, &settings.target);
        Self {
            module,
            function,
            body,
            settings,
            arena,
            is_demoted: convention::is_demoted(
                layout,
                target,
                function,
                function.convention,
                function.result,
            ),
            cfg: flow::cfg(&body),
            usages: Vec::new(),
            divergent: Vec::new(),
            locals: Vec::new(),
            parts: Vec::new(),
            return_assertion: Assertion::None,
            matters: Vec::new(),
            needed: Vec::new(),
            records: Vec::new(),
            analysis,
            frame: Frame::default(),
        }
    }

    /// The blocks to lower, in order: all that are reachable, or those that can affect an access.
    pub fn plan(&mut self, all_blocks: bool) -> Vec<u32> {
        let body = &self.body;
        let accesses: Vec<_> = (0..body.instructions.len())
            .filter(|&index| plan::may_access(self.module, &body.instructions[index], self.is_demoted))
            .collect();
        if !all_blocks && accesses.is_empty() && !self.is_demoted && !self.has_stack_arguments() {
            return Vec::new();
        }
        self.usages = plan::usages(body, &self.cfg);
        self.locals = vec![Local::default(); self.usages.len()];
        self.matters = if all_blocks {
            vec![true; self.usages.len()]
        } else {
            plan::address_slice(self.module, body, &accesses)
        };
        self.needed = vec![all_blocks; body.instructions.len()];
        let matters = &self.matters[body.parameter_names.len()..];
        self.divergent = uniformity::divergence(self.module, self.function, body, &self.cfg, matters);
        let mut relevant = vec![all_blocks; body.blocks.len()];
        let in_slice = (0..self.usages.len()).filter(|&local| self.matters[local]);
        for local in accesses.iter().map(|index| body.parameter_names.len() + index).chain(in_slice) {
            relevant[self.usages[local].block as usize] = true;
        }
        self.place_static_allocas();
        if self.body.instructions.iter().any(|instruction| instruction.opcode == Opcode::Alloca) {
            self.find_captures();
        }
        self.cfg
            .order
            .iter()
            .map(|&block| block as u32)
            .filter(|&block| block == 0 || relevant[block as usize])
            .collect()
    }

    /// Builds one block's graph. The entry must come first.
    pub fn block(&mut self, index: u32) -> Result<Block<'a>, Failure> {
        if !self.needed[flow::terminator(&self.body, index)] {
            plan::mark_needed(
                self.module,
                &self.body,
                index,
                &self.matters,
                &mut self.needed,
                &mut self.usages,
            );
        }
        Builder::new(self, index).build()
    }

    fn place_static_allocas(&mut self) {
        for (index, instruction) in flow::instructions(&self.body, 0) {
            let (Opcode::Alloca, Detail::Alloca(&(ty, align))) = (instruction.opcode, instruction.detail)
            else {
                continue;
            };
            let count = match instruction.operands.first().map(|count| count.value) {
                None => 1,
                Some(ir::Value::Constant(Constant::Bits(count))) => count,
                Some(_) => continue,
            };
            let slot =
                self.new_slot(self.module.layout.extent(ty).size.saturating_mul(count).max(1), align, false);
            self.locals[self.function.parameters.len() + index].slot = Some(slot);
        }
    }

    /// A new stack object; a fixed one lies in the argument area.
    pub(super) fn new_slot(&mut self, bytes: u64, align: u64, is_fixed: bool) -> Slot {
        let place = self.frame.stack.len() as i32;
        let high_zeros = self.settings.target.stack_high_zeros() as u8;
        let align_log2 = (align.trailing_zeros() as u8).min(32 - high_zeros);
        let slot = Slot { index: if is_fixed { -1 - place } else { place }, align_log2, high_zeros };
        self.frame.stack.push(StackObject { bytes });
        slot
    }

    pub(super) fn new_register(&mut self, ty: crate::dag::Type, role: Role, line: u32) -> Reg {
        self.frame.registers.push(Register { ty, role, line, align: 1, is_frozen: false, live_out: None });
        self.records.push(false);
        Reg(self.frame.registers.len() as u32 - 1)
    }

    /// The first of the registers that carry a local's leaves between blocks.
    pub(super) fn registers_of(&mut self, local: usize) -> Reg {
        if let Some(first) = self.locals[local].first_reg {
            return first;
        }
        let (ty, role, line) = match local.checked_sub(self.function.parameters.len()) {
            None => (self.function.parameters[local].ty, Role::Export, self.function.line),
            Some(index) => {
                let instruction = &self.body.instructions[index];
                let role = if instruction.opcode == Opcode::Phi { Role::Phi } else { Role::Export };
                (instruction.ty, role, instruction.line)
            }
        };
        let first = Reg(self.frame.registers.len() as u32);
        for leaf in leaves(&self.module.layout, ty) {
            let reg = self.new_register(leaf.ty, role, line);
            self.records[reg.0 as usize] = self.matters[local];
        }
        *self.locals[local].first_reg.insert(first)
    }

    pub(super) fn diverges(&self, local: usize) -> bool {
        match local.checked_sub(self.function.parameters.len()) {
            None => uniformity::parameter_diverges(self.function, local),
            Some(index) => self.divergent[index],
        }
    }

    pub(super) fn optimizes(&self) -> bool {
        self.settings.opt_level > 0
    }

    pub fn note(&mut self, line: u32, text: impl Into<String>) {
        self.frame.notes.push(Note { line, text: text.into() });
    }

    /// Refuses a value of a type that would become too many accesses.
    pub(super) fn check_type(&self, ty: ir::Type, line: u32) -> Result<(), Failure> {
        match ty {
            ir::Type::Void | ir::Type::Unsized | ir::Type::Scalar(_) => Ok(()),
            _ => self.check_bytes(self.module.layout.extent(ty).size.max(leaf_count(ty)), "a value", line),
        }
    }

    pub(super) fn check_bytes(&self, bytes: u64, what: &str, line: u32) -> Result<(), Failure> {
        if bytes <= VALUE_BYTES {
            return Ok(());
        }
        let message = format!("{what} of {bytes} bytes is past the limit of {VALUE_BYTES} bytes");
        Err(Failure::Refused(Error::on_line(self.module.text, line as usize, message)))
    }
}
