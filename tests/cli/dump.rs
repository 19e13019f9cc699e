use bitdag::report::Dump;
use rstest::rstest;

use crate::run::{bitdag, piped};

#[rstest]
#[case(&["--sret", "opaque"], "AssertZext", "i17", 1)]
#[case(&["--sret", "live-out"], "AssertZext", "i17", 2)]
#[case(&["--sret-fact", "sext:20"], "AssertSext", "i20", 2)]
fn the_built_graph_shows_the_assertions(
    #[case] flags: &[&str],
    #[case] op: &str,
    #[case] from: &str,
    #[case] count: usize,
) {
    let args = [&["dump", "sample.ll", "--function", "demoted", "--stage", "built"], flags].concat();
    let text = bitdag(&args).exits(0).out;
    let lines = text.lines().filter(|line| line.contains(&format!(": i32 = {op} t")));
    assert_eq!(
        lines.filter(|line| line.contains(&format!(", ValueType:ch:{from} "))).count(),
        count,
        "{text}"
    );

    let json = bitdag(&[&args[..], &["--format", "json"]].concat()).json();
    let nodes = json["functions"][0]["blocks"][0]["nodes"].as_array().unwrap();
    assert_eq!(nodes.iter().filter(|node| node["op"] == op && node["from"] == from).count(), count);
}

#[test]
fn text_is_in_llvm_s_syntax_with_facts_in_comments() {
    bitdag(&["dump", "sample.ll", "--function", "@explicit"])
        .exits(0)
        .prints("= CopyFromReg t0, Register:i32 %")
        .prints(", Constant:i32<12> ")
        .prints("; 000000000000000????????????????? 15\n")
        .prints("; line 10: store 4 bytes, private, ir, mubuf offset:12 (base-non-negative)\n");
}

#[test]
fn dot_has_a_cluster_for_each_block() {
    let dot =
        bitdag(&["dump", "sample.ll", "--format", "dot"]).exits(0).prints("[color=blue, style=dashed]").out;
    assert!(dot.starts_with("digraph"));
    assert_eq!(dot.matches("subgraph cluster_").count(), 4);
}

#[test]
fn a_wrong_function_name_gets_the_nearest() {
    bitdag(&["dump", "sample.ll", "--function", "demote"])
        .refuses("no function @demote is defined; the nearest is @demoted");
}

#[rstest]
fn saved_json_prints_as_the_text_does(#[values("built", "legal", "selected")] stage: &str) {
    let dump = |format| bitdag(&["dump", "nodes.ll", "--stage", stage, "--format", format]).exits(0).out;
    assert_eq!(Dump::from_json(&dump("json")).unwrap().to_string(), dump("text"));
}

#[rstest]
fn facts_reads_a_dump_back_and_finds_the_same(
    #[values("built", "selected")] stage: &str,
    #[values("text", "json")] format: &str,
) {
    let dump = |format| bitdag(&["dump", "nodes.ll", "--stage", stage, "--format", format]).exits(0).out;
    let found = piped(dump(format), &["facts", "-"]).exits(0).out;
    let mut found = found.lines();
    let functions = Dump::from_json(&dump("json")).unwrap().functions;
    let nodes = functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.nodes);
    for node in nodes.filter(|node| !matches!(&*node.op, "Constant" | "undef" | "poison")) {
        let Some((known, sign_bits)) = node.known.as_ref().zip(node.sign_bits) else { continue };
        let line = format!("t{} {known} {sign_bits}", node.id);
        assert!(found.any(|other| other == line), "no `{line}`");
    }
}

/// `dump-1.json` was saved by the first release. It must never be rewritten.
#[test]
fn the_first_format_stays_readable() {
    let dump = Dump::from_json(include_str!("fixtures/dump-1.json")).unwrap();
    assert!(dump.to_string().contains(", ValueType:ch:i17"));
    assert_eq!(dump.functions[0].blocks[0].accesses[0].access.imm, 12);
}
