//! Faults that are planted inside the model, and the rewrites of generated functions.

use std::fmt::Write;

use fastrand::Rng;
use rstest::rstest;

use super::*;
use crate::codegen::pipeline::Compiled;
use crate::dag::{Dag, Opcode, Value};
use crate::known_bits::{Analysis, KnownBits};
use crate::lowering::Facts;
use crate::report::verification::{Counterexample, ViolationKind};

const SUM: &str = "
define void @f(i32 %x, i32 %y) {
  %a = and i32 %x, 255
  %b = and i32 %y, 255
  %sum = add i32 %a, %b
  br label %next
next:
  %base = inttoptr i32 %sum to ptr addrspace(5)
  %field = getelementptr i8, ptr addrspace(5) %base, i32 16
  store volatile i8 0, ptr addrspace(5) %field
  ret void
}";

type Rule = fn(&mut Analysis, &Dag, Value) -> (KnownBits, u32);

fn sound(analysis: &mut Analysis, dag: &Dag, value: Value) -> (KnownBits, u32) {
    (analysis.known_bits(dag, value), analysis.sign_bits(dag, value))
}

fn add_without_carry(analysis: &mut Analysis, dag: &Dag, value: Value) -> (KnownBits, u32) {
    let (Opcode::Add, &[a, b]) = (dag[value].opcode(), dag[value].operands()) else {
        return sound(analysis, dag, value);
    };
    let zeros = [a, b].map(|operand| analysis.known_bits(dag, operand).min_leading_zeros());
    (KnownBits::unknown(32 - zeros[0].min(zeros[1])).zext(32), 1)
}

/// Checks `SUM`, changed by `spoil` and analysed by `rule`, against the built graphs of `source`.
fn planted(source: &str, rule: Rule, spoil: fn(&mut Compiled)) -> Option<Counterexample> {
    planted_in(SUM, source, rule, spoil)
}

fn planted_in(text: &str, source: &str, rule: Rule, spoil: fn(&mut Compiled)) -> Option<Counterexample> {
    let mut options = Options { precision: crate::Precision::Best, ..Options::default() };
    if text.contains("gfx900") {
        options.spaces = crate::Space::ALL.to_vec();
    }
    let arena = bumpalo::Bump::new();
    let modules = [text, source].map(|text| crate::syntax::ir::Module::parse(text, &arena).unwrap());
    let [unit, original] = modules.each_ref().map(|module| {
        let function = &module.functions[0];
        Unit::new(module, function, module.body(function, &arena).unwrap(), &arena, &options)
    });
    let mut compiled = unit.compile(&options, Goal::Graphs(Stage::Selected)).unwrap().unwrap();
    compiled.knowledge.registers.clear();
    spoil(&mut compiled);
    let built = original.compile(&options, Goal::Graphs(Stage::Built)).unwrap().unwrap();
    let mut analysis = compiled.analysis(&options);
    let claims = Claims::new(&compiled, |dag, value| rule(&mut analysis, dag, value));
    report(&unit, &Checker::new(&compiled, claims, &built), Sampling { runs: 300, seed: 0 }).counterexample
}

#[test]
fn nothing_planted_is_nothing_found() {
    assert_eq!(planted(SUM, sound, |_| {}), None);
}

#[test]
fn an_unsound_transfer_function_is_caught() {
    let found = planted(SUM, add_without_carry, |_| {}).unwrap();
    assert_eq!(found.kind, ViolationKind::KnownBits);
    assert!(
        found.why.contains("claimed to be 000000000000000000000000????????, but it is 256 (0x100)"),
        "{found}"
    );
}

#[test]
fn a_claim_about_another_lane_is_held_against_another_lane() {
    let text = "define amdgpu_ps i32 @f(i32 %x) {
      %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
      %ok = icmp sge i32 %x, 0
      call void @llvm.amdgcn.kill(i1 %ok)
      call void @llvm.assume(i1 %ok)
      ret i32 %first
    }";
    let takes_own_lane: Rule = |analysis, dag, value| match dag[value].crosses_lanes() {
        true => (KnownBits::unknown(31).zext(32), 1),
        false => sound(analysis, dag, value),
    };
    let found = planted_in(text, text, takes_own_lane, |_| {}).unwrap();
    assert!(
        found.inputs.iter().any(|it| it.name == "argument %x in another lane" && it.value.starts_with('-')),
        "{found}"
    );
    assert_eq!(planted_in(text, text, sound, |_| {}), None);
}

/// Facts that are wrong for the sum, which has nine bits.
fn eight_bits() -> Facts {
    Facts { known: Facts::unknown(32).known.zext_from(8), sign_bits: 1 }
}

fn sum_register(compiled: &Compiled) -> usize {
    compiled.frame.registers.iter().position(|register| register.live_out.is_some()).unwrap()
}

#[rstest]
#[case(ViolationKind::LiveOut, |it: &mut Compiled| {
    let reg = sum_register(it);
    it.frame.registers[reg].live_out = Some(eight_bits());
})]
#[case(ViolationKind::Assumption, |it: &mut Compiled| {
    let reg = crate::dag::Reg(sum_register(it) as u32);
    it.knowledge.registers.push((reg, eight_bits()));
})]
#[case(ViolationKind::WrongAddress, |it: &mut Compiled| it.blocks[1].accesses[0].addressing.imm += 4)]
fn a_wrong_record_is_caught(#[case] kind: ViolationKind, #[case] spoil: fn(&mut Compiled)) {
    assert_eq!(planted(SUM, sound, spoil).unwrap().kind, kind);
}

#[test]
fn a_rewrite_that_changes_a_register_is_caught() {
    let found = planted(&SUM.replace("add i32", "or i32"), sound, |_| {}).unwrap();
    assert_eq!(found.kind, ViolationKind::Rewrite);
    assert!(found.why.contains("is given 2, but as built it was given 1"), "{found}");
}

/// A body, and what the final graphs wrongly make of it.
#[rstest]
#[case::volatile_access_moves(
    "store volatile i8 0, Q",
    "store volatile i8 0, P",
    "the volatile access touches"
)]
#[case::store_moves("store i32 %x, Q", "store i32 %x, P", "the byte at")]
#[case::live_store_is_dropped(
    "store i32 %x, P\nstore i32 1, Q",
    "store i32 1, Q",
    "left as what it held before"
)]
#[case::store_before_a_call_is_dropped(
    "store i32 1, P\ncall void @g()\nstore i32 2, P",
    "call void @g()\nstore i32 2, P",
    "as built it was 0x01"
)]
#[case::merged_in_the_wrong_order(
    "store i32 1, P\nstore i32 2, Q",
    "store i64 4294967298, P",
    "left as 0x02, but as built it was 0x01"
)]
#[case::merged_over_a_gap(
    "store i16 1, P\nstore i32 0, Q",
    "store i64 1, P",
    "as built it was what it held before"
)]
#[case::forwarded_past_an_alias(
    "store i32 1, P\nstore i32 2, ptr addrspace(5) %other\n%v = load i32, P\nstore i32 %v, ptr addrspace(1) null",
    "store i32 1, P\nstore i32 2, ptr addrspace(5) %other\nstore i32 1, ptr addrspace(1) null",
    "in address space 1"
)]
#[case::poison_is_stored(
    "%v = add i32 %x, %x\nstore i32 %v, P",
    "%v = add nuw i32 %x, %x\nstore i32 %v, P",
    "left as poison"
)]
#[case::freeze_is_dropped(
    "%v = add nuw i32 %x, %x\n%f = freeze i32 %v\n%a = inttoptr i32 %f to ptr addrspace(5)\nstore i8 0, ptr addrspace(5) %a",
    "%v = add nuw i32 %x, %x\n%a = inttoptr i32 %v to ptr addrspace(5)\nstore i8 0, ptr addrspace(5) %a",
    "this store is undefined"
)]
fn a_wrong_rewrite_of_memory_is_caught(#[case] source: &str, #[case] rewritten: &str, #[case] why: &str) {
    let [source, rewritten] = [source, rewritten].map(|body| {
        let body = body.replace('P', "ptr addrspace(5) %p").replace('Q', "ptr addrspace(5) %q");
        format!(
            "define void @f(ptr addrspace(5) %p, ptr addrspace(5) %other, i32 %x) {{
             %q = getelementptr i8, ptr addrspace(5) %p, i32 4\n{body}\nret void\n}}\ndeclare void @g()"
        )
    });
    assert_eq!(planted_in(&source, &source, sound, |_| {}), None);
    let found = planted_in(&rewritten, &source, sound, |_| {}).unwrap();
    assert!(found.kind == ViolationKind::Rewrite && found.why.contains(why), "{found}");
}

/// LLVM drops the `freeze`, as it takes no register to be poison.
const FROZEN: &str = "
define void @f(i32 %x) {
  %low = and i32 %x, -2
  %sum = add nuw i32 %low, -16
  br label %next
next:
  %frozen = freeze i32 %sum
  store i32 %frozen, ptr addrspace(1) null
  ret void
}";

#[test]
fn a_frozen_poison_is_tried_at_any_value() {
    assert_eq!(planted_in(FROZEN, FROZEN, sound, |_| {}), None);
    let assume_even = |it: &mut Compiled| {
        let (reg, _) = crate::lowering::registers_written(&it.blocks[0].block.dag).next().unwrap();
        it.knowledge
            .registers
            .push((reg, Facts { known: crate::known_bits::Known64::zeros(1, 32), sign_bits: 1 }));
    };
    // Whenever the sum is not poison, it is even.
    let found = planted_in(FROZEN, FROZEN, sound, assume_even).unwrap();
    assert!(found.inputs.iter().any(|input| input.name.contains("frozen poison")), "{found}");
}

/// A function with one volatile access behind random arithmetic.
fn address_function(rng: &mut Rng, index: usize) -> String {
    const OPERATIONS: &str = "add,add nuw,add nsw,sub,mul,mul nuw,and,and,or,or disjoint,xor,udiv,urem,sdiv";
    const CONSTANTS: [i32; 12] = [1, 2, 3, 4, 12, 16, 255, 4092, 65535, -1, -4, -256];
    let operations: Vec<_> = OPERATIONS.split(',').collect();
    let mut text = format!("define void @f{index}(i32 %v0, i32 %v1, i16 signext %s, i1 %c) {{\n");
    text += "%v2 = sext i16 %s to i32\n";
    let count = rng.usize(4..10);
    for at in 3..count {
        let (last, other) = (format!("i32 %v{}", at - 1), format!("%v{}", rng.usize(..at)));
        let operand = if rng.u8(..3) == 0 { other } else { rng.choice(CONSTANTS).unwrap().to_string() };
        let instruction = match rng.u8(..10) {
            0 | 1 => format!(
                "{} {last}, {}",
                rng.choice(["shl", "shl nuw", "lshr", "ashr"]).unwrap(),
                rng.u8(1..18)
            ),
            2 => format!("select i1 %c, {last}, i32 {operand}"),
            3 => {
                format!("call i32 @llvm.{}.i32({last}, i32 {operand})", rng.choice(["umin", "smax"]).unwrap())
            }
            _ => format!("{} {last}, {operand}", rng.choice(&operations).unwrap()),
        };
        writeln!(text, "%v{at} = {instruction}").unwrap();
        if rng.u8(..8) == 0 {
            writeln!(text, "br label %b{at}\nb{at}:").unwrap();
        }
    }
    let (offset, ty) =
        (rng.choice([4, 60, 4092, -4]).unwrap(), rng.choice(["i8", "i64", "<3 x i32>"]).unwrap());
    text + &format!(
        "%base = inttoptr i32 %v{} to ptr addrspace(5)
         %field = getelementptr i8, ptr addrspace(5) %base, i32 {offset}
         store volatile {ty} zeroinitializer, ptr addrspace(5) %field, align 4
         ret void\n}}\n",
        count - 1
    )
}

#[rstest]
#[ignore = "slow without optimisation; CI runs it"]
fn generated_addresses_survive_every_pass(
    #[values("fiji", "gfx1100")] cpu: &str,
    #[values(crate::Precision::Llvm, crate::Precision::Best)] precision: crate::Precision,
) {
    let mut rng = Rng::with_seed(7);
    let text: String = (0..200).map(|index| address_function(&mut rng, index)).collect();
    let options = Options { cpu: cpu.parse().unwrap(), precision, ..Options::default() };
    let verification = verify(&text, &options, Sampling { runs: 40, seed: 1 }, None).unwrap();
    assert!(verification.passed(), "{verification}");
    let reached = verification.functions.iter().filter(|function| function.unreached.is_empty());
    assert!(reached.count() > 120, "{verification}");
}

#[test]
fn a_sign_extended_offset_beside_a_scalar_base_is_caught() {
    let text = "define void @f(ptr addrspace(1) inreg %p, i32 %i) \"target-cpu\"=\"gfx900\" {
      %wide = zext i32 %i to i64
      %q = getelementptr i8, ptr addrspace(1) %p, i64 %wide
      store i8 0, ptr addrspace(1) %q
      ret void
    }";
    assert_eq!(planted_in(text, text, sound, |_| {}), None);
    let found = planted_in(text, text, sound, |compiled| {
        compiled.blocks[0].accesses[0].addressing.base_use = crate::codegen::select::BaseUse::SignExtended;
    });
    assert_eq!(found.unwrap().kind, ViolationKind::WrongAddress);
}
