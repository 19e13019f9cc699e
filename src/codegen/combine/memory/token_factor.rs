//! Token factors: as flat and as narrow as the order that they state allows.

use smallvec::{SmallVec, smallvec};

use crate::codegen::combine::Combiner;
use crate::dag::{CHAIN, Dag, NodeId, Opcode, Value};

/// LLVM leaves a wider token factor as it is.
const MOST_OPERANDS: usize = 2048;
/// LLVM looks at this many nodes for operands that others already follow.
const MOST_SEARCHED: usize = 1024;

/// The chains that an access, a marker, a copy or a token factor follows. A call ends the search.
fn predecessors<'d>(dag: &'d Dag, id: NodeId) -> &'d [Value] {
    use Opcode::*;
    match dag[id].opcode() {
        TokenFactor => dag[id].operands(),
        Load | Store | LifetimeStart | LifetimeEnd | CopyToReg => &dag[id].operands()[..1],
        _ => &[],
    }
}

/// A token factor of two chains is just the later one, if that directly follows the other.
pub fn drop_direct_predecessor(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &*combiner.dag;
    let &[a, b] = dag[value].operands() else { return None };
    let follows =
        |later: Value, earlier| dag[later].operands().first() == Some(&earlier) && dag.ty(earlier) == CHAIN;
    let covers = |&(later, earlier): &(Value, Value)| later == earlier || follows(later, earlier);
    [(a, b), (b, a)].into_iter().find(covers).map(|(later, _)| later)
}

/// Inlines the token factors that only this one uses, and drops each chain that another operand follows.
pub fn flatten(combiner: &mut Combiner, value: Value) -> Option<Value> {
    let dag = &*combiner.dag;
    if dag[value].operands().len() > MOST_OPERANDS {
        return None;
    }
    let is_inner = |chain: Value| dag[chain].opcode() == Opcode::TokenFactor && dag.has_one_use(chain);
    let absorbs = |&user: &NodeId| is_inner(value) && dag[user].opcode() == Opcode::TokenFactor;
    if let Some(outer) = dag.users(value.node).next().filter(absorbs) {
        combiner.worklist.push(outer);
    }
    let (mut factors, mut next): (SmallVec<[_; 8]>, _) = (smallvec![value], 0);
    let mut chains = Vec::with_capacity(dag[value].operands().len());
    combiner.marks.clear(combiner.dag);
    combiner.marks.insert(dag.entry().node);
    while let Some(&factor) = factors.get(next).filter(|_| chains.len() <= MOST_OPERANDS) {
        for &chain in dag[factor].operands().iter().filter(|chain| combiner.marks.insert(chain.node)) {
            if is_inner(chain) { factors.push(chain) } else { chains.push(chain) }
        }
        next += 1;
    }
    chains.extend(&factors[next..]);
    drop_followed(combiner, &mut chains);
    (chains != combiner.dag[value].operands()).then(|| combiner.dag.token_factor(&chains))
}

/// Searches up from all chains at once, breadth first, and drops each that the search from another meets.
/// As in LLVM, it ends once at most one search is still open; one that reaches the entry stays open.
fn drop_followed(combiner: &mut Combiner, chains: &mut Vec<Value>) {
    let dag = &*combiner.dag;
    combiner.places.clear(dag);
    (0..).zip(&*chains).for_each(|(place, chain)| _ = combiner.places.label(chain.node, place));
    // For each chain, the one whose search has taken its own over, and the nodes that its search has queued.
    let (mut heirs, mut queued): (Vec<usize>, _) = ((0..chains.len()).collect(), vec![1; chains.len()]);
    let mut queue = Vec::with_capacity(2 * chains.len());
    queue.extend(chains.iter().map(|chain| chain.node).zip(0..));
    let mut open = chains.len();
    combiner.marks.clear(combiner.dag);
    for next in 0..MOST_SEARCHED {
        let Some(&(node, mut search)) = queue.get(next).filter(|_| open > 1) else { break };
        while heirs[search] != search {
            search = heirs[search];
        }
        for earlier in predecessors(dag, node).iter().filter(|earlier| combiner.marks.insert(earlier.node)) {
            if let Some(met) = combiner.places.get(earlier.node).map(|place| place as usize) {
                let inherited = std::mem::take(&mut queued[met]);
                (heirs[met], open) = (search, open.saturating_sub(1));
                queued[search] += inherited;
            }
            queued[search] += 1;
            queue.push((earlier.node, search));
        }
        queued[search] -= 1;
        open = (open + usize::from(node == dag.entry().node)).saturating_sub((queued[search] == 0).into());
    }
    let mut kept = heirs.iter().enumerate().map(|(place, &heir)| heir == place);
    chains.retain(|_| kept.next() == Some(true));
}
