//! What LLVM printed, as people log and paste it.

use rstest::rstest;
use serde_json::json;

use crate::page::each;
use crate::run::{bitdag, piped};

const FINE: &str = include_str!("../data/logs/fine.log");
const GUARDED: &str = include_str!("../data/logs/guarded.log");

#[test]
fn a_selection_error_is_one_graph() {
    let error = "llc: LLVM ERROR: Cannot select: 0xa0: i8 = mulhu 0xb0, 0xb0
      0xb0: i8 = and 0xc0, Constant:i8<31>
        0xc0: i8,ch = CopyFromReg 0x10, Register:i8 %0
      0xb0: i8 = and 0xc0, Constant:i8<31>
        0xc0: i8,ch = CopyFromReg 0x10, Register:i8 %0
    In function: square\nStack dump:\n0. Program arguments: llc a.ll";
    let run = piped(error, &["facts", "-", "--function", "square"]).exits(0);
    // 31 * 31 is below 1024.
    assert_eq!((&*run.out, &*run.err), ("0xa0 000000?? 6\n0xb0 000????? 3\n0xc0 ???????? 1\n", ""));
}

#[test]
fn an_excerpt_says_what_it_lacks() {
    let excerpt = "> t8: i8 = X86ISD::FROB t2\n> t9: i8 = srl t7, Constant:i8<5>\n> t10: i8 = and t8, t9";
    let run = piped(excerpt, &["facts", "-"]).exits(0).prints("t10 00000??? 5");
    run.complains("left out: t2, t7").complains("may hide bits that LLVM knows: X86ISD::FROB");
    piped(excerpt, &["facts", "-", "--annotate"])
        .prints(" t8: i8 = X86ISD::FROB t2        ; ???????? 1 opaque\n");
}

#[test]
fn a_wrong_type_is_an_error_unless_llvm_printed_it() {
    let dump = "t1: i8 = frob\nt2: i8 = add t1, Constant:i16<1>";
    piped(dump, &["facts", "-"]).refuses("(i8, i16)");
    piped(format!("SelectionDAG has 3 nodes:\n{dump}"), &["facts", "-"])
        .exits(0)
        .complains("LLVM knows: add, frob");
}

#[rstest]
#[case::by_triple("i8", "", &["-mtriple=nvptx64"], "???????? 8")]
#[case::by_node("v2i8", "t9: ch = AArch64ISD::RET_GLUE t0", &[], "???????? 8")]
#[case::scalar("i8", "t9: ch = X86ISD::RET_GLUE t0", &[], "0000000? 7")]
#[case::triple_wins("v2i8", "t9: ch = X86ISD::RET_GLUE t0", &["-mtriple=amdgcn"], "0000000? 7")]
#[case::unknown_node("i8", "t9: ch = M68kISD::RET t0", &[], "???????? 1")]
#[case::unknown_register("i8", "t9: ch = CopyToReg t0, Register:i8 $al, t3", &[], "???????? 1")]
#[case::unknown_triple("i8", "", &["-mtriple=sparc"], "???????? 1")]
fn a_comparison_gives_what_its_target_says(
    #[case] ty: &str,
    #[case] more: &str,
    #[case] flags: &[&str],
    #[case] facts: &str,
) {
    let dump = format!("t3: {ty} = setcc t1, t2, setult:ch\n{more}");
    piped(dump, &[&["facts", "-"], flags].concat()).exits(0).prints(&format!("t3 {facts}\n"));
}

#[rstest]
#[case("x86_64", "00000000???????? 8")]
#[case("aarch64_be", "???????????????? 1")]
#[case("s390x", "???????????????? 1")]
fn lanes_are_in_order_only_on_a_little_endian_target(#[case] triple: &str, #[case] facts: &str) {
    let dump = "t2: v2i8 = BUILD_VECTOR t1, Constant:i8<0>\nt3: i16 = bitcast t2\nt1: i8 = frob";
    piped(dump, &["facts", "-", "--mtriple", triple]).prints(&format!("t3 {facts}\n"));
}

#[test]
fn graphs_are_chosen_by_function_and_stage() {
    let facts =
        piped(FINE, &["facts", "-", "--function=@field", "--stage=Type-legalized", "--format=json"]).json();
    let places =
        each(&facts["graphs"]).map(|graph| json!([graph["function"], graph["block"], graph["stage"]]));
    let expected =
        ["%bb.0", "%bb.1 shift", "%bb.2 done"].map(|block| json!(["field", block, "type-legalized"]));
    assert_eq!(Vec::from_iter(places), expected);
    piped(FINE, &["facts", "-", "--function=g"]).refuses("there are @field, @spread");
    piped(FINE, &["facts", "-", "--stage=last"]).refuses("there are initial, legalized");
    piped("; nothing\n", &["facts", "-"]).refuses("there is no graph");
}

#[test]
fn the_nodes_that_other_passes_print_are_no_graph() {
    let noise = "SU(0): t16: ch = SI_RETURN t15\n\n    t15: i32,ch = CopyFromReg t13, Register:i32 %1\n\nVisiting\nt3: i32 = add t1, t2\n";
    assert_eq!(piped(format!("{GUARDED}{noise}"), &["facts", "-"]).out, piped(GUARDED, &["facts", "-"]).out);
}

/// LLVM 24 selects these immediates.
#[test]
fn explain_reads_the_last_graph_of_each_block() {
    let explanation =
        piped(FINE, &["explain", "-", "-mcpu=gfx900", "--function=field", "--format=json"]).json();
    let accesses = each(&explanation["functions"][0]["groups"][0]["accesses"]);
    assert_eq!(
        Vec::from_iter(accesses.map(|it| json!([it["form"], it["imm"]]))),
        [json!(["mubuf", 8]), json!(["mubuf", 12])]
    );
    piped(FINE, &["explain", "-", "--all"])
        .prints("2 loads (constant, smem)")
        .prints("lost  t2: i32,ch = CopyFromReg t0, Register:i32 %11 (block %bb.0)")
        .complains("a log does not name its CPU");
    piped(FINE.replace("AMDGPUISD", "X86ISD"), &["explain", "-"]).refuses("not for AMDGPU");
}

#[test]
fn explain_owns_up_to_a_range_that_it_cannot_see() {
    let dump = "t0: ch = EntryToken
      t2: i32,ch = load<(load (s32), !range !1, addrspace 1)> t0, t1, poison:i64
      t3: i32 = add t2, Constant:i32<4>
      t4: ch = store<(store (s32), addrspace 5)> t0, t2, t3, poison:i32";
    piped(dump, &["explain", "-"]).prints("the log does not show its bounds");
    piped(dump.replace("> t0, t1", "> range<0,64> t0, t1"), &["explain", "-", "--all"])
        .prints("offset 4: folded");
}

#[rstest]
#[case::clean(GUARDED.into())]
#[case::crlf(GUARDED.replace('\n', "\r\n").into())]
#[case::carriage_returns(GUARDED.replace('\n', "\r").into())]
#[case::quoted(format!("> {}", GUARDED.replace('\n', "\n> ")).into())]
#[case::lit(format!("# | {}", GUARDED.replace('\n', "\n# | ")).into())]
#[case::powershell([0xfeff].into_iter().chain(GUARDED.encode_utf16()).flat_map(u16::to_le_bytes).collect())]
#[ignore = "slow without optimisation; CI runs it"]
#[case::streamed([GUARDED.as_bytes(), &b"\xffnoise\n".repeat(1_300_000)].concat())]
fn a_log_is_read_however_it_was_saved(#[case] log: Vec<u8>) {
    assert_eq!(piped(log, &["verify", "-"]).exits(1).out, piped(GUARDED, &["verify", "-"]).out);
}

#[test]
fn logs_and_ir_may_be_given_together() {
    let run = bitdag(&["verify", "sample.ll", "../../data/logs/fine.log"]).exits(0);
    run.prints("4 blocks: 4 checked, 0 with a fault, 0 not checked").prints("functions, seed 0");
    piped(FINE, &["verify", "-", "--function", "g"]).refuses("the log has no graph of @g");
}

#[test]
fn one_odd_node_costs_only_itself() {
    let dump =
        "SelectionDAG has 4 nodes:\nt1: tuple_x2 = frob\nt2: i8 = frob<( t1\nt3: i8 = srl t2, Constant:i8<5>";
    piped(dump, &["facts", "-"]).exits(0).prints("t3 00000??? 5").complains("left out: t2");
}

#[test]
fn a_heading_in_a_comment_does_not_make_a_log() {
    let ir = "; CHECK: Initial selection DAG: %bb.0 'f:'\n; CHECK: t0: ch = EntryToken\ndefine void @f() { ret void }";
    piped(ir, &["verify", "-"]).exits(0).prints("1 function");
}

#[test]
fn a_graph_with_another_line_among_its_nodes_is_not_checked() {
    let interrupted = GUARDED.replacen("  t13: ", "a remark\n  t13: ", 1);
    piped(&interrupted, &["verify", "-"]).exits(3).prints("(a wrapped or stray line)");
    assert_eq!(piped(&interrupted, &["facts", "-"]).out, piped(GUARDED, &["facts", "-"]).out);
}
