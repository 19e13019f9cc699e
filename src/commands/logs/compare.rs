//! Deciding whether any input makes two stages differ in what is observed, and whether that is a fault.

use fastrand::Rng;
use hashbrown::HashSet;

use super::layout;
use super::observed::{Observations, Observed};
use crate::semantics::printed::memory::ALIAS_ANALYSIS;
use crate::semantics::printed::sample::{Found, Input, search};
use crate::semantics::printed::unknowns::Kind;
use crate::semantics::printed::value::Lane;
use crate::semantics::terms::smt::Answer;
use crate::semantics::terms::sweep::sweep;
use crate::semantics::terms::term::Term;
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
const HIDDEN_RANGE: &str = "a load with !range";
const OUT_OF_TIME: &str = "(the solver's time limit)";

/// The search for a fault ends once this many differences have turned out to rest on something unknown.
const MOST_EXCUSED: usize = 24;

/// How a difference is looked for.
#[derive(Clone, Copy)]
pub(super) struct Search<'s> {
    pub runs: usize,
    pub seed: u64,
    pub solver: Option<&'s Solver>,
}

impl<'t> Observations<'_, 't> {
    /// A difference under any reading of the log stops the check. It is a fault only if it remains in the plain reading,
    /// in which nothing aliases and LLVM's hidden knowledge holds, and if no unknown node can be its cause.
    pub fn judge(mut self, how: Search) -> Result<Verdict<'t>> {
        let (unknowns, terms, rng) =
            (&self.world.unknowns, self.world.unknowns.terms, &mut Rng::with_seed(how.seed));
        let asserted = self.stages.iter().flat_map(|stage| stage.given.iter().copied());
        let given = terms.all(asserted.chain(self.stages[0].memory.are_defined())) & self.world.given();
        let violated = |observed: &[Observed<'t>]| terms.any(observed.iter().map(|it| it.is_violated));
        let keeps_places = layout::keeps_places(self.world, self.stages);
        let first = match self.find([given, violated(&self.observed) | !keeps_places], false, how, rng)? {
            Ok(input) => input,
            Err(why) => {
                return Ok(self
                    .obstacle
                    .or(why.map(str::to_owned))
                    .map_or(Verdict::Refines, Verdict::NotChecked));
            }
        };
        let differing = self.observed.iter().find(|it| first.holds(unknowns, it.is_violated));
        let cause =
            differing.and_then(|it| self.excuse(it, &first).or_else(|| self.hidden_cause(it, &first)));
        // An unknown node that changes is often why the accesses cannot be compared, so it is what a report names.
        let names_node = |obstacle: &String| !obstacle.starts_with('(');
        let mut obstacle =
            [self.obstacle.take(), cause].into_iter().flatten().min_by_key(|it| !names_node(it));
        let given = given & keeps_places & layout::are_groups_apart(self.world, self.stages);
        for _ in (0..MOST_EXCUSED).take_while(|_| !self.world.is_full()) {
            self.observed.retain(|it| it.unknown.is_none());
            let Ok(input) = self.find([given, violated(&self.observed)], true, how, rng)? else { break };
            let at = self.observed.iter().position(|it| input.holds(unknowns, it.is_violated));
            let observed = self.observed.remove(at.expect("the goal is that one of them is violated"));
            let Some(excuse) = self.excuse(&observed, &input) else {
                let input = input.simplified(unknowns, given & observed.is_violated);
                return Ok(Verdict::Fault(Box::new(observed), input));
            };
            obstacle.get_or_insert(excuse);
        }
        Ok(Verdict::NotChecked(obstacle.unwrap_or(ALIAS_ANALYSIS.to_owned())))
    }

    /// Looks for an input on which `given` and `goal` hold. `Err(None)` means that none was found, and `Err(Some(why))`
    /// that the search was inconclusive.
    fn find(
        &self,
        [given, goal]: [Term<'t>; 2],
        is_plain: bool,
        how: Search,
        rng: &mut Rng,
    ) -> Result<Result<Input, Option<&'static str>>> {
        let unknowns = &self.world.unknowns;
        if self.world.is_full() {
            return Ok(Err(Some(TOO_LARGE)));
        }
        let solver = match search(unknowns, [given, goal], is_plain, how.runs, rng) {
            Found::Input(input) => return Ok(Ok(input)),
            Found::NoValidInput => return Ok(Err(Some(NO_VALID_INPUT))),
            Found::Nothing => how.solver.filter(|_| goal.as_constant() != Some(0)),
        };
        let Some(solver) = solver else { return Ok(Err(None)) };
        let whole = if is_plain { unknowns.in_plain_reading(given & goal) } else { given & goal };
        let Some(laws) = unknowns.ackermann_constraints(whole) else { return Ok(Err(Some(TOO_LARGE))) };
        let (swept, _) = sweep(&[whole & laws], solver)?;
        Ok(match solver.satisfy(swept[0])? {
            Ok(model) => {
                let input = Input::of_model(unknowns, &model, whole & laws);
                if input.holds(unknowns, given & goal) { Ok(input) } else { Err(Some(OUT_OF_TIME)) }
            }
            Err(Answer::Unsat) => Err(None),
            Err(_) => Err(Some(OUT_OF_TIME)),
        })
    }

    /// Why LLVM may be right in spite of a difference, whichever way the log is read.
    fn excuse(&self, observed: &Observed<'t>, input: &Input) -> Option<String> {
        let unknowns = &self.world.unknowns;
        let own = [0, 1].map(|side| self.parts(observed.values[side].iter().chain(&observed.address)));
        let is_ranged = |side: usize| own[side].iter().any(|it| self.stages[side].ranged.contains(it));
        // Which store writes a byte, and which access is which, depends on all their addresses.
        let parts = [0, 1].map(|side| {
            let addresses = self.stages[side].memory.accesses().map(|it| &it.1.address);
            [own[side].clone(), self.parts(addresses)].concat()
        });
        let follows_effect = |&it: &u32| matches!(unknowns.kind(it), Some(Kind::Outcome | Kind::Doubt));
        let is_unpaired = self.are_effects_changed && own.iter().flatten().any(follows_effect);
        let results =
            self.stages.map(|stage| HashSet::<_>::from_iter(stage.results.iter().map(|it| it.index)));
        // The address at which memory is compared may bring in one stage's node on both sides.
        let is_result =
            |side: usize, it: u32| results[side].contains(&it) && unknowns.kind(it) != Some(Kind::Symbol);
        (self.lone(&parts, is_result, input))
            .or_else(|| observed.unknown.clone())
            .or_else(|| is_unpaired.then(|| ALIAS_ANALYSIS.to_owned()))
            .or_else(|| (is_ranged(0) || is_ranged(1)).then(|| HIDDEN_RANGE.to_owned()))
            .or_else(|| {
                layout::relies_on_stack_arguments(self.world, self.stages).then(|| HIDDEN_LAYOUT.to_owned())
            })
    }

    /// What a difference may rest on that the plain reading rules out.
    fn hidden_cause(&self, observed: &Observed<'t>, input: &Input) -> Option<String> {
        let unknowns = &self.world.unknowns;
        let parts = [0, 1].map(|side| self.parts(observed.values[side].iter()));
        let is_hidden = |&it: &u32| {
            unknowns.plain_value(it).is_some_and(|plain| plain != input.value(unknowns, unknowns.term(it)))
        };
        let is_lone_doubt = |_, it: u32| unknowns.kind(it) == Some(Kind::Doubt) && is_hidden(&it);
        self.lone(&parts, is_lone_doubt, input)
            .or_else(|| Some(unknowns.label(parts.concat().into_iter().find(is_hidden)?)))
    }

    /// All the terms that some lanes are made of.
    fn parts<'l>(&self, lanes: impl Iterator<Item = &'l Lane<'t>>) -> Vec<u32>
    where
        't: 'l,
    {
        self.world.unknowns.cone(lanes.flat_map(|it| [it.bits.index, it.poison.index]), |_| false)
    }

    /// The label of a variable that `is_wanted` accepts among one stage's `parts`, and that has no counterpart with the
    /// same function and arguments among the other's.
    fn lone(
        &self,
        parts: &[Vec<u32>; 2],
        is_wanted: impl Fn(usize, u32) -> bool,
        input: &Input,
    ) -> Option<String> {
        let unknowns = &self.world.unknowns;
        let applied = [0, 1].map(|side| {
            let wanted = parts[side].iter().filter(|&&it| is_wanted(side, it));
            Vec::from_iter(wanted.map(|&it| (it, input.application(unknowns, it))))
        });
        let lone = (0..2).find_map(|side| {
            let others = HashSet::<_>::from_iter(applied[1 - side].iter().map(|it| &it.1));
            applied[side].iter().find(|it| !others.contains(&it.1))
        });
        lone.map(|it| unknowns.label(it.0))
    }
}
