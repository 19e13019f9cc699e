//! One instruction at a time: arithmetic, casts and terminators here, and the rest by dispatch.

use smallvec::{SmallVec, smallvec};

use super::builder::{Builder, Parts};
use super::types::{leaf_count, leaves_before, visit_leaves};
use super::usage::value_index;
use super::{Failure, Note};
use crate::dag::{Attr, CHAIN, Flags, I32, Opcode, Type, Value};
use crate::syntax::ir::{self, Detail, Instruction, Opcode as Ir, Operand};

fn node_flags(flags: ir::Flags) -> Flags {
    let pairs = [
        (ir::Flags::NUW, Flags::NUW),
        (ir::Flags::NSW, Flags::NSW),
        (ir::Flags::EXACT, Flags::EXACT),
        (ir::Flags::DISJOINT, Flags::DISJOINT),
        (ir::Flags::NNEG, Flags::NNEG),
    ];
    let add = |all, &(written, flag)| if flags.contains(written) { all | flag } else { all };
    pairs.iter().fold(Flags::empty(), add)
}

fn binary_opcode(opcode: Ir) -> Option<Opcode> {
    Some(match opcode {
        Ir::Add => Opcode::Add,
        Ir::Sub => Opcode::Sub,
        Ir::Mul => Opcode::Mul,
        Ir::UDiv => Opcode::UDiv,
        Ir::SDiv => Opcode::SDiv,
        Ir::URem => Opcode::URem,
        Ir::SRem => Opcode::SRem,
        Ir::Shl => Opcode::Shl,
        Ir::LShr => Opcode::Srl,
        Ir::AShr => Opcode::Sra,
        Ir::And => Opcode::And,
        Ir::Or => Opcode::Or,
        Ir::Xor => Opcode::Xor,
        _ => return None,
    })
}

/// LLVM's name for the node of an instruction that is opaque here.
fn opaque_name(opcode: Ir) -> &'static str {
    match opcode {
        Ir::FNeg => "fneg",
        Ir::FAdd => "fadd",
        Ir::FSub => "fsub",
        Ir::FMul => "fmul",
        Ir::FDiv => "fdiv",
        Ir::FRem => "frem",
        Ir::FPTrunc => "fp_round",
        Ir::FPExt => "fp_extend",
        Ir::FPToUI => "fp_to_uint",
        Ir::FPToSI => "fp_to_sint",
        Ir::UIToFP => "uint_to_fp",
        Ir::SIToFP => "sint_to_fp",
        Ir::FCmp => "fcmp",
        Ir::Fence => "AtomicFence",
        Ir::CmpXchg => "AtomicCmpSwap",
        Ir::AtomicRmw => "AtomicRMW",
        _ => "unknown",
    }
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) -> Result<Parts, Failure> {
        let (operands, line) = (instruction.operands, instruction.line);
        let unsupported =
            |what: &str| Failure::Skipped(Note { line, text: format!("{what} is not modelled") });
        match (instruction.opcode, instruction.detail) {
            (Ir::Load, Detail::Memory { align, range }) => return Ok(self.load(instruction, align, range)),
            (Ir::Store, Detail::Memory { align, .. }) => self.store(instruction, align),
            (Ir::Alloca, Detail::Alloca(&(_, align))) => return Ok(self.dynamic_alloca(instruction, align)),
            (Ir::Call, Detail::Call(call)) => return self.call(instruction, call),
            (Ir::Fence | Ir::CmpXchg | Ir::AtomicRmw, _) => {
                if let (Detail::Memory { align, .. } | Detail::Update(align, _), [pointer, values @ ..]) =
                    (instruction.detail, operands)
                    && let Some(results) = self.atomic(instruction.ty, pointer, values, align)
                {
                    return Ok(results);
                }
                if operands.first().is_some_and(|address| self.is_selected(address)) {
                    self.function.frame.note(line, "an atomic operation on private memory is left out");
                }
                let name = opaque_name(instruction.opcode);
                return Ok(self.effect(name, instruction.ty, operands, Flags::VARIES));
            }
            (Ir::Ret, _) => self.ret(instruction),
            (Ir::Br | Ir::Switch | Ir::Unreachable, _) => {
                let values = self.values(operands);
                let opcode = match instruction.opcode {
                    Ir::Switch => Opcode::Switch,
                    _ if values.is_empty() => Opcode::Br,
                    _ => Opcode::BrCond,
                };
                self.terminate(opcode, &values);
            }
            (Ir::VaArg, _) => return Err(unsupported("va_arg")),
            (Ir::IndirectBr | Ir::CallBr, _) => return Err(unsupported("an indirect branch")),
            (Ir::Invoke | Ir::Resume | Ir::LandingPad, _) => return Err(unsupported("exception handling")),
            _ => return Ok(self.expression(instruction)),
        }
        Ok(Parts::new())
    }

    /// An instruction or a constant expression that has no effect.
    pub(super) fn expression(&mut self, instruction: &Instruction<'a>) -> Parts {
        let (operands, flags) = (instruction.operands, node_flags(instruction.flags));
        let ty = self.ty(instruction.ty);
        if let Some(opcode) = binary_opcode(instruction.opcode) {
            let (a, mut b) = (self.value(&operands[0]), self.value(&operands[1]));
            if matches!(opcode, Opcode::Shl | Opcode::Srl | Opcode::Sra) && !ty.is_vector() {
                b = self.dag.resize(b, I32, Opcode::ZeroExtend);
            }
            return smallvec![self.dag.binary(opcode, a, b, flags)];
        }
        let cast = |builder: &mut Self, opcode| {
            let value = builder.value(&operands[0]);
            builder.dag.get(opcode, ty, &[value], Attr::None, flags)
        };
        smallvec![match (instruction.opcode, instruction.detail) {
            (Ir::Trunc, _) => cast(self, Opcode::Truncate),
            (Ir::ZExt, _) => cast(self, Opcode::ZeroExtend),
            (Ir::SExt, _) => cast(self, Opcode::SignExtend),
            (Ir::BitCast, _) => {
                let value = self.value(&operands[0]);
                self.dag.bitcast(value, ty)
            }
            (Ir::PtrToInt | Ir::PtrToAddr | Ir::IntToPtr, _) => {
                let value = self.value(&operands[0]);
                self.dag.resize(value, ty, Opcode::ZeroExtend)
            }
            (Ir::AddrSpaceCast, _) => {
                let value = self.value(&operands[0]);
                let is_non_null = instruction.flags.contains(ir::Flags::NONNULL);
                self.address_space_cast(value, operands[0].ty, instruction.ty, is_non_null)
            }
            (Ir::GetElementPtr, Detail::Source(source)) => self.element_pointer(instruction, source),
            (Ir::ICmp, Detail::Predicate(predicate)) => {
                let values = self.values(operands);
                self.dag.get(Opcode::SetCC, ty, &values, Attr::Predicate(predicate), Flags::empty())
            }
            (Ir::ExtractElement | Ir::InsertElement, _) => self.element_operation(instruction),
            (Ir::ShuffleVector, _) => self.shuffle(instruction),
            (Ir::Select, _) => {
                let condition = self.value(&operands[0]);
                let arms = self.parts(&operands[1]).into_iter().zip(self.parts(&operands[2]));
                return arms.map(|(yes, no)| self.dag.select(condition, yes, no)).collect();
            }
            (Ir::Freeze, _) => {
                // The combiner drops the needless ones. Until then the graph means just what the IR does.
                let parts = self.parts(&operands[0]).into_iter();
                let freeze = |part| {
                    self.dag.make(Opcode::Freeze, &[self.dag.ty(part)], &[part], Attr::None, Flags::empty())
                };
                return parts.map(freeze).collect();
            }
            (Ir::ExtractValue, Detail::Path(path)) => return self.extract_value(instruction, path),
            (opcode, _) => return self.opaque(opaque_name(opcode), instruction.ty, operands, Flags::empty()),
        }]
    }

    fn extract_value(&mut self, instruction: &Instruction<'a>, path: &[u32]) -> Parts {
        let aggregate = &instruction.operands[0];
        let first = leaves_before(aggregate.ty, path);
        let member = first..first + leaf_count(instruction.ty) as usize;
        match value_index(&self.function.body, aggregate.value) {
            Some(local) => {
                let whole = self.locate(local, aggregate.ty);
                Parts::from_slice(&self.function.parts[whole][member])
            }
            None => Parts::from_slice(&self.parts(aggregate)[member]),
        }
    }

    /// Writes over an aggregate that has no later use, so that a long chain of inserts is linear.
    pub(super) fn insert_value(&mut self, local: usize, instruction: &Instruction<'a>) {
        let ([aggregate, member], Detail::Path(path)) = (instruction.operands, instruction.detail) else {
            return;
        };
        let member = self.parts(member);
        let whole = match self.function.last_used_by(self.position, aggregate) {
            Some(old) => self.locate(old, aggregate.ty),
            None => {
                let (copy, start) = (self.parts(aggregate), self.function.parts.len());
                self.function.parts.extend_from_slice(&copy);
                start..start + copy.len()
            }
        };
        let first = whole.start + leaves_before(aggregate.ty, path);
        self.function.parts[first..first + member.len()].copy_from_slice(&member);
        self.define_at(local, whole);
    }

    /// An operation without effects whose results are unknown.
    pub(super) fn opaque(
        &mut self,
        name: &'a str,
        ty: ir::Type,
        operands: &[Operand<'a>],
        flags: Flags,
    ) -> Parts {
        let (operands, types) = (self.values(operands), self.leaf_types(ty));
        if types.is_empty() {
            return Parts::new();
        }
        let node = self.dag.make(Opcode::Opaque, &types, &operands, Attr::Name(name), flags).node;
        node.results(types.len()).collect()
    }

    /// An operation that is ordered with every access, and whose results are unknown.
    pub(super) fn effect(
        &mut self,
        name: &'a str,
        ty: ir::Type,
        operands: &[Operand<'a>],
        flags: Flags,
    ) -> Parts {
        self.after_loads();
        let (results, chain) = self.chained(Opcode::Opaque, name, ty, operands, flags);
        self.chain = chain;
        results
    }

    /// The results and the chain of an opaque operation that follows the last effect.
    pub(super) fn chained(
        &mut self,
        opcode: Opcode,
        name: &'a str,
        ty: ir::Type,
        operands: &[Operand<'a>],
        flags: Flags,
    ) -> (Parts, Value) {
        let (chain, mut operands, mut types) = (self.chain, self.values(operands), self.leaf_types(ty));
        let results = types.len();
        operands.insert(0, chain);
        types.push(CHAIN);
        let node = self.dag.make(opcode, &types, &operands, Attr::Name(name), flags).node;
        (node.results(results).collect(), node.result(results as u32))
    }

    fn leaf_types(&self, ty: ir::Type) -> SmallVec<[Type; 4]> {
        let mut types = SmallVec::new();
        visit_leaves(&self.function.module.layout, ty, 0, &mut |leaf| types.push(leaf.ty));
        types
    }
}
