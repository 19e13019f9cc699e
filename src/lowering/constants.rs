//! Constants as nodes.

use smallvec::smallvec;

use super::Lowering;
use super::builder::{Builder, Parts};
use super::types::leaves;
use crate::dag::{Attr, CONSTANT, Dag, Flags, GLOBAL, I32, I64, LOCAL, Opcode, REGION, Range, Value};
use crate::syntax::ir::{self, Constant, Convention, Global, GlobalKind};
use crate::targets::is_selected;

impl Lowering<'_> {
    /// Only an entry point can place a variable itself.
    fn lacks_lds_layout(&self, global: &Global) -> bool {
        !matches!(self.function.convention, Convention::Kernel | Convention::Shader)
            && global.name != "llvm.amdgcn.module.lds"
    }

    /// Tells finished graphs where the kernel's dynamic LDS starts: after all its other LDS. LLVM's graphs do not
    /// know that, and add a register that gets the number after selection.
    pub fn place_dynamic_lds<'d, 'a: 'd>(&mut self, last: impl Iterator<Item = &'d mut Dag<'a>>) {
        let align = self.dynamic_lds.values().max();
        let Some(start) = align.and_then(|&align| self.segment_bytes[0].checked_next_multiple_of(align))
        else {
            return;
        };
        let place = |dag: &mut Dag| {
            for id in dag.ids() {
                if let (Opcode::GlobalAddress, Attr::Name(name)) = (dag[id].opcode(), dag[id].attr())
                    && self.dynamic_lds.contains_key(name)
                {
                    dag.set_range(id, Range { start: start.into(), end: u128::from(start) + 1 });
                }
            }
        };
        last.for_each(place);
        self.built.iter_mut().for_each(|block| place(&mut block.dag));
    }
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn constant(&mut self, ty: ir::Type, constant: Constant<'a>) -> Parts {
        let module = self.function.module;
        match (constant, ty) {
            (_, ir::Type::Void | ir::Type::Unsized) => Parts::new(),
            (Constant::Bits(bits), _) => smallvec![self.dag.constant(bits, self.ty(ty))],
            (Constant::WideBits(words), _) => smallvec![self.dag.wide_constant(words, self.ty(ty))],
            (Constant::Global(id), _) => smallvec![self.global_address(&module.globals[id.0 as usize], ty)],
            (Constant::Aggregate(elements), ir::Type::Vector(..)) => {
                let lanes = self.values(elements);
                smallvec![self.dag.build_vector(self.ty(ty), &lanes)]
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
                    Constant::Poison => self.dag.poison(part.ty),
                    _ => {
                        self.dag.make(Opcode::Opaque, &[part.ty], &[], Attr::Name("constant"), Flags::empty())
                    }
                })
                .collect(),
        }
    }

    /// A variable in LDS that the linker places lies below 64 KiB. Any other may have been given its place.
    fn global_address(&mut self, global: &Global<'a>, ty: ir::Type) -> Value {
        let (ty, name) = (self.ty(ty), Attr::Name(global.name));
        let address = self.dag.make(Opcode::GlobalAddress, &[ty], &[], name, Flags::empty());
        let settings = self.function.settings;
        match (global.address_space, global.absolute) {
            // The relocation of such a symbol takes a constant offset.
            (GLOBAL | CONSTANT, _) if global.is_dso_local && settings.triple.is_hsa() && ty == I64 => {
                let operands = [address, self.dag.constant(0, ty)];
                let sum = Attr::Operation(Opcode::PtrAdd);
                self.dag.make(Opcode::Expanded, &[ty], &operands, sum, Flags::empty())
            }
            _ if !matches!(global.address_space, LOCAL | REGION) || ty != I32 => address,
            (LOCAL, _) if global.is_exported && settings.triple.links_lds() => self.within_16_bits(address),
            (space, None) if is_selected(space) && self.function.lacks_lds_layout(global) => {
                self.function.frame.poisons_lds = true;
                self.note("no pass has placed a variable of LDS, so LLVM traps and makes its address poison");
                self.pass_queue_to_trap_handler();
                address
            }
            (_, place) => place
                .or_else(|| self.allocate(global))
                .map_or(address, |range| self.dag.with_range(address, range)),
        }
    }

    /// The place that a kernel gives a variable which no pass has placed: after those that it met before.
    fn allocate(&mut self, global: &Global<'a>) -> Option<Range> {
        let (GlobalKind::Variable { ty, .. }, space) = (&global.kind, global.address_space) else {
            return None;
        };
        let function = &mut *self.function;
        let extent = Some(function.module.layout.extent(*ty)).filter(|_| is_selected(space))?;
        if extent.size == 0 {
            let align = global.align.unwrap_or(extent.align);
            function
                .dynamic_lds
                .extend((space == LOCAL && global.is_exported).then_some((global.name, align)));
            return None;
        }
        let start = match function.placed.get(global.name) {
            Some(&start) => start,
            None => {
                let used = &mut function.segment_bytes[usize::from(space == REGION)];
                let start = used.checked_next_multiple_of(extent.align)?;
                *used = start.checked_add(extent.size)?;
                if start > 0 || space == LOCAL {
                    function.frame.note(
                        self.dag.source.line,
                        "no pass has placed a variable of LDS or GDS, and LLVM may give it another place",
                    );
                }
                *function.placed.entry(global.name).or_insert(start)
            }
        };
        u32::try_from(start).ok().map(|start| Range { start: start.into(), end: u128::from(start) + 1 })
    }
}
