//! Running one function on sampled inputs, and checking each run.

use super::claims::{Claims, Violation};
use super::contents::breaks_memory_model;
use super::hardware;
use super::lanes::{OtherLane, Wave};
use super::refinement::{self, Visit};
use super::sample::{SampledAccess, Sampler};
use super::shrink::shrink;
use super::tape::{Replay, Tape, recording};
use crate::codegen::pipeline::Compiled;
use crate::codegen::select::Reason;
use crate::known_bits::Rule;
use crate::semantics::exec::{End, Inputs, Program};

/// Shrinking may take this many steps of the interpreter, but is always allowed `FEWEST_SHRINKING_RUNS` runs.
const SHRINKING_STEPS: usize = 20_000_000;
const FEWEST_SHRINKING_RUNS: usize = 100;

pub(super) struct Checker<'c, 'a> {
    pub compiled: &'c Compiled<'a>,
    pub program: Program<'c, 'a>,
    claims: Claims<'c, 'a>,
    /// The graphs as they were built.
    built: Program<'c, 'a>,
    /// The built graphs with the IR's assumes and `inbounds` flags, if an experiment's claim may rest on those.
    promised: Option<Program<'c, 'a>>,
    wave: Wave,
}

/// What happened in one run.
pub(super) struct Run {
    pub other_lane: OtherLane,
    pub tape: Tape,
    pub end: End,
    /// The first claim that was refuted, with the number of blocks that ran before its own.
    pub violation: Option<(usize, Violation)>,
    /// The accesses that had a valid address, each as its block and its place there.
    reached: Vec<(usize, usize)>,
    accesses: Vec<SampledAccess>,
}

impl Run {
    /// The inputs of both lanes, in the order in which a replay asks for them.
    fn whole_tape(&self) -> Tape {
        [&self.other_lane.tape[..], &self.tape].concat()
    }
}

/// What happened in all the runs of a function.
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
        let wave = Wave::of(&program(compiled));
        Self { compiled, program: program(compiled), claims, built: program(built), promised, wave }
    }

    pub fn with_rules(mut self, rules: &'c [Rule]) -> Self {
        let programs = [&mut self.program, &mut self.built].into_iter().chain(&mut self.promised);
        programs.for_each(|it| it.rules = rules);
        self
    }

    /// Makes `runs` runs, or stops at the first that refutes a claim.
    pub fn sample(&self, runs: u32, seed: u64) -> Tally {
        let reached = self.compiled.blocks.iter().map(|block| vec![false; block.accesses.len()]).collect();
        let mut tally = Tally { runs: 0, valid_runs: 0, cut_runs: 0, reached, failure: None };
        let mut sampler = Sampler::new(&self.program, seed);
        let (mut tape, mut accesses) = (Tape::new(), Vec::new());
        while tally.runs < runs && tally.failure.is_none() {
            sampler.begin_run(tally.runs / 3);
            let is_aimed = !tally.runs.is_multiple_of(3) && sampler.aim(&mut tape, &accesses);
            let run = if is_aimed { self.run(&mut Replay::new(&tape)) } else { self.run(&mut sampler) };
            tally.runs += 1;
            if run.end != End::Undefined || run.violation.is_some() {
                tally.valid_runs += 1;
                tally.cut_runs += u32::from(run.end == End::Cut);
                run.reached.iter().for_each(|&(block, access)| tally.reached[block][access] = true);
            }
            tally.failure =
                run.violation.as_ref().map(|(_, violation)| self.shrunk(&run.whole_tape(), violation));
            (tape, accesses) = (run.whole_tape(), run.accesses);
        }
        tally
    }

    fn shrunk(&self, tape: &Tape, violation: &Violation) -> Run {
        let attempts = (SHRINKING_STEPS / self.program.most_steps).max(FEWEST_SHRINKING_RUNS);
        let tape = shrink(tape.clone(), attempts, |candidate| {
            let run = self.run(&mut Replay::new(candidate));
            run.violation
                .as_ref()
                .is_some_and(|(_, found)| found.kind == violation.kind)
                .then(|| run.whole_tape())
        });
        self.run(&mut Replay::new(&tape))
    }

    fn run(&self, inputs: &mut dyn Inputs) -> Run {
        let (mut tape, mut visits, mut reached, mut accesses) = (Tape::new(), vec![], vec![], vec![]);
        let (mut violation, mut are_valid, target) = (None, self.promised.is_some(), &self.compiled.target);
        let other_lane = self.wave.other_lane(&self.program, inputs);
        let (mut end, memory) = self.program.run(
            &mut recording(&mut other_lane.sharing(inputs), &mut tape),
            other_lane.initial_memory.clone(),
            |block, machine| {
                let compiled = &self.compiled.blocks[block];
                let dag = &compiled.block.dag;
                are_valid = are_valid && machine.accesses_are_valid(dag, target);
                let mut found = self.claims.check_facts(block, machine);
                for (index, access) in compiled.accesses.iter().enumerate() {
                    match hardware::check_access(dag, access, target, machine) {
                        Ok(is_valid) => reached.extend(is_valid.then_some((block, index))),
                        // A fold by `neighbours` assumes that the other accesses are valid.
                        Err(_) if access.addressing.reason == Reason::Neighbours && !are_valid => {}
                        Err(violation) => _ = found.get_or_insert(violation),
                    }
                    let node = &dag[access.node];
                    accesses.extend(node.address().zip(node.memory()).map(|(address, memory)| {
                        SampledAccess {
                            address: machine[address].low() as u32,
                            align_log2: memory.align_log2,
                            imm: access.addressing.imm,
                        }
                    }));
                }
                violation = violation.take().or(found.map(|found| (visits.len(), found)));
                visits.push(Visit::new(block, dag, machine));
                true
            },
        );
        if let Some(promised) = self.promised.as_ref().filter(|_| end != End::Undefined) {
            let mut blocks_left = visits.len();
            let (as_built, touched) =
                promised.run(&mut Replay::for_other_graphs(&tape), memory.initial_memory.clone(), |_, _| {
                    blocks_left -= 1;
                    blocks_left > 0
                });
            // Where objects overlap, the two graphs need not load the values that the promises are about.
            if as_built == End::Undefined || violation.is_some() && breaks_memory_model(&touched.touches) {
                end = End::Undefined;
            }
        }
        // Undefined behaviour excuses a refuted claim, but not a rewrite, which may be what brought it in.
        let violation = violation.filter(|_| end != End::Undefined).or_else(|| {
            refinement::compare(&self.built, &self.program, &visits, &tape, memory.initial_memory)
        });
        Run { other_lane, tape, end, violation, reached, accesses }
    }
}
