//! The errors that malformed IR gets. A `¦` marks the position that the error must name.

use rstest::rstest;

use super::read;

#[track_caller]
fn assert_refused(marked: &str, cause: &str) {
    let before = marked.split_once('¦').unwrap().0;
    let error = read(&marked.replace('¦', "")).unwrap_err();
    assert!(error.message().contains(cause), "{error}");
    let place = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    assert_eq!((error.line(), error.column()), (Some(place.0), Some(place.1)), "{error}");
}

#[rstest]
#[case("%x = add i32 %a, ¦%nothing", "`%nothing` is not defined")]
#[case("br label ¦%nowhere", "the label `%nowhere` is not defined")]
#[case("br label ¦%a", "is a value, not a label")]
#[case("¦br label %entry", "entry block")]
#[case("call void ¦@nothing()", "`@nothing` is not defined")]
#[case("%x = alloca ¦%nothing", "the type `%nothing` is not defined")]
#[case("%x = load i32, ptr %p, !range ¦!7", "`!7` is not defined")]
#[case("¦%a = add i32 1, 2", "`%a` is defined twice")]
#[case("%1 = add i32 1, 2\n¦%1 = add i32 1, 2", "out of order")]
#[case("%x = add i64 ¦%a, 1", "has type `i32`, but is used as `i64`")]
#[case("%0 = add i32 1, 2\n%1 = add i64 ¦%0, 1", "has type `i32`, but is used as `i64`")]
#[case("%x = add i64 ¦%y, 1\n%y = add i32 1, 2", "has type `i32`, but is used as `i64`")]
#[case("store i32 0, ptr addrspace(1) ¦@f", "has type `ptr`")]
#[case("%x = ¦add float 1.0, 2.0", "expected integer operands")]
#[case("%x = ¦fcmp oeq i32 %a, %a", "expected floating-point operands")]
#[case("%x = fadd float 1.0, ¦1.0e39", "that `float` holds")]
#[case("%x = fadd float 1.0, ¦0x3FB999999999999A", "that `float` holds")]
#[case("%x = fadd half 1.0, ¦f0x10000", "that `half` holds")]
#[case("store ¦volatle i32 0, ptr %p", "expected a type")]
#[case("%x = add ¦nws i32 %a, 1", "expected a type")]
#[case("%x = fadd ¦flaot %y, 1.0", "expected a type")]
#[case("call void @f(i32 ¦zeroxt 1)", "a value of type `i32`")]
#[case("call void @f(i1 ¦flase)", "a value of type `i1`")]
#[case("call ¦amdgpu_novel void @f(i32 1)", "expected a type")]
#[case("call void @f(i32 1)\n¦stroe i32 0, ptr %p", "expected an instruction")]
#[case("%x = fadd float 1.0, ¦1", "a value of type `float`")]
#[case("%x = ¦zext i32 %a to i16", "`zext` cannot turn `i32` into `i16`")]
#[case("%x = ¦bitcast i32 %a to <3 x i8>", "cannot turn")]
#[case("%x = ¦bitcast ptr %p to i64", "cannot turn")]
#[case("%x = ¦select <2 x i1> poison, i32 1, i32 2", "expected type `i1`")]
#[case("%x = ¦extractvalue { i32, [2 x i8] } undef, 1, 2", "`[2 x i8]` has no member 2")]
#[case("%x = ¦insertvalue { i32 } undef, i8 0, 0", "expected type `i32`, found `i8`")]
#[case("%x = ¦insertelement <2 x i8> undef, i32 %a, i32 0", "expected type `i8`")]
#[case("%x = ¦shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>", "constants below 4")]
#[case("%x = ¦getelementptr { i32 }, ptr %p, i32 0, i32 1", "index 1 is out of range")]
#[case("%x = ¦getelementptr i32, ptr %p, i32 0, i32 1", "cannot index into `i32`")]
#[case("%x = load i32, ¦i32 %a", "expected a pointer")]
#[case("%x = load i32, ptr %p, align ¦3", "power of two")]
#[case("store <2 x i8> ¦<i8 1>, ptr %p", "has 2 elements, but this constant has 1")]
#[case("store [1 x i8] [¦i16 1], ptr %p", "expected type `i8`")]
#[case("¦%x = store i32 %a, ptr %p", "has no value")]
#[case("¦call void (i32, ptr) @f(i32 1)", "takes 2 arguments")]
#[case("call void @f(i32 ¦range(i8 0, 1) 0)", "does not fit")]
#[case("¦ret i32 0", "returns `void`, not `i32`")]
#[case("¦br i32 %a, label %b, label %b", "expected type `i1`")]
#[case("switch i32 %a, label %b [ ¦i8 0, label %b ]", "a case must be")]
#[case("%x = add i32 1, 2\n¦next:", "`%entry` ends without a terminator")]
#[case("%x = add i32 1, 2\n¦%y = phi i32 [ 0, %entry ]", "must come before")]
#[case("%x = ¦ad i32 1, 2", "expected an instruction, found `ad`")]
#[case("%x = add i32 1 ¦2", "expected `,`")]
fn in_a_body(#[case] lines: &str, #[case] cause: &str) {
    assert_refused(
        &format!("define void @f(i32 %a, ptr %p) {{\nentry:\n{lines}\n  ret void\n}}\n; {:40}", ""),
        cause,
    );
}

#[rstest]
#[case("¦hello", "expected a top-level entity")]
#[case("!0 = !{}\n¦defin void @f() { ret void }", "expected a top-level entity")]
#[case("define void @f() ¦{\n ret void ; }\n", "never closed")]
#[case("define void @f() { ¦}", "without a terminator")]
#[case("@g = global [1 x i8] c¦\"a", "never closed")]
#[case("¦/* define", "never closed")]
#[case("@g = global i32¦", "the text ends")]
#[case("@g = global i8 0\ndeclare void ¦@g()", "`@g` is defined twice")]
#[case("%t = type {}\n¦%t = type {}", "`%t` is defined twice")]
#[case("@a = global ptr ¦@b\n@b = addrspace(1) global i8 0", "has type `ptr addrspace(1)`")]
#[case("¦%t = type { i8, %t }", "contains itself")]
#[case("%a = type { %b }\n¦%b = type [2 x %a]", "contains itself")]
#[case("%t = type opaque\ndefine void @f() { alloca ¦[2 x %t] }", "no size")]
#[case("declare void @\"é\"(¦void)", "only a function's result")]
#[case("declare ¦i32769 @f()", "limit of 1 to 32768 bits")]
#[case("declare ¦i18446744073709551617 @f()", "limit of 1 to 32768 bits")]
#[case("declare ¦<65537 x i1> @f()", "limit of 1 to 65536")]
#[case("declare ¦<65536 x i32768> @f()", "bits in a vector")]
#[case("¦%t = type { <vscale x 2 x i8> }", "scalable")]
fn in_a_module(#[case] text: &str, #[case] cause: &str) {
    assert_refused(text, cause);
}
