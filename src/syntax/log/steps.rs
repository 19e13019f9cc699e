//! The single rewrites that `-debug` prints between two stages.

use super::{Numbered, name_of};

/// The prefixes of a line that shows a node about to be replaced, each with whether the rewrite must keep all its bits.
const OLD: [(&str, bool); 5] = [
    ("Combining: ", true),
    ("Replacing.1 ", true),
    ("Replacing.2 ", false),
    ("Replacing.3 ", true),
    ("... replacing: ", true),
];
const NEW: [&str; 3] = ["... into: ", "With: ", "with: "];
/// The legaliser names the replacement of each further result on a line of its own.
const FURTHER: &str = "and: ";
const CREATED: &str = "Creating new node: ";

pub(crate) struct Step<'a> {
    /// The log's lines of the old node and of the new one, each with its number.
    pub lines: [(usize, &'a str); 2],
    /// The names of the nodes that replace the old one's further results, as far as the log shows them.
    pub further: Vec<&'a str>,
    /// Whether the rewrite must keep all bits of the value, and not only those that its users demand.
    pub is_exact: bool,
}

impl Step<'_> {
    /// Whether each result of the old node is replaced by the same result of the new one, if their types allow that.
    pub fn is_whole(&self) -> bool {
        self.lines[1].1.starts_with(NEW[0]) || self.further.contains(&self.names()[1])
    }

    /// A line that defines the old node as the new one, if each has one result, of the same type.
    pub fn as_alias(&self) -> Option<Numbered> {
        let [old, new] =
            self.lines.map(|(_, line)| node(line).split_once(" = ").and_then(|it| it.0.split_once(": ")));
        let ((old, ty), (new, new_ty)) = old.zip(new)?;
        (ty == new_ty && !ty.contains(',') && old != new)
            .then(|| (self.lines[1].0, format!("{old}: {ty} = merge_values {new}")))
    }

    /// The name of the old node, and of the new one.
    pub fn names(&self) -> [&str; 2] {
        self.lines.map(|(_, line)| name_of(node(line)))
    }
}

pub(super) fn is_of_a_step(line: &str) -> bool {
    node(line).len() < line.len()
}

/// The node that a line of a step shows.
pub(crate) fn node(line: &str) -> &str {
    let mut starts = OLD.iter().map(|it| it.0).chain(NEW).chain([FURTHER, CREATED]);
    starts.find_map(|start| line.strip_prefix(start)).unwrap_or(line).trim_start()
}

pub(crate) fn steps(lines: &[Numbered]) -> Vec<Step<'_>> {
    let (mut steps, mut old) = (Vec::<Step>::new(), None);
    for (number, line) in lines {
        if let Some(&(_, is_exact)) = OLD.iter().find(|it| line.starts_with(it.0)) {
            old = Some(((*number, &**line), is_exact));
        } else if NEW.iter().any(|start| line.starts_with(start)) {
            steps.extend(old.map(|(old, is_exact)| Step {
                lines: [old, (*number, line)],
                further: Vec::new(),
                is_exact,
            }));
        } else if let Some(step) = steps.last_mut().filter(|_| line.starts_with(FURTHER)) {
            step.further.push(name_of(node(line)));
        }
    }
    steps
}
