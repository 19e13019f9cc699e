//! How a type is legalised, given the types that a target has registers for.
//!
//! LLVM tabulates the answer for its simple types and works out the others on demand, by rules that
//! differ a little: only a simple vector has a preferred action. These functions answer for both,
//! and neither allocate nor keep state.

use std::fmt;
use std::iter::successors;

use serde::{Deserialize, Serialize};

use super::simple_types::{self, F16, F32, F80, INTEGERS};
use crate::dag::{I16, I32, Kind, Type};

/// One step of type legalisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// The type has a register class.
    Legal,
    /// Use a wider integer, or a vector of wider integers.
    PromoteInteger,
    /// Use two integers of half the width.
    ExpandInteger,
    /// Hold the float's bits in an integer.
    SoftenFloat,
    /// Use two floats of half the width.
    ExpandFloat,
    /// Use a wider float.
    PromoteFloat,
    /// Compute in `f32`, and round to 16 bits after each operation.
    SoftPromoteHalf,
    /// Use the elements.
    Scalarize,
    /// Use two vectors of half the length.
    Split,
    /// Use a longer vector.
    Widen,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a target would like done with an illegal vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Preference {
    PromoteInteger,
    Widen,
    Split,
    Scalarize,
}

/// How a target treats an illegal `f16`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Half {
    /// Soft promotion, in integer registers.
    #[default]
    Soft,
    /// Soft promotion, in the registers of `f32`.
    SoftInFloat,
    /// Plain promotion to `f32`.
    Promote,
}

/// What the rules need to know of a target. Some scalar integer must be legal.
pub(crate) trait Legality {
    fn is_legal(&self, ty: Type) -> bool;

    /// LLVM's `getPreferredVectorAction` for a simple vector, or `None` for the default action.
    fn preferred(&self, vector: Type) -> Option<Preference>;

    fn half(&self) -> Half {
        Half::Soft
    }
}

/// The next step for `ty`, and the type that it leads to: LLVM's `getTypeConversion`.
pub(crate) fn step(target: &impl Legality, ty: Type) -> (Action, Type) {
    if target.is_legal(ty) {
        return (Action::Legal, ty);
    }
    match ty.kind() {
        Kind::Chain | Kind::Glue => (Action::Legal, ty),
        _ if ty.is_vector() && simple_types::is_simple_vector(ty) => simple_vector_step(target, ty),
        _ if ty.is_vector() => extended_vector_step(target, ty),
        Kind::Int => integer_step(target, ty),
        Kind::Float if ty == F16 && target.half() == Half::Promote => (Action::PromoteFloat, F32),
        Kind::Float if ty == F80 => (Action::SoftenFloat, I32),
        Kind::Float if ty != F16 => (Action::SoftenFloat, Type::int(ty.bits())),
        Kind::Float | Kind::BFloat => (Action::SoftPromoteHalf, F32),
    }
}

/// The type of the registers that hold `ty`, and how many it takes.
pub(crate) fn registers(target: &impl Legality, ty: Type) -> (Type, u32) {
    let (action, next) = step(target, ty);
    match action {
        Action::Legal => (ty, 1),
        // An odd length is widened whatever the preference, but is still counted in pieces.
        Action::Widen
            if simple_types::is_simple_vector(ty)
                && matches!(target.preferred(ty), Some(Preference::Split | Preference::Scalarize)) =>
        {
            vector_registers(target, ty)
        }
        Action::PromoteInteger | Action::Widen if target.is_legal(next) => (next, 1),
        _ if ty.is_vector() => vector_registers(target, ty),
        Action::SoftPromoteHalf if ty == F16 && target.half() == Half::Soft => registers(target, I16),
        _ => {
            let (register, count) = registers(target, next);
            match ty {
                F80 => (register, 3 * count),
                _ if ty.is_int() => (register, ty.bits().div_ceil(register.bits())),
                _ => (register, count),
            }
        }
    }
}

fn integer_step(target: &impl Legality, ty: Type) -> (Action, Type) {
    // An odd width is rounded up to at least a byte, even past a legal `i4`.
    let bits = ty.bits();
    let rounded = if bits.is_power_of_two() { bits } else { bits.next_power_of_two().max(8) };
    match INTEGERS.into_iter().find(|&wider| wider.bits() >= rounded && target.is_legal(wider)) {
        Some(wider) => (Action::PromoteInteger, wider),
        None if rounded > bits => (Action::PromoteInteger, Type::int(rounded)),
        None => (Action::ExpandInteger, Type::int(bits / 2)),
    }
}

fn simple_vector_step(target: &impl Legality, ty: Type) -> (Action, Type) {
    let lanes = ty.lanes();
    let preference = target.preferred(ty).unwrap_or(match lanes {
        1 => Preference::Scalarize,
        _ if lanes.is_power_of_two() => Preference::PromoteInteger,
        _ => Preference::Widen,
    });
    if preference == Preference::PromoteInteger
        && let Some(promoted) = with_wider_elements(target, ty, 1)
    {
        return (Action::PromoteInteger, promoted);
    }
    if !lanes.is_power_of_two() {
        return to_power_of_two(ty);
    }
    match preference {
        Preference::Scalarize => (Action::Scalarize, ty.element()),
        Preference::Split => in_halves(ty),
        Preference::PromoteInteger | Preference::Widen => {
            let longer = simple_types::lengths(ty.element()).iter().filter(|&&length| length > lanes);
            let widened = longer.map(|&length| ty.vector(length)).find(|&longer| target.is_legal(longer));
            widened.map_or_else(|| in_halves(ty), |longer| (Action::Widen, longer))
        }
    }
}

fn extended_vector_step(target: &impl Legality, ty: Type) -> (Action, Type) {
    let lanes = ty.lanes();
    if lanes == 1 {
        return in_halves(ty);
    }
    if ty.is_int() {
        if !lanes.is_power_of_two() {
            return to_power_of_two(ty);
        }
        if step(target, ty.element()).0 == Action::ExpandInteger {
            return in_halves(ty);
        }
        if let Some(promoted) = with_wider_elements(target, ty, 8) {
            return (Action::PromoteInteger, promoted);
        }
    }
    // LLVM gives up at the first power of two that is not a simple length.
    let widened = successors(Some((lanes + 1).next_power_of_two()), |length| Some(length * 2))
        .take_while(|length| simple_types::lengths(ty.element()).contains(length))
        .map(|length| ty.vector(length))
        .find(|&longer| target.is_legal(longer));
    match widened {
        Some(longer) => (Action::Widen, longer),
        None if lanes.is_power_of_two() => in_halves(ty),
        None => to_power_of_two(ty),
    }
}

/// The legal vector of this length with the narrowest wider integers, of at least `min_bits`.
fn with_wider_elements(target: &impl Legality, ty: Type, min_bits: u32) -> Option<Type> {
    let fits = |element: &Type| ty.is_int() && element.bits() > ty.lane_bits() && element.bits() >= min_bits;
    let mut candidates = INTEGERS.into_iter().filter(fits).map(|element| ty.with_element(element));
    candidates.find(|&vector| target.is_legal(vector))
}

fn to_power_of_two(ty: Type) -> (Action, Type) {
    (Action::Widen, ty.vector(ty.lanes().next_power_of_two()))
}

fn in_halves(ty: Type) -> (Action, Type) {
    match ty.lanes() {
        1 => (Action::Scalarize, ty.element()),
        lanes => (Action::Split, ty.vector(lanes / 2)),
    }
}

/// Cuts a vector into the longest legal pieces. Only a power of two is halved.
fn vector_registers(target: &impl Legality, ty: Type) -> (Type, u32) {
    let longest = if ty.lanes().is_power_of_two() { ty.lanes() } else { 1 };
    let pieces = successors(Some(longest), |&lanes| (lanes > 1).then_some(lanes / 2));
    if let Some(piece) = pieces.map(|lanes| ty.vector(lanes)).find(|&piece| target.is_legal(piece)) {
        return (piece, ty.lanes() / piece.lanes());
    }
    let (register, _) = registers(target, ty.element());
    let each = match ty.lane_bits() {
        bits if bits > register.bits() => bits.next_power_of_two() / register.bits(),
        _ => 1,
    };
    (register, ty.lanes() * each)
}
