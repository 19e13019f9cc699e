//! Holding the stages of a log against each other. Each verdict follows from the meaning of the nodes.

use bitdag::report::Stages;
use bitdag::{Options, Sampling, Solver};
use fastrand::Rng;
use rstest::rstest;

const FINE: &str = include_str!("../data/logs/fine.log");
const EFFECTS: &str = include_str!("../data/logs/effects.log");
const GUARDED: &str = include_str!("../data/logs/guarded.log");

/// `t1` and `t2` are `i32` inputs, `t3` is an `i1` and `t4` a pointer. The nodes are parted by `;`, and the last is
/// written to a register unless it gives a chain.
fn stage(nodes: &str) -> String {
    let inputs = ["i32", "i32", "i1", "i64"].iter().zip(1..);
    let inputs = inputs.map(|(ty, id)| format!("t{id}: {ty},ch = CopyFromReg t0, Register:{ty} %{id}\n"));
    let (name, rest) = nodes.rsplit(';').next().unwrap().trim().split_once(": ").unwrap();
    let ty = rest.split([' ', ',']).next().unwrap();
    let write = if ty == "ch" {
        String::new()
    } else {
        format!("t99: ch = CopyToReg t0, Register:{ty} %9, {name}\n")
    };
    let nodes = nodes.replace("; ", "\n");
    format!("t0: ch,glue = EntryToken\n{}{nodes}\n{write}", String::from_iter(inputs))
}

/// All the stages of a block of `@f`. Legalisation turns the graph `before` into `after`.
pub fn block(name: &str, before: &str, after: &str) -> String {
    let (number, name) = name.split_once(' ').unwrap_or((name, ""));
    let titles = ["Initial", "Optimized lowered", "Type-legalized", "Legalized", "Optimized legalized"];
    let stage = |(title, graph): (&str, &str)| {
        format!("{title} selection DAG: {number} 'f:{name}'\n{}\n\n", graph.trim_end())
    };
    titles.into_iter().zip([before, before, before, after, after]).map(stage).collect()
}

pub fn log(before: &str, after: &str) -> String {
    let targets = ["%bb.1 yes", "%bb.2 no"].into_iter().filter(|_| before.contains("BasicBlock"));
    let targets = targets.map(|name| block(name, "t0: ch,glue = EntryToken", "t0: ch,glue = EntryToken"));
    block("%bb.0", &stage(before), &stage(after)) + &String::from_iter(targets)
}

pub fn check(log: &str, solver: Option<&Solver>) -> Stages {
    bitdag::check_log(log.as_bytes(), &Options::default(), Sampling::default(), solver, None).unwrap()
}

pub fn verdict(stages: &Stages) -> &str {
    if stages.faulty > 0 { "fault" } else { stages.not_checked.first().map_or("fine", |it| &it.node) }
}

const STORE: &str = "ch = store<(store (s32) into %ir.p, addrspace 1)>";
const SPLIT: &str = "t5: i64 = ptradd t4, Constant:i64<2>; t6: i32 = srl t1, Constant:i32<16>; \
    t7: ch = store<(store (s16) into %ir.p, align 4, addrspace 1), trunc to i16> t0, t1, t4, poison:i64; \
    t8: ch = store<(store (s16) into %ir.p + 2, addrspace 1), trunc to i16> t0, t6, t5, poison:i64; t9: ch = TokenFactor t7, t8";
const BRANCH: &str = "t6: ch = brcond t0, t3, BasicBlock:ch<yes 0x1>; t7: ch = br t6, BasicBlock:ch<no 0x2>";
const CARRY: &str = "t5: i32 = truncate t4; t6: i32 = extract_element t4, Constant:i64<1>; t7: i32,i1 = uaddo t5, t1; \
    t8: i32,i1 = uaddo_carry t6, Constant:i32<0>, t7:1; t9: i64 = build_pair t7, t8";
const WIDE_SUM: &str = "t5: i64 = zero_extend t1; t6: i64 = add t4, t5";
const ID: &str =
    "t5: i32 = llvm.amdgcn.workitem.id.x TargetConstant:i64<1>; t6: i32 = AssertZext t5, ValueType:ch:i10";
const UNKNOWN: &str = "t5: i32 = frob t1; t6: i32 = shl t5, Constant:i32<1>";
const NARROW: &str = "t5: i8 = truncate t1; t6: i8 = srl t5, Constant:i32<1>; t7: i32 = zero_extend t6";

const NARROW_CONDITION: &str = "t5: i1 = truncate t1; t6: i32 = select t5, t1, t2";

fn scalable(operation: &str) -> String {
    format!("t5: nxv4i32,ch = CopyFromReg t0, Register:nxv4i32 %5; t6: nxv4i32 = {operation} t5, t5")
}

fn cases() -> Vec<(String, String, &'static str)> {
    let stored = format!("t5: {STORE} t0, t1, t4, poison:i64");
    let load = |chain| {
        format!(
            "{stored}; t6: i32,ch = load<(load (s32), addrspace 1)> {chain}, t4, poison:i64; t7: ch = TokenFactor t5, t6:1; t8: ch = CopyToReg t7, Register:i32 %9, t6"
        )
    };
    let cases: [(&str, &str, &str); _] = [
        ("t5: i32 = mul t1, Constant:i32<8>", "t6: i32 = shl t1, Constant:i32<3>", "fine"),
        ("t5: i32 = sdiv t1, Constant:i32<8>", "t6: i32 = sra t1, Constant:i32<3>", "fault"),
        // Flags may be dropped and not added, and a freeze may be added and not dropped.
        ("t5: i32 = add nsw t1, t2", "t5: i32 = add t1, t2", "fine"),
        ("t5: i32 = add t1, t2", "t5: i32 = add nuw t1, t2", "fault"),
        ("t5: i32 = shl t1, t2", "t5: i32 = shl t1, t2; t6: i32 = freeze t5", "fine"),
        ("t5: i32 = shl t1, t2; t6: i32 = freeze t5", "t5: i32 = shl t1, t2", "fault"),
        ("t5: i32 = add nsw t1, t2; t6: i32 = freeze t5", "t5: i32 = add t1, t2", "fine"),
        (
            "t5: i1 = truncate nuw t1; t6: i1 = select t3, t5, Constant:i1<0>",
            "t5: i1 = truncate nuw t1; t6: i1 = and t3, t5",
            "fault",
        ),
        // Open bits may be settled, and settled ones not opened.
        ("t5: i64 = any_extend t1", "t5: i64 = sign_extend t1", "fine"),
        ("t5: i64 = zero_extend t1", "t5: i64 = any_extend t1", "fault"),
        (NARROW, "t5: i32 = and t1, Constant:i32<255>; t6: i32 = srl t5, Constant:i32<1>", "fine"),
        (NARROW, "t5: i32 = srl t1, Constant:i32<1>; t6: i32 = and t5, Constant:i32<255>", "fault"),
        (
            "t5: i32 = AssertZext t1, ValueType:ch:i8; t6: i32 = and t5, Constant:i32<255>",
            "t6: i32 = or t1, t1",
            "fine",
        ),
        (
            "t5: i32 = AssertZext t1, ValueType:ch:i9; t6: i32 = and t5, Constant:i32<255>",
            "t6: i32 = or t1, t1",
            "fault",
        ),
        // Only LLVM knows whether two stack arguments are neighbours.
        (
            "t5: i32,ch = load<(load (s32), addrspace 5)> t0, FrameIndex:i32<-1>, poison:i32; t6: i32,ch = load<(load (s32), addrspace 5)> t0, FrameIndex:i32<-2>, poison:i32; t7: i64 = build_pair t5, t6",
            "t5: i64,ch = load<(load (s64), addrspace 5)> t0, FrameIndex:i32<-1>, poison:i32",
            "(the places of stack arguments)",
        ),
        // It also knows the size of the work group.
        (&format!("{ID}; t7: i32 = and t6, Constant:i32<255>"), ID, "llvm.amdgcn.workitem.id.x"),
        // A later stage may assert only what follows from the first.
        (
            "t5: i32 = srl t1, Constant:i32<24>",
            "t5: i32 = srl t1, Constant:i32<24>; t6: i32 = AssertZext t5, ValueType:ch:i8",
            "fine",
        ),
        (
            "t5: i32 = srl t1, Constant:i32<24>",
            "t5: i32 = srl t1, Constant:i32<24>; t6: i32 = AssertZext t5, ValueType:ch:i7",
            "fault",
        ),
        (WIDE_SUM, CARRY, "fine"),
        (WIDE_SUM, &CARRY.replace("t7:1", "Constant:i1<0>"), "fault"),
        ("t5: v2i32 = BUILD_VECTOR t1, t2; t6: i64 = bitcast t5", "t5: i64 = build_pair t1, t2", "fine"),
        ("t5: v2i32 = BUILD_VECTOR t1, t2; t6: i64 = bitcast t5", "t5: i64 = build_pair t2, t1", "fault"),
        ("t5: v2i32 = BUILD_VECTOR t1, undef:i32", "t5: v2i32 = BUILD_VECTOR t1, t1", "fine"),
        ("t5: v2i32 = BUILD_VECTOR t1, t1", "t5: v2i32 = BUILD_VECTOR t1, undef:i32", "fault"),
        (&stored, SPLIT, "fine"),
        (SPLIT, &stored, "fine"),
        (&stored, &SPLIT.replace("i64<2>", "i64<3>"), "fault"),
        (&stored, &SPLIT.replace("t7, t8", "t7"), "fault"),
        (&load("t5"), &format!("{stored}; t8: ch = CopyToReg t5, Register:i32 %9, t1"), "fine"),
        (&load("t5"), &load("t0"), "fault"),
        (
            BRANCH,
            "t5: i1 = xor t3, Constant:i1<-1>; t6: ch = brcond t0, t5, BasicBlock:ch<no 0x2>; t7: ch = br t6, BasicBlock:ch<yes 0x1>",
            "fine",
        ),
        (
            BRANCH,
            "t6: ch = brcond t0, t3, BasicBlock:ch<no 0x2>; t7: ch = br t6, BasicBlock:ch<yes 0x1>",
            "fault",
        ),
        // In a DAG, a branch on poison goes either way.
        (
            &format!("t8: i1 = truncate nuw t1; t5: i1 = freeze t8; {}", BRANCH.replace("t3", "t5")),
            &format!("t5: i1 = truncate nuw t1; {}", BRANCH.replace("t3", "t5")),
            "fine",
        ),
        ("t5: i32 = add t1, t2", "t5: ch = TokenFactor t0", "fault"),
        (UNKNOWN, "t7: i32 = xor t1, Constant:i32<0>; t5: i32 = frob t7; t6: i32 = add t5, t5", "fine"),
        (UNKNOWN, "t5: i32 = frob t1; t6: i32 = or t5, t1", "fault"),
        (UNKNOWN, "t5: i32 = frob t2; t6: i32 = add t5, t5", "frob"),
        (UNKNOWN, "t6: i32 = add t1, t1", "frob"),
        // LLVM may know that the high bits of a target's node are zero.
        (
            "t5: i32 = X86ISD::CONFLICT t1; t6: i32 = and t5, Constant:i32<15>",
            "t5: i32 = X86ISD::CONFLICT t1",
            "X86ISD::CONFLICT",
        ),
        ("t5: ch = frob t0, t1", "t5: ch = TokenFactor t0", "frob"),
        // A lane's truth is all ones on AArch64.
        (
            "t5: v2i32 = bitcast t4; t6: v2i32 = AArch64ISD::REV t5; t7: v2i1 = setcc t5, t6, seteq:ch; t8: v2i32 = sign_extend t7",
            "t5: v2i32 = bitcast t4; t6: v2i32 = AArch64ISD::REV t5; t8: v2i32 = setcc t5, t6, seteq:ch",
            "fine",
        ),
        (
            "t5: v2i32 = bitcast t4; t7: v2i1 = setcc t5, t5, seteq:ch; t8: v2i32 = sign_extend t7",
            "t5: v2i32 = bitcast t4; t8: v2i32 = setcc t5, t5, seteq:ch",
            "fault",
        ),
        // What no row reads is part of an uninterpreted function.
        ("t5: i64 = addrspacecast[3 -> 0] t1", "t5: i64 = addrspacecast[5 -> 0] t1", "addrspacecast"),
        ("t5: i32 = add t1, t2", "t5: i32 = add<wide> t1, t2", "add"),
        ("t5: i32 = add t1, t2", "t5: i32 = add t1, t2, ValueType:ch:i8", "add"),
        ("t5: i32 = add novel t1, t2", "t5: i32 = add t1, t2", "fine"),
        ("t5: i32 = add t1, t2", "t5: i32 = add novel t1, t2", "(the flag novel)"),
        (
            "t5: i64 = ptradd t4, Constant:i64<8>",
            "t5: i64 = ptradd inbounds t4, Constant:i64<8>",
            "(the flag inbounds)",
        ),
        (&scalable("add"), &scalable("add").replace("t6", "t8"), "fine"),
        (&scalable("add"), &scalable("sub"), "add"),
        (
            "t5: i32,glue = addc t1, t2; t6: i32,glue = adde t1, t1, t5:1",
            "t5: i32,glue = addc t1, t1; t6: i32,glue = adde t1, t1, t5:1",
            "addc",
        ),
        ("t5: i1 = setcc samesign t1, t2, setult:ch", "t5: i1 = setcc t1, t2, setlt:ch", "fine"),
        ("t5: i1 = setcc t1, t2, setult:ch", "t5: i1 = setcc samesign t1, t2, setult:ch", "fault"),
        // The high bits of a condition are those of the target's booleans.
        (NARROW_CONDITION, "t5: i32 = and t1, Constant:i32<1>; t6: i32 = select t5, t1, t2", "fine"),
        (NARROW_CONDITION, "t6: i32 = select t1, t1, t2", "fault"),
        ("t5: i32 = add t1, t2", "t5: i32 = add t1, t17", "(part of a graph)"),
    ];
    let owned = cases.map(|(before, after, verdict)| (before.to_owned(), after.to_owned(), verdict));
    owned.into_iter().chain(crate::stage_effects::cases()).collect()
}

fn assert_verdicts(solver: Option<&Solver>) {
    let wrong = cases().into_iter().filter_map(|(before, after, expected)| {
        let stages = check(&log(&before, &after), solver);
        (verdict(&stages) != expected)
            .then(|| format!("{}, not {expected}, from\n{before}\nto\n{after}", verdict(&stages)))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn sampling_gives_each_verdict() {
    assert_verdicts(None);
}

pub fn z3() -> Solver {
    Solver::new(|script| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, script).unwrap();
        let output = std::process::Command::new("z3").arg("-smt2").arg(file.path()).output().unwrap();
        Ok(String::from_utf8(output.stdout).unwrap())
    })
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn the_solver_gives_each_verdict_and_finds_a_needle() {
    assert_verdicts(Some(&z3()));
    assert_eq!([FINE, EFFECTS].map(|log| check(log, Some(&z3())).checked), [4, 8]);
    // 0x12345679 * 3 = 0x369d036b, and 3 has an inverse.
    let needle = log(
        "t5: i32 = mul t1, Constant:i32<3>; t6: i1 = setcc t5, Constant:i32<916259691>, seteq:ch",
        "t6: i1 = and t3, Constant:i1<0>",
    );
    assert_eq!(verdict(&check(&needle, None)), "fine");
    assert_eq!(check(&needle, Some(&z3())).faults[0].inputs[0].value, "0x12345679");
}

#[test]
fn a_solver_that_gives_up_proves_nothing() {
    let silent = Solver::new(|_| Ok(String::new()));
    assert_eq!(verdict(&check(&log(WIDE_SUM, CARRY), Some(&silent))), "(the solver's time limit)");
}

#[test]
fn a_fault_names_the_first_node_that_differs() {
    let nodes = |shift| {
        format!(
            "t5: i32 = {shift} t1, Constant:i32<24>; t6: i32 = xor t5, t2; t7: {STORE} t0, t6, t4, poison:i64"
        )
    };
    let fault = check(&log(&nodes("srl"), &nodes("sra")), None).faults.remove(0);
    assert_eq!(
        [&fault.function, &fault.block, &fault.before.stage, &fault.after.stage],
        ["f", "%bb.0", "type-legalized", "legalized"]
    );
    let node = fault.after.node.unwrap();
    assert_eq!((node.line, &*node.text), (37, "t5: i32 = sra t1, Constant:i32<24>"));
    assert!(
        fault.subject.starts_with("the memory at ")
            && fault.after.node_value.unwrap().starts_with("0xffffff")
    );
}

#[test]
fn a_real_log_has_its_guilty_combine() {
    let step = check(GUARDED, None).faults.remove(0).step;
    assert!(step[0].text.contains("= select ") && step[1].text.contains("= and "), "{step:?}");
    assert_eq!(GUARDED.lines().nth(step[1].line - 1).unwrap().trim(), step[1].text);
}

/// `steps` come right before the stage in which `after` first stands.
fn with_steps(before: &str, steps: &str, after: &str) -> String {
    log(before, after).replace("Legalized selection", &format!("{steps}\nLegalized selection"))
}

#[rstest]
#[case::zeros("t6: i32 = and t5, Constant:i32<255>", "LLVM took bits 8 to 31 of t5 for zero")]
#[case::low_zeros("t6: i32 = and t5, Constant:i32<-4>", "LLVM took bits 0 to 1 of t5 for zero")]
#[case::signs(
    "t6: i32 = sign_extend_inreg t5, ValueType:ch:i16",
    "LLVM took bits 15 to 31 of t5 for copies of its sign"
)]
fn a_fault_names_the_false_fact(#[case] node: &str, #[case] fact: &str) {
    let sum = "t5: i32 = add t1, t2";
    let log = with_steps(&format!("{sum}; {node}"), &format!("Combining: {node}\n ... into: {sum}"), sum);
    let found = check(&log, None).faults.remove(0).fact.unwrap();
    assert!(found.starts_with(fact), "{found}");
}

#[test]
fn a_rewrite_that_is_wrong_for_any_bits_rests_on_no_fact() {
    let [old, new] = ["t5: i32 = shl t1, Constant:i32<2>", "t6: i32 = shl t1, Constant:i32<3>"];
    let fault =
        check(&with_steps(old, &format!("Combining: {old}\n ... into: {new}"), new), None).faults.remove(0);
    assert_eq!((fault.step.len(), fault.fact), (2, None));
}

/// The low half is right in each, and only the first of the new nodes is printed in the combiner's step.
#[rstest]
#[case::whole(
    "Combining: {old}\n ... into: t6: i32,i32 = smul_lohi t1, t2",
    "t6: i32,i32 = smul_lohi t1, t2; t8: i32 = xor t6:1, t1"
)]
#[case::legaliser(
    " ... replacing: {old}\n with: t6: i32 = mul t1, t2\n and: t7: i32 = mulhs t1, t2",
    "t7: i32 = mulhs t1, t2; t8: i32 = xor t7, t1"
)]
#[case::combiner(
    "Replacing.1 {old}\nWith: t6: i32 = mul t1, t2\n and 1 other values",
    "t7: i32 = mulhs t1, t2; t8: i32 = xor t7, t1"
)]
fn the_guilty_step_may_change_a_second_result(#[case] steps: &str, #[case] after: &str) {
    let old = "t5: i32,i32 = umul_lohi t1, t2";
    let log = with_steps(&format!("{old}; t8: i32 = xor t5:1, t1"), &steps.replace("{old}", old), after);
    assert!(check(&log, None).faults[0].step[0].text.ends_with(old));
}

#[rstest]
#[case::open(None, "(the byte order; give -mtriple)")]
#[case::little(Some("aarch64"), "fault")]
fn an_alarm_holds_in_each_byte_order_that_the_log_allows(
    #[case] triple: Option<&str>,
    #[case] expected: &str,
) {
    let read = |load: &str| {
        format!("{load}; t7: ch = CopyToReg t0, Register:i32 %9, t6; t8: ch = AArch64ISD::RET_GLUE t7")
    };
    let low_half = read("t5: i64,ch = load<(load (s64))> t0, t4, undef:i64; t6: i32 = truncate t5");
    let at = |offset| {
        read(&format!(
            "t5: i64 = add t4, Constant:i64<{offset}>; t6: i32,ch = load<(load (s32), align 2)> t0, t5, undef:i64"
        ))
    };
    let mut options = Options::default();
    options.triple = triple.map(str::to_owned);
    let check = |offset| {
        bitdag::check_log(log(&low_half, &at(offset)).as_bytes(), &options, Sampling::default(), None, None)
            .unwrap()
    };
    assert_eq!([verdict(&check(4)), verdict(&check(2))], [expected, "fault"]);
}

fn one_run() -> Sampling {
    let mut sampling = Sampling::default();
    sampling.runs = 1;
    sampling
}

/// A crash cuts a log off anywhere, and that is no fault.
#[test]
fn no_start_of_a_right_log_raises_an_alarm() {
    assert_eq!(check(FINE, None).checked, 4);
    for (end, _) in FINE.match_indices("\n  ").step_by(5) {
        let stages =
            bitdag::check_log(&FINE.as_bytes()[..end], &Options::default(), one_run(), None, None).unwrap();
        assert_eq!(stages.faults, []);
    }
}

#[rstest]
#[ignore = "slow without optimisation; CI runs it"]
fn no_edit_of_a_log_causes_a_panic(#[values(1, 2)] seed: u64) {
    let (mut rng, options) = (Rng::with_seed(seed), Options::default());
    let logs: Vec<_> =
        cases().iter().map(|(before, after, _)| log(before, after)).chain([GUARDED.to_owned()]).collect();
    let all = logs.concat() + FINE;
    let words: Vec<_> =
        all.split_inclusive([' ', '<', ':']).chain(["i1 ", "i129 ", "v3i1 ", "ch ", "f80 ", ""]).collect();
    for _ in 0..1500 {
        let mut pieces: Vec<_> = rng.choice(&logs).unwrap().split_inclusive([' ', '<', ':']).collect();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..pieces.len());
            pieces[at] = rng.choice(&words).unwrap();
        }
        let text = pieces.concat();
        let _ = bitdag::check_log(text.as_bytes(), &options, one_run(), None, None);
        let _ = bitdag::explain_log(&text, &options, None);
        let _ = bitdag::facts::find(&text, &options, None, None);
    }
}
