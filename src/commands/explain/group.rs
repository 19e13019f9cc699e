//! Sorting a function's accesses by cause.

use hashbrown::HashMap;

use super::attribute;
use super::loss::Loss;
use super::remedy::{self, Missed, Position};
use super::rule::rule;
use super::trace::Tracer;
use crate::codegen::pipeline::{BlockValue, Compiled, Trials};
use crate::codegen::select::{Reason, Selected};
use crate::dag::{Dag, PRIVATE, Value};
use crate::driver::Unit;
use crate::known_bits::KnownBits;
use crate::lowering::Role;
use crate::report::dump::nodes::node_text;
use crate::report::explanation::{AddressCost, Group, LossKind, Lost, Member, Node};
use crate::report::text::SourceLines;
use crate::{Precision, Result};

/// What the search for remedies needs to know of a group's accesses.
#[derive(Default)]
struct Members {
    positions: Vec<Position>,
    /// Each access's index in [`Compiled::accesses`], by which [`Trials`] knows it.
    numbers: Vec<usize>,
    may_gain: bool,
    /// The parameter that lacks the needed bit, if the loss is at an argument.
    parameter: Option<usize>,
}

/// Groups a function's accesses by cause. Each group comes with its accesses' indices in [`Compiled::accesses`].
pub(crate) fn groups(
    unit: &Unit,
    compiled: &Compiled,
    trials: &Trials,
    source: &SourceLines,
) -> Result<Vec<(Group, Vec<usize>)>> {
    let options = unit.options;
    let mut describer = Describer { unit, compiled, source, tracer: Tracer::new(compiled, options) };
    let (mut groups, mut members) = (Vec::new(), Vec::<Members>::new());
    let with = options.experiments();
    let (costs, at_best) = (trials.costs(with), trials.select(with | trials.lacking()));
    let (mut by_cause, mut by_source_line, mut bases) = (HashMap::new(), HashMap::new(), HashMap::new());
    let accesses =
        compiled.accesses().zip(unit.all_accesses(compiled, options)).zip(remedy::positions(compiled));
    for (number, (((block, selected), access), (position, _))) in accesses.enumerate() {
        let (reason, loss) = (selected.addressing.reason, describer.tracer.loss(block, selected));
        let dag = &compiled.blocks[block].block.dag;
        let can_split = !access.is_folded() && at_best[number].address != selected.address;
        let space = dag[selected.node].memory().map_or(PRIVATE, |memory| memory.space);
        let not_scalar = describer.tracer.not_scalar(block, selected);
        let rule_key =
            (reason, space, selected.form, not_scalar.map(|it| it.kind), can_split, &costs.kinds[number]);
        let mut of_cause = || {
            *by_cause.entry((rule_key, loss.map(|it| (it.block, it.node, it.kind)))).or_insert_with(|| {
                groups.push(Group {
                    reason,
                    rule: rule(reason, selected.form, space, &compiled.target),
                    accesses: Vec::new(),
                    bases: Vec::new(),
                    costs: Vec::from_iter(costs.kinds[number].iter().map(|&kind| AddressCost {
                        kind,
                        instructions: 0,
                        in_loops: 0,
                    })),
                    lost: loss.map(|loss| describer.lost(loss)),
                    not_scalar: not_scalar.map(|loss| describer.lost(loss)),
                    remedies: Vec::new(),
                    experiments: Vec::new(),
                    attribute: None,
                });
                let argument = loss.filter(|it| it.kind == LossKind::Argument).and_then(|it| it.reg);
                let parameter = argument.and_then(|reg| compiled.frame.parameter_of(reg));
                let may_gain = can_split || loss.is_some() || !costs.kinds[number].is_empty();
                members.push(Members { may_gain, parameter, ..Members::default() });
                groups.len() - 1
            })
        };
        // Each unrolled copy of a line loses the bit at a node of its own.
        let index = match &access.source {
            Some(source) => {
                let key = (rule_key, loss.map(|it| it.kind), source.file.clone(), source.line);
                *by_source_line.entry(key).or_insert_with(of_cause)
            }
            None => of_cause(),
        };
        let group = &mut groups[index];
        for add in costs.of(number) {
            let cost =
                group.costs.iter_mut().find(|it| it.kind == add.kind).expect("the kinds are part of the key");
            cost.instructions += add.count;
            cost.in_loops += if add.is_in_loop { add.count } else { 0 };
        }
        let (base, offset) = base_and_offset(dag, selected);
        let base = base.map(|value| BlockValue { block, value }).map(|place| {
            *bases.entry((index, place)).or_insert_with(|| {
                group.bases.push(describer.node(place));
                group.bases.len() - 1
            })
        });
        group.accesses.push(Member { access, base, offset });
        members[index].positions.push(position);
        members[index].numbers.push(number);
    }
    for (group, members) in groups.iter_mut().zip(&members).filter(|(_, members)| members.may_gain) {
        group.experiments = remedy::experiments(trials, with, &members.numbers);
        group.attribute =
            members.parameter.and_then(|it| attribute::find(unit, trials, it, &members.numbers));
    }

    let missed = groups.iter().zip(&mut members).filter_map(|(group, members)| {
        let is_depth_limit = group.lost.as_ref()?.kind == LossKind::DepthLimit;
        Some(Missed {
            positions: std::mem::take(&mut members.positions),
            is_depth_limit,
            folded_at_best: trials.folded(with | Precision::Best.experiments(), &members.numbers),
            remedies: Vec::new(),
        })
    });
    let mut missed: Vec<_> = missed.collect();
    if !missed.is_empty() {
        remedy::find(unit, compiled.frame.demote_register.is_some(), &mut missed)?;
    }
    let mut groups: Vec<_> = groups.into_iter().zip(members.into_iter().map(|it| it.numbers)).collect();
    groups.sort_by_key(|(group, _)| group.lost.is_none());
    groups.iter_mut().zip(missed).for_each(|((group, _), missed)| group.remedies = missed.remedies);
    Ok(groups)
}

/// The two parts of an address as the selector saw them, whether or not it folded one.
fn base_and_offset(dag: &Dag, selected: &Selected) -> (Option<Value>, i64) {
    let addressing = selected.addressing;
    let operands = dag[selected.node].address().map(|address| dag[address].operands());
    match (addressing.reason, operands) {
        (
            Reason::BaseMayBeNegative
            | Reason::OrMayOverlap
            | Reason::OffsetOutOfRange
            | Reason::NotInBounds
            | Reason::NoImmediate
            | Reason::OffsetMayWrap,
            Some(&[base, offset]),
        ) if let Some(offset) = dag.as_signed(offset) => (Some(base), offset),
        _ => (addressing.base.or(addressing.scalar), addressing.remainder + addressing.imm),
    }
}

struct Describer<'d, 'u, 'a> {
    unit: &'d Unit<'u>,
    compiled: &'d Compiled<'a>,
    source: &'d SourceLines<'d>,
    tracer: Tracer<'d, 'a>,
}

impl Describer<'_, '_, '_> {
    fn node(&mut self, place: BlockValue) -> Node {
        let block = &self.compiled.blocks[place.block].block;
        let line = block.dag[place.value].source.line;
        Node {
            block: block.name.to_owned(),
            id: place.value.node.number(),
            text: node_text(&block.dag, place.value.node),
            known: KnownBits::from(self.tracer.selector_bits(place)).to_string(),
            line: Some(line).filter(|&line| line != 0),
            source: self.source.quote(line),
            location: self.unit.source(line),
        }
    }

    fn lost(&mut self, loss: Loss) -> Lost {
        let place = BlockValue { block: loss.block, value: loss.node.result(loss.result) };
        let (mut node, mut why) =
            (self.node(place), loss.why(self.compiled, self.unit.options.experiments()));
        if let Some(reg) = loss.reg {
            let register = self.compiled.frame.registers[reg.0 as usize];
            if register.role == Role::Phi {
                // The node has the line of the phi's first user.
                node.line = Some(register.line).filter(|&line| line != 0);
                (node.source, node.location) =
                    (self.source.quote(register.line), self.unit.source(register.line));
            } else if loss.kind == LossKind::Argument {
                let name = self.unit.argument_name(&self.compiled.frame, reg);
                why = format!("It reads {name}, and nothing says that the bit is zero there.");
            }
        }
        Lost { kind: loss.kind, why, node, written: loss.written.map(|place| self.node(place)) }
    }
}
