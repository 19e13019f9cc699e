//! What the rest of the program sees of a block, as things that two stages have to agree on.
//!
//! Registers and the branch are here, and memory, effects and their order in the files beside this one.

use hashbrown::HashMap;

use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::value::{Lane, fails_to_refine};
use crate::semantics::printed::world::World;
use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;
use crate::syntax::log::Use;

pub(super) enum Subject {
    Register(String),
    /// The bytes at `Observed::address` as the block ends, or as a node with this operation sees them.
    Memory(Option<String>),
    /// The branch that is taken. Its value is an index into these blocks, or their count for falling through.
    Branch(Vec<String>),
    /// Any other value, as a report words it.
    Value(String),
    /// Something that has no value, and what it is in each stage, as a report words them.
    State(String, [String; 2]),
}

/// One thing that two stages have to agree on.
pub(super) struct Observed<'t> {
    pub subject: Subject,
    /// The value in each stage. A register that is not written has no lanes.
    pub values: [Vec<Lane<'t>>; 2],
    pub address: Option<Lane<'t>>,
    /// The node that gives the value in each stage, if a single node does.
    pub sources: [Option<Use>; 2],
    /// Whether the later value is one that the earlier does not allow.
    pub is_violated: Term<'t>,
    /// If LLVM may know that a difference does not matter, the node or the reason to report in place of a fault.
    pub unknown: Option<String>,
}

impl<'t> Observed<'t> {
    /// `values` must have lanes in the earlier stage.
    pub fn new(subject: Subject, values: [Vec<Lane<'t>>; 2], sources: [Option<Use>; 2]) -> Self {
        let is_violated = fails_to_refine(&values[0], &values[1]);
        Self { subject, values, address: None, sources, is_violated, unknown: None }
    }

    /// Something that has no value, and differs if `is_violated`. `nodes` show it in each stage.
    pub fn state(
        subject: String,
        states: [String; 2],
        nodes: [Option<usize>; 2],
        is_violated: Term<'t>,
    ) -> Self {
        let (values, sources) = (Default::default(), nodes.map(|node| Some((node?, 0))));
        Self {
            subject: Subject::State(subject, states),
            values,
            address: None,
            sources,
            is_violated,
            unknown: None,
        }
    }
}

/// Everything that can be compared between two stages.
pub(super) struct Observations<'o, 't> {
    pub world: &'o World<'t>,
    pub stages: [&'o Encoded<'t, 'o>; 2],
    pub observed: Vec<Observed<'t>>,
    /// The first node or reason that prevents comparing the rest.
    pub obstacle: Option<String>,
    /// Whether one stage has an effect or a volatile access that the other lacks. What follows those cannot be paired.
    pub are_effects_changed: bool,
}

impl<'o, 't> Observations<'o, 't> {
    pub fn none(world: &'o World<'t>, stages: [&'o Encoded<'t, 'o>; 2]) -> Self {
        Self { world, stages, observed: Vec::new(), obstacle: None, are_effects_changed: false }
    }

    pub fn of(world: &'o World<'t>, stages: [&'o Encoded<'t, 'o>; 2]) -> Self {
        let mut all = Self::none(world, stages);
        let effects = all.effects();
        all.virtual_registers();
        // An unknown node may have turned into accesses and branches, or they into it.
        if !all.are_effects_changed {
            all.branch();
            all.contents(&effects);
            all.order(&effects);
            all.races();
            all.promises();
        }
        all
    }

    pub fn add(&mut self, observed: Observed<'t>) {
        self.observed.extend((observed.is_violated.as_constant() != Some(0)).then_some(observed));
    }

    /// Notes that something cannot be compared.
    pub fn stop_at(&mut self, obstacle: impl Into<String>) {
        self.obstacle.get_or_insert_with(|| obstacle.into());
    }

    fn virtual_registers(&mut self) {
        self.registers(self.stages.map(|stage| &stage.writes[..]));
    }

    /// Compares the values that two lists of copies leave in registers.
    pub fn registers(&mut self, writes: [&[(&str, Use)]; 2]) {
        let [old, new] = writes.map(|it| HashMap::<_, _>::from_iter(it.iter().copied()));
        for &(register, value) in writes[0] {
            let sources = [Some(value), new.get(register).copied()];
            let lanes = |side: usize| Some(self.stages[side].value(sources[side]?)?.to_vec());
            let values = [0, 1].map(|side| lanes(side).unwrap_or_default());
            if old[register] != value || sources[1].is_none() && self.are_effects_changed {
                self.stop_at(format!("CopyToReg {register}"));
            } else {
                self.add(Observed::new(Subject::Register(register.to_owned()), values, sources));
            }
        }
        if let Some((register, _)) = writes[1].iter().find(|it| !old.contains_key(it.0) || new[it.0] != it.1)
        {
            self.stop_at(format!("CopyToReg {register}"));
        }
    }

    fn branch(&mut self) {
        let mut targets =
            Vec::from_iter(self.stages.iter().flat_map(|stage| stage.branches.iter().map(|it| it.1)));
        targets.sort_unstable();
        targets.dedup();
        let number = |index: usize| Lane::exact(self.world.unknowns.terms.constant(index as u64, 32));
        let values = self.stages.map(|stage| {
            let taken =
                stage.branches.iter().rev().fold(number(targets.len()), |rest, &(condition, target, _)| {
                    let there = number(targets.binary_search(&target).expect("every target is listed"));
                    // In a DAG, a branch on poison goes either way.
                    Lane::chosen(condition.bits ^ condition.poison, there, rest)
                        .arbitrary_if(condition.arbitrary | condition.may_be_poison)
                });
            vec![taken]
        });
        let sources = self.stages.map(|stage| stage.branches.iter().find_map(|it| it.2));
        // LLVM prints a block's address after its name.
        let names = targets
            .iter()
            .map(|it| it.split_once(' ').filter(|it| !it.0.is_empty()).map_or(*it, |it| it.0).to_owned());
        self.add(Observed::new(Subject::Branch(names.collect()), values, sources));
    }
}
