//! Intrinsics, as one active lane sees them.

use super::arithmetic::lanewise;
use super::memory::Use;
use super::roots::Root;
use super::{Lanes, Reader, sorts};
use crate::dag::Opcode::{self, *};
use crate::dag::{Attr, Flags};
use crate::semantics::lifted::{Access, Aperture, EventKind, Lifted, unknown};
use crate::semantics::terms::float::{Float, absolute};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::meaning::{compute, plain, population};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::{self, Call, Instruction};

/// The intrinsics that are a core opcode, with the number of their operands.
#[rustfmt::skip]
const CORE: &[(&str, Opcode, usize)] = &[
    ("umin", UMin, 2), ("umax", UMax, 2), ("smin", SMin, 2), ("smax", SMax, 2), ("ucmp", UCmp, 2), ("scmp", SCmp, 2),
    ("uadd.sat", UAddSat, 2), ("usub.sat", USubSat, 2), ("sadd.sat", SAddSat, 2), ("ssub.sat", SSubSat, 2),
    ("fshl", Fshl, 3), ("fshr", Fshr, 3), ("ctpop", Ctpop, 1), ("bswap", Bswap, 1), ("bitreverse", BitReverse, 1),
    ("ptrmask", And, 2),
];

/// The same for those whose operands have 32 bits.
#[rustfmt::skip]
const OF_WORDS: &[(&str, Opcode, usize)] = &[
    ("amdgcn.ubfe", BfeU32, 3), ("amdgcn.sbfe", BfeI32, 3), ("amdgcn.perm", Perm, 3), ("amdgcn.mul.u24", MulU24, 2),
    ("amdgcn.mul.i24", MulI24, 2), ("amdgcn.mulhi.u24", MulHiU24, 2), ("amdgcn.mulhi.i24", MulHiI24, 2),
];

#[rustfmt::skip]
const REDUCTIONS: &[(&str, Opcode)] =
    &[("add", Add), ("mul", Mul), ("and", And), ("or", Or), ("xor", Xor), ("umin", UMin), ("umax", UMax), ("smin", SMin), ("smax", SMax)];

const WITHOUT_EFFECT: &str = "donothing sideeffect dbg.value dbg.declare dbg.label experimental.noalias.scope.decl invariant.end \
    amdgcn.end.cf amdgcn.sched.barrier amdgcn.s.barrier.signal";

/// A name without the types at its end.
fn stem(name: &str) -> &str {
    let is_type = |word: &str| {
        let scalar = word
            .strip_prefix('v')
            .map_or(word, |rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()));
        ["i", "f", "bf", "p"].iter().any(|it| {
            scalar.strip_prefix(it).is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
        })
    };
    let mut stem = name;
    while let Some((rest, _)) = stem.rsplit_once('.').filter(|it| is_type(it.1) && it.1 != "i24") {
        stem = rest;
    }
    // `i24` is a type too, but not after these.
    if ["amdgcn.mul.", "amdgcn.mulhi."].iter().any(|it| stem.starts_with(it)) {
        stem
    } else {
        stem.trim_end_matches(".i24")
    }
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        call: &Call,
    ) -> Lifted<Lanes<'t>> {
        let (name, arguments) = (stem(name), &instruction.operands[..instruction.operands.len() - 1]);
        let (terms, target) = (self.lifter.terms, name.strip_prefix("amdgcn."));
        match (name, arguments) {
            _ if WITHOUT_EFFECT.split(' ').any(|it| it == name) => {}
            _ if let Some((kind, action)) = target.and_then(|it| it.split_once(".buffer.")) => {
                return self.buffer(kind, action, instruction);
            }
            ("assume", [condition]) => {
                let holds = self.defined(condition)?;
                self.lifter.undefined_if(holds.is_zero());
            }
            ("amdgcn.s.barrier" | "amdgcn.s.barrier.wait" | "amdgcn.wave.barrier", _) => {
                self.lifter.event(EventKind::Barrier, Vec::new());
            }
            ("amdgcn.exp", _) => self.export(arguments)?,
            ("trap", []) => self.lifter.event(EventKind::Stop, Vec::new()),
            ("lifetime.start" | "lifetime.end", [.., pointer]) => {
                if let [Root::Alloca(index)] = self.roots.of(pointer)[..] {
                    let bytes = &self.allocas[&index].0;
                    let object = Access::at(self.lifter.world.frame.address(bytes.start));
                    self.lifter.fill(
                        object,
                        Lane::poison(terms, 8),
                        terms.constant(bytes.end - bytes.start, 64),
                    );
                }
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", [to, from, length, _]) => {
                let bytes = self.defined(length)?.resized(64);
                let how = |at: usize| Use {
                    bytes,
                    align: call.arguments[at].align.unwrap_or(1),
                    is_write: at == 0,
                    flags: ir::Flags::empty(),
                };
                let to = self.access(to, how(0))?;
                if let ("memset" | "memset.inline", &[byte]) = (name, &self.value(from)?[..]) {
                    self.lifter.fill(to, byte.map(|it| it.resized(8)), bytes);
                } else {
                    let from = self.access(from, how(1))?;
                    let overlaps = [to.address - from.address, from.address - to.address]
                        .map(|it| it.is_below(bytes) & !it.is_zero());
                    self.lifter.undefined_if(terms.any(overlaps) & terms.truth(name != "memmove"));
                    self.lifter.copy(to, from, bytes);
                }
            }
            _ => {
                let refused = || unknown(format_args!("llvm.{name}"));
                let Ok(x) = self.values(arguments) else { return refused() };
                let widths =
                    Vec::from_iter(sorts(self.layout, instruction.ty, None)?.into_iter().map(|it| it.0));
                let lanes = widths.first().filter(|_| x.iter().all(|it| !it.is_empty())).and_then(|&width| {
                    self.arithmetic_intrinsic(name, &x, width)
                        .or_else(|| self.float_intrinsic(name, instruction, &x))
                        .or_else(|| self.target_intrinsic(target?, instruction, &x, &widths))
                });
                // The reader of IR does not know an intrinsic's signature.
                return lanes
                    .filter(|lanes| lanes.iter().map(|it| it.width()).eq(widths))
                    .map_or_else(refused, Ok);
            }
        }
        if instruction.ty == ir::Type::Void { Ok(Vec::new()) } else { unknown(format_args!("llvm.{name}")) }
    }

    fn arithmetic_intrinsic(&self, name: &str, x: &[Lanes<'t>], width: u32) -> Option<Lanes<'t>> {
        let from = x.first()?[0].width();
        let core = |opcode, flags, x: &[Lanes<'t>]| {
            let are_alike =
                x.iter().all(|it| it[0].width() == from) && (opcode != Bswap || from.is_multiple_of(16));
            let is_sized = width == from || matches!(opcode, UCmp | SCmp | MulU24 | MulI24) && width <= 64;
            (are_alike && is_sized).then(|| lanewise(x, |x| compute(opcode, flags, Attr::None, x, width)))?
        };
        let is_set = |flag: &Lanes<'t>| flag[0].bits.at_zero() == 1;
        let mut rows = CORE.iter().chain(OF_WORDS.iter().filter(|_| from == 32));
        match (name, x) {
            _ if let Some(row) = rows.find(|it| it.0 == name && it.2 == x.len()) => {
                core(row.1, Flags::empty(), x)
            }
            ("ctlz", [_, flag]) => {
                core(if is_set(flag) { CtlzZeroUndef } else { Ctlz }, Flags::empty(), &x[..1])
            }
            ("cttz", [_, flag]) => {
                core(if is_set(flag) { CttzZeroUndef } else { Cttz }, Flags::empty(), &x[..1])
            }
            ("abs", [_, flag]) => lanewise(&x[..1], |x| {
                Some(Lane {
                    bits: plain(Abs, x),
                    poison: x[0].equals(x[0].signed_min()) & x[0].terms.truth(is_set(flag)),
                })
            }),
            ("expect" | "launder.invariant.group" | "strip.invariant.group", [value, ..]) => {
                Some(value.clone())
            }
            (_, [lanes]) if let Some(name) = name.strip_prefix("vector.reduce.") => {
                let opcode =
                    REDUCTIONS.iter().find(|it| it.0 == name && lanes.iter().all(|it| it.width() == from))?.1;
                let join = |all: Lane<'t>, next: Lane<'t>| {
                    all.map(|bits| plain(opcode, &[bits, next.bits])).poison_if(next.poison)
                };
                Some(Vec::from_iter(lanes.iter().copied().reduce(join)))
            }
            (_, [_, _]) => {
                let (sign, operation) = name.strip_suffix(".with.overflow")?.split_at_checked(1)?;
                let opcode = Opcode::from_name(operation).filter(|it| matches!(it, Add | Sub | Mul))?;
                let checked = core(opcode, if sign == "s" { Flags::NSW } else { Flags::NUW }, x)?;
                let values = core(opcode, Flags::empty(), x)?;
                let flags = values
                    .iter()
                    .zip(checked)
                    .map(|(value, checked)| Lane { bits: checked.poison, ..*value });
                Some(values.iter().copied().chain(flags).collect())
            }
            _ => None,
        }
    }

    fn float_intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        x: &[Lanes<'t>],
    ) -> Option<Lanes<'t>> {
        instruction.operands[..x.len()].iter().all(|it| it.ty == instruction.ty).then_some(())?;
        let exact = |bits| Some(Lane::exact(bits));
        match (name, x.len()) {
            ("fabs", 1) => self.with_signs(instruction, x, |x| absolute(x[0])),
            ("copysign", 2) => self.with_signs(instruction, x, |x| absolute(x[0]) | x[1] & x[1].signed_min()),
            ("trunc", 1) => self.with_floats(instruction, x, |x| exact(Float::Trunc.of(x))),
            ("fma", 3) => self.with_floats(instruction, x, |x| exact(Float::Fma.of(x))),
            ("amdgcn.rcp", 1) if x[0][0].width() == 32 => {
                self.with_floats(instruction, x, |x| exact(Float::Reciprocal.of(x)))
            }
            ("amdgcn.fmad.ftz", 3) => {
                self.with_floats(instruction, x, |x| exact(Float::Add.of(&[Float::Mul.of(&x[..2]), x[2]])))
            }
            _ => None,
        }
    }

    /// `widths` are those of the result's lanes.
    fn target_intrinsic(
        &mut self,
        name: &str,
        instruction: &Instruction,
        x: &[Lanes<'t>],
        widths: &[u32],
    ) -> Option<Lanes<'t>> {
        let (world, terms, mask_width) = (&self.lifter.world, self.lifter.terms, *widths.last()?);
        let (lane, wave) = (world.lane(), world.target.wave_size());
        let scalar =
            |operation: &dyn Fn(&[Term<'t>]) -> Term<'t>| lanewise(x, |x| Some(Lane::exact(operation(x))));
        // The passes' masks only ever say whether this lane is among some lanes, so they are 0 or 1 here.
        let branch =
            |is_taken: Lane<'t>, rest: Term<'t>| vec![is_taken, Lane::exact(rest.resized(mask_width))];
        let lanes = match (name, x) {
            (_, []) if name == "wavefrontsize" => vec![Lane::exact(terms.constant(wave, 32))],
            (_, []) => vec![Lane::exact(*world.entry.hidden.get(name)?)],
            ("addrspacecast.nonnull", [pointer]) => {
                self.cast_between_spaces(pointer, instruction.operands[0].ty, instruction.ty)?
            }
            ("is.shared", [_]) => scalar(&|x| Aperture::Local.has(x[0].resized(64)))?,
            ("is.private", [_]) => scalar(&|x| Aperture::Private.has(x[0].resized(64)))?,
            ("mbcnt.lo" | "mbcnt.hi", [_, _]) => {
                let below = ((1_u64 << lane) - 1) >> if name == "mbcnt.hi" { 32 } else { 0 };
                scalar(&|x| population(x[0].resized(32) & terms.constant(below, 32)) + x[1].resized(32))?
            }
            ("if", [condition]) => branch(condition[0], !condition[0].bits),
            ("else", [waiting]) => branch(waiting[0].field(0, 1), !waiting[0].bits.resized(1)),
            ("if.break", [_, _]) => scalar(&|x| x[0].resized(x[1].width()) | x[1])?,
            ("loop", [_]) => scalar(&|x| !x[0].is_zero())?,
            ("readfirstlane" | "ballot", [value]) => {
                let own = |it: Term<'t>| {
                    it.resized(1)
                        .choose(terms.constant(1_u64 << lane, mask_width), terms.constant(0, mask_width))
                };
                let lanes = if name == "ballot" { scalar(&|x| own(x[0]))? } else { value.clone() };
                self.lifter.crossing = Some(format!("llvm.amdgcn.{name}"));
                lanes
            }
            _ => return None,
        };
        Some(lanes)
    }
}
