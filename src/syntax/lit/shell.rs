//! A command line, cut up as lit's own shell cuts it. Nothing is expanded or run.

/// One program with its arguments.
#[derive(Debug, Default)]
pub(super) struct Command {
    pub words: Vec<String>,
    /// The file after `<`.
    pub stdin: Option<String>,
    /// The file after `>`.
    pub stdout: Option<String>,
}

/// Commands that are joined by `|`.
pub(super) type Pipeline = Vec<Command>;

const OPERATORS: &str = "|&;<>";

/// Splits a command line into its pipelines, or returns `None` if a quote is not closed.
pub(super) fn pipelines(line: &str) -> Option<Vec<Pipeline>> {
    let (mut pipelines, mut pipeline, mut command) = (Vec::new(), Vec::new(), Command::default());
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        let number = usize::from(rest.starts_with("1>") || rest.starts_with("2>"));
        let length = rest[number..].find(|c| !OPERATORS.contains(c)).map_or(rest.len(), |end| number + end);
        let operator = &rest[..length];
        rest = rest[length..].trim_start();
        match operator {
            "" => command.words.push(word(&mut rest)?),
            "<" => command.stdin = Some(word(&mut rest)?),
            ">" | "1>" | ">>" | "&>" => command.stdout = Some(word(&mut rest)?),
            "|" | "|&" => pipeline.push(std::mem::take(&mut command)),
            _ if operator.contains(['<', '>']) => _ = word(&mut rest)?,
            _ => {
                pipeline.push(std::mem::take(&mut command));
                pipelines.push(std::mem::take(&mut pipeline));
            }
        }
    }
    pipeline.push(command);
    pipelines.push(pipeline);
    Some(pipelines)
}

/// Takes one word from the front, with the space after it, and removes its quotes.
fn word(rest: &mut &str) -> Option<String> {
    let (mut word, mut quote, mut chars) = (String::new(), None, rest.chars());
    loop {
        let before = chars.as_str();
        match (quote, chars.next()) {
            (None, next) if next.is_none_or(|c| c.is_whitespace() || OPERATORS.contains(c)) => {
                *rest = before.trim_start();
                return Some(word);
            }
            (_, None) => return None,
            (None, Some(open @ ('"' | '\''))) => quote = Some(open),
            (Some(open), Some(c)) if c == open => quote = None,
            (None | Some('"'), Some('\\')) => word.extend(chars.next()),
            (_, Some(c)) => word.push(c),
        }
    }
}
