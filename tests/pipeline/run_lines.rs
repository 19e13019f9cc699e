//! A lit test is answered under its own `RUN` lines.

use bitdag::report::Report;
use bitdag::{Form, Options};
use rstest::rstest;

const CODE: &str = "define <33 x i32> @f() { ret <33 x i32> zeroinitializer }";

fn fold(lines: &[&str], mut options: Options) -> Report {
    options.run_lines = true;
    let header: String = lines.iter().map(|line| format!("; RUN: {line}\n")).collect();
    bitdag::fold(&(header + CODE), &options).unwrap()
}

/// The counts are those of LLVM 24, but for `-O0`, where live-out facts do not exist.
#[rstest]
#[case("-mtriple=amdgcn", "generic", 32)]
#[case("-mtriple=amdgcn-amd-amdhsa", "generic-hsa", 32)]
#[case("-march=amdgcn -mcpu=tonga -O0", "tonga", 0)]
#[case("-mtriple=amdgpu11.00-amd-amdhsa -global-isel=0", "gfx1100", 8)]
#[case("-mtriple amdgcn -mcpu=fiji -mcpu=gfx900 -mattr=+enable-flat-scratch -mattr=-xnack", "gfx900", 8)]
fn a_line_gives_its_flags(#[case] flags: &str, #[case] cpu: &str, #[case] folded: usize) {
    let function = &fold(&[&format!("llc {flags} < %s")], Options::default()).functions[0];
    assert_eq!((&*function.setting.cpu, function.setting.run, function.folded()), (cpu, Some(1), folded));
}

#[rstest]
fn a_switch_that_cannot_change_an_access_leaves_the_line_answered(
    #[values("-stop-after=amdgpu-isel", "-stop-before=si-fix-sgpr-copies", "-stop-after=greedy,1")] end: &str,
    #[values("-enable-misched=0", "-amdgpu-enable-delay-alu=0", "-combiner-store-merging")] switch: &str,
) {
    assert_eq!(fold(&[&format!("llc -mtriple=amdgcn {end} {switch} %s")], Options::default()).skipped, []);
}

/// The forms are those of `llc-22 -start-before=amdgpu-isel`.
#[rstest]
#[case("", "!amdgpu.noclobber", Form::Smem)]
#[case("-amdgpu-scalarize-global-loads", "!amdgpu.noclobber", Form::Smem)]
#[case("-amdgpu-scalarize-global-loads=false", "!amdgpu.noclobber", Form::GlobalSaddr)]
#[case("--amdgpu-scalarize-global-loads=0", "!amdgpu.noclobber", Form::GlobalSaddr)]
#[case("-amdgpu-scalarize-global-loads=false", "!invariant.load", Form::Smem)]
fn a_line_can_keep_global_loads_in_vector_memory(
    #[case] switch: &str,
    #[case] mark: &str,
    #[case] form: Form,
) {
    let text = format!(
        "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 {switch} < %s
        define amdgpu_ps float @f(ptr addrspace(1) inreg %p) {{
          %v = load float, ptr addrspace(1) %p, {mark} !{{}}
          ret float %v
        }}"
    );
    let mut options = Options::default();
    options.run_lines = true;
    assert_eq!(bitdag::fold(&text, &options).unwrap().functions[0].accesses[0].form, form);
}

#[test]
fn identical_settings_are_answered_once_and_the_caller_wins() {
    let lines = ["-mcpu=fiji", "-mcpu=gfx900", "-verify-machineinstrs -mcpu=fiji"]
        .map(|it| format!("llc -mtriple=amdgcn {it} %s"));
    let runs = |options| {
        let functions = fold(&lines.each_ref().map(String::as_str), options).functions.into_iter();
        functions.map(|it| (it.setting.run.unwrap(), it.setting.cpu)).collect::<Vec<_>>()
    };
    assert_eq!(runs(Options::default()), [(1, "fiji".into()), (2, "gfx900".into())]);
    assert_eq!(runs(crate::options("tahiti", "opaque", 2)), [(1, "tahiti".into())]);
}

#[rstest]
#[case("llc -global-isel -mtriple=amdgcn < %s", "GlobalISel")]
#[case("llc -mtriple=r600 -mcpu=cypress < %s", "it is for r600")]
#[case("llc < %s", "names no triple")]
#[case("llc -mtriple=amdgcn -mcpu=gfx9999 < %s", "'gfx9999' is unknown")]
#[case("not llc -mtriple=amdgcn < %s", "meant to fail")]
#[case("llc -mtriple=amdgcn -run-pass=none < %s", "only some")]
#[case("llc -mtriple=amdgcn -start-after=sink < %s", "only some")]
#[case("llc -mtriple=amdgcn -stop-before=amdgpu-isel < %s", "only some")]
#[case("llc -mtriple=amdgcn -stop-after=codegenprepare < %s", "only some")]
#[case("llc -mtriple=amdgcn -stop-after=si-annotate-control-flow < %s", "only some")]
#[case(
    "llc -mtriple=amdgcn -combiner-store-merging=0 < %s",
    "-combiner-store-merging=0 may bear on selection"
)]
#[case("llc -mtriple=amdgcn -amdgpu-use-divergent-register-indexing < %s", "may bear on selection")]
#[case("llc -mtriple=amdgcn -amdgpu-novel < %s", "-amdgpu-novel may bear on selection")]
#[case("opt -O2 %s | llc -mtriple=amdgcn", "comes from opt")]
#[case("opt -S %s", "no RUN line runs llc")]
fn what_is_not_selected_is_skipped(#[case] line: &str, #[case] why: &str) {
    let report = fold(&[line], Options::default());
    assert!(report.functions.is_empty() && report.skipped[0].why.contains(why), "{report}");
}
