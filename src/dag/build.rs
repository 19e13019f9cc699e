//! One-line builders for the common nodes.
//!
//! They check as [`Dag::node`] does, and panic where it would give an error.

use super::{
    Attr, BuildError, CHAIN, CONSTANT_32_BIT, Dag, Flags, I32, Kind, Memory, Opcode, Reg, Slot, Type, Value,
    is_per_lane,
};

/// Panics at the caller's line, which a closure in `unwrap_or_else` would not do.
#[track_caller]
fn or_panic<T>(built: Result<T, BuildError>) -> T {
    match built {
        Ok(built) => built,
        Err(error) => panic!("{error}"),
    }
}

/// Shorthands for [`Dag::node`].
///
/// # Panics
/// Each panics with the message of the [`BuildError`] that `node` would return,
/// as when the widths of two operands differ. The panic names the caller's line.
impl<'a> Dag<'a> {
    /// The low bits of `bits` as a constant, zero-extended if the type is wider than 64.
    /// A vector has it in every lane.
    #[track_caller]
    pub fn constant(&mut self, bits: u64, ty: Type) -> Value {
        if ty.is_word() {
            return self.make(Opcode::Constant, &[ty], &[], Attr::Int(bits & ty.mask()), Flags::empty());
        }
        self.wide_constant(&[bits], ty)
    }

    /// A constant of any width from its words, least significant first.
    #[track_caller]
    pub fn wide_constant(&mut self, words: &[u64], ty: Type) -> Value {
        assert!(ty.bits() > 0, "a constant cannot have the type {ty}");
        if ty.is_vector() {
            let lane = self.wide_constant(words, ty.element());
            return self.splat(lane, ty);
        }
        let word = |index: usize| {
            let bits = (ty.bits() - 64 * index as u32).min(64);
            words.get(index).map_or(0, |word| word & Type::int(bits).mask())
        };
        let attr = match ty.bits().div_ceil(64) {
            1 => Attr::Int(word(0)),
            len => Attr::Wide(self.arena.alloc_slice_fill_with(len as usize, word)),
        };
        let opcode = if ty.kind() == Kind::Int { Opcode::Constant } else { Opcode::ConstantFP };
        self.make(opcode, &[ty], &[], attr, Flags::empty())
    }

    pub(crate) fn splat(&mut self, lane: Value, ty: Type) -> Value {
        self.build_vector(ty, &vec![lane; ty.lanes() as usize])
    }

    #[track_caller]
    fn vetted(
        &mut self,
        opcode: Opcode,
        types: &[Type],
        operands: &[Value],
        attr: Attr<'a>,
        flags: Flags,
    ) -> Value {
        match *types {
            _ if !self.is_trusted => or_panic(self.node(opcode, types, operands, attr, flags)),
            [ty] if ty != CHAIN => self.get(opcode, ty, operands, attr, flags),
            _ => self.make(opcode, types, operands, attr, flags),
        }
    }

    /// The type of a value that the caller gives, which may be of another graph.
    #[track_caller]
    pub(crate) fn operand_ty(&self, value: Value) -> Type {
        if self.is_trusted { self.ty(value) } else { or_panic(self.checked_ty(value)) }
    }

    /// An undefined value.
    #[track_caller]
    pub fn undef(&mut self, ty: Type) -> Value {
        self.make(Opcode::Undef, &[ty], &[], Attr::None, Flags::empty())
    }

    /// The value in a register.
    #[track_caller]
    pub fn copy_from_reg(&mut self, chain: Value, reg: Reg, ty: Type) -> Value {
        self.vetted(Opcode::CopyFromReg, &[ty, CHAIN], &[chain], Attr::Reg(reg), Flags::empty())
    }

    /// The chain after writing a register.
    #[track_caller]
    pub fn copy_to_reg(&mut self, chain: Value, reg: Reg, value: Value) -> Value {
        self.vetted(Opcode::CopyToReg, &[CHAIN], &[chain, value], Attr::Reg(reg), Flags::empty())
    }

    /// `value`, known to be zero-extended from its low `from` bits.
    #[track_caller]
    pub fn assert_zext(&mut self, value: Value, from: u32) -> Value {
        self.vetted(Opcode::AssertZext, &[self.operand_ty(value)], &[value], Attr::From(from), Flags::empty())
    }

    /// `value`, known to be sign-extended from its low `from` bits.
    #[track_caller]
    pub fn assert_sext(&mut self, value: Value, from: u32) -> Value {
        self.vetted(Opcode::AssertSext, &[self.operand_ty(value)], &[value], Attr::From(from), Flags::empty())
    }

    /// `a + b`, which may wrap.
    #[track_caller]
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Opcode::Add, a, b, Flags::empty())
    }

    /// An operation on one value, such as an extension to `ty`.
    #[track_caller]
    pub fn unary(&mut self, opcode: Opcode, ty: Type, a: Value) -> Value {
        self.vetted(opcode, &[ty], &[a], Attr::None, Flags::empty())
    }

    /// An operation on two values, with the type of the first.
    #[track_caller]
    pub fn binary(&mut self, opcode: Opcode, a: Value, b: Value, flags: Flags) -> Value {
        self.vetted(opcode, &[self.operand_ty(a)], &[a, b], Attr::None, flags)
    }

    /// `yes` if `condition` holds, and else `no`.
    pub(crate) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.get(Opcode::Select, self.ty(yes), &[condition, yes, no], Attr::None, Flags::empty())
    }

    /// An integer truncated, or widened with `extension`, to `ty`.
    pub(crate) fn resize(&mut self, value: Value, ty: Type, extension: Opcode) -> Value {
        let opcode = if self.ty(value).lane_bits() > ty.lane_bits() { Opcode::Truncate } else { extension };
        if self.ty(value) == ty { value } else { self.unary(opcode, ty, value) }
    }

    pub(crate) fn frame_index(&mut self, slot: Slot) -> Value {
        self.make(Opcode::FrameIndex, &[I32], &[], Attr::Slot(slot), Flags::empty())
    }

    /// The value at `address`; the node's second result is the chain after the load.
    #[track_caller]
    pub fn load(&mut self, chain: Value, address: Value, ty: Type, memory: Memory) -> Value {
        let flags = match memory.space {
            CONSTANT_32_BIT => Flags::UNIFORM,
            space if is_per_lane(space) => Flags::VARIES,
            _ => Flags::empty(),
        };
        self.vetted(Opcode::Load, &[ty, CHAIN], &[chain, address], Attr::Memory(memory), flags)
    }

    /// The chain after storing `value` at `address`.
    #[track_caller]
    pub fn store(&mut self, chain: Value, value: Value, address: Value, memory: Memory) -> Value {
        self.vetted(Opcode::Store, &[CHAIN], &[chain, value, address], Attr::Memory(memory), Flags::empty())
    }

    /// The chain after all of `chains`.
    #[track_caller]
    pub fn token_factor(&mut self, chains: &[Value]) -> Value {
        match *chains {
            [] => self.entry(),
            [only] => only,
            _ => self.vetted(Opcode::TokenFactor, &[CHAIN], chains, Attr::None, Flags::empty()),
        }
    }
}
