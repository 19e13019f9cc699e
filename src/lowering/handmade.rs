//! The registers, the stack and the demoted return of a graph that was built by hand.

use super::{Assertion, Block, DemoteRegister, Facts, Frame, Register, Role, SretPolicy, Stack};
use crate::dag::{Attr, BUFFER_RESOURCE, CONSTANT_32_BIT, Dag, I32, I64, Opcode, Range, Value};
use crate::known_bits::Analysis;
use crate::support::bits::Word;
use crate::targets::{Subtarget, is_segment};
use crate::{Error, Result};

/// Registers and frame indices are numbered below this.
const MOST_NUMBERS: u32 = 1 << 20;

impl DemoteRegister {
    /// What `policy` makes of the register that a graph names, if it names one.
    pub(crate) fn of_graph(
        dag: &Dag,
        analysis: &mut Analysis,
        policy: &SretPolicy,
        opt_level: u8,
        target_fact: Assertion,
    ) -> Result<Option<Self>> {
        let Some(reg) = dag.demote_register else { return Ok(None) };
        let refuse = |why: String| Err(Error::new(format!("the demote register, %{}, {why}", reg.0)));
        let writes: Vec<_> = dag.ids().filter(|&id| dag[id].register_written() == Some(reg)).collect();
        let &[write] = &writes[..] else {
            return refuse(format!("needs one CopyToReg, and has {}", writes.len()));
        };
        let pointer = dag[write].operands()[1];
        if dag.ty(pointer) != I32 {
            return refuse(format!("holds a private pointer, an i32, and {pointer} is {}", dag.ty(pointer)));
        }
        Ok(Some(Self::record(Facts::of(analysis, dag, pointer), policy, opt_level, target_fact)))
    }

    /// A copy of the graph with the assertion on each read of the register, and where each value has gone.
    pub(crate) fn applied_to<'a>(self, dag: &Dag<'a>) -> (Dag<'a>, impl Fn(Value) -> Value + use<'a>) {
        dag.wrapping_demoted_reads(&|dag, read| self.rebuild(dag, read))
    }
}

impl<'a> Block<'a> {
    pub fn of_graph(dag: &Dag<'a>) -> Self {
        let dag = dag.copied();
        Self { name: "entry", index: 0, phis: Vec::new(), dag, successors: &[], promises: Vec::new() }
    }
}

impl Frame {
    /// Each register is an argument, and an assertion directly on its read is taken as guaranteed. The exception
    /// is the demote register, which holds what the graph copies to it.
    pub fn of_graph(dag: &Dag, demoted: Option<DemoteRegister>, target: &Subtarget) -> Result<Self> {
        let mut frame = Self { stack: Stack::new(target.stack_high_zeros()), ..Self::default() };
        let mut types = hashbrown::HashMap::new();
        for (id, node) in dag.ids().map(|id| (id, &dag[id])) {
            let refuse = |why: String| Err(Error::new(format!("{id} {why}")));
            match (node.opcode(), node.attr(), node.address().map(|address| dag.ty(address))) {
                (_, Attr::Memory(memory), ty) => {
                    let is_narrow =
                        is_segment(memory.space) || matches!(memory.space, CONSTANT_32_BIT | BUFFER_RESOURCE);
                    let wanted = if is_narrow { I32 } else { I64 };
                    if ty != Some(wanted) {
                        let why = format!(
                            "is in address space {}, so its address must be an {wanted}",
                            memory.space
                        );
                        return refuse(why);
                    }
                }
                (_, Attr::Reg(reg), _) if reg.0 >= MOST_NUMBERS => {
                    return refuse(format!("has a register past the limit of {MOST_NUMBERS}"));
                }
                (_, Attr::Slot(slot), _) if slot.index.unsigned_abs() >= MOST_NUMBERS => {
                    return refuse(format!("has a frame index past the limit of {MOST_NUMBERS}"));
                }
                (_, Attr::Slot(slot), _) => frame.stack.make_room_for(slot),
                (opcode, Attr::Reg(reg), _) => {
                    let ty =
                        dag.ty(if opcode == Opcode::CopyToReg { node.operands()[1] } else { id.result(0) });
                    if let Some(other) = types.insert(reg, ty).filter(|&other| other != ty) {
                        return refuse(format!(
                            "takes register %{} as {ty}, and an earlier node as {other}",
                            reg.0
                        ));
                    }
                    let count = frame.registers.len().max(reg.0 as usize + 1);
                    frame.registers.resize(count, Register::new(ty, Role::Argument(None), 0));
                    frame.registers[reg.0 as usize].ty = ty;
                }
                (opcode, attr, _) => {
                    let Some(reg) = dag.register_read(id.result(0)) else { continue };
                    let register = &mut frame.registers[reg.0 as usize];
                    let (width, mask) =
                        (register.ty.lane_bits(), u128::all_ones(register.ty.lane_bits().min(128)));
                    match (opcode, attr) {
                        (Opcode::AssertAlign, Attr::Int(align)) => register.align = register.align.max(align),
                        (_, Attr::From(from)) if from < width && width <= 128 => {
                            let start =
                                if opcode == Opcode::AssertSext { u128::MAX << (from - 1) } else { 0 };
                            let range =
                                Range { start: start & mask, end: start.wrapping_add(1 << from) & mask };
                            register.role = Role::Argument(Some(range));
                        }
                        _ => {}
                    }
                }
            }
        }
        if let Some((reg, demoted)) = dag.demote_register.zip(demoted) {
            frame.demote_register = Some(reg);
            frame.registers[reg.0 as usize] =
                Register { live_out: demoted.recorded, ..Register::new(I32, Role::Demote, 0) };
        }
        Ok(frame)
    }
}
