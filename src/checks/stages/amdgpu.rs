//! AMDGPU's nodes and intrinsics that have no opcode, and those that legalisation renames.

use super::arithmetic::{blended, compute};
use super::encode::{Encoder, Results, one};
use super::graph::Node;
use super::unknowns::{Kind, Pin};
use super::value::{Lane, Lanes, pieces, recut};
use crate::checks::symbolic::term::Term;
use crate::dag::{Attr, Flags, I1, I32, Opcode, Type};

/// The intrinsics that become a node with the same operands.
const OPCODES: [(&str, Opcode); 7] = [
    ("mul.u24", Opcode::MulU24),
    ("mul.i24", Opcode::MulI24),
    ("mulhi.u24", Opcode::MulHiU24),
    ("mulhi.i24", Opcode::MulHiI24),
    ("ubfe", Opcode::BfeU32),
    ("sbfe", Opcode::BfeI32),
    ("perm", Opcode::Perm),
];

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
        let name = node.operation.trim_start_matches("llvm.amdgcn.").trim_start_matches("AMDGPUISD::");
        let (ty, terms) = (node.types[0], self.world.unknowns.terms);
        let types: Vec<_> = node.types.iter().copied().filter(|ty| ty.bits() > 0).collect();
        let words = |x: &[Lanes<'t>]| Vec::from_iter(x.iter().flat_map(|lanes| pieces(lanes, 32)));
        if let Some(&(_, opcode)) = OPCODES.iter().find(|it| it.0 == name) {
            let types: Vec<_> = self.graph.values(node).map(|it| self.graph.ty(it)).collect();
            return self.lane_wise(node, opcode, Attr::None, &types, x);
        }
        if let Some([function, _]) = RENAMED.iter().find(|names| names.contains(&name)) {
            return Some(self.call(node, function, words(x), &types, Kind::Doubted));
        }
        let scalars: Vec<_> = x.iter().map(|it| it[0]).collect();
        let are_words = |count: usize| scalars.iter().take(count).all(|it| it.width() == 32);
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
            ("FFBH_U32" | "FFBL_B32", &[a]) if a.width() >= 32 => {
                let opcode = if name == "FFBH_U32" { Opcode::Ctlz } else { Opcode::Cttz };
                let count = compute(opcode, Flags::empty(), Attr::None, &[a], a.width())?.bits.resized(32);
                one([blended(a.bits.is_zero().choose(count.like(-1), count), &[a])].into())
            }
            ("CARRY", &[a, b]) if are_words(2) => {
                one([blended((a.bits + b.bits).is_below(a.bits).resized(32), &scalars)].into())
            }
            ("BORROW", &[a, b]) if are_words(2) => {
                one([blended(a.bits.is_below(b.bits).resized(32), &scalars)].into())
            }
            ("MAD_U64_U32" | "MAD_I64_I32", &[a, b, addend]) if are_words(2) && addend.width() == 64 => {
                let extension = if name == "MAD_U64_U32" { Opcode::ZeroExtend } else { Opcode::SignExtend };
                let step = |opcode, x: &[Lane<'t>]| compute(opcode, Flags::empty(), Attr::None, x, 64);
                let product = step(Opcode::Mul, &[step(extension, &[a])?, step(extension, &[b])?])?;
                let carry = self.call(node, name, words(x), &[I1], Kind::Doubted).pop()?;
                Some([Lanes::from([step(Opcode::Add, &[product, addend])?]), carry].into())
            }
            ("S_MUL_U64_U32_PSEUDO" | "S_MUL_I64_I32_PSEUDO", &[a, b])
                if a.width() == 64 && b.width() == 64 =>
            {
                let extend = if name.contains("U32") { Term::resized } else { Term::sign_resized };
                let factors = [a, b].map(|it| it.moved(|bits| extend(bits.resized(32), 64)));
                one([compute(Opcode::Mul, Flags::empty(), Attr::None, &factors, 64)?].into())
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
            ("SETCC", [_, _]) => Some(self.ballot(self.comparison(node, x)?[0], ty)),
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
