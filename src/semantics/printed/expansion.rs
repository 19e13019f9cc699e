//! The terms of a node that a row writes out in core opcodes.

use super::effects::Call;
use super::encode::{Encoder, Results, words};
use super::events::Conduct;
use super::value::Lanes;
use crate::dag::{CHAIN, Flags, I1, Type};
use crate::semantics::meanings::{Expand, Expansion, Step};
use crate::semantics::terms::lanes::low_bits;
use crate::semantics::terms::moves::Operation;
use crate::syntax::log::{Node, Shown};

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn value_of(
        &mut self,
        expand: Expand,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let expansion = self.expansion(expand, self.types_of_operands(node), x, &node.types)?;
        let is_compared = expansion.steps.iter().any(|it| matches!(it.0, Step::Comparison(_)));
        (self.graph.labels(node).count() == usize::from(is_compared)).then_some(())?;
        self.replayed(&expansion, node, x)
    }

    pub(super) fn branch_on(
        &mut self,
        expand: Expand,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let target = self.graph.branch_target(node).filter(|_| node.types[..] == [CHAIN])?;
        let expansion = self.expansion(expand, self.types_of_operands(node), x, &[I1])?;
        let condition = self.replayed(&expansion, node, x)?[0][0];
        let source = self.graph.values(node).find(|it| self.graph.nodes[it.0].shown != Shown::InPlace);
        self.out.branches.push((condition, target, source));
        Some(Results::new())
    }

    pub(super) fn load_into(
        &mut self,
        expand: Expand,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let (&[ty, CHAIN], operand) = (&node.types[..], node.memory()) else { return None };
        let held = operand
            .integer()
            .filter(|it| it.bits() % 8 == 0 && !operand.has_ending() && !self.world.is_big_endian)?;
        // Lanes keep what is undefined in one of them from the others.
        let lanes = held.bits().checked_div(ty.lane_bits()).filter(|&lanes| lanes > 1);
        let held = lanes.map_or(held, |lanes| ty.vector(lanes));
        let address = self.address(node, "load", held, x)?;
        let found = low_bits(&self.bytes_at(node, address, held)?, held)?;
        let x = [found.iter().map(|it| it.maybe_poison_if(address.is_unstable())).collect()];
        let expansion = self.expansion(expand, vec![held], &x, &[ty])?;
        self.replayed(&expansion, node, &x)
    }

    fn expansion(
        &self,
        expand: Expand,
        types: Vec<Type>,
        x: &[Lanes<'t>],
        results: &[Type],
    ) -> Option<Expansion> {
        let number =
            |lanes: &Lanes| lanes[0].bits.as_constant().filter(|_| lanes.len() == 1)?.try_into().ok();
        // A row may make a type that is twice as wide as one that it is given.
        let fits = types.iter().chain(results).all(|ty| (1..=Type::MAX_BITS / 2).contains(&ty.bits()));
        (fits && types.len() == x.len()).then_some(())?;
        let shapes = Vec::from_iter(types.into_iter().zip(x.iter().map(number)));
        Expansion::of(expand, self.world.architecture, &shapes, results)
    }

    fn replayed(
        &mut self,
        expansion: &Expansion,
        node: &'g Node<'g>,
        x: &[Lanes<'t>],
    ) -> Option<Results<'t>> {
        let mut values: Vec<Lanes> = Vec::new();
        for &(ref step, ty) in &expansion.steps {
            self.step = Some(values.len()).filter(|_| !self.world.is_full())?;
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
                Step::FloatComparison(condition, [a, b]) if a.ty == b.ty && !a.ty.is_int() => {
                    let lanes = values[a.index].iter().zip(&values[b.index][..]);
                    lanes
                        .map(|(&x, &y)| self.float_comparison(condition, [x, y], a.ty, node))
                        .collect::<Option<_>>()?
                }
                Step::Conversion(name, value) if value.ty.lane_bits().max(ty.lane_bits()) <= 128 => {
                    let converted =
                        |&lane| self.float_lane(name, vec![lane], value.ty.element(), ty.element());
                    values[value.index].iter().map(converted).collect::<Option<_>>()?
                }
                Step::FloatComparison(..) | Step::Conversion(..) => return None,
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
