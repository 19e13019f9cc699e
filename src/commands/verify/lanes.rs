//! A second lane of the wave, for the nodes that read one.
//!
//! It runs first, on inputs of its own. Its promises are not checked, since what is claimed of its values has to hold
//! whichever way it goes on.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::tape::{Tape, recording};
use crate::dag::Reg;
use crate::lowering::Role;
use crate::semantics::exec::{InitialMemory, Input, Inputs, Program, Request};
use crate::support::bits::limbs::Limbs;

/// The inputs that all the lanes of a wave share.
pub(super) struct Wave {
    /// Whether the function reads another lane at all.
    has_crossing: bool,
    uniform: HashSet<Reg>,
}

/// What the other lane did.
#[derive(Default)]
pub(super) struct OtherLane {
    pub tape: Tape,
    /// What a run of this lane starts from.
    pub initial_memory: InitialMemory,
    shared: HashMap<Input, Limbs>,
}

impl Wave {
    pub fn of(program: &Program) -> Self {
        let nodes = || program.blocks.iter().flat_map(|it| it.dag.ids().map(|id| (&it.dag, id)));
        let uniform = nodes()
            .filter(|&(dag, id)| !dag[id].divergent)
            .filter_map(|(dag, id)| dag.register_read(id.result(0)));
        let is_argument =
            |reg: &Reg| matches!(program.frame.registers[reg.0 as usize].role, Role::Argument(_));
        Self {
            has_crossing: nodes().any(|(dag, id)| dag[id].crosses_lanes()),
            uniform: uniform.filter(is_argument).collect(),
        }
    }

    pub fn other_lane(&self, program: &Program, inputs: &mut dyn Inputs) -> OtherLane {
        let mut other = OtherLane::default();
        if !self.has_crossing {
            return other;
        }
        let mut crossings = HashMap::new();
        program.run(&mut recording(inputs, &mut other.tape), InitialMemory::default(), |_, machine| {
            machine
                .crossings
                .drain()
                .for_each(|(site, values)| crossings.entry(site).or_insert_with(Vec::new).extend(values));
            true
        });
        let is_shared = |input: Input| match input {
            Input::Register(reg) => self.uniform.contains(&reg),
            _ => matches!(input, Input::Slot(_) | Input::ArgumentArea | Input::Global(_)),
        };
        other.shared = other
            .tape
            .iter()
            .filter(|it| is_shared(it.request.input))
            .map(|it| (it.request.input, it.bits.clone()))
            .collect();
        other.initial_memory.other_lane = Rc::new(crossings);
        other
    }
}

impl OtherLane {
    /// The inputs of this lane: its own, but for those that it shares with the other.
    pub fn sharing(&self, own: &mut dyn Inputs) -> impl Inputs {
        |request: &Request| {
            let bits = own.choose(request);
            self.shared.get(&request.input).cloned().unwrap_or(bits)
        }
    }
}
