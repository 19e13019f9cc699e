//! `validate` on MIR: what llc-22 has selected, the same with one thing changed, and code that is written by hand.

use bitdag::report::validation::{Function, Verdict};
use bitdag::{Options, Sampling, Solver, Validator, validate};
use rstest::rstest;

use crate::mutation::survives_mutation;
use crate::stages::z3;

const FIJI: &str = include_str!("../data/machine/fiji.mir");
const GFX1100: &str = include_str!("../data/machine/gfx1100.mir");
const GLOBAL_ISEL: &str = include_str!("../data/machine/gfx942-global-isel.mir");

fn validator(runs: u32, function: Option<&str>, solver: Option<Solver>) -> Validator {
    let (mut validator, mut sampling) = (Validator::default(), Sampling::default());
    sampling.runs = runs;
    (validator.sampling, validator.function, validator.solver) =
        (sampling, function.map(str::to_owned), solver);
    validator
}

fn check(mir: &str, function: &str, solver: Option<Solver>) -> Function {
    validate(mir, &Options::default(), &validator(20, Some(function), solver)).unwrap().functions.remove(0)
}

/// A function `@f` and its code, whose lines are apart by `;`. `%0` to `%2` are the first three vector registers.
fn by_hand(cpu: &str, signature: &str, ir: &str, code: &str) -> String {
    let lines = |text: &str| String::from_iter(text.split(';').map(|line| format!("    {}\n", line.trim())));
    let arguments = String::from_iter((0..3).map(|at| format!("%{at}:vgpr_32 = COPY $vgpr{at};")));
    let (ir, code) = (lines(ir), lines(&format!("{arguments}{code}")));
    format!(
        "--- |\n  define {signature} \"target-cpu\"=\"{cpu}\" {{\n{ir}  }}\n...\n---\nname: f\nbody: |\n  bb.0:\n{code}"
    )
}

/// The verdict, or what stopped the check.
fn verdict(function: &Function) -> &str {
    match function.verdict {
        Verdict::Checked => "checked",
        Verdict::Faulty => "faulty",
        _ => function.why.as_deref().unwrap(),
    }
}

#[rstest]
fn what_llc_selects_is_checked(#[values(FIJI, GFX1100, GLOBAL_ISEL)] mir: &str) {
    let totals = validate(mir, &Options::default(), &validator(10, None, None)).unwrap().totals;
    assert_eq!((totals.checked, totals.faulty, totals.not_checked), (7, 0, 0));
}

/// Changes the first `old` in the code of a function.
fn changed(mir: &str, function: &str, old: &str, new: &str) -> String {
    let start = mir
        .match_indices("\nname:")
        .map(|it| it.0)
        .find(|&at| mir[at + 6..].trim_start().starts_with(function))
        .unwrap();
    let (before, code) = mir.split_at(start + mir[start..].find("\nbody:").unwrap());
    assert!(code.split("\n...").next().unwrap().contains(old), "{old}");
    format!("{before}{}", code.replacen(old, new, 1))
}

#[rstest]
#[case::sign(FIJI, "wide", "V_CMP_LT_I64", "V_CMP_LT_U64", "$vgpr")]
#[case::high_half(FIJI, "wide", "%subreg.sub1", "%subreg.sub0", "$vgpr")]
#[case::clamp(GFX1100, "halves", "V_PK_ADD_U16", "V_PK_ADD_I16", "$vgpr0")]
#[case::loop_exit(GFX1100, "steps", "V_CMP_LT_U32", "V_CMP_LE_U32", "$vgpr0")]
#[case::extended_argument(FIJI, "calling", "V_BFE_I32", "V_BFE_U32", "at a call, $vgpr2")]
#[case::memory_at_a_call(
    GFX1100,
    "calling",
    "SCRATCH_STORE_DWORD",
    "SCRATCH_STORE_SHORT",
    "at a call, private memory"
)]
#[case::demoted_result(FIJI, "demoted", " 128", " 124", "at the return, private memory")]
#[case::constant_table(GFX1100, "lookup", "LOAD_USHORT", "LOAD_DWORD", "LDS")]
#[case::lost_volatile(GLOBAL_ISEL, "lookup", "(volatile store", "(store", "volatile")]
fn a_changed_instruction_is_a_fault(
    #[case] mir: &str,
    #[case] function: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] subject: &str,
) {
    let fault = check(&changed(mir, function, old, new), function, None).fault.unwrap();
    assert!(fault.subject.contains(subject), "{fault}");
}

/// The IR that MIR carries has its division expanded already, and fast math lets that have other results.
#[test]
fn a_difference_under_fast_math_is_not_checked() {
    let function = check(&changed(FIJI, "quotient", "V_MUL_HI_U32", "V_MUL_LO_U32"), "quotient", None);
    assert_eq!(verdict(&function), "fast math");
}

#[test]
fn a_fault_names_the_instruction_that_departs_and_its_line() {
    let fault = check(&changed(FIJI, "wide", "V_LSHRREV_B64", "V_ASHRREV_I64"), "wide", None).fault.unwrap();
    assert!(fault.instruction.unwrap().contains("V_ASHRREV_I64"));
    assert_eq!(fault.source.unwrap().text, "%shifted = lshr i64 %sum, 7");
}

/// The results are worked out from AMD's manuals.
#[rstest]
#[case("V_BFE_U32_e64 -1, 4, 32", 0)]
#[case("V_BFE_I32_e64 240, 4, 4", -1)]
#[case("S_BFE_U32 -1, 2097156, implicit-def $scc", 0x0fff_ffff)]
#[case("V_LSHLREV_B32_e64 33, 1", 2)]
#[case("V_ALIGNBIT_B32_e64 1, 0, 36", 0x1000_0000)]
#[case("V_PERM_B32_e64 1144201745, -2005440939, 218892036", -0x00ff_bbef)]
#[case("V_BITOP3_B32_e64 240, 204, 170, 150", 150)]
#[case("V_MUL_HI_I32_I24_e64 16777215, 2", -1)]
#[case("V_FFBH_I32_e64 -2", 31)]
#[case("V_FFBL_B32_e64 0", -1)]
#[case("V_SUB_U32_e64 1, 2, 1", 0)]
#[case("V_MAXMIN_I32_e64 -5, 9, 7", 7)]
#[case("V_CVT_PK_I16_I32_e64 -40000, 40000", 0x7fff_8000)]
#[case("V_PK_ADD_U16 4, 131073, 8, 1048608, 0, 0, 0, 0, 0", 0x0011_0022)]
#[case("V_CVT_U32_F32_e64 1, 1073741824, 0, 0", 0)]
#[case("V_CNDMASK_B32_e64 0, 1, 1, 2, -1", i32::MIN + 2)]
fn an_instruction_computes(#[case] instruction: &str, #[case] result: i32) {
    let code = format!("$vgpr0 = {instruction}; SI_RETURN implicit $vgpr0");
    let returning =
        |result: i32| check(&by_hand("gfx1100", "i32 @f()", &format!("ret i32 {result}"), &code), "f", None);
    assert_eq!([result, result ^ 1].map(|it| returning(it).verdict), [Verdict::Checked, Verdict::Faulty]);
}

const STORE: &str = "%sum = add i32 %x, 4; %p = inttoptr i32 %sum to ptr addrspace(SPACE); store i32 %y, ptr addrspace(SPACE) %p; ret void";

/// For `%x` of -4 the address is 0.
#[rstest]
#[case("fiji", 5, "BUFFER_STORE_DWORD_OFFEN %1, %0, $private_rsrc_reg, 0, 4, 0, 0", true)]
#[case("gfx900", 5, "BUFFER_STORE_DWORD_OFFEN %1, %0, $private_rsrc_reg, 0, 4, 0, 0", false)]
#[case("gfx1100", 5, "SCRATCH_STORE_DWORD %1, %0, 4, 0", true)]
#[case("gfx1200", 5, "SCRATCH_STORE_DWORD %1, %0, 4, 0", false)]
#[case("tahiti", 3, "DS_WRITE_B32 %0, %1, 4, 0", true)]
#[case("hawaii", 3, "DS_WRITE_B32 %0, %1, 4, 0", false)]
fn the_hardware_drops_a_negative_base(
    #[case] cpu: &str,
    #[case] space: u32,
    #[case] store: &str,
    #[case] drops: bool,
) {
    let mir = by_hand(
        cpu,
        "void @f(i32 %x, i32 %y)",
        &STORE.replace("SPACE", &space.to_string()),
        &format!("{store}; SI_RETURN"),
    );
    assert_eq!(check(&mir, "f", None).fault.map(|it| it.is_dropped), drops.then_some(true));
}

#[rstest]
#[case::poison_excuses("%r = shl i32 %x, %y", "V_LSHLREV_B32_e64 %1, %0", "checked")]
#[case::a_funnel_shift_does_not(
    "%r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %y)",
    "V_LSHLREV_B32_e64 %1, %0",
    "faulty"
)]
#[case::a_flag_excuses("%r = or disjoint i32 %x, %y", "V_ADD_U32_e64 %0, %1, 0", "checked")]
#[case::no_flag("%r = or i32 %x, %y", "V_ADD_U32_e64 %0, %1, 0", "faulty")]
#[case::frozen_poison(
    "%s = or disjoint i32 %x, %y; %r = freeze i32 %s",
    "V_ADD_U32_e64 %0, %1, 0",
    "checked"
)]
#[case::always_undefined("%r = udiv i32 %x, 0", "COPY %0", "(no sampled run is defined)")]
#[case::unknown_instruction("%r = add i32 %x, 0", "V_DOT4_U32_U8 %0", "V_DOT4_U32_U8")]
#[case::unread_modifier("%r = add i32 %x, %y", "V_ADD_U32_e64 16, %0, 0, %1, 0", "V_ADD_U32_e64")]
#[case::unknown_intrinsic("%r = call i32 @llvm.amdgcn.wqm.i32(i32 %x)", "COPY %0", "llvm.amdgcn.wqm")]
#[case::from_another_lane(
    "%r = add i32 %x, 0",
    "V_READFIRSTLANE_B32 %0",
    "V_READFIRSTLANE_B32, across lanes"
)]
#[case::wrong_in_any_lane("%r = add i32 %x, 1", "V_READFIRSTLANE_B32 %0", "faulty")]
#[case::high_half_is_kept("%r = and i32 %x, 65535", "V_ADD_NC_U16_e64 0, %0, 0, 0, 0, 0", "faulty")]
#[case::undefined_register("%r = and i32 %x, 0", "IMPLICIT_DEF", "faulty")]
fn a_function_has_its_verdict(#[case] ir: &str, #[case] instruction: &str, #[case] expected: &str) {
    let code = format!("%3:sreg_32 = {instruction}; $vgpr0 = COPY %3; SI_RETURN implicit $vgpr0");
    let code = if instruction.contains("READFIRSTLANE") { code } else { code.replace("sreg_32", "vgpr_32") };
    let mir = by_hand("gfx1030", "i32 @f(i32 %x, i32 %y)", &format!("{ir}; ret i32 %r"), &code);
    assert_eq!(verdict(&check(&mir, "f", None)), expected);
}

#[test]
fn a_mask_is_no_boolean_and_a_narrow_argument_is_not_extended() {
    let zero_extended = |signature: &str, code: &str| {
        let code = format!("{code}; SI_RETURN implicit $vgpr0");
        check(&by_hand("gfx1030", signature, "%r = zext i1 %b to i32; ret i32 %r", &code), "f", None).verdict
    };
    assert_eq!(zero_extended("i32 @f(i1 zeroext %b)", "$vgpr0 = COPY %0"), Verdict::Checked);
    assert_eq!(zero_extended("i32 @f(i1 %b)", "$vgpr0 = COPY %0"), Verdict::Faulty);
    assert_eq!(
        zero_extended("i32 @f(i1 zeroext %b)", "%3:sreg_32 = V_CMP_NE_U32_e64 0, %0; $vgpr0 = COPY %3"),
        Verdict::Faulty
    );
}

#[rstest]
#[case("%3:vgpr_32 = COPY %9", "nothing defines %9")]
#[case("S_BRANCH %bb.7", "no block `%bb.7`")]
#[case("$vgpr0 = COPY %0.sub3", "no part `sub3`")]
fn damaged_code_is_an_error_with_its_line(#[case] instruction: &str, #[case] message: &str) {
    let mir = by_hand("fiji", "void @f()", "ret void", instruction);
    let error = validate(&mir, &Options::default(), &Validator::default()).unwrap_err();
    assert!(error.message().contains(message), "{error}");
    assert_eq!(error.line(), Some(mir.lines().count()));
}

#[rstest]
#[ignore = "slow without optimisation; CI runs it"]
#[case(FIJI)]
#[ignore = "slow without optimisation; CI runs it"]
#[case(GLOBAL_ISEL)]
fn damage_causes_no_panic(#[case] mir: &str) {
    const WORDS: [&str; 14] = [
        "%0",
        "$scc",
        "$exec",
        ".sub1",
        ":vreg_64",
        ":vgpr_16",
        "-1",
        "4294967296",
        "%stack.0",
        "%bb.0",
        "PHI",
        "i128",
        "X4",
        ", 0",
    ];
    survives_mutation(mir, &WORDS, |text| {
        // Only the function with the first damage is run, since the others are mostly as they were.
        let intact = mir.bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count();
        let function =
            mir[..intact].rsplit_once("\nname:").and_then(|(_, rest)| rest.split_whitespace().next());
        validate(text, &Options::default(), &validator(1, function, None)).is_ok()
    });
}

#[rstest]
#[ignore = "needs z3; CI runs it"]
fn a_function_without_loops_is_proved(#[values(FIJI, GFX1100, GLOBAL_ISEL)] mir: &str) {
    for function in ["wide", "halves", "calling", "demoted", "lookup"] {
        assert_eq!(check(mir, function, Some(z3())).proved, Some(true), "{function}");
    }
    let steps = check(mir, "steps", Some(z3()));
    assert_eq!(
        (steps.verdict, steps.proved, steps.why.as_deref()),
        (Verdict::Checked, Some(false), Some("it has a loop"))
    );
}

/// 0x12345679 * 3 = 0x369d036b, and 3 has an inverse.
#[test]
#[ignore = "needs z3; CI runs it"]
fn the_solver_finds_one_input_in_four_billion() {
    let ir = "%p = mul i32 %x, 3; %c = icmp eq i32 %p, 916259691; %r = zext i1 %c to i32; ret i32 %r";
    let mir = by_hand("gfx900", "i32 @f(i32 %x)", ir, "$vgpr0 = V_MOV_B32_e32 0; SI_RETURN implicit $vgpr0");
    assert_eq!(check(&mir, "f", None).verdict, Verdict::Checked);
    assert_eq!(check(&mir, "f", Some(z3())).fault.unwrap().inputs[0].value, "0x12345679");
}

/// A callee may write what the pointer points to, and another pointer may be the same.
#[rstest]
#[ignore = "needs z3; CI runs it"]
#[case::across_a_barrier("fence seq_cst", "ATOMIC_FENCE 7, 1")]
#[ignore = "needs z3; CI runs it"]
#[case::across_a_store("store i32 %v, ptr addrspace(3) %q", "DS_WRITE_B32_gfx9 %1, %2, 0, 0")]
fn a_load_that_has_moved_is_not_proved(#[case] ir: &str, #[case] instruction: &str) {
    let (signature, load) =
        ("i32 @f(ptr addrspace(3) %p, ptr addrspace(3) %q, i32 %v)", "$vgpr0 = DS_READ_B32_gfx9 %0, 0, 0");
    let is_proved = |first: &str, second: &str| {
        let (ir, code) = (
            format!("{ir}; %r = load i32, ptr addrspace(3) %p; ret i32 %r"),
            format!("{first}; {second}; SI_RETURN implicit $vgpr0"),
        );
        check(&by_hand("gfx900", signature, &ir, &code), "f", Some(z3())).proved
    };
    assert_eq!([is_proved(instruction, load), is_proved(load, instruction)], [Some(true), Some(false)]);
}
