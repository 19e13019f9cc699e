//! The readers of assembly, MIR and `CHECK` lines, and the comparison of their reports.

use rstest::rstest;

use bitdag::dag::Origin;
use bitdag::report::{Counts, Report};
use bitdag::{Options, diff};

const ASSEMBLY: &str = include_str!("../cli/fixtures/sample.s");
const MIR: &str = include_str!("../cli/fixtures/sample.mir");
const LIT_TEST: &str = include_str!("../cli/fixtures/lit.ll");
const SAVED: &str = include_str!("../cli/fixtures/fold-1.json");

fn private() -> Options {
    crate::fiji()
}

fn from_assembly(text: &str) -> Report {
    Report::from_assembly(text, &Options::default()).unwrap()
}

fn from_checks(text: &str) -> Report {
    Report::from_checks(text, &["C"], &Options::default()).unwrap()
}

/// The size and the immediate of each access of the only function.
fn accesses(report: &Report) -> Vec<(u32, i64)> {
    assert_eq!(report.functions.len(), 1);
    report.functions[0].accesses.iter().map(|access| (access.bytes, access.imm)).collect()
}

#[rstest]
#[case::callable("buffer_store_dword v1, v0, s[0:3], 0 offen offset:12", &[(4, 12)])]
#[case::stack_argument("buffer_load_ushort v1, off, s[0:3], s32", &[(2, 0)])]
#[case::chain("buffer_store_dword v8, off, s[48:51], s32 offset:4\nbuffer_load_ubyte v8, off, s[48:51], 0", &[(4, 4), (1, 0)])]
#[case::hexadecimal("scratch_load_d16_hi_u8 v0, v1, off offset:-0x10", &[(1, -16)])]
#[case::wide("scratch_store_b96 v0, v[1:3], off offset:16 th:TH_STORE_NT", &[(12, 16)])]
#[case::global("buffer_load_dword v0, off, s[4:7], 0 offset:4", &[])]
#[case::buffer_beside_flat_scratch("buffer_load_dword v0, off, s[0:3], 0\nscratch_store_byte v0, v1, off", &[(1, 0)])]
#[case::buffer_beside_a_scratch_spill(
    "scratch_store_dword off, v40, s33 ; 4-byte Folded Spill\nbuffer_load_dword v0, v0, s[0:3], 0 offen",
    &[]
)]
#[case::global_on_gfx11("buffer_load_b32 v0, off, s[0:3], 0 offset:4", &[])]
#[case::global_by_pointer("buffer_load_dword v0, v[0:1], s[0:3], 0 addr64", &[])]
#[case::spill("buffer_store_dword v40, off, s[0:3], s33 offset:4 ; 4-byte Folded Spill", &[])]
#[case::spills_in_a_clause(
    "s_clause 0x2 ; 8-byte Folded Spill\nscratch_store_b32 off, v40, s33 offset:4\nscratch_store_b8 v0, v1, off offset:2\n\
     scratch_store_b32 off, v41, s33\nscratch_store_b16 off, v2, s33 offset:8",
    &[(1, 2), (2, 8)]
)]
#[case::function_that_traps(
    "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\nbuffer_store_dword v1, v0, s[0:3], 0 offen\ns_endpgm",
    &[(4, 0)]
)]
#[case::kernel_with_flat_scratch(
    "s_add_u32 s12, s12, s17\ns_addc_u32 s13, s13, 0\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s12\n\
     s_add_u32 s0, s0, s17\ns_addc_u32 s1, s1, 0\nbuffer_store_dword v3, off, s[0:3], 0 offset:8\ns_endpgm",
    &[(4, 8)]
)]
#[case::chain_by_pointer("buffer_store_dword v0, v13, s[48:51], 0 offen\ns_endpgm", &[(4, 0)])]
#[case::global_in_the_chain_s_registers("s_load_dwordx8 s[44:51], s[0:1], 0\nbuffer_store_dword v0, v1, s[48:51], 0 offen\ns_endpgm", &[])]
#[case::kernel_that_never_ends(
    "s_mov_b32 s96, SCRATCH_RSRC_DWORD0\nbuffer_load_dword v5, off, s[0:3], 0\nbuffer_store_byte v4, off, s[96:99], 0",
    &[(1, 0)]
)]
#[case::global_in_a_chain("s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\ns_mov_b32 s3, 0xf000\nbuffer_store_dword v0, off, s[0:3], 0", &[])]
#[case::comment("; buffer_store_dword v1, v0, s[0:3], 0 offen", &[])]
#[case::kernel_with_no_scratch("buffer_store_dword v0, off, s[0:3], 0 offset:4\ns_endpgm", &[])]
#[case::kernel(
    "s_add_u32 s8, s8, s3\ns_addc_u32 s9, s9, 0\nbuffer_store_byte v0, off, s[8:11], 0 offset:8\n\
     buffer_store_dword v0, off, s[0:3], 0\ns_endpgm",
    &[(1, 8)]
)]
fn assembly_gives_the_private_accesses(#[case] code: &str, #[case] expected: &[(u32, i64)]) {
    assert_eq!(
        accesses(&Report::from_assembly(&format!("f: ; @f\n.LBB0_1:\n{code}"), &private()).unwrap()),
        expected
    );
}

#[rstest]
#[case("gfx900", &[(4, 8)])]
#[case("gfx942", &[])]
fn no_buffer_is_private_on_a_processor_with_flat_scratch(#[case] cpu: &str, #[case] expected: &[(u32, i64)]) {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"\nf:\nbuffer_load_dword v0, v0, s[0:3], 0 offen offset:8"
    );
    assert_eq!(accesses(&Report::from_assembly(&text, &private()).unwrap()), expected);
}

#[test]
fn assembly_names_functions_as_ir_does() {
    let text =
        ".type \"a b\",@function\n\"a b\":\n.type .Lhidden,@function\n.Lhidden:\n.type g,@object\ng:\n";
    let names: Vec<_> = from_assembly(text).functions.into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["a b", "hidden"]);
}

#[test]
fn an_offset_that_is_no_number_is_refused_at_its_line() {
    let error = Report::from_assembly("f:\n  scratch_load_b32 v0, v1, off offset:x+4\n", &Options::default())
        .unwrap_err();
    assert_eq!((error.line(), error.message()), (Some(2), "the offset 'x+4' is not a number"));
}

#[test]
fn mir_tells_return_stores_from_the_others() {
    let report = Report::from_mir(MIR, &Options::default()).unwrap();
    let origins =
        |name| report.function(name).unwrap().accesses.iter().map(|it| it.origin).collect::<Vec<_>>();
    assert_eq!(origins("demoted"), [Some(Origin::Return); 33]);
    assert_eq!(origins("explicit"), [Some(Origin::Ir)]);
}

#[rstest]
#[case::count("; C-COUNT-2: scratch_load_b32 v0, v1, off offset:4", &[(4, 4), (4, 4)])]
#[case::not("; C-NOT: scratch_load_b32 v0, v1, off offset:4", &[])]
#[case::same("; C: scratch_load_b32 v0, v1, off\n; C-SAME: offset:4{{$}}", &[(4, 4)])]
#[case::other_prefix("; CC: scratch_load_b32 v0, v1, off\n; C-X: scratch_load_b32 v0, v1, off", &[])]
#[case::patterns("; C-DAG: buffer_store_byte v{{[0-9]+}}, [[P]], s[{{[0-9:]+}}], 0 offen offset:8", &[(1, 8)])]
#[case::block_label("; C-LABEL: .LBB0_1:\n; C: scratch_load_b32 v0, v1, off", &[(4, 0)])]
#[case::mir(
    "  ; C-NEXT: BUFFER_STORE_SHORT_OFFEN [[COPY]], [[COPY1]], $sgpr0_sgpr1_sgpr2_sgpr3, 0, 6, 0, 0, \
     implicit $exec :: (store (s16), addrspace 5)",
    &[(2, 6)]
)]
fn check_lines_follow_filecheck(#[case] lines: &str, #[case] expected: &[(u32, i64)]) {
    let report = from_checks(&format!("; C-LABEL: {{{{^}}}}f:\n{lines}"));
    assert_eq!(accesses(&report), expected);
}

#[rstest]
#[case("scratch_load_b32 v0, v1, off offset:{{[0-9]+}}")]
#[case("buffer_store_dword")]
fn a_pattern_without_its_offset_is_named(#[case] pattern: &str) {
    let report = from_checks(&format!("; C-LABEL: f:\n; C: {pattern}"));
    assert_eq!(accesses(&report), []);
    assert_eq!(report.skipped.len(), 1);
    assert!(report.functions[0].notes[0].starts_with("line 2: the pattern does not give the offset"));
}

#[rstest]
#[case("VI", &["shared", "split"])]
#[case("GCN", &["shared"])]
#[case("NONE", &[])]
fn a_prefix_brings_those_that_always_run_with_it(#[case] prefix: &str, #[case] expected: &[&str]) {
    let report = Report::from_checks(LIT_TEST, &[prefix], &Options::default()).unwrap();
    assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), expected);
}

#[rstest]
fn a_label_names_its_function_in_any_spelling(
    #[values("f:", "{{^}}f:", "f", "name: f", "@f", "; @f", "@f(", "f: ; @f")] label: &str,
) {
    assert_eq!(from_checks(&format!("; C-LABEL: {label}")).functions[0].name, "f");
}

#[test]
fn a_huge_count_is_refused() {
    let error =
        Report::from_checks("; C-LABEL: f:\n; C-COUNT-4000000000: s_nop 0", &["C"], &Options::default())
            .unwrap_err();
    assert!(error.message().contains("limit of 100000"), "{error}");
}

fn stores(file: &str, immediates: &[i64]) -> Report {
    let lines: Vec<_> =
        immediates.iter().map(|imm| format!("scratch_store_b32 v0, v1, off offset:{imm}\n")).collect();
    from_assembly(&format!("f:\n{}", lines.concat())).in_file(file)
}

#[rstest]
#[case::gained(&[0, 0, 0], &[0, 4, 8], (2, 0))]
#[case::lost(&[8, 4, 0], &[0, 0, 4], (0, 1))]
#[case::rescheduled(&[0, 4, 8], &[8, 0, 4], (0, 0))]
#[case::moved_on_the_stack(&[4, 8], &[20, 24], (0, 0))]
#[case::added(&[4], &[4, 0, 8], (1, 0))]
fn pairing_claims_the_fewest_changes(
    #[case] old: &[i64],
    #[case] new: &[i64],
    #[case] expected: (usize, usize),
) {
    let Counts { gained, lost, .. } = diff(&stores("a.s", old), &stores("b.s", new)).totals;
    assert_eq!((gained, lost), expected);
}

#[rstest]
#[case::stack_arguments("frame", 0, "which is no gain or loss")]
#[case::alloca("ir", 1, "which may show as changes")]
fn frame_layout_is_not_a_fold(#[case] origin: &str, #[case] lost: usize, #[case] note: &str) {
    let assembly = from_assembly("f:\nbuffer_load_dword v0, off, s[0:3], s32 offset:4");
    let access = serde_json::json!({"kind": "load", "origin": origin, "bytes": 4, "form": "mubuf", "imm": 0});
    let saved = serde_json::json!({"schema": 1, "functions": [{"name": "f", "accesses": [access]}]});
    let comparison = diff(&assembly, &Report::from_json(&saved.to_string()).unwrap());
    assert_eq!((comparison.totals.folded_before, comparison.totals.lost), (1, lost));
    assert!(comparison.functions[0].notes[0].ends_with(note));
}

#[test]
fn an_excerpt_that_does_not_show_the_resource_is_noted() {
    let checks = "; C-LABEL: f:\n; C: buffer_store_byte v0, off, s[12:15], 0 offset:8";
    let report = Report::from_checks(checks, &["C"], &private()).unwrap();
    assert_eq!(accesses(&report), []);
    assert!(report.functions[0].notes[0].contains("not a whole listing"));
}

#[test]
fn files_match_by_the_longest_ending_that_they_share() {
    let before = [stores("old/a.ll", &[4]), stores("old/sub/a.ll", &[0]), stores("old/gone.ll", &[0])];
    let after = [stores(r"x\new\sub\a.s", &[0]), stores("x/new/a.s", &[4]), stores("x/new/come.s", &[0])];
    let comparison = diff(&Report::from_iter(before), &Report::from_iter(after));
    assert_eq!((comparison.functions.len(), comparison.totals.gained, comparison.totals.lost), (2, 0, 0));
    assert_eq!(
        (&*comparison.only_before[0].file, &*comparison.only_after[0].file),
        ("old/gone.ll", "x/new/come.s")
    );
}

#[test]
fn a_skipped_function_is_not_missing() {
    let skipped =
        Report::from_json(r#"{"schema":1,"functions":[],"skipped":[{"name":"f","why":"invoke"}]}"#).unwrap();
    let comparison = diff(&stores("", &[4]), &skipped);
    assert_eq!((comparison.skipped.len(), comparison.only_before.len(), comparison.totals.lost), (1, 0, 0));
}

/// Damaged input must give an error or a report that can be compared and printed.
/// `BITDAG_MUTATIONS` lengthens the run.
#[rstest]
#[case::assembly(ASSEMBLY, |text: &str| Report::from_assembly(text, &Options::default()))]
#[case::mir(MIR, |text: &str| Report::from_mir(text, &Options::default()))]
#[case::checks(LIT_TEST, |text: &str| Report::from_checks(text, &["VI"], &Options::default()))]
#[case::json(SAVED, Report::from_json)]
fn survives_mutation(#[case] sample: &str, #[case] read: fn(&str) -> bitdag::Result<Report>) {
    const SPLINTERS: [&str; 16] = [
        "\"",
        ":",
        ";",
        "\n",
        " ",
        ",",
        "é",
        "-",
        "0x",
        "99999999999999999999",
        "s[",
        "{{",
        "\\",
        "-COUNT-3",
        "-SAME",
        "",
    ];
    let original = read(sample).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..std::env::var("BITDAG_MUTATIONS").map_or(500, |runs| runs.parse().unwrap()) {
        let mut text = sample.to_owned();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12));
            text.replace_range(start..end, random.choice(SPLINTERS).unwrap());
        }
        let Ok(report) = read(&text) else { continue };
        let comparison = diff(&original, &report);
        let totals = comparison.totals;
        assert_eq!(
            totals.folded_before + totals.gained,
            totals.folded_after + totals.lost,
            "{comparison}\n{text}"
        );
        assert!(comparison.to_string().contains("total"));
        accepted += 1;
    }
    assert!(accepted > 0, "every mutant was refused");
}

/// Each access is its size and its immediate.
#[rstest]
#[case::merged(&[(4, 16), (4, 20), (4, 24), (4, 28)], &[(16, 16)], [0, 0, 4])]
#[case::merged_at_the_base(&[(4, 0), (4, 4)], &[(8, 0)], [0, 0, 2])]
#[case::merged_and_moved(&[(4, 16), (4, 20)], &[(8, 48)], [0, 0, 2])]
#[case::merged_and_lost(&[(4, 16), (4, 20)], &[(8, 0)], [0, 2, 0])]
#[case::split_unevenly(&[(12, 32)], &[(8, 32), (4, 40)], [0, 0, 2])]
#[case::split_and_partly_lost(&[(16, 16)], &[(4, 16), (4, 0), (4, 0), (4, 0)], [0, 3, 1])]
#[case::merged_beside_a_loss(&[(4, 16), (4, 20), (1, 3)], &[(8, 16), (1, 0)], [0, 1, 2])]
fn a_fold_is_about_bytes(
    #[case] before: &[(u32, i64)],
    #[case] after: &[(u32, i64)],
    #[case] counts: [usize; 3],
) {
    let [before, after] = [before, after].map(|accesses| {
        let lines = accesses
            .iter()
            .map(|(bytes, imm)| format!("scratch_store_b{} v0, v1, off offset:{imm}\n", 8 * bytes));
        from_assembly(&format!("f:\n{}", lines.collect::<String>()))
    });
    let counted = |before, after| {
        let function = diff(before, after).functions.remove(0);
        let regrouped = function.changes.iter().filter(|change| change.regrouped.is_some()).count();
        [function.counts.gained, function.counts.lost, regrouped]
    };
    assert_eq!(counted(&before, &after), counts);
    assert_eq!(counted(&after, &before), [counts[1], counts[0], counts[2]]);
}

#[rstest]
#[case::default_prefix(&["CHECK"], &[1])]
#[case::second_of_a_line(&["C"], &[8])]
#[case::from_two_runs(&["A", "C"], &[1, 2, 4, 8])]
fn each_filecheck_has_its_own_prefixes(#[case] prefixes: &[&str], #[case] sizes: &[u32]) {
    let text = "; RUN: llc < %s | FileCheck %s
        ; RUN: llc < %s | FileCheck --check-prefixes=CHECK,A,B %s && llc -O0 < %s | \\
        ; RUN:   FileCheck -check-prefix C %s
        ; CHECK-LABEL: f:\n; CHECK: scratch_store_b8 v0, v1, off\n; A: scratch_store_b16 v0, v1, off
        ; B: scratch_store_b32 v0, v1, off
        ; C-LABEL: g:\n@g = global i32 0 ; C: scratch_store_b64 v0, v[1:2], off";
    let functions = Report::from_checks(text, prefixes, &Options::default()).unwrap().functions;
    assert_eq!(functions.iter().flat_map(|it| &it.accesses).map(|it| it.bytes).collect::<Vec<_>>(), sizes);
}

#[test]
fn a_function_without_a_name_has_its_number() {
    let text =
        "--- |\n  define void @7() { ret void }\n...\n---\nname: ''\nbody: |\n  bb.0:\n    SI_RETURN\n...\n";
    assert_eq!(Report::from_mir(text, &Options::default()).unwrap().functions[0].name, "7");
}

fn everywhere(cpu: &str) -> Options {
    let mut options = Options::default();
    options.cpu = cpu.parse().unwrap();
    options
}

#[rstest]
#[case::pair("gfx900", "ds_read2_b32 v[0:1], v0 offset0:2 offset1:5", &[(4, 8), (4, 20)])]
#[case::strided_pair("gfx1100", "ds_store_2addr_stride64_b64 v0, v[1:2], v[3:4] offset1:1", &[(8, 0), (8, 512)])]
#[case::atomic("gfx900", "global_atomic_add_x2 v[0:1], v[2:3], off offset:-8", &[(8, -8)])]
#[case::scalar_words("tahiti", "s_load_dwordx4 s[0:3], s[4:5], 0x9", &[(16, 36)])]
#[case::scalar_register("gfx900", "s_load_dword s0, s[4:5], s2 offset:0x10", &[(4, 16)])]
#[case::table_entry("gfx900", "s_add_u32 s4, s4, g@gotpcrel32@lo+4\ns_load_dwordx2 s[4:5], s[4:5], 0x0", &[])]
#[case::no_address("gfx900", "ds_bpermute_b32 v0, v0, v1 offset:4\nbuffer_wbinvl1_vol", &[])]
fn assembly_gives_the_other_spaces(#[case] cpu: &str, #[case] code: &str, #[case] expected: &[(u32, i64)]) {
    assert_eq!(accesses(&Report::from_assembly(&format!("f:\n{code}"), &everywhere(cpu)).unwrap()), expected);
}

/// A `ds_read2` whose offsets are too large gets a new base. That is a lost fold only between two assembly files.
#[test]
fn a_pair_that_a_later_pass_makes_loses_no_fold() {
    let ir = "define i32 @f(ptr addrspace(3) %p) {
      %a = getelementptr i8, ptr addrspace(3) %p, i32 2000
      %b = getelementptr i8, ptr addrspace(3) %p, i32 2008
      %x = load i32, ptr addrspace(3) %a
      %y = load i32, ptr addrspace(3) %b
      %sum = add i32 %x, %y
      ret i32 %sum
    }";
    let options = everywhere("gfx900");
    let assembly = |code| Report::from_assembly(&format!("f:\n{code}"), &options).unwrap();
    let paired = assembly("ds_read2_b32 v[0:1], v0 offset1:2");
    assert_eq!(diff(&bitdag::fold(ir, &options).unwrap(), &paired).totals.lost, 0);
    assert_eq!(
        diff(&assembly("ds_read_b32 v1, v0 offset:2000\nds_read_b32 v0, v0 offset:2008"), &paired)
            .totals
            .lost,
        1
    );
}

#[rstest]
fn a_pattern_for_an_offset_is_named_if_its_space_is_wanted(
    #[values("ds_read_b32 v0, v1 offset:{{[0-9]+}}", "s_load_dword s0, s[0:1], 0x{{.*}}")] pattern: &str,
) {
    let text = format!("; CHECK-LABEL: f:\n; CHECK: {pattern}");
    let named = |options| Report::from_checks(&text, &["CHECK"], &options).unwrap().skipped.len();
    assert_eq!([named(private()), named(everywhere("fiji"))], [0, 1]);
}
