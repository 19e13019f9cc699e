//! Merges runs of neighbouring stores into the widest that the target allows.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Stores;
use super::groups::{Source, Store};
use crate::codegen::combine::Combiner;
use crate::codegen::combine::access::reload;
use crate::codegen::combine::effects::{self, Access, Effect, Kind};
use crate::dag::{Memory, NodeId, Opcode, Type, Value};

impl Combiner<'_, '_> {
    pub(super) fn most_bytes(&self, store: &Store) -> u32 {
        self.target.max_merged_bytes(store.access.memory.space)
    }

    /// Merges what `leader` attracts among the stores at `offsets`, and gives the new stores.
    pub(super) fn lead(
        &mut self,
        leader: &Store,
        stores: &mut Stores,
        offsets: RangeInclusive<i64>,
        effects: &[Effect],
    ) -> Vec<Store> {
        let attracted: Vec<_> =
            stores.range(offsets).map(|(_, &store)| store).filter(|store| leader.attracts(store)).collect();
        let (mut rest, mut merged) = (&attracted[..], Vec::new());
        while !rest.is_empty() {
            let Some((count, ty)) = self.longest_merge(leader, rest, effects) else {
                rest = &rest[1..];
                continue;
            };
            // LLVM cannot put constant vectors together as an integer.
            let is_vector = |store: &Store| self.dag[self.value(store)].opcode() == Opcode::BuildVector;
            if ty.is_vector() || !rest[..count].iter().any(is_vector) {
                for store in &rest[..count] {
                    stores.remove(&store.access.offset);
                }
                merged.extend(self.merge(&rest[..count], ty));
            }
            rest = &rest[count..];
        }
        stores.extend(merged.iter().map(|&store| (store.access.offset, store)));
        merged
    }

    /// How many of `stores`, from the first on, become one store, and its type.
    fn longest_merge(&self, leader: &Store, stores: &[Store], effects: &[Effect]) -> Option<(usize, Type)> {
        let (first, unit) = (&stores[0], leader.ty());
        let most = (self.most_bytes(first) / unit.bytes()) as usize;
        let follows = |pair: &[Store]| {
            pair[0].access.end() == pair[1].access.offset
                && (leader.source != Source::Load || self.are_neighbouring_loads(&pair[0], &pair[1], effects))
        };
        let run = 1 + stores.windows(2).take(most.saturating_sub(1)).take_while(|pair| follows(pair)).count();
        let load = self.loaded(first).map(|(_, load)| load.memory);
        let is_allowed = |ty: Type| {
            let allows = |memory: Memory| self.target.allows_access(ty, memory.space, memory.align());
            allows(first.access.memory) && load.is_none_or(allows)
        };
        (2..=run).rev().find_map(|count| {
            let integer = Type::int(unit.bits() * count as u32);
            let vector = unit.element().vector(unit.lanes() * count as u32);
            // Without 16-bit registers, two bytes are still a truncating store.
            let integer_fits = leader.source != Source::Lanes && matches!(integer.bits(), 16 | 32 | 64);
            let vector_fits = self.target.is_legal_type(vector)
                && (leader.source != Source::Constant || self.target.is_legal_type(unit));
            let ty = if integer_fits { integer } else { vector };
            ((integer_fits || vector_fits) && is_allowed(ty)).then_some((count, ty))
        })
    }

    pub(super) fn value(&self, store: &Store) -> Value {
        self.dag.without_bitcasts(self.dag[store.node].operands()[1])
    }

    fn loaded(&self, store: &Store) -> Option<(NodeId, Access)> {
        let load = self.value(store).node;
        Some((load, Access::of(self.dag, load)?))
    }

    /// Whether two stores' values are loaded side by side, with no write to them in between.
    fn are_neighbouring_loads(&self, low: &Store, high: &Store, effects: &[Effect]) -> bool {
        let (Some((first, low)), Some((second, high))) = (self.loaded(low), self.loaded(high)) else {
            return false;
        };
        let orders = [first, second].map(|load| self.dag[load].source.order);
        let place = |order: u32| effects.partition_point(|effect| effect.order < order);
        let is_harmless = |effect: &Effect| match effect.kind {
            Kind::Store(store) => !store.may_alias(&low) && !store.may_alias(&high),
            kind => !matches!(kind, Kind::Barrier),
        };
        low.has_base_of(&high)
            && low.end() == high.offset
            && low.memory.ty == high.memory.ty
            && (orders[0] == orders[1] || {
                let between = &effects[place(orders[0].min(orders[1]))..place(orders[0].max(orders[1]))];
                between.len() <= 4 * effects::REACH && between.iter().all(is_harmless)
            })
    }

    /// Replaces the last of `stores` by one store of `ty` that covers them all.
    fn merge(&mut self, stores: &[Store], ty: Type) -> Option<Store> {
        let first = stores[0];
        let value = if first.source == Source::Load {
            let loads: SmallVec<[_; 8]> = stores.iter().filter_map(|store| self.loaded(store)).collect();
            let earliest =
                loads.iter().map(|&(load, _)| load).min_by_key(|&load| self.dag[load].source.order)?;
            let (lowest, access) = loads[0];
            reload(self, earliest, self.dag[lowest].address()?, Memory { ty, ..access.memory })
        } else {
            let pieces: SmallVec<[_; 8]> = stores
                .iter()
                .map(|store| self.dag.slice(self.dag[store.node].operands()[1], 0, store.ty()))
                .collect();
            self.dag.join(&pieces, ty)
        };
        let last = stores.iter().map(|store| store.node).max_by_key(|&store| self.dag[store].source.order)?;
        let (chain, address) = (self.dag[last].operands()[0], self.dag[first.node].address()?);
        let access = Access { memory: Memory { ty, ..first.access.memory }, ..first.access };
        self.dag.source = self.dag[last].source;
        let merged = self.dag.store(chain, value, address, access.memory);
        self.replace(last.result(0), merged);
        stores.iter().filter(|store| store.node != last).for_each(|store| self.unchain(store.node));
        Some(Store { node: merged.node, access, source: first.source })
    }
}
