//! The instructions that reach memory, with the hardware's address arithmetic and its range checks.

use super::Reader;
use super::operands::{Instruction, Name, Operand};
use super::registers::{Words, joined};
use crate::semantics::lifted::addresses::is_global;
use crate::semantics::lifted::buffers::Buffer;
use crate::semantics::lifted::{Access, Aperture, Sort, atomics};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::Term;
use crate::syntax::ir::Update;
use crate::targets::{Feature, Form, Generation};

/// The bit of the cache policy with which gfx1250 scales an offset by the size of the access.
const SCALES_OFFSET: i64 = 2048;

/// The words of an opcode that say how it is addressed, or nothing.
const MODES: &str =
    "SADDR SVS ST OFFEN OFFSET ADDR64 IDXEN BOTHEN IMM SGPR RTN D16 HI t16 VBUFFER exact gfx9 ec ci agpr";

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Load,
    Store,
    Update(Update),
    /// Whether the expected value comes before the new one.
    CompareAndSwap(bool),
}

/// What an opcode's name says.
struct Shape<'a> {
    family: &'a str,
    action: Action,
    bytes: u32,
    is_signed: bool,
    /// For a DS instruction with two offsets, by how many elements each counts.
    stride: Option<u32>,
    words: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    fn of(opcode: &'a str) -> Option<Self> {
        let families = ["FLAT_", "GLOBAL_", "SCRATCH_", "BUFFER_", "DS_", "S_BUFFER_", "S_"];
        let (family, rest) =
            families.iter().find_map(|it| Some((it.trim_end_matches('_'), opcode.strip_prefix(it)?)))?;
        let is_atomic = rest.starts_with("ATOMIC_");
        let words: Vec<_> = rest.trim_start_matches("ATOMIC_").split('_').collect();
        let sizes: Vec<_> =
            words[1..].iter().filter(|word| MODES.split(' ').all(|it| it != **word)).collect();
        let (bytes, is_signed) = match sizes[..] {
            [] if is_atomic => (4, false),
            [&"X2"] if is_atomic => (8, false),
            [&("BYTE" | "UBYTE" | "SBYTE")] => (1, *sizes[0] == "SBYTE"),
            [&("SHORT" | "USHORT" | "SSHORT")] => (2, *sizes[0] == "SSHORT"),
            [&"DWORD"] => (4, false),
            [size] if let Some(count) = size.strip_prefix("DWORDX") => {
                (4 * u32::from(count.parse::<u8>().ok()?), false)
            }
            [size] => (
                u32::from(size.strip_prefix(['B', 'U', 'I'])?.parse::<u8>().ok()?) / 8,
                size.starts_with('I'),
            ),
            _ => return None,
        };
        let (verb, stride) = match (words[0].strip_suffix("2ST64"), words[0].strip_suffix('2')) {
            (Some(verb), _) => (verb, Some(64)),
            (_, verb) => (verb.unwrap_or(words[0]), verb.map(|_| 1)),
        };
        let action = match verb {
            "LOAD" | "READ" => Action::Load,
            _ if family.starts_with("S_") || family == "S" => return None,
            "STORE" | "WRITE" => Action::Store,
            _ if stride.is_some() || !is_atomic && family != "DS" || ![4, 8].contains(&bytes) => return None,
            "CMPSWAP" | "CMPSTORE" | "CMPST" => Action::CompareAndSwap(verb == "CMPST"),
            _ => Action::Update(atomics::named(verb, is_signed)?),
        };
        (matches!(bytes, 1 | 2) || bytes.is_multiple_of(4) && (4..=64).contains(&bytes)).then_some(Self {
            family,
            action,
            bytes,
            is_signed,
            stride,
            words,
        })
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }
}

/// The operands that have not been read yet.
struct Rest<'r, 'a>(std::slice::Iter<'r, Operand<'a>>);

impl<'a> Rest<'_, 'a> {
    fn next(&mut self) -> Option<Operand<'a>> {
        self.0.next().copied()
    }

    /// The next operand if it is `wanted`, and otherwise a zero.
    fn next_if(&mut self, wanted: bool) -> Option<Operand<'a>> {
        if wanted { self.next() } else { Some(Operand::Immediate(0)) }
    }

    fn number(&mut self) -> Option<i64> {
        if let Operand::Immediate(number) = self.next()? { Some(number) } else { None }
    }
}

/// Where an instruction goes, and the words that it brings.
type Located<'t> = (Vec<Access<'t>>, Words<'t>);

impl<'t> Reader<'_, 't> {
    pub(super) fn access(&mut self, instruction: &Instruction) -> Option<()> {
        let (shape, rest) = (&Shape::of(instruction.opcode)?, &mut Rest(instruction.uses.iter()));
        let (mut accesses, data) = match shape.family {
            "FLAT" | "GLOBAL" => self.flat(shape, rest),
            "SCRATCH" => self.scratch(shape, rest),
            "BUFFER" => self.buffer(shape, rest),
            "DS" => self.local(shape, rest, instruction),
            _ => self.scalar(shape, rest),
        }?;
        let is_volatile = instruction.source.memory.is_some_and(|it| it.contains("(volatile "));
        accesses.iter_mut().for_each(|it| it.is_volatile = is_volatile);
        let count = shape.bytes.div_ceil(4) as usize;
        let mut found = Vec::new();
        for (at, &access) in accesses.iter().enumerate() {
            let old = if shape.action == Action::Store { Vec::new() } else { self.load(access, shape.bytes) };
            let operand = |at: usize| data.get(at * count..(at + 1) * count);
            let new = match shape.action {
                Action::Load => Vec::new(),
                Action::Store if shape.bytes < 4 => {
                    vec![data.first()?.field(if shape.has("HI") { 16 } else { 0 }, 8 * shape.bytes)]
                }
                Action::Store => operand(at)?.to_vec(),
                Action::Update(update) => vec![atomics::updated(update, joined(&old)?, joined(operand(0)?)?)],
                Action::CompareAndSwap(is_expected_first) => {
                    let [expected, new] =
                        [!is_expected_first, is_expected_first].map(|it| joined(operand(it.into())?));
                    vec![joined(&old)?.equals(expected?).choose(new?, joined(&old)?)]
                }
            };
            let access = Access { is_volatile: is_volatile && old.is_empty(), ..access };
            (0..)
                .step_by(4)
                .zip(new)
                .for_each(|(offset, bits)| self.lifter.store(access.plus(offset), Lane::exact(bits)));
            found.extend(old);
        }
        match instruction.defs[..] {
            [] => rest.next().is_none().then_some(()),
            [result] if shape.bytes < 4 => {
                let word = self.widened(*found.first()?, shape, rest)?;
                self.write(result, &[word])
            }
            [result] => rest.next().map_or_else(|| self.write(result, &found), |_| None),
            _ => None,
        }
    }

    fn load(&mut self, access: Access<'t>, bytes: u32) -> Words<'t> {
        let mut word =
            |offset: u32| self.lifter.load(access.plus(offset.into()), bytes.min(4), Sort::Garbage).bits;
        (0..bytes).step_by(4).map(&mut word).collect()
    }

    /// The register that a load of one or two bytes leaves. A `D16` load fills one half, and keeps the other.
    fn widened(&mut self, found: Term<'t>, shape: &Shape, rest: &mut Rest) -> Option<Term<'t>> {
        let word = if shape.is_signed { found.sign_resized(32) } else { found.resized(32) };
        let half = word.field(0, 16);
        Some(match rest.next() {
            None if shape.has("t16") || !shape.has("D16") => word,
            Some(old) if shape.has("HI") => half.above(self.word(old)?.field(0, 16)),
            Some(old) if shape.has("D16") => self.word(old)?.field(16, 16).above(half),
            _ => return None,
        })
    }

    fn data(&mut self, shape: &Shape, rest: &mut Rest) -> Option<Words<'t>> {
        if shape.action == Action::Load { Some(Vec::new()) } else { self.read(rest.next()?) }
    }

    /// An offset, scaled if the cache policy says so.
    fn scaled(&self, offset: Term<'t>, shape: &Shape, policy: i64) -> Term<'t> {
        let is_scaled =
            policy & SCALES_OFFSET != 0 && self.lifter.world.target.has(Feature::SIGNED_VECTOR_OFFSETS);
        offset * offset.like(if is_scaled { shape.bytes } else { 1 })
    }

    /// An access in an aperture, which is dropped if the hardware checks `registers` and one is negative.
    fn checked(&self, aperture: Aperture, offset: Term<'t>, form: Form, registers: Term<'t>) -> Access<'t> {
        let is_checked = self.lifter.terms.truth(self.lifter.world.target.checks_base_sign(form));
        Access { is_active: !(is_checked & registers.is_negative()), ..Access::at(aperture.flat(offset)) }
    }

    fn flat(&mut self, shape: &Shape, rest: &mut Rest) -> Option<Located<'t>> {
        let (has_base, is_load) = (shape.has("SADDR"), shape.action == Action::Load);
        let (early, lane, data) = (rest.next_if(has_base && is_load)?, rest.next()?, self.data(shape, rest)?);
        let late = rest.next_if(has_base && !is_load)?;
        let (lane, offset, policy) = (self.term(lane)?, rest.number()?, rest.number()?);
        let base = if has_base {
            let is_signed = self.lifter.world.target.has(Feature::SIGNED_VECTOR_OFFSETS);
            let lane =
                if is_signed { lane.resized(32).sign_resized(64) } else { lane.resized(32).resized(64) };
            self.term(if is_load { early } else { late })?.resized(64) + self.scaled(lane, shape, policy)
        } else {
            lane.resized(64)
        };
        let address = base + base.like(offset);
        // A flat instruction chooses the aperture by its base alone.
        let stays = base.field(32, 32).equals(address.field(32, 32)) | is_global(base | address);
        let is_active = if shape.family == "FLAT" && !has_base { stays } else { stays.like(1) };
        Some((vec![Access { is_active, ..Access::at(address) }], data))
    }

    fn scratch(&mut self, shape: &Shape, rest: &mut Rest) -> Option<Located<'t>> {
        let data = self.data(shape, rest)?;
        let lane = rest.next_if(!shape.has("SADDR") && !shape.has("ST"))?;
        let base = rest.next_if(shape.has("SADDR") || shape.has("SVS"))?;
        let (lane, base, offset, policy) =
            (self.word(lane)?, self.word(base)?, rest.number()?, rest.number()?);
        let sum = base + self.scaled(lane, shape, policy) + base.like(offset);
        Some((vec![self.checked(Aperture::Private, sum, Form::Scratch, lane | base)], data))
    }

    fn buffer(&mut self, shape: &Shape, rest: &mut Rest) -> Option<Located<'t>> {
        let (data, lane) = (self.data(shape, rest)?, rest.next_if(!shape.has("OFFSET"))?);
        let (lane, descriptor, scalar) = (self.term(lane)?.resized(64), rest.next()?, rest.next()?);
        let (scalar_offset, offset, _policy) = (self.word(scalar)?, rest.number()?, rest.number()?);
        let is_swizzled = matches!(shape.action, Action::Load | Action::Store) && rest.number()? != 0;
        let (world, [low, high]) = (&self.lifter.world, [0, 32].map(|start| lane.field(start, 32)));
        if let Operand::Register(register) = descriptor
            && register.name == Name::Physical(world.entry.stack_descriptor.trim_start_matches('$'))
        {
            // The scalar offset counts the bytes of a whole wave.
            let own = scalar_offset.field(world.target.wave_size().ilog2(), 26).resized(32);
            let access = self.checked(Aperture::Private, low + own + low.like(offset), Form::Mubuf, low);
            return (shape.has("OFFEN") || shape.has("OFFSET")).then_some((vec![access], data));
        }
        let index = (shape.has("IDXEN") || shape.has("BOTHEN")).then_some(low);
        let own = if shape.has("IDXEN") {
            low.like(0)
        } else if shape.has("BOTHEN") {
            high
        } else {
            low
        };
        let offset = match () {
            () if shape.has("ADDR64") => lane + lane.like(offset),
            () if world.target.has(Feature::SIGNED_VECTOR_OFFSETS) => own.resized(64) + lane.like(offset),
            () => (own + own.like(offset)).resized(64),
        };
        let buffer = Buffer { descriptor: self.term(descriptor)?.resized(128), index, offset, scalar_offset };
        let access = if shape.has("ADDR64") { Access::at(buffer.address()) } else { buffer.access() };
        (!is_swizzled).then_some((vec![access], data))
    }

    fn local(&mut self, shape: &Shape, rest: &mut Rest, instruction: &Instruction) -> Option<Located<'t>> {
        let (base, mut data) = (self.word(rest.next()?)?, self.data(shape, rest)?);
        if shape.action != Action::Load && shape.stride.is_some()
            || matches!(shape.action, Action::CompareAndSwap(_))
        {
            data.truncate(shape.bytes.div_ceil(4) as usize);
            data.extend(self.data(shape, rest)?);
        }
        // The fields are unsigned, and LLVM prints some as negative.
        let offsets = match shape.stride {
            Some(stride) => [rest.number()?, rest.number()?]
                .map(|it| (it & 0xff) * i64::from(stride * shape.bytes))
                .to_vec(),
            None => vec![rest.number()? & 0xffff],
        };
        let aperture = if rest.number()? == 0 { Aperture::Local } else { Aperture::Region };
        // Before gfx9, M0 bounds the addresses in LDS.
        let is_bounded =
            aperture == Aperture::Local && self.lifter.world.target.generation < Generation::Gfx9;
        let m0 = Instruction::implicit(&instruction.implicit_uses, "m0").filter(|_| is_bounded);
        let limit = self.word(m0.map_or(Operand::Immediate(-1), Operand::Register))?;
        let access = |offset: i64| {
            let access = self.checked(aperture, base + base.like(offset), Form::Ds, base);
            Access { is_active: access.is_active & (base + base.like(offset)).is_below(limit), ..access }
        };
        Some((offsets.into_iter().map(access).collect(), data))
    }

    fn scalar(&mut self, shape: &Shape, rest: &mut Rest) -> Option<Located<'t>> {
        let (base, register, immediate) =
            (rest.next()?, rest.next_if(shape.has("SGPR"))?, rest.next_if(shape.has("IMM"))?);
        let (base, register, immediate) =
            (self.term(base)?, self.word(register)?.resized(64), self.term(immediate)?.resized(64));
        let unit = immediate.like(if self.lifter.world.target.cpu.counts_scalar_words() { 4 } else { 1 });
        let offset = self.scaled(register, shape, rest.number()?) + immediate * unit;
        let access = match shape.family {
            "S" => Access::at(base.resized(64) + offset),
            _ => Buffer { descriptor: base.resized(128), index: None, offset, scalar_offset: offset.like(0) }
                .access(),
        };
        // The scalar unit ignores the low bits of an address.
        let address = access.address & !offset.like(shape.bytes.min(4) - 1);
        Some((vec![Access { address, ..access }], Vec::new()))
    }
}
