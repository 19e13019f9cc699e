//! Graphs built by hand: what is refused, what is folded, and what an analysis may remember.

use bitdag::dag::{
    Attr, BuildError, CHAIN, Dag, Flags, I1, I8, I32, I64, Kind, Memory, Opcode, Predicate, Reg, Slot, Type,
};
use bitdag::known_bits::{Analysis, Precision};
use bumpalo::Bump;
use fastrand::Rng;
use rstest::rstest;

use crate::model;
use crate::transfer::OPERATIONS;

#[rstest]
fn constants_fold_to_the_right_value(#[values(1, 8, 33, 64, 65, 128, 129, 192, 1024, 2500)] width: u32) {
    let (arena, mut rng, ty) = (Bump::new(), Rng::with_seed(width.into()), Type::int(width));
    let mut dag = Dag::new(&arena);
    for opcode in
        OPERATIONS.iter().filter(|operation| operation.flags.is_empty()).map(|operation| operation.opcode)
    {
        for _ in 0..40 {
            use Opcode::*;
            let x = model::random_value(&mut rng, width);
            let y = if matches!(opcode, Shl | Srl | Sra) {
                rng.u32(..width).into()
            } else {
                model::random_value(&mut rng, width)
            };
            let Some(expected) = model::evaluate(opcode, Flags::empty(), &x, &y, width) else { continue };
            let [a, b, expected] =
                [&x, &y, &expected].map(|value| dag.wide_constant(&model::words(value), ty));
            let count = if matches!(opcode, Abs | Ctpop | Ctlz | Cttz | BitReverse) { 1 } else { 2 };
            let folded = dag.node(opcode, &[ty], &[a, b][..count], Attr::None, Flags::empty());
            assert_eq!(folded, Ok(expected), "{opcode:?} of {x} and {y}");
        }
    }
}

#[test]
#[should_panic(expected = "add takes two integers of the result's type, but here it takes (i32, i64)")]
fn a_shorthand_panics_on_mismatched_widths() {
    let arena = Bump::new();
    let mut dag = Dag::new(&arena);
    let (a, b) = (dag.constant(1, I32), dag.constant(1, I64));
    dag.add(a, b);
}

#[test]
#[should_panic(expected = "the id is from another graph")]
fn a_graph_is_not_indexed_by_the_id_of_another() {
    let arena = Bump::new();
    let (dag, other) = (Dag::new(&arena), Dag::new(&arena));
    dag[other.entry()].opcode();
}

#[rstest]
fn a_type_keeps_its_kind_its_width_and_its_lanes(
    #[values(Kind::Int, Kind::Float, Kind::BFloat, Kind::Chain, Kind::Glue)] kind: Kind,
) {
    for (bits, lanes) in [(1, 1), (64, Type::MAX_LANES), (Type::MAX_BITS, 3)] {
        let scalar = Type::scalar(kind, bits);
        let vector = scalar.vector(lanes);
        assert_eq!((vector.kind(), vector.lane_bits(), vector.lanes()), (kind, bits, lanes));
        assert_eq!((vector.element(), vector.is_vector(), scalar.is_vector()), (scalar, true, false));
    }
}

#[test]
fn a_value_must_exist() {
    let arena = Bump::new();
    let mut dag = Dag::new(&arena);
    let missing = dag.constant(1, I32).node.result(1);
    let built = dag.node(Opcode::Abs, &[I32], &[missing], Attr::None, Flags::empty());
    assert_eq!(built, Err(BuildError::NoSuchValue(missing)));
}

#[test]
fn a_value_of_another_graph_is_refused() {
    let arena = Bump::new();
    let (mut dag, mut other) = (Dag::new(&arena), Dag::new(&arena));
    // Both are the second node of their graph.
    let (own, foreign) = (dag.constant(1, I32), other.constant(2, I32));
    let built = dag.node(Opcode::Add, &[I32], &[own, foreign], Attr::None, Flags::empty());
    assert_eq!(built, Err(BuildError::NoSuchValue(foreign)));
    assert!(bitdag::select(&dag, own, &bitdag::Options::default()).is_ok());
    assert!(bitdag::select(&dag, foreign, &bitdag::Options::default()).is_err());
}

/// Whatever `node` accepts has the type that was asked for, and can be analysed.
#[test]
fn random_requests_are_refused_or_harmless() {
    let names = "Constant ConstantFP undef poison FrameIndex CopyFromReg AssertZext AssertSext AssertAlign add mul sdiv \
        usubsat shl sra rotr fshl smax abs ctlz bswap setcc select freeze truncate zero_extend sign_extend any_extend \
        sign_extend_inreg build_pair bitcast BUILD_VECTOR extract_vector_elt insert_vector_elt concat_vectors \
        vector_shuffle slice join load store TokenFactor BFE_I32 MUL_I24 PERM UMED3 llvm.amdgcn.mbcnt.lo one_of opaque";
    let opcodes: Vec<_> = names.split_whitespace().map(|name| Opcode::from_name(name).unwrap()).collect();
    let float = Type::scalar(Kind::Float, 32);
    let types = [
        I1,
        I32,
        I32,
        I64,
        Type::int(160),
        float,
        CHAIN,
        I1.vector(2),
        I32.vector(1),
        I32.vector(2),
        I8.vector(4),
        float.vector(2),
    ];
    let attrs = [
        Attr::Int(0),
        Attr::Int(32),
        Attr::Int(u64::MAX),
        Attr::Wide(&[1, 2, 3]),
        Attr::From(1),
        Attr::From(33),
        Attr::Reg(Reg(0)),
        Attr::Slot(Slot { index: 0, align_log2: 200, high_zeros: 200 }),
        Attr::Predicate(Predicate::Slt),
        Attr::Mask(&[3, -1]),
        Attr::Memory(Memory::new(I8, 5, 1)),
        Attr::Name("f"),
    ];
    let (arena, mut rng) = (Bump::new(), Rng::with_seed(1));
    let mut dag = Dag::new(&arena);
    let mut values = types.map(|ty| dag.copy_from_reg(dag.entry(), Reg(1), ty)).to_vec();
    let mut analyses = [Precision::Llvm, Precision::Best].map(Analysis::new);
    for _ in 0..400_000 {
        let (opcode, ty) = (*rng.choice(&opcodes).unwrap(), *rng.choice(&types).unwrap());
        let operands: Vec<_> = (0..rng.usize(..4)).map(|_| *rng.choice(&values).unwrap()).collect();
        let attr = if rng.bool() { Attr::None } else { *rng.choice(&attrs).unwrap() };
        let results = &[ty, CHAIN][..1 + usize::from(rng.u32(..8) == 0)];
        let Ok(value) = dag.node(opcode, results, &operands, attr, Flags::from_bits_truncate(rng.u8(..)))
        else {
            continue;
        };
        assert_eq!(dag.ty(value), ty, "{opcode:?} of {operands:?}");
        for analysis in analyses.iter_mut().filter(|_| ty != CHAIN) {
            assert_eq!(analysis.known_bits(&dag, value).width(), ty.lane_bits());
            assert!((1..=ty.lane_bits()).contains(&analysis.sign_bits(&dag, value)), "{:?}", dag[value]);
        }
        if !values.contains(&value) {
            values.push(value);
        }
    }
    assert!(values.len() > 1000);
}

#[rstest]
fn an_analysis_gives_no_stale_answer(#[values(Precision::Llvm, Precision::Best)] precision: Precision) {
    let mut analysis = Analysis::new(precision);
    for (from, pattern) in [(7, "0???????"), (6, "00??????")] {
        // The nodes have the same ids in both graphs.
        let arena = Bump::new();
        let mut dag = Dag::new(&arena);
        let input = dag.copy_from_reg(dag.entry(), Reg(0), I8);
        let (x, step) = (dag.assert_zext(input, from), dag.constant(100, I8));
        assert_eq!(analysis.known_bits(&dag, x).to_string(), pattern);

        // Asking for the node again without its promise takes the promise away.
        let sum = dag.binary(Opcode::Add, x, step, Flags::NSW);
        assert!(analysis.known_bits(&dag, sum).is_non_negative());
        assert_eq!(dag.add(x, step), sum);
        assert!(!analysis.known_bits(&dag, sum).is_non_negative());
    }
}

#[test]
#[should_panic(expected = "above Analysis::MAX_DEPTH")]
fn the_depth_has_a_limit() {
    let _ = Analysis::new(Precision::Llvm).with_max_depth(Analysis::MAX_DEPTH + 1);
}
