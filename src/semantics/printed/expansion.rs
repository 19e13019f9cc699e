//! The terms of a node that a row writes out in core opcodes.

use super::effects::Call;
use super::encode::{Encoder, Results, words};
use super::events::Conduct;
use super::value::Lanes;
use crate::dag::Flags;
use crate::semantics::meanings::{Expand, Expansion, Step};
use crate::semantics::terms::moves::Operation;
use crate::syntax::log::Node;

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn expanded(
        &mut self,
        expand: Expand,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let number =
            |lanes: &Lanes| lanes[0].bits.as_constant().filter(|_| lanes.len() == 1)?.try_into().ok();
        let shapes: Vec<_> =
            self.graph.values(node).zip(x).map(|(it, x)| (self.graph.ty(it), number(x))).collect();
        let expansion = Expansion::of(expand, self.world.architecture, &shapes, &node.types)?;
        let mut values: Vec<Lanes> = Vec::new();
        for &(ref step, ty) in &expansion.steps {
            self.step = values.len();
            values.push(match *step {
                Step::Operand(place) => x[place].clone(),
                Step::Constant(number) => {
                    let lane = self.constant(&number.to_string(), ty.element())?;
                    vec![lane; ty.lanes() as usize].concat().into()
                }
                Step::Core(opcode, attr, ref operands) => {
                    let (types, x): (Vec<_>, Vec<_>) =
                        operands.iter().map(|it| (it.ty, values[it.index].clone())).unzip();
                    self.computed(Operation { opcode, attr, flags: Flags::empty(), ty, types: &types }, &x)?
                }
                Step::Comparison(compared) => {
                    let truths =
                        self.comparison(node, compared[0].ty, &compared.map(|it| values[it.index].clone()))?;
                    let width = Some(ty.lane_bits()).filter(|&width| width <= 128)?;
                    truths.iter().map(|it| it.moved(|bit| bit.resized(width))).collect()
                }
                Step::Unknown => {
                    let function = &format!("{} {}", node.operation, self.step);
                    self.call(
                        node,
                        Call { function, arguments: words(x), types: &[ty], conduct: Conduct::Unknown },
                    )
                    .pop()?
                }
                Step::Unseen(value) => values[value.index].clone(),
            });
        }
        Some(expansion.results.iter().map(|it| values[it.index].clone()).collect())
    }
}
