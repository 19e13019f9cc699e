//! AMDGPU's nodes and intrinsics that no core opcode can express: inputs, other lanes, divergent branches and buffers.

use super::arithmetic::derived_from;
use super::encode::{Encoder, Results, one};
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use crate::dag::{I1, I32, Type};
use crate::semantics::meanings::bare_name;
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces};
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
        let mut results = self.call_strictly(node, name, words, &types);
        if let Some(target) = self.graph.branch_target(node) {
            let goes_on = results.remove(0)[0];
            self.out.branches.push((Lane { bits: !goes_on.bits, ..goes_on }, target, None));
        }
        Some(results)
    }

    pub(super) fn compare_and_swap(&mut self, node: &Node, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (address, expected, new) = match x {
            [address, expected, new] => (address[0], expected[0], new[0]),
            [address, pair] => (address[0], *pair.get(1)?, pair[0]),
            _ => return None,
        };
        let mut results =
            self.call_strictly(node, "exchange", vec![address, expected, new], &node.types[..1]);
        let found = *results.first()?.first().filter(|it| it.width() == expected.width())?;
        if node.operation.ends_with("WithSuccess") {
            let succeeds = derived_from(found.bits.equals(expected.bits), &[found, expected]);
            results.push(self.booleans(&[succeeds], *node.types.get(1).filter(|ty| ty.is_word())?));
        }
        Some(results)
    }

    /// A buffer access is a function of its data, its resource, its index and the sum of its offsets.
    pub(super) fn buffer(&mut self, node: &Node, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let name = bare_name(node.operation).trim_start_matches("llvm.amdgcn.");
        let zero = Lanes::from([Lane::exact(self.terms.constant(0, 32))]);
        let (function, data, resource, index, offsets) =
            match (name.split_once("buffer."), name.split_once("BUFFER_"), x) {
                (Some(("s.", "load")), _, [resource, offset, _])
                | (_, Some(("S", "LOAD")), [resource, offset, _]) => {
                    ("scalar load".to_owned(), &[][..], resource, &zero, vec![offset])
                }
                (Some(("raw." | "raw.ptr.", kind)), _, [data @ .., resource, vector, scalar, _]) => {
                    (kind.to_owned(), data, resource, &zero, vec![vector, scalar])
                }
                (
                    Some(("struct." | "struct.ptr.", kind)),
                    _,
                    [data @ .., resource, index, vector, scalar, _],
                ) => (kind.to_owned(), data, resource, index, vec![vector, scalar]),
                (_, Some(("", kind)), [data @ .., resource, index, vector, scalar, immediate, _, _]) => {
                    let kind = kind.to_ascii_lowercase().replace('_', ".");
                    let is_size = |end: &&str| ["byte", "ubyte", "short", "ushort", "d16"].contains(end);
                    let plain = kind.rsplit_once('.').filter(|it| is_size(&it.1)).map_or(&*kind, |it| it.0);
                    (plain.to_owned(), data, resource, index, vec![vector, scalar, immediate])
                }
                _ => return None,
            };
        let offsets: Vec<_> = offsets.iter().map(|it| it[0].moved(|bits| bits.resized(32))).collect();
        let sum = derived_from(offsets.iter().fold(zero[0].bits, |sum, it| sum + it.bits), &offsets);
        let size = node.detail.split_once("(s").and_then(|it| it.1.split(')').next()?.parse::<u32>().ok());
        let narrow = size.filter(|&bits| matches!(bits, 8 | 16)).map(Type::int);
        let data = data.iter().map(|it| narrow.and_then(|ty| low_bits(it, ty)).unwrap_or(it.clone()));
        let mut arguments =
            Vec::from_iter(data.chain([resource.clone(), index.clone()]).flat_map(|it| pieces(&it, 32)));
        arguments.push(sum);
        let ty = node.types[0];
        let (Some(narrow), I32) = (narrow, ty) else {
            let types = &node.types[..usize::from(ty.bits() > 0)];
            // A format may leave bits of its data unused.
            return Some(match function.contains("format") {
                true => self.call(node, &function, arguments, types, Kind::Result),
                false => self.call_strictly(node, &function, arguments, types),
            });
        };
        let loaded = self.call(node, &function, arguments, &[narrow], Kind::Result)[0][0];
        let is_signed = name.ends_with("_BYTE") || name.ends_with("_SHORT");
        one([loaded.moved(|bits| if is_signed { bits.sign_resized(32) } else { bits.resized(32) })].into())
    }
}
