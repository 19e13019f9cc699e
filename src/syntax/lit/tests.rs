use rstest::rstest;

use super::*;

/// Each run as `line flags [prefixes]…`, with `<program` if it does not read the test.
fn summary(text: &str) -> String {
    let runs = llc_runs(text).unwrap().into_iter().map(|run| {
        let flags = run
            .flags
            .0
            .iter()
            .filter(|(name, _)| name != "o")
            .map(|(name, value)| format!(" {name}={value}"));
        let checks = run.checks.iter().map(|prefixes| format!(" [{}]", prefixes.join(",")));
        let fed = run.fed_by.iter().map(|program| format!(" <{program}"));
        format!(
            "{}{}{}",
            run.line,
            if run.must_fail { " not" } else { "" },
            flags.chain(fed).chain(checks).collect::<String>()
        )
    });
    runs.collect::<Vec<_>>().join("; ")
}

#[rstest]
#[case::default_prefix("; RUN: llc -mcpu=a < %s | FileCheck %s", "1 mcpu=a [CHECK]")]
#[case::spellings(
    "# RUN: llc --mcpu a -O0 -mattr=\"+b,-c\" %s -o -|FileCheck --check-prefix A -check-prefixes=B,C %s",
    "1 mcpu=a O=0 mattr=+b,-c [A,B,C]"
)]
#[case::continued("\n; RUN: llc \\\n; a remark\n; RUN:  -mcpu=a<%s", "2 mcpu=a")]
#[case::continued_within_a_word(
    "; RUN: llc -mcpu=gfx\\\n; RUN:900 -mattr=+a,\\\n; RUN:+b %s",
    "1 mcpu=gfx900 mattr=+a,+b"
)]
#[case::continued_past_another_keyword("; RUN: llc \\\n; REQUIRES: asserts\n; RUN: -O0 %s", "1 O=0")]
#[case::windows("; RUN: llc \\ \r\n; RUN: -mcpu=a %s\r\n", "1 mcpu=a")]
#[case::temporary(
    "; RUN: llc %s -o %t.s\n; RUN: FileCheck -check-prefix=A %s < %t.s\n; RUN: FileCheck --input-file=%t.s %s",
    "1 [A] [CHECK]"
)]
#[case::overwritten(
    "; RUN: llc -O1 %s > %t; llc -O2 %s > %t 2>&1 && cat %t | FileCheck %s",
    "1 O=1; 1 O=2 [CHECK]"
)]
#[case::tee(
    "; RUN: llc < %s 2> %t.err | tee %t | FileCheck %s\n; RUN: FileCheck -check-prefix=B %s < %t",
    "1 [CHECK] [B]"
)]
#[case::bitcode("; RUN: llvm-as %s -o %t.bc\n; RUN: llc %t.bc", "2")]
#[case::rewritten("; RUN: sed 's/a|b/c/' %s | llc | FileCheck %s", "1 <sed [CHECK]")]
#[case::optimised("; RUN: opt %s -o %t.bc\n; RUN: llc < %t.bc", "2 <opt")]
#[case::another_file("; RUN: llc %S/Inputs/a.ll", "1 <another file")]
#[case::failing("; RUN: not --crash llc < %s", "1 not")]
#[case::no_llc("; RUN: opt -S %s | FileCheck %s\n; XUN: llc < %s", "")]
#[case::ended("; END.\n; RUN: llc < %s", "")]
#[case::defined(
    "; DEFINE: %{cpu} = a\n; DEFINE: %{run} = llc \\\n; DEFINE: -mcpu=%{cpu} < %s\n; RUN: %{run}\n\
    ; REDEFINE: %{cpu} = b\n; RUN: %{run}",
    "4 mcpu=a; 6 mcpu=b"
)]
#[case::conditional(
    "; RUN: %if asserts %{ llc -O1 %s %} %else %{ llc -O2 %s %}\n; RUN: llc %if !x %{-O1%} %else %{-O3%} %s",
    "1 O=1; 2 O=3"
)]
fn is_read_as_lit_reads_it(#[case] text: &str, #[case] runs: &str) {
    assert_eq!(summary(text), runs);
}

#[rstest]
#[case::unfinished("\n; RUN: llc \\\n", "no `RUN:` line continues it")]
#[case::open_quote("\n; RUN: llc 'a", "a quote is not closed")]
#[case::no_name("\n; DEFINE: a = b\n; RUN: true", "expected `DEFINE: %{name} = value`")]
fn a_broken_line_is_refused_at_its_place(#[case] text: &str, #[case] message: &str) {
    let error = llc_runs(text).unwrap_err();
    assert!(error.line() == Some(2) && error.message().contains(message), "{error}");
}

#[test]
fn definitions_that_double_meet_the_limit() {
    let doubling: String =
        (0..60).map(|n| format!("; DEFINE: %{{d{}}} = %{{d{n}}} %{{d{n}}}\n", n + 1)).collect();
    let error = llc_runs(&format!("{doubling}; RUN: %{{d60}}")).unwrap_err();
    assert!(error.message().contains("limit of 65536 bytes"), "{error}");
}
