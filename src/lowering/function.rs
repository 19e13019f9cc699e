//! The state that lasts for one function, like LLVM's `FunctionLoweringInfo`.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::builder::Builder;
use super::flow;
use super::intrinsic::Intrinsics;
use super::relevance::Relevance;
use super::types::{leaf_count, leaves};
use super::usage::{self, Usage};
use super::{
    Assertion, Assumption, Block, Content, Failure, Frame, Register, Role, SretPolicy, Stack, convention,
    uniformity,
};
use crate::Error;
use crate::dag::{Reg, Slot, Value};
use crate::known_bits::Analysis;
use crate::support::cfg::Cfg;
use crate::support::limits::VALUE_BYTES;
use crate::syntax::ir::{self, Body, Constant, Detail, Function, Module, Opcode, Passing};
use crate::targets::{Subtarget, Triple};

/// The options that bear on lowering.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub target: Subtarget,
    pub triple: Triple<'a>,
    pub opt_level: u8,
    pub sret: &'a SretPolicy,
    pub sret_fact: Option<Assertion>,
    /// The user's assumptions. With `Some`, each block is also copied as it is built, with its promises.
    pub promises: Option<&'a [Assumption]>,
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
    pub(super) intrinsics: Intrinsics<'a>,
    /// None if nothing is left out.
    pub(super) relevance: Option<Relevance>,
    pub(super) usages: Vec<Usage>,
    pub(super) divergent: Vec<bool>,
    pub(super) locals: Vec<Local>,
    /// The values of the block that is being built.
    pub(super) parts: Vec<Value>,
    /// What each return may assert about the hidden pointer.
    pub(super) return_assertion: Assertion,
    /// The bytes of the stack that the arguments take.
    pub(super) argument_bytes: u64,
    /// The places that variables in LDS and GDS have been given, and the bytes of each that they take.
    pub(super) placed: HashMap<&'a str, u64>,
    pub(super) segment_bytes: [u64; 2],
    /// The alignment of each variable of LDS whose size is given at the launch.
    pub(super) dynamic_lds: HashMap<&'a str, u64>,
    /// For each register, whether the live-out table is to get its facts.
    pub(super) records: Vec<bool>,
    /// Answers as LLVM does, since only LLVM's facts may shape the graphs.
    pub analysis: Analysis,
    pub frame: Frame,
    /// The copies that [`Settings::promises`] asks for.
    pub built: Vec<Block<'a>>,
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
        let cfg = flow::cfg(&body);
        let is_demoted =
            convention::is_demoted(layout, target, function, function.convention, function.result);
        Self {
            module,
            function,
            body,
            settings,
            arena,
            is_demoted,
            usages: usage::usages(&body, &cfg),
            cfg,
            intrinsics: Intrinsics::new(module, arena),
            relevance: None,
            divergent: Vec::new(),
            locals: Vec::new(),
            parts: Vec::new(),
            return_assertion: Assertion::None,
            argument_bytes: 0,
            placed: HashMap::new(),
            segment_bytes: [placed_lds_bytes(function), 0],
            dynamic_lds: HashMap::new(),
            records: Vec::new(),
            analysis,
            built: Vec::with_capacity(settings.promises.map_or(0, |_| body.blocks.len())),
            frame: Frame { stack: Stack::new(target.stack_high_zeros()), ..Frame::default() },
        }
    }

    /// The reachable blocks, in the order in which they are to be lowered.
    pub fn blocks(&self) -> Vec<u32> {
        self.cfg.order.iter().map(|&block| block as u32).collect()
    }

    /// Builds one block's graph, unless it is left out. The entry must come first.
    pub fn block(&mut self, index: u32) -> Result<Option<Block<'a>>, Failure> {
        if self.relevance.as_ref().is_some_and(|relevance| !relevance.blocks[index as usize]) {
            self.phis(index);
            return Ok(None);
        }
        if index == 0 {
            self.locals = vec![Local::default(); self.usages.len()];
            self.divergent = self.divergence();
            self.place_static_allocas();
            self.find_captures();
        }
        Builder::new(self, index).build().map(Some)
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
                self.frame.stack.add(self.module.layout.extent(ty).size.saturating_mul(count).max(1), align);
            self.locals[self.function.parameters.len() + index].slot = Some(slot);
        }
    }

    pub(super) fn new_register(&mut self, ty: crate::dag::Type, role: Role, line: u32) -> Reg {
        self.frame.registers.push(Register::new(ty, role, line));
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
        let content = match (self.function.parameters.get(local).and_then(|it| it.attributes.pointee), ty) {
            (Some((Passing::Sret, _)), _) => Content::Sret,
            (_, ir::Type::Scalar(ir::Scalar::Ptr(_))) => Content::Pointer,
            _ => Content::Other,
        };
        let first = Reg(self.frame.registers.len() as u32);
        for leaf in leaves(&self.module.layout, ty) {
            let reg = self.new_register(leaf.ty, role, line);
            (self.records[reg.0 as usize], self.frame.registers[reg.0 as usize].content) = (true, content);
        }
        *self.locals[local].first_reg.insert(first)
    }

    pub(super) fn diverges(&self, local: usize) -> bool {
        match local.checked_sub(self.function.parameters.len()) {
            None => uniformity::parameter_diverges(self.function, local),
            Some(index) => self.divergent[index],
        }
    }

    /// The operand's local, if the instruction with this index is its last user and so may write over it.
    pub(super) fn last_used_by(&self, index: usize, operand: &ir::Operand) -> Option<usize> {
        usage::value_index(&self.body, operand.value)
            .filter(|&local| self.usages[local].last_user == Some(index as u32))
    }

    pub(super) fn optimizes(&self) -> bool {
        self.settings.opt_level > 0
    }

    /// Refuses a value of a type that would become too many accesses.
    #[inline]
    pub(super) fn check_type(&self, ty: ir::Type, line: u32) -> Result<(), Failure> {
        match ty {
            ir::Type::Void | ir::Type::Unsized | ir::Type::Scalar(_) => Ok(()),
            _ => self.check_composite(ty, line),
        }
    }

    fn check_composite(&self, ty: ir::Type, line: u32) -> Result<(), Failure> {
        self.check_bytes(self.module.layout.extent(ty).size.max(leaf_count(ty)), "a value", line)
    }

    pub(super) fn check_bytes(&self, bytes: u64, what: &str, line: u32) -> Result<(), Failure> {
        if bytes <= VALUE_BYTES {
            return Ok(());
        }
        let message = format!("{what} of {bytes} bytes is past the limit of {VALUE_BYTES} bytes");
        Err(self.refusal(line, message))
    }

    pub(super) fn refusal(&self, line: u32, message: String) -> Failure {
        Failure::Refused(Error::on_line(self.module.text, line as usize, message))
    }
}

/// How much LDS the passes have given to a kernel's variables. Any other variable goes after those.
fn placed_lds_bytes(function: &Function) -> u64 {
    let least = function.attribute("amdgpu-lds-size").and_then(|range| range.split(',').next());
    least.and_then(|bytes| bytes.parse().ok()).unwrap_or(0)
}
