//! LLVM's `rename-independent-subregs` pass on AMDGPU MIR, in the three behaviours that it has had.
//!
//! A wide virtual register may hold unrelated values in different lanes. The pass gives each its own
//! register, and inserts an `IMPLICIT_DEF` where a new register has no value on some path.
//!
//! ```
//! use bitdag::rename_subregs::{Llvm, rename};
//!
//! let mir = "
//! name: f
//! body: |
//!   bb.0:
//!     undef %0.sub0:vreg_64 = IMPLICIT_DEF
//!     %0.sub1:vreg_64 = IMPLICIT_DEF
//!     S_ENDPGM 0, implicit %0.sub0, implicit %0.sub1
//! ";
//! let renamed = rename(mir, Llvm::V22)?;
//! assert_eq!(renamed.functions[0].splits[0].into, ["%0", "%1"]);
//! assert!(renamed.mir.contains("S_ENDPGM 0, implicit %0.sub0, implicit %1.sub1"));
//! # Ok::<(), bitdag::Error>(())
//! ```

mod code;
mod lanes;
mod liveness;
mod opcodes;
mod read;
mod report;
mod rewrite;
mod split;
mod webs;

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

pub use report::{FunctionReport, ImplicitDef, Renamed, Split};

use crate::syntax::mir;
use crate::{Error, Result};

/// Which LLVM to model. They differ in how an inserted `IMPLICIT_DEF` treats its register's unused lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Llvm {
    /// `pre-fix`, as in LLVM 14: it writes the unused lanes, and liveness does not record that.
    #[serde(rename = "pre-fix")]
    PreFix,
    /// `19`: it writes the unused lanes, and liveness records a dead def.
    #[serde(rename = "19")]
    V19,
    /// `22`: it writes only the used lanes if one subregister names them; otherwise as `19`.
    #[default]
    #[serde(rename = "22")]
    V22,
}

impl fmt::Display for Llvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Llvm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = [Self::PreFix, Self::V19, Self::V22].into_iter().find(|llvm| llvm.to_string() == name);
        known.ok_or_else(|| Error::new(format!("unknown LLVM `{name}`, expected pre-fix, 19 or 22")))
    }
}

/// Runs the pass on every function of a `.mir` file.
///
/// # Errors
/// If the text is not MIR, or has a PHI, an unknown block, a register without exactly one class, or a
/// subregister that is not a run of `subN` within its class.
pub fn rename(source: &str, llvm: Llvm) -> Result<Renamed> {
    let file = mir::read(source)?;
    if file.functions.is_empty() {
        return Err(Error::new("no machine function: expected a document with `name:` and `body:`"));
    }
    let mut edits = rewrite::Edits::new(source);
    let mut functions = Vec::new();
    for function in &file.functions {
        let mut code = read::code(source, function)?;
        split::run(&mut code, llvm);
        edits.record(function, &code);
        functions.push(FunctionReport::new(&function.name, &code, llvm));
    }
    Ok(Renamed::new(llvm, functions, edits.apply()))
}
