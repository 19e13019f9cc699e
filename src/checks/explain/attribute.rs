//! The attribute on an argument that would make accesses fold, found by compiling with it.
//!
//! HIP's optimiser drops `sret` from a function that it does not inline, and nothing adds a `range`.

use bumpalo::Bump;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::remedy::{Outcome, Position};
use crate::checks::unit::Unit;
use crate::dag::{PRIVATE, Range};
use crate::input::ir::{Passing, Scalar, Type, ValueAttributes};
use crate::report::explanation::Attribute;
use crate::{Experiment, Experiments, Options, Result};

/// The ranges that are tried end at two to these powers, the weakest first.
const RANGE_BITS: [u32; 4] = [31, 24, 16, 8];

/// What each candidate has done for each parameter, since many groups may lose their bit in one.
pub(super) type Tried = HashMap<(usize, usize), Outcome>;

/// The first attribute on a parameter that folds more of `positions` than `without` says that the same experiments do alone.
pub(super) fn find(
    unit: &Unit,
    parameter: usize,
    positions: &[Position],
    without: impl Fn(Experiments) -> usize,
    tried: &mut Tried,
) -> Result<Option<Attribute>> {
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
    for (candidate, (attribute, attributes, with)) in candidates.into_iter().enumerate() {
        let outcome = match tried.entry((parameter, candidate)) {
            Entry::Occupied(earlier) => earlier.into_mut(),
            Entry::Vacant(place) => {
                let parameters = arena.alloc_slice_copy(unit.function.parameters);
                parameters[parameter].attributes = attributes;
                let mut changed = unit.function.clone();
                changed.parameters = parameters;
                let options = Options { with: unit.options.with | with, ..unit.options.clone() };
                place.insert(Outcome::of(unit, &changed, &options)?)
            }
        };
        let folded = outcome.folded(positions);
        if folded > 0 && folded > without(with) {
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
