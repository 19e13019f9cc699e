//! How the command behaves in a terminal and in a pipeline.

use std::process::Stdio;

use rstest::rstest;

use crate::run::{self, bitdag, command, piped};

const ESCAPE: char = '\x1B';

#[test]
fn colour_needs_a_terminal_or_force_and_obeys_no_color() {
    let is_coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        run::run(command(&["compare", "sample.ll"]).envs(variables)).out.contains(ESCAPE)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[rstest]
fn a_name_cannot_drive_the_terminal(#[values("fold", "compare", "dump")] name: &str) {
    let ir = "define <33 x i32> @\"a\\1B[2J\\0Ab\"(<33 x i32> %v) { ret <33 x i32> %v }";
    assert!(!piped(ir, &[name, "-"]).exits(0).prints("@\"a\\1B[2J\\0Ab\"").out.contains(ESCAPE));
}

#[rstest]
#[case(&["fold", "sample.ll"], 0)]
#[case(&["dump", "sample.ll", "--format", "json"], 0)]
#[case(&["completions", "bash"], 0)]
#[case(&["diff", "sample.ll", "sample.s"], 1)]
fn a_closed_pipe_ends_quietly_with_the_usual_status(#[case] args: &[&str], #[case] code: i32) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(run::run(command(args).stdout(writer)).exits(code).err, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    run::run(command(&["fold", "sample.ll"]).stdout(Stdio::from(full))).refuses("cannot write the output");
}

#[test]
fn every_command_has_help_with_an_example() {
    for name in commands() {
        bitdag(&[&name, "--help"]).exits(0).prints("Example");
    }
}

#[rstest]
fn completions_know_the_flags(#[values("bash", "zsh", "fish")] shell: &str) {
    bitdag(&["completions", shell]).exits(0).prints("sret-fact");
}

/// The commands that `--help` lists.
pub fn commands() -> Vec<String> {
    let help = bitdag(&["--help"]).exits(0).out;
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> =
        list.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(names.contains(&"fold"), "{help}");
    names.into_iter().map(str::to_owned).collect()
}

#[rstest]
#[case::cpu("define void @f() \"target-cpu\"=\"\\1B[31m\" { ret void }")]
#[case::triple("target triple = \"\\1B[31m\"")]
#[case::name("define void @f() {\nbr label %\"\\1B[31m\"\n}")]
fn an_error_quotes_control_characters_as_text(#[case] text: &str) {
    crate::run::piped(text, &["fold", "-"]).refuses("\\1B[31m");
}
