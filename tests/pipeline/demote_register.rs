//! The sret fix on a graph that was built by hand. On fiji a stack address has 17 bits.

use bitdag::dag::{Arena, Attr, Dag, I32, I64, Memory, Opcode, PRIVATE, Reg, Value};
use bitdag::report::explanation::LossKind;
use bitdag::{Assertion, Sampling, SretPolicy};
use rstest::rstest;

use crate::{fiji, options};

const DEMOTE: Reg = Reg(1);

/// A return's store at offset 12, with the read of the demote register and the address.
fn demoted_return(arena: &Arena, incoming: Assertion) -> (Dag<'_>, Value, Value) {
    let mut dag = Dag::new(arena);
    let hidden = dag.copy_from_reg(dag.entry(), Reg(0), I32);
    let pointer = match incoming {
        Assertion::Zext(from) => dag.assert_zext(hidden, from),
        Assertion::Sext(from) => dag.assert_sext(hidden, from),
        Assertion::None => hidden,
    };
    let parked = dag.copy_to_reg(dag.entry(), DEMOTE, pointer);
    dag.set_demote_register(DEMOTE);
    let read = dag.copy_from_reg(parked, DEMOTE, I32);
    let twelve = dag.constant(12, I32);
    let address = dag.add(read, twelve);
    let stored = dag.store(read.node.result(1), twelve, address, Memory::new(I32, PRIVATE, 4));
    dag.set_root(stored);
    (dag, read, address)
}

#[rstest]
#[case::llvm_22("opaque", 2, Assertion::Zext(17), None, Assertion::None, 0)]
#[case::zeros("live-out", 2, Assertion::Zext(17), Some((15, 15)), Assertion::Zext(17), 12)]
#[case::sign_bits("live-out", 2, Assertion::Sext(20), Some((0, 13)), Assertion::Sext(20), 0)]
#[case::no_facts("live-out", 2, Assertion::None, Some((0, 1)), Assertion::None, 0)]
#[case::nothing_is_recorded_at_o0("live-out", 0, Assertion::Zext(17), None, Assertion::None, 0)]
#[case::the_hook_needs_no_record("target-hook", 0, Assertion::Zext(17), None, Assertion::Zext(17), 12)]
fn each_step_can_be_asserted_on(
    #[case] policy: &str,
    #[case] level: u8,
    #[case] incoming: Assertion,
    #[case] zeros_and_sign_bits: Option<(u32, u32)>,
    #[case] rebuilt: Assertion,
    #[case] imm: i64,
) {
    let (arena, options) = (Arena::new(), options("fiji", policy, level));
    let (mut dag, read, address) = demoted_return(&arena, incoming);
    let demoted = bitdag::demote_register(&dag, &options).unwrap();
    assert_eq!(
        demoted.live_out().map(|it| (it.known.min_leading_zeros(), it.sign_bits)),
        zeros_and_sign_bits
    );
    assert_eq!(demoted.assertion(), rebuilt);
    assert_eq!(bitdag::select(&dag, address, &options).unwrap().imm, imm);
    assert_eq!(bitdag::dump_dag(&dag, &options).unwrap().functions[0].blocks[0].accesses[0].access.imm, imm);
    let verification = bitdag::verify_dag(&dag, &options, Sampling::default()).unwrap();
    assert_eq!(verification.conclusion(), bitdag::report::Conclusion::Holds, "{verification}");

    let base = demoted.rebuild(&mut dag, read);
    let expected = match rebuilt {
        Assertion::Zext(from) => (Opcode::AssertZext, Attr::From(from)),
        Assertion::Sext(from) => (Opcode::AssertSext, Attr::From(from)),
        Assertion::None => (Opcode::CopyFromReg, Attr::Reg(DEMOTE)),
    };
    assert_eq!((dag[base].opcode(), dag[base].attr()), expected);
}

#[test]
fn explain_names_the_register_and_the_policies_that_help() {
    let arena = Arena::new();
    let (dag, ..) = demoted_return(&arena, Assertion::Zext(17));
    let explanation = bitdag::explain_dag(&dag, &options("fiji", "opaque", 2)).unwrap();
    let group = &explanation.functions[0].groups[0];
    assert_eq!(group.lost.as_ref().unwrap().kind, LossKind::DemoteRegister);
    let remedies: Vec<_> = group.remedies.iter().map(|remedy| &*remedy.flags).collect();
    assert_eq!(remedies, ["--sret live-out", "--sret target-hook"]);
}

#[test]
fn a_policy_that_asserts_too_much_is_refuted() {
    let (arena, mut options) = (Arena::new(), fiji());
    let (dag, ..) = demoted_return(&arena, Assertion::Zext(17));
    options.sret = SretPolicy::custom(|_| Assertion::Zext(16));
    assert!(!bitdag::verify_dag(&dag, &options, Sampling::default()).unwrap().passed());
}

#[rstest]
#[case::not_named(|_: &mut Dag| {}, "names no demote register")]
#[case::not_written(|dag: &mut Dag| dag.set_demote_register(DEMOTE), "needs one CopyToReg, and has 0")]
#[case::too_wide(
    |dag: &mut Dag| {
        let wide = dag.constant(0, I64);
        dag.copy_to_reg(dag.entry(), DEMOTE, wide);
        dag.set_demote_register(DEMOTE);
    },
    "is i64"
)]
fn a_register_that_holds_no_pointer_is_refused(#[case] build: fn(&mut Dag), #[case] message: &str) {
    let arena = Arena::new();
    let mut dag = Dag::new(&arena);
    build(&mut dag);
    let error = bitdag::demote_register(&dag, &fiji()).unwrap_err();
    assert!(error.message().contains(message), "{error}");
}
