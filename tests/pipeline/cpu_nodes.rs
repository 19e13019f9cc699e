//! The nodes of X86, AArch64 and RISC-V, each against the generic nodes that it is a lowering of.

use rstest::rstest;

use crate::stages::{check, log, verdict};

const LEAST: &str = "t5: i32 = smin t1, t2";
const BELOW: &str = "t5: i1 = setcc t1, t2, setult:ch; t6: ch = brcond t0, t5, BasicBlock:ch<yes 0x1>; \
    t7: ch = br t6, BasicBlock:ch<no 0x2>";
const WIDE_SUM: &str = "t5: i32 = truncate t4; t6: i64 = build_pair t1, t2; t7: i64 = build_pair t5, t1; \
    t8: i64 = add t6, t7";
const LANES: &str = "t5: v4i32 = BUILD_VECTOR t1, t2, Constant:i32<7>, Constant:i32<-9>";
const GLOBAL: &str = "t5: i64 = add t4, GlobalAddress:i64<ptr @a> + 4";
const STEPPED: &str = "t5: i32,ch = load<(load (s32) from %ir.p)> t0, t4, undef:i64; t6: i64 = zero_extend t5; \
    t7: i64 = add t4, Constant:i64<4>; t8: i64 = xor t6, t7";
const PRODUCT: &str = "t5: ch,glue = callseq_start t0, TargetConstant:i32<0>, TargetConstant:i32<0>; \
    t6: ch,glue = CopyToReg t5, Register:i32 $x10, t1; t7: ch,glue = CopyToReg t6, Register:i32 $x11, t2, t6:1; \
    t8: ch,glue = RISCVISD::CALL t7, TargetExternalSymbol:i32'__mulsi3' [TF=1], Register:i32 $x10, Register:i32 $x11, RegisterMask:Untyped, t7:1; \
    t9: ch,glue = callseq_end t8, TargetConstant:i32<0>, TargetConstant:i32<0>, t8:1; \
    t10: i32,ch,glue = CopyFromReg t9, Register:i32 $x10, t9:1";
const ON_THE_STACK: &str = "t5: ch,glue = callseq_start t0, TargetConstant:i32<8>, TargetConstant:i32<0>; \
    t6: i32,ch = CopyFromReg t5, Register:i32 $esp; t7: i32 = add t6, Constant:i32<4>; \
    t8: ch = store<(store (s32) into stack)> t5, t1, t6, undef:i32; \
    t9: ch = store<(store (s32) into stack + 4)> t5, t2, t7, undef:i32; t10: ch = TokenFactor t9, t8; \
    t11: ch,glue = X86ISD::CALL t10, TargetExternalSymbol:i32'__udivsi3', RegisterMask:Untyped; \
    t12: ch,glue = callseq_end t11, TargetConstant:i32<8>, TargetConstant:i32<0>, t11:1; \
    t13: i32,ch,glue = CopyFromReg t12, Register:i32 $eax, t12:1";
const SWITCH: &str = "t5: ch = br_jt t0, JumpTable:i64<0>, t4";
const RELATIVE_ENTRY: &str = "t5: i64 = X86ISD::WrapperRIP TargetJumpTable:i64<0>; t6: i64 = shl t4, Constant:i8<2>; \
    t7: i64 = add t5, t6; t8: i64,ch = load<(load (s32) from jump-table), sext from i32> t0, t7, undef:i64; \
    t9: i64 = add t5, t8; t10: ch = brind t8:1, t9";

/// `after` is right, and is wrong once its text `right` is replaced by `wrong`.
#[rstest]
#[case(
    LEAST,
    "t5: i32 = X86ISD::CMP t1, t2; t6: i32 = X86ISD::CMOV t2, t1, TargetConstant:i8<12>, t5",
    "<12>",
    "<8>"
)]
#[case(
    LEAST,
    "t5: i32,i32 = AArch64ISD::SUBS t1, t2; t6: i32 = AArch64ISD::CSEL t1, t2, Constant:i32<11>, t5:1",
    "<11>",
    "<3>"
)]
#[case(LEAST, "t5: i32 = RISCVISD::SELECT_CC t1, t2, setlt:ch, t1, t2", "setlt", "setult")]
#[case(
    BELOW,
    "t5: i32,i32 = X86ISD::SUB t1, t2; t6: ch = X86ISD::BRCOND t0, BasicBlock:ch<yes 0x1>, TargetConstant:i8<2>, t5:1; \
     t7: ch = br t6, BasicBlock:ch<no 0x2>",
    "i8<2>",
    "i8<6>"
)]
#[case(
    BELOW,
    "t5: i32,i32 = AArch64ISD::SUBS t1, t2; t6: ch = AArch64ISD::BRCOND t0, BasicBlock:ch<yes 0x1>, Constant:i32<3>, t5:1; \
     t7: ch = br t6, BasicBlock:ch<no 0x2>",
    "i32<3>",
    "i32<2>"
)]
#[case(
    WIDE_SUM,
    "t5: i32 = truncate t4; t6: i32,i32 = X86ISD::ADD t1, t5; t7: i32,i32 = X86ISD::ADC t2, t1, t6:1; t8: i64 = build_pair t6, t7",
    "ADC",
    "SBB"
)]
#[case(
    "t5: i32 = and t1, Constant:i32<4080>",
    "t5: i32 = AArch64ISD::NVCAST t1; t6: i32 = ANDWri t5, TargetConstant:i32<1799>",
    "1799",
    "1798"
)]
#[case(
    "t5: i32 = truncate t4; t6: i32 = and t1, Constant:i32<31>; t7: i32 = srl t5, t6; t8: i64 = sign_extend t7",
    "t5: i64 = any_extend t1; t6: i64 = RISCVISD::SRLW t4, t5",
    "SRLW",
    "SRAW"
)]
#[case(
    &format!("{LANES}; t6: v4i32 = vector_shuffle<3,2,1,0> t5, undef:v4i32"),
    &format!("{LANES}; t6: v4i32 = X86ISD::PSHUFD t5, TargetConstant:i8<27>"),
    "<27>",
    "<30>"
)]
#[case(
    &format!("{LANES}; t6: v4i32 = vector_shuffle<1,0,3,2> t5, undef:v4i32"),
    &format!("{LANES}; t6: v4i32 = AArch64ISD::REV64 t5"),
    "REV64 t5",
    "TRN2 t5, t5"
)]
#[case(
    "t5: v2i32 = BUILD_VECTOR Constant:i32<3>, Constant:i32<-2>",
    "t5: i64 = X86ISD::Wrapper TargetConstantPool:i64<<2 x i32> <i32 3, i32 -2>> 0; \
     t6: v2i32,ch = load<(load (s64) from constant-pool)> t0, t5, undef:i64",
    "i32 -2",
    "i32 2"
)]
#[case(
    GLOBAL,
    "t5: i64 = X86ISD::WrapperRIP TargetGlobalAddress:i64<ptr @a> + 4; t6: i64 = add t4, t5",
    "+ 4",
    "+ 8"
)]
#[case(
    STEPPED,
    "t5: i32,i64,ch = load<(load (s32) from %ir.p), <post-inc>> t0, t4, Constant:i64<4>; t6: i64 = zero_extend t5; \
     t8: i64 = xor t6, t5:1",
    "post-inc",
    "pre-inc"
)]
#[case("t5: i32 = mul t1, t2", PRODUCT, "__mulsi3", "__udivsi3")]
#[case("t5: i32 = udiv t1, t2", ON_THE_STACK, "t5, t2, t7", "t5, t1, t7")]
#[case(
    "t5: f32 = bitcast t1; t6: f32 = bitcast t2; t7: i1 = setcc t5, t6, setoge:ch",
    &(PRODUCT.replace("__mulsi3", "__gesf2") + "; t11: i1 = setcc t10, Constant:i32<0>, setge:ch"),
    "__gesf2",
    "__lesf2"
)]
#[case(
    "t5: i1 = setcc t2, Constant:i32<0>, setne:ch; t6: i32 = select t5, t1, Constant:i32<0>",
    "t5: i32 = RISCVISD::CZERO_EQZ t1, t2",
    "EQZ",
    "NEZ"
)]
#[case(SWITCH, RELATIVE_ENTRY, "i8<2>", "i8<3>")]
#[case(
    SWITCH,
    "t5: i64 = AArch64ISD::ADR TargetJumpTable:i64<0>; t6: i64 = add t4, Constant:i64<0>; \
     t7: i64,i64 = JumpTableDest32 t5, t6, TargetJumpTable:i32<0>; t8: ch = brind t0, t7",
    "t4, Constant:i64<0>",
    "t4, Constant:i64<1>"
)]
fn a_lowering_passes_and_its_neighbour_is_a_fault(
    #[case] before: &str,
    #[case] after: &str,
    #[case] right: &str,
    #[case] wrong: &str,
) {
    assert_eq!(verdict(&check(&log(before, after), None)), "fine");
    assert_eq!(verdict(&check(&log(before, &after.replace(right, wrong)), None)), "fault");
}

#[test]
fn the_halves_of_an_address_must_name_one_place() {
    let after = "t5: i64 = AArch64ISD::ADRP TargetGlobalAddress:i64<ptr @a> + 4 [TF=1]; \
        t6: i64 = AArch64ISD::ADDlow t5, TargetGlobalAddress:i64<ptr @a> + 4 [TF=34]; t7: i64 = add t4, t6";
    assert_eq!(verdict(&check(&log(GLOBAL, after), None)), "fine");
    for (right, wrong) in [("@a> + 4 [TF=1]", "@b> + 4 [TF=1]"), ("4 [TF=1]", "8 [TF=1]"), ("TF=34", "TF=35")]
    {
        assert_ne!(verdict(&check(&log(GLOBAL, &after.replace(right, wrong)), None)), "fine", "{wrong}");
    }
}

#[rstest]
#[case::another_table(SWITCH, RELATIVE_ENTRY, "Table:i64<0>", "Table:i64<1>")]
#[case::another_base(SWITCH, RELATIVE_ENTRY, "add t5, t8", "add t7, t8")]
#[case::an_unsigned_distance(SWITCH, RELATIVE_ENTRY, "sext", "zext")]
#[case::a_gap_between_arguments(
    "t5: i32 = udiv t1, t2",
    ON_THE_STACK,
    "t6, Constant:i32<4>",
    "t6, Constant:i32<8>"
)]
#[case::a_lost_argument("t5: i32 = udiv t1, t2", ON_THE_STACK, "TokenFactor t9, t8", "TokenFactor t8")]
fn a_jump_or_a_call_of_another_form_is_not_checked(
    #[case] before: &str,
    #[case] after: &str,
    #[case] right: &str,
    #[case] wrong: &str,
) {
    assert_eq!(check(&log(before, &after.replace(right, wrong)), None).checked, 0);
}

#[rstest]
#[case::side_by_side("fi#-2: size=4, align=4, fixed, at location [SP+8]", "fine")]
#[case::apart("fi#-2: size=4, align=4, fixed, at location [SP+12]", "fault")]
#[case::not_shown("fi#-2: dead", "(the places of stack arguments)")]
fn one_load_may_cover_two_arguments_that_lie_side_by_side(#[case] second: &str, #[case] expected: &str) {
    let before = "t5: i32,ch = load<(load (s32) from %fixed-stack.1)> t0, FrameIndex:i32<-1>, undef:i32; \
        t6: i32,ch = load<(load (s32) from %fixed-stack.0)> t0, FrameIndex:i32<-2>, undef:i32; \
        t7: i32 = X86ISD::MUL_IMM t6, Constant:i32<1>; t8: i64 = build_pair t5, t7";
    let after =
        "t5: i64,ch = load<(load (s64) from %fixed-stack.1, align 4)> t0, FrameIndex:i32<-1>, undef:i32";
    let end = format!(
        "*** MachineFunction at end of ISel ***\nFrame Objects:\n  {second}\n  \
         fi#-1: size=4, align=16, fixed, at location [SP+4]\n# End machine code for function f.\n"
    );
    assert_eq!(verdict(&check(&(log(before, after) + &end), None)), expected);
}

#[test]
fn a_float_with_few_bits_is_read_exactly_from_seven_digits() {
    let before = "t5: i64 = bitcast ConstantFP:f64<9.223372e+18>";
    let after = format!("t5: i64 = or Constant:i64<{}>, Constant:i64<0>", 2_f64.powi(63).to_bits());
    assert_eq!(verdict(&check(&log(before, &after), None)), "fine");
}

#[test]
fn a_value_that_is_too_wide_to_double_is_not_checked() {
    let before = "t5: i16400 = zero_extend t1; t6: i32 = truncate t5";
    let after = "t5: i16400 = zero_extend t1; t6: i32,i32 = shl_parts t5, t5, t2";
    assert_eq!(verdict(&check(&log(before, after), None)), "shl_parts");
}

/// Each flag that an instruction leaves undefined may be either, so a later stage cannot rest on it.
#[test]
fn an_undefined_flag_is_not_read() {
    let before = "t5: i32 = and t1, Constant:i32<1>; t6: i8 = truncate t5";
    let after = "t5: i32 = X86ISD::BT t1, Constant:i32<0>; t6: i8 = X86ISD::SETCC TargetConstant:i8<2>, t5";
    assert_eq!(verdict(&check(&log(before, after), None)), "fine");
    assert_eq!(verdict(&check(&log(before, &after.replace("i8<2>", "i8<6>")), None)), "fault");
}

#[rstest]
#[case("t5: ch = store<(store (s32) into %stack.0), odd> t0, t1, FrameIndex:i64<0>, undef:i64")]
#[case(
    "t7: aarch64mfp8 = frob t1; t5: ch = store<(store (s8) into %stack.0)> t0, t7, FrameIndex:i64<0>, undef:i64"
)]
fn a_store_that_is_not_understood_may_write_its_temporary(#[case] store: &str) {
    let after =
        format!("{store}; t6: i32,ch = load<(load (s32) from %stack.0)> t5, FrameIndex:i64<0>, undef:i64");
    assert_eq!(verdict(&check(&log("t5: i32 = or t1, t1", &after), None)), "store");
}

/// In the later stage the address is the same on every random input, and differs on the one that the assertion allows.
#[test]
fn a_load_that_leaves_its_usual_place_raises_no_alarm() {
    let graph = |choice: &str| {
        format!(
            "t5: i64,ch = CopyFromReg t0, Register:i64 %5; t6: ch = store<(store (s32))> t0, t1, t4, undef:i64; \
             {choice}; t10: i32,ch = load<(load (s32))> t6, t9, undef:i64"
        )
    };
    let before = graph("t7: i1 = setcc t2, Constant:i32<0>, setne:ch; t9: i64 = select t7, t5, t4");
    let after = graph("t9: i64 = RISCVISD::SELECT_CC t2, Constant:i32<0>, setne:ch, t5, t4");
    let in_place = "t5: i64,ch = CopyFromReg t0, Register:i64 %5; t6: ch = store<(store (s32))> t0, t1, t4, undef:i64; \
        t7: i1 = setcc t2, Constant:i32<0>, setne:ch; t8: i32,ch = load<(load (s32))> t6, t5, undef:i64; \
        t10: i32 = select t7, t8, t1";
    assert_eq!(verdict(&check(&log(&before, &after), None)), "fine");
    assert_ne!(verdict(&check(&log(in_place, &after), None)), "fault");
}

#[test]
fn an_undefined_lane_of_a_condition_may_choose_between_equal_values() {
    let graph = |lane: &str| {
        format!(
            "t5: v2i32 = BUILD_VECTOR t1, t2; t6: v2i32 = BUILD_VECTOR t2, t2; t7: v2i32 = X86ISD::PCMPGT t5, t6; \
             t8: v2i32 = vector_shuffle<0,{lane}> t7, undef:v2i32; t9: v2i32 = vselect t8, t5, t6"
        )
    };
    assert_eq!(verdict(&check(&log(&graph("1"), &graph("u")), None)), "fine");
}

#[test]
fn a_node_that_is_made_again_with_another_operand_is_the_one_that_a_fault_shows() {
    let graph = |sum: &str, operand: &str| {
        format!(
            "t5: i32 = and t1, Constant:i32<255>; {sum}: i32 = X86ISD::MUL_IMM {operand}, Constant:i32<3>"
        )
    };
    let stages = check(&log(&graph("t6", "t5"), &graph("t7", "t1")), None);
    assert!(stages.faults[0].after.node.as_ref().unwrap().text.contains("MUL_IMM t1"));
}
