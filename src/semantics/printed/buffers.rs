//! AMDGPU's buffer accesses, as the same function whether a stage has the intrinsic or the node that replaces it.

use super::arithmetic::derived_from;
use super::effects::Call;
use super::encode::{Encoder, Results, one, words};
use super::events::Conduct;
use super::value::{Lane, Lanes};
use crate::dag::{I32, Type};
use crate::semantics::meanings::bare_name;
use crate::semantics::terms::lanes::{AnyLane, low_bits};
use crate::syntax::log::Node;

/// The operands of a buffer access.
struct Operands<'x, 't> {
    /// What it does, in the words of the intrinsics: `load`, `store.format` or `atomic.add`.
    action: String,
    data: &'x [Lanes<'t>],
    resource: &'x Lanes<'t>,
    index: Option<&'x Lanes<'t>>,
    /// The offsets that the hardware adds up before it checks the range.
    offsets: Vec<&'x Lanes<'t>>,
    /// The scalar offset, which is not checked, and the cache policy.
    others: Vec<&'x Lanes<'t>>,
}

fn operands<'x, 't>(operation: &str, x: &'x [Lanes<'t>]) -> Option<Operands<'x, 't>> {
    let name = bare_name(operation).trim_start_matches("llvm.amdgcn.");
    let (action, data, resource, index, offsets, others) =
        match (name.split_once("buffer."), name.split_once("BUFFER_"), x) {
            (Some(("s.", "load")), _, [resource, offset, policy])
            | (_, Some(("S", "LOAD")), [resource, offset, policy]) => {
                ("scalar load".to_owned(), &[][..], resource, None, vec![offset], vec![policy])
            }
            (Some(("raw." | "raw.ptr.", action)), _, [data @ .., resource, vector, scalar, policy]) => {
                (action.to_owned(), data, resource, None, vec![vector], vec![scalar, policy])
            }
            (
                Some(("struct." | "struct.ptr.", action)),
                _,
                [data @ .., resource, index, vector, scalar, policy],
            ) => (action.to_owned(), data, resource, Some(index), vec![vector], vec![scalar, policy]),
            (
                _,
                Some(("", action)),
                [data @ .., resource, index, vector, scalar, immediate, policy, is_indexed],
            ) => {
                let index = match [is_indexed, index].map(|it| it[0].bits.as_constant()) {
                    [Some(1), _] => Some(index),
                    [Some(0), Some(0)] => None,
                    _ => return None,
                };
                (
                    action.to_ascii_lowercase().replace('_', "."),
                    data,
                    resource,
                    index,
                    vec![vector, immediate],
                    vec![scalar, policy],
                )
            }
            _ => return None,
        };
    Some(Operands { action, data, resource, index, offsets, others })
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn buffer(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (Operands { action, data, resource, index, offsets, others }, ty) =
            (operands(node.operation, x)?, node.types[0]);
        let data_type = if data.is_empty() { ty } else { self.graph.ty(self.graph.values(node).next()?) };
        // A node names a size below 32 bits, and an intrinsic has it in its type.
        let (action, held, is_signed) = match action.rsplit_once('.') {
            Some((plain, size @ ("byte" | "ubyte"))) => (plain, Type::int(8), size == "byte"),
            Some((plain, size @ ("short" | "ushort"))) => (plain, Type::int(16), size == "short"),
            Some((plain, "d16")) if data_type.lane_bits() == 16 => (plain, data_type, false),
            _ => (&*action, data_type, false),
        };
        let offsets: Vec<_> = offsets.iter().map(|it| it[0].moved(|bits| bits.resized(32))).collect();
        let sum = derived_from(offsets.iter().map(|it| it.bits).reduce(|sum, it| sum + it)?, &offsets);
        let data: Vec<_> = data.iter().map(|it| low_bits(it, held)).collect::<Option<_>>()?;
        let mut arguments = words(&Vec::from_iter(
            data.into_iter().chain([resource].into_iter().chain(index).chain(others).cloned()),
        ));
        arguments.push(sum);
        // Only the node of a scalar load has a memory operand, which says no more than its type.
        let (operand, is_scalar) = (node.memory(), action == "scalar load");
        let is_plain =
            operand.ordering().next().is_none() && operand.integer().is_some_and(|it| it.bits() == ty.bits());
        let text = if is_scalar && is_plain { "" } else { node.detail };
        // A format converts each element, and may leave bits of its data unused.
        let (element, conduct) = if action.contains("format") {
            (held.lane_bits(), Conduct::Unknown)
        } else {
            (0, Conduct::Strict)
        };
        let function = &format!("{action} {element} {} {text}", index.is_some());
        let types = &[held][..usize::from(ty.bits() > 0)];
        (ty.bits() == 0 || ty.bits() == held.bits() || ty == I32 && held.bits() < 32).then_some(())?;
        let Some(loaded) = self.call(node, Call { function, arguments, types, conduct }).pop() else {
            return Some(Results::new());
        };
        let widened = |lane: Lane<'t>| {
            lane.moved(|bits| if is_signed { bits.sign_resized(32) } else { bits.resized(32) })
        };
        one(if ty.bits() == held.bits() {
            low_bits(&loaded, ty)?
        } else {
            [widened(Lane::joined(&loaded))].into()
        })
    }
}
