//! Building a program, one block at a time.

use hashbrown::HashMap;

use super::{
    Access, Block, Event, EventKind, Lifted, Owner, Passed, Program, Slot, Sort, Step, World, addresses,
    unknown,
};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::{Term, Terms};

/// The two programs of a function may have this many terms.
const MOST_TERMS: usize = 4_000_000;

pub(super) struct Lifter<'w, 't> {
    pub world: &'w mut World<'t>,
    pub terms: &'t Terms,
    /// The index of the instruction that is being lifted.
    pub at: u32,
    pub crossing: Option<String>,
    has_marks: bool,
    /// Each block, with what it has written.
    blocks: Vec<(Block<'t>, HashMap<Slot, Term<'t>>)>,
    /// The variable of each slot that some block reads without having written it.
    variables: HashMap<Slot, Term<'t>>,
}

impl<'w, 't> Lifter<'w, 't> {
    pub fn new(world: &'w mut World<'t>, has_marks: bool) -> Self {
        let (terms, (crossing, blocks, variables)) = (world.terms, Default::default());
        Self { world, terms, at: 0, crossing, has_marks, blocks, variables }
    }

    /// Starts the next block, which stands for `size` instructions.
    pub fn begin(&mut self, size: usize) {
        self.blocks.push((Block { size, ..Block::default() }, HashMap::new()));
        if self.blocks.len() == 1 {
            self.write(Slot::Calls, self.terms.constant(0, 16));
        }
    }

    /// Starts the instruction with this index.
    pub fn visit(&mut self, at: usize) -> Lifted<()> {
        self.at = at as u32;
        if self.terms.0.borrow().definitions.len() > MOST_TERMS { unknown("(too large)") } else { Ok(()) }
    }

    fn current(&mut self) -> &mut (Block<'t>, HashMap<Slot, Term<'t>>) {
        self.blocks.last_mut().expect("a block has been begun")
    }

    pub fn read(&mut self, slot: Slot, width: u32) -> Term<'t> {
        if let Some(&written) = self.current().1.get(&slot) {
            return written;
        } else if self.blocks.len() == 1 {
            let found = self.world.garbage(width);
            self.write(slot, found);
            return found;
        }
        *self.variables.entry(slot).or_insert_with(|| self.terms.variable(width, String::new()))
    }

    pub fn write(&mut self, slot: Slot, term: Term<'t>) {
        self.current().1.insert(slot, term);
    }

    pub fn push(&mut self, step: Step<'t>) {
        let at = self.at;
        self.current().0.steps.push((at, step));
    }

    pub fn undefined_if(&mut self, condition: Term<'t>) {
        if condition.as_constant() != Some(0) {
            self.push(Step::Undefined(condition));
        }
    }

    pub fn leeway_if(&mut self, condition: Term<'t>, why: &'static str) {
        if condition.as_constant() != Some(0) {
            self.push(Step::Leeway(condition, why));
        }
    }

    pub fn mark(&mut self, results: impl Iterator<Item = Term<'t>>) {
        if self.has_marks {
            self.push(Step::Mark(results.collect()));
        }
    }

    /// Does nothing once control has surely left the block.
    pub fn exit_if(&mut self, condition: Term<'t>, target: usize) {
        let Block { steps, exits, .. } = &mut self.current().0;
        let ends = |(_, step): &(u32, Step)| matches!(step, Step::Event(event) if event.kind.is_last());
        if exits.last().is_none_or(|it| it.0.as_constant() != Some(1))
            && !steps.iter().rev().take(2).any(ends)
        {
            exits.push((condition, target));
        }
    }

    pub fn event(&mut self, kind: EventKind, words: Vec<Passed<'t>>) {
        self.push(Step::Event(Event { kind, words }));
    }

    /// Makes a call, and gives the address at which its results are found. Each call has results of its own.
    pub fn call(&mut self, words: Vec<Passed<'t>>) -> Access<'t> {
        self.event(EventKind::Call, words);
        let calls = self.read(Slot::Calls, 16);
        self.write(Slot::Calls, calls + calls.like(1));
        Access::at(addresses::results_of_call(calls))
    }

    pub fn load(&mut self, access: Access<'t>, bytes: u32, sort: Sort) -> Lane<'t> {
        let [bits, poison] = [8 * bytes, 1].map(|width| self.terms.variable(width, String::new()));
        self.push(Step::Load { access, into: Lane { bits, poison }, sort });
        Lane { bits, poison }
    }

    pub fn store(&mut self, access: Access<'t>, value: Lane<'t>) {
        self.push(Step::Store { access, value });
    }

    pub fn copy(&mut self, to: Access<'t>, from: Access<'t>, length: Term<'t>) {
        let fill = Lane::exact(self.terms.constant(0, 8));
        self.push(Step::Transfer { to, from: Some(from), fill, length: length.resized(64) });
    }

    pub fn fill(&mut self, to: Access<'t>, fill: Lane<'t>, length: Term<'t>) {
        self.push(Step::Transfer { to, from: None, fill, length: length.resized(64) });
    }

    pub fn finish(self, has_alias_metadata: bool) -> Program<'t> {
        let with_assignments = |(block, written): (Block<'t>, HashMap<Slot, Term<'t>>)| {
            let pairs = written.iter().filter_map(|(slot, &term)| Some([*self.variables.get(slot)?, term]));
            let mut assignments: Vec<_> = pairs.collect();
            assignments.sort_by_key(|it| it[0].index);
            Block { assignments, ..block }
        };
        let blocks = self.blocks.into_iter().map(with_assignments).collect();
        Program {
            blocks,
            variables: self.variables.values().copied().collect(),
            crossing: self.crossing,
            has_alias_metadata,
        }
    }
}

impl<'t> Access<'t> {
    pub(super) fn at(address: Term<'t>) -> Self {
        Self { address, is_active: address.terms.truth(true), is_volatile: false, owner: Owner::Unknown }
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { address: addresses::plus(self.address, self.address.like(bytes)), ..self }
    }
}
