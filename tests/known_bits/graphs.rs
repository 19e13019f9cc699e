//! Random graphs, run on concrete inputs as they are built. So the folds are checked with the facts.

use bitdag::dag::Opcode::{self, *};
use bitdag::dag::{Attr, Dag, Extension, Flags, I32, Memory, Range, Reg, Type, Value};
use bitdag::known_bits::{Analysis, Precision};
use bumpalo::Bump;
use fastrand::Rng;
use num_bigint::BigInt;
use rstest::rstest;

use crate::model::{self, power, signed, wrapped};
use crate::transfer::OPERATIONS;

/// How many sets of inputs each graph is run on.
const RUNS: usize = 6;

/// The lanes of a value in one run; `None` is poison.
type Lanes = Vec<Option<BigInt>>;

#[derive(Clone)]
struct Traced {
    value: Value,
    runs: Vec<Lanes>,
}

struct Generator<'a> {
    arena: &'a Bump,
    dag: Dag<'a>,
    rng: Rng,
    made: Vec<Traced>,
}

fn shaped(bits: u32, like: Type) -> Type {
    if like.is_vector() { Type::int(bits).vector(like.lanes()) } else { Type::int(bits) }
}

/// The bits of `parts` end to end, cut into the lanes of `ty` from `offset` up. Poison spoils all.
fn recut(parts: &[(&Lanes, u32)], offset: u32, ty: Type) -> Lanes {
    let lanes = parts.iter().flat_map(|&(lanes, width)| lanes.iter().map(move |lane| (lane, width)));
    let whole =
        lanes.rev().try_fold(BigInt::ZERO, |whole, (lane, width)| Some(whole << width | lane.as_ref()?));
    (0..ty.lanes())
        .map(|lane| Some(wrapped(whole.as_ref()? >> (offset + lane * ty.lane_bits()), ty.lane_bits())))
        .collect()
}

impl<'a> Generator<'a> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn keep(&mut self, value: Value, runs: Vec<Lanes>) -> Traced {
        self.made.push(Traced { value, runs: runs.clone() });
        Traced { value, runs }
    }

    fn node(
        &mut self,
        (opcode, attr, flags): (Opcode, Attr<'a>, Flags),
        ty: Type,
        operands: &[Traced],
        run: impl Fn(&[&Lanes]) -> Lanes,
    ) -> Traced {
        let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
        let value = self.dag.node(opcode, &[ty], &values, attr, flags).unwrap();
        let runs = (0..RUNS)
            .map(|index| run(&operands.iter().map(|operand| &operand.runs[index]).collect::<Vec<_>>()));
        self.keep(value, runs.collect())
    }

    /// A node that works lane by lane, and is poison where an operand is.
    fn lanewise(
        &mut self,
        what: (Opcode, Attr<'a>, Flags),
        ty: Type,
        operands: &[Traced],
        lane: impl Fn(&[BigInt]) -> Option<BigInt>,
    ) -> Traced {
        self.node(what, ty, operands, |operands| {
            let inputs =
                |index: usize| operands.iter().map(|lanes| lanes[index].clone()).collect::<Option<Vec<_>>>();
            (0..ty.lanes() as usize)
                .map(|index| Some(wrapped(lane(&inputs(index)?)?, ty.lane_bits())))
                .collect()
        })
    }

    fn constant(&mut self, bits: BigInt, ty: Type) -> Traced {
        let value = self.dag.wide_constant(&model::words(&bits), ty);
        self.keep(value, vec![vec![Some(wrapped(bits, ty.lane_bits())); ty.lanes() as usize]; RUNS])
    }

    /// A register or a load that holds `from` bits, extended as it says.
    fn input(&mut self, ty: Type) -> Traced {
        let (width, entry) = (ty.lane_bits(), self.dag.entry());
        let (from, is_signed, reg) = (self.rng.u32(1..=width), self.rng.bool(), Reg(self.made.len() as u32));
        let start = model::random_value(&mut self.rng, from);
        let count: BigInt =
            if self.rng.bool() { power(from) } else { model::random_value(&mut self.rng, from) + 1 };
        let value = if self.rng.bool() {
            let whole = self.dag.copy_from_reg(entry, reg, ty);
            if is_signed { self.dag.assert_sext(whole, from) } else { self.dag.assert_zext(whole, from) }
        } else {
            let mut memory = Memory::new(shaped(from, ty), 1, 4);
            memory.extension = if is_signed { Extension::Sign } else { Extension::Zero };
            let address = self.dag.copy_from_reg(entry, reg, I32);
            let loaded = self.dag.load(entry, address, ty, memory);
            let [start, end] =
                [start.clone(), &start + &count].map(|end| wrapped(end, from.min(128)).try_into().unwrap());
            self.dag.in_range(loaded, Range { start, end }).unwrap_or(loaded)
        };
        let mut lane = || {
            let bits = &start + model::random_value(&mut self.rng, from) % &count;
            Some(if is_signed { wrapped(signed(&bits, from), width) } else { wrapped(bits, from) })
        };
        let runs = (0..RUNS).map(|_| (0..ty.lanes()).map(|_| lane()).collect()).collect();
        self.keep(value, runs)
    }

    fn value(&mut self, ty: Type, depth: u32) -> Traced {
        let old: Vec<_> =
            (0..self.made.len()).filter(|&index| self.dag.ty(self.made[index].value) == ty).collect();
        match self.rng.u32(..12) {
            0 | 1 if !old.is_empty() => self.made[self.rng.choice(old).unwrap()].clone(),
            0..5 if depth == 0 => {
                let bits = model::random_value(&mut self.rng, ty.lane_bits());
                self.constant(bits, ty)
            }
            _ if depth == 0 => self.input(ty),
            0..6 => self.arithmetic(ty, depth - 1),
            6..8 => self.conversion(ty, depth - 1),
            8..10 if ty == I32 => self.amdgpu(depth - 1),
            _ => self.rearrangement(ty, depth - 1),
        }
    }

    /// One deep operand among shallow ones.
    fn operands<const COUNT: usize>(&mut self, ty: Type, depth: u32) -> [Traced; COUNT] {
        let mut operands =
            std::array::from_fn(|index| self.value(ty, if index == 0 { depth } else { depth / 3 }));
        self.rng.shuffle(&mut operands);
        operands
    }

    /// A value that is mostly below `limit`.
    fn small(&mut self, limit: u32, ty: Type) -> Traced {
        let bits = self.rng.u32(..=limit);
        let mask = self.constant(bits.into(), ty);
        if self.rng.bool() {
            return mask;
        }
        let operands = [self.input(ty), mask];
        self.lanewise(plain(And), ty, &operands, |x| Some(&x[0] & &x[1]))
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> Traced {
        let (width, operation) = (ty.lane_bits(), self.rng.choice(OPERATIONS).unwrap());
        let (opcode, flags) = (operation.opcode, operation.flags);
        let operands = match opcode {
            Abs | Ctpop | Ctlz | Cttz | BitReverse => vec![self.value(ty, depth)],
            Shl | Srl | Sra | Rotl | Rotr => vec![self.value(ty, depth), self.small(width, shaped(32, ty))],
            _ => self.operands::<2>(ty, depth).into(),
        };
        self.lanewise((opcode, Attr::None, flags), ty, &operands, |x| {
            model::evaluate(opcode, flags, &x[0], x.last()?, width)
        })
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Traced {
        let width = ty.lane_bits();
        let (other, from) = (self.pick(&[1, 8, 32, 64, 130]), self.rng.u32(1..=width));
        let opcode = self.pick(&[
            ZeroExtend,
            SignExtend,
            SignExtendInReg,
            AssertSext,
            AssertAlign,
            SetCC,
            Select,
            Freeze,
            Freeze,
            Fshl,
            Fshr,
            Bswap,
        ]);
        match opcode {
            ZeroExtend | SignExtend => {
                let (a, opcode) =
                    ([self.value(shaped(other, ty), depth)], if other > width { Truncate } else { opcode });
                let flags =
                    if opcode == ZeroExtend && self.rng.bool() { Flags::NNEG } else { Flags::empty() };
                self.lanewise((opcode, Attr::None, flags), ty, &a, |x| {
                    let extended = if opcode == SignExtend { signed(&x[0], other) } else { x[0].clone() };
                    Some(extended).filter(|_| flags.is_empty() || !x[0].bit(u64::from(other) - 1))
                })
            }
            SignExtendInReg | AssertSext => {
                let a = [self.value(ty, depth)];
                self.lanewise((opcode, Attr::From(from), Flags::empty()), ty, &a, |x| {
                    Some(signed(&x[0], from))
                        .filter(|extended| opcode != AssertSext || *extended == signed(&x[0], width))
                })
            }
            AssertAlign => {
                let a = [self.value(ty, depth)];
                self.lanewise((opcode, Attr::Int(2), Flags::empty()), ty, &a, |x| {
                    (!x[0].bit(0)).then(|| x[0].clone())
                })
            }
            SetCC => {
                let (predicate, operands) =
                    (self.pick(&model::PREDICATES), self.operands::<2>(shaped(other, ty), depth));
                self.lanewise((opcode, Attr::Predicate(predicate), Flags::empty()), ty, &operands, |x| {
                    Some(u8::from(model::compare(predicate, &x[0], &x[1], other)).into())
                })
            }
            Select => {
                let ([a, b], test) = (self.operands(ty, depth), self.value(shaped(1, ty), depth / 2));
                self.node(plain(opcode), ty, &[test, a, b], |x| {
                    let chosen =
                        |lane: usize| x[if x[0][lane].as_ref()?.bit(0) { 1 } else { 2 }][lane].clone();
                    (0..x[0].len()).map(chosen).collect()
                })
            }
            Freeze => {
                // Any value may stand for poison, unless a fold has already chosen one.
                let a = self.value(ty, depth);
                let value = self.dag.unary(Freeze, ty, a.value);
                let any = (value != a.value)
                    .then(|| wrapped(BigInt::from(value.node.index()) * -0x1234_5679, width));
                let run = |lanes: &Lanes| lanes.iter().map(|lane| lane.clone().or(any.clone())).collect();
                self.keep(value, a.runs.iter().map(run).collect())
            }
            Bswap if width.is_multiple_of(8) => {
                let a = [self.value(ty, depth)];
                self.lanewise(plain(opcode), ty, &a, |x| {
                    model::evaluate(Bswap, Flags::empty(), &x[0], &x[0], width)
                })
            }
            _ => {
                let ([a, b], amount) = (self.operands(ty, depth), self.small(2 * width, ty));
                let opcode = if opcode == Fshl { Fshl } else { Fshr };
                self.lanewise(plain(opcode), ty, &[a, b, amount], |x| {
                    Some(model::funnel(&x[0], &x[1], &x[2], opcode == Fshl, width))
                })
            }
        }
    }

    fn rearrangement(&mut self, ty: Type, depth: u32) -> Traced {
        let (width, count, total) = (ty.lane_bits(), ty.lanes(), ty.bits());
        let position = |index: &Lanes| usize::try_from(index[0].as_ref()?).ok();
        match self.pick(&[
            Bitcast,
            Slice,
            Join,
            BuildPair,
            BuildVector,
            InsertElement,
            VectorShuffle,
            ConcatVectors,
        ]) {
            opcode @ (Bitcast | Slice) if total <= 512 => {
                let (lane, spare) =
                    (self.pick(&[8, 24, 32, 64]), if opcode == Slice { self.rng.u32(..40) } else { 0 });
                let is_vector = opcode == Slice || total.is_multiple_of(lane);
                let source = if is_vector {
                    Type::int(lane).vector((total + spare).div_ceil(lane))
                } else {
                    Type::int(total)
                };
                let (a, attr) = (
                    [self.value(source, depth)],
                    if opcode == Slice { Attr::Int(spare.into()) } else { Attr::None },
                );
                self.node((opcode, attr, Flags::empty()), ty, &a, |x| {
                    recut(&[(x[0], source.lane_bits())], spare, ty)
                })
            }
            opcode @ (Join | BuildPair) if total.is_multiple_of(2) => {
                let low = if opcode == Join { self.rng.u32(1..total) } else { total / 2 };
                let parts =
                    [self.value(Type::int(low), depth / 2), self.value(Type::int(total - low), depth)];
                self.node(plain(opcode), ty, &parts, |x| recut(&[(x[0], low), (x[1], total - low)], 0, ty))
            }
            _ if !ty.is_vector() => {
                let operands = [self.value(ty.vector(4), depth), self.small(3, I32)];
                self.node(plain(ExtractElement), ty, &operands, |x| {
                    vec![position(x[1]).and_then(|lane| x[0][lane].clone())]
                })
            }
            InsertElement => {
                let operands =
                    [self.value(ty, depth), self.value(ty.element(), depth / 2), self.small(count - 1, I32)];
                self.node(plain(InsertElement), ty, &operands, |x| {
                    (0..x[0].len())
                        .map(
                            |lane| if position(x[2])? == lane { x[1][0].clone() } else { x[0][lane].clone() },
                        )
                        .collect()
                })
            }
            VectorShuffle => {
                let mask =
                    &*self.arena.alloc_slice_fill_with(count as usize, |_| self.rng.i32(0..2 * count as i32));
                let operands = self.operands::<2>(ty, depth);
                self.node((VectorShuffle, Attr::Mask(mask), Flags::empty()), ty, &operands, |x| {
                    mask.iter()
                        .map(|&lane| {
                            x[(lane as u32 / count) as usize][(lane as u32 % count) as usize].clone()
                        })
                        .collect()
                })
            }
            ConcatVectors if count.is_multiple_of(2) => {
                let halves = self.operands::<2>(ty.vector(count / 2), depth);
                self.node(plain(ConcatVectors), ty, &halves, |x| [x[0].clone(), x[1].clone()].concat())
            }
            _ => {
                let held = Type::int(width + self.pick(&[0, 0, 8]));
                let lanes: Vec<_> = (0..count).map(|_| self.value(held, depth / 4)).collect();
                self.node(plain(BuildVector), ty, &lanes, |x| {
                    x.iter().map(|lane| Some(wrapped(lane[0].clone()?, width))).collect()
                })
            }
        }
    }

    fn amdgpu(&mut self, depth: u32) -> Traced {
        let opcode = self.pick(&[
            BfeU32, BfeI32, BfeU32, BfeI32, MulU24, MulI24, MulHiU24, MulHiI24, MadU24, MadI24, Perm, Perm,
            UMin3, UMax3, UMed3, SMin3, SMax3, SMed3, MbcntLo, MbcntHi,
        ]);
        let (mut operands, mut attr) = (self.operands::<3>(I32, depth).to_vec(), Attr::None);
        match opcode {
            BfeU32 | BfeI32 => operands[1..].clone_from_slice(&[self.small(40, I32), self.small(40, I32)]),
            MulU24 | MulI24 | MulHiU24 | MulHiI24 => operands.truncate(2),
            MbcntLo | MbcntHi => (_, attr) = (operands.pop(), Attr::Int(64)),
            Perm => {
                let selector = self.rng.u32(..) & 0x0f0f_0f0f;
                operands[2] = self.constant(selector.into(), I32);
            }
            _ => {}
        }
        self.lanewise((opcode, attr, Flags::empty()), I32, &operands, |x| {
            let word = |index: usize| x.get(index).map_or(0, |value| u32::try_from(value).unwrap());
            Some(on_the_gpu(opcode, word(0), word(1), word(2)).into())
        })
    }
}

fn plain<'a>(opcode: Opcode) -> (Opcode, Attr<'a>, Flags) {
    (opcode, Attr::None, Flags::empty())
}

/// The instructions, in the last lane of a wave of 64. Bits above the low 32 are dropped later.
fn on_the_gpu(opcode: Opcode, a: u32, b: u32, c: u32) -> i64 {
    let unsigned_product = i64::from(a & 0xff_ffff) * i64::from(b & 0xff_ffff);
    let signed_product = i64::from((a << 8) as i32 >> 8) * i64::from((b << 8) as i32 >> 8);
    let is_signed = matches!(opcode, SMin3 | SMax3 | SMed3);
    let mut sorted = [a, b, c].map(|word| if is_signed { i64::from(word as i32) } else { word.into() });
    sorted.sort_unstable();
    let both = u64::from(a) << 32 | u64::from(b);
    let byte = |selector: u8| match selector {
        0..8 => (both >> (8 * selector)) as u8,
        8..12 => 0xff * (both >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    };
    match opcode {
        BfeU32 => i64::from(a >> (b % 32)) & ((1 << (c % 32)) - 1),
        BfeI32 if c.is_multiple_of(32) => 0,
        BfeI32 => i64::from(a as i32 >> (b % 32)) << (64 - c % 32) >> (64 - c % 32),
        MulU24 | MadU24 => unsigned_product + i64::from(c),
        MulI24 | MadI24 => signed_product + i64::from(c),
        MulHiU24 => unsigned_product >> 32,
        MulHiI24 => signed_product >> 32,
        Perm => u32::from_le_bytes(c.to_le_bytes().map(byte)).into(),
        UMin3 | SMin3 => sorted[0],
        UMed3 | SMed3 => sorted[1],
        UMax3 | SMax3 => sorted[2],
        MbcntLo => i64::from(a.count_ones()) + i64::from(b),
        _ => i64::from((a << 1).count_ones()) + i64::from(b),
    }
}

fn check_graphs(width: u32, seeds: std::ops::Range<u64>) {
    let mut analyses = [
        Analysis::new(Precision::Llvm),
        Analysis::new(Precision::Best),
        Analysis::new(Precision::Llvm).with_max_depth(20),
    ];
    let (mut defined, mut poisoned) = (0, 0);
    for seed in seeds {
        let arena = Bump::new();
        let mut generator =
            Generator { arena: &arena, dag: Dag::new(&arena), rng: Rng::with_seed(seed), made: Vec::new() };
        generator.value(Type::int(width), 1 + seed as u32 % 9);
        let dag = &generator.dag;
        for Traced { value, runs } in &generator.made {
            let facts = analyses
                .each_mut()
                .map(|analysis| (analysis.known_bits(dag, *value), analysis.sign_bits(dag, *value)));
            let context = || format!("seed {seed}: {value} = {:?} has {facts:?}", dag[*value]);
            assert!(facts[1].0.implies(&facts[0].0) && facts[1].1 >= facts[0].1, "{}", context());
            // What earlier questions left in the memo makes no difference.
            assert_eq!(Analysis::new(Precision::Llvm).known_bits(dag, *value), facts[0].0, "{}", context());
            for lane in runs.iter().flatten() {
                *if lane.is_some() { &mut defined } else { &mut poisoned } += 1;
                for (lane, (known, sign_bits)) in
                    lane.iter().flat_map(|lane| facts.iter().map(move |facts| (lane, facts)))
                {
                    let holds =
                        model::matches(known, lane) && model::sign_bits(lane, known.width()) >= *sign_bits;
                    assert!(holds, "{}, but it can be {lane:#b}", context());
                }
            }
        }
    }
    assert!(defined > poisoned, "most values are poison, so little was checked");
}

#[rstest]
fn facts_hold_of_concrete_runs(#[values(1, 4, 8, 32, 33, 64, 128, 136)] width: u32) {
    check_graphs(width, 0..if width == 32 { 600 } else { 150 });
}

#[rstest]
#[ignore = "takes some seconds even when optimised; CI runs it"]
fn facts_hold_of_many_concrete_runs(#[values(3, 8, 32, 64, 65)] width: u32) {
    check_graphs(width, 1000..9000);
}
