//! Holding one stage against the one before.

use fastrand::Rng;
use hashbrown::HashSet;

use super::observed::{Observed, observe};
use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::memory::Access;
use crate::semantics::printed::sample::{Found, Input, search};
use crate::semantics::printed::unknowns::Kind;
use crate::semantics::printed::world::World;
use crate::semantics::terms::smt::{Answer, cone};
use crate::semantics::terms::sweep::sweep;
use crate::semantics::terms::term::{Term, Terms};
use crate::{Result, Solver};

pub(super) enum Verdict<'t> {
    Refines,
    Fault(Box<Observed<'t>>, Input),
    /// The node or the limit that stopped the check.
    NotChecked(String),
}

pub(super) const TOO_LARGE: &str = "(too large)";
const NO_VALID_INPUT: &str = "(no valid input)";
const HIDDEN_LAYOUT: &str = "(the places of stack arguments)";
const OUT_OF_TIME: &str = "(the solver's time limit)";

pub(super) struct Comparison<'c, 't> {
    pub world: &'c World<'t>,
    pub stages: [&'c Encoded<'t, 'c>; 2],
    pub runs: usize,
    pub solver: Option<&'c Solver>,
    pub rng: &'c mut Rng,
}

impl<'t> Comparison<'_, 't> {
    pub fn judge(&mut self) -> Result<Verdict<'t>> {
        let terms = self.world.unknowns.terms;
        let (mut observed, mut obstacle) = observe(self.world, self.stages);
        observed.retain(|it| it.departs.as_constant() != Some(0));
        let mut given = terms
            .all(self.stages.iter().flat_map(|stage| stage.given.iter().copied()).chain(self.world.given()));
        given = given & self.stages[0].is_defined(terms);
        let (mut is_apart, mut zeroed) = (false, None);
        while !self.world.is_full() {
            let goal = terms.any(observed.iter().map(|it| it.departs));
            let input = match self.find([given, goal], zeroed, is_apart)? {
                Ok(input) => input,
                Err(None) if !is_apart && self.solver.is_some() && goal.as_constant() != Some(0) => {
                    (given, is_apart) = (given & self.no_coincidence(), true);
                    continue;
                }
                Err(why) => {
                    return Ok(obstacle
                        .or(why.map(str::to_owned))
                        .map_or(Verdict::Refines, Verdict::NotChecked));
                }
            };
            if !is_apart {
                (given, is_apart) = (given & self.no_coincidence(), true);
                if !input.holds(&self.world.unknowns, given) {
                    continue;
                }
            }
            let at = observed.iter().position(|it| input.holds(&self.world.unknowns, it.departs));
            let at = at.expect("the goal is that one of them departs");
            let doubted = self.variables(&observed[at], &[Kind::Doubted]).concat();
            let unknown = observed[at].unknown.clone().or_else(|| self.unmatched(&observed[at], &input));
            if let Some(node) = unknown.or_else(|| self.relies_on_layout().then(|| HIDDEN_LAYOUT.to_owned()))
            {
                obstacle.get_or_insert(node);
                observed.swap_remove(at);
            } else if let (Some(&first), None) = (doubted.first(), zeroed) {
                // LLVM's facts about such a node are that some bits are zero or alike, and zero meets them all.
                obstacle.get_or_insert(self.world.unknowns.label(first));
                zeroed = Some(Kind::Doubted);
            } else {
                let input = input.simplified(&self.world.unknowns, given & observed[at].departs);
                return Ok(Verdict::Fault(Box::new(observed.swap_remove(at)), input));
            }
        }
        Ok(Verdict::NotChecked(TOO_LARGE.to_owned()))
    }

    /// An input, or else why that there is none says nothing. The solver is asked only once it is told all.
    fn find(
        &mut self,
        [given, goal]: [Term<'t>; 2],
        zeroed: Option<Kind>,
        is_apart: bool,
    ) -> Result<Result<Input, Option<&'static str>>> {
        let unknowns = &self.world.unknowns;
        let solver = match search(unknowns, [given, goal], zeroed, self.runs, self.rng) {
            Found::Input(input) => return Ok(Ok(input)),
            Found::NoValidInput => return Ok(Err(Some(NO_VALID_INPUT))),
            Found::Nothing => self.solver.filter(|_| is_apart && zeroed.is_none()),
        };
        let Some(solver) = solver else { return Ok(Err(None)) };
        let whole = given & goal;
        let whole = whole & unknowns.are_functions(whole);
        let (swept, _) = sweep(&[whole], solver)?;
        Ok(match solver.satisfy(swept[0])? {
            Ok(model) => {
                let input = Input::of_model(unknowns, &model, whole);
                if input.holds(unknowns, given & goal) { Ok(input) } else { Err(Some(OUT_OF_TIME)) }
            }
            Err(Answer::Unsat) => Err(None),
            Err(_) => Err(Some(OUT_OF_TIME)),
        })
    }

    /// That the accesses which are taken to be apart are so, within each stage and between the two.
    fn no_coincidence(&self) -> Term<'t> {
        let (mut seen, mut laws) = (HashSet::new(), Vec::new());
        let stores = self.stages.iter().flat_map(|stage| &stage.stores);
        let all = stores.chain(self.stages.iter().flat_map(|stage| &stage.loads));
        let all = Vec::from_iter(
            all.filter(|it| !it.is_anywhere() && seen.insert((it.space, it.address.bits.index, it.bytes))),
        );
        for (at, store) in
            all.iter().enumerate().take_while(|it| it.1.value.is_some() && !self.world.is_full())
        {
            let apart =
                all[at + 1..].iter().filter(|it| it.may_meet(store) && !it.may_overlap(store, self.world));
            laws.extend(apart.map(|it| !it.overlaps(store)));
        }
        self.world.unknowns.terms.all(laws)
    }

    /// LLVM knows where the stack arguments lie, and the log does not show it. That matters when a tail call writes
    /// over them, or when one access comes to cover two.
    fn relies_on_layout(&self) -> bool {
        let [before, after] = self.stages;
        let is_fixed = |frame: Term| self.world.unknowns.label(frame.index).starts_with("FrameIndex<-");
        let extent = |stage: &Encoded<'t, '_>, frame: Term<'t>| {
            let places = stage.loads.iter().map(|it| (it.address.bits.base_and_offset(), it.bytes));
            let ends = places
                .filter(|((base, _), _)| *base == frame)
                .map(|((_, offset), bytes)| offset.at_zero() + u128::from(bytes));
            ends.max()
        };
        before.stores.iter().any(|store| before.is_in(store, is_fixed))
            || after
                .frames
                .iter()
                .any(|&frame| is_fixed(frame) && extent(after, frame) > extent(before, frame))
    }

    /// For each stage, the variables of some kinds on which its value depends, or where its stores go.
    fn variables(&self, observed: &Observed<'t>, kinds: &[Kind]) -> [Vec<u32>; 2] {
        let unknowns = &self.world.unknowns;
        [0, 1].map(|side| {
            let addresses = self.stages[side].stores.iter().map(|it| &it.address);
            let parts =
                observed.values[side].iter().chain(addresses).flat_map(|it| [it.bits.index, it.poison.index]);
            let mut cone = unknowns.cone(parts, |_| false);
            cone.retain(|&index| unknowns.kind(index).is_some_and(|kind| kinds.contains(&kind)));
            cone
        })
    }

    /// An unknown node that one value depends on, and the other does not with the same operands.
    fn unmatched(&self, observed: &Observed<'t>, input: &Input) -> Option<String> {
        let unknowns = &self.world.unknowns;
        let variables = self.variables(observed, &[Kind::Result, Kind::Doubted]);
        // The address at which memory is compared may bring in one stage's node on both sides.
        let [before, after] = [0, 1].map(|side| {
            let own = HashSet::<_>::from_iter(self.stages[side].results.iter().map(|it| it.index));
            let used = variables[side].iter().filter(|&it| own.contains(it));
            HashSet::<_>::from_iter(used.map(|&it| input.application(unknowns, it)))
        });
        let is_lone = |&&index: &&u32| {
            let application = input.application(unknowns, index);
            before.contains(&application) != after.contains(&application)
        };
        variables.iter().flatten().find(is_lone).map(|&index| unknowns.label(index))
    }
}

impl<'t> Encoded<'t, '_> {
    /// That its accesses have addresses, and do not wrap round the end of memory.
    fn is_defined(&self, terms: &'t Terms) -> Term<'t> {
        let accesses = self.loads.iter().chain(&self.stores).filter(|it| !it.is_anywhere());
        terms.all(accesses.map(|access| {
            let (address, last) =
                (access.address, access.address.bits + access.address.bits.like(access.bytes));
            !(address.may_be_poison | address.is_loose() | last.is_below(address.bits))
        }))
    }

    /// Whether an access is to a stack object of some kind.
    pub fn is_in(&self, access: &Access<'t>, is_such: impl Fn(Term<'t>) -> bool) -> bool {
        let such = Vec::from_iter(self.frames.iter().filter(|&&frame| is_such(frame)));
        let address = access.address.bits;
        let parts = || cone(&address.terms.0.borrow(), [address.index], |_| false);
        !such.is_empty() && parts().iter().any(|&part| such.iter().any(|frame| frame.index == part))
    }
}
