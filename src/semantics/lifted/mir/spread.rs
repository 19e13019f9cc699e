//! Whether one lane's results can depend on the other lanes of its wave.
//!
//! They cannot as long as each lane reads only its own bit of a mask, and whatever moves from a vector register to a
//! scalar one is the same in every lane. A run of one lane then stands for each lane of any wave.

use hashbrown::HashMap;

use super::operands::{Instruction, Name, Operand, Register, physical_slots};
use crate::semantics::instructions::Operation;
use crate::semantics::lifted::Slot;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Uniform,
    /// A mask in which the active lanes all have the same bit.
    UniformMask,
    /// A vector register that may differ between lanes, or a mask whose bits may.
    Divergent,
}

/// The starts of the opcodes that treat each bit of a mask by itself.
const ON_MASKS: [&str; 15] = [
    "S_AND_B",
    "S_OR_B",
    "S_XOR_B",
    "S_ANDN2_B",
    "S_ORN2_B",
    "S_NAND_B",
    "S_NOR_B",
    "S_XNOR_B",
    "S_NOT_B",
    "S_MOV_B",
    "S_CSELECT_B",
    "SI_",
    "COPY",
    "PHI",
    "REG_SEQUENCE",
];

/// What the opcodes contain whose results may differ between lanes whatever their operands are.
const PER_LANE: [&str; 9] =
    ["MBCNT", "ATOMIC", "_RTN", "SCRATCH_", "FLAT_", "SI_IF", "SI_ELSE", "SI_CALL", "_OFFEN"];

struct Spreads<'a> {
    known: HashMap<Name<'a>, Spread>,
    has_divergent_branch: bool,
    has_changed: bool,
}

/// The first instruction that lets one lane's value reach another lane. `uniform` are registers that arrive so.
pub(super) fn first_crossing<'i, 'a>(
    blocks: &'i [Vec<Instruction<'a>>],
    uniform: &[Slot],
) -> Option<&'i Instruction<'a>> {
    let has_divergent_branch = blocks.iter().flatten().any(|it| matches!(it.opcode, "SI_IF" | "SI_LOOP"));
    let mut spreads = Spreads { known: HashMap::new(), has_divergent_branch, has_changed: true };
    let is_uniform_argument = |it: &Instruction| {
        let [Operand::Register(Register { name: Name::Physical(name), .. })] = it.uses[..] else {
            return false;
        };
        it.opcode == "COPY"
            && physical_slots(name).is_some_and(|slots| slots.iter().all(|it| uniform.contains(it)))
    };
    let arrivals = blocks[0].iter().take_while(|it| it.opcode != "SI_CALL").count();
    let instructions =
        blocks.iter().flatten().enumerate().filter(|&(at, it)| at >= arrivals || !is_uniform_argument(it));
    while std::mem::take(&mut spreads.has_changed) {
        if let Some((_, crossing)) = instructions.clone().find(|it| spreads.crosses(it.1)) {
            return Some(crossing);
        }
    }
    None
}

impl<'a> Spreads<'a> {
    fn of(&self, register: Register) -> Spread {
        match register.name {
            Name::Physical(name) if name.starts_with("exec") => Spread::UniformMask,
            Name::Physical(_) if register.is_vector => Spread::Divergent,
            name => self.known.get(&name).copied().unwrap_or(Spread::Uniform),
        }
    }

    /// Notes the spread of the instruction's results, and says whether it reads across lanes.
    fn crosses(&mut self, instruction: &Instruction<'a>) -> bool {
        let Instruction { opcode, defs, uses, implicit_defs, implicit_uses, source } = instruction;
        if ["SAVEEXEC", "WATERFALL", "READLANE", "WRITELANE"].iter().any(|it| opcode.contains(it)) {
            return true;
        } else if *opcode == "INLINEASM" {
            let vectors =
                uses.iter().filter_map(|it| if let Operand::Register(it) = it { Some(it) } else { None });
            for register in vectors.filter(|it| it.is_vector) {
                self.has_changed |=
                    self.known.insert(register.name, Spread::Divergent) != Some(Spread::Divergent);
            }
            return false;
        }
        let flag = Operation::named(opcode).and_then(|it| it.place_of_flag(uses.len()));
        let explicit = uses.iter().enumerate().filter_map(|(at, it)| {
            if let Operand::Register(it) = it { Some((*it, Some(at) == flag)) } else { None }
        });
        let is_read = |it: &&Register| !matches!(it.name, Name::Physical(name) if name.starts_with("exec"));
        let implicit = implicit_uses
            .iter()
            .filter(is_read)
            .map(|&it| (it, matches!(it.name, Name::Physical("vcc" | "vcc_lo"))));
        let is_scalar = opcode.starts_with("S_") || opcode.contains("READFIRSTLANE");
        let is_move = ON_MASKS.iter().any(|it| opcode.starts_with(it));
        let (mut most, mut crosses) = (Spread::Uniform, false);
        for (register, is_flag) in explicit.chain(implicit) {
            let spread = self.of(register);
            most = most.max(spread);
            crosses |= match spread {
                Spread::Uniform => false,
                _ if register.is_vector => {
                    is_scalar || is_move && !opcode.starts_with("SI_") && defs.iter().any(|it| !it.is_vector)
                }
                Spread::Divergent
                    if register.name == Name::Physical("scc") || opcode.starts_with("S_CBRANCH") =>
                {
                    true
                }
                Spread::UniformMask if opcode.starts_with("S_CMP_EQ") || opcode.starts_with("S_CMP_LG") => {
                    false
                }
                _ => !is_flag && (!is_move || defs.iter().any(|it| it.is_vector)),
            };
        }
        let is_private = source.memory.is_some_and(|it| it.contains("addrspace 5"));
        let is_per_lane = is_private || PER_LANE.iter().any(|it| opcode.contains(it));
        for &register in defs.iter().chain(implicit_defs) {
            let spread = match register.name {
                _ if is_per_lane && (register.is_vector || *opcode != "SI_CALL") => Spread::Divergent,
                _ if *opcode == "PHI" && register.is_vector && self.has_divergent_branch => Spread::Divergent,
                _ if *opcode == "SI_CALL" => Spread::Uniform,
                name if register.is_vector || matches!(name, Name::Physical("scc" | "m0")) => {
                    if most == Spread::Divergent { most } else { Spread::Uniform }
                }
                _ if opcode.starts_with("V_") && !is_scalar && !opcode.starts_with("V_S_") => {
                    most.max(Spread::UniformMask)
                }
                _ => most,
            };
            let old = self.known.insert(register.name, spread).unwrap_or(Spread::Uniform);
            if matches!(register.name, Name::Virtual(_)) {
                self.known.insert(register.name, spread.max(old));
                self.has_changed |= spread > old;
            }
        }
        crosses
    }
}
