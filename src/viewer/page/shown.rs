//! What the viewer shows of one access under one setting.

use std::sync::Arc;

use serde::Serialize;

use super::cause::Cause;
use super::picture::{Card, Layout};
use crate::codegen::select::Reason;
use crate::report::Access;
use crate::report::proof::{Judged, Verdict};

pub(crate) struct Shown {
    pub access: Access,
    pub portion: Portion,
    pub is_missed: bool,
    /// How many instructions its address needs, if any. It is 0 if an earlier access has paid for them.
    pub cost: Option<usize>,
    /// The text of its line of IR.
    pub quoted: Option<String>,
    pub cause: Arc<Cause>,
    pub cards: Vec<Arc<Card>>,
    pub layout: Layout,
    pub proof: Option<Judged>,
}

/// Where an access lies among those of its line, kind and space: the bytes that the earlier ones move, and the
/// bytes that all of them move. Links name an access by this, since other settings may cut it up differently.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Portion(pub u64, pub u64);

/// How far the selector's choice can be trusted, which gives it its colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Standing {
    Unfolded,
    Folded,
    Unchecked,
    Wrong,
}

impl Shown {
    pub(super) fn add_proof(&mut self, proof: Judged) {
        if self.is_unchecked() {
            self.cause = Arc::new(self.cause.of_unchecked_fold(proof.verdict));
        }
        self.proof = Some(proof);
    }

    pub(super) fn standing(&self) -> Standing {
        match self.proof.as_ref().map(|proof| proof.verdict) {
            Some(Verdict::Refuted) => Standing::Wrong,
            Some(Verdict::Unknown) => Standing::Unchecked,
            None if self.is_unchecked() => Standing::Unchecked,
            _ if self.access.is_folded() => Standing::Folded,
            _ => Standing::Unfolded,
        }
    }

    fn is_unchecked(&self) -> bool {
        self.access.reason == Some(Reason::SignCheckRemoved)
    }
}
