//! Where lanes that part at a branch meet again, and which loops they leave at different times.
//!
//! Each way out of the branch gets a label, which is passed on in reverse postorder. A block that two
//! labels reach is a join, and passes on its own. The walk ends when all that is open is one block.
//! An edge back to a loop's header is followed on to the loop's exits, since lanes that go round again
//! leave later. If such lanes part from others that leave now, the loop has a divergent exit.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::support::cfg::Cfg;

/// A long run of early exits makes each walk as long as the function. Real code needs far fewer steps.
const MOST_STEPS_PER_BLOCK: usize = 256;

pub(super) struct Paths<'c> {
    cfg: &'c Cfg,
    /// By header, the sorted blocks of each loop that has been asked about.
    members: HashMap<usize, Vec<usize>>,
    /// The headers of the loops that are known to have a divergent exit.
    left_apart: HashSet<usize>,
    /// The block at which all of a branch's paths meet, if they pass no loop and no other entry before it.
    meets_at: Vec<Option<usize>>,
    steps_left: usize,
}

#[derive(Default)]
pub(super) struct Parting {
    pub joins: SmallVec<[usize; 4]>,
    /// The headers of loops that are newly found to have a divergent exit.
    pub loops: Vec<usize>,
}

/// Blocks and their labels, with the first in reverse postorder last.
type Labelled = SmallVec<[(usize, usize); 4]>;

impl<'c> Paths<'c> {
    pub fn new(cfg: &'c Cfg) -> Self {
        Self {
            cfg,
            members: HashMap::new(),
            left_apart: HashSet::new(),
            meets_at: vec![None; cfg.rank.len()],
            steps_left: MOST_STEPS_PER_BLOCK * cfg.order.len(),
        }
    }

    /// The blocks that reach an edge back to `header` without passing through it.
    pub fn members(&mut self, header: usize) -> &[usize] {
        let cfg = self.cfg;
        self.members.entry(header).or_insert_with(|| {
            let (mut seen, mut open) = (HashSet::<_>::from([header]), vec![header]);
            while let Some(block) = open.pop() {
                let inside =
                    cfg.predecessors[block].iter().filter(|&&from| cfg.rank[from] >= cfg.rank[header]);
                open.extend(inside.filter(|&&from| seen.insert(from)));
            }
            let mut members = Vec::from_iter(seen);
            members.sort_unstable();
            members
        })
    }

    /// The joins and the divergent loop exits that a branch causes, or `None` once the steps have run out.
    pub fn parting_at(&mut self, branch: usize) -> Option<Parting> {
        let (cfg, mut parting) = (self.cfg, Parting::default());
        // The blocks still to pass their label on, and the headers that lanes have gone back to.
        let (mut open, mut headers, mut is_enclosed) = (Labelled::new(), Labelled::new(), true);
        let mut edges =
            SmallVec::<[_; 4]>::from_iter(cfg.successors[branch].iter().map(|&to| (branch, to, to)));
        loop {
            for (from, to, label) in edges.drain(..) {
                let is_back = cfg.rank[to] <= cfg.rank[from];
                is_enclosed &= !is_back;
                if is_back && cfg.rank[to] > cfg.rank[branch] {
                    continue;
                }
                let list = if is_back { &mut headers } else { &mut open };
                match list.binary_search_by(|&(block, _)| cfg.rank[to].cmp(&cfg.rank[block])) {
                    Err(place) => list.insert(place, (to, label)),
                    Ok(place) if list[place].1 == label => {}
                    Ok(place) => {
                        list[place].1 = to;
                        parting.joins.push(to);
                    }
                }
            }
            if open.len() + headers.len() <= 1 {
                self.meets_at[branch] = open.first().filter(|_| is_enclosed).map(|&(block, _)| block);
                return Some(parting);
            }
            self.steps_left =
                self.steps_left.checked_sub(if headers.is_empty() { 1 } else { 1 + open.len() })?;
            // The innermost loop is finished before anything that lies outside it.
            let next = match headers.first() {
                Some(&(header, _)) => {
                    let members = self.members(header);
                    open.iter().rposition(|(block, _)| members.binary_search(block).is_ok())
                }
                None => Some(open.len() - 1),
            };
            if let Some((block, label)) = next.map(|place| open.remove(place)) {
                is_enclosed &= cfg.dominates(branch, block) && !cfg.successors[block].is_empty();
                // Every block between an inner branch and its join would get this label, so skip to the join.
                let ways = self.meets_at[block].as_ref().map_or(&cfg.successors[block], std::slice::from_ref);
                edges.extend(ways.iter().map(|&to| (block, to, label)));
            } else {
                let (header, label) = headers.remove(0);
                parting.loops.extend(self.left_apart.insert(header).then_some(header));
                let members = self.members(header);
                let ways = members
                    .iter()
                    .flat_map(|&from| cfg.successors[from].iter().map(move |&to| (from, to, label)));
                edges.extend(ways.filter(|(_, to, _)| members.binary_search(to).is_err()));
            }
        }
    }
}
