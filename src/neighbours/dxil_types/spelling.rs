//! Constants as LLVM spells them. A constant GEP's text is its name, and its identity.

use super::gep;
use super::graph::space_of;
use crate::syntax::ir::{Constant, Flags, Instruction, Module, Operand, Scalar, Spelled, Type, Value};

pub fn expression(expression: &Instruction, module: &Module) -> String {
    let name = format!("{:?}", expression.opcode).to_lowercase();
    let has = |flag| expression.flags.contains(flag);
    let flags = [
        (has(Flags::INBOUNDS), " inbounds"),
        (has(Flags::NUSW) && !has(Flags::INBOUNDS), " nusw"),
        (has(Flags::NUW), " nuw"),
        (has(Flags::NSW), " nsw"),
    ];
    let flags: String = flags.into_iter().filter_map(|(set, word)| set.then_some(word)).collect();
    let operands = list(expression.operands, module);
    match (gep::source(expression), expression.operands) {
        (Some(source), _) => format!("{name}{flags} ({source}, {operands})"),
        (None, [_]) => format!("{name}{flags} ({operands} to {})", expression.ty),
        (None, _) => format!("{name}{flags} ({operands})"),
    }
}

fn list(operands: &[Operand], module: &Module) -> String {
    let typed = operands.iter().map(|operand| format!("{} {}", operand.ty, value(operand, module)));
    typed.collect::<Vec<_>>().join(", ")
}

/// A constant without its type.
pub fn value(operand: &Operand, module: &Module) -> String {
    let Value::Constant(constant) = operand.value else {
        unreachable!("a constant's operands are constants")
    };
    match (constant, operand.ty) {
        (Constant::Bits(bit), Type::Scalar(Scalar::Int(1))) => (bit == 1).to_string(),
        (Constant::Bits(_) | Constant::Zero, _) if let Some(number) = gep::signed(operand) => {
            number.to_string()
        }
        (Constant::Bits(bits), ty) => format!(
            "bitcast (i{} {bits} to {ty})",
            ty.scalar().map_or(0, |scalar| module.layout.scalar_bits(scalar))
        ),
        (Constant::WideBits(&[low, high]), Type::Scalar(Scalar::Int(bits))) => {
            (((u128::from(high) << 64 | u128::from(low)) << (128 - bits)) as i128 >> (128 - bits)).to_string()
        }
        (Constant::WideBits(words), _) => {
            words.iter().rev().fold("u0x".to_owned(), |text, word| format!("{text}{word:016X}"))
        }
        (Constant::Zero, ty) if space_of(ty).is_some() => "null".to_owned(),
        (Constant::Zero, _) => "zeroinitializer".to_owned(),
        (Constant::Undef, _) => "undef".to_owned(),
        (Constant::Poison, _) => "poison".to_owned(),
        (Constant::Intrinsic(name), _) => format!("@{}", Spelled(name)),
        (Constant::Global(id), _) => format!("@{}", Spelled(module.globals[id.0 as usize].name)),
        (Constant::Aggregate(lanes), _) => format!("<{}>", list(lanes, module)),
        (Constant::Splat(lane), _) => format!("splat ({})", list(&[*lane], module)),
        (Constant::Expression(inner), _) => expression(inner, module),
        (Constant::Assembly(_) | Constant::Other, _) => "...".to_owned(),
    }
}
