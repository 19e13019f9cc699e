//! The selector's rules, in words and for one target.

use crate::codegen::select::Reason;
use crate::dag::PRIVATE;
use crate::targets::{Feature, Form, Subtarget};

pub(super) fn rule(reason: Reason, form: Form, space: u32, target: &Subtarget) -> String {
    let name = match form {
        Form::Mubuf => "MUBUF",
        Form::Scratch => "flat scratch",
        Form::Ds => "a DS instruction",
        Form::Ds2 => "a two-address DS instruction",
        Form::Global | Form::GlobalSaddr => "a global instruction",
        Form::Flat | Form::FlatSaddr => "a flat instruction",
        Form::Smem => "a scalar load",
    };
    let (on, immediates) = (format!("On {}, {name}", target.cpu), target.immediates(form));
    let check = format!("{on} range-checks the base register alone");
    let limits = format!("{on} takes immediates from {} to {}", immediates.start(), immediates.end());
    let apertures = format!("{on} chooses between LDS, private and global memory by its base alone");
    match reason {
        Reason::OffsetFits => format!("{limits}, and this offset is one of them."),
        Reason::InBounds => format!("{apertures}. The step is inbounds, so the base is in the same memory as the address."),
        Reason::NotInBounds => format!("{apertures}, so an offset folds only if its step is inbounds."),
        Reason::OffsetMayWrap => format!("{on} adds its immediate without wrapping at 32 bits, so it cannot take the constant of a 32-bit sum that may wrap."),
        Reason::NoImmediate if target.has(Feature::FLAT_OFFSET_BUG) => format!("{on} ignores its immediate when it reaches global memory, so LLVM never uses one."),
        Reason::NoImmediate if form == Form::Smem => format!("{on} takes an offset register or an immediate, and not both."),
        Reason::NoImmediate => format!("{on} has no immediate."),
        Reason::NoUnsignedWrap if space != PRIVATE => format!("{on} adds its immediate without wrapping at 32 bits, and this sum cannot wrap."),
        Reason::SignCheckRemoved if space != PRIVATE => "This offset folds only because a check of the base is switched off, which may be wrong code.".to_owned(),
        Reason::OffsetOutOfRange if form == Form::Ds2 => format!("{on} counts its offsets in halves of the access, from 0 to 255, and cannot encode this one."),
        Reason::OffsetOutOfRange if form == Form::Smem && *immediates.start() < 0 => format!("{limits}, and a negative one only beside a larger scalar offset. It cannot encode this offset."),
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
            format!("{check}, and this base may be negative. It folds only under --no-sign-check, which may be wrong code.")
        }
        Reason::Nuw => format!("{check}. The add cannot wrap, and --with nuw trusts that, as LLVM does for flat scratch."),
        Reason::Inbounds if form == Form::Flat => format!("{apertures}. The base lies in the object that is accessed, which --with inbounds keeps track of."),
        Reason::Inbounds => format!("{check}. The base lies in an object, which --with inbounds takes to be below 2^31."),
        Reason::Neighbours => format!("{check}. Every run also accesses the base, or just below it, which --with neighbours takes to be valid."),
        Reason::XorSplit => "Some bits of an xor's constant overlap nothing, so --with xor-split adds them as the immediate.".to_owned(),
        Reason::ConstantSplit => "A constant inside the address can be added last, so --with constant-split makes it the immediate.".to_owned(),
        Reason::LdsAddress => "Dynamic LDS starts where the kernel's other LDS ends, so --with lds-address adds that place as the immediate.".to_owned(),
        Reason::SharedBase => format!("{on} cannot encode the whole offset. --with shared-base adds a round part of it first, which nearby accesses share."),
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
