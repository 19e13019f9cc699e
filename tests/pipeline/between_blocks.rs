//! What one block of a log asserts of a register, against what the others write to it.

use rstest::rstest;

use crate::stages::{check, verdict};

/// `@late` asserts 17 bits of its demote register, and 12 of a phi of 8 bits and of 12.
const EFFECTS: &str = include_str!("../data/logs/effects.log");

/// Changes the assertion from `bits` in each stage of the last block.
fn asserting(bits: u32, assertion: &str, new_bits: u32) -> String {
    let (start, last_block) = EFFECTS.split_at(EFFECTS.find("Initial selection DAG: %bb.2 'late:").unwrap());
    let line = |line: &str| match line.strip_suffix(&format!(":i{bits}\n")) {
        Some(start) => format!("{}:i{new_bits}\n", start.replace("AssertZext", assertion)),
        None => line.to_owned(),
    };
    start.to_owned() + &String::from_iter(last_block.split_inclusive('\n').map(line))
}

#[rstest]
#[case::as_it_is(17, "AssertZext", 17, None)]
#[case::weaker(17, "AssertZext", 20, None)]
#[case::demote_register(17, "AssertZext", 16, Some("%bb.0 entry"))]
#[case::enough_sign_bits(17, "AssertSext", 18, None)]
#[case::too_many_sign_bits(17, "AssertSext", 17, Some("%bb.0 entry"))]
#[case::phi(12, "AssertZext", 11, Some("%bb.1 work"))]
fn an_assertion_must_hold_of_what_is_written(
    #[case] bits: u32,
    #[case] assertion: &str,
    #[case] new_bits: u32,
    #[case] writer: Option<&str>,
) {
    let stages = check(&asserting(bits, assertion, new_bits), None);
    assert_eq!(
        Vec::from_iter(stages.faults.iter().map(|it| it.writer.as_deref())),
        Vec::from_iter(writer.map(Some))
    );
    assert_eq!(stages.not_checked, []);
}

#[test]
fn the_fault_names_both_blocks_the_claim_and_the_value() {
    let fault = check(&asserting(17, "AssertZext", 12), None).faults.remove(0);
    let value = u32::from_str_radix(&fault.before.value[2..], 16).unwrap();
    assert!((1 << 12..1 << 17).contains(&value), "{value}");
    let text = fault.to_string();
    for part in ["%bb.2 done", "%bb.0 entry writes", "zero-extended from 12 bits", &fault.before.value] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_phi_that_the_log_lacks_is_not_checked() {
    let without: String = EFFECTS.split_inclusive('\n').filter(|line| !line.contains(" = PHI ")).collect();
    assert_eq!(
        verdict(&check(&without, None)),
        "(an assertion on a register whose writer or phi the log lacks)"
    );
}
