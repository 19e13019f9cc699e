//! Why LLVM may know other bits of a dump's nodes than those that are printed.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Graph;
use super::graph::Listed;
use crate::dag::{Opcode, Type};
use crate::report::text::Few;
use crate::syntax::log::{Heading, Listing};
use crate::targets::Architecture;

#[derive(Default)]
pub(super) struct Caveats<'a> {
    opaque: BTreeSet<&'a str>,
    missing: BTreeSet<&'a str>,
    has_wide_booleans: bool,
}

impl<'a> Caveats<'a> {
    pub fn add(&mut self, graph: &Graph<'a>, listing: &Listing) {
        self.missing.extend(&graph.missing);
        // LLVM knows nothing of machine instructions either.
        if listing.heading.as_ref().is_some_and(|heading| heading.stage == Heading::SELECTED) {
            return;
        }
        let dag = graph.dag();
        let is_wide = |ty: Type| ty.is_int() && ty.lane_bits() > 1;
        // A node that is folded away has the value of an earlier one.
        let mut seen = HashSet::new();
        for &Listed { value, operation, .. } in graph.nodes.iter().filter(|it| is_wide(dag.ty(it.value))) {
            self.has_wide_booleans |= operation == "setcc";
            let may_hide_bits = seen.insert(value)
                && !matches!(operation, "Register" | "CopyFromReg" | "opaque" | "opaque_read");
            self.opaque.extend((dag[value].opcode() == Opcode::Opaque && may_hide_bits).then_some(operation));
        }
    }

    pub fn notes(&self, architecture: Option<Architecture>) -> Vec<String> {
        let target = match architecture {
            Some(it) if it != Architecture::UNKNOWN => None,
            Some(_) => Some(
                "the target is not known, so nothing is assumed of its byte order or of a comparison's high bits",
            ),
            None => Some("nothing shows the target, so a comparison is taken to give 0 or 1, as on AMDGPU"),
        };
        let notes = [
            (!self.opaque.is_empty())
                .then(|| format!("opaque nodes may hide bits that LLVM knows: {}", Few(&self.opaque))),
            (!self.missing.is_empty()).then(|| {
                format!("nothing is known of the operands that are left out: {}", Few(&self.missing))
            }),
            target.filter(|_| self.has_wide_booleans).map(|why| format!("{why}; give -mtriple")),
        ];
        notes.into_iter().flatten().collect()
    }
}
