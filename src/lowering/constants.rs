//! Constants as nodes.

use smallvec::smallvec;

use super::builder::{Builder, Parts};
use super::types::leaves;
use crate::dag::{Attr, Flags, Opcode};
use crate::input::ir::{self, Constant};

impl<'a> Builder<'_, 'a> {
    pub(super) fn constant(&mut self, ty: ir::Type, constant: Constant<'a>) -> Parts {
        let module = self.function.module;
        let leaf =
            |builder: &mut Self, opcode, ty, attr| builder.dag.make(opcode, &[ty], &[], attr, Flags::empty());
        match (constant, ty) {
            (_, ir::Type::Void | ir::Type::Unsized) => Parts::new(),
            (Constant::Bits(bits), _) => smallvec![self.dag.constant(bits, self.ty(ty))],
            (Constant::WideBits(words), _) => smallvec![self.dag.wide_constant(words, self.ty(ty))],
            (Constant::Global(id), _) => {
                let name = Attr::Name(module.globals[id.0 as usize].name);
                smallvec![leaf(self, Opcode::Opaque, self.ty(ty), name)]
            }
            (Constant::Aggregate(elements), ir::Type::Vector(..)) => {
                let lanes = self.values(elements);
                smallvec![self.dag.get(Opcode::BuildVector, self.ty(ty), &lanes, Attr::None, Flags::empty())]
            }
            (Constant::Aggregate(members), _) => {
                members.iter().flat_map(|member| self.parts(member)).collect()
            }
            (Constant::Splat(lane), _) => {
                let lane = self.value(lane);
                smallvec![self.dag.splat(lane, self.ty(ty))]
            }
            (Constant::Expression(expression), _) => self.expression(expression),
            (_, _) => (leaves(&module.layout, ty).iter())
                .map(|part| match constant {
                    Constant::Zero => self.dag.constant(0, part.ty),
                    Constant::Undef => self.dag.undef(part.ty),
                    Constant::Poison => leaf(self, Opcode::Poison, part.ty, Attr::None),
                    _ => leaf(self, Opcode::Opaque, part.ty, Attr::Name("constant")),
                })
                .collect(),
        }
    }
}
