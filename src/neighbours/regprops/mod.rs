//! The type legalisation table that a set of register classes implies, and whether a subtarget can
//! safely compute it in its constructor.
//!
//! ```
//! let table = bitdag::regprops::analyze(r#"{"classes": [{"name": "GPR", "types": ["i32"]}]}"#, None)?;
//! assert!(table.to_string().contains("i64 expand-integer i32 i32 2\n"));
//! assert!(table.faults.is_empty());
//! # Ok::<(), bitdag::Error>(())
//! ```

mod input;
mod members;
mod table;
#[cfg(test)]
mod tests;

pub use crate::targets::type_actions::Action;
pub use members::Members;
pub use table::{Row, Table};

use crate::Result;

/// Tabulates every simple type for the register classes that `json` describes.
///
/// `members`, if given, replaces the description's own member order.
///
/// # Errors
/// If the description is malformed, names something unknown or has no legal scalar integer.
pub fn analyze(json: &str, members: Option<&Members>) -> Result<Table> {
    let description = input::Description::read(json)?;
    let fault = members.or(description.members.as_ref()).and_then(Members::fault);
    Ok(Table::new(&description, fault))
}
