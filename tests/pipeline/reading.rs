//! The IR of a newer LLVM is read, and IR that LLVM's verifier refuses is refused.

use bitdag::{Form, Options};
use rstest::rstest;

use crate::immediates;

#[rstest]
#[case::function_attributes("", "denormal_fpenv(preservesign) nooutline prefalign(16)", "")]
#[case::after_the_section("", "section \"text\" prefalign(16)", "")]
#[case::parameter_attributes("novel unheard_of(1, 2)", "", "")]
#[case::call_attributes("", "", "%r = call novel float @g(ptr novel(3) null, i1 novel true) unheard_of")]
#[case::instruction_flags("", "", "%r = add novel nuw i32 1, 2\n%s = load novel volatile float, ptr null")]
#[case::atomic_operation("", "", "%r = atomicrmw elementwise fmaximumnum ptr null, float 1.0 monotonic")]
#[case::bytes("", "", "%b = load b64, ptr null\n%r = bitcast b64 %b to ptr\n%v = bitcast ptr %r to <8 x b8>")]
#[case::function_type("", "", "%r = call %signature @g(ptr null, i1 true)\n%s = fneg float %r")]
fn new_syntax_is_read(#[case] attributes: &str, #[case] tail: &str, #[case] body: &str) {
    let text = format!(
        "%signature = type float (ptr, i1)
         @text = constant [2 x i8] c\"\u{fffd}\\00\", align 1, novel
         declare novel float @g(ptr novel, i1) unheard_of
         define void @f(ptr addrspace(5) {attributes} sret(i64) %p) {tail} {{
           {body}
           %q = getelementptr i8, ptr addrspace(5) %p, i32 4\nstore i32 1, ptr addrspace(5) %q\nret void\n}}"
    );
    assert_eq!(immediates(&text, &crate::fiji()), [4]);
}

/// With the null check, the base is a select whose other arm is -1.
#[rstest]
#[case("", 0)]
#[case("nonnull", 12)]
fn a_cast_that_is_not_null_has_no_check(#[case] flag: &str, #[case] imm: i64) {
    let text = format!(
        "define void @f(i8 zeroext %x) {{\n%flat = inttoptr i8 %x to ptr
         %p = addrspacecast {flag} ptr %flat to ptr addrspace(5)
         %q = getelementptr i8, ptr addrspace(5) %p, i32 12\nstore i8 1, ptr addrspace(5) %q\nret void\n}}"
    );
    assert_eq!(immediates(&text, &Options::default()), [imm]);
}

#[rstest]
#[case(None, "", Form::Scratch)]
#[case(Some("fiji"), "", Form::Mubuf)]
#[case(None, "\"target-cpu\"=\"gfx900\"", Form::Mubuf)]
fn the_triples_processor_is_the_last_resort(
    #[case] cpu: Option<&str>,
    #[case] attribute: &str,
    #[case] form: Form,
) {
    let text = format!(
        "target triple = \"amdgpu11.00-amd-amdhsa\"
         define void @f(ptr addrspace(5) %p) {attribute} {{\nstore i8 1, ptr addrspace(5) %p\nret void\n}}"
    );
    let mut options = Options::default();
    options.cpu = cpu.map_or(options.cpu, |name| name.parse().unwrap());
    assert_eq!(bitdag::fold(&text, &options).unwrap().functions[0].accesses[0].form, form);
}

/// The body starts on line 7, in a block that `%entry` and `%side` lead to.
#[rstest]
#[case("%p = phi i32 [ %x, %side ]", 7, "no input for the predecessor `%entry`")]
#[case("%p = phi i32 [ %x, %side ], [ 0, %entry ], [ 1, %join ]", 7, "`%join`, which is not a predecessor")]
#[case("%p = phi i32 [ 0, %side ], [ %x, %entry ]", 7, "`%x` does not dominate")]
#[case("%y = add i32 %x, 1", 7, "`%x` does not dominate")]
#[case("%y = add i32 %y, 1", 7, "`%y` does not dominate")]
#[case("%y = add i32 %z, 1\n%z = add i32 %a, 1", 7, "`%z` does not dominate")]
#[case("%y = add i32 %z, 1\nret void\ndead:\n%z = add i32 %a, 1", 7, "`%z` does not dominate")]
fn invalid_ir_is_refused_at_its_line(#[case] body: &str, #[case] line: usize, #[case] why: &str) {
    let error = bitdag::fold(&joining(body), &Options::default()).unwrap_err();
    assert!(error.message().contains(why) && error.line() == Some(line), "{error}");
}

#[test]
fn a_generic_alloca_is_refused_only_in_a_file_for_amdgpu() {
    let text = joining("%slot = alloca i32");
    let error =
        bitdag::fold(&format!("target triple = \"amdgcn\"\n{text}"), &Options::default()).unwrap_err();
    assert!(error.message().contains("addrspace(5)") && error.line() == Some(8), "{error}");
    assert!(bitdag::fold(&text, &Options::default()).unwrap().skipped[0].why.contains("addrspace(5)"));
}

#[test]
fn unreachable_code_may_use_anything() {
    assert!(bitdag::fold(&joining("ret void\ndead:\n%y = add i32 %y, %x"), &Options::default()).is_ok());
}

fn joining(body: &str) -> String {
    format!(
        "define void @f(i32 %a, i1 %c) {{ entry:\nbr i1 %c, label %side, label %join
         side:\n%x = and i32 %a, 255\nbr label %join\njoin:\n{body}\nret void\n}}"
    )
}
