//! The result: each pointer's type, each constant GEP's record, and the faults.

use std::fmt;

use serde::Serialize;

use super::Options;
use super::classify::Classifier;
use super::graph::{ConstantGep, Graph, Pointee};
use crate::report::Schema;
use crate::syntax::ir::Type;
use crate::{Fault, Result};

/// The bitcode record codes of a constant GEP. LLVM 3.7 knows only the first two.
const CE_GEP: u32 = 12;
const CE_INBOUNDS_GEP: u32 = 20;
const CE_GEP_WITH_FLAGS: u32 = 32;

/// The typed pointers of a module. It prints as the text format, and serialises as the JSON one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    schema: Schema,
    /// Globals, then each function followed by its values.
    pub pointers: Vec<TypedValue>,
    /// One for each distinct constant GEP, in order of appearance.
    pub gep_records: Vec<GepRecord>,
    /// What LLVM would get wrong.
    pub faults: Vec<Fault>,
}

/// A value and its type, both in LLVM's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TypedValue {
    /// `@global`, `@function %local` or the text of a constant.
    pub value: String,
    /// `None` for a GEP that has no result element type.
    #[serde(rename = "type")]
    pub ty: Option<String>,
}

/// The bitcode record of a constant `getelementptr`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GepRecord {
    /// The record code: 20 if the GEP is `inbounds`, or else 12, or 32 under `skip_constant_geps`.
    pub code: u32,
    /// The type of the constant.
    #[serde(rename = "type")]
    pub ty: String,
    /// The source element type.
    pub source_type: String,
    /// The base, then the indices.
    pub operands: Vec<TypedValue>,
}

impl Report {
    pub(super) fn new(graph: &Graph, options: Options) -> Result<Self> {
        let mut report = Self {
            schema: Schema,
            pointers: Vec::new(),
            gep_records: Vec::new(),
            faults: graph.faults.clone(),
        };
        let mut disputed = vec![false; graph.pointers.len()];
        if options.keep_dead_constants && !options.skip_constant_geps {
            report.count_dead_votes(graph, &mut disputed);
        }
        let mut classifier = Classifier::new(graph, disputed);
        for &id in &graph.listed {
            report.pointers.push(TypedValue {
                value: graph.pointers[id].name.clone(),
                ty: classifier.pointer_type(id)?,
            });
        }
        for gep in &graph.constant_geps {
            let mut record = record(gep, &mut classifier)?;
            if options.skip_constant_geps {
                report.leave_untyped(&mut record, gep, graph);
            }
            report.gep_records.push(record);
        }
        Ok(report)
    }

    /// Marks the globals whose type a replaced GEP disputes. They are arrays, so no vote can do more.
    fn count_dead_votes(&mut self, graph: &Graph, disputed: &mut [bool]) {
        for &(id, vote) in &graph.dead_votes {
            let global = &graph.pointers[id];
            if let Pointee::Agreed(ty) = global.pointee
                && ty != vote
                && !std::mem::replace(&mut disputed[id], true)
            {
                let message =
                    format!("a constant GEP that was replaced still votes for {vote}, so {ty} is lost");
                self.faults.push(Fault::new("dead-constant-user", &global.name, message));
            }
        }
    }

    fn leave_untyped(&mut self, record: &mut GepRecord, gep: &ConstantGep, graph: &Graph) {
        let constant = &graph.pointers[gep.pointer];
        record.ty = Type::pointer(constant.space).to_string();
        let (base, text) = &gep.operands[0];
        if text.starts_with("getelementptr") {
            record.operands[0].ty = Some(base.ty.to_string());
        }
        let message =
            format!("it never enters the pointer map, so it is written with the opaque type {}", record.ty);
        self.faults.push(Fault::new("untyped-constant-gep", &constant.name, message));
        if record.code == CE_GEP {
            record.code = CE_GEP_WITH_FLAGS;
            let message = format!(
                "it is written with code {CE_GEP_WITH_FLAGS}, which LLVM 3.7 does not know, in place of {CE_GEP}"
            );
            self.faults.push(Fault::new("unreadable-gep-code", &constant.name, message));
        }
    }
}

fn record(gep: &ConstantGep, classifier: &mut Classifier) -> Result<GepRecord> {
    let operands = gep.operands.iter().map(|(value, text)| {
        Ok(TypedValue { value: text.clone(), ty: Some(classifier.value_type(*value)?) })
    });
    Ok(GepRecord {
        operands: operands.collect::<Result<_>>()?,
        code: if gep.inbounds { CE_INBOUNDS_GEP } else { CE_GEP },
        ty: classifier.pointer_type(gep.pointer)?.expect("the reader checks a constant's indices"),
        source_type: gep.source.to_string(),
    })
}

impl TypedValue {
    fn shown_type(&self) -> &str {
        self.ty.as_deref().unwrap_or("?")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for pointer in &self.pointers {
            writeln!(f, "{}: {}", pointer.value, pointer.shown_type())?;
        }
        for record in &self.gep_records {
            write!(f, "record {}: {} = {}", record.code, record.ty, record.source_type)?;
            for operand in &record.operands {
                write!(f, ", {} {}", operand.shown_type(), operand.value)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
