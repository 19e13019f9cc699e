//! What the IR and the user promise about a block, and LLVM's graph forgets.
//!
//! The experiments and the prover read it from a copy of the graph as built. The graph that goes on
//! to the combiner stays LLVM's own.

use super::builder::Builder;
use super::usage::value_index;
use super::{Assumption, Failure, Given, flow};
use crate::dag::{Dag, Flags, Opcode, Reg, Source, Value};
use crate::syntax::ir::{self, DataLayout, Detail, Instruction, ValueAttributes};

/// A run that breaks a promise has undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promise<T = Value> {
    pub subject: T,
    pub kind: Promised,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promised {
    /// `llvm.assume`: it is true.
    True,
    /// `noundef`: it is not poison.
    Defined,
    /// It points into an object of private memory or LDS.
    Dereferenceable,
    /// It is not poison, and the user's assumption holds.
    Given(Given),
}

/// What a promise is about: a value of the block, or a register that the block's graph may not read.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Value(Value),
    Register(Reg),
}

impl<'a> Builder<'_, 'a> {
    /// A copy of the finished graph, with its promises and with `inbounds` on its 32-bit steps.
    pub(super) fn promised_copy(
        &mut self,
        assumptions: &[Assumption],
    ) -> Result<(Dag<'a>, Vec<Promise>), Failure> {
        let stated = self.promises(assumptions)?;
        self.record_rooms(&stated);
        let values = stated.iter().filter_map(|promise| match promise.subject {
            Subject::Value(value) => Some(value),
            Subject::Register(_) => None,
        });
        let (mut dag, moved) = self.dag.compacted_with(values);
        let size = dag.ids().len();
        let promises = stated.into_iter().map(|Promise { subject, kind, source }| {
            let subject = match subject {
                Subject::Value(value) => moved[value.node.index()].result(value.result),
                Subject::Register(reg) => {
                    dag.copy_from_reg(dag.entry(), reg, self.function.frame.registers[reg.0 as usize].ty)
                }
            };
            Promise { subject, kind, source }
        });
        let promises = promises.collect();
        dag.mark_as_added(size);
        // The pass that splits a masked access marks the step to each lane `inbounds`, though the lanes that are off, and
        // the pointer itself, may lie outside every object.
        for id in dag
            .ids()
            .filter(|&id| dag[id].is_any_add() && self.function.module.was_masked(dag[id].source.line))
            .collect::<Vec<_>>()
        {
            dag.keep_flags(id, !(Flags::NUW | Flags::NSW | Flags::INBOUNDS));
        }
        (dag.keeps_inbounds, self.dag.keeps_inbounds) = (true, false);
        for id in self.dag.ids().filter(|&id| self.dag[id].opcode() == Opcode::Add).collect::<Vec<_>>() {
            self.dag.keep_flags(id, !Flags::INBOUNDS);
        }
        Ok((dag, promises))
    }

    fn promises(&mut self, assumptions: &[Assumption]) -> Result<Vec<Promise<Subject>>, Failure> {
        let (function, body, layout) =
            (self.function.function, self.function.body, &self.function.module.layout);
        let mut stated = Vec::new();
        for (local, parameter) in function.parameters.iter().enumerate().filter(|_| self.block == 0) {
            let source = Source { line: function.line, order: 0 };
            let given = self.assumed(body.parameter_names[local], parameter.ty, source, assumptions)?;
            let kinds = of_attributes(parameter.ty, &parameter.attributes, layout).chain(given);
            stated.extend(kinds.map(|kind| (local, kind, source)));
        }
        for (order, (index, instruction)) in (1..).zip(flow::instructions(&body, self.block)) {
            let (local, source) =
                (body.parameter_names.len() + index, Source { line: instruction.line, order });
            let attributes = match instruction.detail {
                Detail::Call(call) => call.result,
                _ => ValueAttributes {
                    noundef: instruction.flags.contains(ir::Flags::NOUNDEF),
                    ..ValueAttributes::NONE
                },
            };
            let given = self.assumed(instruction.name, instruction.ty, source, assumptions)?;
            let kinds = of_attributes(instruction.ty, &attributes, layout).chain(given);
            stated.extend(kinds.map(|kind| (local, kind, source)));
            let condition = self.assumed_true(instruction);
            stated.extend(condition.map(|condition| (condition, Promised::True, source)));
        }
        let promises = stated.into_iter().filter_map(|(local, kind, source)| {
            let subject = self.subject(local);
            if let (None, Promised::Given(_)) = (subject, kind) {
                self.function.frame.note(source.line, "nothing uses a value that --assume names");
            }
            Some(Promise { subject: subject?, kind, source })
        });
        Ok(promises.collect())
    }

    /// The local that an `llvm.assume` is about.
    fn assumed_true(&self, instruction: &Instruction<'a>) -> Option<usize> {
        self.function.module.callee_name(instruction).filter(|&name| name == "llvm.assume")?;
        value_index(&self.function.body, instruction.operands[0].value)
    }

    /// What the user states about the value of this name.
    fn assumed(
        &self,
        name: &str,
        ty: ir::Type,
        source: Source,
        assumptions: &[Assumption],
    ) -> Result<Vec<Promised>, Failure> {
        let named = assumptions.iter().filter(|assumption| assumption.name == name);
        let each = named.map(|assumption| {
            let given = match self.ty(ty) {
                word if matches!(ty, ir::Type::Scalar(_)) && word.is_word() => assumption.given(word.bits()),
                _ => Err("it is not an integer or a pointer of at most 64 bits".to_owned()),
            };
            let refusal =
                |why| self.function.refusal(source.line, format!("cannot assume {assumption}: {why}"));
            given.map(Promised::Given).map_err(refusal)
        });
        each.collect()
    }

    /// The first leaf of a local that is used.
    fn subject(&self, local: usize) -> Option<Subject> {
        let state = self.function.locals[local];
        match self.function.usages[local].last_user {
            None => None,
            _ if state.lowered_in == self.block + 1 => {
                Some(Subject::Value(self.function.parts[state.first_part as usize]))
            }
            _ => state.first_reg.map(Subject::Register),
        }
    }
}

/// What the attributes of a scalar or a vector promise.
fn of_attributes(
    ty: ir::Type,
    attributes: &ValueAttributes,
    layout: &DataLayout,
) -> impl Iterator<Item = Promised> + use<> {
    let is_leaf = matches!(ty, ir::Type::Scalar(_) | ir::Type::Vector(..));
    let is_segment =
        matches!(ty, ir::Type::Scalar(ir::Scalar::Ptr(space)) if crate::targets::is_segment(space));
    let has_pointee = attributes.pointee.is_some_and(|&(_, ty)| layout.extent(ty).size > 0);
    let is_object = is_segment && (attributes.dereferenceable > 0 || has_pointee);
    [(is_leaf && attributes.noundef, Promised::Defined), (is_object, Promised::Dereferenceable)]
        .into_iter()
        .filter_map(|(is_stated, kind)| is_stated.then_some(kind))
}
