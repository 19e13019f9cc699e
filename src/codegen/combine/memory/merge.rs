//! Merges neighbouring stores of constants, of neighbouring loads, or of vector lanes.
//!
//! The store that is being visited picks out those like it that hang on the same chain. Each run of
//! them that lie side by side becomes the widest stores that the target allows.

use smallvec::SmallVec;

use super::Access;
use crate::codegen::combine::Combiner;
use crate::dag::{Hints, Memory, NodeId, Opcode, Type, Value};

/// LLVM looks at this many users of a chain for stores, and at as many nodes for a dependence between them.
const MOST_SEARCHED: usize = 1024;
/// Half of the largest legal type.
const LARGEST_CANDIDATE_BITS: u32 = 512;

/// Where a stored value comes from.
#[derive(Clone, Copy)]
enum Source {
    Constant,
    Load(Access),
    Lanes,
}

#[derive(Clone, Copy)]
struct Candidate {
    store: Access,
    source: Source,
}

/// The stores that found nothing to merge since the graph last changed, one of each kind, with their chains.
#[derive(Default)]
pub struct Unmerged(Vec<(NodeId, Candidate)>);

impl Unmerged {
    const MOST_KEPT: usize = 16;

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Candidate {
    fn new(combiner: &Combiner, store: Access) -> Option<Self> {
        let (dag, ty) = (&*combiner.dag, store.memory.ty);
        let stored = store.stored.filter(|_| store.is_simple())?;
        let value = dag.without_bitcasts(stored);
        let is_constant = |&value: &Value| dag.limbs(value).is_some() || dag.is_undef(value);
        let source = match dag[value].opcode() {
            Opcode::Constant | Opcode::ConstantFP => Source::Constant,
            Opcode::BuildVector if dag[value].operands().iter().all(is_constant) => Source::Constant,
            _ if dag.ty(stored).bits() != ty.bits() => return None,
            Opcode::Load => Source::Load(combiner.only_used_load(value)?),
            _ if dag.ty(dag.as_piece(value)?.0).is_vector() => Source::Lanes,
            _ => return None,
        };
        Some(Self { store, source })
    }

    /// Whether `other` may merge with it. An integer store merges with any of its size.
    fn matches(&self, other: &Self) -> bool {
        let (ty, other_ty) = (self.store.memory.ty, other.store.memory.ty);
        let is_alike = if ty.is_int() { ty.bits() == other_ty.bits() } else { ty == other_ty };
        let is_beside =
            |a: &Access, b: &Access| a.has_base_of(b) && a.memory.nontemporal == b.memory.nontemporal;
        is_beside(&self.store, &other.store)
            && match (&self.source, &other.source) {
                (Source::Constant, Source::Constant) => is_alike,
                (Source::Lanes, Source::Lanes) => ty.bits() == other_ty.bits(),
                (Source::Load(a), Source::Load(b)) => {
                    is_alike && [a, b].map(|it| it.memory.ty) == [ty; 2] && is_beside(a, b)
                }
                _ => false,
            }
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        self.store.extent.end == next.store.extent.start
    }
}

pub fn neighbours(combiner: &mut Combiner, store: &Access) -> Option<Value> {
    let (ty, dag) = (store.memory.ty, &*combiner.dag);
    let is_simple_type = ty.bits().is_multiple_of(8) && ty.lane_bits().is_power_of_two();
    if !is_simple_type || ty.bits() > LARGEST_CANDIDATE_BITS || store.extent.is_nowhere(dag) {
        return None;
    }
    let first = Candidate::new(combiner, *store)?;
    // Stores that each follow a load are side by side if the loads are.
    let root = combiner.as_load(store.chain).map_or(store.chain, |load| load.chain).node;
    let earlier =
        || combiner.unmerged.0.iter().filter(|(chain, _)| *chain == root).map(|(_, earlier)| earlier);
    if earlier().any(|earlier| earlier.store.memory.ty == ty && earlier.matches(&first)) {
        return None;
    }
    if 2 * ty.bytes() <= combiner.target.most_bytes(store.memory.space) {
        // After a failed try whose last two candidates were side by side, LLVM leaves the chain alone.
        let gave_up =
            |earlier| matches!(candidates(combiner, earlier, root)[..], [.., a, b] if a.is_followed_by(&b));
        if earlier().chain(&widest_copy_above(combiner, &first, root)).any(gave_up) {
            return None;
        }
        if merge_runs(combiner, &first, root) {
            // If it is still there, more stores may now be within reach.
            combiner.worklist.push(store.node);
            return Some(store.first_result());
        }
    }
    if combiner.unmerged.0.len() == Unmerged::MOST_KEPT {
        combiner.unmerged.0.remove(0);
    }
    combiner.unmerged.0.push((root, first));
    None
}

/// A piece of the same copy, at a higher address, that is as wide as a store can be. When the pieces reach
/// `root` one at a time, LLVM visits such a piece again, and so has just failed to merge it.
fn widest_copy_above(combiner: &Combiner, first: &Candidate, root: NodeId) -> Option<Candidate> {
    let Source::Load(_) = first.source else { return None };
    let most_bytes = combiner.target.most_bytes(first.store.memory.space);
    let stores =
        combiner.dag.users(root).take(MOST_SEARCHED).filter_map(|it| combiner.as_store(it.result(0)));
    stores
        .filter(|it| it.memory.ty.bytes() == most_bytes && it.has_base_of(&first.store))
        .filter(|it| it.extent.start > first.store.extent.start)
        .find_map(|it| Candidate::new(combiner, it).filter(|it| matches!(it.source, Source::Load(_))))
}

/// The stores on the chain `root` that match `first`, by offset.
fn candidates(combiner: &Combiner, first: &Candidate, root: NodeId) -> Vec<Candidate> {
    let dag = &*combiner.dag;
    let followers = |of: NodeId| {
        dag.users(of).take(MOST_SEARCHED).filter(move |&user| dag[user].operands()[0].node == of)
    };
    let through_loads = first.store.chain.node != root;
    let mut found = Vec::new();
    let mut consider = |node: NodeId| {
        let candidate = combiner.as_store(node.result(0)).and_then(|store| Candidate::new(combiner, store));
        found.extend(candidate.filter(|other| first.matches(other)));
    };
    for follower in followers(root) {
        if through_loads && dag[follower].opcode() == Opcode::Load {
            followers(follower).for_each(&mut consider);
        }
        consider(follower);
    }
    found.sort_by_key(|it| (it.store.extent.start, it.store.node));
    found.dedup_by_key(|it| it.store.node);
    found
}

/// Merges each run of adjacent stores that match `first`. Tells whether any stores merged.
fn merge_runs(combiner: &mut Combiner, first: &Candidate, root: NodeId) -> bool {
    let candidates = candidates(combiner, first, root);
    let (mut rest, mut has_merged) = (&candidates[..], false);
    while !rest.is_empty() {
        let Some((count, ty)) = longest_merge(combiner, first.store.memory.ty, rest) else {
            rest = &rest[1..];
            continue;
        };
        has_merged |= merge(combiner, &rest[..count], ty, root).is_some();
        rest = &rest[count..];
    }
    has_merged
}

/// How many stores of the size of `unit`, from the first on, become one store, and its type.
fn longest_merge(combiner: &Combiner, unit: Type, stores: &[Candidate]) -> Option<(usize, Type)> {
    let (first, target) = (&stores[0], combiner.target);
    let most = (target.most_bytes(first.store.memory.space) / unit.bytes()) as usize;
    let continues = |pair: &[Candidate]| match (&pair[0].source, &pair[1].source) {
        _ if !pair[0].is_followed_by(&pair[1]) => false,
        (Source::Load(low), Source::Load(high)) => {
            low.chain == high.chain && low.extent.end == high.extent.start
        }
        _ => true,
    };
    let run = 1 + stores.windows(2).take(most.saturating_sub(1)).take_while(|pair| continues(pair)).count();
    let is_allowed = |ty: Type| {
        let allows = |memory: Memory| target.allows_access(ty, memory.space, memory.align());
        allows(first.store.memory) && !matches!(first.source, Source::Load(load) if !allows(load.memory))
    };
    (2..=run).rev().find_map(|count| {
        let integer = Type::int(unit.bits() * count as u32);
        let vector = unit.element().vector(unit.lanes() * count as u32);
        // Without 16-bit registers, two bytes are still a truncating store.
        let integer_fits = !matches!(first.source, Source::Lanes) && matches!(integer.bits(), 16 | 32 | 64);
        let vector_fits = target.is_legal_type(vector)
            && (!matches!(first.source, Source::Constant) || target.is_legal_type(unit));
        let ty = if integer_fits { integer } else { vector };
        ((integer_fits || vector_fits) && is_allowed(ty)).then_some((count, ty))
    })
}

/// Replaces the stores by one of `ty`, unless one of them needs another to be done first.
fn merge(combiner: &mut Combiner, run: &[Candidate], ty: Type, root: NodeId) -> Option<()> {
    // An earlier merge may have changed the operands.
    let current = |node| Access::of(combiner, node).filter(|_| !combiner.dag[node].is_removed());
    let stores: SmallVec<[_; 16]> = run.iter().map(|it| current(it.store.node)).collect::<Option<_>>()?;
    let nodes: SmallVec<[_; 16]> = stores.iter().map(|store| store.node).collect();
    let operands: SmallVec<[_; 32]> =
        nodes.iter().flat_map(|&node| combiner.dag[node].operands()).copied().collect();
    let values: SmallVec<[_; 16]> = stores.iter().filter_map(|store| store.stored).collect();
    // LLVM cannot put constant vectors together as an integer.
    let is_listed =
        |&value: &Value| combiner.dag[combiner.dag.without_bitcasts(value)].opcode() == Opcode::BuildVector;
    if !ty.is_vector() && values.iter().any(is_listed) || combiner.may_depend(&operands, &nodes, Some(root)) {
        return None;
    }
    let value = if let Source::Load(_) = run[0].source {
        let as_load = |&value: &Value| combiner.as_load(combiner.dag.without_bitcasts(value));
        let loads: SmallVec<[_; 16]> = values.iter().map(as_load).collect::<Option<_>>()?;
        let invariant = loads.iter().all(|load| load.memory.invariant);
        let (first, hints) = (&loads[0], loads[0].memory.hints & Hints::UNIFORM);
        let value = combiner.reload(first, first.address, Memory { ty, invariant, hints, ..first.memory });
        loads[1..].iter().for_each(|load| combiner.replace_value(load.after(), value.node.result(1)));
        value
    } else {
        let written = |(store, value): (&Access, Value)| combiner.dag.slice(value, 0, store.memory.ty);
        let pieces: SmallVec<[_; 16]> = stores.iter().zip(values).map(written).collect();
        combiner.dag.join(&pieces, ty)
    };
    let mut chains: SmallVec<[_; 16]> = SmallVec::new();
    for chain in nodes.iter().map(|&node| combiner.dag[node].operands()[0]) {
        chains.extend((!chains.contains(&chain)).then_some(chain));
    }
    combiner.dag.source =
        nodes.iter().map(|&node| combiner.dag[node].source).max_by_key(|source| source.order)?;
    let chain = combiner.dag.token_factor(&chains);
    let merged = combiner.dag.store(chain, value, stores[0].address, Memory { ty, ..stores[0].memory });
    nodes.iter().for_each(|&node| combiner.replace(node, &[merged]));
    Some(())
}

impl Combiner<'_, '_> {
    /// Whether one of `values` may need one of `nodes`. Nothing before the chain `root` does.
    pub(super) fn may_depend(&mut self, values: &[Value], nodes: &[NodeId], root: Option<NodeId>) -> bool {
        let mut open: Vec<_> = values.iter().map(|value| value.node).collect();
        self.marks.clear(self.dag);
        root.into_iter().for_each(|root| _ = self.marks.insert(root));
        let mut searched = 0;
        while let Some(node) = open.pop() {
            if nodes.contains(&node) || searched > MOST_SEARCHED {
                return true;
            }
            if self.marks.insert(node) {
                open.extend(self.dag[node].operands().iter().map(|operand| operand.node));
                searched += 1;
            }
        }
        false
    }
}
