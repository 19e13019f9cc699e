//! The demoted return pointer under each policy.

use bitdag::{Assertion, Options, SretPolicy, Stage};
use rstest::rstest;

use crate::{immediates, options, returning};

fn folded(ty: &str, options: &Options) -> (usize, usize) {
    let found = immediates(&returning(ty), options);
    (found.iter().filter(|&&imm| imm != 0).count(), found.len())
}

#[rstest]
#[case("fiji", "opaque", 2, 0)]
#[case("fiji", "live-out", 2, 32)]
#[case("fiji", "live-out", 1, 32)]
#[case("fiji", "live-out", 0, 0)]
#[case("fiji", "target-hook", 0, 32)]
#[case("gfx900", "opaque", 2, 32)]
#[case("gfx900", "live-out", 2, 32)]
fn thirty_three_words(#[case] cpu: &str, #[case] sret: &str, #[case] level: u8, #[case] expected: usize) {
    assert_eq!(folded("<33 x i32>", &options(cpu, sret, level)), (expected, 33));
}

#[test]
fn the_immediate_ends_at_4095() {
    assert_eq!(folded("[1100 x i32]", &crate::fiji()), (1023, 1100));
}

#[rstest]
#[case::zeros("0000????", 4, Assertion::Zext(4))]
#[case::one_zero("0???????", 1, Assertion::Zext(7))]
#[case::zeros_win_over_sign_bits("00??????", 5, Assertion::Zext(6))]
#[case::all_but_one_zero("0000000?", 7, Assertion::Zext(1))]
#[case::sign_bits("????????", 3, Assertion::Sext(6))]
#[case::known_negative("111?????", 3, Assertion::Sext(6))]
#[case::known_zero("00000000", 8, Assertion::Sext(1))]
#[case::low_bits_only("??????00", 1, Assertion::None)]
fn the_rebuild_table(#[case] known: &str, #[case] sign_bits: u32, #[case] expected: Assertion) {
    assert_eq!(Assertion::rebuild(&known.parse().unwrap(), sign_bits), expected);
}

#[rstest]
#[case("opaque", None, "AssertZext", "i17", 1, 0)]
#[case("live-out", None, "AssertZext", "i17", 2, 32)]
#[case("target-hook", None, "AssertZext", "i17", 2, 32)]
#[case("live-out", Some("zext:31"), "AssertZext", "i31", 2, 32)]
#[case("live-out", Some("sext:20"), "AssertSext", "i20", 2, 0)]
#[case("live-out", Some("none"), "Assert", "", 0, 0)]
fn assertions_come_from_the_recorded_facts(
    #[case] sret: &str,
    #[case] fact: Option<&str>,
    #[case] node: &str,
    #[case] from: &str,
    #[case] count: usize,
    #[case] folds: usize,
) {
    let mut options = options("fiji", sret, 2);
    options.sret_fact = fact.map(|fact| fact.parse().unwrap());
    let dump = bitdag::dump(&returning("<33 x i32>"), &options, Stage::Built, None).unwrap().to_string();
    let assertions: Vec<_> = dump.lines().filter(|line| line.contains("= Assert")).collect();
    assert_eq!(assertions.len(), count, "{dump}");
    assert!(
        assertions.iter().all(|line| line.contains(node) && line.contains(&format!("ch:{from}"))),
        "{dump}"
    );
    assert_eq!(folded("<33 x i32>", &options).0, folds);
}

#[test]
fn a_custom_policy_sees_the_pointer_and_decides() {
    let mut options = crate::fiji();
    options.sret = SretPolicy::custom(|pointer| Assertion::Sext(33 - pointer.sign_bits));
    let dump = bitdag::dump(&returning("<33 x i32>"), &options, Stage::Built, None).unwrap().to_string();
    assert!(dump.lines().any(|line| line.contains("AssertSext") && line.contains("i18")), "{dump}");
    assert_eq!(folded("<33 x i32>", &options).0, 0);
}

#[test]
fn optnone_is_o0() {
    let text = returning("<33 x i32>").replace("%p) {", "%p) noinline optnone {");
    assert_eq!(immediates(&text, &crate::fiji()), [0; 33]);
}
