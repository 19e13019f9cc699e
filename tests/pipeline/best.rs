//! Folds that LLVM misses, kind by kind. Each base is non-negative, or not, by plain arithmetic.

use bitdag::{Options, Precision};
use rstest::rstest;

use crate::immediates;

/// The immediate of a store to `%base + 12`, in `llvm` and in `best` precision.
fn in_both_precisions(signature: &str, body: &str) -> [i64; 2] {
    let text = format!(
        "declare range(i32 1, 99) i32 @declared()
         declare i32 @plain()
         define void @f{signature} {{
         entry:
           {body}
           %pointer = inttoptr i32 %base to ptr addrspace(5)
           %address = getelementptr i8, ptr addrspace(5) %pointer, i32 12
           store volatile i8 0, ptr addrspace(5) %address
           ret void
         }}
         !0 = !{{i32 5, i32 99}}"
    );
    [Precision::Llvm, Precision::Best].map(|precision| {
        let mut options = Options::default();
        options.precision = precision;
        *immediates(&text, &options).last().unwrap()
    })
}

#[rstest]
#[case::in_a_later_block("(i32 range(i32 0, 9) %base)", "br label %next\nnext:", 12)]
#[case::narrow("(i16 range(i16 0, 9) %x)", "%base = sext i16 %x to i32", 12)]
#[case::narrow_and_extended("(i8 signext range(i8 0, -128) %x)", "%base = sext i8 %x to i32", 12)]
#[case::narrow_and_negative("(i8 signext range(i8 0, -127) %x)", "%base = sext i8 %x to i32", 0)]
#[case::wide("(i64 range(i64 1, 9) %x)", "%base = trunc i64 %x to i32", 12)]
#[case::wide_and_high(
    "(i64 range(i64 0, 1099511627776) %x)",
    "%y = lshr i64 %x, 10\n%base = trunc i64 %y to i32",
    12
)]
#[case::wide_and_negative(
    "(i64 range(i64 -9, -1) %x)",
    "%y = trunc i64 %x to i32\n%base = xor i32 %y, -1",
    12
)]
#[case::on_the_stack("(<32 x i32> %many, i32 range(i32 0, 9) %base)", "", 12)]
#[case::vector("(<2 x i32> range(i32 0, 9) %x)", "%base = extractelement <2 x i32> %x, i32 1", 12)]
#[case::call_site("()", "%base = call range(i32 5, 99) i32 @plain()", 12)]
#[case::metadata("()", "%base = call i32 @plain(), !range !0", 12)]
#[case::declaration("()", "%base = call i32 @declared()", 12)]
#[case::intrinsic("()", "%base = call range(i32 5, 99) i32 @llvm.amdgcn.workgroup.id.x()", 12)]
#[case::work_groups(
    r#"() "amdgpu-max-num-workgroups"="8,1,1""#,
    "%base = call i32 @llvm.amdgcn.workgroup.id.x()",
    12
)]
#[case::alignment(
    "(ptr addrspace(5) align 4 %p)",
    "%x = ptrtoint ptr addrspace(5) %p to i32\n%base = shl i32 %x, 30",
    12
)]
#[case::sret_in_a_later_block(
    "(ptr addrspace(5) sret(i8) %p)",
    "br label %next\nnext:\n%base = ptrtoint ptr addrspace(5) %p to i32",
    12
)]
fn attributes_bound_a_value(#[case] signature: &str, #[case] body: &str, #[case] best: i64) {
    let [llvm, found] = in_both_precisions(signature, body);
    assert_eq!((llvm, found), (0, best));
}

#[rstest]
#[case("readfirstlane.i32(i32 %small)", 12)]
#[case("readlane.i32(i32 %small, i32 %x)", 12)]
#[case("strict.wwm.i32(i32 %small)", 12)]
#[case("wqm.i32(i32 %small)", 12)]
#[case("set.inactive.i32(i32 %small, i32 0)", 12)]
#[case("set.inactive.i32(i32 %small, i32 -1)", 0)]
#[case("writelane.i32(i32 7, i32 %x, i32 %small)", 12)]
#[case("writelane.i32(i32 7, i32 1, i32 %x)", 0)]
#[case("ds.bpermute(i32 %x, i32 %small)", 12)]
#[case("update.dpp.i32(i32 %x, i32 %small, i32 1, i32 15, i32 15, i1 false)", 0)]
fn intrinsics_pass_a_value_on(#[case] call: &str, #[case] best: i64) {
    let body = format!("%small = and i32 %x, 255\n%base = call i32 @llvm.amdgcn.{call}");
    assert_eq!(in_both_precisions("(i32 %x)", &body), [0, best]);
}

/// LLVM 22 drops an unsigned field of a small negative value, whatever the field's width.
#[rstest]
fn an_unsigned_field_of_a_negative_value_is_small(#[values(1, 7, 8, 16, 24, 31)] width: u32) {
    let body = format!(
        "%signs = ashr i32 %x, 31\n%base = call i32 @llvm.amdgcn.ubfe.i32(i32 %signs, i32 0, i32 {width})"
    );
    assert_eq!(in_both_precisions("(i32 %x)", &body), [12, 12]);
    assert_eq!(in_both_precisions("(i32 %x)", &body.replace("ubfe", "sbfe")), [0, 0]);
}

#[test]
fn a_pointer_phi_keeps_its_facts() {
    let body = "%a = alloca i32, addrspace(5)\n%b = alloca i32, addrspace(5)
        br i1 %c, label %other, label %join\nother:\nbr label %join\njoin:
        %p = phi ptr addrspace(5) [ %a, %entry ], [ %b, %other ]\n%base = ptrtoint ptr addrspace(5) %p to i32";
    assert_eq!(in_both_precisions("(i1 %c)", body), [0, 12]);
}

/// Poison has every fact, and a freeze makes it a value that has none.
#[rstest]
#[case::range("(i32 range(i32 0, 9) %x)", "")]
#[case::range_from_another_block("(i32 range(i32 0, 9) %x)", "br label %next\nnext:")]
#[case::alignment(
    "(ptr addrspace(5) align 4 %p)",
    "%i = ptrtoint ptr addrspace(5) %p to i32\n%x = shl i32 %i, 30"
)]
fn a_freeze_voids_promises(#[case] signature: &str, #[case] body: &str) {
    assert_eq!(in_both_precisions(signature, &format!("{body}\n%base = add i32 %x, 0")), [0, 12]);
    assert_eq!(in_both_precisions(signature, &format!("{body}\n%base = freeze i32 %x")), [0, 0]);
}

/// The sum is non-negative only while it does not wrap, and poison survives each of these ways.
#[rstest]
#[case::directly("%carried = add i32 %sum, 0")]
#[case::memory("store i32 %sum, ptr addrspace(5) %slot\n%carried = load i32, ptr addrspace(5) %slot")]
#[case::lane(
    "%lanes = insertelement <2 x i32> zeroinitializer, i32 %sum, i32 1
     %carried = extractelement <2 x i32> %lanes, i32 1"
)]
#[case::member(
    "%pair = insertvalue { i8, i32 } zeroinitializer, i32 %sum, 1\n%carried = extractvalue { i8, i32 } %pair, 1"
)]
fn a_freeze_voids_a_loops_promise(#[case] carry: &str) {
    let with = |last: &str| {
        let body = format!(
            "%slot = alloca i32, addrspace(5)\n%step = lshr i32 %x, 1\nbr label %loop\nloop:
             %count = phi i32 [ 0, %entry ], [ %sum, %loop ]\n%sum = add nsw i32 %count, %step
             br i1 %again, label %loop, label %done\ndone:\n{carry}\n%base = {last}"
        );
        in_both_precisions("(i32 %x, i1 %again)", &body)
    };
    assert_eq!((with("add i32 %carried, 0"), with("freeze i32 %carried")), ([0, 12], [0, 0]));
}
