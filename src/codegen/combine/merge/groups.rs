//! The stores that could merge, in groups that nothing in between depends on.

use crate::codegen::combine::effects::{Access, Effect, Kind};
use crate::dag::{Dag, Memory, NodeId, Opcode, PRIVATE, Type, Value};

/// LLVM looks no further for stores to merge.
const MOST_CANDIDATES: usize = 1024;
/// Half of the largest legal type, in bytes.
const LARGEST_CANDIDATE: u32 = 64;
/// Stores to this many bases may be interleaved.
const MOST_OPEN_GROUPS: usize = 8;

/// Where a stored value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Constant,
    Load,
    Lanes,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Store {
    pub node: NodeId,
    pub access: Access,
    pub source: Source,
}

impl Store {
    fn new(dag: &Dag, node: NodeId, access: Access) -> Option<Self> {
        let (stored, ty) = (dag[node].operands()[1], access.memory.ty);
        let value = dag.without_bitcasts(stored);
        let is_constant = |&value: &Value| dag.limbs(value).is_some() || dag.is_undef(value);
        let source = match dag[value].opcode() {
            Opcode::Constant | Opcode::ConstantFP => Source::Constant,
            Opcode::BuildVector if dag[value].operands().iter().all(is_constant) => Source::Constant,
            _ if dag.ty(stored).bits() != ty.bits() => return None,
            Opcode::Load if dag.has_one_use(value) && !dag[value].memory()?.volatile => Source::Load,
            _ if dag.ty(dag.as_piece(value)?.0).is_vector() => Source::Lanes,
            _ => return None,
        };
        // Other stores matter only if merging them merges private loads.
        let matters = |memory: Option<Memory>| memory.is_some_and(|memory| memory.space == PRIVATE);
        let is_relevant = matters(Some(access.memory)) || matters(dag[value].memory());
        let is_plain = !access.memory.volatile && ty.bytes() <= LARGEST_CANDIDATE;
        (is_relevant && is_plain && ty.bits().is_multiple_of(8) && ty.lane_bits().is_power_of_two())
            .then_some(Self { node, access, source })
    }

    pub fn ty(&self) -> Type {
        self.access.memory.ty
    }

    /// An integer store merges with any of its size, unless loads must merge too.
    pub fn attracts(&self, other: &Self) -> bool {
        let by_size = self.ty().is_int() && self.source != Source::Load;
        self.source == other.source
            && if by_size { self.ty().bits() == other.ty().bits() } else { self.ty() == other.ty() }
    }
}

struct Group {
    stores: Vec<Store>,
    first_order: u32,
}

impl Group {
    fn is_disturbed_by(&self, effect: &Effect) -> bool {
        match effect.kind {
            _ if effect.order == self.first_order && !matches!(effect.kind, Kind::Barrier) => false,
            Kind::Load(access) | Kind::Store(access) if self.stores.len() < MOST_CANDIDATES => {
                let sample = if access.has_base_of(&self.stores[0].access) {
                    &self.stores[..]
                } else {
                    &self.stores[..1]
                };
                sample.iter().any(|store| store.access.may_alias(&access))
            }
            Kind::End(object) => object == self.stores[0].access.base,
            _ => true,
        }
    }
}

/// Each group's stores have one base, and are in program order.
pub(super) fn find(dag: &Dag, effects: &[Effect]) -> impl Iterator<Item = Vec<Store>> + use<> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for effect in effects {
        closed.extend(open.extract_if(.., |group| group.is_disturbed_by(effect)));
        let Kind::Store(access) = effect.kind else { continue };
        let Some(store) = Store::new(dag, effect.node, access) else { continue };
        match open.iter_mut().find(|group| group.stores[0].access.has_base_of(&access)) {
            Some(group) => group.stores.push(store),
            None => open.push(Group { stores: vec![store], first_order: effect.order }),
        }
        closed.extend((open.len() > MOST_OPEN_GROUPS).then(|| open.remove(0)));
    }
    closed.into_iter().chain(open).map(|group| group.stores)
}
