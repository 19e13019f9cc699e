//! The nodes at the edge of a graph: constants, addresses and branches.

use super::encode::{Encoder, Results, one};
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use crate::dag::{Attr, Opcode, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits, shape};
use crate::semantics::terms::term::Term;
use crate::support::bits::Word;
use crate::syntax::log::{Node, tokens};
use crate::targets::Architecture;

/// A log shows neither a stack object's alignment nor the stack's size. So an object's address is assumed to be aligned
/// enough, and on AMDGPU low enough, for any of them.
const FRAME_ALIGN_LOG2: u32 = 12;
const AMDGPU_STACK_BITS: u32 = 17;

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn leaf(&mut self, opcode: Opcode, node: &'g Node<'g>) -> Option<Results<'t>> {
        let ty = node.types[0];
        let width = shape(ty).0;
        match opcode {
            Opcode::Constant if ty.is_int() && !ty.is_vector() => one(self.constant(node.detail, ty)?),
            Opcode::FrameIndex if ty.is_word() => {
                let (anchor, distance) = self.world.anchor_of(node.detail).unwrap_or((node.detail, 0));
                let name = format!("FrameIndex<{anchor}>");
                let address = self.world.unknowns.apply(Kind::Frame, &name, name.clone(), &[], width);
                let is_bounded = self.world.architecture == Architecture::AMDGPU;
                let beyond = if is_bounded { u128::MAX << AMDGPU_STACK_BITS } else { 0 };
                self.assume(address, AssumedBits::zeros(beyond | u128::all_ones(FRAME_ALIGN_LOG2)));
                one([Lane::exact(address + address.like(distance))].into())
            }
            Opcode::ConstantFP if !ty.is_int() && !ty.is_vector() => self.float_constant(node),
            Opcode::GlobalAddress => self.named_address(node),
            _ => None,
        }
    }

    pub(super) fn constant(&self, digits: &str, ty: Type) -> Option<Lanes<'t>> {
        let arena = bumpalo::Bump::new();
        let limb = |&bits: &u64| Lane::exact(self.terms.constant(bits, 64));
        let limbs: Vec<_> = match tokens::constant(&arena, digits.trim(), ty).ok()? {
            Attr::Int(bits) => vec![limb(&bits)],
            Attr::Wide(words) => words.iter().map(limb).collect(),
            _ => return None,
        };
        low_bits(&limbs, ty)
    }

    /// The sum of `offset` and an input, which goes by `name` until legalisation gives it a register or an address.
    pub(super) fn input(&mut self, name: &str, offset: Term<'t>, kind: Kind) -> Lane<'t> {
        self.out.inputs.push((self.index, name.to_owned(), offset));
        let bound = self.bindings.get(name).copied().filter(|it| it.width() == offset.width());
        let base =
            bound.unwrap_or_else(|| self.result(name, name.to_owned(), &[], offset.width(), kind).bits);
        Lane::exact(base + offset)
    }

    /// Chains and branches.
    pub(super) fn control(
        &mut self,
        opcode: Opcode,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let target = self.graph.branch_target(node);
        let (condition, source) = match (opcode, x) {
            (Opcode::TokenFactor, []) => return Some(Results::new()),
            (Opcode::MergeValues, _) => return Some(x.iter().cloned().collect()),
            (Opcode::Br, []) => (Lane::exact(self.terms.truth(true)), None),
            (Opcode::BrCond, [condition]) => {
                (self.truth(condition[0], false), self.graph.values(node).next())
            }
            _ => return None,
        };
        self.out.branches.push((condition, target?, source));
        Some(Results::new())
    }

    pub(super) fn compare_and_branch(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let first = self.graph.values(node).next().filter(|_| x.len() == 2)?;
        let condition = self.comparison(node, self.graph.ty(first), x)?[0];
        self.out.branches.push((condition, self.graph.branch_target(node)?, Some(first)));
        Some(Results::new())
    }
}
