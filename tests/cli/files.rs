//! Files as people have them.

use rstest::rstest;

use crate::run::{self, SAMPLE, bitdag, command, folder, piped, within};

#[rstest]
#[case::byte_order_mark(format!("\u{FEFF}{SAMPLE}").into())]
#[case::crlf(SAMPLE.replace('\n', "\r\n").into())]
#[case::lone_carriage_returns(SAMPLE.replace('\n', "\r").into())]
#[case::tabs(SAMPLE.replace("  ", "\t").into())]
#[case::no_final_newline(SAMPLE.trim_end().into())]
#[case::latin_1_comment([b"; caf\xE9 ", SAMPLE.as_bytes()].concat())]
#[case::utf_16(format!("\u{FEFF}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect())]
fn give_the_clean_result(#[case] bytes: Vec<u8>) {
    let args = ["compare", "-", "--verbose"];
    assert_eq!(piped(bytes, &args).exits(0).out, piped(SAMPLE, &args).out);
}

#[test]
fn a_folder_is_searched_deeply_in_sorted_order() {
    // The largest file is read first, and keeps its place in the report.
    let largest = format!("{SAMPLE}\n; longer\n");
    let root =
        folder(&[("b.ll", &largest), ("a dir/é z.ll", SAMPLE), ("a dir/y.mir", "?"), ("c.ll/d.json", "?")]);
    let report = within(&root, &["fold", ".", "--format", "json"]).exits(0).json();
    let mut files: Vec<_> = report["functions"].as_array().unwrap().iter().map(|it| &it["file"]).collect();
    files.dedup();
    assert_eq!(files, ["./a dir/é z.ll", "./b.ll"]);
}

#[rstest]
fn one_bad_file_loses_no_other(#[values("fold", "compare")] name: &str) {
    let root = folder(&[("a.ll", "define void @f() {\n  ret i32 %nothing\n}\n"), ("b.ll", SAMPLE)]);
    within(&root, &[name, "."])
        .exits(2)
        .complains("error: ./a.ll:2:")
        .complains("ret i32 %nothing")
        .prints("@demoted");
}

#[test]
fn what_cannot_be_read_is_named() {
    piped(b"BC\xC0\xDE\x35\x14", &["fold", "-"]).refuses("llvm-dis");
    piped("target triple = \"x86_64-linux\"", &["fold", "-"]).refuses("x86_64-linux");
    bitdag(&["fold", "absent.ll"]).refuses("absent.ll: cannot read it: ");
    bitdag(&["dump", "."]).refuses(".: cannot read it: ");
    within(&folder(&[("notes.txt", "")]), &["fold", "."]).refuses("the folder holds no .ll file");
}

#[test]
fn a_file_of_megabytes_is_read_to_its_last_byte() {
    let text = format!(";{}\n{}", "x".repeat(3 << 20), SAMPLE.trim_end());
    within(&folder(&[("a.ll", &text)]), &["fold", "a.ll"]).exits(0).prints("33 of 35 folded in 4 functions");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let root = folder(&[]);
    std::fs::File::create(root.path().join("huge.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
    within(&root, &["fold", "huge.ll"]).refuses("huge.ll: the file is larger than the limit of 1024 MiB");
}

#[rstest]
fn the_number_of_threads_changes_nothing(#[values("text", "json", "html")] format: &str) {
    let broken: String = (0..40).map(|n| format!("define void @f{n}() {{\n  bogus{n}\n}}\n")).collect();
    let root = folder(&[("a.ll", SAMPLE), ("b.ll", &broken), ("c.ll", SAMPLE), ("d.ll", "?")]);
    let [one, many] = ["1", "8"].map(|threads| {
        run::run(
            command(&["compare", ".", "--format", format])
                .current_dir(&root)
                .env("RAYON_NUM_THREADS", threads),
        )
    });
    assert_eq!((&one.out, &one.err), (&many.out, &many.err));
    many.exits(2).complains("bogus0");
}

#[cfg(unix)]
#[test]
fn a_fifo_in_a_folder_is_named_and_not_waited_for() {
    let root = folder(&[("a.ll", SAMPLE)]);
    run::run(std::process::Command::new("mkfifo").arg(root.path().join("b.ll"))).exits(0);
    within(&root, &["fold", "."])
        .exits(2)
        .prints("a.ll @demoted")
        .complains("b.ll: cannot read it: it is not a regular file");
}

#[rstest]
fn each_reader_takes_a_file_as_it_is_saved(
    #[values(
        ("tests/data/logs/guarded.log", "facts"),
        ("tests/data/logs/guarded.log", "verify"),
        ("tests/data/logs/guarded.log", "explain -mcpu=gfx900"),
        ("docs/examples/old/returns.ll", "fold --no-passes")
    )]
    (path, command): (&str, &str),
    #[values(
        |text: &str| text.replace('\n', "\r").into_bytes(),
        |text: &str| text.replace('\n', " \r\n").into_bytes(),
        |text: &str| format!("\u{FEFF}{}", text.trim_end()).into_bytes(),
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    )]
    saved: fn(&str) -> Vec<u8>,
) {
    let text = std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let args: Vec<_> = command.split(' ').chain(["-"]).collect();
    let clean = piped(&text, &args).out;
    assert!(!clean.is_empty() && piped(saved(&text), &args).out == clean, "{clean}");
}
