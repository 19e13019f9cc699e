//! Concrete values for a block's terms.

use std::cell::RefCell;
use std::hash::BuildHasher;

use fastrand::Rng;
use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::unknowns::{Application, Kind, Unknowns};
use crate::semantics::terms::smt::Model;
use crate::semantics::terms::term::{Definition, Op, Term};
use crate::support::bits::Word;

/// A search of a large goal has fewer runs, so that it computes at most this many terms.
const MOST_WORK: usize = 20_000_000;
const FEWEST_RUNS: usize = 32;

/// What a search found.
pub(crate) enum Found {
    Input(Input),
    Nothing,
    /// No input met the conditions.
    NoValidInput,
}

/// One sampled input: the result of each uninterpreted function, by a digest of the function and its arguments. A
/// result that is not listed has its plain value, or else only the bits set that are assumed to be one.
#[derive(Default)]
pub(crate) struct Input {
    results: HashMap<u64, u128>,
    values: RefCell<HashMap<u32, u128>>,
}

impl Input {
    /// What the solver chose for the variables of `goal`.
    pub fn of_model(unknowns: &Unknowns, model: &Model, goal: Term) -> Self {
        let mut results = HashMap::new();
        let value = |index: u32| model.value(unknowns.term(index));
        for index in unknowns.terms.cone([goal.index], |_| false) {
            if let Some(application) = unknowns.table.borrow().applications.get(&index) {
                let arguments = application.arguments.iter().map(|&it| value(it));
                results.insert(digest(application.function, arguments), value(index));
            }
        }
        Self { results, ..Self::default() }
    }

    pub fn value(&self, unknowns: &Unknowns, term: Term) -> u128 {
        let values = &mut *self.values.borrow_mut();
        let missing = unknowns.cone([term.index], |index| values.contains_key(&index));
        let (terms, table) = (unknowns.terms.0.borrow(), unknowns.table.borrow());
        for index in missing {
            let bits = match table.applications.get(&index) {
                Some(application) => {
                    let key = digest(application.function, application.arguments.iter().map(|it| values[it]));
                    let unlisted = || unknowns.plain_value(index).unwrap_or(table.assumed_of(index).ones);
                    self.results.get(&key).copied().unwrap_or_else(unlisted)
                }
                None => terms.compute(&terms.definitions[index as usize], |operand| values[&operand]),
            };
            values.insert(index, bits);
        }
        values[&term.index]
    }

    pub fn holds(&self, unknowns: &Unknowns, term: Term) -> bool {
        self.value(unknowns, term) == 1
    }

    /// A variable's function, and the values of its arguments.
    pub fn application(&self, unknowns: &Unknowns, index: u32) -> (usize, Vec<u128>) {
        let Application { function, arguments } = unknowns.table.borrow().applications[&index].clone();
        (function, arguments.iter().map(|&it| self.value(unknowns, unknowns.term(it))).collect())
    }

    /// Shrinks the input for the report, by zeroing each result without which `goal` still holds.
    pub fn simplified(mut self, unknowns: &Unknowns, goal: Term) -> Self {
        let mut keys = Vec::from_iter(self.results.keys().copied());
        keys.sort_unstable();
        let most = MOST_WORK / 20 / unknowns.cone([goal.index], |_| false).len();
        for key in keys.into_iter().take(most) {
            let mut simpler = Self { results: self.results.clone(), ..Self::default() };
            simpler.results.remove(&key);
            if simpler.holds(unknowns, goal) {
                self = simpler;
            }
        }
        self
    }
}

/// Looks for an input under which both `given` and `goal` hold. If `is_plain`, it keeps to the plain reading.
pub(crate) fn search<'t>(
    unknowns: &Unknowns<'t>,
    [given, goal]: [Term<'t>; 2],
    is_plain: bool,
    runs: usize,
    rng: &mut Rng,
) -> Found {
    if goal.as_constant() == Some(0) {
        return Found::Nothing;
    }
    let cone = unknowns.cone([given.index, goal.index], |_| false);
    let (terms, table) = (unknowns.terms.0.borrow(), unknowns.table.borrow());
    let (mut values, mut constants, mut steps) = (vec![0; terms.definitions.len()], Vec::new(), Vec::new());
    for index in cone {
        let definition = &terms.definitions[index as usize];
        if let Op::Constant(bits) = definition.op {
            values[index as usize] = bits;
            constants.push(bits);
        } else {
            let (application, fixed) =
                (table.applications.get(&index), unknowns.plain_value(index).filter(|_| is_plain));
            steps.push((index as usize, definition, application, table.assumed_of(index), fixed));
        }
    }
    let mut sampler = Sampler { constants, drawn: Vec::new(), special_rate: 0, doubt_rate: 0, rng };
    let (mut results, mut is_any_valid) = (HashMap::new(), false);
    for _ in 0..runs.min(FEWEST_RUNS.max(MOST_WORK / steps.len().max(1))) {
        sampler.start_run();
        results.clear();
        for &(index, definition, application, assumed, fixed) in &steps {
            values[index] = match application {
                None => terms.compute(definition, |operand| values[operand as usize]),
                Some(Application { function, arguments }) => {
                    let kind = table.functions[*function].kind;
                    let key = digest(*function, arguments.iter().map(|&it| values[it as usize]));
                    let mut draw = || assumed.fit(sampler.draw(kind, definition.width));
                    *results.entry(key).or_insert_with(|| fixed.unwrap_or_else(&mut draw))
                }
            };
        }
        let [is_valid, is_met] = [given, goal].map(|it| values[it.index as usize] == 1);
        if is_valid && is_met {
            return Found::Input(Input { results, ..Input::default() });
        }
        is_any_valid |= is_valid;
    }
    if is_any_valid { Found::Nothing } else { Found::NoValidInput }
}

/// Mixes well enough that two lists have one digest only by a chance of 2^-64.
fn digest(function: usize, arguments: impl Iterator<Item = u128>) -> u64 {
    let halves = arguments.flat_map(|bits| [bits as u64, (bits >> 64) as u64]);
    halves
        .fold(FixedState::default().hash_one(function), |digest, half| Rng::with_seed(digest ^ half).u64(..))
}

/// Draws the values at which programs go wrong: edges, the graphs' own constants, and equal inputs.
struct Sampler<'r> {
    constants: Vec<u128>,
    drawn: Vec<u128>,
    /// How many of every 256 draws in this run are such special values. The rest are uniformly random.
    special_rate: u8,
    /// How many of every 256 doubts come true in this run. Those that do may make all the rest poison.
    doubt_rate: u8,
    rng: &'r mut Rng,
}

impl Sampler<'_> {
    fn start_run(&mut self) {
        self.drawn.clear();
        self.special_rate = [0, 64, 128, 192, 240, 255][self.rng.usize(..6)];
        self.doubt_rate = [0, 0, 16, 128][self.rng.usize(..4)];
    }

    fn draw(&mut self, kind: Kind, width: u32) -> u128 {
        let rng = &mut *self.rng;
        if kind == Kind::Doubt {
            return if rng.u8(..) < self.doubt_rate { rng.u128(1..=u128::all_ones(width)) } else { 0 };
        }
        let (any, place) = (rng.u128(..), rng.u32(..width));
        let near = |bits: u128, rng: &mut Rng| bits.wrapping_add(rng.i128(-1..=1) as u128);
        let bits = match (kind, rng.u8(..12)) {
            _ if rng.u8(..) >= self.special_rate => any,
            // Memory is drawn byte by byte, so a word such as 0 or -1 needs the last byte to be repeated.
            (Kind::Memory | Kind::Outcome, 0..6) => self.drawn.last().copied().unwrap_or(0),
            (Kind::Frame, _) => any,
            (_, 0 | 6) => 0,
            (_, 1 | 7) => u128::MAX,
            (_, 2) => rng.i128(-8..40) as u128,
            (_, 3) => near(1 << (width - 1), rng),
            (_, 4) => near(1 << place, rng),
            (_, 5) => (any >> (127 - place)) ^ if rng.bool() { u128::MAX } else { 0 },
            (_, 8) => any << place,
            (_, 9) => rng.choice(&self.drawn).map_or(any, |&bits| near(bits, rng)),
            _ => rng.choice(&self.constants).map_or(any, |&bits| {
                let half = if rng.u8(..4) == 0 { bits >> width.min(64) } else { bits };
                near(if rng.u8(..4) == 0 { half.wrapping_neg() } else { half }, rng)
            }),
        } & u128::all_ones(width);
        self.drawn.push(bits);
        bits
    }
}

pub(super) const RANDOM_SAMPLES: usize = 8;

/// The values of terms on a few uniformly random inputs, on which unrelated addresses do not meet by chance.
#[derive(Default)]
pub(crate) struct RandomSamples {
    values: RefCell<HashMap<u32, [u128; RANDOM_SAMPLES]>>,
    /// The results of uninterpreted functions, so that equal arguments give one result, whatever is assumed of each.
    results: RefCell<HashMap<u64, u128>>,
}

impl RandomSamples {
    pub fn of(&self, unknowns: &Unknowns, term: Term) -> [u128; RANDOM_SAMPLES] {
        let (values, results) = (&mut *self.values.borrow_mut(), &mut *self.results.borrow_mut());
        if let Some(&known) = values.get(&term.index) {
            return known;
        }
        let missing = unknowns.cone([term.index], |index| values.contains_key(&index));
        let (terms, table) = (unknowns.terms.0.borrow(), unknowns.table.borrow());
        for index in missing {
            let definition @ Definition { width, .. } = &terms.definitions[index as usize];
            let sample = |at: usize| {
                let Some(application) = table.applications.get(&index) else {
                    return terms.compute(definition, |operand| values[&operand][at]);
                };
                let arguments = application.arguments.iter().map(|it| values[it][at]).chain([at as u128]);
                let (key, mut assumed) = (digest(application.function, arguments), table.assumed_of(index));
                match table.functions[application.function].kind {
                    Kind::Doubt => return 0,
                    // A stack object keeps only its alignment, since within the stack's small bound two would meet by
                    // chance.
                    Kind::Frame => assumed.zeros = u128::all_ones(assumed.zeros.trailing_ones().max(1)),
                    _ => {}
                }
                *results
                    .entry(key)
                    .or_insert(assumed.fit(Rng::with_seed(key).u128(..)) & u128::all_ones(*width))
            };
            let all = std::array::from_fn(sample);
            values.insert(index, all);
        }
        values[&term.index]
    }
}
