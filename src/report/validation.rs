//! Whether each function's machine code does what its IR says: the result of `validate`.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::stages::{Given, Quoted};
use super::text::{BOLD, Count, DIM, Few, FunctionLabel, Plain, RED, paint};
use super::{Conclusion, Schema, Setting, Skipped};

/// The text shows this many of the reasons for not checking, and for not proving.
const MOST_SHOWN: usize = 12;

/// The functions of some files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validation {
    /// The version of the format.
    pub schema: Schema,
    /// The major version of the `llc` that selected the code, if one was run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub llc: Option<u32>,
    /// How many functions have each verdict.
    pub totals: Totals,
    /// One for each function and `RUN` line.
    pub functions: Vec<Function>,
    /// The `RUN` lines that were not followed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
}

/// How many functions have each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Totals {
    pub checked: usize,
    pub faulty: usize,
    pub not_checked: usize,
    /// How many of the checked ones are proved, if a solver was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<usize>,
}

/// One function under one `RUN` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Function {
    /// The file that defines it; empty if none was named.
    pub file: String,
    /// Its name, without the `@`.
    pub name: String,
    /// What it was compiled for.
    #[serde(flatten)]
    pub setting: Setting,
    /// Whether `llc` was told to select with GlobalISel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub global_isel: bool,
    /// What was found.
    pub verdict: Verdict,
    /// Whether it holds for every input, if a solver was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
    /// The sampled runs that were defined, and in which the code was right.
    pub runs: u32,
    /// What stopped the check or the proof: an instruction, or another reason in brackets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// The fault of a faulty function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

/// What became of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The code was right in every run.
    Checked,
    /// A run shows that it is wrong.
    Faulty,
    /// Neither is known.
    NotChecked,
}

/// An input on which the machine code does something that the IR does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// What differs, and when: a register, some memory, or the next call or return.
    pub subject: String,
    /// What the IR makes of it. A `?` is a digit that may be anything.
    pub expected: String,
    /// What the machine code makes of it.
    pub found: String,
    /// Whether that is because the hardware drops a store.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_dropped: bool,
    /// Inputs that are left out are zero.
    pub inputs: Vec<Given>,
    /// The first machine instruction that departs from the IR.
    pub instruction: Option<String>,
    /// The line of IR whose value that instruction misses.
    pub source: Option<Quoted>,
    /// Who made the code wrong, if the IR that the passes leave can be run.
    pub guilty: Option<Guilty>,
}

/// The part of `llc` that makes a function wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Guilty {
    /// The IR that reaches the selector is wrong already.
    Passes,
    /// That IR is right.
    Selector,
}

impl Function {
    pub(crate) fn new(name: &str, setting: Setting) -> Self {
        let (file, name, verdict) = (String::new(), name.to_owned(), Verdict::NotChecked);
        Self {
            file,
            name,
            setting,
            global_isel: false,
            verdict,
            proved: None,
            runs: 0,
            why: None,
            fault: None,
        }
    }

    fn label(&self) -> FunctionLabel<'_> {
        FunctionLabel(&self.file, &self.name, &self.setting)
    }
}

impl Validation {
    pub(crate) fn new(has_solver: bool) -> Self {
        Self { totals: Totals { proved: has_solver.then_some(0), ..Totals::default() }, ..Self::default() }
    }

    pub(crate) fn extend(&mut self, functions: Vec<Function>) {
        for function in &functions {
            let Totals { checked, faulty, not_checked, proved } = &mut self.totals;
            *[checked, faulty, not_checked][function.verdict as usize] += 1;
            *proved = function
                .proved
                .map_or(*proved, |is_proved| Some(proved.unwrap_or(0) + usize::from(is_proved)));
        }
        self.functions.extend(functions);
    }

    /// Whether every function was checked, and proved if a solver was asked.
    pub fn conclusion(&self) -> Conclusion {
        let Totals { checked, faulty, not_checked, proved } = self.totals;
        let is_whole = checked > 0
            && not_checked == 0
            && proved.is_none_or(|it| it == checked)
            && self.skipped.is_empty();
        Conclusion::of(faulty > 0, is_whole)
    }

    /// Names the file of every function.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        super::name_file(file, self.functions.iter_mut().map(|it| &mut it.file), &mut self.skipped);
        self
    }

    /// Lists the reasons that the functions with one verdict have, the commonest first.
    fn write_reasons(&self, f: &mut Formatter<'_>, verdict: Verdict, heading: &str) -> fmt::Result {
        let mut reasons = BTreeMap::new();
        for function in self.functions.iter().filter(|it| it.verdict == verdict) {
            function.why.iter().for_each(|why| reasons.entry(why).or_insert((0, function)).0 += 1);
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        reasons.first().into_iter().try_for_each(|_| writeln!(f, "{heading}"))?;
        for (why, (count, example)) in reasons.iter().take(MOST_SHOWN) {
            write!(f, "{count:7}  {}", Plain(why))?;
            paint(f, DIM, format_args!("  {}\n", example.label()))?;
        }
        let Some(others) = reasons.get(MOST_SHOWN..).filter(|it| !it.is_empty()) else { return Ok(()) };
        let count: usize = others.iter().map(|it| it.1.0).sum();
        writeln!(f, "{count:7}  {}, which --format json lists", Count(others.len(), "other"))
    }
}

/// Joins the reports of several files.
impl FromIterator<Self> for Validation {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, part| {
            (all.llc, all.totals.proved) =
                (all.llc.or(part.llc), all.totals.proved.or(part.totals.proved.map(|_| 0)));
            all.skipped.extend(part.skipped);
            all.extend(part.functions);
            all
        })
    }
}

impl Display for Validation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let cpus = self.functions.iter().map(|it| Plain(&it.setting.cpu).to_string()).collect();
        let selectors = self
            .functions
            .iter()
            .map(|it| if it.global_isel { "GlobalISel" } else { "SelectionDAG" })
            .collect();
        match self.llc {
            _ if self.functions.is_empty() => {}
            Some(llc) => paint(
                f,
                DIM,
                format_args!("answered for llc {llc}, {}, with {}\n", Few(&cpus), Few(&selectors)),
            )?,
            None => paint(f, DIM, format_args!("answered for {}\n", Few(&cpus)))?,
        }
        for (function, fault) in self.functions.iter().filter_map(|it| Some((it, it.fault.as_ref()?))) {
            function.label().write_heading(f, ": the machine code is wrong", &[])?;
            writeln!(f, "{fault}")?;
        }
        Skipped::write_all(&self.skipped, f)?;
        self.write_reasons(f, Verdict::NotChecked, "not checked, by what stopped the check:")?;
        self.write_reasons(f, Verdict::Checked, "sampled, and not proved:")?;
        let Totals { checked, faulty, not_checked, proved } = self.totals;
        let proved = proved.map_or(String::new(), |count| format!(" ({count} proved)"));
        let functions = Count(self.functions.len(), "function");
        writeln!(f, "{functions}: {checked} checked{proved}, {faulty} faulty, {not_checked} not checked")?;
        match self.conclusion() {
            Conclusion::Fault => paint(f, RED.bold(), format_args!("{} found\n", Count(faulty, "fault"))),
            _ if checked == 0 => paint(f, BOLD, "nothing was checked\n"),
            Conclusion::NotChecked => paint(f, BOLD, "no fault in what was checked, but not all was\n"),
            Conclusion::Holds if proved.is_empty() => {
                paint(f, BOLD, "no fault found; this is sampling, not a proof\n")
            }
            Conclusion::Holds => paint(f, BOLD, "no fault found\n"),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { subject, expected, found, is_dropped, inputs, instruction, source, guilty } = self;
        inputs
            .iter()
            .try_for_each(|Given { name, value }| writeln!(f, "  input   {} = {value}", Plain(name)))?;
        source
            .iter()
            .try_for_each(|Quoted { line, text }| writeln!(f, "  source  line {line}: {}", Plain(text)))?;
        instruction.iter().try_for_each(|text| writeln!(f, "  code    {}", Plain(text)))?;
        match guilty {
            Some(Guilty::Passes) => writeln!(f, "  guilty  the IR passes: what they leave is wrong already")?,
            Some(Guilty::Selector) => writeln!(f, "  guilty  the selector: the IR that it gets is right")?,
            None => writeln!(f, "  guilty  not known, since the IR that the passes leave cannot be run")?,
        }
        paint(f, RED, "  fault ")?;
        let cause = if *is_dropped { ": the hardware drops the store" } else { "" };
        writeln!(f, "  {subject} should be {expected}, and is {found}{cause}")
    }
}
