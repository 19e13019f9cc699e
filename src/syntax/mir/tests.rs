use rstest::rstest;

use super::*;

const SAMPLE: &str = r#"# A comment.
--- |
  define void @"it's"() { ret void }
...
---
name:            'it''s'
registers:
  - { id: 0, class: vgpr_32, preferred-register: '',
      flags: [  ] }
  - class: sreg_64
    id: 1
body:             |
  bb.0.entry (align 4):
    successors: %bb.1(0x80000000); %bb.1(100.00%)
    liveins: $vgpr0

    ; CHECK: nothing
    %0:vgpr_32, dead %1 = nuw V_ADD_CO_U32_e64 $vgpr0, 4, 0, implicit $exec ; why
    SCRATCH_STORE_DWORD %0, %stack.0, 12, 0 :: (store (s32) into %ir."a;b" + 12, addrspace 5)
    INLINEASM &"; a = b, c :: d", 1 /* sideeffect, attdialect */
    BUNDLE implicit %0 {
      DBG_VALUE %0, !DIExpression(DW_OP_constu, 4)
    }

  bb.1:
    %2:vgpr_32 = PHI %0, %bb.0
...
"#;

#[rstest]
fn reads_what_llc_prints(#[values("\n", "\r\n")] newline: &str) {
    let source = SAMPLE.replace('\n', newline);
    let file = read(&source).unwrap();
    assert_eq!(file.ir.unwrap().trim(), r#"define void @"it's"() { ret void }"#);
    let [function] = &file.functions[..] else { panic!("one function") };
    assert_eq!(function.name, "it's");
    assert_eq!(function.registers, [("0", "vgpr_32"), ("1", "sreg_64")]);
    assert_eq!(function.blocks[0].successors.as_deref().unwrap(), ["%bb.1(0x80000000)"]);
    assert_eq!(function.blocks[1].instructions[0].opcode, "PHI");

    let [add, store, asm, bundle, debug] = &function.blocks[0].instructions[..] else { panic!("five") };
    assert_eq!((add.opcode, add.defs, add.line), ("V_ADD_CO_U32_e64", 2, 18));
    assert_eq!(add.operands, ["%0:vgpr_32", "dead %1", "$vgpr0", "4", "0", "implicit $exec"]);
    assert_eq!(store.operands, ["%0", "%stack.0", "12", "0"]);
    assert_eq!(store.memory, Some(r#"(store (s32) into %ir."a;b" + 12, addrspace 5)"#));
    assert_eq!((asm.operands.len(), asm.memory), (2, None));
    assert_eq!((bundle.bundled, debug.bundled, debug.operands.len()), (false, true, 2));
}

#[rstest]
#[case("name: f\n", 1, "function `f` has no `body:`")]
#[case("body: |\n", 1, "no `name:`")]
#[case("define void @f() {\n", 1, "found `define`")]
#[case("name: f\nbody: |\nname: g\n", 3, "a second `name:`")]
#[case("name: f\nbody: |\n  S_NOP 0\n", 3, "expected a block label")]
#[case("name: f\nbody: |\n  bb.x:\n", 3, "`bb.x:`")]
#[case("name: f\nbody: |\n  bb.0:\n    %0 = %1\n", 4, "expected an opcode, found `%1`")]
#[case("name: f\nbody: |\n  bb.0:\n    BUNDLE {\n", 4, "never closed")]
fn names_the_cause_and_the_line(#[case] source: &str, #[case] line: usize, #[case] cause: &str) {
    let error = read(source).unwrap_err();
    assert!(error.message().contains(cause) && error.line() == Some(line), "{error}");
}

#[test]
fn a_register_prints_as_it_is_read() {
    let text = "implicit killed undef %3.sub1_sub2:vreg_96(tied-def 2)";
    let register = VirtualRegister::parse(text).unwrap().unwrap();
    assert_eq!((register.name, register.subregister), ("3", Some("sub1_sub2")));
    assert_eq!((register.class, register.tied_def()), (Some("vreg_96"), Some(2)));
    assert_eq!(register.to_string(), text);
    assert_eq!(VirtualRegister::parse("%subreg.sub0"), Ok(None));
    assert_eq!(VirtualRegister::parse("kiled %0"), Err("kiled"));
}

#[rstest]
#[case(r#""a\x41""#, "aA")]
#[case(r#""a\\x41""#, r"a\x41")]
fn a_quoted_name_has_yaml_escapes(#[case] written: &str, #[case] name: &str) {
    assert_eq!(read(&format!("name: {written}\nbody: |\n")).unwrap().functions[0].name, name);
}
