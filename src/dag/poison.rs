//! Which values can never be `undef` or `poison`.

use smallvec::{SmallVec, smallvec};

use super::{Attr, Dag, Flags, Node, Opcode, Reg, Value};

pub(crate) const POISON_GENERATING: Flags =
    Flags::NUW.union(Flags::NSW).union(Flags::EXACT).union(Flags::DISJOINT).union(Flags::NNEG);

/// When LLVM takes a node to give `undef` or `poison` of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MakesPoison {
    /// It gives none, whatever its operands are.
    Never,
    /// Only if it has a flag such as `nsw`.
    ByFlags,
    /// Also if its amount may reach the width.
    ByAmount,
    /// Also if its index may be past the last lane.
    ByIndex,
    /// Also if its mask has an undefined lane.
    ByMask,
    May,
}

impl Node<'_> {
    pub(crate) fn has_poison_generating_flags(&self) -> bool {
        self.flags.intersects(POISON_GENERATING) || self.range.is_some()
    }
}

impl Dag<'_> {
    /// LLVM's `isGuaranteedNotToBeUndefOrPoison`, looking `depth` nodes deep.
    ///
    /// `most` bounds a shift amount or an index from above, given the depth that remains.
    pub(crate) fn is_never_poison(
        &self,
        value: Value,
        depth: u32,
        mut most: impl FnMut(Value, u32) -> u32,
    ) -> bool {
        // One level at a time, so that a shared node is not seen once for each path to it.
        let mut level: SmallVec<[Value; 8]> = smallvec![value];
        for remaining in (0..=depth).rev() {
            let mut next = SmallVec::new();
            for node in level.iter().map(|&value| &self[value]) {
                match node.opcode {
                    Opcode::Freeze => {}
                    _ if remaining == 0
                        || self.can_create_poison(node, |amount| most(amount, remaining - 1)) =>
                    {
                        return false;
                    }
                    opcode if opcode.makes_poison() == MakesPoison::Never => {}
                    _ => next.extend_from_slice(node.operands()),
                }
            }
            next.sort_unstable();
            next.dedup();
            level = next;
        }
        true
    }

    /// LLVM's `canCreateUndefOrPoison`: whether a node may give either when no operand does.
    pub(crate) fn can_create_poison(&self, node: &Node, mut most: impl FnMut(Value) -> u32) -> bool {
        let operands = node.operands();
        node.has_poison_generating_flags()
            || match node.opcode.makes_poison() {
                MakesPoison::Never | MakesPoison::ByFlags => false,
                MakesPoison::ByAmount => most(operands[1]) >= node.types[0].lane_bits(),
                MakesPoison::ByIndex => most(operands[operands.len() - 1]) >= self.ty(operands[0]).lanes(),
                MakesPoison::ByMask => {
                    matches!(node.attr, Attr::Mask(mask) if mask.iter().any(|&lane| lane < 0))
                }
                MakesPoison::May => true,
            }
    }

    /// Whether LLVM takes `value` to be neither `undef` nor `poison`, for a fold that then relies on it.
    ///
    /// LLVM says so of every register, though the IR may have put poison there. So from here on, the
    /// registers that `value` comes from are *frozen*: reading poison from one gives some value.
    pub(crate) fn rely_on_no_poison(&mut self, value: Value, depth: u32) -> bool {
        if !self.ask(|analysis, dag| analysis.is_never_poison_at(dag, value, depth)) {
            return false;
        }
        let mut level: SmallVec<[Value; 8]> = smallvec![value];
        while !level.is_empty() {
            let mut next = SmallVec::new();
            for value in &level {
                let node = &mut self.nodes[value.node.index()];
                // LLVM's `add` has no such flag, and with it the sum could be poison.
                if self.keeps_inbounds && node.opcode == Opcode::Add {
                    node.flags -= Flags::INBOUNDS;
                }
                match (node.opcode.makes_poison(), node.attr) {
                    (MakesPoison::Never, Attr::Reg(reg)) => _ = self.frozen.insert(reg),
                    (MakesPoison::Never, _) => {}
                    _ => next.extend_from_slice(node.operands()),
                }
            }
            next.sort_unstable();
            next.dedup();
            level = next;
        }
        true
    }

    /// Whether anything in it turns poison into a value.
    pub(crate) fn has_freeze(&self) -> bool {
        !self.frozen.is_empty() || self.nodes.iter().any(|node| node.opcode == Opcode::Freeze)
    }

    /// Whether the graph relies on a register not being poison.
    pub(crate) fn freezes(&self, reg: Reg) -> bool {
        self.frozen.contains(&reg)
    }
}
