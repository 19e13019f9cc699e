//! The transfer functions, for users of the library.

use super::transfer::{self, Amount};
use super::{Known, KnownBits, Precision, sharp};
use crate::dag::{Flags, Opcode, Predicate};
use crate::support::bits::{limbs, with_word};

/// The transfer functions: the known bits of a result, from those of its operands.
///
/// In LLVM's precision each gives the answer of `llvm::KnownBits`, or of the DAG where that class
/// has none. Operands that give poison or undefined behaviour do not count, so if there are no
/// others the answer means nothing.
///
/// ```
/// use bitdag::dag::Flags;
/// use bitdag::known_bits::{KnownBits, Transfer};
///
/// let (a, b): (KnownBits, KnownBits) = ("0???".parse()?, "0011".parse()?);
/// assert_eq!(Transfer::LLVM.add(&a, &b).to_string(), "????");
/// assert_eq!(Transfer::LLVM.with_flags(Flags::NSW).add(&a, &b).to_string(), "0???");
///
/// // 16 or 17, divided by 3.
/// let (a, b): (KnownBits, KnownBits) = ("1000?".parse()?, "00011".parse()?);
/// assert_eq!(Transfer::LLVM.udiv(&a, &b).to_string(), "00???");
/// assert_eq!(Transfer::BEST.udiv(&a, &b).to_string(), "00101");
/// # Ok::<(), bitdag::Error>(())
/// ```
///
/// # Panics
/// The operands of one call must have one width, except for the amount of a shift or a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transfer {
    precision: Precision,
    flags: Flags,
}

/// Defines a method that forwards to `$how`, with a doctest made of its example.
macro_rules! operations {
    ($how:ident $names:tt: $($(#[$doc:meta])* $name:ident = $opcode:ident, $example:tt => $result:literal;)*) => {
        $(operations!(@one $how $names $(#[$doc])* $name $opcode $example $result);)*
    };
    (@one $how:ident ($($operand:ident),*) $(#[$doc:meta])* $name:ident $opcode:ident ($($input:literal),*) $result:literal) => {
        $(#[$doc])*
        ///
        /// ```
        /// # use bitdag::known_bits::Transfer;
        #[doc = concat!("let known = Transfer::LLVM.", stringify!($name), "(", $("&\"", $input, "\".parse()?, ",)* ");")]
        #[doc = concat!("assert_eq!(known.to_string(), \"", $result, "\");")]
        /// # Ok::<(), bitdag::Error>(())
        /// ```
        #[track_caller]
        pub fn $name(self, $($operand: &KnownBits),*) -> KnownBits {
            self.$how(Opcode::$opcode, $($operand),*)
        }
    };
}

#[allow(clippy::should_implement_trait, reason = "the receiver is the setting, not an operand")]
impl Transfer {
    /// LLVM's precision, with no flags.
    pub const LLVM: Self = Self::new(Precision::Llvm);
    /// The best precision, with no flags.
    pub const BEST: Self = Self::new(Precision::Best);

    /// The functions of one precision, with no flags.
    pub const fn new(precision: Precision) -> Self {
        Self { precision, flags: Flags::empty() }
    }

    /// Assumes the promises in `flags`, for the operations that can make them.
    #[must_use]
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    operations! { binary(a, b):
        /// `a + b`. It reads `nuw` and `nsw`.
        add = Add, ("00?0", "0001") => "00?1";
        /// `a - b`. It reads `nuw` and `nsw`.
        sub = Sub, ("01?1", "0001") => "01?0";
        /// The low half of the product. The best precision reads `nuw` and `nsw`.
        mul = Mul, ("???0", "???0") => "??00";
        /// The high half of the unsigned product.
        mulhu = MulHU, ("????", "00??") => "00??";
        /// The high half of the signed product.
        mulhs = MulHS, ("0???", "0???") => "00??";
        /// The unsigned quotient. It reads `exact`.
        udiv = UDiv, ("????", "01??") => "00??";
        /// The signed quotient. It reads `exact`.
        sdiv = SDiv, ("10??", "110?") => "00??";
        /// The unsigned remainder.
        urem = URem, ("???1", "0100") => "00?1";
        /// The signed remainder.
        srem = SRem, ("1??1", "0100") => "11?1";
        /// `a & b`.
        and = And, ("01??", "??01") => "0?0?";
        /// `a | b`.
        or = Or, ("01??", "??01") => "?1?1";
        /// `a ^ b`.
        xor = Xor, ("01?1", "1101") => "10?0";
        /// The unsigned minimum.
        umin = UMin, ("????", "00??") => "00??";
        /// The unsigned maximum.
        umax = UMax, ("????", "11??") => "11??";
        /// The signed minimum.
        smin = SMin, ("????", "1???") => "1???";
        /// The signed maximum.
        smax = SMax, ("????", "0???") => "0???";
        /// The distance between two unsigned values.
        abdu = AbdU, ("0??0", "0??1") => "0??1";
        /// The distance between two signed values.
        abds = AbdS, ("1??0", "1??1") => "0??1";
        /// The unsigned sum, clamped.
        uadd_sat = UAddSat, ("11??", "????") => "11??";
        /// The unsigned difference, clamped.
        usub_sat = USubSat, ("00??", "????") => "00??";
        /// The signed sum, clamped.
        sadd_sat = SAddSat, ("01??", "01??") => "0111";
        /// The signed difference, clamped.
        ssub_sat = SSubSat, ("10??", "01??") => "1000";
    }

    operations! { shift(a, amount):
        /// `a << amount`. It reads `nuw` and `nsw`.
        shl = Shl, ("0001", "1?") => "??00";
        /// `a >> amount`, filled with zeros. It reads `exact`.
        lshr = Srl, ("????", "1?") => "00??";
        /// `a >> amount`, filled with the sign. It reads `exact`.
        ashr = Sra, ("1???", "1?") => "111?";
    }

    operations! { rotate(a, amount):
        /// `a` rotated left.
        rotl = Rotl, ("10??", "01") => "0??1";
        /// `a` rotated right.
        rotr = Rotr, ("10??", "01") => "?10?";
    }

    operations! { funnel(high, low, amount):
        /// The high half of `high` and `low` together, shifted left.
        fshl = Fshl, ("??01", "1???", "01") => "?011";
        /// The low half of `high` and `low` together, shifted right.
        fshr = Fshr, ("??01", "1???", "01") => "11??";
    }

    operations! { unary(a):
        /// The absolute value. That of the least integer is itself.
        abs = Abs, ("??10") => "0?10";
        /// The number of ones.
        ctpop = Ctpop, ("0???") => "00??";
        /// The number of leading zeros.
        ctlz = Ctlz, ("?1??") => "000?";
        /// The number of trailing zeros.
        cttz = Cttz, ("?1??") => "00??";
        /// The bits in reverse order.
        bitreverse = BitReverse, ("01??") => "??10";
        /// The bytes in reverse order. It panics unless the width is a whole number of bytes.
        bswap = Bswap, ("00000000????1111") => "????111100000000";
    }

    /// The result of a comparison, if it is the same for all values. Both precisions are exact.
    ///
    /// ```
    /// use bitdag::dag::Predicate;
    /// use bitdag::known_bits::Transfer;
    ///
    /// let (small, large) = ("00??".parse()?, "?1??".parse()?);
    /// assert_eq!(Transfer::LLVM.compare(Predicate::Ult, &small, &large), Some(true));
    /// assert_eq!(Transfer::LLVM.compare(Predicate::Slt, &small, &large), None);
    /// # Ok::<(), bitdag::Error>(())
    /// ```
    #[track_caller]
    pub fn compare(self, predicate: Predicate, a: &KnownBits, b: &KnownBits) -> Option<bool> {
        a.check_same_width(b);
        with_word!(a.width(), W => sharp::comparison::<W>(predicate, &a.get(), &b.get()))
    }

    /// Each operation gets a copy of LLVM's function for machine words, and they share the rest.
    #[track_caller]
    fn binary(self, opcode: Opcode, a: &KnownBits, b: &KnownBits) -> KnownBits {
        a.check_same_width(b);
        match (self.precision, a.width()) {
            (Precision::Llvm, ..=64) => {
                transfer::binary::<u64>(opcode, &a.get(), &b.get(), self.flags).into()
            }
            (Precision::Llvm, ..=128) => {
                transfer::binary::<u128>(opcode, &a.get(), &b.get(), self.flags).into()
            }
            _ => self.any_binary(opcode, a, b),
        }
    }

    fn any_binary(self, opcode: Opcode, a: &KnownBits, b: &KnownBits) -> KnownBits {
        with_word!(a.width(), W => match self.precision {
            Precision::Llvm => transfer::binary::<W>(opcode, &a.get(), &b.get(), self.flags).into(),
            Precision::Best => sharp::binary::<W>(opcode, &a.get(), &b.get(), self.flags).into(),
        })
    }

    #[inline]
    fn shift(self, opcode: Opcode, a: &KnownBits, amount: &KnownBits) -> KnownBits {
        with_word!(a.width(), W => transfer::shift::<W>(opcode, &a.get(), Amount::of_any(amount), self.flags).into())
    }

    fn rotate(self, opcode: Opcode, a: &KnownBits, amount: &KnownBits) -> KnownBits {
        self.funnel(if opcode == Opcode::Rotl { Opcode::Fshl } else { Opcode::Fshr }, a, a, amount)
    }

    #[track_caller]
    fn funnel(self, opcode: Opcode, high: &KnownBits, low: &KnownBits, amount: &KnownBits) -> KnownBits {
        high.check_same_width(low);
        let (width, is_left) = (high.width(), opcode == Opcode::Fshl);
        with_word!(width, W => KnownBits::from(if amount.is_constant() {
            let amount = limbs::remainder(amount.one_words(), width);
            transfer::funnel::<W>(&high.get(), &low.get(), if is_left { amount } else { width - amount })
        } else if self.precision == Precision::Best {
            sharp::funnel(&high.get(), &low.get(), Amount::of_any(amount), is_left)
        } else {
            Known::unknown(width)
        }))
    }

    #[track_caller]
    fn unary(self, opcode: Opcode, a: &KnownBits) -> KnownBits {
        assert!(
            opcode != Opcode::Bswap || a.width().is_multiple_of(8),
            "{} bits are not whole bytes",
            a.width()
        );
        with_word!(a.width(), W => match self.precision {
            Precision::Llvm => transfer::unary::<W>(opcode, &a.get()).into(),
            Precision::Best => sharp::unary::<W>(opcode, &a.get()).into(),
        })
    }
}
