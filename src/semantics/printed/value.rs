//! A value as terms, with what a later stage may make of it.
//!
//! A graph leaves some bits open: those of `undef`, of an `any_extend` and of frozen poison. As the earlier
//! of two stages it allows any bits there, and as the later one it may have any. So each lane has one choice of
//! them, which a search may vary, and a mask that covers all bits that another choice could change.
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
    /// The bits that another choice may change.
    pub loose: Term<'t>,
    /// Whether any has, for some choice.
    pub may_be_poison: Term<'t>,
    /// Whether it comes from a `freeze`. Other lanes that are loose in every bit only pad a value.
    pub is_frozen: bool,
}

/// A lane of more than 128 bits is held as several.
pub(crate) type Lanes<'t> = Rc<[Lane<'t>]>;

impl<'t> AnyLane<'t> for Lane<'t> {
    fn exact(bits: Term<'t>) -> Self {
        Self {
            bits,
            poison: bits.like(0),
            loose: bits.like(0),
            may_be_poison: bits.terms.truth(false),
            is_frozen: false,
        }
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
            loose: end_to_end(&|it| if it.is_undef() { it.loose.like(-1) } else { it.loose }),
            poison: end_to_end(&|it| {
                if it.is_undef() && !is_all_undef { it.poison.like(0) } else { it.poison }
            }),
            may_be_poison,
            is_frozen: pieces.iter().any(|it| it.is_frozen),
        }
    }
}

impl<'t> Lane<'t> {
    /// Any bits, of which `choice` is one.
    pub fn open(choice: Term<'t>) -> Self {
        Self { loose: choice.like(-1), ..Self::exact(choice) }
    }

    /// LLVM treats `undef` as poison often enough that a later stage may do so here.
    pub fn undef(choice: Term<'t>) -> Self {
        Self { may_be_poison: choice.terms.truth(true), ..Self::open(choice) }
    }

    /// Whether it comes from `undef` or `poison` itself, whatever the input.
    pub fn is_undef(self) -> bool {
        self.may_be_poison.as_constant() == Some(1)
    }

    pub fn is_loose(self) -> Term<'t> {
        !self.loose.is_zero()
    }

    pub fn is_poison(self) -> Term<'t> {
        !self.poison.is_zero()
    }

    pub fn poison_if(self, condition: Term<'t>) -> Self {
        Self { poison: self.poison | condition.sign_resized(self.width()), ..self }.risky_if(condition)
    }

    /// Poison for some choice if `condition` holds.
    pub fn risky_if(self, condition: Term<'t>) -> Self {
        Self { may_be_poison: self.may_be_poison | condition, ..self }
    }

    /// Poison if `other` is.
    pub fn after(self, other: Self) -> Self {
        Self { is_frozen: self.is_frozen || other.is_frozen, ..self }
            .poison_if(other.is_poison())
            .risky_if(other.may_be_poison)
    }

    /// Loose in all bits if `condition` holds.
    pub fn loose_if(self, condition: Term<'t>) -> Self {
        Self { loose: condition.choose(self.loose.like(-1), self.loose), ..self }
    }

    /// Moves its bits about.
    pub fn moved(self, change: impl Fn(Term<'t>) -> Term<'t>) -> Self {
        Self { bits: change(self.bits), poison: change(self.poison), loose: change(self.loose), ..self }
    }

    /// The bits that no choice changes, and zeros for the others.
    pub fn settled(self) -> Term<'t> {
        self.may_be_poison.choose(self.bits.like(0), self.bits & !self.loose)
    }

    pub fn chosen(condition: Term<'t>, then: Self, otherwise: Self) -> Self {
        let part = |of: fn(Self) -> Term<'t>| condition.choose(of(then), of(otherwise));
        Self {
            bits: part(|it| it.bits),
            poison: part(|it| it.poison),
            loose: part(|it| it.loose),
            may_be_poison: part(|it| it.may_be_poison),
            is_frozen: then.is_frozen || otherwise.is_frozen,
        }
    }

    /// Whether it is something that `earlier` does not allow.
    pub fn departs_from(self, earlier: Self) -> Term<'t> {
        if self == earlier {
            return self.bits.terms.truth(false);
        }
        let changed = if self.bits == earlier.bits { self.bits.like(0) } else { self.bits ^ earlier.bits };
        let thaws = (!self.poison).is_zero() & self.bits.terms.truth(earlier.is_frozen);
        !earlier.may_be_poison & (thaws | !((changed | self.poison) & !earlier.loose).is_zero())
    }
}

pub(crate) fn departs<'t>(earlier: &[Lane<'t>], later: &[Lane<'t>]) -> Term<'t> {
    let terms = earlier[0].bits.terms;
    let is_alike = earlier.iter().map(|it| it.width()).eq(later.iter().map(|it| it.width()));
    if is_alike {
        terms.any(later.iter().zip(earlier).map(|(new, &old)| new.departs_from(old)))
    } else {
        terms.truth(true)
    }
}
