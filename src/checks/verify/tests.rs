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
    let options = Options::default();
    let check = |unit: &Unit, original: &Unit| {
        let mut compiled = unit.compile(&options, Goal::Graphs(Stage::Selected))?.unwrap();
        spoil(&mut compiled);
        let built = original.compile(&options, Goal::Graphs(Stage::Built))?.unwrap();
        let mut analysis = compiled.analysis(&options);
        let claims = Claims::new(&compiled, |dag, value| rule(&mut analysis, dag, value));
        Ok(report(unit, &Checker::new(&compiled, claims, Some(&built)), Sampling::default()))
    };
    let arena = bumpalo::Bump::new();
    let module = crate::input::ir::Module::parse(SUM, &arena).unwrap();
    let function = &module.functions[0];
    let unit =
        Unit { module: &module, function, body: &module.body(function, &arena).unwrap(), arena: &arena };
    let other = crate::input::ir::Module::parse(source, &arena).unwrap();
    let function = &other.functions[0];
    let original =
        Unit { module: &other, function, body: &other.body(function, &arena).unwrap(), arena: &arena };
    let checked: Result<Function> = check(&unit, &original);
    checked.unwrap().counterexample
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

/// The sum has nine bits.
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
    it.assumed.push((reg, eight_bits()));
})]
#[case(ViolationKind::WrongAddress, |it: &mut Compiled| it.blocks[1].accesses[0].addressing.imm += 4)]
fn a_wrong_record_is_caught(#[case] kind: ViolationKind, #[case] spoil: fn(&mut Compiled)) {
    assert_eq!(planted(SUM, sound, spoil).unwrap().kind, kind);
}

#[test]
fn a_rewrite_that_moves_an_access_is_caught() {
    let found = planted(&SUM.replace("add i32", "or i32"), sound, |_| {}).unwrap();
    assert_eq!(found.kind, ViolationKind::Rewrite);
    assert!(found.why.contains("bytes 0x12..0x13, but as built it touched bytes 0x11..0x12"), "{found}");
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
