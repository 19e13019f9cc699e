//! A value as terms, with what a later stage may make of it.
//!
//! Some bits of a graph are arbitrary: those of `undef`, of an `any_extend` and of frozen poison. The earlier of two
//! stages allows any bits there, and the later one may have any. So each lane holds one choice of those bits, which a
//! search may vary, and a mask that covers all bits that another choice could change.
//!
//! Poison is taken in the way that raises fewer alarms. In the earlier stage it spoils a whole lane, as in IR.
//! In the later one it spoils only the bits that it reaches, since LLVM packs lanes into scalars with plain shifts.

use std::rc::Rc;

use crate::semantics::terms::lanes::AnyLane;
use crate::semantics::terms::term::Term;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lane<'t> {
    pub bits: Term<'t>,
    /// The bits that poison has reached.
    pub poison: Term<'t>,
    /// The bits that may change with another choice of the graph's arbitrary bits.
    pub arbitrary: Term<'t>,
    /// Whether poison reaches any bit, for this or another choice of the arbitrary bits.
    pub may_be_poison: Term<'t>,
    /// Whether the lane comes from a `freeze`. Any other lane that is wholly arbitrary only pads a value.
    pub is_frozen: bool,
}

/// A lane of more than 128 bits is held as several.
pub(crate) type Lanes<'t> = Rc<[Lane<'t>]>;

impl<'t> AnyLane<'t> for Lane<'t> {
    fn exact(bits: Term<'t>) -> Self {
        let (none, may_be_poison) = (bits.like(0), bits.terms.truth(false));
        Self { bits, poison: none, arbitrary: none, may_be_poison, is_frozen: false }
    }

    fn bits(self) -> Term<'t> {
        self.bits
    }

    fn field(self, start: u32, width: u32) -> Self {
        self.moved(|bits| bits.field(start, width))
    }

    /// LLVM pads values with `undef` lanes, which spoil only their own bits.
    fn joined(pieces: &[Self]) -> Self {
        let (terms, is_all_undef) = (pieces[0].bits.terms, pieces.iter().all(|it| it.is_undef()));
        let may_be_poison = terms.any(pieces.iter().filter(|it| !it.is_undef()).map(|it| it.may_be_poison))
            | terms.truth(is_all_undef);
        let end_to_end = |part: &dyn Fn(&Self) -> Term<'t>| {
            pieces.iter().map(part).reduce(|low, high| high.above(low)).expect("there is a piece")
        };
        Self {
            bits: end_to_end(&|it| it.bits),
            arbitrary: end_to_end(&|it| if it.is_undef() { it.arbitrary.like(-1) } else { it.arbitrary }),
            poison: end_to_end(&|it| {
                if it.is_undef() && !is_all_undef { it.poison.like(0) } else { it.poison }
            }),
            may_be_poison,
            is_frozen: pieces.iter().any(|it| it.is_frozen),
        }
    }
}

impl<'t> Lane<'t> {
    /// A lane that may have any bits, with `choice` as the bits that a search tries.
    pub fn arbitrary(choice: Term<'t>) -> Self {
        Self { arbitrary: choice.like(-1), ..Self::exact(choice) }
    }

    /// LLVM treats `undef` as poison often enough that a later stage may do so here.
    pub fn undef(choice: Term<'t>) -> Self {
        Self { may_be_poison: choice.terms.truth(true), ..Self::arbitrary(choice) }
    }

    /// Whether it comes from `undef` or `poison` itself, whatever the input.
    pub fn is_undef(self) -> bool {
        self.may_be_poison.as_constant() == Some(1)
    }

    pub fn is_arbitrary(self) -> Term<'t> {
        !self.arbitrary.is_zero()
    }

    /// Whether another choice of the arbitrary bits could change the lane, or make it poison.
    pub fn is_unstable(self) -> Term<'t> {
        self.may_be_poison | self.is_arbitrary()
    }

    pub fn is_poison(self) -> Term<'t> {
        !self.poison.is_zero()
    }

    pub fn poison_if(self, condition: Term<'t>) -> Self {
        Self { poison: self.poison | condition.sign_resized(self.width()), ..self }.maybe_poison_if(condition)
    }

    /// Notes that another choice of the arbitrary bits may make the lane poison, if `condition` holds.
    pub fn maybe_poison_if(self, condition: Term<'t>) -> Self {
        Self { may_be_poison: self.may_be_poison | condition, ..self }
    }

    /// Makes the lane poison if any bit of `other` is, and marks it as frozen if `other` is.
    pub fn inheriting_poison(self, other: Self) -> Self {
        Self { is_frozen: self.is_frozen || other.is_frozen, ..self }
            .poison_if(other.is_poison())
            .maybe_poison_if(other.may_be_poison)
    }

    /// Makes all bits arbitrary if `condition` holds.
    pub fn arbitrary_if(self, condition: Term<'t>) -> Self {
        Self { arbitrary: condition.choose(self.arbitrary.like(-1), self.arbitrary), ..self }
    }

    /// Applies `change`, which only moves or copies bits, to the value and to its masks.
    pub fn moved(self, change: impl Fn(Term<'t>) -> Term<'t>) -> Self {
        let [bits, poison, arbitrary] = [self.bits, self.poison, self.arbitrary].map(change);
        Self { bits, poison, arbitrary, ..self }
    }

    /// The bits that no choice changes, and zeros for the others.
    pub fn settled(self) -> Term<'t> {
        self.may_be_poison.choose(self.bits.like(0), self.bits & !self.arbitrary)
    }

    pub fn chosen(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        let part = |of: fn(Self) -> Term<'t>| condition.choose(of(then), of(otherwise));
        Self {
            bits: part(|it| it.bits),
            poison: part(|it| it.poison),
            arbitrary: part(|it| it.arbitrary),
            may_be_poison: part(|it| it.may_be_poison),
            is_frozen: then.is_frozen || otherwise.is_frozen,
        }
    }

    /// Whether this lane of a later stage has a value that the lane `earlier` does not allow.
    pub fn fails_to_refine(self, earlier: Self) -> Term<'t> {
        if self == earlier {
            return self.bits.terms.truth(false);
        }
        let changed = if self.bits == earlier.bits { self.bits.like(0) } else { self.bits ^ earlier.bits };
        let thaws = (!self.poison).is_zero() & self.bits.terms.truth(earlier.is_frozen);
        !earlier.may_be_poison & (thaws | !((changed | self.poison) & !earlier.arbitrary).is_zero())
    }
}

/// Whether some lane of `later` fails to refine that of `earlier`. Values of different shapes always fail.
pub(crate) fn fails_to_refine<'t>(earlier: &[Lane<'t>], later: &[Lane<'t>]) -> Term<'t> {
    let terms = earlier[0].bits.terms;
    let is_alike = earlier.iter().map(|it| it.width()).eq(later.iter().map(|it| it.width()));
    if is_alike {
        terms.any(later.iter().zip(earlier).map(|(new, &old)| new.fails_to_refine(old)))
    } else {
        terms.truth(true)
    }
}
