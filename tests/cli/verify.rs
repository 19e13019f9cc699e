//! `verify`: faults that a user can bring about are found, and what is no fault is not.

use bitdag::report::verification::ViolationKind;
use bitdag::{Assertion, Options, Sampling, SretPolicy};
use rstest::rstest;

use crate::run::{bitdag, piped};

const POINTER: &str = include_str!("../../corpus/guide/pointer.ll");
const RETURNED: &str = include_str!("../../corpus/guide/returned.ll");

#[rstest]
#[case("fiji", 1)]
#[case("gfx900", 0)]
#[case("gfx1100", 1)]
#[case("gfx1200", 0)]
fn the_sign_check_is_needed_where_the_hardware_checks(
    #[case] cpu: &str,
    #[case] code: i32,
    #[values("0", "1", "2")] seed: &str,
) {
    piped(POINTER, &["verify", "-", "--mcpu", cpu, "--seed", seed]).exits(0).prints("not a proof");
    let run = piped(POINTER, &["verify", "-", "--mcpu", cpu, "--seed", seed, "--no-sign-check"]).exits(code);
    // The negative multiple of 4 that is nearest to zero.
    assert_eq!(run.out.contains("argument %p = -4 "), code == 1, "{}", run.out);
}

#[test]
fn a_policy_that_is_one_bit_too_narrow_is_caught() {
    let check = |spare: u32| {
        let mut options = Options::default();
        options.sret =
            SretPolicy::custom(move |it| Assertion::Zext(32 - it.known.min_leading_zeros() - spare));
        bitdag::verify(RETURNED, &options, Sampling::default(), None)
            .unwrap()
            .functions
            .remove(0)
            .counterexample
    };
    assert_eq!(check(0), None);
    let found = check(1).unwrap();
    assert_eq!(found.kind, ViolationKind::Assertion);
    assert_eq!(
        (&*found.inputs[0].name, &*found.inputs[0].value),
        ("the hidden sret argument", "65536 (0x10000)")
    );
}

#[rstest]
#[ignore = "slow without optimisation; CI runs it"]
fn the_corpus_has_no_fault(#[values("llvm", "best")] precision: &str) {
    let files =
        ["returns", "explicit-sret", "large-offsets"].map(|name| format!("../../../corpus/{name}.ll"));
    let args = ["verify", &files[0], &files[1], &files[2], "--space=private", "--precision", precision];
    bitdag(&args).exits(0).prints("no fault found");
}

fn checked(body: &str) -> serde_json::Value {
    let text = format!("define void @f(i32 %x, i32 range(i32 5, 9) %r, ptr addrspace(5) %p) {{\n{body}\n}}");
    let run = piped(text, &["verify", "-", "--format", "json", "--runs", "30"]);
    let function = run.json()["functions"][0].take();
    run.exits(if function["valid_runs"] == 0 || function["unreached"][0].is_object() { 3 } else { 0 });
    function
}

#[rstest]
#[case::unused_poison("%v = shl i32 1, %x \n store i32 %v, ptr addrspace(5) %p \n ret void", 30)]
#[case::literal_poison_address("store volatile i32 %x, ptr addrspace(1) poison \n ret void", 30)]
#[case::promised_range("%v = udiv i32 %x, %r \n store i32 %v, ptr addrspace(5) %p \n ret void", 30)]
#[case::stored_divisor(
    "store volatile i32 0, ptr addrspace(5) %p \n %d = load volatile i32, ptr addrspace(5) %p
     %v = udiv i32 %x, %d \n store i32 %v, ptr addrspace(5) %p \n ret void",
    0
)]
#[case::poison_branch(
    "%v = sub nuw i32 4, %r \n %c = icmp eq i32 %v, %x \n br i1 %c, label %a, label %b
     a: \n ret void \n b: \n ret void",
    0
)]
fn only_undefined_behaviour_discards_a_run(#[case] body: &str, #[case] valid: u32) {
    assert_eq!(checked(body)["valid_runs"], valid);
}

/// A result outside its range is poison, which may be stored. Only its use as an address is undefined.
#[rstest]
#[case("store i32 %small, ptr addrspace(5) %p", true)]
#[case("%q = getelementptr i8, ptr addrspace(5) %p, i32 %small\nstore i8 0, ptr addrspace(5) %q", false)]
fn a_broken_range_is_poison(#[case] user: &str, #[case] all_are_valid: bool) {
    let body = format!(
        "%wide = or i32 %x, 256\n%small = call range(i32 0, 9) i32 @llvm.umax.i32(i32 %wide, i32 %r)\n{user}\nret void"
    );
    assert_eq!(checked(&body)["valid_runs"].as_u64().unwrap() > 0, all_are_valid, "{}", checked(&body));
}

#[test]
fn an_endless_loop_is_cut_and_what_follows_is_unreached() {
    let function = checked(
        "br label %again \n again: \n %c = icmp ult i32 %r, 100 \n br i1 %c, label %again, label %out
         out: \n store i32 0, ptr addrspace(5) %p \n ret void",
    );
    assert_eq!(function["cut_runs"], 30);
    assert_eq!(function["unreached"][0]["line"], 7);
}

#[test]
fn no_runs_is_refused() {
    piped(POINTER, &["verify", "-", "--runs", "0"]).refuses("--runs");
}
