//! Address selection, and the steps of the sret fix, on a graph that was built by hand.

use crate::codegen::pipeline;
use crate::codegen::select::{Room, Selector};
use crate::dag::{Dag, I32, PRIVATE, Value};
use crate::lowering::DemoteRegister;
use crate::targets::{Subtarget, Triple};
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

/// Tells whether a private access to `address` folds its offset. The graph is taken as it is, but for the
/// assertion that the sret policy puts on its [demote register](Dag::set_demote_register).
///
/// ```
/// use bitdag::dag::{Dag, I32, Reg};
///
/// let arena = bitdag::dag::Arena::new();
/// let mut dag = Dag::new(&arena);
/// let incoming = dag.copy_from_reg(dag.entry(), Reg(0), I32);
/// let base = dag.assert_zext(incoming, 17);
/// let twelve = dag.constant(12, I32);
/// let (bounded, unbounded) = (dag.add(base, twelve), dag.add(incoming, twelve));
///
/// let mut fiji = bitdag::Options::default();
/// fiji.cpu = "fiji".parse()?;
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
    let target = &subtarget(options)?;
    let demoted = pipeline::demote_register(dag, target, options)?;
    let rebuilt = demoted.map(|demoted| demoted.applied_to(dag));
    let (dag, address) = rebuilt.as_ref().map_or((dag, address), |(dag, moved)| (dag, moved(address)));
    let form = target.form(PRIVATE);
    let (with, analysis) = (options.experiments(), &mut options.analysis(options.experiments()));
    let mut selector = Selector { with, ..Selector::new(dag, target, analysis, options.sign_check) };
    let addressing = selector.private(form, address, Room::default());
    Ok(Selection { form, imm: addressing.imm, reason: addressing.reason })
}

/// Records the facts of a graph's [demote register](Dag::set_demote_register), as lowering does under `options`.
///
/// # Errors
/// If the graph names no such register, or does not copy one `i32` to it, or the options are out of range.
pub fn demote_register(dag: &Dag, options: &Options) -> Result<DemoteRegister> {
    pipeline::demote_register(dag, &subtarget(options)?, options)?
        .ok_or_else(|| Error::new("the graph names no demote register; call Dag::set_demote_register"))
}

fn subtarget(options: &Options) -> Result<Subtarget> {
    options.check()?;
    let triple = Triple(options.triple.as_deref().unwrap_or_default());
    Ok(Subtarget::new(options.llvm, triple.effective_cpu(options.cpu), triple.is_hsa(), &[&options.features]))
}
