//! A lit test's `RUN` lines, joined and with the test's own substitutions made.

use crate::support::limits::{RUN_LINE_BYTES, RUN_LINES};
use crate::{Error, Result};

/// lit takes the first of these on a line, wherever it stands.
const KEYWORDS: [&str; 8] =
    ["RUN:", "DEFINE:", "REDEFINE:", "END.", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "ALLOW_RETRIES:"];

/// Each command line, after the number of the line on which it starts. `%s` and `%t` stay as they are.
pub(super) fn read(text: &str) -> Result<Vec<(u32, String)>> {
    // Most of a test is CHECK lines after its last `RUN` line, and searching those for each keyword is slow.
    let Some(last) = memchr::memmem::rfind(text.as_bytes(), b"RUN:") else { return Ok(Vec::new()) };
    let end = text[last..].find('\n').map_or(text.len(), |length| last + length);
    let directives = text[..end].lines().zip(1..).filter_map(|(text, line)| {
        let (start, keyword) = KEYWORDS.iter().filter_map(|&word| Some((text.find(word)?, word))).min()?;
        Some((line, keyword, text[start + keyword.len()..].trim_end()))
    });
    let mut directives = directives
        .take_while(|&(_, keyword, rest)| (keyword, rest) != ("END.", ""))
        .filter(|(_, keyword, _)| matches!(*keyword, "RUN:" | "DEFINE:" | "REDEFINE:"));
    let (mut script, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
    while let Some((line, keyword, first)) = directives.next() {
        let error = |message: String| Error::on_line(text, line as usize, message);
        let mut value = first.trim_start().to_owned();
        while value.ends_with('\\') {
            let Some((.., more)) = directives.next().filter(|&(_, next, _)| next == keyword) else {
                return Err(error(format!("this line ends in `\\`, and no `{keyword}` line continues it")));
            };
            value.pop();
            // lit puts nothing between the parts of a command, so a word may go on in the next line.
            if keyword == "RUN:" {
                value.push_str(more);
            } else {
                value.truncate(value.trim_end().len());
                value.extend([" ", more.trim_start()]);
            }
        }
        if script.len() + definitions.len() == RUN_LINES {
            let message = format!("the test has more than the limit of {RUN_LINES} RUN and DEFINE lines");
            return Err(error(message));
        }
        if keyword == "RUN:" {
            let too_long = || error(format!("this line grows past the limit of {RUN_LINE_BYTES} bytes"));
            script.push((line, first_branches(&substituted(value, &definitions).ok_or_else(too_long)?)));
            continue;
        }
        let Some((name, value)) = value.split_once('=').filter(|(name, _)| name.starts_with("%{")) else {
            return Err(error(format!("expected `{keyword} %{{name}} = value`")));
        };
        let definition = (name.trim().to_owned(), value.trim().to_owned());
        match definitions.iter_mut().find(|(name, _)| *name == definition.0) {
            Some(earlier) => *earlier = definition,
            None => definitions.push(definition),
        }
    }
    Ok(script)
}

/// Expands the definitions, latest first so that it can use earlier ones. `None` if the line gets too long.
fn substituted(line: String, definitions: &[(String, String)]) -> Option<String> {
    let within_limit = |bytes: usize| bytes <= RUN_LINE_BYTES;
    within_limit(line.len()).then_some(())?;
    definitions.iter().rev().try_fold(line, |line, (name, value)| {
        within_limit(line.len() + line.matches(name).count() * value.len()).then(|| line.replace(name, value))
    })
}

/// Makes `%if CONDITION %{ A %} %else %{ B %}` into `A`. Conditions name features of the build, such
/// as `asserts`, and are taken to hold, unless they start with `!`.
fn first_branches(line: &str) -> String {
    let mut parts = line.split('%');
    let mut kept = parts.next().unwrap_or_default().to_owned();
    // `open` says whether each enclosing branch is taken, and `next` whether the coming `%{` is.
    let (mut open, mut next) = (Vec::new(), None);
    let mut last_closed = true;
    for part in parts {
        let (percent, rest) = match part.split_at_checked(1) {
            _ if let Some(condition) = part.strip_prefix("if ") => {
                next = Some(!condition.trim_start().starts_with('!'));
                continue;
            }
            _ if part.trim_end() == "else" => {
                next = Some(!last_closed);
                continue;
            }
            Some(("{", rest)) if let Some(is_taken) = next.take() => {
                open.push(is_taken);
                ("", rest)
            }
            Some(("}", rest)) if let Some(was_taken) = open.pop() => {
                last_closed = was_taken;
                ("", rest)
            }
            _ => ("%", part),
        };
        if !open.contains(&false) {
            kept.extend([percent, rest]);
        }
    }
    kept
}
