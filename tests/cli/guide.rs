//! The guide shows what its commands really print.

use std::path::Path;
use std::process::Command;

use crate::run::{Run, folder, run};

const GUIDE: &str = include_str!("../../docs/guide.md");
/// From this heading on, the commands need clang and llc.
const WITH_LLVM: &str = "## Your own HIP or OpenCL program";

fn shell(line: &str, folder: &Path) -> Run {
    let bitdag = Path::new(env!("CARGO_BIN_EXE_bitdag")).parent().unwrap();
    let path = format!("{}:{}", bitdag.display(), std::env::var("PATH").unwrap());
    run(Command::new("sh")
        .args(["-c", line])
        .current_dir(folder)
        .env("PATH", path)
        .env_remove("CLICOLOR_FORCE"))
}

fn check_transcripts(text: &str, folder: &Path) -> usize {
    let blocks = text.split("```console\n$ ").skip(1).map(|rest| rest.split("```").next().unwrap());
    let transcripts = blocks.flat_map(|block| block.split("\n$ ")).map(|transcript| {
        let (line, shown) = transcript.split_once('\n').unwrap_or((transcript, ""));
        let Run { out, err, .. } = shell(line, folder);
        assert!(shown.trim_end() == format!("{out}{err}").trim_end(), "`{line}` now prints:\n{out}{err}");
    });
    transcripts.count()
}

#[test]
fn every_transcript_is_current() {
    let without_llvm = GUIDE.split_once(WITH_LLVM).unwrap().0;
    assert!(check_transcripts(without_llvm, Path::new(env!("CARGO_MANIFEST_DIR"))) > 5);
}

#[test]
fn the_walk_through_a_log_is_current() {
    assert!(check_transcripts(include_str!("../../docs/logs.md"), Path::new(env!("CARGO_MANIFEST_DIR"))) > 2);
}

#[test]
#[ignore = "needs clang-22, llvm-22 and z3; CI runs it"]
fn the_walks_through_programs_are_current() {
    let (root, examples) = (folder(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/examples"));
    for name in ["rays.hip", "digest.cl", "gains.sh"] {
        std::fs::copy(examples.join(name), root.path().join(name)).unwrap();
    }
    assert!(check_transcripts(GUIDE.split_once(WITH_LLVM).unwrap().1, root.path()) > 2);
}

#[test]
#[ignore = "needs git; CI runs it"]
fn the_git_setting_gates_a_commit() {
    let setting = GUIDE.lines().find(|line| line.starts_with("git config difftool")).unwrap();
    let review = GUIDE.lines().find(|line| line.starts_with("git difftool")).unwrap();
    let root = folder(&[
        ("old", include_str!("../../docs/examples/old/returns.ll")),
        ("new", include_str!("../../docs/examples/new/returns.ll")),
    ]);
    let commit = |change: &str| {
        let git = "git -c user.name=a -c user.email=a@example.org";
        shell(&format!("{change} && git add llvm && {git} commit -qm a"), root.path()).exits(0);
    };
    commit(&format!("git init -q && {setting} && mkdir llvm && cp old 'llvm/a b.ll'"));
    commit(
        "cp new 'llvm/a b.ll' && echo > llvm/patch.cpp && echo '; RUN: llc -mtriple=x86_64 < %s' > llvm/x86.ll",
    );
    shell(review, root.path()).exits(0).prints("./llvm/a b.ll\n  RUN line 1").prints("it is for x86_64");
    commit("cp old 'llvm/a b.ll'");
    assert_ne!(shell(review, root.path()).prints("instructions 5 -> 6 (+1)").code, 0);
    commit("echo changed > llvm/patch.cpp");
    shell(review, root.path()).exits(0).complains("nothing was compared");
}
