//! Comparing code from before and after frame layout, which adds each stack object's position to
//! the immediates that reach it. Those are not folds.

use crate::dag::Origin;
use crate::report::comparison::Sources;
use crate::report::text::Count;
use crate::report::{Compared, Counts, Function};

pub(super) fn compare(sides: [&Function; 2]) -> Compared {
    let mut whole = Compared::new(sides[0], sides[1], Sources::Different);
    let on_stack = match sides.map(|side| side.on_stack.as_ref()) {
        [Some(indices), None] | [None, Some(indices)] if !indices.is_empty() => indices.len(),
        _ => return whole,
    };
    let rest = sides.map(without_stack);
    let count = Count(on_stack, "stack access");
    let note = |effect| format!("frame layout has moved {count} on one side only, which {effect}");
    // The model also has stack accesses that it does not mark as the frame's: those of allocas.
    if sides.iter().zip(&rest).any(|(side, rest)| side.accesses.len() - rest.accesses.len() != on_stack) {
        whole.notes.push(note("may show as changes"));
        return whole;
    }
    let Compared { counts: Counts { gained, lost, .. }, changes, .. } =
        Compared::new(&rest[0], &rest[1], Sources::Different);
    if changes != whole.changes {
        whole.notes.push(note("is no gain or loss"));
    }
    Compared { counts: Counts { gained, lost, ..whole.counts }, changes, ..whole }
}

fn without_stack(function: &Function) -> Function {
    let kept = function.accesses.iter().enumerate().filter(|(index, access)| match &function.on_stack {
        Some(indices) => indices.binary_search(index).is_err(),
        None => access.origin != Some(Origin::Frame),
    });
    Function { accesses: kept.map(|(_, access)| access.clone()).collect(), ..Function::default() }
}
