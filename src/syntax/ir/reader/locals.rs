//! The names of a function's values and blocks.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::lexer::{Kind, UNNUMBERED};
use super::parser::{Name, Parser};
use crate::Result;
use crate::syntax::ir::{Instruction, Operand, Type, Value};

/// What a local name stands for, by index.
#[derive(Clone, Copy, Debug)]
pub enum Local {
    Parameter(u32),
    Instruction(u32),
    Block(u32),
}

/// Marks a [`Value::Instruction`] that is really an index into [`Locals::forward`].
const FORWARD: u32 = 1 << 31;

/// An operand that is yet to be filled in.
pub const BLANK: Operand = Operand { ty: Type::Void, value: Value::Parameter(0) };

pub struct Locals<'a> {
    numbered: Vec<Option<Local>>,
    /// Numbered values may skip numbers, so those from this number up are hashed like names.
    dense_limit: u64,
    named: HashMap<Name<'a>, Local>,
    next_number: u64,
    pub parameter_types: Vec<Type<'a>>,
    pub instructions: bumpalo::collections::Vec<'a, Instruction<'a>>,
    /// Uses of values that were not yet defined, with their offsets.
    forward: Vec<(Name<'a>, Type<'a>, usize)>,
    /// Every use of a label, with its offset.
    labels: Vec<(Name<'a>, usize)>,
}

/// The value and the block that each deferred use turned out to mean.
pub struct Resolved<'a> {
    values: Vec<u32>,
    /// In the order of the text, so that those of one instruction lie together.
    pub blocks: &'a [u32],
}

impl<'a> Locals<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            numbered: Vec::new(),
            dense_limit: 0,
            named: HashMap::new(),
            next_number: 0,
            parameter_types: Vec::new(),
            instructions: bumpalo::collections::Vec::new_in(arena),
            forward: Vec::new(),
            labels: Vec::new(),
        }
    }

    /// Makes room for a body of this many bytes, and about this many instructions and blocks.
    pub fn reserve(&mut self, bytes: usize, instructions: usize, blocks: usize) {
        self.named.reserve(blocks);
        self.labels.reserve(3 * blocks);
        self.dense_limit = bytes as u64;
        self.instructions.reserve(instructions);
        self.numbered.reserve(instructions);
    }

    /// How many uses of values and of labels are left to be resolved at the end.
    pub fn deferred(&self) -> (usize, usize) {
        (self.forward.len(), self.labels.len())
    }

    /// The value with this number, if it is defined already and has this type.
    #[inline(always)]
    pub fn numbered_value(&self, number: u32, ty: &Type<'a>) -> Option<Value<'a>> {
        let (defined, value) = match (*self.numbered.get(number as usize)?)? {
            Local::Instruction(index) => (&self.instructions[index as usize].ty, Value::Instruction(index)),
            Local::Parameter(index) => (&self.parameter_types[index as usize], Value::Parameter(index)),
            Local::Block(_) => return None,
        };
        (defined == ty).then_some(value)
    }

    fn get(&self, name: Name<'a>) -> Option<Local> {
        if name.number < self.dense_limit {
            *self.numbered.get(name.number as usize)?
        } else {
            self.named.get(&name).copied()
        }
    }
}

impl Resolved<'_> {
    pub fn is_stand_in(operand: &Operand) -> bool {
        matches!(operand.value, Value::Instruction(FORWARD..))
    }

    pub fn operand<'a>(&self, operand: &Operand<'a>) -> Operand<'a> {
        match operand.value {
            Value::Instruction(index @ FORWARD..) => {
                Operand { value: Value::Instruction(self.values[(index - FORWARD) as usize]), ..*operand }
            }
            _ => *operand,
        }
    }
}

impl<'a> Parser<'_, 'a> {
    /// Binds a name, or else the next number, and returns its text.
    pub(super) fn define(&mut self, name: Option<Name<'a>>, local: Local, offset: usize) -> Result<&'a str> {
        let locals = &mut self.locals;
        let name = name.unwrap_or_else(|| Name::numbered(locals.next_number, self.arena));
        if name.number != UNNUMBERED {
            if name.number < locals.next_number {
                let message =
                    format!("`%{name}` is out of order: the next free number is {}", locals.next_number);
                return Err(self.error(offset, message));
            }
            locals.next_number = name.number + 1;
        }
        if name.number < locals.dense_limit {
            while locals.numbered.len() < name.number as usize {
                locals.numbered.push(None);
            }
            locals.numbered.push(Some(local));
        } else if locals.named.insert(name, local).is_some() {
            return Err(self.error(offset, format!("`%{name}` is defined twice")));
        }
        Ok(name.text)
    }

    /// A type and a value.
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let mut operand = BLANK;
        self.fill_operand(&mut operand).map(|()| operand)
    }

    pub(super) fn value(&mut self, ty: Type<'a>) -> Result<Operand<'a>> {
        let mut operand = Operand { ty, ..BLANK };
        self.fill_value(&mut operand).map(|()| operand)
    }

    /// Reads an operand into its final place, since copying one just written stalls the processor.
    pub(super) fn fill_operand(&mut self, operand: &mut Operand<'a>) -> Result<()> {
        self.fill_type(&mut operand.ty)?;
        self.fill_value(operand)
    }

    /// Reads a value of the type that the operand already has.
    #[inline(always)]
    pub(super) fn fill_value(&mut self, operand: &mut Operand<'a>) -> Result<()> {
        if !self.at(Kind::Local) {
            operand.value = Value::Constant(self.constant(operand.ty)?);
        } else if let Some(value) = u32::try_from(self.token.number)
            .ok()
            .and_then(|number| self.locals.numbered_value(number, &operand.ty))
        {
            operand.value = value;
            self.token.advance();
        } else {
            operand.value = self.any_local(operand.ty)?;
        }
        Ok(())
    }

    fn any_local(&mut self, ty: Type<'a>) -> Result<Value<'a>> {
        let offset = self.token.start;
        let name = self.name(Kind::Local)?;
        if let Some(local) = self.locals.get(name) {
            return self.local_value(local, name, ty, offset);
        }
        self.locals.forward.push((name, ty, offset));
        Ok(Value::Instruction(FORWARD + self.locals.forward.len() as u32 - 1))
    }

    fn local_value(&self, local: Local, name: Name, ty: Type<'a>, offset: usize) -> Result<Value<'a>> {
        let (defined, value) = match local {
            Local::Parameter(index) => (self.locals.parameter_types[index as usize], Value::Parameter(index)),
            Local::Instruction(index) => {
                (self.locals.instructions[index as usize].ty, Value::Instruction(index))
            }
            Local::Block(_) => return Err(self.error(offset, format!("`%{name}` is a label, not a value"))),
        };
        if defined != ty {
            return Err(self.error(offset, format!("`%{name}` has type `{defined}`, but is used as `{ty}`")));
        }
        Ok(value)
    }

    /// A block's name, which its instruction gets from [`Resolved::blocks`].
    pub(super) fn block_name(&mut self) -> Result<()> {
        let offset = self.token.start;
        let name = self.name(Kind::Local)?;
        self.locals.labels.push((name, offset));
        Ok(())
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.block_name()
    }

    pub(super) fn resolve(&self) -> Result<Resolved<'a>> {
        let value = |&(name, ty, offset): &(Name<'a>, Type<'a>, usize)| {
            let undefined = || self.error(offset, format!("`%{name}` is not defined"));
            let local = self.locals.get(name).ok_or_else(undefined)?;
            match self.local_value(local, name, ty, offset)? {
                Value::Instruction(index) => Ok(index),
                _ => unreachable!("parameters are defined before any use"),
            }
        };
        let block = |&(name, offset): &(Name<'a>, usize)| match self.locals.get(name) {
            Some(Local::Block(index)) => Ok(index),
            Some(_) => Err(self.error(offset, format!("`%{name}` is a value, not a label"))),
            None => Err(self.error(offset, format!("the label `%{name}` is not defined"))),
        };
        Ok(Resolved {
            values: self.locals.forward.iter().map(value).collect::<Result<_>>()?,
            blocks: self.arena.alloc_slice_try_fill_iter(self.locals.labels.iter().map(block))?,
        })
    }
}
