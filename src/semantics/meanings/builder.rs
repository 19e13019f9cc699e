//! The builder with which a row of a target's table expands a node into core opcodes.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::Expand;
use crate::dag::{Attr, I1, Opcode, Predicate, Type};
use crate::targets::{Architecture, Booleans};

/// A value of an [`Expansion`]: the result of one of its steps.
#[derive(Clone, Copy)]
pub(crate) struct Temporary {
    pub index: usize,
    pub ty: Type,
}

/// A step refers only to earlier ones. Nothing has checked yet that its types fit its opcode.
pub(crate) enum Step {
    /// One of the node's operands that have bits.
    Operand(usize),
    /// The same number in every lane.
    Constant(i64),
    Core(Opcode, Attr<'static>, SmallVec<[Temporary; 3]>),
    /// Two values compared by the node's own condition code, as 0 or 1. They may be floats.
    Comparison([Temporary; 2]),
    /// Two floats compared by this condition code, as one bit for each lane.
    FloatComparison(&'static str, [Temporary; 2]),
    /// The generic conversion with this name, from or to floats.
    Conversion(&'static str, Temporary),
    /// An uninterpreted function of the node's operands.
    Unknown,
    /// Another step's value, of which LLVM's `computeKnownBits` finds nothing.
    Unseen(Temporary),
}

/// A node, expanded into steps of core opcodes.
pub(crate) struct Expansion {
    pub steps: Vec<(Step, Type)>,
    /// One for each of the node's results that has bits.
    pub results: Vec<Temporary>,
}

pub(crate) struct Builder<'n> {
    architecture: Architecture,
    /// Each operand's type, and its value if it is a small constant.
    operands: &'n [(Type, Option<u64>)],
    results: &'n [Type],
    steps: RefCell<Vec<(Step, Type)>>,
}

impl Expansion {
    /// Runs `expand` on a node. `operands` and `results` leave out chains, glue and all else that has no bits.
    pub fn of(
        expand: Expand,
        architecture: Architecture,
        operands: &[(Type, Option<u64>)],
        results: &[Type],
    ) -> Option<Self> {
        let steps = operands.iter().enumerate().map(|(place, it)| (Step::Operand(place), it.0)).collect();
        let builder = Builder { architecture, operands, results, steps: RefCell::new(steps) };
        let given = expand(&builder)?;
        given
            .iter()
            .map(|it| &it.ty)
            .eq(results)
            .then_some(Self { steps: builder.steps.into_inner(), results: given })
    }
}

impl Builder<'_> {
    fn push(&self, step: Step, ty: Type) -> Temporary {
        let mut steps = self.steps.borrow_mut();
        steps.push((step, ty));
        Temporary { index: steps.len() - 1, ty }
    }

    pub(super) fn all_operands(&self) -> Vec<Temporary> {
        self.operands.iter().enumerate().map(|(index, &(ty, _))| Temporary { index, ty }).collect()
    }

    /// The operands, if there are exactly `N`.
    pub(super) fn operands<const N: usize>(&self) -> Option<[Temporary; N]> {
        self.all_operands().try_into().ok()
    }

    pub(super) fn all_results(&self) -> &[Type] {
        self.results
    }

    /// The types of the results, if there are exactly `N`.
    pub(super) fn results<const N: usize>(&self) -> Option<[Type; N]> {
        self.results.try_into().ok()
    }

    /// The value of an operand that is a constant.
    pub(super) fn number(&self, operand: Temporary) -> Option<u32> {
        self.operands.get(operand.index)?.1?.try_into().ok()
    }

    pub(super) fn constant(&self, number: i64, ty: Type) -> Temporary {
        let unused = 64_u32.saturating_sub(ty.lane_bits()).min(63);
        self.push(Step::Constant(number << unused >> unused), ty)
    }

    /// Bits that an instruction leaves undefined. Unlike those of `undef`, they are never poison.
    pub(super) fn arbitrary(&self, ty: Type) -> Temporary {
        self.slice(self.node(Opcode::AnyExtend, Type::int(ty.bits() + 1), &[self.constant(0, I1)]), 1, ty)
    }

    pub(super) fn node(&self, opcode: Opcode, ty: Type, operands: &[Temporary]) -> Temporary {
        self.push(Step::Core(opcode, Attr::None, operands.into()), ty)
    }

    /// An operation whose result has the type of its first operand.
    pub(super) fn apply(&self, opcode: Opcode, operands: &[Temporary]) -> Temporary {
        self.node(opcode, operands[0].ty, operands)
    }

    /// An operation on a value and a number.
    pub(super) fn with(&self, opcode: Opcode, value: Temporary, number: i64) -> Temporary {
        self.apply(opcode, &[value, self.constant(number, value.ty)])
    }

    pub(super) fn not(&self, value: Temporary) -> Temporary {
        self.with(Opcode::Xor, value, -1)
    }

    pub(super) fn assert_zero_extended(&self, value: Temporary, from: u32) -> Temporary {
        self.push(Step::Core(Opcode::AssertZext, Attr::From(from), [value].as_slice().into()), value.ty)
    }

    pub(super) fn select(&self, condition: Temporary, yes: Temporary, no: Temporary) -> Temporary {
        self.node(Opcode::Select, yes.ty, &[condition, yes, no])
    }

    /// An integer truncated, or widened with `extension`, to `ty`.
    pub(super) fn resize(&self, value: Temporary, ty: Type, extension: Opcode) -> Temporary {
        let opcode = if value.ty.lane_bits() > ty.lane_bits() { Opcode::Truncate } else { extension };
        if value.ty == ty { value } else { self.node(opcode, ty, &[value]) }
    }

    /// The bits of `value` from `first_bit` up, as a `ty`.
    pub(super) fn slice(&self, value: Temporary, first_bit: u64, ty: Type) -> Temporary {
        self.push(Step::Core(Opcode::Slice, Attr::Int(first_bit), [value].as_slice().into()), ty)
    }

    /// The bits of `parts` end to end, lowest first, as a `ty`.
    pub(super) fn join(&self, ty: Type, parts: &[Temporary]) -> Temporary {
        self.node(Opcode::Join, ty, parts)
    }

    /// The same bits of a register, as another type.
    pub(super) fn cast(&self, value: Temporary, ty: Type) -> Temporary {
        if value.ty == ty { value } else { self.join(ty, &[value]) }
    }

    pub(super) fn as_integers(&self, value: Temporary) -> Temporary {
        self.cast(value, value.ty.with_element(Type::int(value.ty.lane_bits())))
    }

    pub(super) fn lanes(&self, vector: Temporary) -> Vec<Temporary> {
        let lane = vector.ty.element();
        (0..vector.ty.lanes()).map(|at| self.slice(vector, u64::from(at * lane.bits()), lane)).collect()
    }

    /// A scalar repeated for each lane of `shape`. A vector stays as it is.
    pub(super) fn splat(&self, value: Temporary, shape: Type) -> Temporary {
        let repeated = || self.join(shape.with_element(value.ty), &vec![value; shape.lanes() as usize]);
        if value.ty.is_vector() { value } else { repeated() }
    }

    pub(super) fn convert(&self, name: &'static str, value: Temporary, lane: Type) -> Temporary {
        self.push(Step::Conversion(name, value), value.ty.with_element(lane))
    }

    pub(super) fn compare_floats(&self, condition: &'static str, floats: [Temporary; 2]) -> Temporary {
        self.push(Step::FloatComparison(condition, floats), floats[0].ty.with_element(I1))
    }

    /// Compares two values, with a result of one bit for each lane.
    pub(super) fn compare(&self, a: Temporary, predicate: Predicate, b: Temporary) -> Temporary {
        let step = Step::Core(Opcode::SetCC, Attr::Predicate(predicate), [a, b].as_slice().into());
        self.push(step, a.ty.with_element(I1))
    }

    pub(super) fn compare_with_zero(&self, value: Temporary, predicate: Predicate) -> Temporary {
        let zero = self.constant(0, value.ty);
        self.compare(value, predicate, zero)
    }

    /// Compares two values by the node's own condition code, giving the target's boolean of type `ty`.
    pub(super) fn comparison(&self, values: [Temporary; 2], ty: Type) -> Temporary {
        if self.architecture.booleans(ty.is_vector()) == Booleans::One {
            return self.push(Step::Comparison(values), ty);
        }
        let truth = self.push(Step::Comparison(values), ty.with_element(I1));
        self.boolean(truth, ty)
    }

    /// Truth values of one bit, widened as the target widens them.
    pub(super) fn boolean(&self, truth: Temporary, ty: Type) -> Temporary {
        let extension = match self.architecture.booleans(ty.is_vector()) {
            Booleans::One => Opcode::ZeroExtend,
            Booleans::AllOnes => Opcode::SignExtend,
            Booleans::Undefined => Opcode::AnyExtend,
        };
        self.resize(truth, ty, extension)
    }

    pub(super) fn unknown(&self, ty: Type) -> Temporary {
        self.push(Step::Unknown, ty)
    }

    /// Marks a value of which LLVM's `computeKnownBits` finds nothing, so that `facts` finds nothing either.
    pub(super) fn unseen(&self, value: Temporary) -> Temporary {
        self.push(Step::Unseen(value), value.ty)
    }
}
