//! The attribute on an argument that would make accesses fold, found by compiling with it.
//!
//! HIP's optimiser drops `sret` from a function that it does not inline, and nothing adds a `range`.

use bumpalo::Bump;

use super::remedy::{Position, count_folded};
use crate::checks::unit::Unit;
use crate::dag::{PRIVATE, Range};
use crate::input::ir::{Passing, Scalar, Type, ValueAttributes};
use crate::report::explanation::Attribute;
use crate::{Experiment, Experiments, Options, Result};

/// The ranges that are tried end at two to these powers, the weakest first.
const RANGE_BITS: [u32; 4] = [31, 24, 16, 8];

/// The first attribute on a parameter that folds more of `positions` than the same flags do without it.
pub(super) fn find(unit: &Unit, parameter: usize, positions: &[Position]) -> Result<Option<Attribute>> {
    let (arena, written) = (Bump::new(), unit.function.parameters[parameter]);
    let stated = written.attributes;
    // LLVM reads neither a range nor, past the entry block, an sret, so each comes with its experiment.
    let candidates: Vec<(String, ValueAttributes, Experiments)> = match written.ty {
        Type::Scalar(Scalar::Ptr(PRIVATE)) if stated.pointee.is_none() => {
            let sret = ValueAttributes { pointee: Some(arena.alloc((Passing::Sret, written.ty))), ..stated };
            [Experiments::default(), Experiment::WrittenSret.into()]
                .map(|with| ("sret".to_owned(), sret, with))
                .into()
        }
        Type::Scalar(Scalar::Int(width @ ..=64)) if stated.range.is_none() => {
            let ends = RANGE_BITS.into_iter().filter(|&bits| bits < width).map(|bits| 1_u128 << bits);
            let ranged =
                |end| ValueAttributes { range: Some(arena.alloc(Range { start: 0, end })), ..stated };
            ends.map(|end| (format!("range(i{width} 0, {end})"), ranged(end), Experiment::Ranges.into()))
                .collect()
        }
        _ => Vec::new(),
    };
    for (attribute, attributes, with) in candidates {
        let parameters = arena.alloc_slice_copy(unit.function.parameters);
        parameters[parameter].attributes = attributes;
        let mut changed = unit.function.clone();
        changed.parameters = parameters;
        let options = Options { with: unit.options.with | with, ..unit.options.clone() };
        let folded = count_folded(unit, &changed, &options, &[positions])?[0];
        if folded > 0 && folded > count_folded(unit, unit.function, &options, &[positions])?[0] {
            let argument = format!("%{}", unit.body.parameter_names[parameter]);
            return Ok(Some(Attribute {
                argument,
                attribute,
                with: with.without(unit.options.experiments()),
                folded,
            }));
        }
    }
    Ok(None)
}
