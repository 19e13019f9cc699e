//! What well-formed IR is read as.

use bumpalo::Bump;
use rstest::rstest;

use super::{GRAMMAR, each_body, read};
use crate::syntax::ir::*;

fn body<'a>(module: &'a Module<'a>, name: &str, arena: &'a Bump) -> Body<'a> {
    module.body(module.functions.iter().find(|function| function.name == name).unwrap(), arena).unwrap()
}

fn named<'a>(body: &Body<'a>, name: &str) -> &'a Instruction<'a> {
    body.instructions.iter().find(|instruction| instruction.name == name).unwrap()
}

#[test]
fn workers_can_share_a_module() {
    let arena = Bump::new();
    let module = Module::parse(GRAMMAR, &arena).unwrap();
    let count = || body(&module, "arithmetic", &Bump::new()).instructions.len();
    assert_eq!(std::thread::scope(|scope| scope.spawn(count).join().unwrap()), 20);
}

#[test]
fn headers() {
    let arena = Bump::new();
    let module = Module::parse(GRAMMAR, &arena).unwrap();
    assert_eq!(module.triple, Some("amdgcn-amd-amdhsa"));
    let names: Vec<_> = module.functions.iter().map(|function| function.name).collect();
    assert_eq!(names, ["print", "personality", "resolver", "pick", "memory", "arithmetic", "control"]);
    let (print, kernel) = (&module.functions[0], &module.functions[4]);
    assert!(print.variadic && print.body.is_none() && print.result_attributes.noundef);
    assert_eq!(print.result_attributes.range, Some(&Range { start: 0, end: 10 }));
    assert_eq!((kernel.convention, kernel.work_group_size), (Convention::Kernel, Some([8, 4, 2])));
    let attributes = ["amdgpu-flat-work-group-size", "inline", "bare", "alignstack", "absent"];
    assert_eq!(
        attributes.map(|key| kernel.attribute(key)),
        [Some("1,64"), Some("1"), Some(""), Some("4"), None]
    );
    let [by_reference, typed, _] = kernel.parameters else { panic!() };
    let Some((Passing::ByRef, Type::Struct(outer))) = by_reference.attributes.pointee else { panic!() };
    assert_eq!((outer.offsets, outer.extent), (&[0, 16, 48][..], Extent { size: 80, align: 16, leaves: 7 }));
    assert_eq!((by_reference.attributes.align, typed.ty), (Some(16), Type::pointer(1)));
    let space = |name| module.globals.iter().find(|global| global.name == name).unwrap().address_space;
    assert_eq!(["late r", "outside", "moved"].map(space), [3, 1, 1]);
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    let (text, arena) = ("define void @f() { call void @llvm.trap()\n ret void }", Bump::new());
    let module = Module::parse(text, &arena).unwrap();
    let body = module.body(&module.functions[0], &arena).unwrap();
    assert_eq!(module.callee_name(&body.instructions[0]), Some("llvm.trap"));
}

#[test]
fn memory_instructions() {
    let arena = Bump::new();
    let module = Module::parse(GRAMMAR, &arena).unwrap();
    let body = body(&module, "memory", &arena);
    assert_eq!(body.parameter_names, ["in", "out", "0"]);
    assert_eq!(named(&body, "9").flags, Flags::INBOUNDS | Flags::NUSW);
    assert_eq!(named(&body, "10").flags, Flags::ATOMIC | Flags::VOLATILE);
    assert!(matches!(named(&body, "2").detail, Detail::Alloca((_, 32))));
    assert_eq!(named(&body, "lanes").ty, Type::Vector(2, Scalar::Ptr(1)));
    let Detail::Memory { align: 4, range } = named(&body, "small").detail else { panic!() };
    assert_eq!(range, Some(&Range { start: 0xffff_fffc, end: 20 }), "the hull of [-4, 2) and [10, 20)");
}

#[test]
fn control_flow() {
    let arena = Bump::new();
    let module = Module::parse(GRAMMAR, &arena).unwrap();
    let body = body(&module, "control", &arena);
    let names: Vec<_> = body.blocks.iter().map(|block| block.name).collect();
    assert_eq!(names, ["entry", "1.loop", "calls", "-jump.$", "0", "pad", "1", "the end"]);
    assert!(matches!(body.instructions[1].detail, Detail::Blocks([7, 1, 2])));
    let phi = named(&body, "i");
    assert!(matches!(phi.detail, Detail::Blocks([0, 1])));
    assert!(matches!(
        [phi.operands[0].value, phi.operands[1].value],
        [Value::Instruction(0), Value::Instruction(3)]
    ));
    assert!(GRAMMAR.lines().nth(phi.line as usize - 1).unwrap().starts_with("  %i = phi"));
    let Detail::Call(call) = named(&body, "id").detail else { panic!() };
    assert_eq!(call.result.range, Some(&Range { start: 0, end: 64 }));
    assert!(matches!(
        named(&body, "v").operands[0].value,
        Value::Constant(Constant::Assembly(("=v,={v1},~{memory}", _)))
    ));
    assert!(matches!(body.instructions[9].detail, Detail::Call(Call { successors: [3, 5], .. })));
}

/// Odd spacing keeps the lexer off its fast paths, so this test compares those with its general rules.
#[rstest]
#[case::crlf("\n", "\r\n")]
#[case::tabs("\n  ", "\n\t")]
#[case::wide(" i", " \ti")]
#[case::before_names(" %", "  %")]
#[case::before_vectors(" <", "  <")]
#[case::before_floats(" f", "  f")]
#[case::before_numbers(", 1", ",  1")]
#[case::tight(" = ", "=")]
#[case::comments(", i", " /* , */,i")]
#[case::spaces("ptr addrspace(", "ptr  addrspace( ")]
#[case::void("void ", "void\t")]
#[case::lanes(" x ", "  x ")]
#[case::after_integers("i32 ", "i32\t")]
#[case::deep("\n  ", "\n                    ")]
#[case::before_stars("i32 addrspace(1)*", "i32  addrspace ( 1 ) *")]
fn spacing_means_nothing(#[case] usual: &str, #[case] odd: &str) {
    assert_eq!(read(GRAMMAR.replace(usual, odd).trim_end()), Ok(read(GRAMMAR).unwrap()));
}

#[test]
fn names_of_any_length_are_read_whole() {
    for length in 1..70 {
        let name = &"a.$-_Z9".repeat(10)[..length];
        let text = format!(
            "define void @{name}() {{\n  br label %{name}\n{name}:\n  call void @{name}(), !{name} !0\n  ret void\n}}\n!0 = !{{}}\n{:64}",
            ""
        );
        let arena = Bump::new();
        let module = Module::parse(&text, &arena).unwrap();
        let body = body(&module, name, &arena);
        assert_eq!((body.blocks[1].name, module.callee_name(&body.instructions[1])), (name, Some(name)));
        assert!(matches!(body.instructions[0].detail, Detail::Blocks([1])));
    }
}

#[test]
fn each_argument_has_its_own_attributes() {
    for (count, marked) in (1..20).flat_map(|count| (0..=count).map(move |marked| (count, marked))) {
        let arguments =
            Vec::from_iter((0..count).map(|at| if at == marked { "i8 zeroext 1" } else { "i8 1" }));
        let text = format!("define void @f() {{\n  call void @f({})\n  ret void\n}}", arguments.join(", "));
        each_body(&text, |body| {
            let Detail::Call(call) = body.instructions[0].detail else { panic!() };
            assert!(call.arguments.iter().map(|it| it.zeroext).eq((0..count).map(|at| at == marked)));
        })
        .unwrap();
    }
}

#[test]
fn ir_inside_mir_keeps_its_lines() {
    let mir = "# A comment.\n--- |\n  define void @f() {\n  \n    ret void\n  }\n...\n---\nname: f\nbody: |\n  bb.0: }\n";
    let mut lines = Vec::new();
    each_body(mir, |body| lines.push(body.instructions[0].line)).unwrap();
    assert_eq!(lines, [5]);
}

#[test]
fn debug_calls_are_left_out() {
    let text = "define void @f(i32 %x) { call void @llvm.dbg.value(metadata i32 %x, metadata !{}, metadata !DIExpression())\n ret void }";
    let mut counts = Vec::new();
    each_body(text, |body| counts.push(body.instructions.len())).unwrap();
    assert_eq!(counts, [1]);
}

#[rstest]
#[case("i1", 1, 1, 1)]
#[case("i24", 4, 4, 4)]
#[case("i128", 16, 8, 8)]
#[case("<3 x i8>", 4, 4, 4)]
#[case("<3 x i32>", 16, 16, 16)]
#[case("<33 x i32>", 256, 256, 256)]
#[case("<9 x i1>", 2, 2, 2)]
#[case("ptr addrspace(5)", 4, 4, 4)]
#[case("ptr addrspace(7)", 32, 32, 32)]
#[case("<2 x ptr addrspace(9)>", 64, 64, 64)]
#[case("x86_fp80", 16, 16, 16)]
#[case("[3 x i16]", 6, 2, 2)]
#[case("{ i8, i16 }", 4, 2, 8)]
#[case("<{ i8, i64 }>", 9, 1, 8)]
#[case("{ i8, <3 x float>, i8 }", 48, 16, 16)]
#[case("{}", 0, 1, 8)]
#[case("[4000000000 x i32]", 16_000_000_000, 4, 4)]
#[case::saturates("[4000000000000 x [4000000000000 x i32]]", u64::MAX, 4, 4)]
fn layout(#[case] spelling: &str, #[case] size: u64, #[case] align: u64, #[case] preferred: u64) {
    let text = format!("target datalayout = \"p5:64:64-i16:64\"\ndeclare {spelling} @f()");
    let arena = Bump::new();
    let module = Module::parse(&text, &arena).unwrap();
    let ty = module.functions[0].result;
    let extent = module.layout.extent(ty);
    assert_eq!((extent.size, extent.align, module.layout.preferred_align(ty)), (size, align, preferred));
    assert_eq!(ty.to_string(), spelling);
}

#[rstest]
#[case("i8 -1", &[0xff])]
#[case("i8 257", &[1])]
#[case("i32 1234567", &[1_234_567])]
#[case("i64 -9223372036854775808", &[1 << 63])]
#[case("i16 s0x0F", &[0xffff])]
#[case("i65 -2", &[u64::MAX - 1, 1])]
#[case("i128 36893488147419103233", &[1, 2])]
#[case("i128 u0x10000000000000002", &[2, 1])]
#[case("double -1.5e+00", &[0xbff8 << 48])]
#[case("float 1.0", &[0x3f80_0000])]
#[case("float 0x36A0000000000000", &[1])]
#[case("float 0xFFF8000000000000", &[0xffc0_0000])]
#[case("half 65504.0", &[0x7bff])]
#[case("half 0x3E70000000000000", &[1])]
#[case("float 1.000000e-01", &[0x3dcc_cccd])]
#[case("float f0x3DCCCCCD", &[0x3dcc_cccd])]
#[case("float -0x1.8p+1", &[0xc040_0000])]
#[case("float -inf", &[0xff80_0000])]
#[case("float +qnan", &[0x7fc0_0000])]
#[case("float +nan(0x5)", &[0x7fc0_0005])]
#[case("double -snan(0x1)", &[0xfff0 << 48 | 1])]
#[case("half 3.333330e-01", &[0x3555])]
#[case("fp128 1.0", &[0, 0x3fff << 48])]
#[case("b16 258", &[258])]
#[case("half 0xH8001", &[0x8001])]
#[case("bfloat -2.0", &[0xc000])]
#[case("bfloat 0xR7F80", &[0x7f80])]
#[case("x86_fp80 0xK3FFF8000000000000000", &[1 << 63, 0x3fff])]
#[case("fp128 0xL00000000000000013FFF000000000000", &[1, 0x3fff << 48])]
fn literals(#[case] literal: &str, #[case] words: &[u64]) {
    let text = format!("@g = global {literal}\n; {:40}", "Room for the lexer's shortcuts.");
    let arena = Bump::new();
    match Module::parse(&text, &arena).unwrap().globals[0].kind {
        GlobalKind::Variable { initializer: Some(Constant::Bits(bits)), .. } => assert_eq!([bits], words),
        GlobalKind::Variable { initializer: Some(Constant::WideBits(bits)), .. } => assert_eq!(bits, words),
        ref other => panic!("{other:?}"),
    }
}
