//! Walks a module in the order of its text, rewriting GEPs and gathering what each pointer points to.
//!
//! A pointer's definition gives a first *guess* at its pointee type, and each user *votes* for a type.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::gep::{self, BadIndex};
use super::graph::{ConstantGep, Graph, IrValue, Pointee, Pointer, PointerId, Signature, space_of};
use super::{Options, spelling};
use crate::syntax::ir::{
    Body, Constant, Detail, Flags, Function, GlobalKind, Instruction, Module, Opcode, Operand, Spelled, Type,
    Value,
};
use crate::{Fault, Result};

pub fn graph<'a>(module: &'a Module<'a>, options: Options, arena: &'a Bump) -> Result<Graph<'a>> {
    let mut collector = Collector {
        module,
        options,
        arena,
        graph: Graph::default(),
        constants: HashMap::new(),
        parameters: Vec::new(),
        values: Vec::new(),
    };
    for (id, global) in module.globals.iter().enumerate() {
        let pointee = match global.kind {
            GlobalKind::Variable { ty: Type::Array(array), .. } if global.name == "llvm.global_ctors" => {
                Pointee::Constructors(array.len)
            }
            GlobalKind::Variable { ty, .. } => Pointee::guess(ty),
            _ => Pointee::Unknown,
        };
        collector.add(format!("@{}", Spelled(global.name)), global.address_space, pointee);
        if matches!(global.kind, GlobalKind::Variable { .. } | GlobalKind::Alias) {
            collector.graph.listed.push(id);
        }
    }
    for global in &module.globals {
        if let GlobalKind::Variable { ty, initializer: Some(constant), .. } = global.kind {
            collector.operand(&Operand { ty, value: Value::Constant(constant) });
        }
    }
    for (id, global) in module.globals.iter().enumerate() {
        if let GlobalKind::Function(index) = global.kind {
            collector.function(id, &module.functions[index])?;
        }
    }
    Ok(collector.graph)
}

struct Collector<'a> {
    module: &'a Module<'a>,
    options: Options,
    arena: &'a Bump,
    graph: Graph<'a>,
    /// Constant GEPs by their text.
    constants: HashMap<String, PointerId>,
    /// The parameters of the current function.
    parameters: Vec<IrValue<'a>>,
    values: Vec<Local<'a>>,
}

/// An instruction's result after the rewrites: kept as it is, or folded to a constant GEP.
#[derive(Clone, Copy)]
enum Local<'a> {
    Kept(IrValue<'a>),
    Folded(&'a Instruction<'a>),
}

impl<'a> Collector<'a> {
    fn add(&mut self, name: String, space: u32, pointee: Pointee<'a>) -> PointerId {
        self.graph.pointers.push(Pointer { name, space, pointee });
        self.graph.pointers.len() - 1
    }

    fn local_name(function: &Function, name: &str) -> String {
        format!("@{} %{}", Spelled(function.name), Spelled(name))
    }

    fn local(&mut self, function: &Function, name: &str, ty: Type<'a>, pointee: Pointee<'a>) -> IrValue<'a> {
        let pointer = space_of(ty).map(|space| self.add(Self::local_name(function, name), space, pointee));
        IrValue { ty, pointer }
    }

    fn vote(&mut self, address: IrValue, ty: Type<'a>, user: IrValue<'a>) {
        if let Some(pointer) = address.pointer {
            self.graph.pointers[pointer].pointee.vote(ty, user);
        }
    }

    fn function(&mut self, id: PointerId, function: &'a Function<'a>) -> Result<()> {
        self.graph.listed.push(id);
        self.parameters =
            function.parameters.iter().map(|parameter| IrValue { ty: parameter.ty, pointer: None }).collect();
        let mut returned = Vec::new();
        if function.body.is_some() {
            let body = self.module.body(function, self.arena)?;
            self.declare(function, &body);
            for index in 0..body.instructions.len() {
                returned.extend(self.instruction(index, &body));
            }
        }
        let parameters = std::mem::take(&mut self.parameters);
        let signature =
            Signature { result: function.result, returned, parameters, variadic: function.variadic };
        self.graph.pointers[id].pointee = Pointee::Function(signature);
        Ok(())
    }

    /// Gives every value its first guess before any votes, since a use may precede its definition.
    fn declare(&mut self, function: &Function, body: &Body<'a>) {
        for (index, name) in body.parameter_names.iter().enumerate() {
            self.parameters[index] = self.local(function, name, self.parameters[index].ty, Pointee::Unknown);
            self.graph.listed.extend(self.parameters[index].pointer);
        }
        let mut accessed = vec![false; body.instructions.len()];
        for operand in body.instructions.iter().filter(|user| is_access(user)).flat_map(|user| user.operands)
        {
            if let Value::Instruction(index) = operand.value {
                accessed[index as usize] = true;
            }
        }
        self.values.clear();
        for (instruction, accessed) in body.instructions.iter().zip(accessed) {
            let local = if accessed && let Some(folded) = gep::fold(instruction, self.module, self.arena) {
                Local::Folded(folded)
            } else {
                let guess = self.guess(function, instruction, body);
                Local::Kept(self.local(function, instruction.name, instruction.ty, guess))
            };
            self.values.push(local);
        }
    }

    fn guess(&mut self, function: &Function, instruction: &Instruction<'a>, body: &Body<'a>) -> Pointee<'a> {
        if let Detail::Alloca(&(ty, _)) = instruction.detail {
            return Pointee::guess(ty);
        }
        let Some(source) =
            gep::retyped_source(instruction, body.instructions, self.options.retype_any_alloca)
        else {
            return Pointee::Unknown;
        };
        let (kind, cause) = match gep::result_element(source, instruction) {
            Ok(element) => return Pointee::guess(element),
            Err(BadIndex::VariableStructIndex(ty)) => {
                ("variable-struct-index", format!("a variable indexes the struct {ty}"))
            }
            Err(BadIndex::Impossible(ty)) => {
                ("invalid-retyped-gep", format!("on the alloca's type {source} an index does not fit {ty}"))
            }
        };
        let message = format!(
            "{cause}, so the GEP has no result element type and classifyPointerType dereferences null"
        );
        self.graph.faults.push(Fault::new(kind, Self::local_name(function, instruction.name), message));
        Pointee::Null
    }

    /// Counts an instruction's vote. If the instruction is a `ret` of a pointer, returns that pointer.
    fn instruction(&mut self, index: usize, body: &Body<'a>) -> Option<IrValue<'a>> {
        let Local::Kept(own) = self.values[index] else { return None };
        self.graph.listed.extend(own.pointer);
        let instruction = &body.instructions[index];
        let is_access = is_access(instruction);
        let visit = |operand| if is_access { self.accessed(operand) } else { self.operand(operand) };
        let operands: Vec<IrValue> = instruction.operands.iter().map(visit).collect();
        match (instruction.opcode, &operands[..]) {
            (Opcode::Load, &[address]) => self.vote(address, own.ty, own),
            (Opcode::Store, &[value, address]) if space_of(value.ty).is_none() => {
                self.vote(address, value.ty, own)
            }
            (Opcode::Ret, &[value]) if space_of(value.ty).is_some() => return Some(value),
            (_, &[base, ..]) => {
                let source =
                    gep::retyped_source(instruction, body.instructions, self.options.retype_any_alloca)?;
                self.vote(base, source, own);
            }
            _ => {}
        }
        None
    }

    /// Visits an operand of a load or a store, first folding a constant GEP to its canonical form.
    fn accessed(&mut self, operand: &Operand<'a>) -> IrValue<'a> {
        if let Value::Constant(Constant::Expression(written)) = operand.value
            && let Some(folded) = gep::fold(written, self.module, self.arena)
        {
            let base = self.operand(&written.operands[0]);
            self.graph.dead_votes.extend(base.pointer.zip(gep::source(written)));
            return self.expression(folded);
        }
        self.operand(operand)
    }

    fn operand(&mut self, operand: &Operand<'a>) -> IrValue<'a> {
        let mut value = IrValue { ty: operand.ty, pointer: None };
        match operand.value {
            Value::Parameter(index) => value = self.parameters[index as usize],
            Value::Instruction(index) => match self.values[index as usize] {
                Local::Kept(kept) => value = kept,
                Local::Folded(constant) => value = self.expression(constant),
            },
            Value::Constant(Constant::Global(id)) => value.pointer = Some(id.0 as usize),
            Value::Constant(Constant::Expression(expression)) => value = self.expression(expression),
            Value::Constant(Constant::Aggregate(members)) => {
                members.iter().for_each(|member| _ = self.operand(member))
            }
            Value::Constant(Constant::Splat(lane)) => _ = self.operand(lane),
            Value::Constant(_) => {}
        }
        value
    }

    fn expression(&mut self, expression: &Instruction<'a>) -> IrValue<'a> {
        let source = gep::source(expression);
        let mut own = IrValue { ty: expression.ty, pointer: None };
        let mut record = None;
        if let Some((source, space)) = source.zip(space_of(own.ty)) {
            let name = spelling::expression(expression, self.module);
            own.pointer = self.constants.get(&name).copied();
            if own.pointer.is_none() {
                record = Some(self.graph.constant_geps.len());
                own.pointer = Some(self.constant_gep(expression, name, source, space));
            }
        }
        let values: Vec<IrValue> = expression.operands.iter().map(|operand| self.operand(operand)).collect();
        if let Some(record) = record {
            let texts = expression.operands.iter().map(|operand| spelling::value(operand, self.module));
            self.graph.constant_geps[record].operands = values.iter().copied().zip(texts).collect();
        }
        if self.options.skip_constant_geps {
            own.pointer = None;
        } else if let Some(source) = source {
            self.vote(values[0], source, own);
        }
        own
    }

    /// Records a constant GEP at its first appearance. The caller fills in its operands.
    fn constant_gep(
        &mut self,
        gep: &Instruction<'a>,
        name: String,
        source: Type<'a>,
        space: u32,
    ) -> PointerId {
        let guess = gep::result_element(source, gep).map_or(Pointee::Null, Pointee::guess);
        let pointer = self.add(name.clone(), space, guess);
        self.constants.insert(name, pointer);
        if !self.options.skip_constant_geps {
            self.graph.listed.push(pointer);
        }
        let inbounds = gep.flags.contains(Flags::INBOUNDS);
        self.graph.constant_geps.push(ConstantGep { pointer, inbounds, source, operands: Vec::new() });
        pointer
    }
}

fn is_access(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Load | Opcode::Store)
}
