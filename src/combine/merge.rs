//! Merges neighbouring private stores of constants, of neighbouring loads, or of vector lanes.
//!
//! AMDGPU merges only before legalisation. Stores of one size are merged together, the last
//! store's size first, and what that makes is tried again at once.

use smallvec::SmallVec;

use super::Combiner;
use super::access::reload;
use super::effects::{self, Access, Effect, Kind};
use crate::dag::{Dag, Memory, NodeId, Opcode, PRIVATE, Type, Value};

/// LLVM looks no further for stores to merge.
const MOST_CANDIDATES: usize = 1024;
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

    /// An integer store merges with any of its size, and another only with its own type.
    fn attracts(&self, other: &Self) -> bool {
        self.source == other.source
            && if self.ty().is_int() {
                self.ty().bits() == other.ty().bits()
            } else {
                self.ty() == other.ty()
            }
    }
}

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
    pub fn merge_stores(&mut self) {
        let effects = effects::list(self.dag, true);
        let mut open: Vec<Group> = Vec::new();
        let mut closed = Vec::new();
        for effect in &effects {
            closed.extend(open.extract_if(.., |group| group.is_disturbed_by(effect)));
            let Kind::Store(access) = effect.kind else { continue };
            let may_grow =
                access.is_plain_private() && 2 * access.memory.ty.bytes() <= self.target.max_private_bytes();
            let Some(store) = may_grow.then(|| Store::new(self.dag, effect.node, access)).flatten() else {
                continue;
            };
            match open.iter_mut().find(|group| group.stores[0].access.has_base_of(&access)) {
                Some(group) => group.stores.push(store),
                None => open.push(Group { stores: vec![store], first_order: effect.order }),
            }
            closed.extend((open.len() > MOST_OPEN_GROUPS).then(|| open.remove(0)));
        }
        for group in closed.into_iter().chain(open).filter(|group| group.stores.len() > 1) {
            self.merge_group(group.stores, &effects);
        }
        self.drain();
    }

    fn merge_group(&mut self, mut stores: Vec<Store>, effects: &[Effect]) {
        let mut leaders = stores.clone();
        let mut tried: Vec<(Type, Source)> = Vec::new();
        stores.sort_by_key(|store| store.access.offset);
        while let Some(leader) = leaders.pop() {
            if self.dag[leader.node].is_removed() || tried.contains(&(leader.ty(), leader.source)) {
                continue;
            }
            tried.push((leader.ty(), leader.source));
            let mut rest = &std::mem::take(&mut stores)[..];
            while let Some(&first) = rest.first() {
                let (count, ty) = self.longest_merge(&leader, rest, effects).unwrap_or((1, first.ty()));
                let merged = if count > 1 { self.merge(&rest[..count], ty) } else { Some(first) };
                if let Some(merged) = merged.filter(|_| count > 1) {
                    tried.retain(|(other, _)| other.bits() != ty.bits());
                    leaders.push(merged);
                }
                stores.extend(merged);
                rest = &rest[count..];
            }
        }
    }

    /// How many of `stores`, from the first on, become one store, and its type.
    fn longest_merge(&self, leader: &Store, stores: &[Store], effects: &[Effect]) -> Option<(usize, Type)> {
        let (first, unit) = (&stores[0], leader.ty());
        let most = (self.target.max_private_bytes() / unit.bytes()) as usize;
        let follows = |pair: &[Store]| {
            leader.attracts(&pair[1])
                && pair[0].access.end() == pair[1].access.offset
                && (leader.source != Source::Load || self.are_neighbouring_loads(&pair[0], &pair[1], effects))
        };
        if !leader.attracts(first) {
            return None;
        }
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

    fn loaded(&self, store: &Store) -> Option<(NodeId, Access)> {
        let load = self.dag.without_bitcasts(self.dag[store.node].operands()[1]).node;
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
