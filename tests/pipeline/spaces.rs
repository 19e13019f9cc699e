//! Memory other than private.

use bitdag::report::explanation::LossKind;
use bitdag::report::verification::ViolationKind;
use bitdag::{Options, Sampling, Space, Stage};
use rstest::rstest;

use crate::read;

fn everywhere(cpu: &str) -> Options {
    let mut options = crate::options(cpu, "opaque", 2);
    options.spaces = Space::ALL.to_vec();
    options
}

fn rules() -> String {
    read("corpus/spaces/rules.ll")
}

#[test]
fn the_model_gives_llvms_accesses() {
    let (records, mut wrong) = (read("corpus/records/spaces.txt"), Vec::new());
    for line in records.lines().skip(1) {
        let words: Vec<_> = line.split(' ').collect();
        let report = bitdag::fold(&rules(), &everywhere(words[0])).unwrap();
        assert_eq!(report.function(words[1]).unwrap().notes, [""; 0], "{line}");
        let accesses = report.function(words[1]).unwrap().accesses.iter().map(|access| {
            let json = serde_json::to_value(access).unwrap();
            format!("{}:{}:{}@{}", json["space"], json["form"], access.bytes, access.imm).replace('"', "")
        });
        let mut predicted: Vec<_> = accesses.collect();
        predicted.sort();
        wrong.extend((predicted != words[2..]).then(|| format!("{line}\n  predicted {predicted:?}")));
    }
    assert!(records.lines().count() > 100 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[rstest]
fn a_space_has_one_answer_whichever_others_are_chosen(
    #[files("corpus/[fs]*/*.ll")] path: std::path::PathBuf,
    #[values("fiji", "gfx1100")] cpu: &str,
) {
    let text = std::fs::read_to_string(path).unwrap();
    let accesses = |chosen: &[Space], wanted: Space| {
        let mut options = everywhere(cpu);
        options.spaces = chosen.to_vec();
        let all = bitdag::fold(&text, &options).unwrap().functions.into_iter().flat_map(|it| it.accesses);
        let kept = all.filter(|it| it.space == wanted);
        kept.map(|it| (it.line, it.kind, it.bytes, it.imm)).collect::<Vec<_>>()
    };
    for &space in Space::ALL {
        assert_eq!(accesses(&[space], space), accesses(Space::ALL, space), "{space:?}");
    }
}

#[rstest]
#[case("tahiti", "lds_unknown_base", LossKind::Argument, "CopyFromReg")]
#[case("tahiti", "lds_from_the_end", LossKind::NegatedBase, "i32 = sub")]
#[case("gfx900", "flat_may_leave", LossKind::NotInBounds, "ptradd")]
#[case("gfx900", "global_index_may_wrap", LossKind::NoWrapFlag, "i32 = add")]
#[case("gfx900", "constant_32_bit_may_wrap", LossKind::NoWrapFlag, "i32 = add")]
#[case("gfx900", "global_wide_offset", LossKind::WideOffset, "i64 = shl")]
#[case("gfx900", "constant_after_divergent_branch", LossKind::Divergent, "CopyFromReg")]
fn explain_names_the_node(#[case] cpu: &str, #[case] name: &str, #[case] kind: LossKind, #[case] node: &str) {
    let explanation = bitdag::explain(&rules(), &everywhere(cpu), Some(name)).unwrap();
    let group = &explanation.functions[0].groups[0];
    let lost = group.lost.as_ref().or(group.not_scalar.as_ref()).unwrap();
    assert!(lost.kind == kind && lost.node.text.contains(node), "{explanation}");
}

#[rstest]
#[case("tahiti", "lds_unknown_base", ViolationKind::DroppedAccess)]
#[case("gfx900", "flat_may_leave", ViolationKind::WrongAperture)]
#[case("gfx900", "constant_32_bit_may_wrap", ViolationKind::WrongAddress)]
#[case("gfx1250", "buffer_split_offset", ViolationKind::WrongAddress)]
fn verify_catches_a_fold_without_its_check(
    #[case] cpu: &str,
    #[case] name: &str,
    #[case] kind: ViolationKind,
) {
    let mut options = everywhere(cpu);
    assert!(bitdag::verify(&rules(), &options, Sampling::default(), Some(name)).unwrap().passed());
    options.sign_check = false;
    let found = bitdag::verify(&rules(), &options, Sampling::default(), Some(name)).unwrap();
    assert_eq!(found.functions[0].counterexample.as_ref().map(|it| it.kind), Some(kind));
}

/// LLVM 22 gives gfx1250 a zero-extended offset, which that hardware sign-extends, and splits the offset of
/// a divergent `s.buffer.load` that may wrap. LLVM 24 does neither.
#[rstest]
#[case("tahiti", &[])]
#[case("fiji", &[])]
#[case("gfx900", &[])]
#[case("gfx1200", &[])]
#[case("gfx1250", &["global_scalar_base", "scalar_buffer_by_lane"])]
#[ignore = "slow without optimisation; CI runs it"]
fn verify_faults_only_what_llvm_gets_wrong(#[case] cpu: &str, #[case] wrong: &[&str]) {
    let functions = bitdag::verify(&rules(), &everywhere(cpu), Sampling::default(), None).unwrap().functions;
    let faulted: Vec<_> =
        functions.iter().filter(|it| it.counterexample.is_some()).map(|it| &it.name).collect();
    assert_eq!(faulted, wrong);
}

#[rstest]
#[case(
    "call void @llvm.amdgcn.raw.buffer.store.format.f32(float 0.0, <4 x i32> poison, i32 0, i32 0, i32 0)",
    "left out: 1 in all"
)]
#[case("store i32 0, ptr addrspace(7) null", "fat pointer")]
#[case("store i32 0, ptr addrspace(2) null", "only atomic operations on GDS")]
fn what_has_no_answer_has_a_note(#[case] body: &str, #[case] note: &str) {
    let report =
        bitdag::fold(&format!("define void @f() {{\n{body}\nret void\n}}"), &everywhere("fiji")).unwrap();
    assert!(report.functions[0].notes[0].contains(note), "{report}");
}

#[rstest]
fn a_dump_is_read_back(#[values(Stage::Built, Stage::Selected)] stage: Stage) {
    let dump = bitdag::dump(&rules(), &everywhere("gfx900"), stage, None).unwrap();
    let [text, json] = [dump.to_string(), serde_json::to_string(&dump).unwrap()];
    let [text, json] =
        [text, json].map(|it| bitdag::facts::analyse(&it, &Options::default()).unwrap().to_string());
    assert!(text.lines().count() > 50 && json.lines().count() >= text.lines().count());
}

/// The sizes and immediates are llc-22's.
#[rstest]
#[case("amdgcn", "generic-hsa", &[(8, 0), (4, 0)])]
#[case("amdgcn-amd-amdhsa", "generic", &[(8, 16), (4, 24)])]
#[case("amdgcn-amd-amdhsa", "kaveri", &[(12, 16)])]
fn the_triple_gives_a_generic_processor_its_generation(
    #[case] triple: &str,
    #[case] cpu: &str,
    #[case] expected: &[(u32, i64)],
) {
    let text = format!(
        "target triple = \"{triple}\"
        define <3 x i32> @f(ptr addrspace(3) %p) {{
          %q = getelementptr i8, ptr addrspace(3) %p, i32 16
          %v = load <3 x i32>, ptr addrspace(3) %q, align 16
          ret <3 x i32> %v
        }}"
    );
    let report = bitdag::fold(&text, &everywhere(cpu)).unwrap();
    let mut found: Vec<_> = report.functions[0].accesses.iter().map(|it| (it.bytes, it.imm)).collect();
    found.sort_by_key(|&(bytes, _)| std::cmp::Reverse(bytes));
    assert_eq!(found, expected);
}
