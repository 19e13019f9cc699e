//! Copies to and from registers, and the glue that ties them to a call or a return.

use super::encode::{Encoder, Results, one};
use super::events::{Conduct, Effect};
use super::unknowns::Kind;
use super::value::Lane;
use crate::dag::Type;
use crate::semantics::terms::lanes::{AnyLane, recut, shape};
use crate::semantics::terms::term::Term;
use crate::syntax::log::{Node, Use};

/// What a node's glue hands to the next one.
#[derive(Clone, Default)]
pub(super) struct Glue<'t, 'g> {
    /// The registers that the copies so far have written.
    pub registers: Vec<(&'g str, Use)>,
    /// A word that stands for the node at the start of the glue, and for all that it leaves in registers.
    pub source: Option<Term<'t>>,
    /// The result of a library call, and how many of its bits the copies so far have read.
    pub returned: Option<(Lane<'t>, u32)>,
}

fn is_virtual(register: &str) -> bool {
    register.starts_with('%')
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn glue_of(&self, node: &Node) -> Glue<'t, 'g> {
        self.graph.glued_to(node).and_then(|it| self.glue.get(&it)).cloned().unwrap_or_default()
    }

    /// A register as an operand. Its name is read by a copy, and is part of the function of an unknown node.
    pub(super) fn register_name(&mut self, node: &Node) -> Option<Results<'t>> {
        one(recut(&[Lane::exact(self.terms.truth(false))], 0, node.types[0]))
    }

    /// The name of the register that a copy has as its first operand, if that has this type.
    fn register(&self, node: &Node, type_name: &str) -> Option<&'g str> {
        let register = &self.graph.nodes[self.graph.values(node).next()?.0];
        (register.operation == "Register" && register.type_name(0) == type_name).then_some(register.detail)
    }

    pub(super) fn copy_from_reg(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let (ty, register, glue) =
            (node.types[0], self.register(node, node.type_name(0))?, self.glue_of(node));
        if !glue.registers.is_empty() || node.value_types().len() != 1 {
            return None;
        }
        let rest = glue.returned.map(|(whole, first)| (whole, first + ty.bits()));
        self.glue.insert(self.index, Glue { returned: rest, ..glue.clone() });
        if let Some(returned) = glue.returned {
            return self.returned_part(returned, ty);
        }
        if self.world.architecture.zero_registers.contains(&register) {
            return one(recut(&[Lane::exact(self.terms.truth(false))], 0, ty));
        }
        if matches!(register, "$exec" | "$exec_lo") {
            return Some(self.ballot(Lane::exact(self.terms.truth(true)), ty));
        }
        one(self.register_lanes(register, ty, glue.source).into())
    }

    fn register_lanes(&mut self, register: &str, ty: Type, source: Option<Term<'t>>) -> Vec<Lane<'t>> {
        let (events, mut effects) = (&self.out.memory.events, 0_u64);
        if !is_virtual(register) && source.is_none() {
            // Any effect may change a physical register.
            let earlier = self.earlier[self.index].clone().latest_first().map(|event| &events[event]);
            effects =
                earlier.filter(|it| it.effect().is_some()).fold(0, |sum, it| sum.wrapping_add(it.digest));
        }
        let (width, count) = shape(ty);
        let lane = |lane: u32| {
            let label = if count > 1 { format!("{register}[{lane}]") } else { register.to_owned() };
            let (name, unknowns) = (format!("{label} {effects}"), &self.world.unknowns);
            match source {
                Some(source) => {
                    Lane::exact(unknowns.apply(Kind::Outcome, &label, name + " glued", &[source], width))
                }
                None if is_virtual(register)
                    || self.world.has_no_stage()
                    || unknowns.is_applied(&name, width) =>
                {
                    Lane::exact(unknowns.apply(Kind::Register, &label, name, &[], width))
                }
                // A physical register that the first stage does not read holds something that only the target knows.
                None => self.result(&label, name, &[], width, Kind::HiddenFacts),
            }
        };
        (0..count).map(lane).collect()
    }

    pub(super) fn copy_to_reg(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let value = self.graph.values(node).nth(1)?;
        let (register, mut glue) =
            (self.register(node, self.graph.nodes[value.0].type_name(value.1))?, self.glue_of(node));
        if is_virtual(register) {
            self.out.writes.push((register, value));
        }
        glue.registers.push((register, value));
        if self.glued.contains(&self.index) {
            self.glue.insert(self.index, glue);
        } else if glue.registers.iter().any(|it| !is_virtual(it.0)) {
            // No node takes these registers, so writing them is an effect of its own.
            let function = format!("CopyToReg {register}");
            self.effect(Effect {
                function,
                arguments: Vec::new(),
                registers: glue.registers,
                conduct: Conduct::Strict,
            });
        }
        Some(Results::new())
    }
}
