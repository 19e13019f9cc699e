//! The facts found so far about one graph.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Known, KnownBits};
use crate::dag::{Dag, NodeId, Opcode, Value};
use crate::support::bits::Word;

/// What is known of a value, or of each of the lanes that were asked about.
#[derive(Clone, Debug)]
pub(super) struct Facts<K = KnownBits> {
    pub known: K,
    pub sign_bits: u32,
}

/// How an answer depends on the depth that remained when it was worked out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    /// The answer is the same for this depth and any greater one. So most nodes are computed
    /// once, and not once for each depth.
    pub need: u8,
    /// Less depth might give facts that this answer lacks, as a few of LLVM's rules can.
    pub is_non_monotonic: bool,
}

impl Reach {
    /// The need of an answer that met the limit, and so holds for its own depth alone.
    pub const CUT_SHORT: u8 = u8::MAX;
    pub const ANY_DEPTH: Self = Self { need: 0, is_non_monotonic: false };

    pub fn include(&mut self, operand: Self) {
        self.need = self.need.max(operand.need);
        self.is_non_monotonic |= operand.is_non_monotonic;
    }
}

/// One answer, as plain data that needs no allocation up to 128 bits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// The low 128 bits of the masks of zeros and of ones.
    low: [[u64; 2]; 2],
    /// For a value of more than 128 bits, the index of its masks in `Memo::wide`.
    wide: u32,
    /// The entry is stale unless this equals the memo's epoch.
    epoch: u32,
    width: u16,
    sign_bits: u16,
    pub reach: Reach,
    /// The greatest remaining depth at which the combiner found nothing to simplify here.
    searched: u8,
}

impl Entry {
    #[inline]
    pub fn width(&self) -> u32 {
        self.width.into()
    }

    #[inline]
    pub fn sign_bits(&self) -> u32 {
        self.sign_bits.into()
    }
}

/// Where an answer is: in a node's own entry, or in the one shared entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct EntryId(usize);

impl EntryId {
    /// The entry for answers that are not kept. The next question overwrites it.
    pub const PASSING: Self = Self(0);

    /// The node's own entry. It holds the answer about all lanes of the first result, unless that met the limit.
    #[inline]
    pub fn of(value: Value) -> Self {
        Self(value.node.index() + 1)
    }
}

/// Any other question: the value, the remaining depth, and the hops and the lanes if it has some.
pub(super) type Question = (Value, u8, u8, Box<[u32]>);

#[derive(Debug, Default)]
pub(super) struct Memo {
    entries: Vec<Entry>,
    /// For each node, a round, and a bit for each depth at which its answer met the limit and found nothing.
    blanks: Vec<(u32, u8)>,
    wide: Vec<KnownBits>,
    others: HashMap<Question, Entry>,
    epoch: u32,
    /// Each edit of the graph starts a new round, and `blanks` and `others` last for one round.
    round: u32,
    /// Whether some answer rests on nodes that were read without a question, and so are not watched.
    pub is_unwatched: bool,
}

impl Memo {
    /// Forgets every answer, in constant time. A new memo must be cleared before its first use.
    #[inline]
    pub fn clear(&mut self) {
        if !self.wide.is_empty() {
            self.wide = Vec::new();
        }
        self.next_round();
        (self.epoch, self.is_unwatched) = (self.round, false);
    }

    #[inline]
    fn next_round(&mut self) {
        if !self.others.is_empty() {
            self.others = HashMap::new();
        }
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.entries.fill(Entry::default());
            self.blanks.fill((0, 0));
            self.epoch = 1;
            1
        });
    }

    /// Drops the answers that rest on these nodes. The combiner goes from users to operands, so it
    /// has little further need of those, and what it asks next is still here.
    pub fn forget(&mut self, dag: &Dag, edited: &[NodeId]) {
        if self.is_unwatched {
            return self.clear();
        }
        self.next_round();
        let mut stale = SmallVec::<[NodeId; 16]>::new();
        for &id in edited {
            // A rule may read the lanes of a vector without asking about them.
            if dag[id].opcode() == Opcode::BuildVector || dag.has_one_use(id.result(0)) {
                self.watch(id.result(0));
            }
            stale.push(id);
            while let Some(id) = stale.pop() {
                if std::mem::take(&mut self.entries[EntryId::of(id.result(0)).0].epoch) == self.epoch {
                    stale.extend(dag.users(id));
                }
            }
        }
    }

    /// Gives a node an entry even if that holds no answer, so that [`Self::forget`] goes on to its users.
    pub fn watch(&mut self, value: Value) {
        let entry = &mut self.entries[EntryId::of(value).0];
        if entry.epoch != self.epoch {
            (entry.epoch, entry.reach.need, entry.searched) = (self.epoch, Reach::CUT_SHORT, 0);
        }
    }

    #[inline]
    pub fn is_searched(&self, value: Value, remaining: u8) -> bool {
        let entry = self.entry(EntryId::of(value));
        entry.epoch == self.epoch && entry.searched >= remaining && value.result == 0
    }

    #[inline]
    pub fn mark_searched(&mut self, value: Value, remaining: u8) {
        if value.result == 0 {
            self.watch(value);
            self.entries[EntryId::of(value).0].searched = remaining;
        }
    }

    /// How many answers are held outside the nodes' own entries.
    #[inline]
    pub fn overflow(&self) -> usize {
        self.wide.len() + self.others.len()
    }

    #[inline]
    pub fn make_room(&mut self, nodes: usize) {
        if self.entries.len() <= nodes {
            self.entries.resize(2 * nodes, Entry::default());
            self.blanks.resize(2 * nodes, (0, 0));
        }
    }

    #[inline]
    pub fn entry(&self, place: EntryId) -> &Entry {
        &self.entries[place.0]
    }

    #[inline]
    pub fn find(&self, value: Value, remaining: u8) -> Option<EntryId> {
        let entry = self.entry(EntryId::of(value));
        ((entry.epoch == self.epoch) & (entry.reach.need <= remaining) & (value.result == 0))
            .then_some(EntryId::of(value))
    }

    /// An answer in a word that holds it.
    #[inline]
    pub fn get<W: Word>(&self, place: EntryId) -> Facts<Known<W>> {
        let width = self.entry(place).width();
        // The bits above the width are clear already, so a mask would be wasted work.
        let mut facts = self.resized(place, if W::IS_MACHINE { 8 * size_of::<W>() as u32 } else { width });
        facts.known.width = width;
        facts
    }

    /// An answer with its known bits cut to `width`, or extended to it with unknown bits.
    pub fn resized<W: Word>(&self, place: EntryId, width: u32) -> Facts<Known<W>> {
        let entry = self.entry(place);
        let known = if W::IS_MACHINE || entry.width <= 128 {
            let mask = |index: usize| W::from_limbs(&entry.low[index], width);
            Known { zero: mask(0), one: mask(1), width }
        } else {
            self.wide[entry.wide as usize].resized(width)
        };
        Facts { known, sign_bits: entry.sign_bits() }
    }

    pub fn known_bits(&self, place: EntryId) -> KnownBits {
        let entry = self.entry(place);
        if entry.width > 128 {
            return self.wide[entry.wide as usize].clone();
        }
        self.get::<u128>(place).known.into()
    }

    pub fn facts(&self, place: EntryId) -> Facts {
        Facts { known: self.known_bits(place), sign_bits: self.entry(place).sign_bits() }
    }

    pub fn put<W: Word>(&mut self, place: EntryId, facts: Facts<Known<W>>, reach: Reach) {
        let Facts { known, sign_bits } = facts;
        let (low, width) = ([known.zero.low_limbs(), known.one.low_limbs()], known.width as u16);
        let wide = if W::IS_MACHINE { 0 } else { self.wide.len() as u32 };
        if !W::IS_MACHINE {
            self.wide.push(known.into());
        }
        self.entries[place.0] =
            Entry { low, wide, epoch: self.epoch, width, sign_bits: sign_bits as u16, reach, searched: 0 };
    }

    pub fn is_blank(&self, value: Value, remaining: u8) -> bool {
        let (round, depths) = self.blanks[value.node.index()];
        round == self.round && depths >> remaining & 1 == 1
    }

    pub fn mark_blank(&mut self, value: Value, remaining: u8) {
        let (round, depths) = &mut self.blanks[value.node.index()];
        *depths =
            1 << remaining | if std::mem::replace(round, self.round) == self.round { *depths } else { 0 };
    }

    /// Copies the remembered answer to `question`, if there is one, into the shared entry.
    pub fn recall(&mut self, question: &Question) -> Option<EntryId> {
        self.entries[EntryId::PASSING.0] = *self.others.get(question)?;
        Some(EntryId::PASSING)
    }

    /// Keeps an answer, unless its node's own entry does.
    pub fn remember(&mut self, question: Question, place: EntryId) {
        if place.0 == EntryId::PASSING.0 {
            self.others.insert(question, *self.entry(place));
        }
    }
}
