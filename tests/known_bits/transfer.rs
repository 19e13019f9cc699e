//! Each transfer function in both precisions: on all inputs when narrow, and on samples when wide.

use bitdag::dag::Flags;
use bitdag::dag::Opcode::{self, *};
use bitdag::known_bits::{KnownBits, Transfer};
use fastrand::Rng;
use num_bigint::BigInt;
use rstest::rstest;

use crate::model;
use Promise::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    Sound,
    /// Both precisions know every bit that can be known.
    Exact,
    ExactAtBest,
    /// LLVM is exact for this percentage of pairs at 6 bits, and `best` misses at most half as many.
    Halves(f64),
}

pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    transfer: fn(Transfer, &KnownBits, &KnownBits) -> KnownBits,
    promise: Promise,
}

const fn op(
    opcode: Opcode,
    flags: Flags,
    transfer: fn(Transfer, &KnownBits, &KnownBits) -> KnownBits,
    promise: Promise,
) -> Operation {
    Operation { opcode, flags, transfer, promise }
}

const PLAIN: Flags = Flags::empty();
const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

/// The percentages are those of `transfer_peer optimal 6`.
pub const OPERATIONS: &[Operation] = &[
    op(Add, PLAIN, Transfer::add, Exact),
    op(Add, Flags::NUW, Transfer::add, Exact),
    op(Add, Flags::NSW, Transfer::add, Exact),
    op(Add, NO_WRAP, Transfer::add, Sound),
    op(Sub, PLAIN, Transfer::sub, Exact),
    op(Sub, Flags::NUW, Transfer::sub, Exact),
    op(Sub, Flags::NSW, Transfer::sub, Exact),
    op(Sub, NO_WRAP, Transfer::sub, Sound),
    op(Mul, PLAIN, Transfer::mul, Halves(69.27)),
    op(Mul, Flags::NUW, Transfer::mul, Sound),
    op(Mul, Flags::NSW, Transfer::mul, Sound),
    op(MulHU, PLAIN, Transfer::mulhu, Halves(79.34)),
    op(MulHS, PLAIN, Transfer::mulhs, Halves(61.62)),
    op(UDiv, PLAIN, Transfer::udiv, Halves(82.11)),
    op(UDiv, Flags::EXACT, Transfer::udiv, Sound),
    op(SDiv, PLAIN, Transfer::sdiv, Halves(78.76)),
    op(SDiv, Flags::EXACT, Transfer::sdiv, Sound),
    op(URem, PLAIN, Transfer::urem, Halves(48.01)),
    op(SRem, PLAIN, Transfer::srem, Halves(68.27)),
    op(And, PLAIN, Transfer::and, Exact),
    op(Or, PLAIN, Transfer::or, Exact),
    op(Or, Flags::DISJOINT, Transfer::or, Exact),
    op(Xor, PLAIN, Transfer::xor, Exact),
    op(Shl, PLAIN, Transfer::shl, Exact),
    op(Shl, Flags::NUW, Transfer::shl, Exact),
    op(Shl, Flags::NSW, Transfer::shl, Exact),
    op(Shl, NO_WRAP, Transfer::shl, Exact),
    op(Srl, PLAIN, Transfer::lshr, Exact),
    op(Srl, Flags::EXACT, Transfer::lshr, Exact),
    op(Sra, PLAIN, Transfer::ashr, Exact),
    op(Sra, Flags::EXACT, Transfer::ashr, Exact),
    op(Rotl, PLAIN, Transfer::rotl, Sound),
    op(Rotr, PLAIN, Transfer::rotr, Sound),
    op(UMin, PLAIN, Transfer::umin, Exact),
    op(UMax, PLAIN, Transfer::umax, Exact),
    op(SMin, PLAIN, Transfer::smin, Exact),
    op(SMax, PLAIN, Transfer::smax, Exact),
    op(AbdU, PLAIN, Transfer::abdu, Exact),
    op(AbdS, PLAIN, Transfer::abds, Exact),
    op(UAddSat, PLAIN, Transfer::uadd_sat, Exact),
    op(USubSat, PLAIN, Transfer::usub_sat, Exact),
    op(SAddSat, PLAIN, Transfer::sadd_sat, Exact),
    op(SSubSat, PLAIN, Transfer::ssub_sat, Exact),
    op(Abs, PLAIN, |transfer, a, _| transfer.abs(a), Exact),
    op(Ctpop, PLAIN, |transfer, a, _| transfer.ctpop(a), ExactAtBest),
    op(Ctlz, PLAIN, |transfer, a, _| transfer.ctlz(a), ExactAtBest),
    op(Cttz, PLAIN, |transfer, a, _| transfer.cttz(a), ExactAtBest),
    op(BitReverse, PLAIN, |transfer, a, _| transfer.bitreverse(a), Exact),
];

impl Operation {
    fn answers(&self, a: &KnownBits, b: &KnownBits) -> [KnownBits; 2] {
        [Transfer::LLVM, Transfer::BEST]
            .map(|transfer| (self.transfer)(transfer.with_flags(self.flags), a, b))
    }

    fn name(&self) -> String {
        self.flags.iter_names().fold(self.opcode.name().to_owned(), |name, (flag, _)| name + " " + flag)
    }
}

/// Every pattern, with the values that match it.
fn every_pattern(width: u32) -> Vec<(KnownBits, Vec<usize>)> {
    let all = 0..1_u64 << width;
    let masks = all
        .clone()
        .flat_map(|zero| all.clone().filter(move |one| zero & one == 0).map(move |one| (zero, one)));
    masks
        .map(|(zero, one)| {
            let values = all.clone().filter(|value| value & zero == 0 && value & one == one);
            (
                KnownBits::from_words(&[zero], &[one], width).unwrap(),
                values.map(|value| value as usize).collect(),
            )
        })
        .collect()
}

/// Checks every pair of patterns, and gives the percentage that each precision answers exactly.
fn check_all(operation: &Operation, width: u32) -> [f64; 2] {
    let result =
        |a: u32, b: u32| model::evaluate(operation.opcode, operation.flags, &a.into(), &b.into(), width);
    let row = |a| (0..1 << width).map(|b| result(a, b).map(|value| u64::try_from(value).unwrap())).collect();
    let table: Vec<Vec<_>> = (0..1 << width).map(row).collect();
    let patterns = every_pattern(width);
    let (mut pairs, mut exact) = (0, [0; 2]);
    for (a, xs) in &patterns {
        for (b, ys) in &patterns {
            let context = || format!("{} of {a} and {b}", operation.name());
            let answers = operation.answers(a, b);
            assert!(answers[1].implies(&answers[0]), "{}: {answers:?}", context());
            let (mut zero, mut one) = ((1 << width) - 1, u64::MAX);
            for result in
                xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y))).filter_map(|(x, y)| table[x][y])
            {
                (zero, one) = (zero & !result, one & result);
            }
            // With no defined result, any answer is right.
            let Ok(truth) = KnownBits::from_words(&[zero], &[one], width) else { continue };
            pairs += 1;
            for (answer, exact) in answers.iter().zip(&mut exact) {
                assert!(truth.implies(answer), "{} is {truth}, not {answer}", context());
                *exact += u32::from(truth == *answer);
            }
        }
    }
    let shares = exact.map(|exact| 100.0 * f64::from(exact) / f64::from(pairs.max(1)));
    let must_be_exact = [operation.promise == Exact, matches!(operation.promise, Exact | ExactAtBest)];
    for (exact, must) in exact.into_iter().zip(must_be_exact) {
        assert!(!must || exact == pairs, "{} at {width} bits is exact for {shares:?}%", operation.name());
    }
    shares
}

#[rstest]
fn keeps_its_promise_on_every_input(#[values(1, 2, 3, 4)] width: u32) {
    for operation in OPERATIONS {
        check_all(operation, width);
    }
}

#[test]
#[ignore = "takes some seconds even when optimised; CI runs it"]
fn keeps_its_promise_on_every_input_of_5_and_6_bits() {
    for operation in OPERATIONS {
        check_all(operation, 5);
        let [llvm, best] = check_all(operation, 6);
        println!("{:<12} exact at 6 bits: llvm {llvm:6.2}%  best {best:6.2}%", operation.name());
        if let Halves(peer) = operation.promise {
            assert!((llvm - peer).abs() < 0.006, "LLVM itself has {peer}%");
            assert!(100.0 - best <= (100.0 - peer) / 2.0);
        }
    }
}

#[test]
fn comparisons_are_exact() {
    let patterns = every_pattern(3);
    for predicate in model::PREDICATES {
        for ((a, xs), (b, ys)) in patterns.iter().flat_map(|a| patterns.iter().map(move |b| (a, b))) {
            let holds = |x: usize, y: usize| model::compare(predicate, &x.into(), &y.into(), 3);
            let first = holds(xs[0], ys[0]);
            let is_settled = xs.iter().all(|&x| ys.iter().all(|&y| holds(x, y) == first));
            assert_eq!(
                Transfer::LLVM.compare(predicate, a, b),
                is_settled.then_some(first),
                "{a} {predicate:?} {b}"
            );
        }
    }
}

/// A pattern that `value` matches.
fn blurred(rng: &mut Rng, value: &BigInt, width: u32) -> KnownBits {
    let unknown = match rng.u32(..4) {
        0 => BigInt::ZERO,
        1 => model::power(rng.u32(..width)) | model::power(rng.u32(..width)),
        _ => model::random_value(rng, width),
    };
    let known = model::wrapped(!unknown, width);
    KnownBits::from_words(&model::words(&(&known & !value)), &model::words(&(known & value)), width).unwrap()
}

#[rstest]
fn is_sound_on_wide_values(#[values(31, 32, 33, 63, 64, 65, 127, 128, 129, 192, 1024, 1100)] width: u32) {
    let mut rng = Rng::with_seed(width.into());
    for operation in OPERATIONS {
        for _ in 0..if width <= 129 { 300 } else { 25 } {
            let is_shift = matches!(operation.opcode, Shl | Srl | Sra | Rotl | Rotr) && rng.u32(..8) > 0;
            let x = model::random_value(&mut rng, width);
            let y = if is_shift { rng.u32(..width).into() } else { model::random_value(&mut rng, width) };
            let (a, b) = (blurred(&mut rng, &x, width), blurred(&mut rng, &y, width));
            let [llvm, best] = operation.answers(&a, &b);
            let context = || format!("{} of {a} and {b} gives {llvm} and {best}", operation.name());
            assert!(best.implies(&llvm), "{}", context());
            if let Some(result) = model::evaluate(operation.opcode, operation.flags, &x, &y, width) {
                assert!(model::matches(&best, &result), "{}, but {x} and {y} give {result}", context());
                assert!(best.is_constant() || !(a.is_constant() && b.is_constant()), "{}", context());
            }
        }
    }
}
