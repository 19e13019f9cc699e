//! Running a solver's counterexample in `exec`. Only one that fails there too is shown.

use std::cell::Cell;

use hashbrown::HashMap;

use super::run::Runs;
use crate::codegen::select::Selected;
use crate::commands::verify::{
    Choice, Replay, Tape, Violation, check_access, inputs_of, recording, shrink, steps_to,
};
use crate::dag::{Dag, Node};
use crate::report::verification::{Binding, Counterexample, ViolationKind};
use crate::semantics::exec::{End, InitialMemory, Inputs, Machine, Program, Request};
use crate::semantics::terms::smt::Model;
use crate::support::bits::{Word, limbs};

/// Shrinking a counterexample may take this many steps of the interpreter, and those of one search ten times as many.
const SHRINKING_STEPS: usize = 400_000;

pub(super) struct Replayer<'r, 't, 'a> {
    runs: &'r Runs<'r, 't, 'a>,
    built: Program<'r, 'a>,
    last: Program<'r, 'a>,
    shrinking_steps: usize,
}

struct Failure {
    tape: Tape,
    violation: Violation,
    path: Vec<String>,
    steps: Vec<Binding>,
}

impl<'r, 't, 'a> Replayer<'r, 't, 'a> {
    /// It may be asked to confirm `count` counterexamples.
    pub fn new(runs: &'r Runs<'r, 't, 'a>, count: usize) -> Self {
        let compiled = runs.compiled;
        let mut built = Program::new(&compiled.frame, compiled.built.iter());
        let mut last = Program::new(&compiled.frame, compiled.blocks.iter().map(|it| &it.block));
        for program in [&mut built, &mut last] {
            program.rules = &runs.unit.options.rules;
            program.most_steps = usize::MAX;
        }
        Self { runs, built, last, shrinking_steps: 10 * SHRINKING_STEPS / count.max(10) }
    }

    /// The model's run up to visit `end`, if the access of that visit goes wrong in it.
    pub fn confirm(&self, model: &Model, end: usize, access: &Selected) -> Option<Counterexample> {
        let visits = self.runs.visits[..=end].iter().enumerate();
        let taken: Vec<_> =
            visits.filter(|(_, visit)| model.holds(visit.path.is_taken)).map(|(index, _)| index).collect();
        // Where both graphs took an input, the first entry counts, which is that of the graph as built.
        let values: HashMap<_, _> =
            self.runs.inputs.taken.iter().rev().map(|it| ((it.visit, it.input), &it.lanes)).collect();
        let (done, block) = (Cell::new(0), self.runs.visits[end].block);
        let mut from_model = |request: &Request| {
            let lanes = values
                .get(&(taken.get(done.get()).copied(), request.input))
                .or(values.get(&(None, request.input)));
            lanes.map_or(request.simplest(), |lanes| {
                let (width, mut bits) = (lanes[0].bits.width(), limbs::zeroed(request.ty.bits()));
                for (start, lane) in (0..request.ty.bits()).step_by(width as usize).zip(lanes.iter()) {
                    let count = width.min(request.ty.bits() - start);
                    limbs::copy_bits(&mut bits, start, &model.value(lane.bits).low_limbs(), 0, count);
                }
                bits
            })
        };
        let mut failure = self.run(&mut from_model, &done, taken.len(), block, access)?;
        let steps: usize =
            taken.iter().map(|&visit| self.built.blocks[self.runs.visits[visit].block].dag.ids().len()).sum();
        let rerun =
            |tape: &[Choice]| self.run(&mut Replay::new(tape), &Cell::new(0), taken.len(), block, access);
        let plain =
            shrink(failure.tape.clone(), self.shrinking_steps / steps, |tape| Some(rerun(tape)?.tape));
        failure = rerun(&plain).unwrap_or(failure);
        let (Failure { tape, violation, path, steps }, unit) = (failure, self.runs.unit);
        Some(violation.counterexample(unit, inputs_of(unit, &self.built, &tape), path, steps))
    }

    /// Runs `count` blocks as built, which must be defined and end in `block`, and then the final ones.
    fn run(
        &self,
        inputs: &mut dyn Inputs,
        done: &Cell<usize>,
        count: usize,
        block: usize,
        access: &Selected,
    ) -> Option<Failure> {
        let (compiled, mut tape) = (self.runs.compiled, Tape::new());
        let (dag, target) = (&self.last.blocks[block].dag, &compiled.target);
        let (node, mut path, mut allowed, mut is_valid) = (&dag[access.node], Vec::new(), Vec::new(), true);
        let (end, memory) =
            self.built.run(&mut recording(inputs, &mut tape), InitialMemory::default(), |place, machine| {
                let built = &self.built.blocks[place].dag;
                is_valid &= machine.accesses_are_valid(built, target);
                allowed = bytes_of_instruction(built, node, machine);
                path.push(place);
                done.replace(path.len()) + 1 < count
            });
        (end != End::Undefined && is_valid && path.last() == Some(&block)).then_some(())?;

        let (mut found, mut ahead) = (None, path.iter());
        self.last.run(&mut Replay::new(&tape), memory.initial_memory, |place, machine| {
            let is_in_step = ahead.next() == Some(&place);
            if is_in_step && ahead.len() == 0 {
                let violation = check_access(dag, access, target, machine)
                    .err()
                    .or_else(|| misplaced(dag, access, &allowed, machine));
                found = violation.map(|violation| (steps_to(violation.value, dag, machine), violation));
            }
            is_in_step && ahead.len() > 0
        });
        let path = path.iter().map(|&place| self.built.blocks[place].name.to_owned()).collect();
        found.map(|(steps, violation)| Failure { tape, violation, path, steps })
    }
}

/// The address and the size of each access that a node's instruction has as built; none if one is not exact.
fn bytes_of_instruction(built: &Dag, node: &Node, machine: &Machine) -> Vec<(u64, u64)> {
    let identity =
        |node: &Node| (node.source.order, node.opcode(), node.memory().map(|it| (it.space, it.origin)));
    let alike = built.ids().map(|id| &built[id]).filter(|other| identity(other) == identity(node));
    let spans = alike.map(|it| {
        let address = it.address().filter(|&address| machine[address].is_exact())?;
        Some((machine.word(address)?, it.memory()?.ty.bytes().into()))
    });
    spans.collect::<Option<_>>().unwrap_or_default()
}

/// A violation if the final access shares no byte with `allowed`, the bytes that its instruction accesses as built.
fn misplaced(dag: &Dag, access: &Selected, allowed: &[(u64, u64)], machine: &Machine) -> Option<Violation> {
    let node = &dag[access.node];
    let (memory, pointer) = node.memory().zip(node.address()).filter(|(memory, _)| !memory.is_temporary())?;
    let (address, mask) =
        (machine.word(pointer).filter(|_| machine[pointer].is_exact())?, dag.ty(pointer).mask());
    let overlaps = |&(start, bytes): &(u64, u64)| {
        address.wrapping_sub(start) & mask < bytes
            || start.wrapping_sub(address) & mask < memory.ty.bytes().into()
    };
    let message = format!("the address is {address:#x}, but as built it was {:#x}.", allowed.first()?.0);
    let (kind, value, line) = (ViolationKind::Rewrite, access.node.result(0), node.source.line);
    (!allowed.iter().any(overlaps)).then_some(Violation { kind, value, line, message })
}
