//! The addresses of symbols, constant pools and jump tables, and what the pools hold.

use super::encode::{Encoder, Results, one};
use super::places::Object;
use super::unknowns::Kind;
use super::value::Lane;
use crate::dag::Type;
use crate::semantics::meanings::Relocation;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::moves::Policy;
use crate::syntax::log::{Graph, Node, pool};

/// A place as a leaf names it: `GlobalAddress:i64<ptr @a> + 4 [TF=1]`.
#[derive(PartialEq)]
pub(super) struct Named<'g> {
    pub object: Object<'g>,
    offset: i64,
    flag: &'g str,
}

impl<'g> Named<'g> {
    pub fn by(leaf: &Node<'g>) -> Option<Self> {
        // A leaf with nothing after its angle brackets has lost them.
        let (name, rest) = leaf.detail.rsplit_once('>').unwrap_or((leaf.detail, ""));
        let (offset, flag) = rest.trim_end_matches(']').split_once('[').unwrap_or((rest, ""));
        let (object, offset) = match leaf.operation.trim_start_matches("Target") {
            "GlobalAddress" => (Object::Global(leaf.symbol()?), offset),
            "ConstantPool" => (Object::Pool(name.strip_prefix('<')?), offset),
            "JumpTable" if offset.trim().is_empty() => (Object::Table(name.trim_start_matches('<')), "0"),
            _ => return None,
        };
        Some(Self { object, offset: offset.replace([' ', '+'], "").parse().ok()?, flag })
    }

    pub fn by_last_operand(graph: &Graph<'g>, node: &Node) -> Option<Self> {
        Self::by(&graph.nodes[node.operands.last()?.0])
    }
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    /// The value of a `GlobalAddress`, a `ConstantPool` or a `JumpTable`.
    pub(super) fn named_address(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        self.address_of(&Named::by(node).filter(|it| it.flag.is_empty())?, node.types[0])
    }

    /// The value of a target's own node for an address.
    pub(super) fn wrapped_address(
        &mut self,
        relocation: Relocation,
        node: &'g Node<'g>,
    ) -> Option<Results<'t>> {
        let named = Named::by_last_operand(self.graph, node).filter(|it| it.flag == relocation.flag)?;
        let is_whole = match (relocation.high, &node.operands[..]) {
            (None, [_]) => true,
            (Some((name, flag)), &[(high, _), _]) => {
                let high = &self.graph.nodes[high];
                high.operation.ends_with(name)
                    && high.operands.len() == 1
                    && Named::by_last_operand(self.graph, high) == Some(Named { flag, ..named })
            }
            _ => false,
        };
        self.address_of(is_whole.then_some(&named)?, node.types[0])
    }

    fn address_of(&mut self, named: &Named<'g>, ty: Type) -> Option<Results<'t>> {
        let offset = self.terms.constant(named.offset, ty.is_word().then_some(ty.bits())?);
        one([match named.object {
            Object::Global(symbol) => self.input(symbol, offset, Kind::Symbol),
            Object::Pool(text) => Lane::exact(self.start_of_pool(text, ty.bits()).bits + offset),
            Object::Table(number) => self.start_of_table(number, ty.bits()),
            _ => return None,
        }]
        .into())
    }

    fn start_of_pool(&mut self, text: &str, width: u32) -> Lane<'t> {
        self.result("ConstantPool", format!("pool {text}"), &[], width, Kind::HiddenFacts)
    }

    /// `count` bytes of the pool with this text, from `address` on. Those outside it are poison.
    pub(super) fn pooled_bytes(
        &mut self,
        text: &str,
        address: Lane<'t>,
        count: usize,
    ) -> Option<Vec<Lane<'t>>> {
        let mut elements = pool::elements(text)?;
        elements.iter_mut().filter(|_| self.world.is_big_endian).for_each(|bytes| bytes.reverse());
        let bytes = elements.concat().into_iter().enumerate().map(|(at, byte)| match byte {
            Some(byte) => Lane::exact(self.terms.constant(byte, 8)),
            None => self.undefined(at, 8),
        });
        let (bytes, start) = (Vec::from_iter(bytes), self.start_of_pool(text, address.width()).bits);
        let (base, offset) = address.bits.base_and_offset();
        if base == start {
            return Some(bytes.get(usize::try_from(offset.as_constant()?).ok()?..)?.get(..count)?.to_vec());
        }
        let offset = address.bits - start;
        let outside = Lane::exact(self.terms.constant(0, 8)).poison_if(self.terms.truth(true));
        let byte = |first: usize| {
            let each = bytes.iter().skip(first).zip(0_u64..);
            each.fold(outside, |other, (&byte, at)| Lane::chosen(offset.equals(offset.like(at)), byte, other))
        };
        (count <= 8).then(|| (0..count).map(byte).collect())
    }
}
