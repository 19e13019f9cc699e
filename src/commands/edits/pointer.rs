//! A pointer of the user's IR, as a root, some scaled indices and a constant.

use hashbrown::HashMap;

use crate::driver::Unit;
use crate::syntax::ir::{
    Body, Constant, Detail, Flags, Instruction, Module, Opcode, Operand, Scalar, Spelled, Type, Value,
};

/// A pointer, or one of its indices, is followed through this many instructions.
const MOST_STEPS: u32 = 12;

#[derive(Clone, Default)]
pub(super) struct Pointer<'a> {
    /// The phi of a loop that steps a pointer away from the root. The indices are then added to that.
    pub stepped: Option<Operand<'a>>,
    pub indices: Vec<Index<'a>>,
    pub constant: i64,
    /// An index to which a constant is added before its extension, and that constant.
    pub narrow_constant: Option<(Index<'a>, i64)>,
}

/// `extension((value + bias) * narrow_scale) * scale`.
#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    pub value: Operand<'a>,
    pub bias: i64,
    /// The source's name for `value + bias`.
    pub name: Option<&'a str>,
    pub narrow_scale: i64,
    pub extension: Option<Opcode>,
    pub scale: i64,
}

impl Index<'_> {
    pub fn whole_scale(&self) -> i64 {
        self.narrow_scale.wrapping_mul(self.scale)
    }
}

pub(super) struct Reader<'a> {
    pub module: &'a Module<'a>,
    body: Body<'a>,
    /// For a value, by its spelling, a variable of the source and the constant by which that exceeds it. The
    /// optimiser may have turned `i - 2` into the value, and `i` into a sum.
    variables: HashMap<String, (&'a str, i64)>,
}

pub(super) fn width(operand: Operand) -> Option<u32> {
    if let Type::Scalar(Scalar::Int(width @ 1..=64)) = operand.ty { Some(width) } else { None }
}

fn signed(operand: Operand) -> Option<i64> {
    let unused = 64 - width(operand)?;
    Some((operand.uniform_bits()? << unused) as i64 >> unused)
}

/// The operands of an `add`, or of an `or` that says that it is one.
fn terms<'a>(instruction: &Instruction<'a>) -> Option<[Operand<'a>; 2]> {
    let is_sum = instruction.opcode == Opcode::Add || instruction.flags.contains(Flags::DISJOINT);
    instruction.operands.try_into().ok().filter(|_| is_sum)
}

impl<'a> Reader<'a> {
    pub fn new(&Unit { module, function, body, arena, .. }: &Unit<'a>) -> Self {
        let names = module.variable_names(function, arena);
        let variables = names.iter().map(|(&value, &name)| (value.to_owned(), (name, 0))).collect();
        let mut reader = Self { module, body, variables };
        for sum in body.instructions {
            if let Some([value, constant]) = terms(sum)
                && let Some(&name) = names.get(format!("%{}", Spelled(sum.name)).as_str())
                && let Some((value, constant)) = reader.spelling(value).zip(signed(constant))
            {
                reader.variables.entry(value).or_insert((name, constant));
            }
        }
        reader
    }

    /// The variable of the source that differs from a value by a constant, and that constant.
    pub fn variable(&self, operand: Operand) -> Option<(&'a str, i64)> {
        self.variables.get(&self.spelling(operand)?).copied()
    }

    /// How the IR spells a value that has a name.
    pub fn spelling(&self, operand: Operand) -> Option<String> {
        match operand.value {
            Value::Parameter(index) => {
                Some(format!("%{}", Spelled(self.body.parameter_names[index as usize])))
            }
            Value::Instruction(index) => {
                Some(format!("%{}", Spelled(self.body.instructions[index as usize].name)))
            }
            Value::Constant(Constant::Global(id)) => {
                Some(format!("@{}", Spelled(self.module.globals[id.0 as usize].name)))
            }
            Value::Constant(_) => None,
        }
    }

    fn definition(&self, operand: Operand<'a>) -> Option<&'a Instruction<'a>> {
        match operand.value {
            Value::Instruction(index) => Some(&self.body.instructions[index as usize]),
            Value::Constant(Constant::Expression(expression)) => Some(expression),
            _ => None,
        }
    }

    /// The root of a pointer, and what is added to it.
    pub fn read(&self, operand: Operand<'a>) -> Option<(Operand<'a>, Pointer<'a>)> {
        let (root, mut pointer) = self.steps(operand)?;
        let start = self.start_of_loop(root);
        pointer.stepped = start.and(Some(root));
        Some((start.unwrap_or(root), pointer))
    }

    fn steps(&self, mut root: Operand<'a>) -> Option<(Operand<'a>, Pointer<'a>)> {
        let mut steps = Vec::new();
        while let Some(step @ Instruction { detail: Detail::Source(source), .. }) =
            self.definition(root).filter(|_| steps.len() < MOST_STEPS as usize)
        {
            steps.push((*source, &step.operands[1..]));
            root = step.operands[0];
        }
        let (layout, mut pointer) = (&self.module.layout, Pointer::default());
        let index_bits = layout.index_bits(root.ty.address_space()?);
        for (source, operands) in steps.into_iter().rev() {
            let mut indexed = None;
            for &value in operands {
                if let Some(Type::Struct(record)) = indexed {
                    let field = usize::try_from(value.uniform_bits()?).ok()?;
                    pointer.constant = pointer.constant.wrapping_add_unsigned(*record.offsets.get(field)?);
                    indexed = Some(record.fields[field]);
                    continue;
                }
                let element = indexed.map_or(Some(source), |outer| outer.member(0))?;
                let extension = (width(value)? < index_bits).then_some(Opcode::SExt);
                let scale = layout.extent(element).size as i64;
                let index = Index { value, bias: 0, name: None, narrow_scale: 1, extension, scale };
                self.add(&mut pointer, index, 0, MOST_STEPS / 2)?;
                indexed = Some(element);
            }
        }
        Some((root, pointer))
    }

    /// Adds an index to a pointer, with its constants taken out. `taken` was the last of those.
    fn add(&self, pointer: &mut Pointer<'a>, index: Index<'a>, taken: i64, steps_left: u32) -> Option<()> {
        let mut add_constant = |constant: i64| {
            pointer.constant = pointer.constant.wrapping_add(constant.wrapping_mul(index.whole_scale()));
        };
        if let Some(constant) = signed(index.value) {
            add_constant(constant);
            return Some(());
        }
        let (is_wide, definition) =
            (index.extension.is_none(), self.definition(index.value).filter(|_| steps_left > 0));
        let scaled = |value, factor: i64| match is_wide {
            true => Index { value, scale: index.scale.wrapping_mul(factor), ..index },
            false => Index { value, narrow_scale: index.narrow_scale.wrapping_mul(factor), ..index },
        };
        let (rest, taken) = match (definition.map(|it| (it.opcode, it.operands)), definition.and_then(terms))
        {
            (Some((opcode @ (Opcode::ZExt | Opcode::SExt), &[value])), _) if is_wide => {
                (Index { value, extension: Some(opcode), ..index }, 0)
            }
            (Some((Opcode::Shl, &[value, amount])), _) if let Some(amount @ 0..32) = signed(amount) => {
                (scaled(value, 1 << amount), taken)
            }
            (Some((Opcode::Mul, &[value, factor])), _) if let Some(factor) = signed(factor) => {
                (scaled(value, factor), taken)
            }
            (_, Some([value, other])) if let Some(constant) = signed(other) => {
                add_constant(constant);
                (Index { value, ..index }, if is_wide { 0 } else { constant })
            }
            (_, Some([first, value])) if is_wide => {
                self.add(pointer, Index { value: first, ..index }, 0, steps_left - 1)?;
                (Index { value, ..index }, 0)
            }
            _ => {
                width(index.value).and(self.spelling(index.value))?;
                let (name, bias) = self.variable(index.value).unzip();
                let index = Index { bias: bias.unwrap_or(0), name, ..index };
                add_constant(index.bias.wrapping_neg());
                let narrow =
                    Some(taken.wrapping_sub(index.bias)).filter(|&constant| !is_wide && constant != 0);
                pointer.narrow_constant =
                    pointer.narrow_constant.or(narrow.map(|constant| (index, constant)));
                pointer.indices.push(index);
                return Some(());
            }
        };
        self.add(pointer, rest, taken, steps_left - 1)
    }

    /// The parameter or global from which a phi's pointers all start, if they otherwise come from the phi itself.
    fn start_of_loop(&self, phi: Operand<'a>) -> Option<Operand<'a>> {
        let inputs = self.definition(phi).filter(|it| it.opcode == Opcode::Phi)?.operands;
        let roots: Vec<_> = inputs.iter().map(|&input| Some(self.steps(input)?.0)).collect::<Option<_>>()?;
        let mut starts = roots.into_iter().filter(|&root| self.spelling(root) != self.spelling(phi));
        let start = starts.next().filter(|it| !matches!(it.value, Value::Instruction(_)))?;
        starts.all(|other| self.spelling(other) == self.spelling(start)).then_some(start)
    }
}
