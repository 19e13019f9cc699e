//! The "simple" value types: those that LLVM 22 enumerates, and the only ones that can be legal.

use crate::dag::{I1, I8, I16, I32, I64, Kind, Type};

pub(super) const BF16: Type = Type::scalar(Kind::BFloat, 16);
pub(super) const F16: Type = Type::scalar(Kind::Float, 16);
pub(super) const F32: Type = Type::scalar(Kind::Float, 32);
pub(super) const F64: Type = Type::scalar(Kind::Float, 64);
pub(super) const F80: Type = Type::scalar(Kind::Float, 80);
pub(super) const F128: Type = Type::scalar(Kind::Float, 128);
const I2: Type = Type::int(2);
const I4: Type = Type::int(4);
const I128: Type = Type::int(128);

/// Narrowest first.
pub(super) const INTEGERS: [Type; 10] = [I1, I2, I4, I8, I16, I32, I64, I128, Type::int(256), Type::int(512)];

/// All but `ppcf128`, which no DAG value has.
pub(super) const FLOATS: [Type; 6] = [BF16, F16, F32, F64, F80, F128];

/// The lengths, shortest first, at which a vector of `element` is simple.
pub(super) fn lengths(element: Type) -> &'static [u32] {
    match element {
        I1 => &[1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096],
        I2 => &[128, 256],
        I4 => &[64, 128],
        I8 => &[1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 512, 1024],
        I16 | F16 => &[1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 512, 4096],
        I32 => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096],
        I64 | F64 => &[1, 2, 3, 4, 8, 16, 32, 64, 128, 256],
        I128 => &[1],
        BF16 => &[1, 2, 3, 4, 8, 16, 32, 64, 128, 4096],
        F32 => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32, 64, 128, 256, 512, 1024, 2048],
        _ => &[],
    }
}

pub(super) fn is_simple_vector(ty: Type) -> bool {
    lengths(ty.element()).contains(&ty.lanes())
}

/// Every simple vector, in LLVM's order.
pub(super) fn vectors() -> impl Iterator<Item = Type> {
    let elements = INTEGERS.into_iter().chain([F16, BF16, F32, F64]);
    elements.flat_map(|element| lengths(element).iter().map(move |&lanes| element.vector(lanes)))
}
