//! `explain` on the graphs of a real LLVM.

use bumpalo::Bump;
use hashbrown::HashMap;

use crate::commands::facts::{self, SelectorInput};
use crate::commands::handmade::explain_dag;
use crate::report::explanation::{Function, Node};
use crate::report::text::Count;
use crate::report::{Explanation, Setting, Settings, Skipped};
use crate::{Options, Result};

const AS_IT_IS: &str =
    "the graphs are taken as they are, so a fix that needs the IR or another block is not tried";

const HIDDEN_RANGE: &str = "It is loaded with a !range, and the log does not show its bounds, so LLVM may well fold this. \
    To give them, write range<0,4096> after the memory operand.";

fn hides_a_range(line: &str) -> bool {
    line.contains("!range") && !line.contains(" range<")
}

/// As [`explain`](crate::explain()), for the last graph before selection of each block of a log, or for a dump of
/// one graph. Lines are those of the log, and nodes have its names.
///
/// # Errors
/// As [`facts::find`], or if the log is not for AMDGPU.
pub fn explain_log(text: &str, options: &Options, function: Option<&str>) -> Result<Explanation> {
    let mut all = Explanation::default();
    let arena = Bump::new();
    for SelectorInput { graph, function, block } in facts::last_graphs(&arena, text, options, function)? {
        let dag = graph.dag();
        let mut explained = match explain_dag(dag, options) {
            Ok(mut explanation) => explanation.functions.remove(0),
            Err(cause) => {
                let why = format!("{block}: {}", cause.message());
                all.skipped.push(Skipped::function(&function, Setting::default(), why));
                continue;
            }
        };
        let printed: HashMap<_, _> =
            graph.nodes.iter().map(|node| (node.value.node.number(), node.line.trim())).collect();
        let rename = |node: &mut Node| {
            // An operand that is written in place has no line of its own.
            let own = || node.text.split_once(" = ").map_or(String::new(), |it| it.1.to_owned());
            node.text = printed.get(&node.id).map_or_else(own, |line| line.replace(" # D:1", ""));
            let name = node.text.split(':').next().unwrap_or_default();
            node.id = name.strip_prefix('t').and_then(|digits| digits.parse().ok()).unwrap_or(0);
            node.block = block.trim_start_matches('%').to_owned();
        };
        for group in &mut explained.groups {
            if let Some(lost) = &mut group.lost
                && printed.get(&lost.node.id).is_some_and(|line| hides_a_range(line))
            {
                lost.why = HIDDEN_RANGE.to_owned();
            }
            let losses = group.lost.iter_mut().chain(&mut group.not_scalar).map(|lost| &mut lost.node);
            group.bases.iter_mut().chain(losses).for_each(rename);
        }
        let others =
            graph.nodes.iter().filter(|it| dag[it.value].memory().is_none() && it.line.contains("<("));
        if let count @ 1.. = others.count() {
            let nodes = Count(count, "buffer, image or other target node");
            explained.notes.push(format!("{block}: the offsets of {nodes} are chosen already, and left out"));
        }
        match all.functions.last_mut().filter(|it| it.name == function) {
            Some(Function { groups, notes, .. }) => {
                groups.append(&mut explained.groups);
                groups.sort_by_key(|group| group.lost.is_none());
                notes.append(&mut explained.notes);
            }
            None => all.functions.push(Function { name: function, ..explained }),
        }
    }
    for function in all.functions.iter_mut().filter(|it| it.groups.iter().any(|group| group.lost.is_some())) {
        function.notes.push(AS_IT_IS.to_owned());
    }
    all.settings = Some(Settings::of(options, all.functions.iter().map(|it| &it.setting)));
    Ok(all)
}
