//! Merges neighbouring private stores of constants, of neighbouring loads, or of vector lanes.
//!
//! AMDGPU merges only before legalisation. One store leads, every store of its size and source
//! that can merge then does, and what that makes leads next. The order of the leaders is LLVM's.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Combiner;
use super::access::reload;
use super::effects::{self, Access, Effect, Kind};
use crate::dag::{Dag, Memory, NodeId, Opcode, Origin, PRIVATE, Type, Value};

/// LLVM looks no further for stores to merge.
const MOST_CANDIDATES: usize = 1024;
/// Half of the largest legal type, in bytes.
const LARGEST_CANDIDATE: u32 = 64;
/// Stores to this many bases may be interleaved.
const MOST_OPEN_GROUPS: usize = 8;

/// Where a stored value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Constant,
    Load,
    Lanes,
}

#[derive(Clone, Copy, Debug)]
struct Store {
    node: NodeId,
    access: Access,
    source: Source,
}

impl Store {
    fn new(dag: &Dag, node: NodeId, access: Access) -> Option<Self> {
        let (stored, ty) = (dag[node].operands()[1], access.memory.ty);
        let value = dag.without_bitcasts(stored);
        let is_constant = |&value: &Value| dag.limbs(value).is_some() || dag.is_undef(value);
        let source = match dag[value].opcode() {
            Opcode::Constant | Opcode::ConstantFP => Source::Constant,
            Opcode::BuildVector if dag[value].operands().iter().all(is_constant) => Source::Constant,
            _ if dag.ty(stored).bits() != ty.bits() => return None,
            Opcode::Load if dag.has_one_use(value) && !dag[value].memory()?.volatile => Source::Load,
            _ if dag.ty(dag.as_piece(value)?.0).is_vector() => Source::Lanes,
            _ => return None,
        };
        (ty.bits().is_multiple_of(8) && ty.lane_bits().is_power_of_two()).then_some(Self {
            node,
            access,
            source,
        })
    }

    fn ty(&self) -> Type {
        self.access.memory.ty
    }

    /// An integer store merges with any of its size, unless loads must merge too.
    fn attracts(&self, other: &Self) -> bool {
        let by_size = self.ty().is_int() && self.source != Source::Load;
        self.source == other.source
            && if by_size { self.ty().bits() == other.ty().bits() } else { self.ty() == other.ty() }
    }

    /// Whether the last two stores that this one attracts are neighbours.
    fn ends_in_a_run(&self, stores: &Stores) -> bool {
        let mut attracted = stores.values().rev().filter(|store| self.attracts(store));
        attracted
            .next()
            .zip(attracted.next())
            .is_some_and(|(last, before)| before.access.end() == last.access.offset)
    }
}

/// A group's stores by their offset.
type Stores = BTreeMap<i64, Store>;

/// Stores to one base that nothing in between depends on.
struct Group {
    stores: Vec<Store>,
    first_order: u32,
}

impl Group {
    fn is_disturbed_by(&self, effect: &Effect) -> bool {
        match effect.kind {
            _ if effect.order == self.first_order && !matches!(effect.kind, Kind::Barrier) => false,
            Kind::Load(access) | Kind::Store(access) if self.stores.len() < MOST_CANDIDATES => {
                let sample = if access.has_base_of(&self.stores[0].access) {
                    &self.stores[..]
                } else {
                    &self.stores[..1]
                };
                sample.iter().any(|store| store.access.may_alias(&access))
            }
            Kind::End(object) => object == self.stores[0].access.base,
            _ => true,
        }
    }
}

impl Combiner<'_, '_> {
    /// The stores from `first_prepared` on are those that an early step of legalisation made.
    pub fn merge_stores(&mut self, first_prepared: usize) {
        let effects = effects::list(self.dag, true);
        let mut open: Vec<Group> = Vec::new();
        let mut closed = Vec::new();
        for effect in &effects {
            closed.extend(open.extract_if(.., |group| group.is_disturbed_by(effect)));
            let Kind::Store(access) = effect.kind else { continue };
            let is_small = access.is_plain_private() && access.memory.ty.bytes() <= LARGEST_CANDIDATE;
            let Some(store) = is_small.then(|| Store::new(self.dag, effect.node, access)).flatten() else {
                continue;
            };
            match open.iter_mut().find(|group| group.stores[0].access.has_base_of(&access)) {
                Some(group) => group.stores.push(store),
                None => open.push(Group { stores: vec![store], first_order: effect.order }),
            }
            closed.extend((open.len() > MOST_OPEN_GROUPS).then(|| open.remove(0)));
        }
        for Group { stores, .. } in closed.into_iter().chain(open) {
            let can_grow = |store: &&Store| 2 * store.ty().bytes() <= self.target.max_private_bytes();
            if stores.iter().filter(can_grow).nth(1).is_some() {
                self.merge_group(stores, first_prepared, &effects);
            }
        }
    }

    fn merge_group(&mut self, mut stores: Vec<Store>, first_prepared: usize, effects: &[Effect]) {
        stores.sort_by_key(|store| store.access.offset);
        let mut by_offset: Stores = stores.iter().map(|&store| (store.access.offset, store)).collect();
        // LLVM sees the values of a returned aggregate only on a second visit, in the other order.
        // Stores that were prepared on the first visit come after that, and become known one by one.
        let is_return = stores[0].access.memory.origin == Origin::Return;
        let (mut prepared, mut leaders): (Vec<_>, Vec<_>) =
            stores.into_iter().partition(|store| is_return && store.node.index() >= first_prepared);
        if is_return {
            leaders.reverse();
        } else {
            leaders.sort_by_key(|store| self.dag[store.node].source.order);
        }

        // After a leader fails, LLVM tries no other on this chain until the graph changes.
        let (mut failed, mut has_given_up) = (Vec::<(Type, Source, bool)>::new(), false);
        while let Some(leader) = leaders.pop() {
            if self.dag[leader.node].is_removed() {
                continue;
            }
            let known = failed.iter().find(|&&(ty, source, _)| (ty, source) == (leader.ty(), leader.source));
            if let Some(&(.., gives_up)) = known {
                has_given_up |= gives_up;
            } else if !has_given_up {
                let merged = self.lead(&leader, &mut by_offset, i64::MIN..=i64::MAX, effects);
                let gives_up = is_return && leader.ends_in_a_run(&by_offset);
                failed.retain(|(ty, ..)| merged.iter().all(|store| store.ty().bits() != ty.bits()));
                failed.push((leader.ty(), leader.source, gives_up));
                has_given_up = gives_up && merged.is_empty();
                leaders.extend(merged);
            }
            // A float constant that found no partner is stored as an integer, which is a change.
            let is_float =
                leader.source == Source::Constant && !leader.ty().is_int() && leader.ty().bits() >= 32;
            if is_float && !self.dag[leader.node].is_removed() {
                let mut integer = leader;
                integer.access.memory.ty = Type::int(leader.ty().bits());
                by_offset.insert(leader.access.offset, integer);
                leaders.push(integer);
                has_given_up = false;
            }
        }
        while let Some(leader) = prepared.pop() {
            let offset = leader.access.offset;
            // Only a store whose value has been rewritten is visited again.
            let is_revisited =
                leader.source == Source::Load || self.dag.ty(self.value(&leader)) == leader.ty();
            let unknown_before = prepared.last().map_or(i64::MIN, |previous| previous.access.end());
            if !self.dag[leader.node].is_removed() && is_revisited {
                prepared.extend(self.lead(
                    &leader,
                    &mut by_offset,
                    unknown_before.clamp(offset - 15, offset)..=offset + 15,
                    effects,
                ));
            }
        }
    }

    /// Merges what `leader` attracts among the stores at `offsets`, and gives the new stores.
    fn lead(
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
        let most = (self.target.max_private_bytes() / unit.bytes()) as usize;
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

    fn value(&self, store: &Store) -> Value {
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
        let access = Access { memory: Memory { ty, space: PRIVATE, ..first.access.memory }, ..first.access };
        self.dag.source = self.dag[last].source;
        let merged = self.dag.store(chain, value, address, access.memory);
        self.replace(last.result(0), merged);
        stores.iter().filter(|store| store.node != last).for_each(|store| self.unchain(store.node));
        Some(Store { node: merged.node, access, source: first.source })
    }
}
