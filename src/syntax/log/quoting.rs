//! Taking off what lit, ctest, a CI job or a mailer has put before each line of a log, and any colours.

use std::borrow::Cow;

use super::heading::AFTER_TITLE;

/// The text before the latest heading. Other lines start in the same way, but for their numbers.
#[derive(Default)]
pub(super) struct Quoting {
    prefix: String,
}

impl Quoting {
    /// The line as LLVM printed it.
    pub fn unquoted<'l>(&mut self, line: &'l str) -> &'l str {
        if let Some(prefix) = prefix_of_heading(line) {
            prefix.clone_into(&mut self.prefix);
        }
        // An excerpt may have no heading to learn from, and is most often quoted from a mail.
        let after_mail_quote = || Some(line.trim_start().strip_prefix('>')?.trim_start_matches('>'));
        self.after_prefix(line).or_else(after_mail_quote).unwrap_or(line)
    }

    fn after_prefix<'l>(&self, line: &'l str) -> Option<&'l str> {
        let marks = Some(self.prefix.trim()).filter(|marks| !marks.is_empty())?;
        let (mut wanted, mut rest) = (marks, line.trim_start());
        while let Some(first) = wanted.chars().next() {
            let is_of_run = |it: char| is_alike(it, first);
            rest.starts_with(is_of_run).then_some(())?;
            (wanted, rest) = (wanted.trim_start_matches(is_of_run), rest.trim_start_matches(is_of_run));
        }
        Some(rest.strip_prefix([' ', '\t']).unwrap_or(rest))
    }
}

/// Whether two characters may stand at the same place in the prefixes of two lines.
fn is_alike(a: char, b: char) -> bool {
    a == b || a.is_ascii_digit() && b.is_ascii_digit() || a.is_whitespace() && b.is_whitespace()
}

/// Each title has one capital letter, its first. A heading after a `;` is only quoted in a comment of a test.
fn prefix_of_heading(line: &str) -> Option<&str> {
    let (before, _) = line.split_once(AFTER_TITLE)?;
    Some(&before[..before.rfind(|it: char| it.is_ascii_uppercase())?]).filter(|it| !it.contains(';'))
}

pub(super) fn without_colours(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') { anstream::adapter::strip_str(line).to_string().into() } else { line.into() }
}
