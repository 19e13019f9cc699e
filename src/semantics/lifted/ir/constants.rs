//! Constants. `undef` is taken for poison.

use super::{Lanes, Reader, sorts};
use crate::semantics::lifted::{Lifted, Source, World, abi, symbols, unknown};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::syntax::ir::{Constant, Global, Operand, Type, Value};

/// Puts what a constant global holds into the world's memory.
pub(in super::super) fn lay_out(world: &mut World, source: Source, global: &Global) -> Lifted<()> {
    let symbol = world.symbols.by_name.get(global.name).copied();
    let mut waiting = Vec::from_iter(symbol.map(|it| it.pointer).zip(symbols::contents(global)));
    let mut reader = Reader::new(world, source, false);
    reader.lifter.begin(0);
    // A table may have more lanes than a value can, so it is taken apart first.
    while let Some((start, operand @ Operand { ty, value })) = waiting.pop() {
        match (ty, value) {
            (Type::Array(array), Value::Constant(Constant::Aggregate(elements))) => {
                let stride = reader.layout.extent(array.element).size;
                waiting.extend((0..).zip(elements).map(|(at, &element)| (start + at * stride, element)));
            }
            (Type::Struct(record), Value::Constant(Constant::Aggregate(fields))) => {
                waiting
                    .extend(record.offsets.iter().map(|offset| start + offset).zip(fields.iter().copied()));
            }
            (_, Value::Constant(Constant::Undef | Constant::Poison)) => {}
            _ => {
                let lanes = reader.value(&operand)?;
                for (member, lanes) in abi::with_lanes(&abi::members(reader.layout, ty)?, &lanes) {
                    for (offset, lane) in abi::in_memory(lanes) {
                        let bytes =
                            lane.bits.at_zero().to_le_bytes().into_iter().take(lane.width() as usize / 8);
                        reader.lifter.world.image.extend((start + member.offset + offset..).zip(bytes));
                    }
                }
            }
        }
    }
    Ok(())
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn constant(&mut self, constant: Constant, ty: Type) -> Lifted<Lanes<'t>> {
        let terms = self.lifter.terms;
        let bits = match constant {
            Constant::Bits(bits) => bits.into(),
            Constant::WideBits(words) => {
                words.iter().take(2).rfold(0, |high: u128, &word| high << 64 | u128::from(word))
            }
            Constant::Zero | Constant::Undef | Constant::Poison => 0,
            Constant::Global(id) => {
                let name = self.source.module.globals[id.0 as usize].name;
                let Some(symbol) = self.lifter.world.symbols.by_name.get(name) else {
                    return unknown(format_args!("@{name}"));
                };
                symbol.pointer.into()
            }
            Constant::Aggregate(members) => {
                return sorts(self.layout, ty, None).and_then(|_| Ok(self.values(members)?.concat()));
            }
            Constant::Splat(lane) => {
                return Ok(self.value(lane)?.repeat(sorts(self.layout, ty, None)?.len()));
            }
            Constant::Expression(expression) => return self.computed(expression),
            Constant::Intrinsic(_) | Constant::Assembly(_) | Constant::Other => {
                return unknown("such a constant");
            }
        };
        let poison = terms.truth(matches!(constant, Constant::Undef | Constant::Poison));
        if matches!(ty, Type::Scalar(crate::syntax::ir::Scalar::Int(2..))) {
            self.lifter.world.constants.push(bits);
        }
        Ok(sorts(self.layout, ty, None)?
            .iter()
            .map(|it| Lane { bits: terms.unsigned(bits, it.0), poison })
            .collect())
    }
}
