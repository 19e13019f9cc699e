//! The manual shows what its commands really print. Its examples in Rust are doctests.

use std::path::{Path, PathBuf};
use std::process::Command;

use rstest::rstest;

use crate::run::{Run, folder, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const GUIDE: &str = include_str!("../../docs/guide.md");
/// From this heading on, the guide's commands need clang and llc.
const WITH_LLVM: &str = "## Review a patch";

fn shell(line: &str, folder: &Path) -> Run {
    let bitdag = Path::new(env!("CARGO_BIN_EXE_bitdag")).parent().unwrap();
    let path = format!("{}:{}", bitdag.display(), std::env::var("PATH").unwrap());
    run(Command::new("sh")
        .args(["-c", line])
        .current_dir(folder)
        .env("PATH", path)
        .env_remove("CLICOLOR_FORCE"))
}

/// The same with a `bitdag` that finds no llc.
fn shell_without_llvm(line: &str, folder: &Path) -> Run {
    shell(&format!("bitdag() {{ PATH= '{}' \"$@\"; }}; {line}", env!("CARGO_BIN_EXE_bitdag")), folder)
}

fn blocks<'t>(text: &'t str, language: &str) -> Vec<&'t str> {
    text.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// In what is shown, `…` stands for any lines.
fn matches(shown: &str, printed: &str) -> bool {
    let Some((first, rest)) = shown.split_once('…') else { return shown.trim_end() == printed.trim_end() };
    let Some(printed) = printed.strip_prefix(first) else { return false };
    printed.match_indices('\n').any(|(at, _)| matches(rest, &printed[at..])) || rest.trim().is_empty()
}

fn check_transcripts(text: &str, run: impl Fn(&str) -> Run) -> usize {
    let transcripts = blocks(text, "console").into_iter().flat_map(|block| block[2..].split("\n$ "));
    let checked = transcripts.map(|transcript| {
        let (line, shown) = transcript.split_once('\n').unwrap_or((transcript, ""));
        let Run { out, err, .. } = run(line);
        assert!(matches(shown, &format!("{out}{err}")), "`{line}` now prints:\n{out}{err}");
    });
    checked.count()
}

#[rstest]
fn a_page_is_current(
    #[files("*.md")]
    #[files("docs/*.md")]
    page: PathBuf,
) {
    let text = std::fs::read_to_string(page).unwrap();
    check_transcripts(text.split(WITH_LLVM).next().unwrap(), |line| {
        shell_without_llvm(line, Path::new(ROOT))
    });
    // These name files of the reader's own. `--help` ends a command once its other words have been accepted.
    for line in blocks(&text, "sh").into_iter().flat_map(str::lines).filter(|it| it.starts_with("bitdag ")) {
        let command = line.split(['#', '>', '|']).next().unwrap();
        let command = command.replace("<(", "'").replace(')', "'");
        shell_without_llvm(&format!("{command} --help"), Path::new(ROOT)).exits(0);
    }
}

#[rstest]
#[ignore = "needs llvm-22 and z3; CI runs it"]
fn a_page_is_current_with_llvm(#[files("docs/*.md")] page: PathBuf) {
    let text = std::fs::read_to_string(page).unwrap();
    let marked = blocks(&text, "console llvm").into_iter().map(|block| format!("```console\n{block}```\n"));
    check_transcripts(&String::from_iter(marked), |line| shell(line, Path::new(ROOT)));
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
}

#[rstest]
fn a_page_has_no_broken_link(
    #[files("*.md")]
    #[files("docs/*.md")]
    page: PathBuf,
) {
    let text = std::fs::read_to_string(&page).unwrap();
    let prose = String::from_iter(text.split("```").step_by(2));
    let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    for link in links.filter(|it| !it.contains("://")) {
        let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
        assert!(target.exists(), "{link} leads to no file");
        if !wanted.is_empty() {
            let text = std::fs::read_to_string(target).unwrap();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            assert!(headings.any(|it| anchor(it) == wanted), "{link} leads to no heading");
        }
    }
}

#[test]
#[ignore = "needs clang-22, llvm-22 and z3; CI runs it"]
fn the_walks_are_current_with_llvm() {
    let (first, others) = GUIDE.split_once(WITH_LLVM).unwrap();
    assert!(check_transcripts(first, |line| shell(line, Path::new(ROOT))) > 5);
    let examples = folder(&[]);
    shell(&format!("cp -r '{ROOT}/docs/examples/.' ."), examples.path()).exits(0);
    assert!(check_transcripts(others, |line| shell(line, examples.path())) > 5);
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
