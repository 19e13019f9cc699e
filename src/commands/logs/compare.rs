//! Checking that one stage refines the one before.

use fastrand::Rng;
use hashbrown::HashSet;

use super::observed::{Observed, observe};
use crate::semantics::printed::encode::Encoded;
use crate::semantics::printed::memory::Access;
use crate::semantics::printed::sample::{Found, Input, search};
use crate::semantics::printed::unknowns::Kind;
use crate::semantics::printed::world::World;
use crate::semantics::terms::smt::Answer;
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
        observed.retain(|it| it.is_violated.as_constant() != Some(0));
        let asserted = self.stages.iter().flat_map(|stage| stage.given.iter().copied());
        let mut given = terms.all(asserted.chain(self.world.given())) & self.stages[0].is_defined(terms);
        let (mut assumes_no_alias, mut zeroed) = (false, None);
        while !self.world.is_full() {
            let goal = terms.any(observed.iter().map(|it| it.is_violated));
            let input = match self.find([given, goal], zeroed, assumes_no_alias)? {
                Ok(input) => input,
                Err(None) if !assumes_no_alias && self.solver.is_some() && goal.as_constant() != Some(0) => {
                    (given, assumes_no_alias) = (given & self.no_alias_assumptions(), true);
                    continue;
                }
                Err(why) => {
                    let obstacle = obstacle.or(why.map(str::to_owned));
                    return Ok(obstacle.map_or(Verdict::Refines, Verdict::NotChecked));
                }
            };
            if !assumes_no_alias {
                (given, assumes_no_alias) = (given & self.no_alias_assumptions(), true);
                if !input.holds(&self.world.unknowns, given) {
                    continue;
                }
            }
            let at = observed.iter().position(|it| input.holds(&self.world.unknowns, it.is_violated));
            let at = at.expect("the goal is that one of them departs");
            let with_hidden_facts = self.variables(&observed[at], &[Kind::HiddenFacts]).concat();
            let unknown = observed[at].unknown.clone().or_else(|| self.unmatched(&observed[at], &input));
            if let Some(node) = unknown.or_else(|| self.relies_on_layout().then(|| HIDDEN_LAYOUT.to_owned()))
            {
                obstacle.get_or_insert(node);
                observed.swap_remove(at);
            } else if let (Some(&first), None) = (with_hidden_facts.first(), zeroed) {
                // LLVM can only know that some bits of such a node are zero or alike, so search again with it set to
                // zero.
                obstacle.get_or_insert(self.world.unknowns.label(first));
                zeroed = Some(Kind::HiddenFacts);
            } else {
                let input = input.simplified(&self.world.unknowns, given & observed[at].is_violated);
                return Ok(Verdict::Fault(Box::new(observed.swap_remove(at)), input));
            }
        }
        Ok(Verdict::NotChecked(TOO_LARGE.to_owned()))
    }

    /// Looks for an input on which `given` and `goal` hold. `Err(None)` means that none was found, and `Err(Some(why))`
    /// that the search was inconclusive. The solver is asked only once `given` has the no-alias assumptions.
    fn find(
        &mut self,
        [given, goal]: [Term<'t>; 2],
        zeroed: Option<Kind>,
        assumes_no_alias: bool,
    ) -> Result<Result<Input, Option<&'static str>>> {
        let unknowns = &self.world.unknowns;
        let solver = match search(unknowns, [given, goal], zeroed, self.runs, self.rng) {
            Found::Input(input) => return Ok(Ok(input)),
            Found::NoValidInput => return Ok(Err(Some(NO_VALID_INPUT))),
            Found::Nothing => self.solver.filter(|_| assumes_no_alias && zeroed.is_none()),
        };
        let Some(solver) = solver else { return Ok(Err(None)) };
        let whole = given & goal;
        let whole = whole & unknowns.ackermann_constraints(whole);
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

    /// The condition that the accesses which are assumed not to alias do not overlap, within each stage and between the
    /// two.
    fn no_alias_assumptions(&self) -> Term<'t> {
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
        let is_read_further =
            |&frame: &Term<'t>| is_fixed(frame) && extent(after, frame) > extent(before, frame);
        before.stores.iter().any(|store| before.is_in(store, is_fixed))
            || after.frames.iter().any(is_read_further)
    }

    /// For each stage, the variables of these `kinds` on which the observed value or the address of any store depends.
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

    /// The label of an uninterpreted node that one stage's value depends on, and the other's does not with the same
    /// operands.
    fn unmatched(&self, observed: &Observed<'t>, input: &Input) -> Option<String> {
        let unknowns = &self.world.unknowns;
        let variables = self.variables(observed, &[Kind::Result, Kind::HiddenFacts]);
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
    /// The condition that no access has a poison or arbitrary address, or wraps round the end of memory.
    fn is_defined(&self, terms: &'t Terms) -> Term<'t> {
        let accesses = self.loads.iter().chain(&self.stores).filter(|it| !it.is_anywhere());
        terms.all(accesses.map(|access| {
            let address = access.address;
            let end = address.bits + address.bits.like(access.bytes);
            !(address.is_unstable() | end.is_below(address.bits))
        }))
    }

    /// Whether an access's address is computed from a stack object that `is_such` accepts.
    pub fn is_in(&self, access: &Access<'t>, is_such: impl Fn(Term<'t>) -> bool) -> bool {
        let such = Vec::from_iter(self.frames.iter().filter(|&&frame| is_such(frame)));
        let address = access.address.bits;
        let parts = || address.terms.cone([address.index], |_| false);
        !such.is_empty() && parts().iter().any(|&part| such.iter().any(|frame| frame.index == part))
    }
}
