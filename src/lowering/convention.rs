//! The calling conventions: where arguments go, and when a return does not fit in registers.

use super::types::leaves;
use crate::dag::{I16, I32, Type};
use crate::syntax::ir::{self, Convention, DataLayout, Function};
use crate::targets::{Requests, Subtarget};

/// The largest work group, and the default bound.
const MOST_WORK_ITEMS: u32 = 1024;

/// The numbers of an attribute such as `"amdgpu-flat-work-group-size"="1,256"`.
pub(crate) fn numbers<'a>(function: &Function<'a>, key: &str) -> impl Iterator<Item = u32> + use<'a> {
    let words = function.attribute(key).into_iter().flat_map(|list| list.split(','));
    words.map_while(|number| number.trim().parse().ok())
}

pub(crate) fn max_work_group_size(function: &Function) -> u32 {
    let mut bounds = numbers(function, "amdgpu-flat-work-group-size");
    match (bounds.next(), bounds.next()) {
        (Some(least @ 1..), Some(most)) if least <= most && most <= MOST_WORK_ITEMS => most,
        _ => MOST_WORK_ITEMS,
    }
}

/// Whether a result needs more registers than its convention has, or than `usable`.
pub(crate) fn needs_more_registers(
    layout: &DataLayout,
    target: &Subtarget,
    convention: Convention,
    result: ir::Type,
    usable: u32,
) -> bool {
    let registers = match convention {
        Convention::Kernel | Convention::Shader | Convention::Chain => return false,
        Convention::Gfx | Convention::WholeWave => 136,
        Convention::C | Convention::Other => 32,
    };
    super::types::leaf_count(result) > registers.into()
        || leaves(layout, result).iter().map(|leaf| target.registers_for(leaf.ty)).sum::<u32>()
            > registers.min(usable)
}

/// Whether a result of this convention goes through memory, in or called from `function`.
pub(crate) fn is_demoted(
    layout: &DataLayout,
    target: &Subtarget,
    function: &Function,
    convention: Convention,
    result: ir::Type,
) -> bool {
    let mut waves = numbers(function, "amdgpu-waves-per-eu");
    let requests = Requests {
        most_work_items: max_work_group_size(function),
        waves: [waves.next(), waves.next()],
        vgprs: numbers(function, "amdgpu-num-vgpr").next(),
    };
    needs_more_registers(layout, target, convention, result, target.usable_vgprs(requests))
}

/// One register of a value that is passed or returned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// The bits of the value that it holds.
    pub start: u32,
    pub ty: Type,
    /// Its type if it has to go on the stack.
    pub on_stack: Type,
}

/// How a value is cut into registers: a lane, two 16-bit lanes or 32 bits to each.
pub(crate) fn parts(target: &Subtarget, ty: Type) -> impl Iterator<Item = Part> + use<> {
    let has_halves = target.has_16_bit_instructions();
    let is_packed = ty.is_vector() && ty.lane_bits() == 16 && target.packs_halves();
    let group = if is_packed { ty.bits() } else { ty.lane_bits() };
    let starts = (0..ty.bits())
        .step_by(group as usize)
        .flat_map(move |first| (0..group).step_by(32).map(move |bit| (first, bit)));
    starts.map(move |(first, bit)| {
        let bits = (group - bit).min(32);
        let piece = match ty.element() {
            lane if lane.bits() == bits => lane,
            lane if is_packed => lane.vector(2),
            _ => Type::int(bits),
        };
        let on_stack = match bits {
            _ if is_packed => I32,
            32 => piece,
            _ if group > 16 => I32,
            1 if !ty.is_vector() => piece,
            16 if has_halves => piece,
            _ if has_halves => I16,
            _ => I32,
        };
        Part { start: first + bit, ty: piece, on_stack }
    })
}

/// Hands out argument registers, and then stack space, in order.
#[derive(Debug)]
pub(crate) struct Assigner {
    scalar_registers: u32,
    vector_registers: u32,
    /// In `amdgpu_gfx`, an `inreg` argument never takes a vector register.
    pub is_gfx: bool,
    stack_bytes: u64,
}

impl Assigner {
    pub fn new(convention: Convention) -> Self {
        let (scalar_registers, vector_registers) = match convention {
            Convention::Gfx | Convention::WholeWave => (26, 32),
            // The last vector register carries the work-item ids.
            Convention::C | Convention::Other => (30, 31),
            _ => (u32::MAX, u32::MAX),
        };
        let is_gfx = matches!(convention, Convention::Gfx | Convention::WholeWave);
        Self { scalar_registers, vector_registers, is_gfx, stack_bytes: 0 }
    }

    /// As LLVM assigns arguments when it decides on a tail call: it forgets the work-item ids.
    pub fn for_tail_call(convention: Convention) -> Self {
        Self { vector_registers: 32, ..Self::new(convention) }
    }

    /// Whether a `byval` argument is a copy on the stack, and not just a pointer.
    pub fn copies_by_value(&self) -> bool {
        // The arguments of an entry point cannot run out of registers.
        self.vector_registers <= 32 && !self.is_gfx
    }

    /// How many of a value's `count` parts get a register. The rest go on the stack.
    pub fn take_registers(&mut self, count: u32, inreg: bool) -> u32 {
        let scalar = if inreg { count.min(self.scalar_registers) } else { 0 };
        let vector = if inreg && self.is_gfx { 0 } else { (count - scalar).min(self.vector_registers) };
        self.scalar_registers -= scalar;
        self.vector_registers -= vector;
        scalar + vector
    }

    pub fn stack_bytes(&self) -> u64 {
        self.stack_bytes
    }

    /// The offset of the next stack argument.
    pub fn take_stack(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.stack_bytes.next_multiple_of(align.max(4));
        self.stack_bytes = offset.saturating_add(bytes.max(4)).min(u32::MAX.into());
        offset
    }
}
