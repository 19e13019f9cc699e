//! Constants as nodes.

use smallvec::smallvec;

use super::builder::{Builder, Parts};
use super::types::leaves;
use crate::dag::{Attr, Flags, I32, LOCAL, Opcode, Range, Value};
use crate::input::ir::{self, Constant, Global};

impl<'a> Builder<'_, 'a> {
    pub(super) fn constant(&mut self, ty: ir::Type, constant: Constant<'a>) -> Parts {
        let module = self.function.module;
        let leaf =
            |builder: &mut Self, opcode, ty, attr| builder.dag.make(opcode, &[ty], &[], attr, Flags::empty());
        match (constant, ty) {
            (_, ir::Type::Void | ir::Type::Unsized) => Parts::new(),
            (Constant::Bits(bits), _) => smallvec![self.dag.constant(bits, self.ty(ty))],
            (Constant::WideBits(words), _) => smallvec![self.dag.wide_constant(words, self.ty(ty))],
            (Constant::Global(id), _) => smallvec![self.global_address(&module.globals[id.0 as usize], ty)],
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

    /// A variable in LDS that the linker places lies below 64 KiB. Any other may have been given its place.
    fn global_address(&mut self, global: &Global<'a>, ty: ir::Type) -> Value {
        let (ty, name) = (self.ty(ty), Attr::Name(global.name));
        let address = self.dag.make(Opcode::GlobalAddress, &[ty], &[], name, Flags::empty());
        match global.absolute {
            _ if global.address_space != LOCAL || ty != I32 => address,
            _ if global.is_exported && self.function.settings.links_lds => {
                let bounded = self.dag.with_range(address, Range { start: 0, end: 1 << 16 });
                self.dag.assert_zext(bounded, 16)
            }
            place => place.map_or(address, |range| self.dag.with_range(address, range)),
        }
    }
}
