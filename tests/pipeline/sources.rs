//! Source lines and demangled names.

use bitdag::Options;
use bitdag::report::Report;
use rstest::rstest;

/// One line of `a.h`, inlined twice, and a store that has no place.
pub const INLINED: &str = r#"
define void @f(ptr addrspace(5) %p, ptr addrspace(5) %q) !dbg !3 {
  %a = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 0, ptr addrspace(5) %a, !dbg !6
  %b = getelementptr i8, ptr addrspace(5) %q, i32 4
  store i32 0, ptr addrspace(5) %b, !dbg !DILocation(scope: !5, line: 4, column: 17, inlinedAt: !8)
  store i32 0, ptr addrspace(5) %p, !dbg !DILocation(line: 0, scope: !3)
  ret void
}
!1 = !DIFile(filename: "k.cl", directory: "/src")
!2 = !DIFile(filename: "a\1B.h", directory: "/src", checksumkind: CSK_MD5, checksum: "00")
!3 = distinct !DISubprogram(name: "line: 9", type: !DISubroutineType(types: !{}), flags: DIFlagA | DIFlagB, file: !1)
!4 = distinct !DISubprogram(name: "g", file: !2, line: 1)
!5 = distinct !DILexicalBlock(scope: !4, file: !2, line: 2)
!6 = !DILocation(line: 4, column: 17, scope: !5, inlinedAt: !7)
!7 = distinct !DILocation(line: 10, column: 5, scope: !3)
!8 = distinct !DILocation(line: 11, scope: !3)
"#;

#[test]
fn an_access_names_its_place_through_inlining() {
    let report = bitdag::fold(INLINED, &Options::default()).unwrap();
    let places: Vec<_> =
        report.functions[0].accesses.iter().map(|it| it.source.as_ref().map(ToString::to_string)).collect();
    let inlined_at = |call| Some(format!("a\\1B.h:4:17, inlined at k.cl:{call}"));
    assert_eq!(places, [inlined_at("10:5"), inlined_at("11"), None]);
    assert_eq!(Report::from_json(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}

#[test]
fn the_copies_of_a_line_share_a_paragraph() {
    let explain = |text: &str| bitdag::explain(text, &Options::default(), None).unwrap().to_string();
    assert_eq!(explain(INLINED).matches("not folded").count(), 1);
    assert_eq!(explain(&INLINED.replace("!5, line: 4", "!5, line: 5")).matches("not folded").count(), 2);
    assert!(explain(INLINED).ends_with("\n\nno cost: 1 store at line 7\n"));
}

#[rstest]
#[case::cycle("scope: !3)\n!8", "scope: !3, inlinedAt: !6)\n!8")]
#[case::no_scope("scope: !5, inlinedAt: !7", "scope: !99")]
#[case::no_file("filename: \"k.cl\"", "filename: 7")]
fn broken_debug_information_costs_no_answer(#[case] good: &str, #[case] broken: &str) {
    assert_eq!(crate::immediates(&INLINED.replace(good, broken), &Options::default()), [0; 3]);
}

/// As `llvm-cxxfilt` prints them.
#[rstest]
#[case("_ZN2ns1fEi", 1)]
#[case("ns::f(int)", 1)]
#[case("ns::f(float const *)", 1)]
#[case("ns::f", 2)]
#[case("g<int>", 1)]
#[case("g", 1)]
#[case("core::mem::swap", 1)]
#[case("mycrate::foo", 1)]
#[case("f", 1)]
fn a_function_is_chosen_by_any_of_its_names(#[case] name: &str, #[case] count: usize) {
    let symbols = [
        "_ZN2ns1fEi",
        "_ZN2ns1fEPKf",
        "_Z1gIiEvT_",
        "_ZN4core3mem4swap17h0123456789abcdefE",
        "_RNvC7mycrate3foo",
        "f",
    ];
    let text: String = symbols.map(|symbol| format!("define void @{symbol}() {{ ret void }}\n")).concat();
    assert_eq!(bitdag::explain(&text, &Options::default(), Some(name)).unwrap().functions.len(), count);
}

#[rstest]
#[case::in_the_signature("(<vscale x 2 x i32> %v) { ret void }", "scalable vector")]
#[case::in_the_body("() { %v = load <vscale x 2 x i32>, ptr null\nret void }", "scalable vector")]
#[case::funclet(
    "() personality ptr null { ret void\na:\n%p = cleanuppad within none []\nunreachable }",
    "funclets"
)]
fn a_valid_function_out_of_scope_is_skipped(#[case] rest: &str, #[case] why: &str) {
    let text =
        format!("declare <vscale x 1 x i8> @d()\ndefine void @f{rest}\ndefine void @g() {{ ret void }}");
    let report = bitdag::fold(&text, &Options::default()).unwrap();
    assert!(report.functions.len() == 1 && report.skipped[0].why.contains(why), "{report}");
}
