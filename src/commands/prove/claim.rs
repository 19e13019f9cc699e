//! What a fold claims, as a term that is true of the runs in which it is wrong.

use super::inputs::Inputs;
use super::memory::Access;
use super::run::Visit;
use crate::codegen::select::{Addressing, BaseUse, Selected};
use crate::dag::{Dag, FLAT, Value};
use crate::semantics::terms::term::Term;
use crate::targets::{Form, Subtarget};

/// The condition that the access as built is defined, and yet the selected instruction reaches another address or has a
/// base that the hardware refuses. `verify` applies the same rules to one run. With it comes the condition that
/// the access as built is defined.
pub(super) fn failure<'t>(
    dag: &Dag,
    access: &Selected,
    visit: &Visit<'t>,
    target: &Subtarget,
    inputs: &Inputs<'t>,
) -> [Term<'t>; 2] {
    let (node, terms) = (&dag[access.node], inputs.terms);
    let (memory, pointer) = node.memory().zip(node.address()).expect("only accesses are selected");
    let bits = |value: Value| visit.last.values[&value][0].bits;
    let (pointer, Addressing { base, base_use, remainder, scalar, imm, .. }) =
        (bits(pointer), access.addressing);
    let (width, zero) = (pointer.width(), pointer.like(0));
    let base = base.map(bits).map_or(zero, |base| match base_use {
        BaseUse::Plain => base.resized(width),
        BaseUse::SignExtended => base.sign_resized(width),
        BaseUse::Negated => zero - base,
    });
    let (register, scalar) =
        (base + zero.like(remainder), scalar.map_or(zero, |scalar| bits(scalar).resized(width)));
    let sum = register + scalar + zero.like(imm);

    let origin = visit.built.origin_of(node, pointer).filter(|(built, _)| !built.is_literal_undef);
    let address = origin.map_or(pointer, |(built, distance)| built.address.bits + zero.like(distance));
    let is_refused = terms.any([
        terms.truth(target.checks_sign_in(memory.space, access.form))
            & (register.is_negative() | scalar.is_negative()),
        terms.truth(target.adds_without_wrapping(memory.space, access.form) && imm > 0 && width < 64)
            & sum.is_below(zero.like(imm)),
        terms.truth((access.form, memory.space) == (Form::Flat, FLAT))
            & !inputs.may_share_object(register, sum),
    ]);
    let is_wrong = !sum.equals(address + zero.like(dag.place_of_piece(node)))
        | is_refused & Access::suits(memory, sum, target, inputs);
    let is_valid = origin.map_or(terms.truth(true), |(built, _)| built.is_valid(target, inputs));
    [is_wrong & is_valid, is_valid]
}
