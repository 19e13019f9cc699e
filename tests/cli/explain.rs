//! `explain`: each way of losing a bit is named, at its line, with the settings that mend it.

use rstest::rstest;
use serde_json::{Value, json};

use crate::run::piped;

/// The first group of a function that stores at `%base + 16`. The body starts on line 2.
fn explained(body: &str, flags: &str) -> Value {
    let text = format!(
        "define void @f(i32 %x, i32 %y, i1 %c, ptr addrspace(1) %g, i32 range(i32 0, 64) %r) {{ entry:
         {body}
         %pointer = inttoptr i32 %base to ptr addrspace(5)
         %field = getelementptr i8, ptr addrspace(5) %pointer, i32 16
         store volatile i32 0, ptr addrspace(5) %field
         ret void
         }}
         declare i32 @other()"
    );
    let args: Vec<_> =
        ["explain", "-", "--format", "json"].into_iter().chain(flags.split_whitespace()).collect();
    piped(text, &args).exits(0).json()["functions"][0]["groups"][0].take()
}

fn remedies(group: &Value) -> Vec<&str> {
    group["remedies"].as_array().unwrap().iter().map(|remedy| remedy["flags"].as_str().unwrap()).collect()
}

#[rstest]
#[case("%base = xor i32 %x, %y", "", "argument", 1, &[])]
#[case("%a = mul i32 %x, %y \n br label %next \n next: \n %base = shl i32 %a, 2", "", "argument", 1, &[])]
#[case("%base = call i32 @other()", "", "call-result", 2, &[])]
#[case("%base = load i32, ptr addrspace(1) %g", "", "load", 2, &[])]
#[case("%v = load <2 x i32>, ptr addrspace(1) %g \n store <2 x i32> %v, ptr null \n %base = extractelement <2 x i32> %v, i32 1", "", "load", 2, &[])]
#[case("%f = bitcast i32 %x to float \n %base = fptosi float %f to i32", "", "opaque", 3, &[])]
#[case("%a = lshr i32 %x, 1 \n %b = lshr i32 %y, 1 \n %base = mul i32 %a, %b", "", "may-wrap", 4, &[])]
#[case("%base = shl i32 %r, 0", "", "weak-rule", 1, &["--precision best"])]
#[case(
    "%a = lshr i32 %x, 8 \n br label %next \n next: \n %base = shl i32 %a, 2",
    "-O0", "copy-at-o0", 5, &["-O2", "--precision best"]
)]
#[case(
    "%a = lshr i32 %x, 8 \n %b = lshr i32 %y, 9 \n %base = xor i32 %a, %b",
    "--max-depth 1", "depth-limit", 3, &["--max-depth 2", "--precision best"]
)]
#[case(
    "br label %loop \n loop: \n %base = phi i32 [0, %entry], [%masked, %loop] \n %sum = add i32 %base, %x
     %masked = and i32 %sum, 252 \n br i1 %c, label %loop, label %out \n out:",
    "", "loop-phi", 4, &["--precision best"]
)]
#[case(
    "%s = alloca i32, addrspace(5) \n %t = alloca i32, addrspace(5) \n br i1 %c, label %a, label %b \n a:
     br label %b \n b: \n %p = phi ptr addrspace(5) [%s, %entry], [%t, %a]
     %base = ptrtoint ptr addrspace(5) %p to i32",
    "", "pointer-phi", 8, &["--precision best"]
)]
#[case::through_two_phis(
    "%v = load i32, ptr addrspace(1) %g \n br i1 %c, label %a, label %b \n a: \n br label %b \n b:
     %first = phi i32 [1, %entry], [%v, %a] \n br i1 %c, label %d, label %e \n d: \n br label %e \n e:
     %base = phi i32 [2, %b], [%first, %d]",
    "", "load", 2, &[]
)]
fn names_the_loss(
    #[case] body: &str,
    #[case] flags: &str,
    #[case] kind: &str,
    #[case] line: u32,
    #[case] cures: &[&str],
) {
    let group = explained(body, flags);
    assert_eq!(group["reason"], "base-may-be-negative");
    assert_eq!(group["lost"]["kind"], kind, "{group:#}");
    assert_eq!(group["lost"]["node"]["line"], line, "{group:#}");
    assert_eq!(remedies(&group), cures);
}

#[test]
fn a_fold_has_its_base_and_no_loss() {
    let group = explained("%base = lshr i32 %x, 24", "");
    assert_eq!((&group["reason"], &group["lost"]), (&json!("base-non-negative"), &Value::Null));
    assert_eq!(group["bases"][0]["known"], "0".repeat(24) + "????????");
}

#[rstest]
#[case("-O2", &["--sret live-out", "--sret target-hook"])]
#[case("-O0", &["--sret target-hook"])]
fn a_demoted_return_is_one_group(#[case] level: &str, #[case] cures: &[&str]) {
    let text = include_str!("../../corpus/guide/returned.ll");
    let report = piped(text, &["explain", "-", "--sret", "opaque", level, "--format", "json"]).json();
    let group = &report["functions"][0]["groups"][0];
    assert_eq!(group["accesses"].as_array().unwrap().len(), 32);
    assert_eq!(group["lost"]["kind"], "demote-register");
    assert_eq!(group["lost"]["written"]["known"], "0".repeat(15) + &"?".repeat(17));
    assert_eq!(remedies(group), cures);
}
