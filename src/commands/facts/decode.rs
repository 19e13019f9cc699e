//! The opcode, the attribute and the operands that a printed node has in a `Dag`.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::accesses;
use crate::dag::{Attr, Flags, Memory, Opcode, Reg, Signature, Slot, Type};
use crate::semantics::meanings::{Expand, Meaning, meaning_of};
use crate::syntax::log::{Author, Graph, Node, Shown, Use, tokens};
use crate::targets::{Architecture, Subtarget};

/// A dump does not show the size of the work group, so it may be the largest.
const LAST_WORK_ITEM: u64 = 1023;

/// What a graph is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// For `facts`: nodes are folded as `getNode` folds them, and only those that have bits matter.
    KnownBits,
    /// For `explain`: the graph stays as the selector gets it, with its accesses and its divergence.
    Selection,
}

pub(super) struct Decoded<'a> {
    pub opcode: Opcode,
    pub attr: Attr<'a>,
    pub flags: Flags,
    pub operands: SmallVec<[Use; 4]>,
    /// How a target node expands to core opcodes. `opcode` is then `Opaque`, in case the expansion does not fit.
    pub expand: Option<Expand>,
}

/// A node's attribute, and the operands that are not part of that.
type AttrAndOperands<'n, 'a> = (Attr<'a>, &'n [Use]);

#[derive(Clone, Copy)]
pub(super) struct Decoder<'a, 'r> {
    pub arena: &'a Bump,
    pub subtarget: &'r Subtarget,
    pub architecture: Architecture,
    pub purpose: Purpose,
    pub author: &'r Author,
}

impl<'a> Decoder<'a, '_> {
    fn is_own_dump(self) -> bool {
        matches!(self.author, Author::Bitdag(_))
    }

    /// Folding a dump of bitdag's own would change the facts that it states.
    pub fn folds(self) -> bool {
        self.purpose == Purpose::KnownBits && !self.is_own_dump()
    }

    pub fn divergence(self, node: &Node) -> Flags {
        match self.purpose {
            Purpose::KnownBits => Flags::empty(),
            Purpose::Selection if node.text.contains("# D:1") => Flags::VARIES,
            Purpose::Selection => Flags::UNIFORM,
        }
    }

    /// Decodes a node that has a line of its own. `index` is its position in `graph`.
    pub fn decode(self, graph: &Graph<'a>, node: &Node<'a>, index: usize) -> Result<Decoded<'a>, String> {
        // With its whole line as its name, an opaque node is never taken for another.
        let named = node.operands.iter().copied().filter(|it| graph.nodes[it.0].shown != Shown::InPlace);
        let flags = node.known_flags() | self.divergence(node);
        let (opcode, attr) = (Opcode::Opaque, Attr::Name(node.text));
        let mut decoded = Decoded { opcode, attr, flags, operands: named.collect(), expand: None };
        match self.meaning(node) {
            Some(Meaning::Composite(expand)) => {
                (decoded.operands, decoded.expand) = (graph.values(node).collect(), Some(expand))
            }
            Some(Meaning::Core(opcode))
                if let Some((attr, operands)) = self.attr_and_operands(graph, node, opcode, index)? =>
            {
                node.other_text.first().map_or(Ok(()), |text| Err(format!("`{text}` is not an operand")))?;
                (decoded.opcode, decoded.attr, decoded.operands) = (opcode, attr, operands.into());
            }
            _ => {}
        }
        let is_for_selection = self.purpose == Purpose::Selection;
        Ok(if is_for_selection { accesses::for_selection(decoded, graph, node) } else { decoded })
    }

    /// The opcode and the attribute of a node that is written in place.
    pub fn leaf(self, node: &Node<'a>) -> Result<(Opcode, Attr<'a>), String> {
        let opaque = (Opcode::Opaque, Attr::Name(node.text));
        let Some(Meaning::Core(opcode)) = self.meaning(node) else { return Ok(opaque) };
        if !node.detail.is_empty() && !node.text.ends_with('>') {
            return Err(format!("`{}` is not an operand; is a comma missing?", node.text));
        }
        Ok(self.detail(opcode, node.detail, node.types[0])?.map_or(opaque, |attr| (opcode, attr)))
    }

    /// What a node's operation computes, or `None` if the node is to be read as opaque.
    fn meaning(self, node: &Node) -> Option<Meaning> {
        // In bitdag's own dumps, `setcc` is the core opcode, and is not expanded to a target's booleans.
        let own = Opcode::from_name(node.operation).filter(|&it| self.is_own_dump() && it == Opcode::SetCC);
        let has_rules = |meaning: &Meaning| !matches!(*meaning, Meaning::Core(opcode) if is_opaque(opcode));
        // A node that gives only a chain has no facts, and passes none on.
        own.map(Meaning::Core)
            .or(meaning_of(node.operation, self.architecture))
            .filter(has_rules)
            .filter(|_| node.types[0].bits() > 0)
    }

    /// Splits a core node's attribute from its operands. It is `None` if the node's shape makes it opaque.
    fn attr_and_operands<'n>(
        self,
        graph: &Graph<'a>,
        node: &'n Node<'a>,
        opcode: Opcode,
        index: usize,
    ) -> Result<Option<AttrAndOperands<'n, 'a>>, String> {
        use Opcode::*;
        let (operands, ty) = (&node.operands[..], node.types[0]);
        let but_last = operands.split_last().map_or(operands, |(_, others)| others);
        let register = graph.leaf(node, |it| it == "Register");
        Ok(match (opcode, operands.len(), node.types.len()) {
            (CopyFromReg, 2, 2) if let Some(register) = register => {
                // Two reads of a register in LLVM's dump may differ, so each is given a register of its own.
                let own = register_number(register).filter(|_| self.is_own_dump());
                Some((Attr::Reg(Reg(own.unwrap_or(u32::MAX - index as u32))), but_last))
            }
            (Load, 2 | 3, 2) => Some((load_attr(node)?, &operands[..2])),
            (CopyFromReg | Load, 2.., _) => None,
            (AssertZext | AssertSext | SignExtendInReg, ..) if let Some(from) = graph.value_type(node) => {
                Some((Attr::From(from?.lane_bits()), but_last))
            }
            (SetCC, ..) => {
                graph.condition(node).and_then(tokens::predicate).map(|it| (Attr::Predicate(it), but_last))
            }
            (Bitcast, 1, _) if !self.architecture.is_little_endian() => {
                let (source, result) = operands[0];
                let keeps_lanes =
                    graph.nodes[source].types.get(result).is_none_or(|it| it.lanes() == ty.lanes());
                keeps_lanes.then_some((Attr::None, operands))
            }
            (MbcntLo | MbcntHi | WorkItemIdX | WorkItemIdY | WorkItemIdZ, count, _)
                if node.detail.is_empty() =>
            {
                let is_count = matches!(opcode, MbcntLo | MbcntHi);
                let (number, arity) =
                    if is_count { (self.subtarget.wave_size().into(), 2) } else { (LAST_WORK_ITEM, 0) };
                // LLVM puts an intrinsic's number before its arguments.
                Some((Attr::Int(number), &operands[usize::from(count > arity)..]))
            }
            _ => self.detail(opcode, node.detail, ty)?.map(|attr| (attr, operands)),
        })
    }

    /// The attribute that stands in angle brackets; `None` if it makes the node opaque.
    fn detail(self, opcode: Opcode, detail: &'a str, ty: Type) -> Result<Option<Attr<'a>>, String> {
        use Opcode::*;
        Ok(Some(match opcode {
            Constant => tokens::constant(self.arena, detail.trim(), ty)?,
            // LLVM rounds most floats as it prints them, and bitdag prints their bits.
            ConstantFP if self.is_own_dump() => tokens::constant(self.arena, detail, ty)?,
            ConstantFP => return Ok(None),
            FrameIndex => Attr::Slot(self.slot(detail, ty)?),
            VectorShuffle => Attr::Mask(self.arena.alloc_slice_copy(&tokens::mask(detail)?)),
            AssertAlign | Slice | MbcntLo | MbcntHi | WorkItemIdX | WorkItemIdY | WorkItemIdZ => {
                Attr::Int(tokens::number(detail)?)
            }
            OneOf => Attr::Name(detail),
            _ => Attr::None,
        }))
    }

    /// Reads a `FrameIndex`. LLVM prints only the index, and bitdag adds `align 4, high_zeros 15`.
    fn slot(self, detail: &str, ty: Type) -> Result<Slot, String> {
        let mut parts = detail.split(',');
        let is_private = ty.bits() == 32 && self.architecture == Architecture::AMDGPU;
        let high_zeros = if is_private { self.subtarget.stack_high_zeros() as u8 } else { 0 };
        let mut slot =
            Slot { index: tokens::number(parts.next().unwrap_or_default())?, align_log2: 0, high_zeros };
        for part in parts {
            match part.trim().split_once(' ') {
                Some(("align", bytes)) => slot.align_log2 = tokens::align_log2(tokens::number(bytes)?)?,
                Some(("high_zeros", count)) => slot.high_zeros = tokens::number(count)?,
                _ => return Err(format!("`{part}` is not a fact of a stack slot")),
            }
        }
        Ok(slot)
    }
}

/// The number in a leaf such as `Register:i32 %7`.
pub(super) fn register_number(register: &Node) -> Option<u32> {
    register.detail.strip_prefix('%')?.parse().ok()
}

/// Whether a dump's node is read as `opaque`: no rule knows anything of it, and LLVM prints the nodes
/// of these names in many forms.
fn is_opaque(opcode: Opcode) -> bool {
    matches!(opcode.signature(), Signature::Any | Signature::Wrapper | Signature::StackPointer)
        || opcode == Opcode::GlobalAddress
}

/// Of a load's memory operand, only an ending such as `, zext from i8` bears on its bits. It is made
/// volatile so that two loads of the dump stay two.
fn load_attr<'a>(node: &Node) -> Result<Attr<'a>, String> {
    let mut memory = Memory { volatile: true, ..Memory::new(node.types[0], 0, 1) };
    if let Some(extended) = node.memory().extension()? {
        (memory.extension, memory.ty) = extended;
    }
    Ok(Attr::Memory(memory))
}
