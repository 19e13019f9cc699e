//! Merges neighbouring stores of constants, of neighbouring loads, or of vector lanes.
//!
//! AMDGPU merges only before legalisation. One store leads, every store that it attracts merges if
//! it can, and what that makes leads next. The result depends on the order of the leaders.

mod groups;
mod runs;

use std::collections::BTreeMap;

use super::Combiner;
use super::effects::{self, Effect};
use crate::dag::{Origin, Type};
use groups::{Source, Store};

/// A group's stores by their offset.
type Stores = BTreeMap<i64, Store>;

/// A merge of stores of any size ends within this many bytes of its start.
const SPAN: i64 = 15;

const DOUBT: &str = "which of these stores merge depends on the order in which LLVM visits them";

impl Combiner<'_, '_> {
    /// The stores from `first_prepared` on are those that an early step of legalisation made.
    pub fn merge_stores(&mut self, first_prepared: usize) {
        let effects = effects::list(self.dag, true);
        for group in groups::find(self.dag, &effects) {
            let can_grow = |store: &&Store| 2 * store.ty().bytes() <= self.most_bytes(store);
            if group.iter().filter(can_grow).nth(1).is_none() {
                continue;
            }
            let mut stores: Stores = group.iter().map(|&store| (store.access.offset, store)).collect();
            let line = self.dag[group[0].node].source.line;
            let is_doubtful = if group[0].access.memory.origin == Origin::Return {
                // LLVM sees the values of an aggregate only on a second visit, in the other order.
                let (prepared, leaders) =
                    stores.values().partition(|store| store.node.index() >= first_prepared);
                let has_given_up =
                    self.lead_in_turn(Vec::into_iter(leaders).rev().collect(), &mut stores, true, &effects);
                self.lead_prepared(prepared, &mut stores, &effects) || has_given_up
            } else {
                let count = group.len();
                self.lead_in_turn(group, &mut stores, false, &effects);
                (2..count).contains(&stores.len())
            };
            if is_doubtful {
                self.doubts.push((line, DOUBT));
            }
        }
    }

    /// Lets each of `leaders` lead, the last first. Tells whether one was denied its turn: after a
    /// leader fails, LLVM tries no other on the same chain until the graph changes.
    fn lead_in_turn(
        &mut self,
        mut leaders: Vec<Store>,
        stores: &mut Stores,
        share_a_chain: bool,
        effects: &[Effect],
    ) -> bool {
        let mut tried = Vec::<(Type, Source, bool)>::new();
        let (mut has_given_up, mut was_denied) = (false, false);
        while let Some(leader) = leaders.pop() {
            if self.dag[leader.node].is_removed() {
                continue;
            }
            let earlier = tried.iter().find(|&&(ty, source, _)| (ty, source) == (leader.ty(), leader.source));
            if let Some(&(.., gives_up)) = earlier {
                has_given_up |= gives_up;
            } else if has_given_up {
                was_denied |= 2 * leader.ty().bytes() <= self.most_bytes(&leader);
            } else {
                let merged = self.lead(&leader, stores, i64::MIN..=i64::MAX, effects);
                let gives_up = share_a_chain && ends_in_a_run(&leader, stores);
                tried.retain(|(ty, ..)| merged.iter().all(|store| store.ty().bits() != ty.bits()));
                tried.push((leader.ty(), leader.source, gives_up));
                has_given_up = gives_up && merged.is_empty();
                leaders.extend(merged);
            }
            // A float constant that found no partner is stored as an integer, which is a change.
            let is_float =
                leader.source == Source::Constant && !leader.ty().is_int() && leader.ty().bits() >= 32;
            if is_float && !self.dag[leader.node].is_removed() {
                let mut integer = leader;
                integer.access.memory.ty = Type::int(leader.ty().bits());
                stores.insert(leader.access.offset, integer);
                leaders.push(integer);
                has_given_up = false;
            }
        }
        was_denied
    }

    /// Prepared stores become known one by one, from the last. Tells whether any merged.
    fn lead_prepared(&mut self, mut prepared: Vec<Store>, stores: &mut Stores, effects: &[Effect]) -> bool {
        let count = stores.len();
        while let Some(leader) = prepared.pop() {
            // Only a store whose value has been rewritten is visited again.
            let is_revisited =
                leader.source == Source::Load || self.dag.ty(self.value(&leader)) == leader.ty();
            if is_revisited && !self.dag[leader.node].is_removed() {
                let offset = leader.access.offset;
                let known_from = prepared.last().map_or(i64::MIN, |previous| previous.access.end());
                prepared.extend(self.lead(
                    &leader,
                    stores,
                    known_from.clamp(offset - SPAN, offset)..=offset + SPAN,
                    effects,
                ));
            }
        }
        stores.len() < count
    }
}

/// Whether the last two stores that `leader` attracts are neighbours.
fn ends_in_a_run(leader: &Store, stores: &Stores) -> bool {
    let mut attracted = stores.values().rev().filter(|store| leader.attracts(store));
    attracted
        .next()
        .zip(attracted.next())
        .is_some_and(|(last, before)| before.access.end() == last.access.offset)
}
