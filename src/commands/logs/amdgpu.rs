//! AMDGPU's nodes and intrinsics that no core opcode can express: inputs, other lanes, divergent branches and buffers.

use super::arithmetic::blended;
use super::encode::{Encoder, Results, one};
use super::unknowns::{Kind, Pin};
use super::value::{Lane, Lanes, pieces, recut};
use crate::dag::{I1, I32, Type};
use crate::syntax::log::Node;
use crate::targets::Architecture;

/// Unknown functions with two names.
const RENAMED: [[&str; 2]; 7] = [
    ["end.cf", "SI_END_CF"],
    ["if.break", "SI_IF_BREAK"],
    ["rcp", "RCP"],
    ["rsq", "RSQ"],
    ["fract", "FRACT"],
    ["fmul.legacy", "FMUL_LEGACY"],
    ["sffbh", "FFBH_I32"],
];

/// The intrinsics that take their value from another lane, a word at a time.
const ACROSS_LANES: [&str; 2] = ["readfirstlane", "readlane"];

const WORK_ITEM_BITS: u32 = 10;

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn amdgpu(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        if self.world.architecture != Architecture::AMDGPU {
            return None;
        }
        let name = node.operation.trim_start_matches("llvm.amdgcn.").trim_start_matches("AMDGPUISD::");
        let (ty, terms) = (node.types[0], self.world.unknowns.terms);
        let types: Vec<_> = node.types.iter().copied().filter(|ty| ty.bits() > 0).collect();
        let words = |x: &[Lanes<'t>]| Vec::from_iter(x.iter().flat_map(|lanes| pieces(lanes, 32)));
        if let Some([function, _]) = RENAMED.iter().find(|names| names.contains(&name)) {
            return Some(self.call(node, function, words(x), &types, Kind::Doubted));
        }
        let scalars: Vec<_> = x.iter().map(|it| it[0]).collect();
        match (name, &scalars[..]) {
            (_, []) if is_input(name) && ty.is_word() => {
                // The work group's size bounds an id more tightly than the graph asserts.
                let kind = if name.starts_with("workitem") { Kind::Doubted } else { Kind::Result };
                let input = self.input(node.operation, terms.constant(0, ty.bits()), kind);
                if name.starts_with("workitem") {
                    self.assume(input.bits, Pin::zeros(u128::MAX << WORK_ITEM_BITS));
                }
                one([input].into())
            }
            (_, [_, ..]) if ACROSS_LANES.contains(&name) => {
                let each = pieces(&x[0], 32).into_iter().map(|word| {
                    let arguments = [&[word.moved(|bits| bits.resized(32))], &scalars[1..]].concat();
                    let result = self.result(node.operation, name.to_owned(), &arguments, 32, Kind::Result);
                    result.loose_if(terms.truth(word.is_undef()))
                });
                one(recut(&each.collect::<Vec<_>>(), ty)?)
            }
            ("ballot", &[truth]) => Some(self.ballot(truth, ty)),
            ("SETCC", [_, _]) => Some(
                self.ballot(self.comparison(node, self.graph.ty(self.graph.values(node).next()?), x)?[0], ty),
            ),
            ("if" | "else" | "loop" | "IF" | "ELSE" | "LOOP", [_]) => {
                self.divergent_branch(node, name, words(x))
            }
            ("AtomicCmpSwap" | "AtomicCmpSwapWithSuccess" | "ATOMIC_CMP_SWAP", _) => self.exchange(node, x),
            _ => self.buffer(node, name, x),
        }
    }

    /// The lanes of the wave in which something holds. That of `true` is the register `$exec`.
    pub(super) fn ballot(&mut self, truth: Lane<'t>, ty: Type) -> Results<'t> {
        let width = ty.bits().clamp(1, 64);
        let mask = self.result("llvm.amdgcn.ballot", "ballot".to_owned(), &[truth], width, Kind::Doubted);
        [Lanes::from([mask])].into_iter().collect()
    }

    /// The intrinsic says whether to go on, and the node that replaces it branches if not.
    fn divergent_branch(
        &mut self,
        node: &'g Node<'g>,
        name: &str,
        words: Vec<Lane<'t>>,
    ) -> Option<Results<'t>> {
        let mask = node.types.iter().copied().filter(|ty| ty.bits() > 1);
        let types = Vec::from_iter([I1].into_iter().chain(mask));
        let mut results = self.call_strictly(node, &name.to_ascii_lowercase(), words, &types);
        if let Some(target) = self.graph.leaf(node, |it| it == "BasicBlock") {
            let goes_on = results.remove(0)[0];
            self.out.branches.push((Lane { bits: !goes_on.bits, ..goes_on }, target.detail, None));
        }
        Some(results)
    }

    fn exchange(&mut self, node: &Node, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (address, expected, new) = match x {
            [address, expected, new] => (address[0], expected[0], new[0]),
            [address, pair] => (address[0], *pair.get(1)?, pair[0]),
            _ => return None,
        };
        let mut results =
            self.call_strictly(node, "exchange", vec![address, expected, new], &node.types[..1]);
        let found = *results.first()?.first().filter(|it| it.width() == expected.width())?;
        if node.operation.ends_with("WithSuccess") {
            results.push(self.booleans(
                &[blended(found.bits.equals(expected.bits), &[found, expected])],
                *node.types.get(1).filter(|ty| ty.is_word())?,
            ));
        }
        Some(results)
    }

    /// A buffer access is a function of its data, its resource, its index and the sum of its offsets.
    fn buffer(&mut self, node: &Node, name: &str, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let terms = self.world.unknowns.terms;
        let zero = Lanes::from([Lane::exact(terms.constant(0, 32))]);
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
        let sum = blended(offsets.iter().fold(zero[0].bits, |sum, it| sum + it.bits), &offsets);
        let size = node.detail.split_once("(s").and_then(|it| it.1.split(')').next()?.parse::<u32>().ok());
        let narrow = size.filter(|&bits| matches!(bits, 8 | 16)).map(Type::int);
        let data = data.iter().map(|it| narrow.and_then(|ty| recut(it, ty)).unwrap_or(it.clone()));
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

/// Whether an intrinsic reads what a kernel is given in a register.
fn is_input(name: &str) -> bool {
    ["workitem.id.", "workgroup.id.", "dispatch.id"].iter().any(|start| name.starts_with(start))
        || name.ends_with(".ptr")
}
