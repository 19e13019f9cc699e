//! What is refused, skipped or doubted, and that long inputs need no deep stack.

use std::fmt::Write;

use bitdag::{Options, Precision};
use rstest::rstest;

use crate::{immediates, returning};

#[rstest]
#[case::returned(returning("[4000000000 x i32]"), 2)]
#[case::parameter("define void @f([4000000000 x i32] %a) {\nret void\n}".into(), 1)]
#[case::constant("define void @f(ptr addrspace(5) %p) {\nstore [300000 x i32] zeroinitializer, ptr addrspace(5) %p\nret void\n}".into(), 2)]
#[case::memset(
    "define void @f(ptr addrspace(5) %p) {\ncall void @llvm.memset.p5.i64(ptr addrspace(5) %p, i8 0, i64 -1, i1 false)\nret void\n}".into(),
    2
)]
fn a_huge_value_is_refused(#[case] text: String, #[case] line: usize) {
    let error = bitdag::fold(&text, &Options::default()).unwrap_err();
    assert!(error.message().contains("limit of 1048576 bytes") && error.line() == Some(line), "{error}");
}

#[test]
fn a_depth_past_the_limit_is_refused() {
    let (text, mut options) = (returning("i32"), Options::default());
    options.max_depth = 64;
    assert!(bitdag::fold(&text, &options).is_ok());
    options.max_depth = 65;
    let arena = bumpalo::Bump::new();
    let mut dag = bitdag::dag::Dag::new(&arena);
    let address = dag.constant(4, bitdag::dag::I32);
    for error in [
        bitdag::fold(&text, &options).err(),
        bitdag::compare(&text, &Options::default(), &options).err(),
        bitdag::explain(&text, &options, None).err(),
        bitdag::select(&dag, address, &options).err(),
    ] {
        assert_eq!(error.unwrap().message(), "max_depth is 65, and can be at most 64");
    }
}

/// The mask is ten levels below the base, and both selection and the live-out table must reach it.
#[rstest]
fn the_depth_reaches_every_query(#[values("", "br label %next\nnext:")] between: &str) {
    let mut text = String::from("define void @f(i32 %x, <10 x i1> %c, i32 %y) {\n%v0 = and i32 %x, 255\n");
    for level in 0..10 {
        let next = level + 1;
        writeln!(text, "%c{level} = extractelement <10 x i1> %c, i32 {level}").unwrap();
        writeln!(text, "%v{next} = select i1 %c{level}, i32 %v{level}, i32 {next}").unwrap();
    }
    text += between;
    text += "\n%base = inttoptr i32 %v10 to ptr addrspace(5)
        %at = getelementptr i8, ptr addrspace(5) %base, i32 260\nstore i8 0, ptr addrspace(5) %at\nret void\n}";
    let at_depth = |depth| {
        let mut options = Options::default();
        options.max_depth = depth;
        immediates(&text, &options)
    };
    assert_eq!((at_depth(6), at_depth(12)), (vec![0], vec![260]));
}

#[test]
fn what_is_not_modelled_is_named_with_its_line() {
    let text = "define i32 @skipped(ptr %list) {\n%v = va_arg ptr %list, i32\nret i32 %v\n}
        define void @doubted(ptr addrspace(5) %p, i32 %n) {
          call void @llvm.memset.p5.i32(ptr addrspace(5) %p, i8 0, i32 %n, i1 false)\nret void\n}";
    let report = bitdag::fold(text, &Options::default()).unwrap();
    assert_eq!(report.skipped[0].why, "line 2: va_arg is not modelled");
    assert!(report.functions[0].notes[0].starts_with("line 6: a memory intrinsic of unknown length"));
}

#[rstest]
fn a_long_chain_of_values_and_blocks(#[values(Precision::Llvm, Precision::Best)] precision: Precision) {
    let mut text = String::from("define void @f(i32 %v0) {\n");
    for step in 0..20_000 {
        let block = if step % 4 == 0 { format!("br label %b{step}\nb{step}:\n") } else { String::new() };
        writeln!(text, "{block}%v{} = {} i32 %v{step}, %v0", step + 1, ["mul", "xor", "sub"][step % 3])
            .unwrap();
    }
    text += "%low = and i32 %v20000, 255\n%base = inttoptr i32 %low to ptr addrspace(5)
        %at = getelementptr i8, ptr addrspace(5) %base, i32 260\nstore i8 0, ptr addrspace(5) %at\nret void\n}";
    let mut options = Options::default();
    options.precision = precision;
    assert_eq!(immediates(&text, &options), [260]);
}

/// Swaps words for others of their kind, so that much of the result is still IR. `MUTATIONS` runs more.
#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn altered_functions_never_panic() {
    let kinds: [&[&str]; 6] = [
        &["i1", "i7", "i8", "i16", "i24", "i32", "i64", "i65", "i128", "i4096"],
        &[
            "0",
            "1",
            "2",
            "3",
            "-1",
            "31",
            "32",
            "64",
            "4095",
            "65536",
            "-2147483648",
            "9223372036854775807",
            "undef",
            "poison",
        ],
        &["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"],
        &["addrspace(0)", "addrspace(1)", "addrspace(3)", "addrspace(5)", "addrspace(7)", "addrspace(8)"],
        &["zext", "sext", "zeroext", "signext"],
        &["%x", "%v", "%p", "%index", "%raw", "%value", "%base", "%slot"],
    ];
    let files = [
        "corpus/functions/constructs.ll",
        "corpus/functions/access-rules.ll",
        "corpus/bitcasts.ll",
        "corpus/spaces/rules.ll",
    ];
    let cases = ["phi_liveout", "ubfe_of_negative", "mbcnt_addend", "range_attribute", "private_null"];
    let paths = files
        .map(String::from)
        .into_iter()
        .chain(cases.map(|case| format!("tests/pipeline/cases/{case}.ll")));
    let texts: Vec<_> = paths.map(|path| crate::read(&path)).collect();
    let functions: Vec<_> = texts.iter().flat_map(|text| text.split("\ndefine ").skip(1)).collect();
    let rounds = std::env::var("MUTATIONS").map_or(3000, |count| count.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let mut text = format!("define {}", random.choice(&functions).unwrap());
        for _ in 0..random.usize(1..4) {
            let kind = random.choice(kinds).unwrap();
            let present: Vec<_> = kind.iter().filter(|word| text.contains(&format!(" {word}"))).collect();
            if let Some(old) = random.choice(present) {
                let (new, times) = (random.choice(kind).unwrap(), if random.bool() { 1 } else { usize::MAX });
                text = text.replacen(&format!(" {old}"), &format!(" {new}"), times);
            }
        }
        let mut options =
            crate::options(random.choice(["tahiti", "fiji", "gfx1100"]).unwrap(), "live-out", random.u8(..2));
        options.precision = if random.bool() { Precision::Best } else { Precision::Llvm };
        if random.bool() {
            options.spaces = bitdag::Space::ALL.to_vec();
        }
        let run = || {
            bitdag::fold(&text, &options).is_ok()
                && bitdag::dump(&text, &options, bitdag::Stage::Selected, None).is_ok()
        };
        accepted += usize::from(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_or_else(|_| panic!("{text}")),
        );
    }
    assert!(accepted > rounds / 4, "only {accepted} were IR");
}

#[test]
fn each_link_of_a_chain_of_offsets_gets_its_sum() {
    let mut text = String::from("define void @f(ptr addrspace(5) sret(i8) %p0) {\n");
    for step in 1..=4095 {
        writeln!(text, "%p{step} = getelementptr i8, ptr addrspace(5) %p{}, i32 1", step - 1).unwrap();
        writeln!(text, "store volatile i8 0, ptr addrspace(5) %p{step}").unwrap();
    }
    assert!(immediates(&(text + "ret void\n}"), &Options::default()).into_iter().eq(1..=4095));
}

/// With one exit, each search ends where that of the next branch did.
#[rstest]
#[case(3000, 1, false)]
#[case(100, 2, false)]
#[case(3000, 2, true)]
fn a_long_run_of_early_exits_stops_the_search_for_divergence(
    #[case] branches: usize,
    #[case] exits: usize,
    #[case] is_stopped: bool,
) {
    let mut text = String::from("define void @f(i1 %c, ptr addrspace(5) %p) {\n");
    for at in 0..branches {
        writeln!(text, "b{at}:\nbr i1 %c, label %exit{}, label %b{}", at % exits, at + 1).unwrap();
    }
    writeln!(text, "b{branches}:\nbr label %exit0\nexit1:\nbr label %exit0").unwrap();
    text += "exit0:\nstore i8 0, ptr addrspace(5) %p\nret void\n}";
    let notes = &bitdag::fold(&text, &Options::default()).unwrap().functions[0].notes;
    assert_eq!(notes.iter().any(|note| note.contains("divergence was stopped")), is_stopped);
}

/// A function of these lines, whose first is line 2.
fn function(lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| line + "\n").collect();
    format!("define void @f(i32 %a, i1 %c, ptr addrspace(5) sret(i8) %p) {{\n{body}ret void\n}}")
}

/// Each line is 100,000 accesses or 1,000,000 members, so the fourth or the fifth passes the limit.
#[rstest]
#[case("store volatile [100000 x i8] zeroinitializer, ptr addrspace(5) %p", "300000 accesses", 5)]
#[case("load <25000 x i32>, ptr addrspace(5) %p, align 1", "300000 accesses", 5)]
#[case(
    "call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %p, i8 0, i32 400000, i1 0)",
    "300000 accesses",
    5
)]
#[case("extractvalue [1000000 x i8] poison, 0", "4194304 members", 6)]
fn a_function_is_refused_at_the_line_that_makes_it_too_large(
    #[case] line: &str,
    #[case] limit: &str,
    #[case] place: usize,
) {
    let error = bitdag::fold(&function(vec![line.to_owned(); 9]), &Options::default()).unwrap_err();
    assert!(error.message().contains(&format!("limit of {limit}")) && error.line() == Some(place), "{error}");
}

#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn verify_refuses_a_run_that_would_take_too_long() {
    let text = "define <256 x i32768> @f(<256 x i32768> %v) {\n%x = mul <256 x i32768> %v, %v\n\
        %e = extractelement <256 x i32768> %x, i32 0\n%y = insertelement <256 x i32768> %x, i32768 %e, i32 1\n\
        ret <256 x i32768> %y\n}";
    let error = bitdag::verify(text, &Options::default(), bitdag::Sampling::default(), None).unwrap_err();
    assert!(
        error.message().contains("a run of verify is past the limit") && error.line() == Some(2),
        "{error}"
    );
}

/// Copying it for each insert would pass the limit on members.
#[test]
fn an_aggregate_that_is_read_as_it_is_filled_is_written_in_place() {
    let steps = (0..4000).map(|at| {
        let old = if at == 0 { "poison".to_owned() } else { format!("%x{at}") };
        format!("%x{0} = insertvalue [4000 x i32] {old}, i32 {at}, {at}\n%y{at} = extractvalue [4000 x i32] %x{0}, {at}", at + 1)
    });
    let store = "%at = getelementptr i8, ptr addrspace(5) %p, i32 %y1234\nstore i8 0, ptr addrspace(5) %at";
    assert_eq!(immediates(&function(steps.chain([store.to_owned()])), &Options::default()), [1234]);
}

/// The member is 4 until the insert, which must not show through the older value.
#[test]
fn an_aggregate_with_a_later_use_is_kept() {
    let text = "%old = insertvalue { i32 } poison, i32 4, 0\n%new = insertvalue { i32 } %old, i32 8, 0
        %x = extractvalue { i32 } %old, 0\n%at = getelementptr i8, ptr addrspace(5) %p, i32 %x\nstore i8 0, ptr addrspace(5) %at";
    assert_eq!(immediates(&function([text.to_owned()]), &Options::default()), [4]);
}

/// What `%a` brings in reaches the address only after a round for each phi, so giving up must lose the fold too.
#[rstest]
#[case::short_and_clean(8, "0", 28)]
#[case::short(8, "%a", 0)]
#[case::long(1000, "%a", 0)]
fn a_ring_of_phis_keeps_no_fact_that_it_loses_late(
    #[case] phis: usize,
    #[case] input: &str,
    #[case] imm: i64,
) {
    let ring = (0..phis).map(|at| format!("%p{at} = phi i32 [ 0, %e ], [ %x{}, %l ]", at + 1));
    let steps = (0..phis).map(|at| format!("%x{at} = xor i32 %p{at}, 16"));
    let end = format!(
        "%x{phis} = or i32 %p0, {input}\n%q = inttoptr i32 %p0 to ptr addrspace(5)
        %g = getelementptr i8, ptr addrspace(5) %q, i32 28\nstore i8 0, ptr addrspace(5) %g\nbr i1 %c, label %l, label %r\nr:"
    );
    let mut options = Options::default();
    options.precision = Precision::Best;
    let text = function(["e:\nbr label %l\nl:".to_owned()].into_iter().chain(ring).chain(steps).chain([end]));
    assert_eq!(immediates(&text, &options), [imm]);
}

#[rstest]
#[case(20, false)]
#[case(2000, true)]
#[ignore = "slow without optimisation; CI runs it"]
fn a_long_chain_of_sums_stops_with_a_note(#[case] links: usize, #[case] is_stopped: bool) {
    let steps = (0..links).map(|at| format!("%y{at} = add i32 %x{at}, 1\n%x{} = add i32 %y{at}, %a", at + 1));
    let store = format!("%q = inttoptr i32 %x{links} to ptr addrspace(5)\nstore i8 0, ptr addrspace(5) %q");
    let text = function(["%x0 = mul i32 %a, %a".to_owned()].into_iter().chain(steps).chain([store]));
    let function = &bitdag::fold(&text, &crate::options("gfx900", "live-out", 2)).unwrap().functions[0];
    assert_eq!(function.notes.iter().any(|note| note.contains("did not settle")), is_stopped);
    assert!(is_stopped || function.accesses[0].imm == links as i64);
}
