//! Calls of intrinsics.

use smallvec::{SmallVec, smallvec};

use super::builder::{Builder, Parts};
use super::intrinsic::{Effect, Intrinsic, Meaning};
use super::types::{leaf_count, leaves};
use super::{Failure, Note, convention};
use crate::dag::{Attr, CHAIN, Flags, Holds, I1, I32, I64, Opcode, Range, Type, Value};
use crate::syntax::ir::{self, Call, Convention, Instruction, Operand};
use crate::targets::Feature;

const ID_MASK: u32 = 1023;
const GROUP_ID_MASK: u32 = 0xffff;
const WAVE_ID_MASK: u32 = 31;

const WORK_ITEM_IDS: [(Opcode, &str); 3] = [
    (Opcode::WorkItemIdX, "amdgpu-no-workitem-id-x"),
    (Opcode::WorkItemIdY, "amdgpu-no-workitem-id-y"),
    (Opcode::WorkItemIdZ, "amdgpu-no-workitem-id-z"),
];

impl<'a> Builder<'_, 'a> {
    pub(super) fn intrinsic(
        &mut self,
        instruction: &Instruction<'a>,
        intrinsic: Intrinsic<'a>,
        arguments: &[Operand<'a>],
        call: &Call<'a>,
    ) -> Result<Parts, Failure> {
        let meaning = intrinsic.meaning;
        let flags = match intrinsic.divergence {
            Some(true) => Flags::VARIES,
            Some(false) => Flags::UNIFORM,
            None => Flags::empty(),
        };
        let is_pointer = |operand: &Operand| matches!(operand.ty, ir::Type::Scalar(ir::Scalar::Ptr(_)));
        let takes_pointer = |index: usize| arguments.get(index).is_some_and(is_pointer);
        match meaning {
            Meaning::Ignored if leaf_count(instruction.ty) == 0 => return Ok(Parts::new()),
            _ if meaning.is_transfer()
                && arguments.len() == 4
                && takes_pointer(0)
                && takes_pointer(1) == (meaning != Meaning::Set)
                && leaf_count(instruction.ty) == 0 =>
            {
                self.memory_intrinsic(meaning, arguments, call.arguments)?;
                return Ok(Parts::new());
            }
            Meaning::Trap => self.pass_queue_to_trap_handler(),
            Meaning::Lifetime(marker) if leaf_count(instruction.ty) == 0 => {
                let object =
                    self.values(arguments).pop().filter(|&object| self.dag.as_slot(object).is_some());
                if let Some(object) = object.filter(|_| self.function.optimizes()) {
                    let operands = [self.after_loads(), object];
                    self.chain = self.dag.make(marker, &[CHAIN], &operands, Attr::None, flags);
                }
                return Ok(Parts::new());
            }
            _ => {}
        }
        if let Some(parts) = self.modelled_intrinsic(instruction, intrinsic, arguments, flags) {
            return Ok(parts);
        }
        if let Some(parts) = self.buffer_intrinsic(intrinsic, instruction.ty, arguments) {
            return Ok(parts);
        }
        if takes_pointer(0)
            && let Some(parts) = self.pointer_intrinsic(intrinsic, instruction.ty, arguments, flags)
        {
            return Ok(parts);
        }
        if intrinsic.is_expanded_access {
            let text =
                format!("llvm.{} is not modelled until LLVM's passes have expanded it", intrinsic.name.0);
            return Err(Failure::Skipped(Note { line: instruction.line, text }));
        }
        if intrinsic.is_unmodelled_access {
            self.function.frame.left_out.push(instruction.line);
        }
        Ok(match intrinsic.effect {
            Effect::None => self.opaque(intrinsic.name.0, instruction.ty, arguments, flags),
            Effect::Reads => {
                let (results, chain) =
                    self.chained(Opcode::OpaqueRead, intrinsic.name.0, instruction.ty, arguments, flags);
                self.pending_loads.push(chain);
                results
            }
            Effect::Writes => self.effect(intrinsic.name.0, instruction.ty, arguments, flags),
        })
    }

    /// The value of an intrinsic that has a meaning here and is called with the right types.
    fn modelled_intrinsic(
        &mut self,
        instruction: &Instruction<'a>,
        intrinsic: Intrinsic<'a>,
        arguments: &[Operand<'a>],
        flags: Flags,
    ) -> Option<Parts> {
        let meaning = intrinsic.meaning;
        if matches!(meaning, Meaning::Unknown) {
            return None;
        }
        let results = leaves(&self.function.module.layout, instruction.ty);
        let values = self.values(arguments);
        let ty = results.first()?.ty;
        let are_alike = |count: usize| {
            values.len() >= count && values[..count].iter().all(|&value| self.dag.ty(value) == ty)
        };
        let value = match meaning {
            Meaning::WithOverflow(opcode)
                if ty.is_int()
                    && are_alike(2)
                    && results.len() == 2
                    && results[1].ty == ty.with_element(I1) =>
            {
                let name = Attr::Name(intrinsic.name.0);
                let overflow = self.dag.make(Opcode::Opaque, &[results[1].ty], &values, name, flags);
                return Some(smallvec![self.dag.binary(opcode, values[0], values[1], flags), overflow]);
            }
            _ if results.len() != 1 => return None,
            Meaning::Identity if are_alike(1) => values[0],
            Meaning::Node(opcode, count) if ty.is_int() && values.len() >= count => {
                self.intrinsic_node(opcode, ty, &values[..count], flags)?
            }
            Meaning::Count(always, unless_zero) if ty.is_int() && are_alike(1) => {
                let zero_is_poison = values.get(1).is_some_and(|&flag| self.dag.as_constant(flag) == Some(1));
                self.dag.unary(if zero_is_poison { unless_zero } else { always }, ty, values[0])
            }
            Meaning::Reduction(opcode)
                if ty.is_int() && values.len() == 1 && self.dag.ty(values[0]).element() == ty =>
            {
                self.reduce(opcode, values[0])
            }
            Meaning::OneOf { arguments, or_zero } => {
                let choice = |&index: &usize| values.get(index).copied().filter(|&v| self.dag.ty(v) == ty);
                let mut choices: SmallVec<[_; 3]> = arguments.iter().map(choice).collect::<Option<_>>()?;
                choices.extend(or_zero.then(|| self.dag.constant(0, ty)));
                self.dag.make(Opcode::OneOf, &[ty], &choices, Attr::Name(intrinsic.name.0), flags)
            }
            Meaning::WorkItemId(dimension) if ty == I32 => self.work_item_id(dimension),
            Meaning::WorkGroupId(dimension) if ty == I32 => self.work_group_id(intrinsic.name.0, dimension),
            Meaning::WaveId if ty == I32 => {
                let register = self.hardware_register(intrinsic.name.0, ty);
                self.register_field(register, WAVE_ID_MASK)
            }
            Meaning::WaveSize if ty == I32 => {
                self.dag.constant(self.function.settings.target.wave_size().into(), ty)
            }
            Meaning::LocalSize(dimension) if ty == I32 => self.local_size(dimension)?,
            Meaning::ImplicitArguments if ty == I64 => self.implicit_arguments()?,
            Meaning::IsIn(space) if ty == I1 && values.len() == 1 && self.dag.ty(values[0]) == I64 => {
                self.is_in_aperture(values[0], space, ty)
            }
            Meaning::PointerMask if ty.is_int() && are_alike(2) => {
                self.dag.binary(Opcode::And, values[0], values[1], flags)
            }
            Meaning::NonNullCast if values.len() == 1 && ty.is_word() && self.dag.ty(values[0]).is_word() => {
                self.address_space_cast(values[0], arguments[0].ty, instruction.ty, true)
            }
            _ => return None,
        };
        Some(smallvec![value])
    }

    fn intrinsic_node(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Value],
        flags: Flags,
    ) -> Option<Value> {
        use Opcode::*;
        let attr = match opcode.holds() {
            Holds::WaveSize => Attr::Int(self.function.settings.target.wave_size().into()),
            _ => Attr::None,
        };
        self.dag.check(opcode, &[ty], operands, attr).ok()?;
        Some(match opcode {
            // LLVM knows nothing of these until legalisation makes them nodes.
            BfeU32 | BfeI32 | Perm => {
                self.dag.make(Intrinsic, &[ty], operands, Attr::Operation(opcode), flags)
            }
            // LLVM finds too few leading zeros of this to be of use to an address.
            MulI24 if ty == I64 => self.dag.make(Expanded, &[ty], operands, Attr::Operation(opcode), flags),
            _ => self.dag.get(opcode, ty, operands, attr, flags),
        })
    }

    fn work_item_id(&mut self, dimension: usize) -> Value {
        let function = self.function.function;
        let (opcode, absent) = WORK_ITEM_IDS[dimension];
        let size = function
            .work_group_size
            .map_or(convention::max_work_group_size(function), |sizes| sizes[dimension]);
        match size.saturating_sub(1) {
            0 => self.dag.constant(0, I32),
            // A kernel gets the id in x whatever its attributes say.
            _ if function.attribute(absent).is_some()
                && (dimension, function.convention) != (0, Convention::Kernel) =>
            {
                self.dag.undef(I32)
            }
            most => {
                let id = self.dag.make(opcode, &[I32], &[], Attr::Int(most.into()), Flags::VARIES);
                let is_packed = function.convention != Convention::Kernel
                    || self.function.settings.target.has(Feature::PACKED_IDS);
                if is_packed && most == ID_MASK { self.unpacked(id) } else { id }
            }
        }
    }

    /// An id as an `and` on the register of all three ids. After legalisation, combines can change the mask.
    fn unpacked(&mut self, id: Value) -> Value {
        let register = self.dag.make(Opcode::PackedIds, &[I32], &[id], Attr::None, Flags::empty());
        let field = self.register_field(register, ID_MASK);
        self.dag.assert_zext(field, ID_MASK.count_ones())
    }

    fn work_group_id(&mut self, name: &'a str, dimension: usize) -> Value {
        let (function, mut id) = (self.function.function, self.hardware_register(name, I32));
        // The hardware clears the half for z in a kernel that does not ask for it, so y then needs no mask.
        let has = |attribute| function.attribute(attribute).is_some();
        let lacks_z = matches!(function.convention, Convention::Kernel | Convention::Shader)
            && has("amdgpu-no-workgroup-id-z")
            && has("amdgpu-no-cluster-id-z");
        if dimension > 0 && !lacks_z && self.function.settings.target.has(Feature::ARCHITECTED_SGPRS) {
            id = self.register_field(id, GROUP_ID_MASK);
        }
        let groups = convention::numbers(function, "amdgpu-max-num-workgroups").nth(dimension);
        groups
            .filter(|&groups| groups > 0)
            .map_or(id, |groups| self.dag.with_range(id, Range { start: 0, end: groups.into() }))
    }

    /// The low bits of a register, of which LLVM knows nothing until legalisation shows it the mask.
    fn register_field(&mut self, register: Value, mask: u32) -> Value {
        let operands = [register, self.dag.constant(mask.into(), I32)];
        self.dag.make(Opcode::Intrinsic, &[I32], &operands, Attr::Operation(Opcode::And), Flags::empty())
    }
}
