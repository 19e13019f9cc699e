//! `explain` tries an attribute on the graphs that it has. Writing that attribute in the IR must bear it out.

use bitdag::Options;
use rstest::rstest;

use crate::immediates;

/// Two stores at constant distances from `%base`, which `before` and `after` make in two blocks or in one.
fn function(parameter: &str, before: &str, gap: &str, after: &str) -> String {
    format!(
        "define void @f(i32 %other, {parameter}) {{
           {before}
           {gap}
           {after}
           %first = getelementptr i8, ptr addrspace(5) %base, i32 4
           store volatile i32 1, ptr addrspace(5) %first
           %second = getelementptr i8, ptr addrspace(5) %base, i32 16
           store volatile i32 2, ptr addrspace(5) %second
           ret void
         }}"
    )
}

const AS_POINTER: &str = "%base = inttoptr i32 %n to ptr addrspace(5)";

#[rstest]
#[case::pointer("ptr addrspace(5)", "", "%base = getelementptr i8, ptr addrspace(5) %x, i32 0")]
#[case::derived_pointer(
    "ptr addrspace(5)",
    "%i = and i32 %other, 60\n%base = getelementptr i8, ptr addrspace(5) %x, i32 %i",
    ""
)]
#[case::index("i32", "%n = shl i32 %x, 2", AS_POINTER)]
#[case::large_step("i32", "%n = shl i32 %x, 20", AS_POINTER)]
#[case::wide("i64", "%w = shl i64 %x, 10\n%n = trunc i64 %w to i32", AS_POINTER)]
#[case::high_half("i64", "%w = lshr i64 %x, 32\n%n = trunc i64 %w to i32", AS_POINTER)]
#[case::narrow("i16", "%n = sext i16 %x to i32", AS_POINTER)]
#[case::extended("i16 signext", "%n = sext i16 %x to i32", AS_POINTER)]
fn the_attribute_folds_as_many_as_explain_says(
    #[case] ty: &str,
    #[case] before: &str,
    #[case] after: &str,
    #[values("", "br label %next\nnext:")] gap: &str,
) {
    let plain = function(&format!("{ty} %x"), before, gap, after);
    assert_eq!(immediates(&plain, &Options::default()), [0, 0]);
    let explanation = bitdag::explain(&plain, &Options::default(), None).unwrap();
    let advice = explanation.functions[0].groups[0].attribute.as_ref().expect("an attribute is named");
    assert_eq!((advice.argument.as_str(), advice.folded), ("%x", 2));

    let written = advice.attribute.replace("sret", "sret([64 x i32])");
    let mut options = Options::default();
    options.with = advice.with;
    assert_eq!(immediates(&function(&format!("{ty} {written} %x"), before, gap, after), &options), [4, 16]);
}
