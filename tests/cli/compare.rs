use rstest::rstest;

use crate::run::{bitdag, piped};

#[test]
fn the_table_is_aligned_and_has_totals() {
    let expected = "\
answered for LLVM 22, generic, no IR passes run
before: --sret opaque
after:  --sret live-out

function         accesses  folded before  folded after  gained  lost
sample.ll
  @demoted             33              0            32      32     0
  @explicit             1              1             1       0     0
  @unknown_sign         1              0             0       0     0
total                  35              1            33      32     0
not listed: 1 function with no access
";
    assert_eq!(bitdag(&["compare", "sample.ll"]).exits(0).out, expected);
}

#[test]
fn verbose_lists_each_change_under_its_line() {
    let run = bitdag(&["compare", "sample.ll", "--verbose", "--changed"]).prints(
        "    line 5: ret <33 x i32> %v\n      \
         gained  store 4 bytes: offset:0 (base-may-be-negative) -> offset:4 (base-non-negative)\n",
    );
    assert_eq!(run.out.matches("gained  store").count(), 32);
    assert!(!run.out.contains("@explicit"));
}

#[rstest]
#[case::reversed(&["--before", "--sret live-out", "--after", "--sret opaque"], [0, 32])]
#[case::on_top_of_common_flags(&["-O0", "--after", "--sret target-hook"], [32, 0])]
#[case::common_flags_reach_both(&["-mcpu=gfx900"], [0, 0])]
#[case::cpus(&["--before", "-mcpu=gfx900", "--after", "-mcpu=fiji"], [0, 1])]
fn a_lost_fold_fails(#[case] flags: &[&str], #[case] expected: [i32; 2]) {
    let run =
        bitdag(&[&["compare", "sample.ll", "--format", "json"], flags].concat()).exits(expected[1].min(1));
    assert_eq!([&run.json()["totals"]["gained"], &run.json()["totals"]["lost"]], expected);
}

#[test]
fn two_precisions_list_the_folds_that_llvm_misses() {
    let ir = "define void @f(i32 noundef range(i32 0, 64) %i) {\n\
              %p = inttoptr i32 %i to ptr addrspace(5)\n\
              %q = getelementptr i8, ptr addrspace(5) %p, i32 16\n\
              store i8 0, ptr addrspace(5) %q\n ret void\n}";
    piped(ir, &["compare", "-", "--before", "--precision llvm", "--after", "--precision best"])
        .exits(0)
        .prints("line 4: store i8 0, ptr addrspace(5) %q\n      gained");
}

#[test]
fn a_bad_side_is_named() {
    bitdag(&["compare", "sample.ll", "--after", "--format json"]).refuses("in --after '--format json'");
}

#[test]
fn a_scalar_load_is_paired_with_the_vector_load_of_its_bytes() {
    // Only gfx12 has scalar loads of a byte. Both offsets fold on both, as `llc-22` shows.
    let ir = "define amdgpu_ps i32 @f(ptr addrspace(4) inreg %p) {
      %field = getelementptr i8, ptr addrspace(4) %p, i64 17
      %byte = load i8, ptr addrspace(4) %field
      %wide = zext i8 %byte to i32
      ret i32 %wide
    }";
    let args =
        ["compare", "-", "--space=all", "--before=-mcpu=gfx1100", "--after=-mcpu=gfx1200", "--format=json"];
    let changes = &piped(ir, &args).exits(0).json()["functions"][0]["changes"];
    let forms =
        ["before", "after"].map(|side| (changes[0][side]["form"].as_str(), changes[0][side]["imm"].as_i64()));
    assert_eq!(forms, [(Some("global-saddr"), Some(17)), (Some("smem"), Some(17))]);
}
