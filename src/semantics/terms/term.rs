//! Terms of SMT-LIB's bit-vector logic, of at most 128 bits. One bit serves as a truth value.
//!
//! Equal terms are shared and sums keep their constant outermost, so most folded offsets are proved without a solver.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::float::Float;
use crate::known_bits::Known64;
use crate::support::bits::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u128),
    /// A variable, by its index in [`Table::names`].
    Variable(u32),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    Shl,
    Lshr,
    Ashr,
    /// The high part, then the low one.
    Concat,
    /// The operand's bits from this one up.
    Extract(u32),
    SignExtend,
    Equal,
    Ult,
    Ite,
    /// An operation on floats. It can be computed, and cannot be given to a solver.
    Float(Float),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Definition {
    pub op: Op,
    pub width: u32,
    /// Indices of earlier terms.
    pub operands: SmallVec<[u32; 3]>,
}

#[derive(Default)]
pub(crate) struct Table {
    pub definitions: Vec<Definition>,
    /// What each variable stands for.
    pub names: Vec<String>,
    /// The value of each term when all variables are zero.
    at_zero: Vec<u128>,
    shared: HashMap<Definition, u32>,
}

#[derive(Default)]
pub(crate) struct Terms(pub RefCell<Table>);

#[derive(Clone, Copy)]
pub(crate) struct Term<'t> {
    pub terms: &'t Terms,
    pub index: u32,
}

impl Table {
    /// The value of a term as SMT-LIB defines it, given the values of its operands. A variable is zero.
    #[inline]
    pub fn compute(&self, definition: &Definition, value: impl Fn(u32) -> u128) -> u128 {
        let Definition { op, width, ref operands } = *definition;
        let (a, b, c) = match **operands {
            [] => (0, 0, 0),
            [a] => (value(a), 0, 0),
            [a, b] => (value(a), value(b), 0),
            [a, b, c, ..] => (value(a), value(b), value(c)),
        };
        let width_of = |place: usize| self.definitions[operands[place] as usize].width;
        let amount = b.min(128) as u32;
        let bits = match op {
            Op::Constant(bits) => bits,
            Op::Variable(_) => 0,
            Op::Not => !a,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            Op::URem => a.checked_rem(b).unwrap_or(a),
            Op::Shl => a.unbounded_shl(amount),
            Op::Lshr => a.unbounded_shr(amount),
            Op::Ashr => (a.sext_from(width, 128) as i128).unbounded_shr(amount) as u128,
            Op::Concat => a << width_of(1) | b,
            Op::Extract(start) => a >> start,
            Op::SignExtend => a.sext_from(width_of(0), 128),
            Op::Equal => (a == b).into(),
            Op::Ult => (a < b).into(),
            Op::Ite => [c, b][a as usize],
            Op::Float(operation) => operation.compute([a, b, c], width_of(0), width),
        };
        bits & u128::all_ones(width)
    }
}

impl Terms {
    pub fn constant(&self, bits: impl Into<i128>, width: u32) -> Term<'_> {
        self.unsigned(bits.into() as u128, width)
    }

    pub fn unsigned(&self, bits: u128, width: u32) -> Term<'_> {
        self.make(Op::Constant(bits & u128::all_ones(width)), width, &[])
    }

    pub fn truth(&self, holds: bool) -> Term<'_> {
        self.constant(holds, 1)
    }

    pub fn variable(&self, width: u32, name: String) -> Term<'_> {
        let number = self.0.borrow().names.len() as u32;
        self.0.borrow_mut().names.push(name);
        self.make(Op::Variable(number), width, &[])
    }

    pub fn float<'t>(&'t self, operation: Float, operands: &[Term], width: u32) -> Term<'t> {
        self.make(Op::Float(operation), width, operands)
    }

    pub fn all<'t>(&'t self, terms: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        terms.into_iter().fold(self.truth(true), Term::bitand)
    }

    pub fn any<'t>(&'t self, terms: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        terms.into_iter().fold(self.truth(false), Term::bitor)
    }

    /// The indices of `roots` and of all the terms below them, operands first. The walk leaves out a term for which
    /// `is_known` holds, and does not go below it.
    pub fn cone(&self, roots: impl IntoIterator<Item = u32>, is_known: impl Fn(u32) -> bool) -> Vec<u32> {
        self.cone_with(roots, is_known, |_| &[])
    }

    /// As [`Self::cone`], where `more_operands` gives further terms that lie below a term.
    pub fn cone_with<'m>(
        &self,
        roots: impl IntoIterator<Item = u32>,
        is_known: impl Fn(u32) -> bool,
        more_operands: impl Fn(u32) -> &'m [u32],
    ) -> Vec<u32> {
        let (table, mut waiting, mut seen) = (self.0.borrow(), Vec::from_iter(roots), HashSet::new());
        while let Some(index) = waiting.pop() {
            if !is_known(index) && seen.insert(index) {
                waiting.extend(&table.definitions[index as usize].operands);
                waiting.extend(more_operands(index));
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    fn make<'t>(&'t self, op: Op, width: u32, operands: &[Term]) -> Term<'t> {
        let is_constant =
            !operands.is_empty() && operands.iter().all(|operand| operand.as_constant().is_some());
        let mut definition = Definition { op, width, operands: operands.iter().map(|it| it.index).collect() };
        let table = &mut *self.0.borrow_mut();
        let at_zero = table.compute(&definition, |index| table.at_zero[index as usize]);
        if is_constant {
            definition = Definition { op: Op::Constant(at_zero), width, operands: SmallVec::new() };
        }
        let index = *table.shared.entry(definition).or_insert_with_key(|definition| {
            table.definitions.push(definition.clone());
            table.at_zero.push(at_zero);
            table.at_zero.len() as u32 - 1
        });
        Term { terms: self, index }
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Term<'_> {
    pub fn width(self) -> u32 {
        self.terms.0.borrow().definitions[self.index as usize].width
    }

    pub fn op(self) -> Op {
        self.terms.0.borrow().definitions[self.index as usize].op
    }

    fn operand(self, place: usize) -> Self {
        Self { index: self.terms.0.borrow().definitions[self.index as usize].operands[place], ..self }
    }

    pub fn as_constant(self) -> Option<u128> {
        if let Op::Constant(bits) = self.op() { Some(bits) } else { None }
    }

    pub fn is_variable(self) -> bool {
        matches!(self.op(), Op::Variable(_))
    }

    /// The indices of the truth values of which this one is the conjunction, in the order in which they were made.
    pub fn conjuncts(self) -> Vec<u32> {
        let (table, mut waiting, mut seen) = (self.terms.0.borrow(), vec![self.index], HashSet::new());
        let mut found = Vec::new();
        while let Some(index) = waiting.pop() {
            match &table.definitions[index as usize] {
                _ if !seen.insert(index) => {}
                Definition { op: Op::And, operands, .. } => waiting.extend(operands),
                _ => found.push(index),
            }
        }
        found.sort_unstable();
        found
    }

    /// The same term of other variables, unless it is made of more than `most` terms. `renamed` holds the new terms by the
    /// old ones, and gains those that it lacks.
    pub fn with_other_variables(
        self,
        renamed: &mut HashMap<u32, Self>,
        name: &str,
        most: usize,
    ) -> Option<Self> {
        let parts = self.terms.cone([self.index], |index| renamed.contains_key(&index));
        for part in Some(parts).filter(|it| it.len() <= most)?.into_iter().map(|index| Self { index, ..self })
        {
            let new = match part.is_variable() {
                true => self.terms.variable(part.width(), name.to_owned()),
                false => part.with_operands(|operand| renamed[&operand.index]),
            };
            renamed.insert(part.index, new);
        }
        Some(renamed[&self.index])
    }

    /// The high and the low part, if it is made of two.
    pub fn as_halves(self) -> Option<(Self, Self)> {
        (self.op() == Op::Concat).then(|| (self.operand(0), self.operand(1)))
    }

    /// The term that it is a part of, and the place of its lowest bit there.
    pub fn as_field(self) -> Option<(Self, u32)> {
        if let Op::Extract(start) = self.op() { Some((self.operand(0), start)) } else { None }
    }

    /// Its value when every variable is zero.
    pub fn at_zero(self) -> u128 {
        self.terms.0.borrow().at_zero[self.index as usize]
    }

    /// A constant of the same width.
    pub fn like(self, bits: impl Into<i128>) -> Self {
        self.terms.constant(bits, self.width())
    }

    /// The least signed number of the same width.
    pub fn signed_min(self) -> Self {
        self.terms.unsigned(1 << (self.width() - 1), self.width())
    }

    /// Splits the term into a base and a constant that is added to it. Either may be zero.
    pub fn base_and_offset(self) -> (Self, Self) {
        match self.op() {
            Op::Constant(_) => (self.like(0), self),
            Op::Add if self.operand(1).as_constant().is_some() => (self.operand(0), self.operand(1)),
            _ => (self, self.like(0)),
        }
    }

    /// The same operation on other operands.
    pub fn with_operands(self, change: impl Fn(Self) -> Self) -> Self {
        let new = |place| change(self.operand(place));
        match self.op() {
            Op::Constant(_) | Op::Variable(_) => self,
            Op::Not => !new(0),
            Op::Extract(start) => new(0).field(start, self.width()),
            Op::SignExtend => new(0).sign_resized(self.width()),
            Op::Concat => new(0).above(new(1)),
            Op::Ite => new(0).choose(new(1), new(2)),
            Op::Float(operation) => {
                let count = self.terms.0.borrow().definitions[self.index as usize].operands.len();
                self.terms.float(operation, &Vec::from_iter((0..count).map(new)), self.width())
            }
            op => new(0).apply(op, new(1)),
        }
    }

    /// An operation on two terms of one width. One that commutes has its constant last.
    pub fn apply(self, op: Op, other: Self) -> Self {
        let commutes = matches!(op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Equal);
        let rank = |term: Self| (term.as_constant().is_some(), term.index);
        let (a, b) = if commutes && rank(other) < rank(self) { (other, self) } else { (self, other) };
        debug_assert_eq!(a.width(), b.width(), "{op:?}");
        let ones = u128::all_ones(a.width());
        match (op, b.as_constant()) {
            (Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Shl | Op::Lshr | Op::Ashr, Some(0))
            | (Op::Mul, Some(1)) => a,
            (Op::And | Op::Mul, Some(0)) => b,
            (Op::And, Some(bits)) if bits == ones => a,
            (Op::Or, Some(bits)) if bits == ones => b,
            (Op::And | Op::Or, _) if a == b => a,
            // Where the two arms of a branch join, the condition of the path is again that before the branch.
            (Op::Or, _) if let Some(both) = a.either_way(b) => both,
            (Op::Equal, _) if a.base_and_offset().0 == b.base_and_offset().0 => a.terms.truth(a == b),
            (Op::Equal, Some(0)) if a.width() == 1 => !a,
            (Op::Equal, Some(0)) if a.op() == Op::SignExtend => a.operand(0).is_zero(),
            (Op::Ult, Some(0)) => a.terms.truth(false),
            (Op::Equal | Op::Ult, _) => a.terms.make(op, 1, &[a, b]),
            (Op::Mul, Some(bits)) if bits.is_power_of_two() => a.apply(Op::Shl, a.like(bits.ilog2())),
            _ => a.terms.make(op, a.width(), &[a, b]),
        }
    }

    /// `p`, if this is `p & c` and the other `p & !c`.
    fn either_way(self, other: Self) -> Option<Self> {
        let are_opposite =
            |a: Self, b: Self| [(a, b), (b, a)].iter().any(|&(a, b)| a.op() == Op::Not && a.operand(0) == b);
        if are_opposite(self, other) {
            return Some(self.like(-1));
        }
        if (self.op(), other.op()) != (Op::And, Op::And) {
            return None;
        }
        let (shared, _) = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(|&(a, b)| {
            self.operand(a) == other.operand(b) && are_opposite(self.operand(1 - a), other.operand(1 - b))
        })?;
        Some(self.operand(shared))
    }

    /// `+`, `-`, or a product or left shift by a constant, with the operands' constants moved out.
    fn linear(self, op: Op, other: Self) -> Self {
        let ((a, c), (b, d)) = (self.base_and_offset(), other.base_and_offset());
        match op {
            Op::Add | Op::Sub => a.apply(op, b).apply(Op::Add, c.apply(op, d)),
            _ if other.as_constant().is_some() => a.apply(op, other).apply(Op::Add, c.apply(op, other)),
            _ => self.apply(op, other),
        }
    }

    pub fn shifted_left(self, amount: Self) -> Self {
        self.linear(Op::Shl, amount)
    }

    pub fn equals(self, other: Self) -> Self {
        self.apply(Op::Equal, other)
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.like(0))
    }

    pub fn is_below(self, other: Self) -> Self {
        self.apply(Op::Ult, other)
    }

    /// The signed comparison; [`Self::is_below`] is the unsigned one.
    pub fn is_less(self, other: Self) -> Self {
        let sign = self.signed_min();
        (self ^ sign).is_below(other ^ sign)
    }

    pub fn is_negative(self) -> Self {
        self.field(self.width() - 1, 1)
    }

    /// Whether it is at most `span` above `first`, with wrapping.
    pub fn is_within(self, first: u128, span: u128) -> Self {
        let constant = |bits| self.terms.unsigned(bits, self.width());
        !constant(span).is_below(self - constant(first))
    }

    /// Whether the term agrees with the bits that `known` knows.
    pub fn has(self, known: Known64) -> Self {
        (self & self.like(known.known_mask())).equals(self.like(known.one))
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match self.as_constant() {
            Some(1) => then,
            Some(_) => otherwise,
            None if then == otherwise => then,
            None => self.terms.make(Op::Ite, then.width(), &[self, then, otherwise]),
        }
    }

    pub fn field(self, start: u32, width: u32) -> Self {
        let low_width = || self.operand(1).width();
        match self.op() {
            _ if width == self.width() => self,
            Op::Extract(earlier) => self.operand(0).field(earlier + start, width),
            Op::Concat if start + width <= low_width() => self.operand(1).field(start, width),
            Op::Concat if start >= low_width() => self.operand(0).field(start - low_width(), width),
            _ => self.terms.make(Op::Extract(start), width, &[self]),
        }
    }

    /// These bits with `low` below them.
    pub fn above(self, low: Self) -> Self {
        let width = self.width() + low.width();
        match (self.op(), low.op()) {
            (Op::Extract(high_start), Op::Extract(start))
                if self.operand(0) == low.operand(0) && high_start == start + low.width() =>
            {
                low.operand(0).field(start, width)
            }
            _ => self.terms.make(Op::Concat, width, &[self, low]),
        }
    }

    /// Truncated, or extended with zeros.
    pub fn resized(self, width: u32) -> Self {
        match width.checked_sub(self.width()) {
            Some(more @ 1..) => self.terms.constant(0, more).above(self),
            _ => self.field(0, width),
        }
    }

    /// Truncated, or extended with its sign.
    pub fn sign_resized(self, width: u32) -> Self {
        if width > self.width() {
            self.terms.make(Op::SignExtend, width, &[self])
        } else {
            self.field(0, width)
        }
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        if self.op() == Op::Not { self.operand(0) } else { self.terms.make(Op::Not, self.width(), &[self]) }
    }
}

macro_rules! operators {
    ($($name:ident :: $method:ident is $how:ident $op:ident;)*) => {$(
        impl $name for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.$how(Op::$op, other)
            }
        }
    )*};
}

operators! {
    BitAnd::bitand is apply And;
    BitOr::bitor is apply Or;
    BitXor::bitxor is apply Xor;
    Add::add is linear Add;
    Sub::sub is linear Sub;
    Mul::mul is linear Mul;
}
