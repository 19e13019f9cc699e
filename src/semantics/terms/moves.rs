//! The nodes that move or choose bits, as terms.
//!
//! The prover reads poison as the IR defines it, and the log checker as leniently as LLVM's stages do.
//! Those differences are a [`Policy`], and which bits go where is written here once.

use std::rc::Rc;

use super::lanes::{AnyLane, recut, shape};
use super::term::Term;
use crate::dag::{Attr, Flags, Opcode, Type, groups};

/// A node without its operands' values: a core opcode, with its attribute, flags and types.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'o> {
    pub opcode: Opcode,
    pub attr: Attr<'o>,
    pub flags: Flags,
    pub ty: Type,
    /// The types of the operands.
    pub types: &'o [Type],
}

impl Operation<'_> {
    /// Whether some lane is too wide for one term, and so is held as several.
    pub fn is_wide(self) -> bool {
        self.types.iter().chain([&self.ty]).any(|ty| ty.lane_bits() > 128)
    }
}

/// How a checker treats poison and the arbitrary bits of one node. A `place` is the index of a lane of that node.
pub(crate) trait Policy<'t> {
    type Lane: AnyLane<'t>;

    /// A lane that a shuffle leaves out, or that lies past the end of a vector.
    fn undefined(&mut self, place: usize, width: u32) -> Self::Lane;
    /// A narrower lane, with any bits above it.
    fn any_extended(&mut self, lane: Self::Lane, place: usize, width: u32) -> Self::Lane;
    fn frozen(&mut self, value: &Rc<[Self::Lane]>) -> Rc<[Self::Lane]>;
    /// A truth value that was computed from all the bits of `source`.
    fn condition(holds: Term<'t>, source: Self::Lane) -> Self::Lane;
    /// Chooses between two lanes by a `condition` of one bit.
    fn select(condition: Self::Lane, yes: Self::Lane, no: Self::Lane) -> Self::Lane;
    /// The function to apply to each lane of an `insert_vector_elt`. `is_past` is whether its index is out of bounds.
    fn insertion(operands: &[Rc<[Self::Lane]>], is_past: Term<'t>) -> impl Fn(Self::Lane) -> Self::Lane;

    /// Truncates a lane, or widens it with any bits.
    fn any_resized(&mut self, lane: Self::Lane, place: usize, width: u32) -> Self::Lane {
        if width <= lane.width() { lane.field(0, width) } else { self.any_extended(lane, place, width) }
    }
}

/// The value of a well-typed operation that only moves or chooses bits. `None` if it computes them, or is too wide.
pub(crate) fn moved<'t, P: Policy<'t>>(
    policy: &mut P,
    operation: Operation,
    x: &[Rc<[P::Lane]>],
) -> Option<Rc<[P::Lane]>> {
    use Opcode::*;
    let Operation { opcode, attr, ty, .. } = operation;
    let (width, places) = (shape(ty).0, 0..shape(ty).1 as usize);
    // An index may be too narrow to count all lanes.
    let number = |index: P::Lane| index.bits().resized(index.width().max(32));
    let is_at = |index: P::Lane, place: usize| {
        P::condition(number(index).equals(number(index).like(place as u32)), index)
    };
    Some(match (opcode, attr) {
        (Bitcast | BuildPair | ConcatVectors | Join, _) => recut(&x.concat(), 0, ty),
        (Slice, Attr::Int(first_bit)) => recut(&x[0], first_bit as u32, ty),
        (Truncate, _) if operation.is_wide() && !ty.is_vector() => recut(&x[0], 0, ty),
        (Freeze, _) => policy.frozen(&x[0]),
        _ if operation.is_wide() => return None,
        (AnyExtend, _) => places.map(|place| policy.any_resized(x[0][place], place, width)).collect(),
        // An integer lane may be held in a wider scalar.
        (BuildVector, _) => places.map(|place| policy.any_resized(x[place][0], place, width)).collect(),
        // Only the lowest bit of a condition counts, and a scalar condition stands for all lanes.
        (Select, _) => {
            places.map(|at| P::select(x[0][at % x[0].len()].field(0, 1), x[1][at], x[2][at])).collect()
        }
        (VectorShuffle, Attr::Mask(mask)) => {
            let all = x.concat();
            let picked =
                |at| usize::try_from(mask[at]).map_or_else(|_| policy.undefined(at, width), |pick| all[pick]);
            places.map(picked).collect()
        }
        (ExtractElement, _) => {
            let (vector, index) = (&x[0], x[1][0]);
            let may_be_at = |place: &usize| index.bits().as_constant().is_none_or(|at| at == *place as u128);
            let past_the_end = policy.undefined(1, vector[0].width());
            let picked = (0..vector.len())
                .filter(may_be_at)
                .fold(past_the_end, |rest, place| P::select(is_at(index, place), vector[place], rest));
            [policy.any_resized(picked, 0, width)].into()
        }
        (InsertElement, _) => {
            let (scalar, index) = (x[1][0].field(0, width), x[2][0]);
            let finished = P::insertion(x, !number(index).is_below(number(index).like(places.end as u32)));
            places.map(|place| finished(P::select(is_at(index, place), scalar, x[0][place]))).collect()
        }
        (Slice | VectorShuffle, _)
        | (groups::arithmetic!() | groups::effects!() | groups::unknowns!() | groups::others!(), _) => {
            return None;
        }
    })
}
