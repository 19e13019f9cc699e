//! The operands of machine instructions, with their registers and blocks looked up.

use hashbrown::HashMap;

use crate::semantics::lifted::{Lifted, Obstacle, Slot};
use crate::syntax::mir::{self, RegisterFlags, VirtualRegister, block_number, error_at};

/// No register has more bits.
const MOST_BITS: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    /// Virtual registers are numbered as they are met.
    Virtual(u32),
    /// Without the `$`.
    Physical(&'a str),
}

/// Some bits of a register: whole words, or one half of a word.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub start: u32,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Register<'a> {
    pub name: Name<'a>,
    pub field: Field,
    pub is_vector: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Immediate(i64),
    Register(Register<'a>),
    Subregister(Field),
    /// An index into the function's blocks.
    Block(usize),
    StackObject {
        is_fixed: bool,
        id: u32,
    },
    /// A global, with the target flags before it and the offset after it.
    Symbol {
        name: &'a str,
        flags: &'a str,
        offset: i64,
    },
    Other,
}

pub(super) struct Instruction<'a> {
    pub source: &'a mir::Instruction<'a>,
    pub opcode: &'a str,
    pub defs: Vec<Register<'a>>,
    pub uses: Vec<Operand<'a>>,
    pub implicit_defs: Vec<Register<'a>>,
    pub implicit_uses: Vec<Register<'a>>,
}

impl<'a> Instruction<'a> {
    /// The implicit operand whose name starts so, such as `vcc` for `$vcc_lo`.
    pub fn implicit(registers: &[Register<'a>], start: &str) -> Option<Register<'a>> {
        registers
            .iter()
            .copied()
            .find(|it| matches!(it.name, Name::Physical(name) if name.starts_with(start)))
    }
}

/// The words of a physical register such as `sgpr4_sgpr5`.
pub(in super::super) fn physical_slots(name: &str) -> Option<Vec<Slot>> {
    let word = |name: &str| {
        let (bank, number) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
        let number = number.parse().ok()?;
        match bank {
            "sgpr" => Some(Slot::Scalar(number)),
            "vgpr" => Some(Slot::Vector(number)),
            "agpr" => Some(Slot::Accumulator(number)),
            "ttmp" => Some(Slot::Trap(number)),
            _ => None,
        }
    };
    match name {
        "vcc" => Some(vec![Slot::Vcc(0), Slot::Vcc(1)]),
        "vcc_lo" => Some(vec![Slot::Vcc(0)]),
        "vcc_hi" => Some(vec![Slot::Vcc(1)]),
        "scc" => Some(vec![Slot::Scc]),
        "m0" => Some(vec![Slot::M0]),
        "sp_reg" => Some(vec![Slot::Scalar(32)]),
        _ => name.split('_').map(word).collect(),
    }
}

/// The field that a name such as `sub2_sub3` or `sub1_hi16` stands for.
fn subregister(name: &str) -> Option<Field> {
    let (words, half) = split_half(name);
    let numbers = words
        .split_terminator('_')
        .map(|it| it.strip_prefix("sub")?.parse::<u32>().ok())
        .collect::<Option<Vec<_>>>()?;
    let start = numbers.first().copied().unwrap_or(0).checked_mul(32).filter(|&it| it < MOST_BITS)?;
    let whole = Field { start, bits: 32 * numbers.len() as u32 };
    Some(half.map_or(whole, |half| Field { start: start + half, bits: 16 })).filter(|it| it.bits > 0)
}

/// A name without its `lo16` or `hi16`, and where that half starts.
fn split_half(name: &str) -> (&str, Option<u32>) {
    let half = |ending, start| Some((name.strip_suffix(ending)?.trim_end_matches('_'), Some(start)));
    half("lo16", 0).or_else(|| half("hi16", 16)).unwrap_or((name, None))
}

pub(super) struct Parser<'a> {
    text: &'a str,
    /// The number and the class of each virtual register that the function defines or declares.
    classes: HashMap<&'a str, (u32, &'a str)>,
    blocks: HashMap<u32, usize>,
}

impl<'a> Parser<'a> {
    /// `text` is the whole file, for the places of errors.
    pub fn new(text: &'a str, function: &'a mir::Function<'a>) -> Self {
        let defs = function.blocks.iter().flat_map(|it| &it.instructions).flat_map(|it| &it.operands);
        let inline = defs
            .filter_map(|it| VirtualRegister::parse(it).ok()?)
            .filter_map(|it| Some((it.name, it.class?)));
        let mut classes = HashMap::new();
        for (name, class) in function.registers.iter().copied().chain(inline) {
            let number = classes.len() as u32;
            classes.entry(name).or_insert((number, class)).1 = class;
        }
        Self {
            text,
            classes,
            blocks: function.blocks.iter().enumerate().map(|(at, it)| (it.number, at)).collect(),
        }
    }

    fn damaged<T>(&self, part: &str, message: String) -> Lifted<T> {
        Err(Obstacle::Damaged(error_at(self.text, part, message)))
    }

    pub fn instruction(&self, source: &'a mir::Instruction<'a>) -> Lifted<Instruction<'a>> {
        let (defs, uses, implicit_defs, implicit_uses) = Default::default();
        let mut parsed =
            Instruction { source, opcode: source.opcode, defs, uses, implicit_defs, implicit_uses };
        let is_trailer = |text: &str| {
            ["debug-", "pcsections", "mmra", "heap-alloc", "cfi-type"].iter().any(|it| text.starts_with(it))
        };
        for (at, text) in source.operands.iter().enumerate().take_while(|it| !is_trailer(it.1)) {
            match (self.operand(text)?, text.split(' ').next()) {
                (Operand::Register(register), _) if at < source.defs => parsed.defs.push(register),
                (_, _) if at < source.defs => {
                    return self.damaged(text, format!("`{text}` is no register, and cannot be defined"));
                }
                (operand, _) if source.opcode == "INLINEASM" => parsed.uses.push(operand),
                (Operand::Register(register), Some("implicit-def")) => parsed.implicit_defs.push(register),
                (Operand::Register(register), Some("implicit")) => parsed.implicit_uses.push(register),
                (operand, _) => parsed.uses.push(operand),
            }
        }
        Ok(parsed)
    }

    fn operand(&self, text: &'a str) -> Lifted<Operand<'a>> {
        let number = |rest: &str| rest.split('.').next()?.parse().ok();
        let symbol = text.split_once('@').filter(|it| it.0.is_empty() || it.0.starts_with("target-flags"));
        let operand = match text {
            _ if let Ok(value) = text.split(" /*").next().unwrap_or(text).parse() => {
                Some(Operand::Immediate(value))
            }
            _ if let Some((flags, rest)) = symbol => {
                let offset = |sign, factor: i64| {
                    rest.rsplit_once(sign).and_then(|it| Some((it.0, factor * it.1.parse::<i64>().ok()?)))
                };
                let (name, offset) = offset(" + ", 1).or_else(|| offset(" - ", -1)).unwrap_or((rest, 0));
                Some(Operand::Symbol { name: name.trim_matches('"'), flags, offset })
            }
            _ if let Some(name) = text.strip_prefix("%subreg.") => {
                subregister(name).map(Operand::Subregister)
            }
            _ if let Some(rest) = text.strip_prefix("%stack.") => {
                number(rest).map(|id| Operand::StackObject { is_fixed: false, id })
            }
            _ if let Some(rest) = text.strip_prefix("%fixed-stack.") => {
                number(rest).map(|id| Operand::StackObject { is_fixed: true, id })
            }
            _ if let Some(number) = text.strip_prefix('%').and_then(block_number) => {
                match self.blocks.get(&number) {
                    Some(&at) => Some(Operand::Block(at)),
                    None => return self.damaged(text, format!("the function has no block `{text}`")),
                }
            }
            _ if let Some((_, name)) = text.split_once('$').filter(|it| !it.0.contains(['"', '('])) => {
                let (name, half) = split_half(name.split('(').next().unwrap_or(name));
                let field =
                    half.map_or(Field { start: 0, bits: MOST_BITS }, |start| Field { start, bits: 16 });
                let is_vector = name.starts_with("vgpr") || name.starts_with("agpr");
                Some(Operand::Register(Register { name: Name::Physical(name), field, is_vector }))
            }
            _ => match VirtualRegister::parse(text) {
                Ok(Some(register)) => return self.virtual_register(text, register).map(Operand::Register),
                Ok(None) => Some(Operand::Other),
                Err(word) => return self.damaged(word, format!("`{word}` is no flag of a register")),
            },
        };
        operand.map_or_else(|| self.damaged(text, format!("cannot read the operand `{text}`")), Ok)
    }

    fn virtual_register(&self, text: &str, register: VirtualRegister<'a>) -> Lifted<Register<'a>> {
        let own = register
            .class
            .filter(|_| register.flags.contains(RegisterFlags::UNDEF))
            .map(|class| (u32::MAX, class));
        let Some((number, class)) = self.classes.get(register.name).copied().or(own) else {
            return self.damaged(text, format!("nothing defines %{}", register.name));
        };
        let bits = class.split('_').find_map(|word| word.trim_start_matches("lo").parse::<u32>().ok());
        let Some(bits) =
            bits.filter(|it| *it == 16 || it.is_multiple_of(32) && (32..=MOST_BITS).contains(it))
        else {
            return Err(Obstacle::Unknown(format!("the register class {class}")));
        };
        let field = register.subregister.map_or(Some(Field { start: 0, bits }), subregister);
        match field.filter(|it| it.start + it.bits <= bits) {
            Some(field) => {
                Ok(Register { name: Name::Virtual(number), field, is_vector: class.starts_with(['v', 'a']) })
            }
            None => self.damaged(
                text,
                format!(
                    "a register of class {class} has no part `{}`",
                    register.subregister.unwrap_or_default()
                ),
            ),
        }
    }
}
