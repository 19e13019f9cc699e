//! Where a real `llc` and the model differ: the result of `crosscheck`.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::HashMap;
use serde::Serialize;

use super::settings::write_heading;
use super::text::{BOLD, Count, FunctionLabel, GREEN, PLAIN, Plain, RED, paint};
use super::{Access, Conclusion, Function, Report, Schema, Setting, Settings, Skipped};
use crate::dag::Origin;

/// The text shows this many accesses for each side of a function.
const SHOWN: usize = 4;

#[derive(Default, Serialize)]
pub(crate) struct Crosscheck {
    pub schema: Schema,
    pub settings: Option<Settings>,
    pub llc: String,
    pub totals: Totals,
    /// The functions that differ.
    pub functions: Vec<Difference>,
    pub skipped: Vec<Skipped>,
    /// Another sret policy under which nothing would differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matching_sret: Option<String>,
}

/// Only functions with an access on either side are counted.
#[derive(Default, Serialize)]
pub(crate) struct Totals {
    pub functions: usize,
    pub differing: usize,
    pub accesses: usize,
    pub agreeing_accesses: usize,
    /// How many accesses `--origin` leaves out, and then how many of those differ.
    pub left_out: usize,
    pub left_out_differing: usize,
}

#[derive(Serialize)]
pub(crate) struct Difference {
    file: String,
    name: String,
    #[serde(flatten)]
    setting: Setting,
    notes: Vec<String>,
    only_llc: Vec<Access>,
    only_model: Vec<Access>,
}

impl Crosscheck {
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::of(self.totals.differing > 0, self.totals.functions > 0 && self.skipped.is_empty())
    }

    /// Compares the model's accesses in one file with `llc`'s. A private access is compared only if its
    /// origin is among `origins`.
    pub fn add<'a>(
        &mut self,
        model: impl IntoIterator<Item = &'a Function>,
        llc: &Report,
        origins: &[Origin],
    ) {
        let real: HashMap<_, _> = llc.functions.iter().map(|function| (&function.name, function)).collect();
        let is_chosen = |access: &Access| {
            !access.is_private() || access.origin.is_some_and(|origin| origins.contains(&origin))
        };
        let by_choice = |accesses: &[Access]| accesses.iter().cloned().partition::<Vec<_>, _>(is_chosen);
        for function in model {
            let (ours, our_others) = by_choice(&function.accesses);
            let (theirs, their_others) = by_choice(real.get(&function.name).map_or(&[], |it| &it.accesses));
            let left_out = our_others.len().max(their_others.len());
            self.totals.left_out += left_out;
            self.totals.left_out_differing +=
                left_out - our_others.len() + without(&our_others, &their_others).count();
            // `llc`'s line numbers are those of MIR that the user never sees, so they are dropped.
            let only_llc: Vec<_> =
                without(&theirs, &ours).map(|access| Access { line: None, ..access }).collect();
            let only_model: Vec<_> = without(&ours, &theirs).collect();
            self.totals.functions += usize::from(!ours.is_empty() || !theirs.is_empty());
            self.totals.accesses += ours.len().max(theirs.len());
            self.totals.agreeing_accesses += ours.len() - only_model.len();
            if !only_llc.is_empty() || !only_model.is_empty() {
                let Function { file, name, setting, notes, .. } = function.clone();
                self.functions.push(Difference { file, name, setting, notes, only_llc, only_model });
                self.totals.differing += 1;
            }
        }
    }
}

/// The accesses that are left when each of `others` has cancelled an equal one.
fn without<'a>(accesses: &'a [Access], others: &[Access]) -> impl Iterator<Item = Access> + use<'a> {
    let key = |access: &Access| {
        let origin = access.origin.filter(|_| access.is_private());
        (access.kind, access.space, origin, access.bytes, access.form, access.imm)
    };
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    others.iter().for_each(|access| *counts.entry(key(access)).or_default() += 1);
    let left = accesses.iter().filter(move |access| {
        counts.get_mut(&key(access)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    left.cloned()
}

impl fmt::Display for Crosscheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_heading(self.settings.as_ref(), f)?;
        for function in &self.functions {
            FunctionLabel(&function.file, &function.name, &function.setting).write_heading(
                f,
                "",
                &function.notes,
            )?;
            for (side, accesses) in
                [("only llc:  ", &function.only_llc), ("only model:", &function.only_model)]
            {
                accesses.iter().take(SHOWN).try_for_each(|access| writeln!(f, "  {side} {access}"))?;
                if accesses.len() > SHOWN {
                    writeln!(f, "  {side} {} more", accesses.len() - SHOWN)?;
                }
            }
        }
        Skipped::write_all(&self.skipped, f)?;
        let Totals { functions, differing, accesses, agreeing_accesses, left_out, left_out_differing } =
            self.totals;
        let verdict = format_args!(
            "{} and the model agree on {} of {} ({agreeing_accesses} of {})\n",
            Plain(&self.llc),
            functions - differing,
            Count(functions, "function"),
            Count(accesses, "access"),
        );
        match (functions, differing) {
            (0, _) => paint(f, BOLD, "nothing was compared\n")?,
            (_, 0) => paint(f, GREEN, verdict)?,
            _ => paint(f, RED, verdict)?,
        }
        if left_out > 0 {
            let (style, outcome) = match left_out_differing {
                0 => (PLAIN, "none differs".to_owned()),
                1 => (RED, "1 differs".to_owned()),
                count => (RED, format!("{count} differ")),
            };
            let count = Count(left_out, "access");
            let line = format!("left out: {count}, of which {outcome}; without --origin all are compared\n");
            paint(f, style, line)?;
        }
        self.matching_sret
            .iter()
            .try_for_each(|policy| writeln!(f, "note: they agree on all with --sret {policy}"))
    }
}
