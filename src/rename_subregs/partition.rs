//! Disjoint sets of small integers.

pub(super) struct Partition {
    parents: Vec<usize>,
}

impl Partition {
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len).collect() }
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Each member's set, and how many there are. Sets are numbered by their least members.
    pub fn into_sets(self) -> (Vec<usize>, usize) {
        let (mut sets, mut count) = (self.parents, 0);
        for member in 0..sets.len() {
            // A parent is never above its child, so it has its number already.
            let is_root = sets[member] == member;
            sets[member] = if is_root { count } else { sets[sets[member]] };
            count += usize::from(is_root);
        }
        (sets, count)
    }
}
