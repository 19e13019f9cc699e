//! What one stage computes and does, as terms.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::arithmetic::poison_at_least_value;
use super::memory::{Access, StoreSet};
use super::unknowns::{AssumedBits, Kind};
use super::value::{Lane, Lanes};
use super::world::World;
use crate::dag::{Attr, CHAIN, Opcode, Type};
use crate::semantics::meanings::{Behaviour, Meaning, meaning_of};
use crate::semantics::terms::lanes::{AnyLane, low_bits, pieces, recut, shape};
use crate::semantics::terms::moves::Operation;
use crate::semantics::terms::term::{Term, Terms};
use crate::syntax::log::{Graph, Node, Shown, Use, tokens};

/// A block with a wider value is not checked.
const MOST_BITS: u32 = 1 << 16;

/// The terms that replace an earlier stage's inputs, by name, where a later stage reads those inputs in another way.
pub(crate) type Bindings<'t> = HashMap<String, Term<'t>>;

/// A node with a side effect that is not modelled, such as a call.
pub(crate) struct Effect<'t> {
    pub node: usize,
    pub function: String,
    pub arguments: Vec<Lane<'t>>,
    /// Whether the node is known to need every bit of its arguments.
    pub is_strict: bool,
}

/// One stage of a block, as terms.
pub(crate) struct Encoded<'t, 'g> {
    pub graph: &'g Graph<'g>,
    /// For each node, its results that have bits.
    values: Vec<SmallVec<[Option<Lanes<'t>>; 2]>>,
    /// The conditions that the stage's assertions let a check assume.
    pub given: Vec<Term<'t>>,
    /// Each register that it writes, with the value, in order.
    pub writes: Vec<(&'g str, Use)>,
    pub loads: Vec<Access<'t>>,
    pub stores: Vec<Access<'t>>,
    /// The addresses of the stack objects that the stage uses.
    pub frames: Vec<Term<'t>>,
    /// The addresses of the stack objects whose lifetime it ends.
    pub dead: Vec<Term<'t>>,
    /// Each condition with the block that it leads to and the node that gives it, in order.
    pub branches: Vec<(Lane<'t>, &'g str, Option<Use>)>,
    pub effects: Vec<Effect<'t>>,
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
    /// For each node, the stores that come before it.
    pub earlier: Vec<StoreSet>,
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

/// The types of the results that have bits.
fn value_types(node: &Node) -> Vec<Type> {
    node.types.iter().copied().filter(|ty| ty.bits() > 0).collect()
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
) -> Option<Encoded<'t, 'g>> {
    let out = Encoded {
        graph,
        values: Vec::new(),
        given: Vec::new(),
        writes: Vec::new(),
        loads: Vec::new(),
        stores: Vec::new(),
        frames: Vec::new(),
        dead: Vec::new(),
        branches: Vec::new(),
        effects: Vec::new(),
        results: Vec::new(),
        inputs: Vec::new(),
    };
    let terms = world.unknowns.terms;
    let mut encoder = Encoder { terms, world, bindings, graph, out, earlier: Vec::new(), index: 0, step: 0 };
    for (index, node) in graph.nodes.iter().enumerate() {
        if world.is_full() || node.types.iter().any(|ty| ty.bits() > MOST_BITS) {
            return None;
        }
        (encoder.index, encoder.step) = (index, 0);
        let earlier = StoreSet::union(node.operands.iter().map(|operand| &encoder.earlier[operand.0]));
        encoder.earlier.push(earlier);
        let fits = |results: &Results| {
            let shapes = results.iter().map(|it| it.iter().map(|lane| lane.width()).collect::<Vec<_>>());
            shapes.eq(value_types(node).into_iter().map(|ty| vec![shape(ty).0; shape(ty).1 as usize]))
        };
        let mut results =
            encoder.known(node).filter(fits).unwrap_or_else(|| encoder.unknown(node)).into_iter();
        let values = node.types.iter().map(|ty| if ty.bits() > 0 { results.next() } else { None });
        encoder.out.values.push(values.collect());
    }
    world.start_with(&encoder.out.frames, &encoder.out.given);
    Some(encoder.out)
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    /// The results of a node whose meaning is known.
    fn known(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let x = self.operands(node);
        match meaning_of(node.operation, self.world.architecture) {
            // A node with no operands and no bits, such as a block's label, is only there to be named.
            _ if node.types[0].bits() == 0 && node.operands.is_empty() => Some(Results::new()),
            Some(Meaning::Composite(expand)) => self.expanded(expand, node, &x),
            Some(Meaning::Core(opcode)) => self.of_opcode(opcode, node, &x),
            Some(Meaning::Special(behaviour)) => self.special(behaviour, node, &x),
            None => None,
        }
    }

    fn of_opcode(&mut self, opcode: Opcode, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        use Opcode::*;
        let mask;
        let attr = match opcode {
            Constant | ConstantFP | FrameIndex | GlobalAddress => return self.leaf(opcode, node),
            TokenFactor | LifetimeStart | LifetimeEnd | MergeValues | CopyFromReg | CopyToReg | Br
            | BrCond => {
                return self.control(opcode, node, x);
            }
            Load | Store => return self.access(node, x),
            WorkItemIdX | WorkItemIdY | WorkItemIdZ => return self.work_item_id(node),
            BufferLoad | BufferStore | SBufferLoad => return self.buffer(node, x),
            _ if node.types.len() > 1 => return None,
            AssertAlign => Attr::Int(node.detail.parse().ok()?),
            AssertZext | AssertSext | SignExtendInReg => {
                Attr::From(self.graph.value_type(node)?.ok()?.lane_bits())
            }
            VectorShuffle => {
                mask = tokens::mask(node.detail).ok()?;
                Attr::Mask(&mask)
            }
            _ => Attr::None,
        };
        let types: Vec<_> = self.graph.values(node).map(|it| self.graph.ty(it)).collect();
        let operation = Operation { opcode, attr, flags: node.flags, ty: node.types[0], types: &types };
        let lanes = self.computed(operation, x)?;
        one(if node.operation == "abs_min_poison" { poison_at_least_value(&lanes, &x[0]) } else { lanes })
    }

    fn special(&mut self, behaviour: Behaviour, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let ty = node.types[0];
        match (behaviour, x) {
            (Behaviour::RegisterName, _) => one(recut(&[Lane::exact(self.terms.truth(false))], 0, ty)),
            (Behaviour::CompareAndBranch, _) => self.compare_and_branch(node, x),
            (Behaviour::Float, _) => self.float(node, x),
            (Behaviour::Function(name), _) => {
                Some(self.call(node, name, words(x), &value_types(node), Kind::HiddenFacts))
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
            (Behaviour::Buffer, _) => self.buffer(node, x),
            (Behaviour::Ballot | Behaviour::CompareMask | Behaviour::DivergentBranch(_), _) => None,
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
    }

    /// A node whose meaning is not known is an uninterpreted function of its operands, and may have a side effect.
    fn unknown(&mut self, node: &Node) -> Results<'t> {
        let is_target = node.operation.contains("::") || node.operation.starts_with("llvm.");
        let words = words(&self.operands(node));
        let leaves = node.operands.iter().map(|it| &self.graph.nodes[it.0]);
        let leaves =
            leaves.filter(|it| it.types[0].bits() == 0 && it.shown == Shown::InPlace).map(|it| it.text);
        // A memory operand's alignment and names change from stage to stage.
        let detail = if node.detail.starts_with('(') { "" } else { node.detail };
        let other_text = node.other_text.unwrap_or_default();
        let function =
            format!("{} {detail} {other_text} {}", node.operation, Vec::from_iter(leaves).join(" "));
        let types = value_types(node);
        let may_hide_facts =
            is_target && types.iter().any(|ty| ty.is_int()) || !self.world.architecture.is_little_endian();
        let kind = if may_hide_facts { Kind::HiddenFacts } else { Kind::Result };
        self.call(node, &function, words, &types, kind)
    }

    /// The results of an uninterpreted function. A node that has a chain and does more than read is also an [`Effect`].
    pub fn call(
        &mut self,
        node: &Node,
        function: &str,
        arguments: Vec<Lane<'t>>,
        types: &[Type],
        kind: Kind,
    ) -> Results<'t> {
        let results = types.iter().enumerate().map(|(result, &ty)| {
            let words = (0..ty.bits()).step_by(32).map(|start| {
                let name = format!("{function} {result} {start}");
                self.result(node.operation, name, &arguments, (ty.bits() - start).min(32), kind)
            });
            low_bits(&words.collect::<Vec<_>>(), ty).expect("the words fill the type")
        });
        let results = results.collect();
        let only_reads = node.detail.contains("load (") && !node.detail.contains("volatile");
        if node.types.contains(&CHAIN) && !node.operands.is_empty() && !only_reads {
            let function = function.to_owned();
            self.out.effects.push(Effect { node: self.index, function, arguments, is_strict: false });
        }
        results
    }

    /// As [`Self::call`], for a node that needs every bit of its operands.
    pub fn call_strictly(
        &mut self,
        node: &Node,
        function: &str,
        arguments: Vec<Lane<'t>>,
        types: &[Type],
    ) -> Results<'t> {
        let results = self.call(node, function, arguments, types, Kind::Result);
        if let Some(effect) = self.out.effects.last_mut().filter(|it| it.node == self.index) {
            effect.is_strict = true;
        }
        results
    }

    /// One application of an uninterpreted function. `name` identifies the function, and reports show `label`.
    pub fn result(
        &mut self,
        label: &str,
        name: String,
        arguments: &[Lane<'t>],
        width: u32,
        kind: Kind,
    ) -> Lane<'t> {
        let widths = Vec::from_iter(arguments.iter().map(|it| it.width()));
        let settled: Vec<_> = arguments.iter().map(|it| it.settled()).collect();
        let bits = self.world.unknowns.apply(kind, label, format!("{name} {widths:?}"), &settled, width);
        self.out.results.push(bits);
        // An argument that is always poison does not count, since intrinsics get that for operands that they ignore.
        let is_unstable = arguments.iter().map(|it| it.is_unstable());
        Lane::exact(bits).maybe_poison_if(self.terms.any(is_unstable.filter(|it| it.as_constant().is_none())))
    }
}
