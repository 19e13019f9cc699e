//! The adds that addresses cost. Each count is that of `tools/address_adds.py` on the MIR of llc-22.

use bitdag::CostKind::{self, *};
use bitdag::Options;
use bitdag::report::explanation::EditKind::{self, *};
use rstest::rstest;

use crate::mutation::survives_mutation;

const CASES: &str = include_str!("../data/costs.ll");

fn on(cpu: &str) -> Options {
    let mut options = Options::default();
    options.cpu = cpu.parse().unwrap();
    options
}

/// Each cost is its kind, its instructions, and those of them that are in a loop.
#[rstest]
#[case("far_pairs", "gfx942", &[(OffsetOutOfRange, 2, 0)], &[Align])]
#[case("rows", "gfx942", &[(OffsetOutOfRange, 1, 0)], &[PadRows])]
#[case("far_buffer", "gfx942", &[(OffsetOutOfRange, 1, 0)], &[])]
#[case("far_buffer", "gfx1200", &[], &[])]
#[case("far_global", "gfx942", &[(OffsetOutOfRange, 2, 0)], &[])]
#[case("far_scalar", "gfx942", &[], &[])]
#[case("wrapping", "gfx942", &[(OffsetMayWrap, 1, 0), (LostScalarBase, 1, 0)], &[NarrowOffset, WidenIndex])]
#[case("wrapping", "gfx1200", &[(OffsetMayWrap, 1, 0), (LostScalarBase, 2, 0)], &[NarrowOffset, WidenIndex])]
#[case("wrapping", "fiji", &[(OffsetMayWrap, 1, 0)], &[WidenIndex])]
#[case("stepped", "gfx942", &[(LostScalarBase, 2, 1)], &[NarrowOffset])]
#[case("dynamic", "gfx942", &[(DynamicLds, 1, 0)], &[FixLdsSize])]
#[case("swizzled", "gfx942", &[(DynamicLds, 1, 0)], &[FixLdsSize])]
#[case("swizzled", "gfx1200", &[], &[])]
#[case("hoisted", "gfx942", &[(InnerConstant, 1, 0)], &[])]
#[case("signed_index", "fiji", &[(BaseMayBeNegative, 1, 0)], &[MaskIndex])]
fn an_address_has_its_cost_and_its_edits(
    #[case] name: &str,
    #[case] cpu: &str,
    #[case] costs: &[(CostKind, usize, usize)],
    #[case] edits: &[EditKind],
) {
    let function = bitdag::explain(CASES, &on(cpu), Some(name)).unwrap().functions.remove(0);
    let found = function.groups.iter().flat_map(|group| &group.costs);
    assert_eq!(Vec::from_iter(found.map(|it| (it.kind, it.instructions, it.in_loops))), costs, "{function}");
    assert_eq!(Vec::from_iter(function.edits.iter().map(|edit| edit.kind)), edits, "{function}");
}

#[test]
fn the_survey_counts_what_is_gone_with_the_edits() {
    let survey = bitdag::survey(CASES, &on("gfx942")).unwrap();
    let row = |kind| {
        survey.costs.iter().find(|row| row.kind == kind).map(|row| (row.instructions, row.with_a_remedy))
    };
    assert_eq!(
        [LostScalarBase, OffsetMayWrap, DynamicLds].map(row),
        [Some((3, 3)), Some((1, 1)), Some((2, 2))]
    );
    // Nothing removes the adds of `far_buffer` and `far_global`.
    assert_eq!(row(OffsetOutOfRange), Some((6, 3)));
    assert!(survey.costs.is_sorted_by_key(|row| std::cmp::Reverse(row.instructions)));
}

#[test]
fn the_dearest_comes_first_and_what_is_free_has_one_line() {
    let explanation = bitdag::explain(CASES, &on("gfx942"), None).unwrap();
    let (brief, full) = (explanation.to_string(), explanation.in_full().to_string());
    let counts = brief
        .lines()
        .filter_map(|line| line.strip_prefix('@')?.rsplit(", ").next()?.split(' ').next()?.parse().ok());
    let counts: Vec<u32> = counts.collect();
    assert!(counts.len() > 5 && counts.is_sorted_by(|a, b| a >= b), "{brief}");
    assert_eq!([&brief, &full].map(|text| text.contains("(offset-fits)\n    rule")), [false, true]);
}

/// An error in the edited text would be bitdag's own, since the text before the edits was read.
#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn the_edits_of_damaged_ir_are_still_ir() {
    let words =
        ["i64", "i8", "-1", "0", "4294967296", "9223372036854775807", "%lane", "@tile", "volatile", "\n"];
    survives_mutation(CASES, &words, |text| {
        let failure = bitdag::survey(text, &on("gfx942")).err();
        assert!(
            failure.as_ref().is_none_or(|it| !it.message().contains("with the edits")),
            "{failure:?}\n{text}"
        );
        failure.is_none()
    });
}
