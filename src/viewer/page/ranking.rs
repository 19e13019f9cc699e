//! A survey as a bar chart.

use serde::Serialize;

use super::View;
use crate::Experiments;
use crate::report::Survey;
use crate::report::survey::{Charged, Combination, Example, Remaining, Trial};
use crate::report::text::{Count, Word};

#[derive(Serialize)]
pub(super) struct Ranking {
    totals: [String; 2],
    pub bars: Vec<Bar>,
    /// The experiments that change nothing alone, and so have no bar.
    idle: Vec<String>,
}

impl Ranking {
    pub fn new(survey: &Survey) -> Self {
        let idle = survey.experiments.iter().filter(|it| is_idle(it)).map(|it| it.name.to_string());
        Self { totals: [survey.total_cost(), survey.total()], bars: Bar::all(survey), idle: idle.collect() }
    }
}

fn is_idle(trial: &Trial) -> bool {
    trial.gained + trial.lost == 0 && trial.saved == 0
}

/// One row of a survey. It measures instructions, accesses, or both.
#[derive(Default, Serialize)]
pub(crate) struct Bar {
    section: &'static str,
    label: String,
    /// What names the row in a link.
    pub topic: String,
    /// What stands above its examples.
    heading: String,
    instructions: Option<i64>,
    accesses: Option<usize>,
    remark: String,
    /// The experiments under which its examples are selected. The address instructions have none.
    #[serde(serialize_with = "as_the_flag_spells_them")]
    pub with: Experiments,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

fn as_the_flag_spells_them<S: serde::Serializer>(with: &Experiments, json: S) -> Result<S::Ok, S::Error> {
    json.collect_str(with)
}

impl Bar {
    pub fn all(survey: &Survey) -> Vec<Self> {
        (survey.costs.iter().map(Self::of_cost))
            .chain(survey.experiments.iter().filter(|it| !is_idle(it)).map(Self::of_trial))
            .chain(survey.combinations.iter().map(Self::of_combination))
            .chain(survey.remaining.iter().map(Self::of_remaining))
            .collect()
    }

    fn of_cost(row: &Charged) -> Self {
        let kind = Word(row.kind);
        Self {
            section: "What addresses cost",
            label: kind.to_string(),
            topic: format!("cost-{kind}"),
            heading: format!("cost: {kind}"),
            instructions: Some(row.instructions as i64),
            remark: format!("{} with a remedy; {} in loops", row.with_a_remedy, row.in_loops),
            examples: row.examples.clone(),
            ..Self::default()
        }
    }

    fn of_trial(row: &Trial) -> Self {
        Self {
            instructions: Some(row.saved),
            remark: format!("in {}; {} lost", Count(row.functions, "function"), Count(row.lost, "fold")),
            ..Self::of_gain("What one experiment gains", row.name.into(), row.gained, &row.examples)
        }
    }

    fn of_combination(row: &Combination) -> Self {
        Self::of_gain("Gained only together", row.with, row.gained, &row.examples)
    }

    fn of_gain(section: &'static str, with: Experiments, gained: usize, examples: &[Example]) -> Self {
        let [label, topic, heading] = [(); 3].map(|()| format!("--with {with}"));
        let (accesses, examples) = (Some(gained), examples.to_vec());
        Self { section, label, topic, heading, accesses, with, examples, ..Self::default() }
    }

    fn of_remaining(row: &Remaining) -> Self {
        let kind = Word(row.kind);
        Self {
            section: "Still missed with every experiment",
            label: kind.to_string(),
            topic: kind.to_string(),
            heading: format!("still missed: {kind}"),
            accesses: Some(row.accesses),
            with: Experiments::all(),
            examples: row.examples.clone(),
            ..Self::default()
        }
    }

    /// Whether the view shows one of its examples.
    pub fn leads_to(&self, view: &View) -> bool {
        let is_shown = |it: &Example| {
            (&it.file, &it.function, &it.setting) == (&view.file, &view.names.name, &view.setting)
        };
        view.topic.as_ref() == Some(&self.topic) && self.examples.iter().any(is_shown)
    }
}
