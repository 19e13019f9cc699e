//! Metadata. Tuples of integers are read, and every other node is stepped over.

use super::lexer::{Kind, UNNUMBERED};
use super::parser::Parser;
use crate::Result;
use crate::syntax::ir::{Constant, Range, Scalar, Type};

/// The meanings that a tuple of integers can have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbers<'a> {
    /// The tuple read as `!range`, with the type of its bounds.
    pub range: Option<(Scalar, &'a Range)>,
    /// The tuple read as `!reqd_work_group_size`.
    pub triple: Option<[u32; 3]>,
    /// Where a node such as `!DILocation(...)` has its fields, for [`super::debug`] to read on demand.
    pub fields: Option<usize>,
}

impl<'a> Parser<'_, 'a> {
    /// `!0 = ...` gives its number and its node, and `!name = ...` nothing.
    pub(super) fn metadata_definition(&mut self) -> Result<Option<(u64, Numbers<'a>)>> {
        let number = self.token.number;
        self.expect(Kind::Metadata)?;
        self.expect(Kind::Equals)?;
        self.eat_word("distinct");
        let node = self.node()?;
        Ok((number != UNNUMBERED).then_some((number, node)))
    }

    /// `!kind NODE`.
    pub(super) fn attachment(&mut self) -> Result<(&'a str, Numbers<'a>)> {
        let kind = self.token.text();
        self.expect(Kind::Metadata)?;
        Ok((kind, self.node()?))
    }

    /// What follows the type `metadata` in an argument.
    pub(super) fn metadata_argument(&mut self) -> Result<()> {
        if self.at(Kind::Metadata) { self.node().map(drop) } else { self.operand().map(drop) }
    }

    fn node(&mut self) -> Result<Numbers<'a>> {
        let (offset, number, bare) = (self.token.start, self.token.number, self.token.bytes() == b"!");
        self.expect(Kind::Metadata)?;
        if number != UNNUMBERED {
            let node = self.module.symbols.metadata.get(&number).copied();
            return node.ok_or_else(|| self.error(offset, format!("`!{number}` is not defined")));
        }
        if !bare {
            let fields = Some(self.token.end);
            self.skip(Kind::OpenParen)?;
            return Ok(Numbers { fields, ..Numbers::default() });
        }
        if !self.eat(Kind::String) {
            let start = self.token.clone();
            if let Some(numbers) = self.integer_tuple()? {
                return Ok(numbers);
            }
            self.token = start;
            self.skip(Kind::OpenBrace)?;
        }
        Ok(Numbers::default())
    }

    /// Reads a tuple of integers, and stops early if it holds anything else.
    fn integer_tuple(&mut self) -> Result<Option<Numbers<'a>>> {
        let (mut values, mut widths) = (Vec::new(), Vec::new());
        let mut separator = Kind::OpenBrace;
        while self.eat(separator) {
            if !self.at(Kind::IntegerType) {
                return Ok(None);
            }
            let ty @ Type::Scalar(Scalar::Int(bits)) = self.ty()? else { return Ok(None) };
            if !self.at(Kind::Integer) && !matches!(self.word(), b"true" | b"false") {
                return Ok(None);
            }
            values.push(self.constant(ty)?);
            widths.push(bits);
            separator = Kind::Comma;
        }
        let Some(&bits) = widths.first() else { return Ok(None) };
        self.expect(Kind::CloseBrace)?;
        let range = self.hull(bits, &values).filter(|_| widths.iter().all(|&width| width == bits));
        let triple = match values[..] {
            [Constant::Bits(x), Constant::Bits(y), Constant::Bits(z)] => {
                Some([x, y, z].map(|size| size as u32))
            }
            _ => None,
        };
        Ok(Some(Numbers { range: range.map(|range| (Scalar::Int(bits), range)), triple, fields: None }))
    }

    /// The smallest range that holds these pairs of bounds, unless it holds everything or nothing.
    pub(super) fn hull(&self, bits: u32, bounds: &[Constant]) -> Option<&'a Range> {
        let mask = u128::MAX >> 128u32.checked_sub(bits)?;
        let value = |bound: &Constant| match *bound {
            Constant::Bits(low) => Some(u128::from(low)),
            Constant::WideBits(&[low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            _ => None,
        };
        let bounds: Vec<u128> = bounds.iter().map(value).collect::<Option<_>>()?;
        let (pairs, []) = bounds.as_chunks::<2>() else { return None };
        // The pairs go round the circle of values in order, so the hull leaves out the widest gap.
        let neighbours = pairs.iter().zip(pairs.iter().cycle().skip(1));
        let gaps = neighbours.map(|(&[_, end], &[start, _])| Range { start, end });
        let hull = gaps.max_by_key(|hull| hull.start.wrapping_sub(hull.end) & mask)?;
        (hull.start != hull.end).then(|| &*self.arena.alloc(hull))
    }
}
