//! The selector's rules, in words and for one target.

use crate::codegen::select::Reason;
use crate::target::{Form, Subtarget};

pub(super) fn rule(reason: Reason, form: Form, target: &Subtarget) -> String {
    let name = match form {
        Form::Mubuf => "MUBUF",
        Form::Scratch => "flat scratch",
    };
    let (on, immediates) = (format!("On {}, {name}", target.cpu), target.immediates(form));
    let check = format!("{on} range-checks the base register alone");
    let limits = format!("{on} takes immediates from {} to {}", immediates.start(), immediates.end());
    match reason {
        Reason::BaseMayBeNegative if form == Form::Scratch => format!(
            "{check}, so the add must be nuw, the offset negative, or the base's sign bit known to be zero."
        ),
        Reason::BaseMayBeNegative => format!("{check}, so an offset folds only if the base's sign bit is known to be zero."),
        Reason::BaseNonNegative => format!("{check}, and the base's sign bit is known to be zero."),
        Reason::NoUnsignedWrap => format!("{check}. The add cannot wrap, so the base is no larger than the address."),
        Reason::SmallNegativeOffset => {
            format!("{check}. With a small negative offset, only a non-negative base gives a valid address.")
        }
        Reason::SignCheckRemoved => {
            format!("{check}, and this base may be negative. It folds only under --no-sign-check, which is wrong code.")
        }
        Reason::NoRangeCheck => format!("{on} accepts a negative base, so its bits do not matter."),
        Reason::OffsetOutOfRange => format!("{limits}, and cannot encode this offset."),
        Reason::SplitOffset => format!("{limits}, so it holds part of the offset, and an add makes up the rest."),
        Reason::ConstantAddress => "The address is a constant, whose low bits go in the immediate.".to_owned(),
        Reason::NullPointer => "The address is the private null pointer, -1, which is never split.".to_owned(),
        Reason::StackPointer => format!("{on} takes the stack pointer as a scalar offset, which is not range-checked."),
        Reason::NoOffset => "The address is not a base plus a constant.".to_owned(),
        Reason::OrMayOverlap => {
            "An or counts as an add only if it is disjoint, or the constant's bits are known to be zero in the base."
                .to_owned()
        }
    }
}
