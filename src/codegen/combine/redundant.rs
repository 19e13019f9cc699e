//! Private accesses that earlier or later ones make needless.

use super::effects::{self, Access, Effect, Kind, REACH};
use super::{Combiner, Phase};
use crate::dag::{NodeId, Value};

const DOUBT: &str = "LLVM may find other parts of a split access needless, as it follows chains only so far";

impl Combiner<'_, '_> {
    /// Tells whether it removed any.
    pub(super) fn remove_redundant_accesses(&mut self) -> bool {
        let (effects, before) = (effects::list(self.dag, false), self.dag.generation());
        let mut first_of_instruction = 0;
        for (index, effect) in effects.iter().enumerate() {
            if effects[first_of_instruction].order != effect.order {
                first_of_instruction = index;
            }
            let earlier = &effects[first_of_instruction.saturating_sub(4 * REACH)..first_of_instruction];
            if self.dag[effect.node].is_removed() {
                continue;
            }
            self.dag.source = self.dag[effect.node].source;
            let generation = self.dag.generation();
            match effect.kind {
                Kind::Load(load) if load.is_plain_private() => {
                    self.reuse_known_value(effect.node, &load, earlier)
                }
                Kind::Store(store) if store.is_plain_private() => {
                    self.drop_needless_stores(effect.node, &store, earlier)
                }
                Kind::End(object) => self.drop_stores_to_dead_object(object, earlier),
                _ => {}
            }
            if self.phase == Phase::Legal && self.dag.generation() != generation {
                self.doubts.push((self.dag[effect.node].source.line, DOUBT));
            }
        }
        self.dag.generation() != before
    }

    /// The live effects within reach, nearest first.
    fn nearest<'e>(&self, earlier: &'e [Effect]) -> smallvec::SmallVec<[&'e Effect; REACH]> {
        let live = earlier.iter().rev().filter(|effect| !self.dag[effect.node].is_removed());
        live.take_while(|effect| !matches!(effect.kind, Kind::Barrier)).take(REACH).collect()
    }

    /// A load takes the value of the store that it reads, or of an equal load before it.
    fn reuse_known_value(&mut self, id: NodeId, load: &Access, earlier: &[Effect]) {
        let ty = load.memory.ty;
        for effect in self.nearest(earlier) {
            let value = match effect.kind {
                Kind::Load(other)
                    if other.is_plain_private() && other.covers(load) && other.memory.ty == ty =>
                {
                    effect.node.result(0)
                }
                Kind::Store(store) if store.may_alias(load) => {
                    let stored = store.memory.ty;
                    let is_alike = stored.bits() == ty.bits()
                        || stored.is_word() && ty.is_word()
                        || stored.is_vector() && ty.is_vector() && stored.element() == ty.element();
                    if !(store.is_plain_private()
                        && store.covers(load)
                        && store.offset == load.offset
                        && is_alike
                        && ty.bits() <= stored.bits())
                    {
                        return;
                    }
                    self.dag.slice(self.dag[effect.node].operands()[1], 0, ty)
                }
                _ => continue,
            };
            let chain = self.dag[id].operands()[0];
            self.replace(id.result(0), value);
            return self.replace(id.result(1), chain);
        }
    }

    /// A store goes if memory holds its value already; an earlier one goes if this overwrites it unread.
    fn drop_needless_stores(&mut self, id: NodeId, store: &Access, earlier: &[Effect]) {
        let value = self.dag[id].operands()[1];
        let mut was_read = false;
        for effect in self.nearest(earlier) {
            if self.dag[effect.node].is_removed() {
                continue;
            }
            match effect.kind {
                Kind::Load(load) if load.may_alias(store) => {
                    if self.dag.without_bitcasts(value) == effect.node.result(0)
                        && load.covers(store)
                        && store.covers(&load)
                    {
                        return self.unchain(id);
                    }
                    was_read = true;
                }
                Kind::Store(other) if other.may_alias(store) => {
                    if !other.is_plain_private() || !store.covers(&other) || was_read {
                        return;
                    }
                    if other.covers(store) && self.dag[effect.node].operands()[1] == value {
                        return self.unchain(id);
                    }
                    self.unchain(effect.node);
                }
                _ => {}
            }
        }
    }

    /// Nothing reads a store just before its object's life ends.
    fn drop_stores_to_dead_object(&mut self, object: Value, earlier: &[Effect]) {
        for effect in self.nearest(earlier) {
            match effect.kind {
                Kind::Store(store) if store.base == object && store.is_plain_private() => {
                    self.unchain(effect.node)
                }
                Kind::End(other) if other != object => {}
                _ => return,
            }
        }
    }

    /// Takes a store out of its chain.
    pub(super) fn unchain(&mut self, store: NodeId) {
        self.replace(store.result(0), self.dag[store].operands()[0]);
    }
}
