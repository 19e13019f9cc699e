//! The combiner: the rewrites that decide an address or an access.
//!
//! Each is a small named rule. They are tried in LLVM's order, on users before operands, because a
//! rule can use a fact that a later rewrite of its operand loses.

mod access;
mod add;
mod cast;
mod choice;
mod demanded;
mod divide;
mod effects;
mod logic;
mod merge;
mod multiply;
mod pattern;
mod reassociate;
mod redundant;
mod shift;
#[cfg(test)]
mod tests;
mod worklist;

use pattern::Op;
pub(crate) use worklist::{Combiner, Phase};

use crate::dag::{Opcode, Value};

/// Gives a node's replacement, or the node itself after changing the graph in some other way.
type Rule = fn(&mut Combiner, &Op) -> Option<Value>;

/// The rules for an integer of at most 64 bits, in the order that they are tried.
fn rules(opcode: Opcode) -> &'static [Rule] {
    use Opcode::*;
    match opcode {
        Add => &[
            add::absorb_into_constant_difference,
            add::absorb_constant_of_or,
            choice::push_into_constant_arms,
            reassociate::sum,
            add::cancel_difference,
            demanded::simplify,
            add::hoist_constant_of_difference,
            add::fold_into_product,
            add::to_disjoint_or,
            reassociate::group_uniform_operands,
        ],
        Sub => &[
            add::subtract_constant,
            add::cancel_sum,
            add::hoist_constant_of_operand,
            choice::push_into_constant_arms,
        ],
        Mul => &[
            multiply::by_power_of_two,
            choice::push_into_constant_arms,
            multiply::hoist_shift,
            multiply::distribute_over_constant,
            reassociate::constants,
            demanded::simplify,
            multiply::to_24_bits,
        ],
        MulHU => &[demanded::simplify, multiply::to_24_bits],
        MulU24 | MulI24 | MulHiU24 | MulHiI24 => &[multiply::narrow_24_bit_operands],
        UDiv => &[divide::trivially, divide::by_power_of_two, divide::by_multiplying],
        URem => &[divide::trivially, divide::by_power_of_two, divide::remainder_from_quotient],
        SDiv | SRem => &[divide::trivially, divide::to_unsigned],
        And => &[
            logic::absorb_operand,
            choice::push_into_constant_arms,
            reassociate::constants,
            logic::hoist_common_operation,
            demanded::simplify,
        ],
        Or => &[
            logic::absorb_operand,
            choice::push_into_constant_arms,
            logic::merge_masks,
            reassociate::constants,
            logic::move_constant_inside_mask,
            logic::hoist_common_operation,
            demanded::simplify,
            add::treat_or_as_sum,
            logic::mark_disjoint,
        ],
        Xor => &[
            logic::absorb_operand,
            choice::push_into_constant_arms,
            reassociate::constants,
            add::to_disjoint_or,
            logic::hoist_common_operation,
            demanded::simplify,
            reassociate::group_uniform_operands,
        ],
        Shl => &[
            choice::push_into_constant_arms,
            shift::merge_shifts,
            shift::opposite_shifts_to_mask,
            shift::distribute_over_constant,
            shift::into_product,
            shift::commute_with_logic,
            demanded::simplify,
        ],
        Srl => &[
            choice::push_into_constant_arms,
            shift::merge_shifts,
            shift::opposite_shifts_to_mask,
            demanded::simplify,
            shift::commute_with_logic,
        ],
        Sra => &[
            choice::push_into_constant_arms,
            shift::merge_shifts,
            demanded::simplify,
            shift::to_logical,
            shift::commute_with_logic,
        ],
        UMin | UMax | SMin | SMax => {
            &[logic::absorb_operand, reassociate::constants, demanded::simplify, choice::to_three_operands]
        }
        Select => &[choice::hoist_common_operation, choice::merge_nested, choice::to_min_or_max],
        Truncate => &[cast::take_low_piece, demanded::simplify, cast::narrow_operation],
        SignExtend => &[cast::truncation_to_extension_in_register, cast::to_zero_extension],
        ZeroExtend | AnyExtend => &[cast::truncation_to_mask],
        SignExtendInReg => &[cast::drop_needless_extension, demanded::simplify],
        AssertZext | AssertSext => &[cast::merge_assertions],
        BfeU32 | BfeI32 => &[cast::expand_bit_field],
        Abs => &[cast::drop_needless_abs],
        Freeze => &[cast::push_freeze_down],
        _ => &[],
    }
}
