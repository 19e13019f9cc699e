//! Reading dumps: real syntax, malformed graphs, and graphs that are huge or heavily shared.

use std::fmt::Write;
use std::process::Command;

use bitdag::known_bits::Analysis;
use bitdag::{Options, Precision, Stage, facts};
use fastrand::Rng;
use rstest::rstest;

const LOG: &str = include_str!("isel.log");
const INPUT: &str = "t1: i8,ch = CopyFromReg t0, Register:i8 %1\n";

fn options(precision: Precision, max_depth: u32) -> Options {
    let mut options = Options::default();
    (options.precision, options.max_depth) = (precision, max_depth);
    options
}

fn facts_of(text: &str, precision: Precision, max_depth: u32) -> String {
    facts::analyse(text, &options(precision, max_depth)).unwrap_or_else(|error| panic!("{error}")).to_string()
}

/// The facts of the last node, without its name.
fn last(text: &str, precision: Precision, max_depth: u32) -> String {
    facts_of(text, precision, max_depth).lines().last().unwrap().split_once(' ').unwrap().1.to_owned()
}

/// The file holds LLVM 22's answers; `.ci/checks/facts.sh` sees that it still does.
#[test]
fn gives_llvms_answers() {
    let answers = facts_of(include_str!("../data/facts/sample.dag"), Precision::Llvm, 6);
    let expected = include_str!("../data/facts/sample.expected");
    assert_eq!(answers.lines().count(), expected.lines().count());
    for (number, (answer, expected)) in (1..).zip(answers.lines().zip(expected.lines())) {
        assert_eq!(answer, expected, "on line {number}");
    }
}

#[rstest]
#[case::clean(LOG.to_owned())]
#[case::crlf(LOG.replace('\n', "\r\n"))]
#[case::tabs(LOG.replace("  ", "\t").replace(", t", ",\tt").replace(" = ", "\t=\t"))]
#[case::no_final_newline(LOG.trim_end().to_owned())]
#[case::fenced(format!("```\n{LOG}```\n"))]
fn reads_a_debug_log(#[case] log: String) {
    let unknown = |width| "?".repeat(width);
    let expected = [
        format!("t2 {} 1", unknown(16)),
        "t9 000000????????00 6".to_owned(),
        "t10 100000????????01 1".to_owned(),
        "t7 00000000???????? 8".to_owned(),
        format!("t3 {:0>32} 15", unknown(17)),
        format!("t4 {} 1", unknown(64)),
        "t5 ???????? 1".to_owned(),
        "t12 ? 1".to_owned(),
        format!("t13 {:0>32} 22", unknown(10)),
        format!("t14 {:0>32} 28", unknown(4)),
        "t17 ???????? 1".to_owned(),
        "0x55d0c8 ???????? 1".to_owned(),
        "0x55d1f0 00000??? 5".to_owned(),
    ];
    assert_eq!(facts_of(&log, Precision::Llvm, 6), expected.join("\n") + "\n");
}

#[rstest]
#[case::cycle("t2: i8 = add t3, t1\nt3: i8 = abs t2", 3, "cycle")]
#[case::cycle_of_one("t2: i8 = frob t2", 2, "cycle")]
#[case::undefined("t2: i8 = add t1, t9", 2, "t9 is not defined")]
#[case::undefined_in_opaque("t2: ch = frob t9", 2, "t9 is not defined")]
#[case::other_graph("\nt2: i8 = abs t1", 3, "t1 is not defined")]
#[case::no_result("t2: i8 = abs t1:2", 2, "t1 has no result 2")]
#[case::chain_operand("t2: i8 = abs t1:1", 2, "values that have bits")]
#[case::twice("t1: i8 = undef", 2, "defined twice")]
#[case::widths("t2: i8 = add t1, Constant:i16<1>", 2, "(i8, i16)")]
#[case::result_width("t2: i16 = add t1, t1", 2, "gives (i16)")]
#[case::narrowing_extension("t2: i4 = zero_extend t1", 2, "no wider than the result")]
#[case::wide_assertion("t2: i8 = AssertZext t1, ValueType:ch:i9", 2, "no wider than its own")]
#[case::arity("t2: i8 = add t1", 2, "two integers")]
#[case::comma("t2: i8 = add t1 t1", 2, "`t1 t1` is not an operand")]
#[case::constant("t2: i8 = add t1, Constant:i8<1.5>", 2, "not an integer")]
#[case::bracket("t2: i8 = add t1, Constant:i8<1", 2, "not closed")]
#[case::ty("t2: int = abs t1", 2, "`int` is not a type")]
#[case::huge_type("t2: i32769 = zero_extend t1", 2, "32768 bits")]
#[case::cut_short("t2: i8", 2, "expected a node")]
#[case::name("x: i8 = abs t1", 2, "a name such as t7")]
#[case::pattern("; function f\n; live-out %1: 01?? 2", 3, "contradicts")]
fn refuses_a_malformed_graph(#[case] text: &str, #[case] line: usize, #[case] cause: &str) {
    let error = facts::analyse(&format!("{INPUT}{text}"), &Options::default()).unwrap_err();
    assert!(error.message().contains(cause) && error.line() == Some(line), "{error}");
}

#[test]
fn refuses_text_without_a_node() {
    assert!(
        facts::analyse("define void @f()", &Options::default()).unwrap_err().message().contains("no node")
    );
}

const JSON: &str = r#"{"schema": 1, "functions": [{"name": "f",
  "live_outs": [{"reg": 1, "known": "00??????", "sign_bits": 2}],
  "blocks": [{"name": "entry", "root": 0, "nodes": [
    {"id": 0, "op": "EntryToken", "types": ["ch"]},
    {"id": 6, "op": "CopyFromReg", "reg": 1, "types": ["i8", "ch"], "operands": [{"node": 0}]},
    {"id": 5, "op": "Constant", "value": "3", "types": ["i8"], "known": "00000011"},
    {"id": 7, "op": "or", "types": ["i8"], "operands": [{"node": 6}, {"node": 5}]}]}]}]}"#;

#[rstest]
#[case(Precision::Llvm, "t6 ???????? 1\nt5 00000011 6\nt7 ??????11 1\n")]
#[case(Precision::Best, "t6 00?????? 2\nt5 00000011 6\nt7 00????11 2\n")]
fn reads_json(#[case] precision: Precision, #[case] expected: &str) {
    assert_eq!(facts_of(JSON, precision, 6), expected);
}

#[rstest]
#[case("00000011", "0000001!", 6, "contradictory")]
#[case("00000011", "011", 6, "has 3 bits")]
#[case("00??????", "01??????", 2, "contradicts")]
#[case("{\"node\": 5}", "{\"node\": 7}", 7, "cycle")]
#[case("{\"node\": 5}", "{\"node\": 8}", 7, "t8 is not defined")]
#[case("\"i8\", \"ch\"", "\"i9\", \"ch\"", 7, "(i9, i8)")]
fn refuses_malformed_json(#[case] old: &str, #[case] new: &str, #[case] line: usize, #[case] cause: &str) {
    let error = facts::analyse(&JSON.replace(old, new), &Options::default()).unwrap_err();
    assert!(error.message().contains(cause) && error.line() == Some(line), "{error}");
}

#[rstest]
fn bitdags_own_dumps_round_trip(
    #[values(Stage::Built, Stage::Legal, Stage::Selected)] stage: Stage,
    #[values(Precision::Llvm, Precision::Best)] precision: Precision,
) {
    let dump = bitdag::dump(include_str!("round_trip.ll"), &options(precision, 6), stage, None).unwrap();
    let nodes = dump.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.nodes);
    let stated = |is_shown: fn(&str) -> bool| -> String {
        let shown = nodes.clone().filter(|node| is_shown(&node.op));
        shown
            .filter_map(|node| Some(format!("t{} {} {}\n", node.id, node.known.as_ref()?, node.sign_bits?)))
            .collect()
    };
    assert!(stated(|_| true).lines().count() > 30);
    assert_eq!(facts_of(&serde_json::to_string(&dump).unwrap(), precision, 6), stated(|_| true));
    // The text has constants inside their users.
    let has_line = |op: &str| !matches!(op, "Constant" | "undef" | "poison");
    assert_eq!(facts_of(&dump.to_string(), precision, 6), stated(has_line));
}

/// `count` nodes after `first`, each made from the name of the one before.
fn chain(first: &str, count: usize, next: impl Fn(&str) -> String) -> String {
    let mut text = format!("{INPUT}t2: {first}\n");
    (2..count + 2).for_each(|id| writeln!(text, "t{}: {}", id + 1, next(&format!("t{id}"))).unwrap());
    text
}

#[rstest]
#[case::within(5, Precision::Llvm, 6, "0000???? 4")]
#[case::beyond(6, Precision::Llvm, 6, "???????? 1")]
#[case::deeper(6, Precision::Llvm, 7, "0000???? 4")]
#[case::deepest(63, Precision::Llvm, Analysis::MAX_DEPTH, "0000???? 4")]
#[case::none(1, Precision::Llvm, 0, "???????? 1")]
#[ignore = "slow without optimisation; CI runs it"]
#[case::best(300_000, Precision::Best, 6, "0000???? 4")]
fn depth_limits_only_llvm(
    #[case] length: usize,
    #[case] precision: Precision,
    #[case] depth: u32,
    #[case] expected: &str,
) {
    // Each node uses the one before twice, so a walk without a memo would never end.
    let text = chain("i8 = AssertZext t1, ValueType:ch:i4", length, |x| format!("i8 = umax {x}, {x}"));
    assert_eq!(last(&text, precision, depth), expected);
    // With the users first, nothing is built or known when the deepest node is reached.
    let reversed: Vec<_> = text.lines().rev().collect();
    assert!(facts_of(&reversed.join("\n"), precision, depth).lines().next().unwrap().ends_with(expected));
}

#[rstest]
fn shared_vectors_stay_cheap(#[values(Precision::Llvm, Precision::Best)] precision: Precision) {
    let first = format!("v8i8 = BUILD_VECTOR {}", ["Constant:i8<1>", "Constant:i8<3>"].repeat(4).join(", "));
    let mut text = chain(&first, 60, |x| format!("v8i8 = vector_shuffle<1,8,3,10,5,12,7,14> {x}, {x}"));
    text += "t99: i8 = extract_vector_elt t62, Constant:i32<0>";
    assert!(last(&text, precision, Analysis::MAX_DEPTH).starts_with("000000"));
}

/// Where the generated graphs do not reach, or LLVM is wrong and so no oracle.
#[rstest]
#[case::empty_field("i32 = BFE_I32 t9, Constant:i32<0>, Constant:i32<0>", 32, 32)]
#[case::field_width_wraps("i32 = BFE_I32 t9, Constant:i32<1>, Constant:i32<36>", 1, 32)]
#[case::field_of_negative("i32 = BFE_U32 t8, Constant:i32<0>, Constant:i32<8>", 24, 24)]
#[case::wide_field("i64 = BFE_U32 t7, Constant:i32<30>, Constant:i32<40>", 24, 62)]
#[case::wide_signed_field("i64 = BFE_I32 t7, Constant:i32<8>, Constant:i32<40>", 25, 40)]
#[case::count_carries("i32 = llvm.amdgcn.mbcnt.lo t9, t6", 1, 1)]
#[case::range("i32 = frob range<0,100> t9", 1, 25)]
#[case::one_of("i32 = one_of<readlane> t9, Constant:i32<7>", 1, 29)]
#[case::frozen_promise("i32 = freeze t9", 1, 1)]
fn counts_sign_bits(#[case] node: &str, #[case] llvm: u32, #[case] best: u32) {
    let text = format!(
        "t1: i32,ch = CopyFromReg t0, Register:i32 %1
         t6: i32 = srl t1, Constant:i32<1>
         t7: i64 = zero_extend t1
         t8: i32 = or t1, Constant:i32<-16>
         t9: i32 = AssertZext t1, ValueType:ch:i1
         t10: {node}"
    );
    let count = |precision| last(&text, precision, 6).split_once(' ').unwrap().1.parse::<u32>().unwrap();
    assert_eq!([Precision::Llvm, Precision::Best].map(count), [llvm, best]);
}

/// Set `MUTATIONS` for a longer run.
#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn mutated_dumps_are_read_or_refused() {
    let graphs = include_str!("../data/facts/sample.dag").split("\n\n").filter(|graph| !graph.is_empty());
    let seeds: Vec<_> = graphs.chain([LOG, JSON].repeat(40)).collect();
    let mut rng = Rng::with_seed(7);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..std::env::var("MUTATIONS").map_or(10_000, |count| count.parse().unwrap()) {
        let mut pieces: Vec<_> =
            rng.choice(&seeds).unwrap().split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..rng.usize(1..3) {
            let donor: Vec<_> =
                rng.choice(&seeds).unwrap().split_inclusive(|c: char| !c.is_alphanumeric()).collect();
            let place = rng.usize(..pieces.len());
            let odd = [
                "",
                "é",
                "\"",
                "<",
                ">",
                "(",
                ":",
                ",",
                "\n",
                "-",
                "0",
                "4294967296",
                "; function f\n",
                "# D:é",
            ];
            // A piece that ends in the same way often leaves the line well formed.
            let alike: Vec<_> = donor
                .iter()
                .copied()
                .filter(|piece| piece.chars().last() == pieces[place].chars().last())
                .collect();
            pieces[place] =
                rng.choice(alike).filter(|_| rng.u32(..4) > 0).unwrap_or_else(|| rng.choice(odd).unwrap());
        }
        let text = pieces.concat();
        match facts::analyse(&text, &options(Precision::Best, 6)) {
            Ok(_) => read += 1,
            Err(error) => {
                assert!(error.line().is_some(), "{error}");
                refused += 1;
            }
        }
    }
    assert!(read > refused / 20 && refused > read / 20);
}

#[test]
fn the_command_prints_json_that_fits_its_schema() {
    let log = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/known_bits/isel.log");
    let run = |more: &[&str]| {
        Command::new(env!("CARGO_BIN_EXE_bitdag")).args(["facts", log]).args(more).output().unwrap()
    };
    let output: serde_json::Value =
        serde_json::from_slice(&run(&["--format=json", "-mcpu=gfx1200"]).stdout).unwrap();
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    let schema = serde_json::from_str(include_str!("../../docs/schema/facts.schema.json")).unwrap();
    compiler.add_resource("file:///facts.json", schema).unwrap();
    let schema = compiler.compile("file:///facts.json", &mut schemas).unwrap();
    schemas.validate(&output, schema).unwrap();

    let (slot, symbol) = (&output["graphs"][0]["nodes"][4], &output["graphs"][0]["nodes"][5]);
    assert_eq!(
        (&slot["sign_bits"], &slot["opaque"], &symbol["opaque"]),
        (&11.into(), &false.into(), &true.into())
    );
    assert_eq!(run(&["--max-depth=65"]).status.code(), Some(2));
}
