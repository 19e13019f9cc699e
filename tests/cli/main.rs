//! The `bitdag` command, run as a user runs it. `fixtures/sample.s` and `sample.mir` are what
//! `llc-22 -mcpu=fiji` makes of `sample.ll`, and the expected numbers are theirs.

mod compare;
#[cfg(unix)]
mod costs;
mod crosscheck;
#[cfg(unix)]
mod defaults;
mod diff;
mod dump;
mod explain;
mod files;
mod fold;
mod gate;
#[cfg(unix)]
mod llvm;
mod logs;
mod manners;
#[cfg(unix)]
mod manual;
mod page;
mod page_agrees;
mod prove;
mod run;
mod schemas;
#[cfg(unix)]
mod statuses;
mod stored;
mod validate;
mod verify;
mod viewer;
mod warnings;
