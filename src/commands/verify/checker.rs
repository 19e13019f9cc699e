//! The runs of one function.

use super::claims::{Claims, Violation};
use super::contents::breaks_memory_model;
use super::hardware;
use super::rewrite::{self, Visit};
use super::sample::{Sampler, Target};
use super::shrink::shrink;
use super::tape::{Replay, Tape, recording};
use crate::codegen::pipeline::Compiled;
use crate::codegen::select::Reason;
use crate::known_bits::Rule;
use crate::semantics::exec::{End, Inputs, Program, Surroundings};

/// Shrinking may take this many steps of the machine, or else this many runs.
const SHRINKING_STEPS: usize = 20_000_000;
const FEWEST_SHRINKING_RUNS: usize = 100;

pub(super) struct Checker<'c, 'a> {
    pub compiled: &'c Compiled<'a>,
    pub program: Program<'c, 'a>,
    claims: Claims<'c, 'a>,
    /// The graphs as they were built.
    built: Program<'c, 'a>,
    /// The same with their promises, if a claim may rest on those.
    promised: Option<Program<'c, 'a>>,
}

/// What happened in one run.
pub(super) struct Run {
    pub tape: Tape,
    pub end: End,
    /// The first claim that was refuted, with the number of blocks that ran before its own.
    pub violation: Option<(usize, Violation)>,
    /// The accesses that had a valid address, each as its block and its place there.
    reached: Vec<(usize, usize)>,
    targets: Vec<Target>,
}

/// What happened in all of them.
pub(super) struct Tally {
    pub runs: u32,
    pub valid_runs: u32,
    pub cut_runs: u32,
    /// For each block and each of its accesses, whether a valid run gave it a valid address.
    pub reached: Vec<Vec<bool>>,
    /// The first run that refuted a claim, shrunk.
    pub failure: Option<Run>,
}

impl<'c, 'a> Checker<'c, 'a> {
    pub fn new(compiled: &'c Compiled<'a>, claims: Claims<'c, 'a>, built: &'c Compiled<'a>) -> Self {
        let program = |of: &'c Compiled<'a>| Program::new(&of.frame, of.blocks.iter().map(|it| &it.block));
        let promised =
            (!compiled.built.is_empty()).then(|| Program::new(&compiled.frame, compiled.built.iter()));
        Self { compiled, program: program(compiled), claims, built: program(built), promised }
    }

    pub fn with_rules(mut self, rules: &'c [Rule]) -> Self {
        [&mut self.program, &mut self.built]
            .into_iter()
            .chain(&mut self.promised)
            .for_each(|it| it.rules = rules);
        self
    }

    /// Makes `runs` runs, or stops at the first that refutes a claim.
    pub fn sample(&self, runs: u32, seed: u64) -> Tally {
        let reached = self.compiled.blocks.iter().map(|block| vec![false; block.accesses.len()]).collect();
        let mut tally = Tally { runs: 0, valid_runs: 0, cut_runs: 0, reached, failure: None };
        let mut sampler = Sampler::new(&self.program, seed);
        let (mut tape, mut targets) = (Tape::new(), Vec::new());
        while tally.runs < runs && tally.failure.is_none() {
            sampler.begin_run(tally.runs / 3);
            let is_aimed = !tally.runs.is_multiple_of(3) && sampler.aim(&mut tape, &targets);
            let run = if is_aimed { self.run(&mut Replay::new(&tape)) } else { self.run(&mut sampler) };
            tally.runs += 1;
            if run.end != End::Undefined || run.violation.is_some() {
                tally.valid_runs += 1;
                tally.cut_runs += u32::from(run.end == End::Cut);
                run.reached.iter().for_each(|&(block, access)| tally.reached[block][access] = true);
            }
            tally.failure = run.violation.as_ref().map(|(_, violation)| self.shrunk(&run.tape, violation));
            (tape, targets) = (run.tape, run.targets);
        }
        tally
    }

    fn shrunk(&self, tape: &Tape, violation: &Violation) -> Run {
        let attempts = (SHRINKING_STEPS / self.program.most_steps).max(FEWEST_SHRINKING_RUNS);
        let tape = shrink(tape.clone(), attempts, |candidate| {
            let run = self.run(&mut Replay::new(candidate));
            run.violation.is_some_and(|(_, found)| found.kind == violation.kind).then_some(run.tape)
        });
        self.run(&mut Replay::new(&tape))
    }

    fn run(&self, inputs: &mut dyn Inputs) -> Run {
        let (mut tape, mut visits, mut reached, mut targets) =
            (Tape::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut violation, mut blocks_run, mut are_valid) = (None, 0, self.promised.is_some());
        let (mut end, memory) =
            self.program.run(&mut recording(inputs, &mut tape), Surroundings::default(), |block, machine| {
                let compiled = &self.compiled.blocks[block];
                are_valid =
                    are_valid && machine.accesses_are_valid(&compiled.block.dag, &self.compiled.target);
                let mut found = self.claims.check_facts(block, machine);
                for (index, access) in compiled.accesses.iter().enumerate() {
                    match hardware::check_access(&compiled.block.dag, access, &self.compiled.target, machine)
                    {
                        Ok(is_valid) => reached.extend(is_valid.then_some((block, index))),
                        // That fold rests on the other accesses being valid.
                        Err(_) if access.addressing.reason == Reason::Neighbours && !are_valid => {}
                        Err(violation) => _ = found.get_or_insert(violation),
                    }
                    let node = &compiled.block.dag[access.node];
                    targets.extend(node.address().zip(node.memory()).map(|(address, memory)| Target {
                        address: machine[address].low() as u32,
                        align_log2: memory.align_log2,
                        imm: access.addressing.imm,
                    }));
                }
                violation = violation.take().or(found.map(|found| (blocks_run, found)));
                visits.push(Visit::new(block, &compiled.block.dag, machine));
                blocks_run += 1;
                true
            });
        if let Some(promised) = self.promised.as_ref().filter(|_| end != End::Undefined) {
            let mut blocks_left = blocks_run;
            let (as_built, touched) =
                promised.run(&mut Replay::for_other_graphs(&tape), memory.surroundings.clone(), |_, _| {
                    blocks_left -= 1;
                    blocks_left > 0
                });
            // Where objects overlap, the two graphs need not load the values that the promises are about.
            if as_built == End::Undefined || violation.is_some() && breaks_memory_model(&touched.touches) {
                end = End::Undefined;
            }
        }
        // A rewrite that brings in undefined behaviour is at fault, so that check outlives the run.
        let violation = violation
            .filter(|_| end != End::Undefined)
            .or_else(|| rewrite::compare(&self.built, &self.program, &visits, &tape, memory.surroundings));
        Run { tape, end, violation, reached, targets }
    }
}
