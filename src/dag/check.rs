//! The way into a graph for nodes that nobody has vouched for.

use super::signature::Signature;
use super::{Attr, Dag, Flags, Opcode, Range, Type, Value};

/// Why a node cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// An operand names no result of this graph.
    #[error("{0} is not a value of this graph")]
    NoSuchValue(Value),
    /// The operands or the results are of the wrong number or types.
    #[error("{} takes {expected}, but here it takes ({}) and gives ({})", opcode.name(), list(operands), list(results))]
    #[non_exhaustive]
    Types {
        /// The operation.
        opcode: Opcode,
        /// What it takes, in words.
        expected: &'static str,
        /// The types of the operands that it was given.
        operands: Vec<Type>,
        /// The types that were asked of it.
        results: Vec<Type>,
    },
    /// The [`Attr`] is of the wrong kind, or does not fit the types.
    #[error("{} needs {expected}", opcode.name())]
    #[non_exhaustive]
    Attr {
        /// The operation.
        opcode: Opcode,
        /// What it needs, in words.
        expected: &'static str,
    },
}

fn list(types: &[Type]) -> String {
    const MOST_SHOWN: usize = 8;
    let shown: Vec<_> = types.iter().take(MOST_SHOWN).map(Type::to_string).collect();
    shown.join(", ") + if types.len() > MOST_SHOWN { ", ..." } else { "" }
}

impl Opcode {
    /// Whether it takes such operands and that attribute, and gives one result of type `ty`.
    pub(crate) fn takes(self, operands: &[Type], ty: Type, attr: Attr) -> bool {
        self.signature().fits(operands, ty, &[]).0 && self.holds().fits(attr, operands, ty).0
    }
}

impl<'a> Dag<'a> {
    /// Builds any node, as LLVM's `getNode` does: a trivial one is folded, and equal ones are shared.
    /// It returns the first result.
    ///
    /// ```
    /// use bitdag::dag::{Attr, BuildError, Dag, Flags, I32, I64, Opcode, Reg};
    ///
    /// let arena = bitdag::dag::Arena::new();
    /// let mut dag = Dag::new(&arena);
    /// let x = dag.copy_from_reg(dag.entry(), Reg(0), I32);
    /// let (zero, wide) = (dag.constant(0, I32), dag.constant(1, I64));
    ///
    /// assert_eq!(dag.node(Opcode::Add, &[I32], &[x, zero], Attr::None, Flags::NUW), Ok(x));
    /// let mismatch = dag.node(Opcode::Add, &[I32], &[x, wide], Attr::None, Flags::empty());
    /// assert!(matches!(mismatch, Err(BuildError::Types { .. })));
    /// ```
    ///
    /// # Errors
    /// If the operands, the types or `attr` are not those that the [`Opcode`] takes.
    #[inline]
    pub fn node(
        &mut self,
        opcode: Opcode,
        types: &[Type],
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Result<Value, BuildError> {
        self.check(opcode, types, operands, attr)?;
        Ok(match *types {
            _ if opcode == Opcode::EntryToken => self.entry(),
            [ty] => self.get(opcode, ty, operands, attr, flags),
            _ => self.make(opcode, types, operands, attr, flags),
        })
    }

    /// The node of `value` again, with the promise that it lies in `range`: LLVM's `!range`.
    /// On an extending load, the range is that of the value in memory.
    ///
    /// # Errors
    /// If `value` is not the first result of its node, or not an integer of at most 128 bits.
    pub fn in_range(&mut self, value: Value, range: Range) -> Result<Value, BuildError> {
        let ty = self.checked_ty(value)?;
        let width = self[value].memory().map_or(ty, |memory| memory.ty).lane_bits();
        if value.result == 0 && ty.is_int() && width <= 128 {
            return Ok(self.with_range(value, range));
        }
        let expected = "an integer of at most 128 bits as its first result, to have a range";
        Err(BuildError::Attr { opcode: self[value].opcode, expected })
    }

    #[inline]
    pub(crate) fn checked_ty(&self, value: Value) -> Result<Type, BuildError> {
        let node = self.nodes.get(value.node.index()).filter(|_| self.owns(value.node));
        node.and_then(|node| node.types.get(value.result as usize).copied())
            .ok_or(BuildError::NoSuchValue(value))
    }

    /// Whether [`Self::get`] and [`Self::make`] may be given this node.
    pub(crate) fn check(
        &self,
        opcode: Opcode,
        results: &[Type],
        operands: &[Value],
        attr: Attr,
    ) -> Result<(), BuildError> {
        let mut types = smallvec::SmallVec::<[Type; 4]>::new();
        for &operand in operands {
            types.push(self.checked_ty(operand)?);
        }
        let signature = match attr {
            Attr::Operation(inner) if opcode.signature() == Signature::Wrapper => inner.signature(),
            _ => opcode.signature(),
        };
        // The crate itself may move a vector of wide lanes as more words than that.
        let most_lanes = if self.is_trusted { u32::MAX } else { Type::MAX_LANES };
        let is_possible = |ty: &Type| (ty.bits() > 0 || !ty.is_int()) && ty.lanes() <= most_lanes;
        let (fits, expected) = match results {
            [first, ..] if results.iter().all(is_possible) => signature.fits(&types, *first, &results[1..]),
            _ => (false, "at least one result, and none of an impossible type"),
        };
        if !fits {
            let (operands, results) = (types.to_vec(), results.to_vec());
            return Err(BuildError::Types { opcode, expected, operands, results });
        }
        match opcode.holds().fits(attr, &types, results[0]) {
            (true, _) => Ok(()),
            (false, expected) => Err(BuildError::Attr { opcode, expected }),
        }
    }
}
