//! Running a whole function: branches, phis and a bound on loops.

use hashbrown::HashMap;

use super::memory::Memory;
use super::{Datum, Domain, InitialMemory, Input, Inputs, Machine, Request};
use crate::dag::Opcode;
use crate::known_bits::Rule;
use crate::lowering::{Block, Frame, Incoming};

/// A run may evaluate this many nodes, and then each node of the function twice more.
const SPARE_STEPS: usize = 2_000;

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// At a return, or at `unreachable`.
    Finished,
    /// In a loop, when its steps were used up.
    Cut,
    /// With undefined behaviour.
    Undefined,
}

/// The graphs of a function, with operands before users and the entry first.
pub(crate) struct Program<'p, 'a> {
    pub frame: &'p Frame,
    pub blocks: Vec<&'p Block<'a>>,
    /// The place in `blocks` of each block index.
    places: HashMap<u32, usize>,
    /// The most nodes that a run evaluates.
    pub most_steps: usize,
    /// The user's rules, which may say what an intrinsic computes.
    pub rules: &'p [Rule],
}

impl<'p, 'a> Program<'p, 'a> {
    pub fn new(frame: &'p Frame, blocks: impl Iterator<Item = &'p Block<'a>>) -> Self {
        let blocks: Vec<_> = blocks.collect();
        let nodes = || blocks.iter().flat_map(|block| block.dag.ids().map(|id| &block.dag[id]));
        Self {
            frame,
            places: blocks.iter().enumerate().map(|(place, block)| (block.index, place)).collect(),
            most_steps: SPARE_STEPS + 2 * nodes().count(),
            blocks,
            rules: &[],
        }
    }

    /// Runs the function. After each block, `watch` gets the block's position in `blocks` and the machine, and returns
    /// whether to go on. The result says how the run ended and what it did with memory.
    pub fn run(
        &self,
        inputs: &mut dyn Inputs,
        initial_memory: InitialMemory,
        mut watch: impl FnMut(usize, &mut Machine) -> bool,
    ) -> (End, Memory) {
        let mut machine = Machine::new(&self.frame.registers, Some(&self.frame.stack), initial_memory);
        machine.rules = self.rules;
        let (mut place, mut steps) = (0, 0);
        let end = loop {
            let block = self.blocks[place];
            machine.evaluate(place, &block.dag, inputs);
            machine.check_promises(&block.dag, &block.promises);
            machine.memory.checkpoint(false);
            let goes_on = watch(place, &mut machine);
            steps += block.dag.ids().len();
            match successor(block, &machine) {
                _ if machine.is_undefined() => break End::Undefined,
                None => break End::Finished,
                Some(_) if !goes_on || steps >= self.most_steps => break End::Cut,
                Some(next) => place = self.places[&next],
            }
            self.enter(self.blocks[place], block.index, &mut machine, inputs);
        };
        (end, machine.memory)
    }

    /// Writes a block's phis, all at once.
    fn enter(&self, block: &Block, from: u32, machine: &mut Machine, inputs: &mut dyn Inputs) {
        let arriving = block.phis.iter().map(|phi| {
            let ty = self.frame.registers[phi.reg.0 as usize].ty;
            let incoming = phi.incoming.iter().find(|&&(predecessor, _)| predecessor == from);
            match incoming.map_or(Incoming::Unknown, |&(_, incoming)| incoming) {
                Incoming::Reg(reg) => machine.register_or_poison(reg, ty),
                Incoming::Constant(bits) => Datum::of_word(Some(bits), ty.bits()),
                Incoming::Slot(slot) => {
                    let mut address = machine.slot_address(slot, inputs);
                    address.bits = Datum::field(&address.bits, 0, ty.bits());
                    address
                }
                Incoming::Unknown => {
                    let request = Request { input: Input::Register(phi.reg), ty, domain: Domain::default() };
                    Datum::new(inputs.choose(&request))
                }
            }
        });
        let arriving: Vec<_> = arriving.collect();
        for (phi, datum) in block.phis.iter().zip(arriving) {
            machine.write(phi.reg, datum);
        }
    }
}

/// The index of the block that follows one which has just been evaluated.
fn successor(block: &Block, machine: &Machine) -> Option<u32> {
    let terminator = &block.dag[block.dag.root()];
    let choice = match (terminator.opcode(), terminator.operands()) {
        (Opcode::BrCond, &[_, condition]) => usize::from(machine[condition].low() & 1 == 0),
        (Opcode::Switch, [_, value, cases @ ..]) => cases
            .iter()
            .position(|&case| machine[case].bits == machine[*value].bits)
            .map_or(0, |case| case + 1),
        _ => 0,
    };
    block.successors.get(choice).copied()
}
