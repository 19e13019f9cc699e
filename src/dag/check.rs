//! The way into a graph for nodes that nobody has vouched for.

use super::{Attr, CHAIN, Dag, Flags, I32, Opcode, Range, Type, Value};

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

impl<'a> Dag<'a> {
    /// Builds any node, as LLVM's `getNode` does: a trivial one is folded, and equal ones are shared.
    /// It returns the first result.
    ///
    /// ```
    /// use bitdag::dag::{Attr, BuildError, Dag, Flags, I32, I64, Opcode, Reg};
    ///
    /// let arena = bumpalo::Bump::new();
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
    fn checked_ty(&self, value: Value) -> Result<Type, BuildError> {
        let node = self.nodes.get(value.node.index());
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
        let is_possible = |ty: &Type| (ty.bits() > 0 || !ty.is_int()) && ty.lanes() <= Type::MAX_LANES;
        let (fits, expected) = match results {
            [first, ..] if results.iter().all(is_possible) => {
                signature(opcode, &types, *first, &results[1..])
            }
            _ => (false, "at least one result, and none of an impossible type"),
        };
        if !fits {
            return Err(BuildError::Types {
                opcode,
                expected,
                operands: types.to_vec(),
                results: results.to_vec(),
            });
        }
        match attribute(opcode, attr, &types, results[0]) {
            (true, _) => Ok(()),
            (false, expected) => Err(BuildError::Attr { opcode, expected }),
        }
    }
}

/// Whether the opcode takes `operands` and gives `ty` and `more`; and what it takes, in words.
fn signature(opcode: Opcode, operands: &[Type], ty: Type, more: &[Type]) -> (bool, &'static str) {
    use Opcode::*;
    let is_chain = |ty: &Type| *ty == CHAIN;
    let has_bits = |ty: &Type| ty.bits() > 0;
    match (opcode, operands) {
        (Opaque, _) => (true, ""),
        (CopyFromReg, _) => {
            (operands == [CHAIN] && more == [CHAIN], "a chain, and gives a value and a chain")
        }
        (Load, _) => (
            matches!(operands, [CHAIN, address] if address.is_int()) && has_bits(&ty) && more == [CHAIN],
            "a chain and an address, and gives a value and a chain",
        ),
        _ if !more.is_empty() => (false, "operands for just one result"),
        (EntryToken, _) => (operands.is_empty() && ty == CHAIN, "nothing, and gives a chain"),
        (TokenFactor, _) => (operands.iter().all(is_chain) && ty == CHAIN, "chains, and gives one"),
        (CopyToReg | BrCond, _) => {
            (matches!(operands, [CHAIN, _]) && ty == CHAIN, "a chain and a value, and gives a chain")
        }
        (Store, _) => (
            matches!(operands, [CHAIN, value, address] if has_bits(value) && address.is_int()) && ty == CHAIN,
            "a chain, a value and an address, and gives a chain",
        ),
        (Br | Switch | Return, _) => {
            (matches!(operands, [CHAIN, ..]) && ty == CHAIN, "a chain first, and gives one")
        }
        (Undef | Poison, _) => (operands.is_empty(), "no operands"),
        _ if !has_bits(&ty) || !operands.iter().all(has_bits) => {
            (false, "and gives only values that have bits")
        }
        _ => value_signature(opcode, operands, ty),
    }
}

/// The same for an operation from values to one value.
fn value_signature(opcode: Opcode, operands: &[Type], ty: Type) -> (bool, &'static str) {
    use Opcode::*;
    let alike =
        |count| operands.len() == count && ty.is_int() && operands.iter().all(|&operand| operand == ty);
    let is_scalar_int = |ty: &Type| ty.is_int() && !ty.is_vector();
    // An integer with the result's lanes, of any width.
    let is_shaped =
        |other: &Type| other.is_int() && ty.is_int() && ty.with_element(other.element()) == *other;
    // An integer lane may be held in a wider scalar.
    let holds_lane = |scalar: &Type, vector: Type| {
        *scalar == vector.element()
            || is_scalar_int(scalar) && vector.is_int() && scalar.bits() > vector.lane_bits()
    };
    let total = |size: fn(Type) -> u32| operands.iter().map(|&operand| u64::from(size(operand))).sum::<u64>();
    match opcode {
        Constant | FrameIndex => {
            (operands.is_empty() && is_scalar_int(&ty), "no operands, and gives an integer")
        }
        ConstantFP => {
            (operands.is_empty() && !ty.is_int() && !ty.is_vector(), "no operands, and gives a float")
        }
        WorkItemIdX | WorkItemIdY | WorkItemIdZ => {
            (operands.is_empty() && ty == I32, "no operands, and gives i32")
        }
        AssertZext | AssertSext | AssertAlign | SignExtendInReg | Abs | Ctpop | Ctlz | Cttz | BitReverse => {
            (alike(1), "one integer of the result's type")
        }
        Bswap => {
            (alike(1) && ty.lane_bits().is_multiple_of(8), "one integer of the result's type, in whole bytes")
        }
        Freeze => (operands == [ty], "one value of the result's type"),
        Shl | Srl | Sra | Rotl | Rotr => (
            matches!(operands, [a, amount] if *a == ty && is_shaped(amount)),
            "an integer of the result's type and an amount with as many lanes",
        ),
        Fshl | Fshr => (
            matches!(operands, [a, b, amount] if *a == ty && *b == ty && is_shaped(amount)),
            "two integers of the result's type and an amount with as many lanes",
        ),
        SetCC => (
            matches!(operands, [a, b] if a == b && is_shaped(a)),
            "two integers of one type, with the result's lanes",
        ),
        Select => (
            matches!(operands, [test, a, b] if *a == ty && *b == ty && test.is_int()
                && (!test.is_vector() || ty.with_element(test.element()) == *test)),
            "a condition and two values of the result's type",
        ),
        Truncate => (
            matches!(operands, [a] if is_shaped(a) && a.bits() >= ty.bits()),
            "one integer no narrower than the result",
        ),
        ZeroExtend | SignExtend | AnyExtend => (
            matches!(operands, [a] if is_shaped(a) && a.bits() <= ty.bits()),
            "one integer no wider than the result",
        ),
        BuildPair => (
            matches!(operands, [a, b] if a == b) && total(Type::bits) == u64::from(ty.bits()),
            "two halves of the result",
        ),
        Bitcast => (matches!(operands, [a] if a.bits() == ty.bits()), "one value as wide as the result"),
        Slice => (operands.len() == 1, "one value"),
        Join => (total(Type::bits) == u64::from(ty.bits()), "values that are together as wide as the result"),
        BuildVector => (
            ty.is_vector()
                && operands.len() == ty.lanes() as usize
                && operands.iter().all(|lane| holds_lane(lane, ty)),
            "a scalar for each lane of the result",
        ),
        ExtractElement => (
            matches!(operands, [vector, index] if vector.is_vector() && holds_lane(&ty, *vector) && is_scalar_int(index)),
            "a vector of the result's type and an index",
        ),
        InsertElement => (
            matches!(operands, [vector, lane, index] if *vector == ty && ty.is_vector() && holds_lane(lane, ty) && is_scalar_int(index)),
            "a vector of the result's type, a lane and an index",
        ),
        ConcatVectors => (
            ty.is_vector()
                && total(Type::lanes) == u64::from(ty.lanes())
                && operands
                    .iter()
                    .all(|&part| part == operands[0] && part.is_vector() && part.element() == ty.element()),
            "vectors of one type that together make the result",
        ),
        VectorShuffle => (
            matches!(operands, [a, b] if a == b && a.is_vector() && ty.is_vector() && a.element() == ty.element()),
            "two vectors of one type, with the result's element",
        ),
        BfeU32 | BfeI32 => (
            matches!(operands, [a, offset, size] if *a == ty && is_scalar_int(offset) && is_scalar_int(size))
                && ty.is_word()
                && matches!(ty.bits(), 32 | 64),
            "an i32 or i64 of the result's type, an offset and a width",
        ),
        MulU24 | MulI24 => {
            (operands == [I32; 2] && ty.is_word() && ty.bits() >= 32, "two i32, and gives i32 or i64")
        }
        MulHiU24 | MulHiI24 | MbcntLo | MbcntHi => (ty == I32 && alike(2), "two i32, and gives i32"),
        MadU24 | MadI24 | Perm => (ty == I32 && alike(3), "three i32, and gives i32"),
        UMin3 | UMax3 | UMed3 | SMin3 | SMax3 | SMed3 => {
            (ty.is_word() && alike(3), "three scalars of the result's type")
        }
        OneOf => (
            !operands.is_empty() && operands.iter().all(|&operand| operand == ty),
            "values of the result's type",
        ),
        _ => (alike(2), "two integers of the result's type"),
    }
}

/// Whether `attr` suits a node whose types are right; and what it needs, in words.
fn attribute(opcode: Opcode, attr: Attr, operands: &[Type], ty: Type) -> (bool, &'static str) {
    use Opcode::*;
    let width = ty.lane_bits();
    let number = if let Attr::Int(number) = attr { Some(number) } else { None };
    match opcode {
        Constant | ConstantFP => {
            let fits = match attr {
                Attr::Int(bits) => width <= 64 && bits <= ty.mask(),
                Attr::Wide(words @ [_, .., top]) => {
                    words.len() == width.div_ceil(64) as usize
                        && top.leading_zeros() >= width.next_multiple_of(64) - width
                }
                _ => false,
            };
            (fits, "a value of its width")
        }
        FrameIndex => (matches!(attr, Attr::Slot(_)), "a stack slot"),
        CopyFromReg | CopyToReg => (matches!(attr, Attr::Reg(_)), "a register"),
        AssertZext | AssertSext | SignExtendInReg => (
            matches!(attr, Attr::From(from) if (1..=width).contains(&from)),
            "a type to extend from, no wider than its own",
        ),
        AssertAlign => (number.is_some_and(u64::is_power_of_two), "an alignment that is a power of two"),
        SetCC => (matches!(attr, Attr::Predicate(_)), "a comparison"),
        VectorShuffle => {
            let is_lane = |&lane: &i32| i64::from(lane) < 2 * i64::from(operands[0].lanes());
            let fits = matches!(attr, Attr::Mask(mask) if mask.len() == ty.lanes() as usize && mask.iter().all(is_lane));
            (fits, "a mask that picks a lane of the operands for each of its own")
        }
        Slice => (
            number.is_some_and(|offset| offset.saturating_add(ty.bits().into()) <= operands[0].bits().into()),
            "an offset that leaves the result within the operand",
        ),
        Load => {
            let fits = |held: Type| (1..=ty.bits()).contains(&held.bits()) && held.lanes() == ty.lanes();
            (
                matches!(attr, Attr::Memory(memory) if fits(memory.ty)),
                "a memory operand no wider than its result",
            )
        }
        Store => (matches!(attr, Attr::Memory(_)), "a memory operand"),
        MbcntLo | MbcntHi => (matches!(number, Some(32 | 64)), "a wave size of 32 or 64"),
        WorkItemIdX | WorkItemIdY | WorkItemIdZ => (number.is_some(), "its largest value"),
        OneOf | Opaque => (matches!(attr, Attr::Name(_)), "a name"),
        _ => (attr == Attr::None, "no attribute"),
    }
}
