//! What is refused, skipped or doubted, and that long inputs need no deep stack.

use std::fmt::Write;

use bitdag::{Options, Precision};
use rstest::rstest;

use crate::{immediates, returning};

#[rstest]
#[case::returned(returning("[4000000000 x i32]"), 2)]
#[case::parameter("define void @f([4000000000 x i32] %a) {\nret void\n}".into(), 1)]
#[case::constant("define void @f(ptr addrspace(5) %p) {\nstore [300000 x i32] zeroinitializer, ptr addrspace(5) %p\nret void\n}".into(), 2)]
#[case::memset(
    "define void @f(ptr addrspace(5) %p) {\ncall void @llvm.memset.p5.i64(ptr addrspace(5) %p, i8 0, i64 -1, i1 false)\nret void\n}".into(),
    2
)]
fn a_huge_value_is_refused(#[case] text: String, #[case] line: usize) {
    let error = bitdag::fold(&text, &Options::default()).unwrap_err();
    assert!(error.message().contains("limit of 1048576 bytes") && error.line() == Some(line), "{error}");
}

#[test]
fn what_is_not_modelled_is_named_with_its_line() {
    let text = "define i32 @skipped(ptr %list) {\n%v = va_arg ptr %list, i32\nret i32 %v\n}
        define void @doubted(ptr addrspace(5) %p, i32 %n) {
          call void @llvm.memset.p5.i32(ptr addrspace(5) %p, i8 0, i32 %n, i1 false)\nret void\n}";
    let report = bitdag::fold(text, &Options::default()).unwrap();
    assert_eq!(report.skipped[0].why, "line 2: va_arg is not modelled");
    assert!(report.functions[0].notes[0].starts_with("line 6: a memory intrinsic of unknown length"));
}

#[rstest]
fn a_long_chain_of_values_and_blocks(#[values(Precision::Llvm, Precision::Best)] precision: Precision) {
    let mut text = String::from("define void @f(i32 %v0) {\n");
    for step in 0..20_000 {
        let block = if step % 4 == 0 { format!("br label %b{step}\nb{step}:\n") } else { String::new() };
        writeln!(text, "{block}%v{} = {} i32 %v{step}, %v0", step + 1, ["mul", "xor", "sub"][step % 3])
            .unwrap();
    }
    text += "%low = and i32 %v20000, 255\n%base = inttoptr i32 %low to ptr addrspace(5)
        %at = getelementptr i8, ptr addrspace(5) %base, i32 260\nstore i8 0, ptr addrspace(5) %at\nret void\n}";
    let mut options = Options::default();
    options.precision = precision;
    assert_eq!(immediates(&text, &options), [260]);
}
