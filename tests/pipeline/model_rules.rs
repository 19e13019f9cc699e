//! Rules of the selector, against the answers of real LLVM that are recorded in `rules/`.

use bitdag::{Llvm, Options, Passes, Sampling, Space};
use rstest::rstest;

use crate::read;

pub fn settings(llvm: Llvm, cpu: &str) -> Options {
    let mut options = Options::released(llvm);
    options.cpu = cpu.parse().unwrap();
    options
}

/// One function of a file in `rules/`, and what one LLVM selects for it on one CPU.
pub struct Record {
    pub text: String,
    pub options: Options,
    pub accesses: Vec<String>,
}

pub fn records(file: &str) -> Vec<Record> {
    let text = read(&format!("tests/pipeline/rules/{file}.ll"));
    let (prelude, functions) = text.split_once("\n\n").unwrap();
    let mut records = Vec::new();
    for function in functions.split("\n\n") {
        for line in function.lines().filter_map(|line| line.strip_prefix("; LLVM ")) {
            let (target, accesses) = line.split_once(':').unwrap();
            let (llvm, cpu) = target.split_once(' ').unwrap();
            let mut options = settings(llvm.parse().unwrap(), cpu);
            options.passes = (file == "whole-llc").then(|| Passes::new(|text, _| Ok(text.to_owned())));
            records.push(Record {
                text: format!("{prelude}\n{function}"),
                options,
                accesses: accesses.split_whitespace().map(str::to_owned).collect(),
            });
        }
    }
    assert!(records.len() > 2, "{file} has too few records");
    records
}

#[rstest]
fn the_model_gives_llvms_accesses(
    #[values("scalar-bases", "partial-loads", "intrinsics", "atomics", "whole-llc", "llvm-24")] file: &str,
) {
    for Record { text, options, accesses } in records(file) {
        let report = bitdag::fold(&text, &options).unwrap();
        let spelled = report.functions[0].accesses.iter().map(|access| {
            let json = serde_json::to_value(access).unwrap();
            format!("{}:{}:{}@{}", json["space"], json["form"], access.bytes, access.imm).replace('"', "")
        });
        let mut predicted: Vec<_> = spelled.collect();
        predicted.sort();
        assert_eq!(predicted, accesses, "LLVM {} on {}:\n{text}", options.llvm, options.cpu);
    }
}

#[rstest]
fn the_rules_keep_the_meaning(
    #[values("scalar-bases", "partial-loads", "intrinsics", "atomics", "whole-llc")] file: &str,
) {
    for Record { text, options, .. } in records(file) {
        let verification = bitdag::verify(&text, &options, Sampling::default(), None).unwrap();
        assert!(verification.functions[0].counterexample.is_none(), "{verification}\n{text}");
    }
}

#[rstest]
#[case("masked.store", "call void @llvm.masked.store(<2 x i32> %v, ptr addrspace(5) %p, <2 x i1> %m)")]
#[case("masked.load", "call <2 x i32> @llvm.masked.load(ptr addrspace(5) %p, <2 x i1> %m, <2 x i32> %v)")]
#[case("masked.gather", "call <2 x i32> @llvm.masked.gather(<2 x ptr> %each, <2 x i1> %m, <2 x i32> %v)")]
#[case("masked.scatter", "call void @llvm.masked.scatter(<2 x i32> %v, <2 x ptr> %each, <2 x i1> %m)")]
#[case("masked.expandload", "call <2 x i32> @llvm.masked.expandload(ptr null, <2 x i1> %m, <2 x i32> %v)")]
#[case("masked.compressstore", "call void @llvm.masked.compressstore(<2 x i32> %v, ptr null, <2 x i1> %m)")]
#[case("vp.load", "call <2 x i32> @llvm.vp.load(ptr addrspace(5) %p, <2 x i1> %m, i32 2)")]
fn a_masked_access_is_named(#[case] name: &str, #[case] call: &str) {
    let text = format!(
        "define void @f(ptr addrspace(5) %p, <2 x ptr> %each, <2 x i32> %v, <2 x i1> %m) {{
           br label %next
         next:
           {call}
           ret void
         }}"
    );
    let report = bitdag::fold(&text, &settings(Llvm::V22, "gfx900")).unwrap();
    assert!(report.functions.is_empty() && report.skipped[0].why.contains(name), "{report:?}");
}

/// The sizes are those past which `llc` says that local memory exceeds its limit.
#[rstest]
#[case("tahiti", 32_768)]
#[case("gfx942", 65_536)]
#[case("gfx950", 163_840)]
#[case("gfx1250", 327_680)]
fn a_run_is_valid_up_to_the_end_of_lds(#[case] cpu: &str, #[case] bytes: u32) {
    let is_reached = |address: u32| {
        let text = format!(
            "define void @f() {{
               store i32 1, ptr addrspace(3) inttoptr (i32 {address} to ptr addrspace(3))
               ret void
             }}"
        );
        let verification =
            bitdag::verify(&text, &settings(Llvm::V22, cpu), Sampling::default(), None).unwrap();
        verification.functions[0].unreached.is_empty()
    };
    assert!(is_reached(bytes - 4) && !is_reached(bytes));
}

#[test]
fn the_data_layout_names_address_spaces() {
    let fold = |name: &str| {
        let text = format!(
            r#"target datalayout = "p1(global):64:64-p3(shared):32:32"
               define void @f(ptr addrspace("{name}") %p) {{
                 store i32 1, ptr addrspace("{name}") %p
                 ret void
               }}"#
        );
        bitdag::fold(&text, &settings(Llvm::V22, "gfx900")).map(|it| it.functions[0].accesses[0].space)
    };
    for (name, space) in [("global", Space::Global), ("shared", Space::Local), ("A", Space::Private)] {
        assert_eq!(fold(name).unwrap(), space);
    }
    assert!(fold("other").unwrap_err().message().contains(r#"names no address space "other""#));
}
