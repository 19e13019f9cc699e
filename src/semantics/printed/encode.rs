//! What one stage computes and does, as terms.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::arithmetic::poison_at_least_value;
use super::effects::Call;
use super::events::{Action, Conduct, EventSet};
use super::library;
use super::memory::Memory;
use super::places::{Object, Place, Reach};
use super::registers::Glue;
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use super::world::World;
use crate::dag::{Attr, Opcode, Type};
use crate::semantics::meanings::{Behaviour, Meaning, meaning_of};
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces, shape};
use crate::semantics::terms::moves::Operation;
use crate::semantics::terms::term::{Term, Terms};
use crate::syntax::log::{Graph, Node, Use, tokens};

/// A stage with a wider value, or with more accesses and effects, is not checked.
const MOST_BITS: u32 = 1 << 16;
const MOST_EVENTS: usize = 4096;

/// The terms that stand in for some inputs or nodes of a graph, by their names.
pub(crate) type Bindings<'t> = HashMap<String, Term<'t>>;

/// Which of a graph's assertions are taken as given. Any other is a claim of LLVM's, which has to be checked.
#[derive(Clone, Copy)]
pub(crate) enum Trust {
    /// All, since the first stage says what the IR says.
    All,
    /// Those about an input whose uninterpreted function has this number or a higher one. Legalisation brings in
    /// registers, and its assertions about those are held against the inputs that they replace.
    NewInputs(usize),
    Nothing,
}

/// One stage of a block, as terms.
pub(crate) struct Encoded<'t, 'g> {
    pub graph: &'g Graph<'g>,
    pub trust: Trust,
    /// For each node, its results that have bits.
    values: Vec<SmallVec<[Option<Lanes<'t>>; 2]>>,
    /// The conditions that the stage's assertions let a check assume.
    pub given: Vec<Term<'t>>,
    /// What is assumed of which term, each with the node that says so.
    pub assumptions: Vec<(Term<'t>, AssumedBits, usize)>,
    /// Each virtual register that it writes, with the value.
    pub writes: Vec<(&'g str, Use)>,
    pub memory: Memory<'t, 'g>,
    /// Whether some access goes through plain `poison` or `undef`, as in tests that need some place to store to.
    pub accesses_nowhere: bool,
    /// The terms of the bytes that are loaded with a `!range`, whose bounds the log does not show.
    pub ranged: HashSet<u32>,
    /// Each condition with the block that it leads to and the node that gives it, in order.
    pub branches: Vec<(Lane<'t>, &'g str, Option<Use>)>,
    /// The variables that stand for the results of its uninterpreted nodes.
    pub results: Vec<Term<'t>>,
    /// The nodes that stand for an input that legalisation replaces: each with its name and its offset.
    pub inputs: Vec<(usize, String, Term<'t>)>,
}

impl<'t> Encoded<'t, '_> {
    pub fn value(&self, (node, result): Use) -> Option<&Lanes<'t>> {
        self.values[node].get(result)?.as_ref()
    }
}

pub(super) struct Encoder<'w, 't, 'g> {
    pub terms: &'t Terms,
    pub world: &'w World<'t>,
    pub bindings: &'w Bindings<'t>,
    pub graph: &'g Graph<'g>,
    pub out: Encoded<'t, 'g>,
    /// For each node, the events that come before it, and its own.
    pub earlier: Vec<EventSet>,
    /// For each node, those of them that it follows by chains alone.
    chained: Vec<EventSet>,
    /// For each node, the object that it points into.
    pub objects: Vec<Option<Object<'g>>>,
    /// The objects whose address has been handed to something other than a load or a store.
    pub escaped: HashSet<Object<'g>>,
    /// The nodes whose glue is used, and what that of each node so far hands on.
    pub glued: HashSet<usize>,
    pub glue: HashMap<usize, Glue<'t, 'g>>,
    pub library_calls: library::Calls,
    /// How many effects of each function came before the latest, and how many volatile loads of each byte.
    pub effect_counts: HashMap<u64, usize>,
    pub polls: HashMap<Place, usize>,
    /// The 16-bit float, with its type, that each widened one comes from. It spares the terms that would narrow it again.
    pub halves: HashMap<u32, (Term<'t>, Type)>,
    /// The whole register of each result of a machine node. The type of one within a pattern may be narrower.
    pub registers: HashMap<Use, Term<'t>>,
    /// The index of the node that is being encoded.
    pub index: usize,
    /// The index of the step that is being encoded, if the node has an expansion.
    pub step: usize,
}

/// The results of a node that have bits, in order.
pub(super) type Results<'t> = SmallVec<[Lanes<'t>; 2]>;

pub(super) fn one(lanes: Lanes) -> Option<Results> {
    Some(SmallVec::from_iter([lanes]))
}

/// Values in pieces of 32 bits, which legalisation does not change.
pub(super) fn words<'t>(values: &[Lanes<'t>]) -> Vec<Lane<'t>> {
    values.iter().flat_map(|lanes| pieces(lanes, 32)).collect()
}

/// Turns a graph into terms, or gives `None` if it is too large.
pub(crate) fn encode<'t, 'g>(
    world: &World<'t>,
    graph: &'g Graph<'g>,
    bindings: &Bindings<'t>,
    trust: Trust,
) -> Option<Encoded<'t, 'g>> {
    let (values, given, assumptions, writes, memory, ranged, branches, results, inputs) = Default::default();
    let accesses_nowhere = false;
    let out = Encoded {
        graph,
        trust,
        values,
        given,
        assumptions,
        writes,
        memory,
        accesses_nowhere,
        ranged,
        branches,
        results,
        inputs,
    };
    let (terms, glued) =
        (world.unknowns.terms, graph.nodes.iter().filter_map(|node| graph.glued_to(node)).collect());
    let (earlier, chained, objects, escaped, glue, effect_counts, polls, halves, registers, index, step) =
        Default::default();
    let mut encoder = Encoder {
        terms,
        world,
        bindings,
        graph,
        out,
        earlier,
        chained,
        objects,
        escaped,
        glued,
        glue,
        library_calls: library::Calls::of(graph),
        effect_counts,
        polls,
        halves,
        registers,
        index,
        step,
    };
    for node in &graph.nodes {
        let is_too_wide = node.types.iter().any(|ty| ty.bits() > MOST_BITS);
        if world.is_full() || is_too_wide || encoder.out.memory.events.len() > MOST_EVENTS {
            return None;
        }
        encoder.add(node);
    }
    Some(encoder.out)
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    fn add(&mut self, node: &'g Node<'g>) {
        (self.index, self.step) = (self.earlier.len(), 0);
        let [mut earlier, mut chained] = <[EventSet; 2]>::default();
        for &operand in &node.operands {
            earlier.add(&self.earlier[operand.0]);
            if self.graph.ty(operand).bits() == 0 {
                chained.add(&self.chained[operand.0]);
            }
        }
        self.earlier.push(earlier);
        self.chained.push(chained);
        let meaning = meaning_of(node.operation, self.world.architecture);
        let object = self.object(node, meaning);
        self.objects.push(object);
        let fits = |results: &Results| {
            let shapes = results.iter().map(|it| it.iter().map(|lane| lane.width()).collect::<Vec<_>>());
            shapes.eq(node.value_types().into_iter().map(|ty| vec![shape(ty).0; shape(ty).1 as usize]))
        };
        let results = match self.known(meaning, node).filter(fits) {
            Some(results) => self.with_unread_flags(node, meaning, results),
            None => {
                // Even a store may do anything with its address, if it is not understood.
                self.escaped.extend(node.operands.iter().filter_map(|it| self.objects[it.0]));
                let results = self.uninterpreted(node, Conduct::Unknown);
                self.with_unread_flags(node, None, results)
            }
        };
        let mut results = results.into_iter();
        let values = node.types.iter().map(|ty| if ty.bits() > 0 { results.next() } else { None });
        self.out.values.push(values.collect());
    }

    /// The results of a node whose meaning is known.
    fn known(&mut self, meaning: Option<Meaning>, node: &'g Node<'g>) -> Option<Results<'t>> {
        if let Some(&bits) = self.bindings.get(node.name) {
            return one(low_bits(&[Lane::exact(bits)], node.types[0])?);
        }
        let x = self.operands(node);
        match meaning {
            // A node with no operands and no bits, such as a block's label, is only there to be named.
            _ if node.types[0].bits() == 0 && node.operands.is_empty() => Some(Results::new()),
            _ if self.library_calls.nodes.contains(&self.index) => self.part_of_library_call(node),
            Some(Meaning::Special(Behaviour::Barrier)) => Some(self.uninterpreted(node, Conduct::Barrier)),
            Some(meaning) if !self.reads_whole(meaning, node) => None,
            Some(Meaning::Composite(expand) | Meaning::Value(expand)) => self.value_of(expand, node, &x),
            Some(Meaning::Branch(expand)) => self.branch_on(expand, node, &x),
            Some(Meaning::Loaded(expand)) => self.load_into(expand, node, &x),
            Some(Meaning::Core(opcode)) => self.of_opcode(opcode, node, &x),
            Some(Meaning::Special(behaviour)) => self.special(behaviour, node, &x),
            None => self.machine(node),
        }
    }

    fn of_opcode(&mut self, opcode: Opcode, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        use Opcode::*;
        let mask;
        let attr = match opcode {
            Constant | ConstantFP | FrameIndex | GlobalAddress => return self.leaf(opcode, node),
            TokenFactor | MergeValues | Br | BrCond => return self.control(opcode, node, x),
            CopyFromReg if x.len() == 1 => return self.copy_from_reg(node),
            CopyToReg if x.len() == 2 && node.value_types().is_empty() => return self.copy_to_reg(node),
            LifetimeStart | LifetimeEnd if x.len() == 1 => return self.lifetime(node, opcode == LifetimeEnd),
            Load => return self.load(node, x),
            Store => return self.store(node, x),
            WorkItemIdX | WorkItemIdY | WorkItemIdZ => return self.work_item_id(node),
            MbcntLo | MbcntHi => return self.count_of_lower_lanes(opcode == MbcntHi, x),
            BufferLoad | BufferStore | SBufferLoad => return self.buffer(node, x),
            _ if node.types.len() > 1 => return None,
            AssertAlign => Attr::Int(node.detail.parse().ok()?),
            AssertZext | AssertSext | SignExtendInReg => {
                Attr::From(self.graph.value_type(node)?.ok().filter(|it| it.is_int())?.lane_bits())
            }
            VectorShuffle => {
                mask = tokens::mask(node.detail).ok()?;
                Attr::Mask(&mask)
            }
            _ => Attr::None,
        };
        let types = self.types_of_operands(node);
        let operation =
            Operation { opcode, attr, flags: node.known_flags(), ty: node.types[0], types: &types };
        let lanes = self.computed(operation, x)?;
        one(if node.operation == "abs_min_poison" { poison_at_least_value(&lanes, &x[0]) } else { lanes })
    }

    fn special(&mut self, behaviour: Behaviour, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let ty = node.types[0];
        match (behaviour, x) {
            (Behaviour::RegisterName, _) => self.register_name(node),
            (Behaviour::CompareAndBranch, _) => self.compare_and_branch(node, x),
            (Behaviour::Pool, _) => self.named_address(node),
            (Behaviour::Address(relocation), _) => self.wrapped_address(relocation, node),
            (Behaviour::Annotation, _) => Some(Results::new()),
            (Behaviour::TableJump, _) => self.table_jump(node),
            (Behaviour::IndirectJump, _) => self.indirect_jump(node),
            (Behaviour::Float, _) => self.float(node, x),
            (Behaviour::Function(name), _) => {
                let types = &node.value_types();
                let function = &format!("{name} {types:?}");
                Some(
                    self.call(node, Call { function, arguments: words(x), types, conduct: Conduct::Unknown }),
                )
            }
            (Behaviour::KernelInput, _) => one([self.kernel_input(node, Kind::Result)?].into()),
            (Behaviour::AcrossLanes(name), _) => self.across_lanes(name, node, x),
            (Behaviour::Ballot, [truth]) => Some(self.ballot(truth[0], ty)),
            (Behaviour::CompareMask, [_, _]) => {
                let holds = self.comparison(node, self.graph.ty(self.graph.values(node).next()?), x)?;
                Some(self.ballot(holds[0], ty))
            }
            (Behaviour::DivergentBranch(name), [_]) => self.divergent_branch(node, name, words(x)),
            (Behaviour::CompareAndSwap, _) => self.compare_and_swap(node, x),
            (Behaviour::Atomic, _) => self.atomic(node, x),
            (Behaviour::Buffer, _) => self.buffer(node, x),
            (
                Behaviour::Barrier
                | Behaviour::TableDestination
                | Behaviour::Ballot
                | Behaviour::CompareMask
                | Behaviour::DivergentBranch(_),
                _,
            ) => None,
        }
    }

    /// The value of a core opcode, unless its types do not fit it or are too wide.
    pub fn computed(&mut self, operation: Operation, x: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        let Operation { opcode, attr, ty, types, .. } = operation;
        opcode.takes(types, ty, attr).then_some(())?;
        self.moved(operation, x).or_else(|| self.lane_wise(operation, x))
    }

    /// The operands that have bits.
    pub fn operands(&self, node: &Node) -> Vec<Lanes<'t>> {
        self.graph.values(node).filter_map(|operand| self.out.value(operand).cloned()).collect()
    }

    pub fn types_of_operands(&self, node: &Node) -> Vec<Type> {
        self.graph.values(node).map(|it| self.graph.ty(it)).collect()
    }

    /// The variable for the arbitrary bits of one lane of this node. It goes by the node's name, so a node that lives
    /// on into a later stage keeps its bits.
    pub fn choice(&self, lane: usize, width: u32) -> Term<'t> {
        let node = self.graph.nodes[self.index].name;
        let name = format!("choice {node} {} {lane}", self.step);
        self.world.unknowns.apply(Kind::Choice, node, name, &[], width)
    }

    pub fn assume(&mut self, term: Term<'t>, assumed: AssumedBits) {
        self.world.unknowns.assume(term, assumed);
        self.out.given.push(assumed.holds(term));
        self.out.assumptions.push((term, assumed, self.index));
    }

    /// A lane of which the graph asserts something. It is poison where that fails, unless the assertion is trusted.
    pub fn asserted(&mut self, lane: Lane<'t>, assumed: AssumedBits) -> Lane<'t> {
        let holds = assumed.holds(lane.bits);
        let is_trusted = match self.out.trust {
            Trust::All => true,
            _ if self.world.is_given(holds) => return lane,
            Trust::NewInputs(first) => self.world.unknowns.depends_on_input_since(lane.bits, first),
            Trust::Nothing => false,
        };
        if is_trusted {
            self.assume(lane.bits, assumed);
            return lane;
        }
        lane.poison_if(!holds).maybe_poison_if(lane.is_arbitrary())
    }

    /// Makes the node that is being encoded an event.
    pub fn record(&mut self, reach: Reach<'g>, action: Action<'t, 'g>, digest: u64) {
        let sets = [&mut self.earlier[self.index], &mut self.chained[self.index]];
        let event = self.out.memory.push(
            self.index,
            sets.each_ref().map(|it| EventSet::clone(it)),
            reach,
            action,
            digest,
        );
        sets.into_iter().for_each(|it| it.insert(event));
    }
}
