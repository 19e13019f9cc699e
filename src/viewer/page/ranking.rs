//! A survey as a bar chart.

use serde::Serialize;

use super::View;
use crate::Experiments;
use crate::report::Survey;
use crate::report::survey::Example;
use crate::report::text::{Count, Word};

/// One row of a survey.
#[derive(Serialize)]
pub(crate) struct Bar {
    section: &'static str,
    pub name: String,
    accesses: usize,
    remark: String,
    /// The experiments under which its examples are selected.
    pub with: Experiments,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

impl Bar {
    pub fn all(survey: &Survey) -> Vec<Self> {
        let bar = |section, name, accesses, with, examples: &[Example]| Self {
            section,
            name,
            accesses,
            remark: String::new(),
            with,
            examples: examples.to_vec(),
        };
        let alone = survey.experiments.iter().map(|it| {
            let remark = format!("in {}; {} lost", Count(it.functions, "function"), it.lost);
            let name = format!("--with {}", it.name);
            Self { remark, ..bar("Gained by one experiment", name, it.gained, it.name.into(), &it.examples) }
        });
        let together = (survey.combinations.iter()).map(|it| {
            bar("Gained only together", format!("--with {}", it.with), it.gained, it.with, &it.examples)
        });
        let remaining = (survey.remaining.iter()).map(|it| {
            bar("Still missed", Word(it.kind).to_string(), it.accesses, Experiments::all(), &it.examples)
        });
        alone.chain(together).chain(remaining).collect()
    }

    /// Whether the view shows one of its examples.
    pub fn leads_to(&self, view: &View) -> bool {
        let is_shown =
            |it: &Example| (&it.file, &it.function, &it.setting) == (&view.file, &view.name, &view.setting);
        view.topic.as_ref() == Some(&self.name) && self.examples.iter().any(is_shown)
    }
}
