//! Whether each stage of a log refines the stage before: the result of `verify` and `prove` on logs.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::Conclusion;
use super::text::{BOLD, Count, DIM, Demangled, Name, Plain, RED, paint};

/// A report describes this many faults, and this many reasons for not checking.
const MOST_LISTED: usize = 1000;
/// The text shows this many reasons.
const MOST_SHOWN: usize = 12;

/// The blocks of some logs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stages {
    /// Whether the checks were proofs by a solver, and not sampling.
    pub proved: bool,
    /// How many blocks there are.
    pub blocks: usize,
    /// How many blocks have every stage refine the one before.
    pub checked: usize,
    /// How many blocks have a stage that does not refine the one before.
    pub faulty: usize,
    /// The first fault of each faulty block, up to a thousand.
    pub faults: Vec<Fault>,
    /// The other blocks, by what stopped their check, the commonest first.
    pub not_checked: Vec<Obstacle>,
    /// The stages before selection that were held against each other, in order.
    #[serde(default)]
    pub stages: Vec<String>,
    /// How many blocks also have all of their selected graph checked.
    #[serde(default)]
    pub selected: usize,
}

/// An input on which a stage does something that the one before does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The log; empty if none was named.
    pub file: String,
    /// The function's name, without the `@`.
    pub function: String,
    /// The block's name, such as `%bb.2 next`.
    pub block: String,
    /// What differs: a register, some memory or the branch.
    pub subject: String,
    /// The inputs that show the fault. Inputs that are left out are zero, or do not matter.
    pub inputs: Vec<Given>,
    /// The last stage that is right.
    pub before: Side,
    /// The stage that departs from it.
    pub after: Side,
    /// The two lines of the rewrite that changes the value, if the log shows it.
    pub step: Vec<Quoted>,
    /// The false fact about an operand's bits that the rewrite rests on, if one explains it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fact: Option<String>,
    /// If the fault is an assertion about a register, the block that writes a value which breaks it. `before` is then the
    /// last stage of that block, and `after` has the assertion and what it claims.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writer: Option<String>,
}

/// The value of one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Given {
    /// A register, a byte of memory or a node.
    pub name: String,
    /// Its value, in hexadecimal.
    pub value: String,
}

/// One of a fault's two stages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Side {
    /// The stage's name, such as `optimized-lowered`.
    pub stage: String,
    /// The line of the log that has the stage's heading.
    pub line: usize,
    /// The value of the fault's `subject` at this stage.
    pub value: String,
    /// The first node that differs.
    pub node: Option<Quoted>,
    /// That node's value, if it has one.
    pub node_value: Option<String>,
}

/// A line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quoted {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its text, without the indent.
    pub text: String,
}

/// What keeps some blocks from being checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// The operation of an unknown node that changes between two stages, or another reason in brackets.
    pub node: String,
    /// How many blocks it stops.
    pub blocks: usize,
    /// The graph at which it stopped the first of those blocks.
    pub example: GraphLocation,
}

/// One graph of a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GraphLocation {
    /// The log; empty if none was named.
    pub file: String,
    /// The function's name, without the `@`.
    pub function: String,
    /// The block's name, such as `%bb.2 next`.
    pub block: String,
    /// The stage's name, such as `optimized-lowered`.
    pub stage: String,
    /// The line of the log that has the stage's heading.
    pub line: usize,
}

/// What became of one block.
pub(crate) enum Outcome {
    Checked,
    Fault(Box<Fault>),
    NotChecked(String, GraphLocation),
}

impl Stages {
    pub(crate) fn new(proved: bool) -> Self {
        Self { proved, ..Self::default() }
    }

    /// Whether every block was checked, and refines its earlier stages.
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of(self.faulty > 0, self.blocks > 0 && self.checked == self.blocks)
    }

    pub(crate) fn add(&mut self, outcome: Outcome) {
        let mut one = Self { blocks: 1, ..Self::new(self.proved) };
        match outcome {
            Outcome::Checked => one.checked = 1,
            Outcome::Fault(fault) => (one.faulty, one.faults) = (1, vec![*fault]),
            Outcome::NotChecked(node, example) => one.not_checked.push(Obstacle { node, blocks: 1, example }),
        }
        self.append(one);
    }

    /// Adds the stages of a block. One that is new goes after the block's stage before it.
    pub(crate) fn note_stages<'s>(&mut self, stages: impl Iterator<Item = &'s str>) {
        let mut at = 0;
        for stage in stages {
            match self.stages.iter().position(|it| it == stage) {
                Some(known) => at = known,
                None if self.stages.len() < MOST_SHOWN => self.stages.insert(at, stage.to_owned()),
                None => return,
            }
            at += 1;
        }
    }

    fn append(&mut self, other: Self) {
        self.note_stages(other.stages.iter().map(String::as_str));
        self.proved = other.proved;
        self.blocks += other.blocks;
        self.checked += other.checked;
        self.selected += other.selected;
        self.faulty += other.faulty;
        self.faults.extend(other.faults.into_iter().take(MOST_LISTED - self.faults.len()));
        for obstacle in other.not_checked {
            match self.not_checked.iter().position(|it| it.node == obstacle.node) {
                Some(at) => self.not_checked[at].blocks += obstacle.blocks,
                None => self.not_checked.extend((self.not_checked.len() < MOST_LISTED).then_some(obstacle)),
            }
            self.not_checked.sort_by_key(|it| std::cmp::Reverse(it.blocks));
        }
    }

    /// Joins two results, either of which may be absent.
    pub(crate) fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|mut all, part| {
            all.append(part);
            all
        })
    }

    /// Names the file of every fault and example.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        let examples = self.not_checked.iter_mut().map(|it| &mut it.example.file);
        super::name_file(file, self.faults.iter_mut().map(|it| &mut it.file).chain(examples), &mut []);
        self
    }
}

impl Display for Stages {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.faults.iter().try_for_each(|fault| fault.fmt(f).and_then(|()| writeln!(f)))?;
        let &Self { blocks, checked, faulty, .. } = self;
        let not_checked = blocks - checked - faulty;
        if not_checked > 0 {
            writeln!(f, "not checked, by what stopped the check:")?;
        }
        for Obstacle { node, blocks, example } in self.not_checked.iter().take(MOST_SHOWN) {
            write!(f, "{blocks:7}  {}", Plain(node))?;
            let GraphLocation { file, function, block, stage, line } = example;
            let (file, function, block) = (Plain(file), Name(function), Plain(block));
            paint(f, DIM, format_args!("  {file}:{line} {function} {block}, {stage}\n"))?;
        }
        if let Some(others) = self.not_checked.get(MOST_SHOWN..).filter(|it| !it.is_empty()) {
            let blocks: usize = others.iter().map(|it| it.blocks).sum();
            writeln!(f, "{blocks:7}  {}, which --format json lists", Count(others.len(), "other"))?;
        }
        if !self.stages.is_empty() {
            let stages = Plain(&self.stages.join(", ")).to_string();
            let selection = match self.selected {
                0 => "not checked".to_owned(),
                all if all == blocks => "checked too".to_owned(),
                some => format!("checked in {some}, and not checked in {}", Count(blocks - some, "block")),
            };
            paint(
                f,
                DIM,
                format_args!("stages held against each other: {stages}; selection was {selection}\n"),
            )?;
        }
        let verb = if self.proved { "proved" } else { "checked" };
        let blocks = Count(blocks, "block");
        writeln!(f, "{blocks}: {checked} {verb}, {faulty} with a fault, {not_checked} not checked")?;
        match (faulty, checked) {
            (0, 0) => paint(f, BOLD, "nothing was checked\n"),
            (0, _) if not_checked > 0 => paint(f, BOLD, "no fault in what was checked, but not all was\n"),
            (0, _) if self.proved => paint(f, BOLD, "no fault found\n"),
            (0, _) => paint(f, BOLD, "no fault found; this is sampling, not a proof\n"),
            (faults, _) => paint(f, RED.bold(), format_args!("{} found\n", Count(faults, "fault"))),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { file, function, block, subject, inputs, before, after, step, fact, writer } = self;
        paint(f, BOLD, format_args!("{}:{} {} {}", Plain(file), after.line, Name(function), Plain(block)))?;
        match writer {
            Some(writer) => write!(f, ": an assertion does not hold of what {} writes", Plain(writer))?,
            None => write!(f, ": {} departs from {}", after.stage, before.stage)?,
        }
        writeln!(f, "{}", Demangled(function))?;
        let labels = if writer.is_some() { ["written", "claim"] } else { ["before", "after"] };
        for Given { name, value } in inputs {
            writeln!(f, "  input   {} = {value}", Plain(name))?;
        }
        for (label, side) in labels.into_iter().zip([before, after]) {
            if let Some(Quoted { line, text }) = &side.node {
                let value = side.node_value.as_ref().map_or(String::new(), |value| format!("  ; {value}"));
                writeln!(f, "  {label:7} line {line}: {}{value}", Plain(text))?;
            }
        }
        for (label, Quoted { line, text }) in ["step", ""].into_iter().zip(step) {
            writeln!(f, "  {label:6}  line {line}: {}", Plain(text))?;
        }
        fact.iter().try_for_each(|fact| writeln!(f, "  fact    {}", Plain(fact)))?;
        paint(f, RED, "  fault ")?;
        let (subject, before, after) = (Plain(subject), Plain(&before.value), Plain(&after.value));
        match writer {
            Some(_) => writeln!(f, "  {subject} is asserted to be {after}, and may be {before}"),
            None => writeln!(f, "  {subject} was {before}, and is {after}"),
        }
    }
}
