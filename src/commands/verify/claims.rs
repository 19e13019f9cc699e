//! What the model claims about a function, and the test of each claim against one block's values.

use hashbrown::HashMap;

use crate::codegen::pipeline::Compiled;
use crate::dag::{Attr, Dag, Opcode, Reg, Type, Value};
use crate::known_bits::KnownBits;
use crate::lowering::{Facts, registers_written};
use crate::report::verification::ViolationKind;
use crate::semantics::exec::{Datum, Machine};
use crate::support::bits::{Word, with_word};

/// A claim that a run has refuted.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub kind: ViolationKind,
    /// The value that the claim is about, or the access.
    pub value: Value,
    pub line: u32,
    /// The claim, and the numbers that refute it.
    pub message: String,
}

#[derive(Clone, Copy)]
enum Subject {
    Node(Value),
    /// A register, and the value that is written to it, unless it is a phi.
    Register(Reg, Option<Value>),
}

struct Claim {
    kind: ViolationKind,
    subject: Subject,
    known: KnownBits,
    sign_bits: u32,
}

/// The claims of each block. Operands come before users, so the first claim that fails is the cause.
pub(super) struct Claims<'c, 'a> {
    compiled: &'c Compiled<'a>,
    blocks: Vec<Vec<Claim>>,
}

/// Formats a number in decimal and in hexadecimal: `-16 (0xfffffff0)`.
pub(super) fn number(bits: &[u64], width: u32) -> String {
    let bits = &bits[..bits.len().min(width.div_ceil(64) as usize)];
    let (high, low) = bits.split_last().unwrap_or((&0, &[]));
    let hex = low.iter().rev().fold(format!("{high:#x}"), |text, limb| text + &format!("{limb:016x}"));
    match width {
        _ if low.is_empty() && *high < 10 => high.to_string(),
        ..=64 => format!("{} ({hex})", high.sext_from(width, 64) as i64),
        _ => hex,
    }
}

impl<'c, 'a> Claims<'c, 'a> {
    /// `analyse` gives the known bits and the sign bits of an integer value.
    pub fn new(compiled: &'c Compiled<'a>, mut analyse: impl FnMut(&Dag, Value) -> (KnownBits, u32)) -> Self {
        let assumed: HashMap<_, _> = compiled.knowledge.registers.iter().copied().collect();
        let of_register = |reg: Reg, value| {
            let recorded = compiled.frame.registers[reg.0 as usize].live_out;
            let both =
                [(ViolationKind::LiveOut, recorded), (ViolationKind::Assumption, assumed.get(&reg).copied())];
            both.into_iter().filter_map(move |(kind, facts)| {
                let Facts { known, sign_bits } = facts?;
                Some(Claim { kind, subject: Subject::Register(reg, value), known: known.into(), sign_bits })
            })
        };
        let blocks = compiled.blocks.iter().map(|compiled| {
            let dag = &compiled.block.dag;
            let mut claims: Vec<_> =
                compiled.block.phis.iter().flat_map(|phi| of_register(phi.reg, None)).collect();
            for value in dag.ids().map(|id| id.result(0)).filter(|&value| dag.ty(value).is_int()) {
                claims.extend(assertion(dag, value));
                let (known, sign_bits) = analyse(dag, value);
                let subject = Subject::Node(value);
                claims.push(Claim { kind: ViolationKind::KnownBits, subject, known, sign_bits });
            }
            claims.extend(registers_written(dag).flat_map(|(reg, value)| of_register(reg, Some(value))));
            claims.retain(|claim| claim.sign_bits > 1 || !claim.known.is_unknown());
            claims
        });
        Self { compiled, blocks: blocks.collect() }
    }

    /// The first fact that the values of a block refute.
    pub fn check_facts(&self, block: usize, machine: &Machine) -> Option<Violation> {
        let dag = &self.compiled.blocks[block].block.dag;
        self.blocks[block].iter().find_map(|claim| {
            let (datum, ty) = match claim.subject {
                Subject::Node(value) => (&machine[value], dag.ty(value)),
                Subject::Register(reg, _) => {
                    (machine.register(reg)?, self.compiled.frame.registers[reg.0 as usize].ty)
                }
            };
            let refutation = with_word!(ty.lane_bits(), W => claim.refuted_by::<W>(datum, ty))?;
            let (name, value, line) = match claim.subject {
                Subject::Node(value) => (value.to_string(), value, dag[value].source.line),
                Subject::Register(reg, value) => {
                    let line = self.compiled.frame.registers[reg.0 as usize].line;
                    (format!("register %{}", reg.0), value.unwrap_or(dag.entry()), line)
                }
            };
            let verb = match claim.kind {
                ViolationKind::Assertion => "is asserted",
                ViolationKind::LiveOut => "is recorded",
                ViolationKind::Assumption => "is assumed",
                _ => "is claimed",
            };
            Some(Violation { kind: claim.kind, value, line, message: format!("{name} {verb} {refutation}.") })
        })
    }
}

/// What an assertion node says of its operand.
fn assertion(dag: &Dag, value: Value) -> Option<Claim> {
    let width = dag.ty(value).lane_bits();
    let (known, sign_bits) = match (dag[value].opcode(), dag[value].attr()) {
        (Opcode::AssertZext, Attr::From(from)) => (KnownBits::unknown(from).zext(width), 1),
        (Opcode::AssertSext, Attr::From(from)) => (KnownBits::unknown(width), width - from + 1),
        (Opcode::AssertAlign, Attr::Int(align @ 2..)) if align.ilog2() < width => {
            (KnownBits::unknown(width - align.ilog2()).concat(&KnownBits::constant(0, align.ilog2())), 1)
        }
        _ => return None,
    };
    Some(Claim { kind: ViolationKind::Assertion, subject: Subject::Node(value), known, sign_bits })
}

impl Claim {
    /// How a lane contradicts the claim. A claim says nothing about poison.
    fn refuted_by<W: Word>(&self, datum: &Datum, ty: Type) -> Option<String> {
        let (width, known) = (ty.lane_bits(), self.known.get::<W>());
        (0..ty.lanes()).find_map(|lane| {
            let value = datum.lane::<W>(lane, width, width)?;
            let claim = if !value.and(&known.zero).or(&known.one.and_not(&value)).is_zero() {
                format!("to be {}", self.known)
            } else if value.sign_bits(width) < self.sign_bits {
                format!("to have {} sign bits", self.sign_bits)
            } else {
                return None;
            };
            let subject = if ty.is_vector() { format!("lane {lane}") } else { "it".to_owned() };
            Some(format!("{claim}, but {subject} is {}", number(&value.limbs(), width)))
        })
    }
}
