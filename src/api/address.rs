//! Address selection on a graph that was built by hand.

use crate::codegen::select::{Room, Selector};
use crate::dag::{Dag, I32, PRIVATE, Value};
use crate::target::Subtarget;
use crate::{Error, Form, Options, Reason, Result};

/// How an access to one address is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// The family of instructions.
    pub form: Form,
    /// The offset in the instruction; 0 if nothing folds.
    pub imm: i64,
    /// The rule that decided `imm`.
    pub reason: Reason,
}

/// Tells whether a private access to `address` folds its offset. The graph is taken as it is.
///
/// ```
/// use bitdag::dag::{Dag, I32, Reg};
///
/// let arena = bumpalo::Bump::new();
/// let mut dag = Dag::new(&arena);
/// let incoming = dag.copy_from_reg(dag.entry(), Reg(0), I32);
/// let base = dag.assert_zext(incoming, 17);
/// let twelve = dag.constant(12, I32);
/// let (bounded, unbounded) = (dag.add(base, twelve), dag.add(incoming, twelve));
///
/// let fiji = bitdag::Options::default();
/// assert_eq!(bitdag::select(&dag, bounded, &fiji)?.imm, 12);
/// assert_eq!(bitdag::select(&dag, unbounded, &fiji)?.reason, bitdag::Reason::BaseMayBeNegative);
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Errors
/// If `address` is not an `i32` of `dag`, or the options are out of range.
pub fn select(dag: &Dag, address: Value, options: &Options) -> Result<Selection> {
    let ty = dag.checked_ty(address).map_err(|error| Error::new(error.to_string()))?;
    if ty != I32 {
        return Err(Error::new(format!("a private address is an i32, and {address} is {ty}")));
    }
    options.check()?;
    let target = &Subtarget::new(options.llvm, options.cpu, false, &[&options.features]);
    let form = target.form(PRIVATE);
    let (with, analysis) = (options.experiments(), &mut options.analysis(options.experiments()));
    let addressing = Selector { with, ..Selector::new(dag, target, analysis, options.sign_check) }.private(
        form,
        address,
        Room::default(),
    );
    Ok(Selection { form, imm: addressing.imm, reason: addressing.reason })
}
