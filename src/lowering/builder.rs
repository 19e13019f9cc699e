//! Builds one block: its values, its chains and what it hands to other blocks.

use smallvec::SmallVec;

use super::flow;
use super::types::{leaf_count, value_type};
use super::usage::value_index;
use super::{Block, Failure, Lowering, Role};
use crate::dag::{Attr, CHAIN, CONSTANT_32_BIT, Dag, Flags, I32, Opcode, Reg, Source, Type, Value};
use crate::support::limits::VALUE_BYTES;
use crate::syntax::ir::{self, Instruction, Operand};

/// The leaves of one IR value.
pub(super) type Parts = SmallVec<[Value; 2]>;

pub(super) struct Builder<'l, 'a> {
    pub function: &'l mut Lowering<'a>,
    pub dag: Dag<'a>,
    pub block: u32,
    /// The last effect. Plain loads follow it but not each other.
    pub chain: Value,
    /// The chains of those loads, which the next effect must follow.
    pub pending_loads: Vec<Value>,
    /// The chains of register writes, which only the terminator must follow.
    pub exports: SmallVec<[Value; 8]>,
    /// The index of the instruction that is being lowered.
    pub position: usize,
}

impl<'l, 'a> Builder<'l, 'a> {
    pub fn new(function: &'l mut Lowering<'a>, block: u32) -> Self {
        function.parts.clear();
        function.analysis.reset();
        // Growing a graph moves it, so there is room for the pieces of each access from the start.
        let pieces = |ty| function.module.layout.extent(ty).size.min(VALUE_BYTES) as usize * 3 / 2;
        let nodes = |instruction: &Instruction<'a>| match (instruction.opcode, instruction.operands.first()) {
            (ir::Opcode::Ret, Some(value)) if function.is_demoted => pieces(value.ty),
            (ir::Opcode::Load, _) if instruction.ty.scalar().is_none() => pieces(instruction.ty),
            (ir::Opcode::Store | ir::Opcode::GetElementPtr, _) => 4,
            _ => 2,
        };
        let size: usize =
            flow::instructions(&function.body, block).map(|(_, instruction)| nodes(instruction)).sum();
        let mut dag = Dag::with_capacity(function.arena, 6 + size);
        dag.max_depth = function.analysis.max_depth();
        Self {
            function,
            chain: dag.entry(),
            dag,
            block,
            pending_loads: Vec::new(),
            exports: SmallVec::new(),
            position: 0,
        }
    }

    pub fn build(mut self) -> Result<Block<'a>, Failure> {
        let body = self.function.body;
        if self.block == 0 {
            self.dag.source.line = self.function.function.line;
            self.arguments()?;
        }
        let phis = self.function.phis(self.block);
        for (index, instruction) in flow::instructions(&body, self.block) {
            self.position = index;
            self.dag.source = Source { line: instruction.line, order: self.dag.source.order + 1 };
            self.function.check_type(instruction.ty, instruction.line)?;
            for operand in instruction.operands {
                self.function.check_type(operand.ty, instruction.line)?;
            }
            // Of the 32-bit addresses, only those of private memory and LDS stay below 2^31.
            let stays_low = |operand: &Operand| operand.ty.address_space() < Some(CONSTANT_32_BIT);
            self.dag.keeps_inbounds =
                self.function.settings.promises.is_some() && instruction.operands.iter().all(stays_low);
            let local = body.parameter_names.len() + index;
            match instruction.opcode {
                ir::Opcode::Phi => {}
                _ if self.function.locals[local].slot.is_some() => {}
                ir::Opcode::InsertValue => self.insert_value(local, instruction),
                _ => {
                    let parts = self.instruction(instruction)?;
                    self.define(local, &parts);
                }
            }
        }
        let (name, successors) = (body.blocks[self.block as usize].name, flow::successors(&body, self.block));
        let index = self.block;
        let block = |dag, phis, promises| Block { name, index, phis, dag, successors, promises };
        if let Some(assumptions) = self.function.settings.promises {
            let (dag, promises) = self.promised_copy(assumptions)?;
            self.function.built.push(block(dag, phis.clone(), promises));
        }
        Ok(block(self.dag, phis, Vec::new()))
    }

    /// Records a local's leaves, and writes them to registers if other blocks need them.
    pub fn define(&mut self, local: usize, parts: &[Value]) {
        let first_part = self.function.parts.len();
        parts.iter().for_each(|&part| self.function.parts.push(part));
        self.define_at(local, first_part..first_part + parts.len());
    }

    pub fn define_at(&mut self, local: usize, parts: std::ops::Range<usize>) {
        let state = &mut self.function.locals[local];
        (state.first_part, state.lowered_in) = (parts.start as u32, self.block + 1);
        if self.function.usages[local].escapes {
            let first = self.function.registers_of(local);
            for (reg, part) in (first.0..).zip(parts) {
                self.export(Reg(reg), self.function.parts[part]);
            }
        }
    }

    pub fn export(&mut self, reg: Reg, value: Value) {
        let copy = self.dag.copy_to_reg(self.dag.entry(), reg, value);
        self.exports.push(copy);
    }

    /// Where a local's leaves are in the function's `parts`, read from registers if need be.
    #[inline]
    pub fn locate(&mut self, local: usize, ty: ir::Type) -> std::ops::Range<usize> {
        if self.function.locals[local].lowered_in != self.block + 1 {
            self.bring_in(local, ty);
        }
        let first = self.function.locals[local].first_part as usize;
        first..first + leaf_count(ty) as usize
    }

    #[inline(never)]
    fn bring_in(&mut self, local: usize, ty: ir::Type) {
        let first_part = self.function.parts.len() as u32;
        if let Some(slot) = self.function.locals[local].slot {
            let address = self.dag.frame_index(slot);
            let address = self.dag.resize(address, self.ty(ty), Opcode::ZeroExtend);
            self.function.parts.push(address);
        } else {
            let (first, diverges) = (self.function.registers_of(local), self.function.diverges(local));
            for reg in (first.0..).take(leaf_count(ty) as usize) {
                let part = self.import(Reg(reg), diverges);
                self.function.parts.push(part);
            }
        }
        let state = &mut self.function.locals[local];
        (state.first_part, state.lowered_in) = (first_part, self.block + 1);
    }

    pub fn parts(&mut self, operand: &Operand<'a>) -> Parts {
        match (operand.value, value_index(&self.function.body, operand.value)) {
            (ir::Value::Constant(constant), _) => self.constant(operand.ty, constant),
            (_, local) => {
                let range = local.map_or(0..0, |local| self.locate(local, operand.ty));
                Parts::from_slice(&self.function.parts[range])
            }
        }
    }

    /// The value of a scalar or vector operand.
    pub fn value(&mut self, operand: &Operand<'a>) -> Value {
        if let Some(local) = value_index(&self.function.body, operand.value)
            && operand.ty.scalar().is_some()
        {
            let first = self.locate(local, operand.ty).start;
            return self.function.parts[first];
        }
        self.parts(operand).first().copied().unwrap_or_else(|| self.dag.undef(I32))
    }

    /// The leaves of all the operands.
    pub fn values(&mut self, operands: &[Operand<'a>]) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        for operand in operands {
            match operand.ty {
                ir::Type::Scalar(_) | ir::Type::Vector(..) => values.push(self.value(operand)),
                _ => values.extend(self.parts(operand)),
            }
        }
        values
    }

    /// The DAG type of a scalar or a vector.
    pub fn ty(&self, ty: ir::Type) -> Type {
        value_type(&self.function.module.layout, ty).unwrap_or(I32)
    }

    pub fn read_register(&mut self, chain: Value, reg: Reg, diverges: bool) -> Value {
        let ty = self.function.frame.registers[reg.0 as usize].ty;
        let flags = if diverges { Flags::VARIES } else { Flags::empty() };
        self.dag.make(Opcode::CopyFromReg, &[ty, CHAIN], &[chain], Attr::Reg(reg), flags)
    }

    /// The members of an aggregate as the results of one node, which hides them until it is combined.
    /// That decides the order in which LLVM visits, and so merges, their stores.
    pub fn members(&mut self, parts: Parts) -> Parts {
        if parts.len() < 2 {
            return parts;
        }
        let types: Vec<_> = parts.iter().map(|&part| self.dag.ty(part)).collect();
        let node = self.dag.make(Opcode::MergeValues, &types, &parts, Attr::None, Flags::empty()).node;
        node.results(parts.len()).collect()
    }

    /// The chain that an effect must follow.
    pub fn after_loads(&mut self) -> Value {
        if !self.pending_loads.is_empty() {
            self.chain = self.dag.token_factor(&self.pending_loads);
            self.pending_loads.clear();
        }
        self.chain
    }

    /// Ends the block with a terminator, after the register writes and the last effect.
    pub fn terminate(&mut self, opcode: Opcode, operands: &[Value]) {
        let mut chains = std::mem::take(&mut self.exports);
        chains.extend(Some(self.chain).filter(|&chain| chain != self.dag.entry()));
        let chain = self.dag.token_factor(&chains);
        let operands: SmallVec<[_; 4]> = [chain].iter().chain(operands).copied().collect();
        let root = self.dag.make(opcode, &[CHAIN], &operands, Attr::None, Flags::empty());
        self.dag.set_root(root);
    }

    /// Records a reason to doubt the answer, on the line that is being lowered.
    pub fn note(&mut self, text: &str) {
        self.function.frame.note(self.dag.source.line, text);
    }

    /// A register whose value comes from outside the function.
    pub fn input(&mut self, ty: Type, role: Role) -> Reg {
        self.function.new_register(ty, role, self.dag.source.line)
    }
}
