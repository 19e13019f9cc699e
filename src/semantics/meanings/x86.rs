//! X86's nodes.

use super::Meaning::Composite;
use super::Row;
use crate::dag::Opcode::Sub;

pub(super) const ROWS: &[Row] = &[(
    "X86ISD::SUB",
    Composite(|b| {
        let (operands, [_, flags]) = (b.operands::<2>()?, b.results()?);
        let difference = b.apply(Sub, &operands);
        Some(vec![b.unseen(difference), b.unknown(flags)])
    }),
)];
