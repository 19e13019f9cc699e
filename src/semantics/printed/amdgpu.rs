//! AMDGPU's nodes and intrinsics that no core opcode can express: inputs, other lanes and divergent branches.

use super::arithmetic::derived_from;
use super::effects::Call;
use super::encode::{Encoder, Results, one};
use super::events::Conduct;
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use crate::dag::{I1, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces};
use crate::semantics::terms::meaning::population;
use crate::syntax::log::Node;

const WORK_ITEM_BITS: u32 = 10;

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn kernel_input(&mut self, node: &Node, kind: Kind) -> Option<Lane<'t>> {
        let ty = Some(node.types[0]).filter(|ty| ty.is_word() && self.operands(node).is_empty())?;
        Some(self.input(node.operation, self.terms.constant(0, ty.bits()), kind))
    }

    pub(super) fn work_item_id(&mut self, node: &Node) -> Option<Results<'t>> {
        // LLVM bounds an id by the work group's size, which is tighter than what the graph asserts.
        let id = self.kernel_input(node, Kind::HiddenFacts)?;
        self.assume(id.bits, AssumedBits::zeros(u128::MAX << WORK_ITEM_BITS));
        one([id].into())
    }

    /// `mbcnt`: how many of the lanes below this one are in one half of a mask, plus a number.
    pub(super) fn count_of_lower_lanes(&mut self, is_high: bool, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let [mask, addend] = [x.first()?[0], x.get(1)?[0]];
        (x.len() == 2 && mask.width() == 32 && addend.width() == 32).then_some(())?;
        // LLVM knows the size of the wave.
        let label = "the lane's place in its wave";
        let lane = self.world.unknowns.apply(Kind::HiddenFacts, label, label.to_owned(), &[], 6).resized(64);
        let lower = (lane.like(1).shifted_left(lane) - lane.like(1)).field(if is_high { 32 } else { 0 }, 32);
        one([derived_from(population(mask.bits & lower) + addend.bits, &[mask, addend])].into())
    }

    pub(super) fn across_lanes(&mut self, name: &str, node: &Node, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (value, others) = x.split_first()?;
        let each = pieces(value, 32).into_iter().map(|word| {
            let arguments =
                [word.moved(|bits| bits.resized(32))].into_iter().chain(others.iter().map(|it| it[0]));
            let result =
                self.result(node.operation, name.to_owned(), &Vec::from_iter(arguments), 32, Kind::Result);
            result.arbitrary_if(word.bits.terms.truth(word.is_undef()))
        });
        one(low_bits(&each.collect::<Vec<_>>(), node.types[0])?)
    }

    /// The mask of the wave's lanes in which `truth` holds. The register `$exec` is the ballot of `true`.
    pub(super) fn ballot(&mut self, truth: Lane<'t>, ty: Type) -> Results<'t> {
        let width = ty.bits().clamp(1, 64);
        let mask = self.result("llvm.amdgcn.ballot", "ballot".to_owned(), &[truth], width, Kind::HiddenFacts);
        Results::from_iter([[mask].into()])
    }

    /// `if`, `else` or `loop`. The intrinsic gives a flag that says whether to fall through. The target node that
    /// replaces it has no such result, and branches if the flag is false.
    pub(super) fn divergent_branch(
        &mut self,
        node: &'g Node<'g>,
        name: &str,
        words: Vec<Lane<'t>>,
    ) -> Option<Results<'t>> {
        let mask = node.types.iter().copied().filter(|ty| ty.bits() > 1);
        let types = Vec::from_iter([I1].into_iter().chain(mask));
        let mut results = self
            .call(node, Call { function: name, arguments: words, types: &types, conduct: Conduct::Strict });
        if let Some(target) = self.graph.branch_target(node) {
            let goes_on = results.remove(0)[0];
            self.out.branches.push((Lane { bits: !goes_on.bits, ..goes_on }, target, None));
        }
        Some(results)
    }
}
