//! The guide shows what its commands really print.

use std::path::Path;

use crate::run::{command, run};

#[test]
fn every_transcript_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let transcripts: Vec<_> = include_str!("../../docs/guide.md").split("```console\n$ ").skip(1).collect();
    assert!(transcripts.len() > 5);
    for transcript in transcripts {
        let (line, shown) = transcript.split("```").next().unwrap().split_once('\n').unwrap();
        let printed = match line.split(' ').collect::<Vec<_>>()[..] {
            ["cat", file] => std::fs::read_to_string(root.join(file)).unwrap(),
            ["bitdag", ref args @ ..] => run(command(args).current_dir(root)).out,
            _ => panic!("the guide runs `{line}`"),
        };
        assert!(shown == printed, "`{line}` now prints:\n{printed}");
    }
}
