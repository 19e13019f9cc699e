//! The line above a graph: `Optimized lowered selection DAG: %bb.2 'f:next'`.

use crate::support::demangle;

pub(super) const AFTER_TITLE: &str = " selection DAG: ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Heading {
    /// The stage's name, such as `optimized-lowered`.
    pub stage: String,
    pub function: String,
    /// The block's number and name, such as `%bb.2 next`.
    pub block: String,
}

impl Heading {
    /// The stage whose nodes are machine instructions.
    pub const SELECTED: &str = "selected";

    /// The stages before selection that LLVM prints for every block, in order. It prints others only if they change it.
    pub const ALWAYS_PRINTED: [&str; 5] =
        ["initial", "optimized-lowered", "type-legalized", "legalized", "optimized-legalized"];

    /// Whether the block is the first of its function.
    pub fn is_entry(&self) -> bool {
        self.block.split(' ').next() == Some("%bb.0")
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (title, place) = line.split_once(AFTER_TITLE)?;
        let (number, names) = place.split_once(" '")?;
        let (function, block) = names.strip_suffix('\'')?.rsplit_once(':')?;
        let is_title = title.bytes().all(|byte| byte.is_ascii_alphabetic() || b" -/".contains(&byte));
        is_title.then(|| Self {
            stage: Self::stage_name(title),
            function: function.to_owned(),
            block: format!("{number} {block}").trim_end().to_owned(),
        })
    }

    /// Turns a stage's title, as a log or a user writes it, into its name.
    pub fn stage_name(title: &str) -> String {
        title.to_ascii_lowercase().replace([' ', '/'], "-")
    }

    /// Whether `wanted` is the symbol, with or without its `@`, or its demangled name.
    pub fn names(symbol: &str, wanted: &str) -> bool {
        let wanted = wanted.strip_prefix('@').unwrap_or(wanted);
        symbol == wanted
            || [demangle::bare, demangle::full].iter().any(|it| it(symbol).as_deref() == Some(wanted))
    }
}
