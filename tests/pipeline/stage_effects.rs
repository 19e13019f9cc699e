//! Pairs of stages that differ in their memory, their effects or the order of those, for the tests of `stages`.

/// `t4` and `t20` are unrelated pointers. Each node is written short, and `@` stands for its chain and its address.
fn nodes(short: &str) -> String {
    let access = |node: &str| {
        let Some((start, rest)) = node.split_once(" @ ") else { return node.to_owned() };
        let (name, text) = start.split_once(": ").unwrap();
        match text.ends_with("load") {
            true => format!("{name}: i32,ch = load<({text} (s32), addrspace 1)> {rest}, undef:i64"),
            false => format!("{name}: ch = store<({text} (s32), addrspace 1)> {rest}, undef:i64"),
        }
    };
    let nodes: Vec<_> = short.split("; ").map(access).collect();
    format!("t20: i64,ch = CopyFromReg t0, Register:i64 %20; {}", nodes.join("; "))
}

const CALL: &str = "ch,glue = AMDGPUISD::CALL";
const SWAP: &str = "i32,ch = AtomicSwap<(load store seq_cst (s32), addrspace 1)>";
const ALIAS: &str = "(alias analysis)";

pub fn cases() -> Vec<(String, String, &'static str)> {
    let two_stores =
        |kind: &str, second: &str| format!("t5: {kind} @ t0, t1, t4; t6: {kind} @ t5, t2, {second}");
    let unchained = |stores: &str| stores.replace("@ t5,", "@ t0,") + "; t7: ch = TokenFactor t5, t6";
    let result = |chain: &str, value: &str| format!("t19: ch = CopyToReg {chain}, Register:i32 %9, {value}");
    let (same, other) = (two_stores("store", "t4"), two_stores("store", "t20"));
    let next = format!("t8: i64 = add t4, Constant:i64<4>; {}", two_stores("store", "t8"));
    let volatile = next.replace(": store", ": volatile store");
    let reload = |chain: &str| {
        format!("{other}; t7: load @ {chain}, t4; t8: ch = TokenFactor t6, t7:1; {}", result("t8", "t7"))
    };
    let overwrite = |chain: &str, place: &str| {
        format!(
            "t5: load @ t0, t4; t6: store @ {chain}, t1, {place}; t7: ch = TokenFactor t5:1, t6; {}",
            result("t7", "t5")
        )
    };
    let polls = |difference: &str| {
        format!(
            "t5: volatile load @ t0, t4; t6: volatile load @ t5:1, t4; t7: i32 = sub {difference}; {}",
            result("t6:1", "t7")
        )
    };
    let called = format!("t5: store @ t0, t1, t4; t6: {CALL} t5, t20");
    let argument = |value: &str, glue: &str| {
        format!(
            "t5: ch,glue = CopyToReg t0, Register:i32 $vgpr0, {value}; t6: {CALL} t5, t20, Register:i32 $vgpr0{glue}"
        )
    };
    let swaps = |first: &str, second: &str| {
        format!("t5: {SWAP} t0, {first}, t1; t6: {SWAP} t5:1, {second}, t1; {}", result("t6:1", "t1"))
    };
    let global = |name: &str| format!("t5: store @ t0, t1, GlobalAddress:i64<ptr addrspace(1) @{name}> 0");
    let loaded = |operand: &str| format!("t5: i32,ch = load<({operand})> t0, t4, undef:i64");
    let plain = loaded("load (s32) from %ir.p, addrspace 1");
    let ranged = format!("t8: load @ t0, t20; {}", loaded("load (s32), !range !0, addrspace 1"));
    let buffer = |offsets: &str, policy: u32| {
        format!(
            "t6: v4i32 = BUILD_VECTOR t1, t1, t1, t1; t7: i32,ch = AMDGPUISD::BUFFER_LOAD<(load (s32), addrspace 8)> t0, t6, \
             Constant:i32<0>, {offsets}, TargetConstant:i32<{policy}>, TargetConstant:i1<0>"
        )
    };
    let sum = buffer("t5, t1, TargetConstant:i32<0>", 0)
        .replace("t6: v4", "t5: i32 = add t2, Constant:i32<8>; t6: v4");
    let ended = |chain: &str, last: &str| {
        format!(
            "t5: ch = store<(store (s32), addrspace 5)> {chain}, t1, FrameIndex:i32<0>, undef:i32; \
             t6: ch = lifetime.end {}, TargetFrameIndex:i32<0>; t7: ch = TokenFactor {last}",
            if chain == "t0" && last == "t6" { "t5" } else { "t0" }
        )
    };
    let through_the_stack = |extension: &str| {
        format!(
            "t5: ch = store<(store (s32), addrspace 5)> t0, t1, FrameIndex:i32<0>, undef:i32; \
             t6: i32,ch = load<(load (s8), addrspace 5), {extension} from i4> t5, FrameIndex:i32<0>, undef:i32; \
             t7: i32 = and t6, Constant:i32<1>"
        )
    };
    let cases: [(&str, &str, &str); _] = [
        (&global("a"), &global("b"), "fault"),
        // Chains order the accesses that may overlap.
        (&same, &unchained(&same), "fault"),
        (&other, &unchained(&other), ALIAS),
        (&next, &unchained(&next), "fine"),
        (&other, "t5: store @ t0, t2, t20; t6: store @ t5, t1, t4", ALIAS),
        (&reload("t6"), &reload("t5"), ALIAS),
        (&reload("t6"), &format!("{other}; {}", result("t6", "t1")), ALIAS),
        (&overwrite("t5:1", "t4"), &overwrite("t0", "t4"), "fault"),
        (&overwrite("t5:1", "t20"), &overwrite("t0", "t20"), ALIAS),
        // Volatile and atomic accesses stay, and keep their order.
        (&volatile, &unchained(&volatile), "fault"),
        (&format!("t5: volatile load @ t0, t4; {}", result("t5:1", "t1")), &result("t0", "t1"), "fault"),
        (&format!("t5: load @ t0, t4; {}", result("t5:1", "t1")), &result("t0", "t1"), "fine"),
        (&two_stores("volatile store", "t4"), "t6: volatile store @ t0, t2, t4", "fault"),
        (&same, "t6: store @ t0, t2, t4", "fine"),
        (&polls("t5, t6"), &polls("t6, t5"), "fault"),
        (&swaps("t4", "t20"), &swaps("t20", "t4"), "fault"),
        (&swaps("t4", "t20"), &format!("t5: {SWAP} t0, t4, t1; {}", result("t5:1", "t1")), "fault"),
        (&swaps("t4", "t20"), &swaps("t4", "t20").replace("seq_cst", "monotonic"), "AtomicSwap"),
        // A call sees memory and its registers, and may change memory.
        (&called, &format!("t6: {CALL} t0, t20; t5: store @ t6, t1, t4"), "fault"),
        (
            &format!("{called}; t7: store @ t6, t2, t4"),
            &format!("t6: {CALL} t0, t20; t7: store @ t6, t2, t4"),
            "fault",
        ),
        (
            &format!("{called}; t7: load @ t6, t4; {}", result("t7:1", "t7")),
            &format!("{called}; {}", result("t6", "t1")),
            "fault",
        ),
        (&argument("t1", ", t5:1"), &argument("t2", ", t5:1"), "fault"),
        (&argument("t1", ", t5:1"), &argument("t1", ""), "AMDGPUISD::CALL"),
        (&ended("t0", "t6"), &ended("t0", "t6, t6"), "fine"),
        (&ended("t0", "t6"), &ended("t6", "t5"), "(the end of a lifetime)"),
        // Only a load that extends with zeros counts on the rest of a temporary's byte being zero.
        ("t7: i32 = and t1, Constant:i32<1>", &through_the_stack("anyext"), "fine"),
        ("t7: i32 = and t1, Constant:i32<1>", &through_the_stack("zext"), "fault"),
        // An access may promise less than before, and no more.
        (&loaded("invariant load (s32) from %ir.p, addrspace 1"), &plain, "fine"),
        (&plain, &loaded("invariant load (s32) from %ir.p, addrspace 1"), "(a new invariant)"),
        (&plain, &loaded("load (s32) from %ir.q, addrspace 1"), "(another pointer in a memory operand)"),
        (&plain, &loaded("load (s32) from %ir.p, addrspace 4"), "(another address space)"),
        (
            &plain,
            &loaded("load (s32) from %ir.p, align 8, addrspace 1"),
            "(an alignment that the log does not bear out)",
        ),
        (&plain, &loaded("load (s16) from %ir.p, addrspace 1"), "load"),
        (&format!("{ranged}; t6: i32 = and t5, Constant:i32<1>"), &ranged, "a load with !range"),
        (
            "t5: i1 = truncate nuw t1; t6: load @ t0, t4; t7: load @ t0, t20; t8: i32 = select t5, t6, t7",
            "t5: i1 = truncate nuw t1; t6: i64 = select t5, t4, t20; t8: load @ t0, t6",
            "fault",
        ),
        // The hardware checks the range of the vector offset and the immediate, and not of the scalar one.
        (&sum, &buffer("t2, t1, TargetConstant:i32<8>", 0), "fine"),
        (&sum, &buffer("t1, t2, TargetConstant:i32<8>", 0), "AMDGPUISD::BUFFER_LOAD"),
        (&sum, &buffer("t2, t1, TargetConstant:i32<8>", 1), "AMDGPUISD::BUFFER_LOAD"),
    ];
    cases.map(|(before, after, verdict)| (nodes(before), nodes(after), verdict)).into()
}
