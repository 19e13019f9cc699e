//! The calling conventions: where arguments go, and when a return does not fit in registers.

use super::types::leaves;
use crate::input::ir::{self, Convention, DataLayout, Function};
use crate::target::Subtarget;

/// The largest work group, and the default bound.
const MOST_WORK_ITEMS: u32 = 1024;

/// The numbers of an attribute such as `"amdgpu-flat-work-group-size"="1,256"`.
pub(super) fn numbers<'a>(function: &Function<'a>, key: &str) -> impl Iterator<Item = u32> + use<'a> {
    function
        .attribute(key)
        .into_iter()
        .flat_map(|list| list.split(','))
        .map_while(|number| number.trim().parse().ok())
}

pub(super) fn max_work_group_size(function: &Function) -> u32 {
    let mut bounds = numbers(function, "amdgpu-flat-work-group-size");
    match (bounds.next(), bounds.next()) {
        (Some(least @ 1..), Some(most)) if least <= most && most <= MOST_WORK_ITEMS => most,
        _ => MOST_WORK_ITEMS,
    }
}

/// Whether a result of this convention goes through memory, in or called from `function`.
pub(super) fn is_demoted(
    layout: &DataLayout,
    target: &Subtarget,
    function: &Function,
    convention: Convention,
    result: ir::Type,
) -> bool {
    let registers = match convention {
        Convention::Kernel | Convention::Shader | Convention::Chain => return false,
        Convention::Gfx | Convention::WholeWave => 136,
        Convention::C | Convention::Other => 32,
    };
    if super::types::leaf_count(result) > registers.into() {
        return true;
    }
    let needed: u32 = leaves(layout, result).iter().map(|leaf| target.registers_for(leaf.ty)).sum();
    let usable = || {
        let min_waves = numbers(function, "amdgpu-waves-per-eu").next().unwrap_or(1);
        let budget = target.usable_vgprs(max_work_group_size(function), min_waves);
        numbers(function, "amdgpu-num-vgpr")
            .find(|&asked| asked > 0)
            .map_or(budget, |asked| asked.min(budget))
    };
    needed > registers || needed > 16 && needed > usable()
}

/// Hands out argument registers, and then stack space, in order.
#[derive(Debug)]
pub(super) struct Assigner {
    scalar_registers: u32,
    vector_registers: u32,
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
        Self { scalar_registers, vector_registers, stack_bytes: 0 }
    }

    /// Whether arguments can run out of registers, which those of entry points cannot.
    pub fn is_limited(&self) -> bool {
        self.vector_registers <= 32
    }

    /// How many of a value's `count` parts get a register. The rest go on the stack.
    pub fn take_registers(&mut self, count: u32, inreg: bool) -> u32 {
        let scalar = if inreg { count.min(self.scalar_registers) } else { 0 };
        let vector = (count - scalar).min(self.vector_registers);
        self.scalar_registers -= scalar;
        self.vector_registers -= vector;
        scalar + vector
    }

    /// The offset of the next stack argument.
    pub fn take_stack(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.stack_bytes.next_multiple_of(align.max(4));
        self.stack_bytes = offset.saturating_add(bytes.max(4)).min(u32::MAX.into());
        offset
    }
}
