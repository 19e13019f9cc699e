//! The attribute on an argument that would make accesses fold, found by selecting again as if it were there.
//!
//! HIP's optimiser drops `sret` from a function that it does not inline, and nothing adds a `range`.

use crate::codegen::pipeline::{Supposed, Trials};
use crate::dag::PRIVATE;
use crate::driver::Unit;
use crate::report::explanation::Attribute;
use crate::syntax::ir::{Convention, Scalar, Type};
use crate::{Experiment, Experiments};

/// Each range that is tried is from 0 to 2^N for one of these N. The widest comes first.
const RANGE_BITS: [u32; 4] = [31, 24, 16, 8];

/// The first attribute for `parameter` that folds more of `accesses` than the experiment it needs folds alone.
pub(super) fn find(unit: &Unit, trials: &Trials, parameter: usize, accesses: &[usize]) -> Option<Attribute> {
    let (written, base) = (unit.function.parameters[parameter], unit.options.experiments());
    let (stated, is_kernel) = (written.attributes, unit.function.convention == Convention::Kernel);
    // LLVM reads neither a range nor, past the entry block, an sret, so each comes with its experiment.
    let candidates: Vec<(String, Supposed, Experiments)> = match written.ty {
        Type::Scalar(Scalar::Ptr(PRIVATE)) if stated.pointee.is_none() && !is_kernel => {
            [Experiments::default(), Experiment::WrittenSret.into()]
                .map(|with| ("sret".to_owned(), Supposed::Sret { parameter }, with))
                .into()
        }
        Type::Scalar(Scalar::Int(width @ ..=64)) if stated.range.is_none() => {
            let ranged = |bits| {
                let attribute = format!("range(i{width} 0, {})", 1_u64 << bits);
                (attribute, Supposed::Range { parameter, bits }, Experiment::Ranges.into())
            };
            RANGE_BITS.into_iter().filter(|&bits| bits < width).map(ranged).collect()
        }
        _ => Vec::new(),
    };
    candidates.into_iter().find_map(|(attribute, supposed, with)| {
        let folded = trials.folded_supposing(Some(supposed), base | with, accesses);
        (folded > trials.folded(base | with, accesses)).then(|| {
            let argument = format!("%{}", unit.body.parameter_names[parameter]);
            Attribute { argument, attribute, with: with.without(base), folded }
        })
    })
}
