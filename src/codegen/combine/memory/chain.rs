//! Moving an access up its chain, past all that it cannot alias.

use smallvec::{SmallVec, smallvec};

use super::alias::{Access, Extent};
use crate::codegen::combine::Combiner;
use crate::dag::{Opcode, Value};

/// LLVM gives up on an access that could pass more nodes than this.
const MOST_STEPS: u32 = 16;
/// LLVM does not look into a wider token factor.
pub(super) const WIDEST_SEARCHED: usize = 16;

/// LLVM's `GatherAllAliases`: the latest chains, from `chain` up, that `access` has to follow.
pub(super) fn dependences(combiner: &mut Combiner, access: &Access, chain: Value) -> SmallVec<[Value; 4]> {
    let (mut found, mut open, mut steps): (_, SmallVec<[_; 16]>, _) = (SmallVec::new(), smallvec![chain], 0);
    combiner.marks.clear(combiner.dag);
    while let Some(link) = open.pop() {
        if !combiner.marks.insert(link.node) {
            continue;
        }
        if steps > MOST_STEPS {
            return smallvec![chain];
        }
        match passed(combiner, access, link) {
            Some(earlier) => {
                open.extend(earlier.iter().rev().copied());
                steps += 1;
            }
            None => found.push(link),
        }
    }
    found
}

/// The chains before `link`, if `access` may pass it.
fn passed<'d>(combiner: &'d Combiner, access: &Access, link: Value) -> Option<&'d [Value]> {
    let operands = combiner.dag[link].operands();
    let may_pass = match combiner.dag[link].opcode() {
        Opcode::EntryToken | Opcode::TokenFactor => {
            return Some(operands).filter(|all| all.len() <= WIDEST_SEARCHED);
        }
        Opcode::Load | Opcode::Store => {
            let other = Access::of(combiner, link.node)?;
            [access, &other].iter().all(|it| it.is_load() && it.is_simple())
                || !access.may_alias(&other, combiner.target)
        }
        Opcode::LifetimeStart | Opcode::LifetimeEnd => {
            Extent::of_lifetime(combiner, link.node)?.overlaps(&access.extent) == Some(false)
        }
        _ => false,
    };
    may_pass.then(|| &operands[..1])
}

fn better_chain(combiner: &mut Combiner, access: &Access, chain: Value) -> Value {
    let dependences = dependences(combiner, access, chain);
    combiner.dag.token_factor(&dependences)
}

/// An access follows only what it may alias. What followed it still follows all that it did.
pub fn find_better_chain(combiner: &mut Combiner, access: &Access) -> Option<Value> {
    // Most accesses cannot pass even the node that they follow, and need no search.
    let is_first_link_passed =
        passed(combiner, access, access.chain).is_some_and(|earlier| !earlier.is_empty());
    if !is_first_link_passed || !access.is_load() && access.extent.is_nowhere(combiner.dag) {
        return None;
    }
    let chain =
        Some(better_chain(combiner, access, access.chain)).filter(|&better| better != access.chain)?;
    let moved = combiner.rebuild(&Access { chain, ..*access });
    let both = combiner.dag.token_factor(&[access.chain, moved.after()]);
    if moved.node == access.node {
        return None;
    }
    if access.is_load() {
        combiner.replace(access.node, &[moved.first_result(), both]);
    } else {
        combiner.worklist.push(both.node);
        combiner.dag.redirect(access.node, |_| both);
        combiner.dag.remove_if_unused(access.node, &mut |id| combiner.worklist.push(id));
    }
    Some(access.first_result())
}

/// A run of stores to different parts of one object is unordered, however long it is.
pub fn parallelize_stores(combiner: &mut Combiner, last: &Access) -> Option<Value> {
    let joins = |store: &Access| {
        store.is_simple() && store.has_base_of(last) && combiner.dag.has_one_use(store.first_result())
    };
    let mut next = Some(combiner.as_store(last.chain).filter(joins)?);
    let mut run = vec![*last];
    let mut ends = std::collections::BTreeMap::from([(last.extent.start, last.extent.end)]);
    while let Some(store) = next
        && ends.range(..store.extent.end).next_back().is_none_or(|(_, &end)| end <= store.extent.start)
    {
        ends.insert(store.extent.start, store.extent.end);
        run.push(store);
        next = combiner.as_store(store.chain).filter(joins);
    }
    let start = run[1..].last()?.chain;
    let rechain = |store: &Access| {
        let chain = better_chain(combiner, store, start);
        match store.node == last.node {
            true => combiner.rebuild(&Access { chain, ..*store }).first_result(),
            false => combiner.dag.update_chain(store.node, chain).result(0),
        }
    };
    let mut stores: Vec<_> = run.iter().rev().map(rechain).collect();
    if stores.iter().all(|&store| combiner.dag[store].operands()[0] != start) {
        stores.insert(0, start);
    }
    let all = combiner.dag.token_factor(&stores);
    combiner.replace(last.node, &[all]);
    stores.iter().for_each(|store| combiner.worklist.push(store.node));
    Some(last.first_result())
}

/// LLVM's `reachesChainWithoutSideEffects`: whether only loads come between `earlier` and `chain`.
pub(super) fn follows_directly(combiner: &Combiner, chain: Value, earlier: Value) -> bool {
    fn within(combiner: &Combiner, chain: Value, earlier: Value, depth: u32) -> bool {
        let node = &combiner.dag[chain];
        let reaches = |&link: &Value| within(combiner, link, earlier, depth - 1);
        match node.opcode() {
            _ if chain == earlier => true,
            _ if depth == 0 => false,
            Opcode::TokenFactor => {
                combiner.dag.has_one_use(earlier) && node.operands().contains(&earlier)
                    || node.operands().iter().all(reaches)
            }
            Opcode::Load => {
                node.memory().is_some_and(|memory| !memory.volatile) && reaches(&node.operands()[0])
            }
            _ => false,
        }
    }
    within(combiner, chain, earlier, 2)
}
