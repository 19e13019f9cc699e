//! One case for each rule: it fires on the left side and gives the right, which refines it.

use bumpalo::Bump;
use rstest::rstest;

use super::*;
use crate::dag::{Attr, CHAIN, Dag, Flags, I1, I32, I64, Opcode, Predicate, Reg, Type, Value};
use crate::known_bits::{Analysis, Precision};
use crate::lowering::Frame;
use crate::semantics::exec::evaluate;
use crate::targets::{Cpu, Subtarget};

type WordRule = fn(&mut Combiner, &Op) -> Option<Value>;

/// `x`, `y` and `z` are divergent, `u` and `v` uniform, `p` and `q` conditions, and `w` is 64 bits.
const VARIABLES: &str = "xyzuvpqw";

/// Reads `(opcode.flag:type/from operands…)`; all but the opcode may be left out.
fn read<'t>(dag: &mut Dag, words: &mut impl Iterator<Item = &'t str>, ty: Type) -> Option<Value> {
    let word = words.next().filter(|&word| word != ")")?;
    if let Ok(number) = word.parse::<i64>() {
        return Some(dag.constant(number as u64, ty));
    }
    if let Some(index) = VARIABLES.find(word) {
        let ty = [I32, I32, I32, I32, I32, I1, I1, I64][index];
        let flags = if index < 3 { Flags::VARIES } else { Flags::empty() };
        let reg = Attr::Reg(Reg(index as u32));
        return Some(dag.make(Opcode::CopyFromReg, &[ty, CHAIN], &[dag.entry()], reg, flags));
    }
    let head = words.next()?;
    let after = |mark| Some(head.split_once(mark)?.1.split(['.', ':', '/']).next().unwrap());
    let opcode = Opcode::from_name(head.split(['.', ':', '/']).next()?).unwrap();
    let mut operands: Vec<Value> = Vec::new();
    loop {
        let like = operands
            .last()
            .map(|&last| dag.ty(last))
            .filter(|&ty| ty != I1 && opcode != Opcode::Shl && opcode != Opcode::Srl);
        let Some(operand) = read(dag, words, like.unwrap_or(I32)) else { break };
        operands.push(operand);
    }
    let ty = after(':').map_or(dag.ty(operands[usize::from(opcode == Opcode::Select)]), |bits| {
        Type::int(bits[1..].parse().unwrap())
    });
    let attr = match opcode {
        Opcode::SetCC => Attr::Predicate(Predicate::Ult),
        _ => after('/').map_or(Attr::None, |from| Attr::From(from.parse().unwrap())),
    };
    let flags = after('.').map_or(Flags::empty(), |flag| Flags::from_name(&flag.to_uppercase()).unwrap());
    // A freeze stays as it is written, so that it can be given poison.
    Some(if opcode == Opcode::Freeze {
        dag.make(opcode, &[ty], &operands, attr, flags)
    } else {
        dag.get(opcode, ty, &operands, attr, flags)
    })
}

fn build(dag: &mut Dag, text: &str) -> Value {
    let spaced = text.replace('(', "( ").replace(')', " )");
    read(dag, &mut spaced.split_whitespace(), I32).unwrap()
}

fn print(dag: &Dag, value: Value) -> String {
    let node = &dag[value];
    match (dag.as_signed(value), node.attr()) {
        (Some(number), _) => number.to_string(),
        (_, Attr::Reg(reg)) => VARIABLES[reg.0 as usize..][..1].to_owned(),
        (_, attr) => {
            let operands: Vec<_> = node.operands().iter().map(|&operand| print(dag, operand)).collect();
            format!(
                "({} {:?} {} {attr:?} {})",
                node.opcode().name(),
                node.flags(),
                dag.ty(value),
                operands.join(" ")
            )
        }
    }
}

/// What `rule` makes of the expression, or none if it does not fire.
fn apply(rule: WordRule, text: &str) -> Option<String> {
    let arena = Bump::new();
    let mut dag = Dag::new(&arena);
    let value = build(&mut dag, text);
    let root = dag.copy_to_reg(dag.entry(), Reg(99), value);
    dag.set_root(root);
    dag.ids().rev().for_each(|id| dag.remove_if_unused(id, &mut |_| ()));
    let (target, mut analysis) = (
        Subtarget::new(crate::Llvm::V22, "fiji".parse::<Cpu>().unwrap(), false, &[]),
        Analysis::new(Precision::Llvm),
    );
    let (before, op) = (print(&dag, value), Op::of(&dag, value).unwrap());
    let new = rule(&mut Combiner::new(&mut dag, &mut Frame::default(), &mut analysis, &target, 2), &op);
    let after = print(&dag, new.filter(|&new| new != value).unwrap_or(dag[root].operands()[1]));
    (after != before).then_some(after)
}

#[rstest]
#[case(reassociate::constants, "(add.nuw (add.nuw x 4) 8)", "(add.nuw x 12)")]
#[case(reassociate::constants, "(add.nuw (add x 4) 8)", "(add x 12)")]
#[case(reassociate::constants, "(and y (and x 255))", "(and (and x y) 255)")]
#[case(reassociate::sum, "(add (or (shl x 4) 3) y)", "(add (add y (shl x 4)) 3)")]
#[case(reassociate::group_uniform_operands, "(add u (add x v))", "(add (add u v) x)")]
#[case(add::absorb_into_constant_difference, "(add (sub 5 x) 3)", "(sub 8 x)")]
#[case(add::absorb_constant_of_or, "(add.nuw (or (shl x 4) 3) 20)", "(add (shl x 4) 23)")]
#[case(add::cancel_difference, "(add y (sub x y))", "x")]
#[case(add::cancel_difference, "(add (sub 0 x) y)", "(sub y x)")]
#[case(add::hoist_constant_of_difference, "(add (sub 5 x) y)", "(add (sub y x) 5)")]
#[case(add::fold_into_product, "(add (mul x 12) x)", "(mul x 13)")]
#[case(add::to_disjoint_or, "(add (shl x 4) 12)", "(or.disjoint (shl x 4) 12)")]
#[case(add::treat_or_as_sum, "(or (add (shl x 4) 32) 4)", "(add (shl x 4) 36)")]
#[case(add::drop_saturation, "(uaddsat (srl x 1) (srl y 1))", "(add (srl x 1) (srl y 1))")]
#[case(add::drop_saturation, "(saddsat (sra x 1) (sra y 1))", "(add (sra x 1) (sra y 1))")]
#[case(cast::count_nonzero, "(ctlz (or x 1))", "(ctlz_zero_undef (or x 1))")]
#[case(add::subtract_constant, "(sub x 4)", "(add x -4)")]
#[case(add::cancel_sum, "(sub (add x y) x)", "y")]
#[case(add::cancel_sum, "(sub x (add x y))", "(sub 0 y)")]
#[case(add::hoist_constant_of_operand, "(sub y (add x 4))", "(add (sub y x) -4)")]
#[case(logic::absorb_operand, "(or (and x y) x)", "x")]
#[case(logic::absorb_operand, "(xor (xor x y) x)", "y")]
#[case(logic::merge_masks, "(or (and x 3) (and x 12))", "(and x 15)")]
#[case(logic::move_constant_inside_mask, "(or (and x 12) 6)", "(and (or x 6) 14)")]
#[case(logic::hoist_common_operation, "(xor (shl x 2) (shl y 2))", "(shl (xor x y) 2)")]
#[case(logic::mark_disjoint, "(or (shl x 2) 3)", "(or.disjoint (shl x 2) 3)")]
#[case(shift::merge_shifts, "(srl (srl x 3) 4)", "(srl x 7)")]
#[case(shift::merge_shifts, "(sra (sra x 20) 20)", "(sra x 31)")]
#[case(shift::opposite_shifts_to_mask, "(shl (srl x 4) 2)", "(and (srl x 2) 1073741820)")]
#[case(shift::opposite_shifts_to_mask, "(srl (shl x 8) 8)", "(and x 16777215)")]
#[case(shift::distribute_over_constant, "(shl (add x 3) 2)", "(add (shl x 2) 12)")]
#[case(shift::into_product, "(shl (mul x 3) 2)", "(mul x 12)")]
#[case(shift::commute_with_logic, "(srl (and (srl x 1) 255) 2)", "(and (srl x 3) 63)")]
#[case(shift::to_logical, "(sra (srl x 1) y)", "(srl (srl x 1) y)")]
#[case(multiply::by_power_of_two, "(mul x -8)", "(sub 0 (shl x 3))")]
#[case(multiply::hoist_shift, "(mul (shl x 2) y)", "(shl (mul x y) 2)")]
#[case(multiply::distribute_over_constant, "(mul (add x 2) 12)", "(add (mul x 12) 24)")]
#[case(multiply::to_24_bits, "(mul (srl x 8) 12)", "(MUL_U24 (srl x 8) 12)")]
#[case(multiply::narrow_24_bit_operands, "(MUL_U24 (and x 16777215) 12)", "(MUL_U24 x 12)")]
#[case(multiply::narrow_24_bit_operands, "(MUL_U24:i64 (and x 16777215) y)", "(MUL_U24:i64 x y)")]
#[case(divide::trivially, "(urem x 1)", "0")]
#[case(divide::to_unsigned, "(sdiv (srl x 1) 3)", "(udiv (srl x 1) 3)")]
#[case(divide::by_power_of_two, "(urem x 8)", "(and x 7)")]
#[case(divide::by_multiplying, "(udiv x 12)", "(srl (mulhu x 2863311531) 3)")]
#[case(divide::by_multiplying, "(udiv x 14)", "(srl (mulhu (srl x 1) 2454267027) 2)")]
#[case(
    divide::by_multiplying,
    "(udiv x 7)",
    "(srl (add (srl (sub x (mulhu x 613566757)) 1) (mulhu x 613566757)) 2)"
)]
#[case(divide::remainder_from_quotient, "(urem x 3)", "(sub x (mul (srl (mulhu x 2863311531) 1) 3))")]
#[case(choice::push_into_constant_arms, "(shl (select p 1 2) 2)", "(select p 4 8)")]
#[case(choice::hoist_common_operation, "(select p (add x 4) (add y 4))", "(add (select p x y) 4)")]
#[case(choice::merge_nested, "(select p (select q x y) y)", "(select (and p q) x y)")]
#[case(choice::to_min_or_max, "(select (setcc:i1 x y) y x)", "(umax y x)")]
#[case(choice::to_three_operands, "(umin (umin x y) z)", "(UMIN3 x y z)")]
#[case(choice::to_three_operands, "(smin (smax x -3) 9)", "(SMED3 x -3 9)")]
#[case(cast::take_low_piece, "(truncate:i32 (srl (build_pair:i64 x y) 32))", "y")]
#[case(cast::narrow_operation, "(truncate:i32 (add w 4))", "(add (truncate:i32 w) 4)")]
#[case(cast::truncation_to_mask, "(zero_extend:i32 (truncate:i8 x))", "(and x 255)")]
#[case(
    cast::truncation_to_extension_in_register,
    "(sign_extend:i32 (truncate:i8 x))",
    "(sign_extend_inreg/8 x)"
)]
#[case(cast::to_zero_extension, "(sign_extend:i64 (srl x 1))", "(zero_extend.nneg:i64 (srl x 1))")]
#[case(cast::drop_needless_extension, "(sign_extend_inreg/8 (sra x 24))", "(sra x 24)")]
#[case(cast::drop_needless_abs, "(abs (srl x 1))", "(srl x 1)")]
#[case(cast::merge_assertions, "(AssertZext/8 (AssertZext/8 x))", "(AssertZext/8 x)")]
#[case(cast::expand_bit_field, "(BFE_U32 (sra x 24) 0 8)", "(and (sra x 24) 255)")]
#[case(cast::expand_bit_field, "(BFE_I32 x 0 8)", "(sign_extend_inreg/8 x)")]
#[case(cast::expand_bit_field, "(BFE_I32 x 24 8)", "(sra x 24)")]
#[case(cast::push_freeze_down, "(freeze (add.nuw x 4))", "(add x 4)")]
#[case(demanded::simplify, "(and (srl x 24) 255)", "(srl x 24)")]
#[case(demanded::simplify, "(and (shl x 4) 255)", "(and (shl x 4) 240)")]
#[case(demanded::simplify, "(and (or x 256) 255)", "(and x 255)")]
#[case(demanded::simplify, "(and (sra x 4) 255)", "(and (srl x 4) 255)")]
#[case(demanded::simplify, "(umin (srl x 24) 300)", "(srl x 24)")]
#[case(demanded::simplify, "(shl (srl w 34) 2)", "(zero_extend:i64 (shl.nuw (truncate:i32 (srl w 34)) 2))")]
#[case(demanded::simplify, "(srl (zero_extend:i64 x) 2)", "(zero_extend:i64 (srl x 2))")]
#[case(cast::mask_before_extension, "(and (any_extend:i64 x) 255)", "(zero_extend:i64 (and x 255))")]
#[case::a_change_below_voids_nuw(
    demanded::simplify,
    "(add.nuw (and (srl x 24) 255) 4)",
    "(add (srl x 24) 4)"
)]
fn rewrites(#[case] rule: WordRule, #[case] before: &str, #[case] after: &str) {
    let arena = Bump::new();
    let mut expected = Dag::new(&arena);
    let value = build(&mut expected, after);
    assert_eq!(apply(rule, before), Some(print(&expected, value)));
    assert_eq!(counterexample(before, after), None);
}

/// Runs both sides, and gives inputs on which `after` is poison or another value while `before` is not poison.
fn counterexample(before: &str, after: &str) -> Option<[u64; 8]> {
    let arena = Bump::new();
    let sides = [before, after].map(|text| {
        let mut dag = Dag::new(&arena);
        let value = build(&mut dag, text);
        (dag, value)
    });
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..500 {
        let inputs = [(); 8].map(|()| random.i64(..).wrapping_shr(random.u32(..64)) as u64);
        let run = |side: usize, unset| evaluate(&sides[side].0, &inputs, unset).word(sides[side].1);
        // Where `before` turns on what a freeze chooses, `after` only has to be some value.
        let ([one, other], after) = ([run(0, 0), run(0, u64::MAX)], run(1, random.u64(..)));
        if one.is_some() && (after.is_none() || one == other && after != one) {
            return Some(inputs);
        }
        compared += usize::from(one.is_some() && one == other);
    }
    assert!(compared >= 25, "{before} has a value on only {compared} inputs");
    None
}

#[rstest]
#[case::another_value("(umin (umin x y) z)", "(UMAX3 x y z)")]
#[case::another_product("(mul x 12)", "(MUL_U24 x 12)")]
#[case::another_field("(BFE_U32 (sra x 24) 0 8)", "(sra x 24)")]
#[case::a_flag_is_added("(add (add x 4) 8)", "(add.nuw x 12)")]
#[case::a_freeze_is_dropped("(freeze (add.nuw x 4))", "(add.nuw (freeze x) 4)")]
#[case::poison_spreads("(select p (add.nuw x 4) 0)", "(and (add.nuw x 4) (sign_extend:i32 p))")]
fn a_wrong_rewrite_is_caught(#[case] before: &str, #[case] after: &str) {
    assert!(counterexample(before, after).is_some());
}

#[rstest]
#[case::uniform_sum_is_kept(reassociate::constants, "(add (add u 4) x)")]
#[case::bits_overlap(add::to_disjoint_or, "(add (shl x 2) 12)")]
#[case::or_is_no_sum(add::absorb_constant_of_or, "(add (or x 3) 20)")]
#[case::masks_let_bits_through(logic::merge_masks, "(or (and x 3) (and y 12))")]
#[case::may_be_negative(shift::to_logical, "(sra x y)")]
#[case::shifts_into_the_high_half(demanded::simplify, "(shl (zero_extend:i64 x) 2)")]
#[case::too_wide(multiply::to_24_bits, "(mul (srl x 7) 12)")]
#[case::uniform_product(multiply::to_24_bits, "(mul (srl u 8) 12)")]
#[case::empty_clamp(choice::to_three_operands, "(smin (smax x 9) -3)")]
fn leaves_alone(#[case] rule: WordRule, #[case] text: &str) {
    assert_eq!(apply(rule, text), None);
}
