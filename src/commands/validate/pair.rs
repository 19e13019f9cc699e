//! Running two programs side by side on one input, and finding where the second fails to refine the first.

use hashbrown::{HashMap, HashSet};

use super::runner::{Pause, Runner, needed};
use super::sampler::Sampler;
use super::trial::{Start, Trial};
use crate::semantics::lifted::{Aperture, Event, EventKind, Program, Slot, World};

/// The second program may do this many times the work of the first and a fixed amount more, as a wide division becomes a loop.
const SLOWDOWN: u64 = 2000;
const MORE_WORK: u64 = 2_000_000;

pub(super) struct Pair<'p, 't> {
    pub world: &'p World<'t>,
    pub runners: [Runner<'p, 't>; 2],
    /// The terms that the world's preset memory needs.
    preset: Vec<u32>,
}

pub(super) enum Outcome {
    Agrees,
    Differs(Difference),
    /// They differ, and the first program may allow that for this reason.
    Excused(&'static str),
    Undefined,
    OutOfTime,
}

pub(super) struct Difference {
    pub subject: Subject,
    /// What the subject is in each program.
    pub values: [String; 2],
    /// In each program, the instruction that gave it that value, if any did.
    pub origins: [Option<u32>; 2],
    pub event: EventKind,
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Register(Slot),
    /// Bytes from an address on, and whether the hardware has dropped their store.
    Memory(u64, bool),
    /// Where a store goes. It is in the memory that has this address.
    Address(u64),
    Volatile(u64),
    /// The event that comes next.
    Course,
}

impl<'p, 't> Pair<'p, 't> {
    pub fn new(world: &'p World<'t>, programs: [&'p Program<'t>; 2]) -> Self {
        let preset = needed(world.terms, world.preset.iter().flatten().copied(), &mut HashSet::new());
        Self { world, runners: programs.map(|it| Runner::new(world.terms, it)), preset }
    }

    pub fn work(&self) -> u64 {
        self.runners.iter().map(|it| it.work).sum()
    }

    pub fn sample(&mut self, mut sampler: Sampler<'p>, most_work: u64) -> (Outcome, Trial) {
        let inputs = self.world.inputs.iter().map(|it| sampler.value(it.sort, it.term.width())).collect();
        self.run(Trial { inputs, ..Trial::default() }, Some(sampler), most_work)
    }

    /// Runs an earlier input again, with a few of its values sampled anew.
    pub fn vary(&mut self, earlier: &Trial, mut sampler: Sampler<'p>, most_work: u64) -> (Outcome, Trial) {
        let mut trial = earlier.clone();
        let arguments = self.world.inputs.iter().enumerate().filter(|it| it.1.sort.is_number());
        let loads = earlier.found.iter().filter(|it| it.2.is_number());
        let places: Vec<_> = arguments.map(Ok).chain(loads.map(Err)).collect();
        for place in sampler.few_of(&places) {
            match place {
                Ok((at, input)) => trial.inputs[at] = sampler.value(input.sort, input.term.width()),
                Err(&(address, bytes, sort)) => trial.write(address, bytes, sampler.value(sort, 8 * bytes)),
            }
        }
        let result = self.run(trial, Some(sampler), most_work);
        self.runners[0].work += (earlier.memory.len() / 4 + places.len()) as u64;
        result
    }

    pub fn replay(&mut self, trial: &Trial, most_work: u64) -> Outcome {
        self.run(trial.clone(), None, most_work).0
    }

    /// `sampler` fills in the memory that the trial lacks.
    pub fn run(&mut self, trial: Trial, sampler: Option<Sampler<'p>>, most_work: u64) -> (Outcome, Trial) {
        let (world, frame) = (self.world, Aperture::Private.base() + trial.inputs[0] as u64);
        let mut start = Start { world, trial, sampler, preset: HashMap::new(), frame };
        self.runners.iter_mut().for_each(|it| it.restart(&start));
        let first = &mut self.runners[0];
        first.evaluate(&world.terms.0.borrow(), &self.preset);
        for &[address, value] in &world.preset {
            let bytes = first.value(value).to_le_bytes().into_iter().take(value.width() as usize / 8);
            start.preset.extend((first.value(address) as u64..).zip(bytes));
        }
        first.work += 3 * start.preset.len() as u64;
        (self.finish(&mut start, most_work), start.trial)
    }

    /// A difference counts only if the first program goes on to end well, since undefined behaviour excuses all that
    /// came before it.
    fn finish(&mut self, start: &mut Start, most_work: u64) -> Outcome {
        let mut difference = None;
        loop {
            let own = self.runners[0].resume(start, most_work);
            let Some(kind) = own.kind() else {
                return if matches!(own, Pause::Undefined) { Outcome::Undefined } else { Outcome::OutOfTime };
            };
            if difference.is_none() {
                let allowed = MORE_WORK + SLOWDOWN * self.runners[0].work;
                let other = self.runners[1].resume(start, allowed);
                difference = self.compare(start, [own, other], kind);
            }
            if kind.is_last() {
                let leeway = self.runners.iter().find_map(|it| it.leeway).or(self.world.leeway);
                return difference
                    .map_or(Outcome::Agrees, |it| leeway.map_or(Outcome::Differs(it), Outcome::Excused));
            }
        }
    }

    fn compare(&mut self, start: &mut Start, pauses: [Pause; 2], event: EventKind) -> Option<Difference> {
        let origins = pauses.each_ref().map(|it| if let Pause::At(at, _) = it { Some(*at) } else { None });
        let (subject, values, origins) = match &pauses {
            // With no trap handler, a trap ends the program.
            _ if event == EventKind::Stop && pauses[1].kind().is_some_and(EventKind::is_last) => return None,
            _ if pauses[1].kind() != Some(event) => (Subject::Course, pauses.each_ref().map(course), origins),
            [Pause::At(_, Some(own)), Pause::At(_, Some(other))]
                if let Some((register, values)) = self.registers([own, other]) =>
            {
                (Subject::Register(register), values, origins)
            }
            _ => self.memory(start, event)?,
        };
        Some(Difference { subject, values, origins, event })
    }

    fn registers(&self, events: [&Event; 2]) -> Option<(Slot, [String; 2])> {
        let [own, other] = &self.runners;
        events[0].words.iter().find_map(|word| {
            let (bits, defined) = (own.value(word.bits), own.value(word.defined));
            let theirs = events[1].words.iter().rfind(|it| it.register == word.register);
            let (found, is_set) = theirs.map_or((0, 0), |it| (other.value(it.bits), other.value(it.defined)));
            let shown = || match defined & !is_set {
                0 => digits(found, is_set, 4),
                _ => "undefined".to_owned(),
            };
            (((bits ^ found) | !is_set) & defined != 0)
                .then(|| (word.register, [digits(bits, defined, 4), shown()]))
        })
    }

    fn memory(
        &mut self,
        start: &mut Start,
        event: EventKind,
    ) -> Option<(Subject, [String; 2], [Option<u32>; 2])> {
        let mut dirty = Vec::from_iter(self.runners.iter_mut().flat_map(|it| it.dirty.drain(..)));
        dirty.sort_unstable();
        dirty.dedup();
        let (mut unseen, mut wrong) = (Vec::new(), Vec::new());
        for address in dirty {
            let offset = start.in_frame(address);
            let may_be_seen =
                offset.is_none_or(|offset| self.world.frame.seen_by_callees().any(|it| it.contains(&offset)));
            let is_seen = offset.is_none() || may_be_seen && event == EventKind::Call;
            unseen.extend((may_be_seen && !is_seen).then_some(address));
            let [own, other] = self.runners.each_ref().map(|it| it.peek(start, address));
            if is_seen
                && !own.is_poison
                && (own.bits != other.bits || other.is_poison && other.writer.is_some())
            {
                wrong.push((address, [own.writer, other.writer]));
            } else if other.volatile < own.volatile && wrong.is_empty() {
                let counts = [own, other].map(|it| it.volatile.to_string());
                return Some((Subject::Volatile(address), counts, [own.writer, other.writer]));
            }
        }
        self.runners[0].dirty = unseen;
        let only_in = |side: usize| wrong.iter().find(|it| it.1[1 - side].is_none());
        Some(match only_in(0).zip(only_in(1)) {
            Some((missed, stray)) => {
                let base = aperture_of(missed.0)
                    .filter(|&it| aperture_of(stray.0) == Some(it))
                    .map_or(0, Aperture::base);
                let addresses = [missed.0, stray.0].map(|it| format!("{:#x}", it - base));
                (Subject::Address(missed.0), addresses, [missed.1[0], stray.1[1]])
            }
            None => self.describe(start, wrong.first()?.0),
        })
    }

    /// The bytes around `address` that one instruction has stored, up to a word's end.
    fn describe(&self, start: &mut Start, address: u64) -> (Subject, [String; 2], [Option<u32>; 2]) {
        let writers = |start: &mut Start, at| self.runners.each_ref().map(|it| it.peek(start, at).writer);
        let [own, other] = writers(start, address);
        let word =
            Vec::from_iter((address & !3..=address | 3).filter(|&at| writers(start, at) == [own, other]));
        let (first, count) = (word[0], (word[word.len() - 1] - word[0]) as u32 + 1);
        let values = self.runners.each_ref().map(|runner| {
            let cells = (first..=first + u64::from(count - 1)).rev().map(|at| runner.peek(start, at));
            let (bits, defined) = cells.fold((0, 0), |(bits, defined), cell| {
                (
                    bits << 8 | u128::from(cell.bits),
                    defined << 8 | if cell.is_poison && cell.writer.is_some() { 0 } else { 0xff },
                )
            });
            digits(bits, defined, count)
        });
        let dropped =
            self.runners[1].dropped.iter().rfind(|it| address.wrapping_sub(it.0) < 4).map(|it| it.1);
        (Subject::Memory(first, dropped.is_some()), values, [own, dropped.or(other)])
    }
}

pub(super) fn aperture_of(address: u64) -> Option<Aperture> {
    Aperture::ALL.into_iter().find(|&it| it as u64 == address >> 32)
}

fn course(pause: &Pause) -> String {
    match (pause, pause.kind()) {
        (_, Some(EventKind::Return)) => "a return",
        (_, Some(EventKind::Call)) => "a call",
        (_, Some(EventKind::Barrier)) => "a barrier",
        (_, Some(EventKind::Stop)) => "a trap",
        (Pause::Undefined, _) => "undefined behaviour",
        _ => "an endless loop",
    }
    .to_owned()
}

/// A number of so many bytes, with `?` for each digit of which no bit is defined.
fn digits(bits: u128, defined: u128, bytes: u32) -> String {
    let digit = |at: u32| {
        char::from_digit(((bits & defined) >> (4 * at)) as u32 & 15, 16)
            .filter(|_| defined >> (4 * at) & 15 != 0)
    };
    "0x".chars().chain((0..2 * bytes).rev().map(|at| digit(at).unwrap_or('?'))).collect()
}
