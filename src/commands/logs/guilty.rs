//! Finding the rewrite that causes a difference, and the false fact that it rests on.

use fastrand::Rng;

use super::blame::Blame;
use crate::report::stages::Quoted;
use crate::semantics::printed::encode::{Bindings, Encoded, Trust, encode};
use crate::semantics::printed::sample::{Found, search};
use crate::semantics::printed::unknowns::{AssumedBits, Kind};
use crate::semantics::printed::value::fails_to_refine;
use crate::support::bits::Word;
use crate::syntax::log::steps::{self, Step};
use crate::syntax::log::{Author, Graph, Numbered, Use, name_of, named_operands};

const MOST_STEPS: usize = 2000;
/// A false fact is looked for in at most this many nodes.
const MOST_SUSPECTS: usize = 8;
/// Each guess at the fact is tried on this many inputs, if the rewrite has at most this many terms.
const RUNS: usize = 400;
const MOST_TERMS: usize = 2000;

/// A result of the old node, and the value that replaces it.
type Replacement = [Use; 2];

/// The rewrites between two stages.
struct Trail<'r, 'b, 't> {
    blame: &'r Blame<'b, 't>,
    /// For each rewrite of one value by another, a line that defines the old node as the new one. A user that is not printed
    /// again has the new one as its operand from there on.
    aliases: Vec<Numbered>,
}

impl Blame<'_, '_> {
    /// The lines of the rewrite that most likely changes a value on this input, and the false fact that it rests on. A
    /// rewrite of a node in `names` is preferred.
    pub(super) fn guilty_step(&self, names: [Option<&str>; 2]) -> (Vec<Quoted>, Option<String>) {
        let steps = steps::steps(&self.stages[1].listing.steps);
        let is_named =
            |step: &Step| step.names().iter().zip(names).any(|(&name, wanted)| Some(name) == wanted);
        let trail = Trail { blame: self, aliases: steps.iter().filter_map(Step::as_alias).collect() };
        let judged = steps.iter().take(MOST_STEPS).map(|step| (step, trail.changes_a_value(step)));
        let suspects = judged.filter(|&(step, changes)| changes.unwrap_or(is_named(step)));
        let likeliest =
            suspects.min_by_key(|&(step, changes)| (changes.is_none(), !is_named(step), !step.is_exact));
        likeliest.map_or((Vec::new(), None), |(step, _)| {
            (
                step.lines.map(|(line, text)| Quoted { line, text: text.to_owned() }).into(),
                trail.false_fact(step),
            )
        })
    }
}

impl<'t> Trail<'_, '_, 't> {
    /// Every line of the log that shows a node, from the earlier stage to the later one.
    fn lines(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> + Clone {
        let [before, after] = self.blame.stages.map(|stage| &stage.listing);
        before
            .nodes
            .iter()
            .chain(&after.steps)
            .chain(&after.nodes)
            .map(|(number, line)| (*number, steps::node(line)))
    }

    /// The combiner shows only the first of the values that replace a node. Another shows in a user, once that is printed
    /// again.
    fn replacement_in_a_user(&self, step: &Step, result: usize) -> Option<(&str, usize)> {
        let (old, at) = (step.names()[0], step.lines[0].0);
        let mut users = self.lines().rev().filter(|&(number, line)| number < at && line.contains(old));
        users.find_map(|(_, user)| {
            let place = named_operands(user).iter().position(|&it| it == Some((old, result)))?;
            let (_, later) =
                self.lines().find(|&(number, line)| number > at && name_of(line) == name_of(user))?;
            named_operands(later).get(place).copied()?.filter(|it| it.0 != old)
        })
    }

    /// The graph of a rewrite's old and new nodes, and for each result with bits the values that may be its replacement.
    fn graph_of<'s>(&'s self, step: &'s Step<'s>) -> Option<(Graph<'s>, Vec<Vec<Replacement>>)> {
        let ([old, new], own) = (step.names(), step.lines.map(|(number, line)| (number, steps::node(line))));
        let results = own[0].1.split_once('=')?.0.split(',').count();
        let in_users: Vec<_> =
            (0..results).map(|it| (it > 0).then(|| self.replacement_in_a_user(step, it))?).collect();
        let roots: Vec<_> = [old, new]
            .into_iter()
            .chain(step.further.iter().copied())
            .chain(in_users.iter().flatten().map(|it| it.0))
            .collect();
        // A node's operands are replaced in place, so its latest line before the rewrite is the one that counts.
        let aliases = self.aliases.iter().map(|(number, line)| (*number, &**line));
        let mut earlier: Vec<_> = self.lines().chain(aliases).filter(|it| it.0 < own[0].0).collect();
        earlier.sort_by_key(|it| std::cmp::Reverse(it.0));
        let lines: Vec<_> =
            own.into_iter().chain(earlier).chain(self.lines().filter(|it| it.0 > own[0].0)).collect();
        let graph =
            Graph::new(&lines, &roots, &Author::Llvm).ok().filter(|it| it.left_out().next().is_none())?;
        let graph = graph.with_opaque_values_as_words();
        let old = graph.find(old)?;
        let of_result = |result: usize| {
            // The log names a replacement without saying which of its results it is.
            let named = if result == 0 { Some(new) } else { step.further.get(result - 1).copied() };
            let results = |name: &str| {
                graph.find(name).map(|it| Vec::from_iter((0..graph.nodes[it].types.len()).map(|at| (it, at))))
            };
            let is_alike =
                |name: &str| graph.find(name).filter(|&it| graph.nodes[it].types == graph.nodes[old].types);
            let values = match (in_users.get(result).copied().flatten(), is_alike(named.unwrap_or(new))) {
                (Some((name, result)), _) if named.is_none() => graph.find(name).map(|it| vec![(it, result)]),
                (_, Some(node)) if step.is_whole() => Some(vec![(node, result)]),
                _ => named.and_then(results),
            };
            let values = values
                .into_iter()
                .flatten()
                .filter(|&it| graph.nodes[it.0].types.get(it.1) == Some(&graph.ty((old, result))));
            values.map(|it| [(old, result), it]).collect()
        };
        let replacements = (0..graph.nodes[old].types.len())
            .filter(|&it| graph.ty((old, it)).bits() > 0)
            .map(of_result)
            .collect();
        Some((graph, replacements))
    }

    /// The first result that a rewrite changes on this input. The error says whether the log shows that there is none.
    fn changed(
        &self,
        both: &Encoded<'t, '_>,
        replacements: &[Vec<Replacement>],
    ) -> Result<Replacement, bool> {
        let unknowns = &self.blame.world.unknowns;
        let unknown_parts = |value: Use| {
            let lanes = both.value(value).into_iter().flat_map(|it| it.iter());
            let mut parts = unknowns.cone(lanes.map(|it| it.bits.index), |_| false);
            parts.retain(|&it| matches!(unknowns.kind(it), Some(Kind::Result | Kind::HiddenFacts)));
            parts
        };
        let differs = |&[old, new]: &Replacement| {
            both.value(old).zip(both.value(new)).is_none_or(|(old, new)| self.blame.differ(old, new))
        };
        let mut changed = replacements.iter().filter(|values| values.iter().all(differs)).peekable();
        let is_unchanged = changed.peek().is_none() && !replacements.is_empty();
        let is_known = |&[old, new]: &Replacement| unknown_parts(old) == unknown_parts(new);
        changed.find_map(|values| values.first().copied().filter(is_known)).ok_or(is_unchanged)
    }

    /// Whether a rewrite changes a result on this input, or `None` if the log does not show enough to tell.
    fn changes_a_value(&self, step: &Step) -> Option<bool> {
        let (graph, replacements) = self.graph_of(step)?;
        let both = encode(self.blame.world, &graph, &Bindings::default(), Trust::Nothing)?;
        self.changed(&both, &replacements)
            .map_or_else(|is_unchanged| is_unchanged.then_some(false), |_| Some(true))
    }

    /// The weakest fact about an operand's bits under which a rewrite would be right, if this input breaks it.
    fn false_fact(&self, step: &Step) -> Option<String> {
        let (graph, replacements) = self.graph_of(step)?;
        let both = encode(self.blame.world, &graph, &Bindings::default(), Trust::Nothing)?;
        let changed @ [old, new] = self.changed(&both, &replacements).ok()?;
        // A value that has only become poison has the bits that LLVM took it to have.
        both.value(new)?.iter().all(|lane| self.blame.value(lane.poison) == 0).then_some(())?;
        // LLVM asks about the operands of the node that it rewrites, and about what it puts in its place.
        let operands = [old, new].into_iter().flat_map(|it| graph.values(&graph.nodes[it.0])).chain([new]);
        let suspects = operands.filter(|it| !graph.nodes[it.0].operands.is_empty()).take(MOST_SUSPECTS);
        let facts = suspects.filter_map(|(node, _)| {
            let [lane] = **both.value((node, 0)).filter(|_| graph.nodes[node].value_types().len() == 1)?
            else {
                return None;
            };
            let width = Some(lane.bits.width()).filter(|&width| width >= 8)?;
            let fact = self.needed_fact(&graph, node, changed, width)?;
            (self.blame.value(fact.holds(lane.bits)) == 0).then_some((fact, node, lane.bits))
        });
        let (fact, node, bits) = facts.min_by_key(|it| settled_bits(&it.0))?;
        let (name, or_unused) = (graph.nodes[node].name, if step.is_exact { "" } else { " or unused" });
        let (mask, what) =
            if fact.alike == 0 { (fact.zeros, "zero") } else { (fact.alike, "copies of its sign") };
        Some(format!(
            "LLVM took {} of {name} for {what}{or_unused}, and {name} is {:#x}",
            bit_ranges(mask),
            self.blame.value(bits)
        ))
    }

    /// The fewest bits of `node` that must be zero, or alike, for a replacement to be right on every input that is tried.
    fn needed_fact(
        &self,
        graph: &Graph,
        node: usize,
        [old, new]: Replacement,
        width: u32,
    ) -> Option<AssumedBits> {
        let (unknowns, name) = (&self.blame.world.unknowns, graph.nodes[node].name);
        let free = unknowns.apply(Kind::Register, name, format!("any {name}"), &[], width);
        let both =
            encode(self.blame.world, graph, &Bindings::from([(name.to_owned(), free)]), Trust::Nothing)?;
        let goal = fails_to_refine(both.value(old)?, both.value(new)?);
        (unknowns.cone([goal.index], |_| false).len() <= MOST_TERMS).then_some(())?;
        let suffices = |fact: AssumedBits, runs: usize| {
            unknowns.table.borrow_mut().assumed.insert(free.index, fact);
            let given = unknowns.terms.truth(true);
            matches!(search(unknowns, [given, goal], true, runs, &mut Rng::with_seed(0)), Found::Nothing)
        };
        let all = u128::all_ones(width);
        suffices(AssumedBits::zeros(all), RUNS).then_some(())?;
        let freed = |zeros: u128, bit: u32| {
            Some(zeros & !(1 << bit)).filter(|&it| suffices(AssumedBits::zeros(it), RUNS))
        };
        let zeros = (0..width).fold(all, |zeros, bit| freed(zeros, bit).unwrap_or(zeros));
        let signs = (0..width - 1)
            .rev()
            .map(|low| AssumedBits { alike: all >> low << low, ..AssumedBits::default() });
        let signs = signs.take(width as usize - 2).find(|&it| suffices(it, RUNS));
        // Many wrong rewrites are right if all the bits that matter are zero, and that is no fact of LLVM's.
        let is_telling = zeros != 0 && zeros.trailing_ones() <= width / 2;
        let facts = is_telling.then_some(AssumedBits::zeros(zeros)).into_iter().chain(signs);
        facts.min_by_key(settled_bits).filter(|&it| suffices(it, 10 * RUNS))
    }
}

/// How much a fact says. Of bits that are alike, one is still free.
fn settled_bits(fact: &AssumedBits) -> u32 {
    fact.zeros.count_ones() + fact.alike.count_ones().saturating_sub(1)
}

/// Words the set bits of a mask: `bit 3`, or `bits 0 to 1 and 8 to 31`.
fn bit_ranges(mask: u128) -> String {
    let (mut rest, mut ranges) = (mask, Vec::new());
    while rest != 0 {
        let low = rest.trailing_zeros();
        let high = low + (rest >> low).trailing_ones() - 1;
        ranges.push(if low == high { low.to_string() } else { format!("{low} to {high}") });
        rest &= u128::MAX.unbounded_shl(high + 1);
    }
    format!("{} {}", if mask.is_power_of_two() { "bit" } else { "bits" }, ranges.join(" and "))
}
