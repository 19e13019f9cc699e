//! LLVM's `DAGCombiner`, as far as it decides an address or an access.
//!
//! Each combine is a small named rule and a row of `table`. They are tried in LLVM's order, on users
//! before operands, because a rule can use a fact that a later rewrite of its operand loses.

mod add;
mod cast;
mod choice;
mod demanded;
mod divide;
mod logic;
mod memory;
mod multiply;
mod pattern;
mod pointer;
mod reassociate;
mod shift;
mod table;
#[cfg(test)]
mod tests;
mod vector;
mod worklist;

use pattern::Op;
pub(super) use table::Phase;
pub(super) use worklist::Combiner;
