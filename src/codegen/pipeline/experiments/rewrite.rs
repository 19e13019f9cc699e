//! An address that an experiment offers in place of an access's own, and when the selector takes it.

use crate::codegen::pipeline::{BlockValue, Compiled};
use crate::codegen::select::{Addressing, Reason, Selected, Selector};
use crate::dag::Value;
use crate::known_bits::Analysis;
use crate::lowering::Facts;
use crate::support::bits::Word;
use crate::support::experiment::{Experiment, Experiments};

/// The experiments that rewrite addresses, each with the reason that it gives an access.
pub(super) const REWRITERS: [(Experiment, Reason); 3] = [
    (Experiment::XorSplit, Reason::XorSplit),
    (Experiment::ConstantSplit, Reason::ConstantSplit),
    (Experiment::LdsAddress, Reason::LdsAddress),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rewrite {
    /// The experiments that it needs.
    pub with: Experiments,
    pub address: Value,
    /// The constant that the address now adds last.
    pub constant: i64,
    /// A sum that must not wrap for the two addresses to be equal.
    pub narrow_sum: Option<NarrowSum>,
}

/// `rest + constant`, which is then extended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NarrowSum {
    pub rest: BlockValue,
    pub constant: i64,
    pub is_signed: bool,
}

impl NarrowSum {
    fn cannot_wrap(self, compiled: &Compiled, analysis: &mut Analysis) -> bool {
        let Facts { known, sign_bits } =
            Facts::of(analysis, &compiled.blocks[self.rest.block].block.dag, self.rest.value);
        let signed = |bits: u64| i128::from(bits.sext_from(known.width, 64) as i64);
        let (half, reach) = (1_i128 << (known.width - 1), 1_i128 << (known.width - sign_bits));
        let (bounds, allowed) = match self.is_signed {
            true => (
                [signed(known.signed_min()).max(-reach), signed(known.signed_max()).min(reach - 1)],
                -half..half,
            ),
            false => ([known.min().into(), known.max().into()], 0..2 * half),
        };
        bounds.iter().all(|bound| allowed.contains(&(bound + i128::from(self.constant))))
    }
}

impl Rewrite {
    /// The access at this address, if the selector may take that and the instruction then holds the constant.
    pub fn select(&self, compiled: &Compiled, own: Selected, selector: &mut Selector) -> Option<Selected> {
        selector.with.includes(self.with).then_some(())?;
        let is_sound = self.narrow_sum.is_none_or(|sum| sum.cannot_wrap(compiled, selector.analysis));
        (is_sound || !selector.sign_check).then_some(())?;

        let other = selector.select_at(own.node, self.address);
        let Addressing { imm, remainder, reason, .. } = other.addressing;
        let takes_all = imm == self.constant + selector.dag.place_of_piece(&selector.dag[own.node]);
        let is_better = match takes_all {
            true => self.with.has(Experiment::LdsAddress) || imm != 0 && imm != own.addressing.imm,
            // The prover asks about a missed fold even if an add would remain.
            false => !is_sound && imm != 0 && remainder != 0,
        };
        let reason = match is_sound && reason != Reason::SignCheckRemoved {
            true => REWRITERS.into_iter().find(|&(experiment, _)| self.with.has(experiment))?.1,
            false => Reason::SignCheckRemoved,
        };
        is_better.then_some(Selected { addressing: Addressing { reason, ..other.addressing }, ..other })
    }
}
