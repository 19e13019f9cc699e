//! What the IR promises and LLVM's DAG forgets, such as assumes and `inbounds`. Only the copy of a graph that is made
//! for the experiments keeps these promises.

use super::machine::Step;
use super::{Datum, Machine};
use crate::dag::{BUFFER_RESOURCE, Dag, FLAT, Flags, NodeId};
use crate::lowering::{Promise, Promised};
use crate::targets::{Subtarget, is_segment};

impl Machine<'_> {
    /// Makes the latest block's behaviour undefined if it breaks a promise, or might with other arbitrary bits.
    /// An access promises that its first and its last byte are in one object.
    pub(super) fn check_promises(&mut self, dag: &Dag, promises: &[Promise]) {
        let broken = promises.iter().find(|&&Promise { subject, kind, .. }| {
            let datum = &self[subject];
            let holds = match kind {
                Promised::Defined => return datum.is_poison(0, dag.ty(subject).bits()),
                Promised::True => datum.word() == Some(1),
                Promised::Dereferenceable => datum.word().is_some_and(|pointer| pointer >> 31 == 0),
                Promised::Given(given) => datum.word().is_some_and(|bits| given.admits(bits)),
            };
            !(holds && datum.is_exact())
        });
        let straddles = |&id: &NodeId| {
            dag[id].memory().zip(dag[id].address()).is_some_and(|(memory, address)| {
                let (first, ty) = (self[address].low(), dag.ty(address));
                let last = first.wrapping_add(u64::from(memory.ty.bytes()) - 1) & ty.mask();
                (memory.space == FLAT || is_segment(memory.space))
                    && (first ^ last) >> if ty.bits() == 64 { 32 } else { 31 } != 0
            })
        };
        let straddling = dag.ids().filter(|_| dag.keeps_inbounds).find(straddles).map(|id| id.result(0));
        self.undefined_at = self.undefined_at.or(broken.map(|promise| promise.subject)).or(straddling);
    }

    /// Whether the latest block's accesses are aligned, and inside their memory. A volatile one may be meant not to be.
    pub fn accesses_are_valid(&self, dag: &Dag, target: &Subtarget) -> bool {
        let accesses = dag.ids().filter_map(|id| dag[id].memory().zip(dag[id].address()));
        accesses
            .filter(|&(memory, address)| {
                memory.space != BUFFER_RESOURCE && !memory.volatile && !dag.is_undef(address)
            })
            .all(|(memory, address)| {
                self.word(address).is_some_and(|bits| target.can_hold(memory, bits, dag.ty(address).bits()))
            })
    }

    /// Whether the pointer and the result of an `inbounds` addition may fail to lie in one object.
    ///
    /// An object of private memory or LDS lies below 2^31. A 64-bit one lies in one aperture, and any
    /// 4 GiB may be an aperture.
    pub(super) fn leaves_object(&self, sum: &Datum, step: &Step) -> bool {
        let (node, ty) = (step.node, step.dag.ty(step.value));
        let is_inbounds = node.flags().contains(Flags::INBOUNDS) && ty.is_word();
        let (true, &[pointer, _]) = (is_inbounds, node.operands()) else { return false };
        let (start, end) = (self[pointer].low(), sum.low());
        let is_apart =
            if ty.bits() == 64 { (start ^ end) >> 32 != 0 } else { (start | end) >> (ty.bits() - 1) != 0 };
        start != end && is_apart || !sum.is_exact()
    }
}
