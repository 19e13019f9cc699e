//! Writing down a failing run, so that a person can redo it.

use std::collections::BTreeSet;

use super::checker::{Checker, Run};
use super::claims::{Violation, number};
use super::tape::{Choice, Replay};
use crate::dag::{Dag, Opcode, Type, Value};
use crate::driver::Unit;
use crate::lowering::Role;
use crate::report::dump::nodes::node_text;
use crate::report::verification::{Binding, Counterexample};
use crate::semantics::exec::{Datum, Input, Machine, Program};

/// The nodes nearest to the failure that are shown with their values.
const MOST_STEPS: usize = 10;
const MOST_LANES: u32 = 8;

pub(super) fn counterexample(unit: &Unit, checker: &Checker, run: &Run) -> Option<Counterexample> {
    let ((visit, violation), compiled) = (run.violation.as_ref()?, checker.compiled);
    let (mut path, mut steps) = (Vec::new(), Vec::new());
    checker.program.run(
        &mut Replay::new(&run.tape),
        run.other_lane.initial_memory.clone(),
        |block, machine| {
            let block = &compiled.blocks[block].block;
            if path.len() == *visit {
                steps = steps_to(violation.value, &block.dag, machine);
            }
            path.push(block.name.to_owned());
            path.len() <= *visit
        },
    );
    let others = inputs_of(unit, &checker.program, &run.other_lane.tape).into_iter();
    let mut inputs = inputs_of(unit, &checker.program, &run.tape);
    inputs.extend(others.map(|it| Binding { name: format!("{} in another lane", it.name), ..it }));
    Some(violation.clone().counterexample(unit, inputs, path, steps))
}

impl Violation {
    pub fn counterexample(
        self,
        unit: &Unit,
        inputs: Vec<Binding>,
        path: Vec<String>,
        steps: Vec<Binding>,
    ) -> Counterexample {
        let Self { kind, line, message: why, .. } = self;
        let (source, line) = (unit.source(line), Some(line).filter(|&line| line != 0));
        Counterexample { kind, line, source, why, inputs, path, steps }
    }
}

/// The inputs of a run of `program` that are not 0.
pub(crate) fn inputs_of(unit: &Unit, program: &Program, tape: &[Choice]) -> Vec<Binding> {
    let binding = |choice: &Choice| Binding {
        name: input_name(unit, program, choice.request.input),
        value: show(&Datum::new(choice.bits.clone()), choice.request.ty),
    };
    tape.iter().filter(|choice| choice.bits.iter().any(|&limb| limb != 0)).map(binding).collect()
}

/// The last few nodes that make a value, or the address of an access, operands first.
pub(crate) fn steps_to(value: Value, dag: &Dag, machine: &Machine) -> Vec<Binding> {
    let is_access = dag.ty(value).bits() == 0;
    let shown = if is_access || dag[value].opcode() == Opcode::Load && machine.is_undefined() {
        dag[value].address()
    } else {
        Some(value)
    };
    let mut waiting = BTreeSet::from_iter(shown);
    let mut steps = Vec::new();
    while let Some(value) = waiting.pop_last().filter(|_| steps.len() < MOST_STEPS) {
        steps.push(Binding { name: node_text(dag, value.node), value: show(&machine[value], dag.ty(value)) });
        let is_shown =
            |&&operand: &&Value| dag.ty(operand).bits() > 0 && dag[operand].opcode() != Opcode::Constant;
        waiting.extend(dag[value].operands().iter().filter(is_shown));
    }
    steps.reverse();
    steps
}

pub(super) fn show(datum: &Datum, ty: Type) -> String {
    let width = ty.lane_bits();
    let lane = |lane: u32| match datum.is_poison(lane * width, width) {
        true => "poison".to_owned(),
        false => number(&Datum::field(&datum.bits, lane * width, width), width),
    };
    let lanes: Vec<_> = (0..ty.lanes().min(MOST_LANES)).map(lane).collect();
    match ty.lanes() {
        _ if !ty.is_vector() => lanes.concat(),
        ..=MOST_LANES => format!("<{}>", lanes.join(", ")),
        _ => format!("<{}, ...>", lanes.join(", ")),
    }
}

fn input_name(unit: &Unit, program: &Program, input: Input) -> String {
    match input {
        Input::Register(reg) => {
            let register = program.frame.registers[reg.0 as usize];
            match register.role {
                Role::Argument(_) => unit.argument_name(program.frame, reg),
                Role::CallResult(_) => format!("the result of the call at line {}", register.line),
                _ => format!("the undefined input of the phi at line {}", register.line),
            }
        }
        Input::Slot(index) => format!("the address of FrameIndex<{index}>"),
        Input::WorkItem(dimension) => format!("workitem.id.{}", char::from(b'x' + dimension)),
        Input::Lane => "the lane's place in its wave".to_owned(),
        Input::ArgumentArea => "the address of the stack arguments".to_owned(),
        Input::Global(_) => "the address of a global".to_owned(),
        Input::Opaque(site) | Input::Unset(site) => {
            use Opcode::*;
            let dag = &program.blocks[site.block as usize].dag;
            let id = dag.ids().find(|&id| dag[id].serial == site.serial);
            let value = id.map_or(dag.entry(), |id| id.result(site.result));
            let node = &dag[value];
            let what = match node.opcode() {
                Load | Atomic | BufferLoad | SBufferLoad | IntrinsicLoad => "",
                Opaque | OpaqueRead | StackPointer | Undef => "",
                CopyFromReg | Freeze => "the frozen poison of ",
                OneOf => "the operand chosen by ",
                _ => "the undefined bits of ",
            };
            format!("{what}{value}, the {} at line {}", node.opcode().name(), node.source.line)
        }
    }
}
