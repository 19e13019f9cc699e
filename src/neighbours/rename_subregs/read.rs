//! Turns a function's MIR into [`Code`], and refuses what the pass does not model.

use hashbrown::{HashMap, HashSet};

use super::code::{Block, Code, Name, Operand, Register, Role};
use super::lanes;
use super::liveness::SlotIndex;
use super::opcodes::{self, Tie};
use crate::Result;
use crate::support::cfg::Cfg;
use crate::syntax::mir::{self, Instruction, RegisterFlags as Flags, VirtualRegister, error_at};

pub(super) fn code<'a>(source: &'a str, function: &mir::Function<'a>) -> Result<Code<'a>> {
    let mut reader = Reader { source, indices: HashMap::new(), registers: Vec::new(), operands: Vec::new() };
    for &(id, class) in &function.registers {
        let register = reader.register(id, Some(class))?;
        reader.registers[register].is_declared = true;
    }
    let blocks = function.blocks.iter().enumerate().map(|(index, block)| reader.block(index, block));
    let blocks = blocks.collect::<Result<_>>()?;
    reader.resolve_lanes()?;
    let cfg = Cfg::new(successors(source, &function.blocks)?.into_iter().collect());
    Ok(Code {
        cfg,
        blocks,
        registers: reader.registers,
        operands: reader.operands,
        insertions: Vec::new(),
        notes: Vec::new(),
    })
}

fn successors(source: &str, blocks: &[mir::Block]) -> Result<Vec<Vec<usize>>> {
    let mut indices = HashMap::new();
    for (index, block) in blocks.iter().enumerate() {
        if indices.insert(block.number, index).is_some() {
            let message = format!("block `bb.{}` is defined twice", block.number);
            return Err(error_at(source, block.label, message));
        }
    }
    let resolve = |text: &&str| {
        let index =
            text.strip_prefix('%').and_then(mir::block_number).and_then(|number| indices.get(&number));
        let name = text.split('(').next().unwrap_or(text);
        index.copied().ok_or_else(|| error_at(source, text, format!("unknown block `{name}`")))
    };
    let of_block = |(index, block): (usize, &mir::Block)| {
        let operands = block.instructions.iter().flat_map(|instruction| &instruction.operands);
        let mut targets =
            operands.filter(|text| text.starts_with("%bb.")).map(resolve).collect::<Result<Vec<_>>>()?;
        let last = block.instructions.iter().rfind(|instruction| !opcodes::is_debug(instruction.opcode));
        if let Some(listed) = &block.successors {
            targets = listed.iter().map(resolve).collect::<Result<_>>()?;
        } else if index + 1 < blocks.len() && !last.is_some_and(|last| opcodes::is_barrier(last.opcode)) {
            targets.push(index + 1);
        }
        let mut seen = HashSet::new();
        targets.retain(|&target| seen.insert(target));
        Ok(targets)
    };
    blocks.iter().enumerate().map(of_block).collect()
}

struct Reader<'a> {
    source: &'a str,
    indices: HashMap<Name<'a>, usize>,
    registers: Vec<Register<'a>>,
    operands: Vec<Operand<'a>>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, index: usize, block: &mir::Block<'a>) -> Result<Block<'a>> {
        let heads = block.instructions.iter().enumerate().rev();
        let heads = heads.filter(|(_, head)| !head.bundled && !opcodes::is_debug(head.opcode));
        let terminator = heads.take_while(|(_, head)| opcodes::is_terminator(head.opcode)).last();
        let gap = terminator.map_or(block.instructions.len(), |(position, _)| position);
        // Odd positions stay free for insertions. Debug and bundled instructions share the previous one.
        let mut at = SlotIndex::new(index, 0);
        for (position, instruction) in block.instructions.iter().enumerate() {
            if !opcodes::is_debug(instruction.opcode) && (!instruction.bundled || at.is_entry()) {
                at = SlotIndex::new(index, 2 * position + 2);
            }
            self.instruction(instruction, at)?;
        }
        let first_terminator = terminator.map(|(_, instruction)| instruction.text);
        Ok(Block { number: block.number, gap: SlotIndex::new(index, 2 * gap + 1), first_terminator })
    }

    fn instruction(&mut self, instruction: &Instruction<'a>, at: SlotIndex) -> Result<()> {
        let opcode = instruction.opcode;
        if opcodes::is_phi(opcode) {
            let message = format!("`{opcode}` is not supported: the pass runs after PHI elimination");
            return Err(error_at(self.source, opcode, message));
        }
        let first = self.operands.len();
        // For each operand of the instruction, its index if it is a virtual register.
        let mut indices = Vec::with_capacity(instruction.operands.len());
        for (position, &text) in instruction.operands.iter().enumerate() {
            let unknown = |word| error_at(self.source, word, format!("unknown register flag `{word}`"));
            let Some(syntax) = VirtualRegister::parse(text).map_err(unknown)? else {
                indices.push(None);
                continue;
            };
            if !syntax.suffix.trim_start().starts_with('(') && !syntax.suffix.is_empty()
                || syntax.suffix.contains('%')
            {
                let message = format!("`{text}` is not one operand; is a comma missing?");
                return Err(error_at(self.source, text, message));
            }
            let role = match syntax.flags {
                _ if opcodes::is_debug(opcode) => Role::Debug,
                _ if position < instruction.defs => Role::Result,
                flags if flags.intersects(Flags::DEF | Flags::IMPLICIT_DEF) => Role::Def,
                flags if flags.contains(Flags::DEBUG_USE) => Role::Debug,
                _ => Role::Use,
            };
            let register = self.register(syntax.name, syntax.class)?;
            indices.push(Some(self.operands.len()));
            self.operands.push(Operand {
                source: Some((text, syntax)),
                register,
                flags: syntax.flags,
                role,
                lanes: 0,
                is_subregister: syntax.subregister.is_some(),
                at,
                is_bundled: instruction.bundled,
                tied_to: syntax.tied_def(),
            });
        }
        for index in first..self.operands.len() {
            let def = self.operands[index].tied_to.and_then(|position| *indices.get(position)?);
            self.operands[index].tied_to = def.filter(|&def| self.operands[def].is_def());
        }
        self.tie_by_opcode(opcode, first);
        Ok(())
    }

    /// If the opcode has a built-in tie, ties the use that repeats the result. The operands start at `first`.
    fn tie_by_opcode(&mut self, opcode: &str, first: usize) {
        let Some((result, others)) = self.operands[first..].split_first_mut() else { return };
        let subregister = |operand: &Operand<'a>| operand.source.and_then(|(_, syntax)| syntax.subregister);
        let mut repeats = others.iter_mut().filter(|other| {
            (result.role, other.role) == (Role::Result, Role::Use)
                && !other.flags.contains(Flags::IMPLICIT)
                && (other.register, subregister(other)) == (result.register, subregister(result))
        });
        let Some(earliest) = repeats.next() else { return };
        match opcodes::built_in_tie(opcode) {
            Some(Tie::First) => earliest.tied_to = Some(first),
            Some(Tie::Last) => repeats.next_back().unwrap_or(earliest).tied_to = Some(first),
            None => {}
        }
    }

    fn register(&mut self, text: &'a str, class: Option<&'a str>) -> Result<usize> {
        let name = match text.parse::<u32>() {
            Ok(number) => Name::Number(number.into()),
            Err(_) if text.starts_with(|c: char| !c.is_ascii_digit()) => Name::Word(text),
            Err(_) => return Err(error_at(self.source, text, format!("`%{text}` is not a register"))),
        };
        let index = *self.indices.entry(name).or_insert(self.registers.len());
        if index == self.registers.len() {
            self.registers.push(Register { name, class: "", lanes: 0, is_declared: false, origin: index });
        }
        let register = &mut self.registers[index];
        if let Some(class) = class.filter(|&class| class != register.class && class != "_") {
            if !register.class.is_empty() {
                let message = format!("`%{name}` has two classes, `{}` and `{class}`", register.class);
                return Err(error_at(self.source, class, message));
            }
            register.class = class;
        }
        Ok(index)
    }

    /// Fills in the lane masks. This comes last, since a class may follow a register's first mention.
    fn resolve_lanes(&mut self) -> Result<()> {
        for operand in &mut self.operands {
            let Some((text, syntax)) = operand.source else { continue };
            let Register { name, class, lanes: all, .. } = &mut self.registers[operand.register];
            if class.is_empty() {
                return Err(error_at(self.source, text, format!("`%{name}` has no class")));
            }
            if *all == 0 {
                let message = || format!("class `{class}` has no width of 1 to 1024 bits in its name");
                *all = lanes::of_class(class).ok_or_else(|| error_at(self.source, class, message()))?;
            }
            operand.lanes = match syntax.subregister {
                None => *all,
                Some(run) => {
                    lanes::of_subregister(run).filter(|mask| mask & !*all == 0).ok_or_else(|| {
                        error_at(self.source, run, format!("`{run}` is not a run of `subN` within `{class}`"))
                    })?
                }
            };
        }
        Ok(())
    }
}
