//! The settings that a whole report was made under, which its first line gives.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::setting::{Setting, is_every_space};
use super::text::{Count, DIM, Plain, Word, paint};
use crate::{Llvm, Options, Space};

/// A heading names up to this many processors, and counts any more.
const MOST_CPUS: usize = 3;

/// The selector that a report models, and the IR that it was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The LLVM whose selector is modelled.
    pub llvm: Llvm,
    /// The name of the sret policy.
    pub sret: String,
    /// Whether `llc`'s IR passes were run, on any function.
    pub passes: bool,
    /// Whether any function was taken as it is written.
    pub as_written: bool,
    /// The major version of the `llc` that ran the passes, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub llc: Option<u32>,
    /// The processors of all the functions.
    pub cpus: BTreeSet<String>,
    /// The spaces whose accesses are reported.
    pub spaces: Vec<Space>,
}

impl Settings {
    /// The settings of a report on `functions`, which were compiled with `options`.
    pub(crate) fn of<'s>(options: &Options, functions: impl IntoIterator<Item = &'s Setting>) -> Self {
        let mut settings = Self {
            llvm: options.llvm,
            sret: options.sret.to_string(),
            passes: false,
            as_written: false,
            llc: None,
            cpus: BTreeSet::new(),
            spaces: options.spaces.clone(),
        };
        for function in functions {
            settings.passes |= function.passes;
            settings.as_written |= !function.passes;
            settings.cpus.extend(Some(&function.cpu).filter(|cpu| !cpu.is_empty()).cloned());
        }
        settings.llc = options.passes.as_ref().filter(|_| settings.passes).and_then(|passes| passes.version);
        settings
    }

    /// Joins the settings of two parts of one report. A part that the model did not make has none.
    pub(crate) fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|mut all, part| {
            all.passes |= part.passes;
            all.as_written |= part.as_written;
            all.llc = all.llc.or(part.llc);
            all.cpus.extend(part.cpus);
            all
        })
    }

    /// The phrases that a label of flags, such as `--sret opaque`, has not said already.
    pub(crate) fn phrases_beside(&self, label: &str) -> Vec<String> {
        let is_said = |phrase: &String| label.starts_with('-') && label.contains(&phrase.to_lowercase());
        self.phrases().into_iter().filter(|phrase| !is_said(phrase)).collect()
    }

    /// A phrase for each setting, as the heading of a report prints them.
    pub(crate) fn phrases(&self) -> Vec<String> {
        let cpus = match self.cpus.len() {
            0 => None,
            1..=MOST_CPUS => Some(Plain(&Vec::from_iter(self.cpus.clone()).join(" and ")).to_string()),
            many => Some(Count(many, "processor").to_string()),
        };
        let spaces: Vec<_> = self.spaces.iter().map(|space| Word(space).to_string()).collect();
        let whose = self.llc.map_or("llc".to_owned(), |version| format!("llc {version}"));
        let passes = match (self.passes, self.as_written) {
            (false, _) => "no IR passes run".to_owned(),
            (true, false) => format!("after the IR passes of {whose}"),
            (true, true) => format!("after the IR passes of {whose} where the input needs them"),
        };
        let phrases = [
            Some(format!("LLVM {}", self.llvm)),
            Some(format!("sret {}", Plain(&self.sret))),
            cpus,
            (!is_every_space(&self.spaces)).then(|| format!("space {}", spaces.join(","))),
            Some(passes),
        ];
        phrases.into_iter().flatten().collect()
    }
}

/// `answered for LLVM 22, sret opaque, gfx942, after the IR passes of llc 22`.
impl Display for Settings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_phrases(&self.phrases(), f)
    }
}

pub(super) fn write_phrases(phrases: &[String], f: &mut Formatter<'_>) -> fmt::Result {
    paint(f, DIM, format_args!("answered for {}", phrases.join(", ")))
}

/// Writes the first line of a report's text, unless the model had no part in the report.
pub(super) fn write_heading(settings: Option<&Settings>, f: &mut Formatter<'_>) -> fmt::Result {
    settings.map_or(Ok(()), |settings| settings.fmt(f).and_then(|()| writeln!(f)))
}
