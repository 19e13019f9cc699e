//! The "simple" value types: those that LLVM 22 enumerates, and the only ones that can be legal.

use std::fmt;
use std::sync::LazyLock;

use hashbrown::HashMap;
use serde::Deserialize;

use crate::dag::{I1, I8, I16, I32, I64, Kind, Type};

const BF16: Type = Type::scalar(Kind::BFloat, 16);
pub(crate) const F16: Type = Type::scalar(Kind::Float, 16);
pub(crate) const F32: Type = Type::scalar(Kind::Float, 32);
pub(crate) const F64: Type = Type::scalar(Kind::Float, 64);
pub(crate) const F80: Type = Type::scalar(Kind::Float, 80);
const F128: Type = Type::scalar(Kind::Float, 128);
const I2: Type = Type::int(2);
const I4: Type = Type::int(4);
pub(crate) const I128: Type = Type::int(128);

/// Narrowest first.
pub(crate) const INTEGERS: [Type; 10] = [I1, I2, I4, I8, I16, I32, I64, I128, Type::int(256), Type::int(512)];

/// The lengths, shortest first, at which a vector of `element` is simple.
pub(crate) fn lengths(element: Type) -> &'static [u32] {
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

pub(crate) fn is_simple_vector(ty: Type) -> bool {
    lengths(ty.element()).contains(&ty.lanes())
}

/// A simple type. No DAG value is a `ppcf128`, so [`Type`] has no place for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum SimpleType {
    Plain(Type),
    PpcF128,
}

impl SimpleType {
    /// In LLVM's order.
    pub fn all() -> Vec<Self> {
        let scalars = INTEGERS.into_iter().chain([BF16, F16, F32, F64, F80, F128]);
        let elements = INTEGERS.into_iter().chain([F16, BF16, F32, F64]);
        let vectors =
            elements.flat_map(|element| lengths(element).iter().map(move |&lanes| element.vector(lanes)));
        scalars.map(Self::Plain).chain([Self::PpcF128]).chain(vectors.map(Self::Plain)).collect()
    }
}

impl TryFrom<String> for SimpleType {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        static BY_NAME: LazyLock<HashMap<String, SimpleType>> =
            LazyLock::new(|| SimpleType::all().into_iter().map(|ty| (ty.to_string(), ty)).collect());
        BY_NAME.get(&name).copied().ok_or_else(|| format!("unknown type `{name}`"))
    }
}

impl fmt::Display for SimpleType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(ty) => ty.fmt(f),
            Self::PpcF128 => f.write_str("ppcf128"),
        }
    }
}
