//! A setting that has no effect is named, and only once.

use rstest::rstest;

use crate::run::{SAMPLE, bitdag, folder, piped, within};

const FOR_GFX900: &str = "define void @f() \"target-cpu\"=\"gfx900\" { ret void }";

#[rstest]
fn an_overridden_cpu_is_said_once(#[values("fold", "compare", "explain", "verify")] name: &str) {
    let root = folder(&[("a.ll", FOR_GFX900), ("b.ll", FOR_GFX900)]);
    let run = within(&root, &[name, ".", "-mcpu=fiji"]).exits(0);
    assert_eq!(run.err.matches("\"target-cpu\"=\"gfx900\" in the input overrides -mcpu=fiji").count(), 1);
}

#[rstest]
#[case::no_cpu(SAMPLE, "-O2")]
#[case::attribute(FOR_GFX900, "-O2")]
#[case::flag_and_attribute_agree(FOR_GFX900, "-mcpu=gfx900")]
#[case::ordinary_features(FOR_GFX900, "-mattr=-xnack,+real-true16,+dot7-insts,-flat-for-global,+cumode")]
fn nothing_is_said_if_every_setting_counts(#[case] text: &str, #[case] flag: &str) {
    assert_eq!(piped(text, &["fold", "-", flag]).exits(0).err, "");
}

#[test]
fn a_feature_that_may_matter_is_named() {
    piped(FOR_GFX900, &["compare", "-", "-mattr=+xnack,+globally-addressable-scratch"])
        .exits(0)
        .complains("ignores the feature 'globally");
}

#[test]
fn facts_takes_only_the_flags_that_bear_on_it() {
    assert!(!bitdag(&["facts", "--help"]).prints("--precision").out.contains("--sret"));
    bitdag(&["facts", "dump-1.json", "--sret", "opaque"]).refuses("unexpected argument '--sret'");
}
