//! Running one lifted program, from each event to the next.

use hashbrown::{HashMap, HashSet};

use super::trial::Start;
use crate::semantics::lifted::{Access, Event, EventKind, Owner, Program, Sort, Step};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::{Op, Table, Term, Terms};

/// A byte of memory costs as much work as this many terms.
const WORK_PER_BYTE: u64 = 4;

/// One byte that a run has touched.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub bits: u8,
    pub is_poison: bool,
    /// The instruction that stored it.
    pub writer: Option<u32>,
    /// How many volatile accesses have touched it.
    pub volatile: u32,
    owner: Owner,
}

pub(super) enum Pause<'p, 't> {
    /// The instruction and its event. A block that leads nowhere has none.
    At(u32, Option<&'p Event<'t>>),
    Undefined,
    OutOfTime,
}

pub(super) struct Runner<'p, 't> {
    pub program: &'p Program<'t>,
    /// For each block, the terms that each step is the first to need, and then those that its end needs.
    schedule: Vec<Vec<Vec<u32>>>,
    values: Vec<u128>,
    /// The block, and the next step in it.
    place: (usize, usize),
    pub cells: HashMap<u64, Cell>,
    /// The bytes that have been stored, or touched by a volatile access, since this was last emptied.
    pub dirty: Vec<u64>,
    /// The accesses that the hardware has dropped, each with its instruction.
    pub dropped: Vec<(u64, u32)>,
    pub leeway: Option<&'static str>,
    pub work: u64,
    pub is_reached: Vec<bool>,
    /// The results of the instructions, in the order in which they ran.
    pub marks: Vec<(u32, Vec<(u128, u32)>)>,
}

/// The terms below `roots` that are computed, and that are not in `done` yet. It gains them.
pub(super) fn needed<'t>(
    terms: &'t Terms,
    roots: impl IntoIterator<Item = Term<'t>>,
    done: &mut HashSet<u32>,
) -> Vec<u32> {
    let is_given = |index| matches!(Term { terms, index }.op(), Op::Constant(_) | Op::Variable(_));
    let cone =
        terms.cone(roots.into_iter().map(|it| it.index), |index| done.contains(&index) || is_given(index));
    done.extend(&cone);
    cone
}

impl<'p, 't> Runner<'p, 't> {
    /// No term may be added to the program after this.
    pub fn new(terms: &'t Terms, program: &'p Program<'t>) -> Self {
        let schedule = program.blocks.iter().map(|block| {
            let at_end =
                block.assignments.iter().map(|it| it[1]).chain(block.exits.iter().map(|it| it.0)).collect();
            let mut done = HashSet::new();
            block
                .steps
                .iter()
                .map(|it| it.1.operands())
                .chain([at_end])
                .map(|roots| needed(terms, roots, &mut done))
                .collect()
        });
        let count = terms.0.borrow().definitions.len() as u32;
        let (cells, dirty, dropped, marks) = Default::default();
        Self {
            program,
            schedule: schedule.collect(),
            values: (0..count).map(|index| Term { terms, index }.at_zero()).collect(),
            place: (0, 0),
            leeway: None,
            work: 0,
            is_reached: vec![false; program.blocks.len()],
            cells,
            dirty,
            dropped,
            marks,
        }
    }

    /// The work of running each block once.
    pub fn size(&self) -> u64 {
        self.schedule.iter().flatten().map(|terms| terms.len() as u64 + 2 * WORK_PER_BYTE).sum()
    }

    pub fn restart(&mut self, start: &Start) {
        self.program.variables.iter().for_each(|it| self.values[it.index as usize] = 0);
        start
            .world
            .inputs
            .iter()
            .zip(&start.trial.inputs)
            .for_each(|(input, &bits)| self.values[input.term.index as usize] = bits);
        self.cells.clear();
        self.dirty.clear();
        self.dropped.clear();
        self.marks.clear();
        self.is_reached.fill(false);
        let setting_up =
            (self.program.variables.len() + self.is_reached.len()) / 4 + start.trial.inputs.len() + 20;
        (self.place, self.leeway, self.work) = ((0, 0), None, setting_up as u64);
    }

    pub fn value(&self, term: Term) -> u128 {
        self.values[term.index as usize]
    }

    pub fn evaluate(&mut self, table: &Table, terms: &[u32]) {
        evaluate(&mut self.values, table, terms);
    }

    /// Runs to the next event, unless that takes the run past `most_work`.
    pub fn resume(&mut self, start: &mut Start, most_work: u64) -> Pause<'p, 't> {
        let (table, mut assigned) = (start.world.terms.0.borrow(), Vec::new());
        while self.work <= most_work {
            let (number, next) = self.place;
            let (block, terms) = (&self.program.blocks[number], &self.schedule[number][next]);
            evaluate(&mut self.values, &table, terms);
            self.work += terms.len() as u64 + 1;
            self.place.1 += 1;
            self.is_reached[number] = true;
            match block.steps.get(next) {
                Some((at, Step::Event(event))) => return Pause::At(*at, Some(event)),
                Some((_, Step::Undefined(condition))) if self.value(*condition) == 1 => {
                    return Pause::Undefined;
                }
                Some((at, step)) => self.step(start, *at, step, most_work),
                None => {
                    let Some(&(_, target)) = block.exits.iter().find(|it| self.value(it.0) == 1) else {
                        return Pause::At(block.steps.last().map_or(0, |it| it.0), None);
                    };
                    assigned.extend(block.assignments.iter().map(|it| self.value(it[1])));
                    block
                        .assignments
                        .iter()
                        .zip(assigned.drain(..))
                        .for_each(|(it, bits)| self.values[it[0].index as usize] = bits);
                    self.work += block.assignments.len() as u64;
                    self.place = (target, 0);
                }
            }
        }
        Pause::OutOfTime
    }

    fn step(&mut self, start: &mut Start, at: u32, step: &Step<'t>, most_work: u64) {
        match step {
            Step::Load { access, into, sort } => {
                let (mut bits, mut is_poison) = (0, false);
                if let Some(address) = self.address(access, at) {
                    for offset in 0..into.width() / 8 {
                        let cell = self.read(start, access, (address, into.width() / 8, *sort), offset);
                        (bits, is_poison) =
                            (bits | u128::from(cell.bits) << (8 * offset), is_poison || cell.is_poison);
                    }
                }
                self.values[into.bits.index as usize] = bits;
                self.values[into.poison.index as usize] = is_poison.into();
            }
            Step::Store { access, value } => {
                let (bytes, is_poison) =
                    (self.value(value.bits).to_le_bytes(), self.value(value.poison) == 1);
                if let Some(address) = self.address(access, at) {
                    for (offset, &bits) in (0..).zip(&bytes[..value.width() as usize / 8]) {
                        self.write(access, at, address.wrapping_add(offset), (bits, is_poison));
                    }
                }
            }
            Step::Transfer { to, from, fill, length } => {
                self.transfer(start, at, (to, from.as_ref()), *fill, (self.value(*length) as u64, most_work))
            }
            Step::Leeway(condition, why) if self.value(*condition) == 1 => self.leeway = Some(why),
            Step::Mark(results) => {
                let results = results.iter().map(|&it| (self.value(it), it.width())).collect();
                self.marks.push((at, results));
            }
            Step::Leeway(..) | Step::Undefined(_) | Step::Event(_) => {}
        }
    }

    fn transfer(
        &mut self,
        start: &mut Start,
        at: u32,
        (to, from): (&Access, Option<&Access>),
        fill: Lane,
        (length, most_work): (u64, u64),
    ) {
        let (target, fill) =
            (self.value(to.address) as u64, (self.value(fill.bits) as u8, self.value(fill.poison) == 1));
        if from.is_none() && fill.1 && start.is_uninitialized(target) && length > self.cells.len() as u64 {
            // A large object whose lifetime ends has few bytes that are not poison already.
            self.work += self.cells.len() as u64;
            self.cells
                .iter_mut()
                .filter(|it| it.0.wrapping_sub(target) < length)
                .for_each(|it| it.1.is_poison = true);
        } else if length > most_work / WORK_PER_BYTE {
            self.work = most_work + 1;
        } else {
            let mut byte = |offset: u64| {
                let Some(from) = from else { return fill };
                let word = ((self.value(from.address) as u64).wrapping_add(offset & !3), 4, Sort::Garbage);
                let cell = self.read(start, from, word, offset as u32 % 4);
                (cell.bits, cell.is_poison)
            };
            let bytes: Vec<_> = (0..length).map(&mut byte).collect();
            (0..).zip(bytes).for_each(|(offset, byte)| self.write(to, at, target.wrapping_add(offset), byte));
        }
    }

    fn address(&mut self, access: &Access, at: u32) -> Option<u64> {
        let (address, is_active) = (self.value(access.address) as u64, self.value(access.is_active) == 1);
        self.dropped.extend((!is_active).then_some((address, at)));
        is_active.then_some(address)
    }

    /// A byte as it is now. That is no access.
    pub fn peek(&self, start: &mut Start, address: u64) -> Cell {
        self.cells
            .get(&address)
            .copied()
            .unwrap_or_else(|| first_seen(start, (address, 1, Sort::Garbage), 0, Owner::Unknown))
    }

    fn read(&mut self, start: &mut Start, access: &Access, load: (u64, u32, Sort), offset: u32) -> Cell {
        let address = load.0.wrapping_add(offset.into());
        let cell = self.cells.entry(address).or_insert_with(|| first_seen(start, load, offset, access.owner));
        cell.volatile += u32::from(access.is_volatile);
        cell.owner = if cell.writer.is_none() && access.owner.may_exclude(Owner::Unknown) {
            access.owner
        } else {
            cell.owner
        };
        let cell = *cell;
        self.touch(access, address, cell.writer.map(|_| cell.owner));
        cell
    }

    fn write(&mut self, access: &Access, at: u32, address: u64, (bits, is_poison): (u8, bool)) {
        let cell = self.cells.entry(address).or_insert(Cell { owner: access.owner, ..Cell::default() });
        let (earlier, volatile) = (cell.owner, cell.volatile + u32::from(access.is_volatile));
        *cell = Cell { bits, is_poison, writer: Some(at), volatile, owner: access.owner };
        self.dirty.push(address);
        self.touch(access, address, Some(earlier));
    }

    /// `other` is the owner of an earlier access to the byte, if that one or this one writes.
    fn touch(&mut self, access: &Access, address: u64, other: Option<Owner>) {
        self.work += WORK_PER_BYTE;
        self.dirty.extend(access.is_volatile.then_some(address));
        if other.is_some_and(|other| {
            other.may_exclude(access.owner) || self.program.has_alias_metadata && other != access.owner
        }) {
            self.leeway = Some("accesses that must not overlap");
        }
    }
}

impl Pause<'_, '_> {
    pub fn kind(&self) -> Option<EventKind> {
        if let Self::At(_, event) = self { Some(event.map_or(EventKind::Stop, |it| it.kind)) } else { None }
    }
}

fn first_seen(start: &mut Start, load: (u64, u32, Sort), offset: u32, owner: Owner) -> Cell {
    let is_poison = start.is_uninitialized(load.0.wrapping_add(offset.into()));
    Cell { bits: start.byte(load, offset), is_poison, owner, ..Cell::default() }
}

fn evaluate(values: &mut [u128], table: &Table, terms: &[u32]) {
    for &index in terms {
        values[index as usize] =
            table.compute(&table.definitions[index as usize], |operand| values[operand as usize]);
    }
}
