//! A line that repeats an earlier one reads as it would on its own.

use rstest::rstest;

use super::read;

fn function(lines: &str) -> String {
    let types = "%0 = type { i32, i32 }\ndeclare i32 @g(i32, i32)";
    format!(
        "{types}\ndefine void @f(i32 %0, i32 %1, i64 %2, ptr %3, ptr %4) {{\n{lines}\n  br label %end\nend:\n  ret void ; {:64}\n}}",
        ""
    )
}

#[rstest]
#[case::operands("  %6 = sub nuw i32 %0, %1\n  %7 = sub nuw i32 %6, %0\n  %8 = sub nuw i32 %7, %7")]
#[case::constants("  %6 = sub i32 1, %1\n  %7 = sub i32 %1, 1\n  %8 = sub i32 1, %7\n  %9 = sub i32 2, %7")]
#[case::call("  %6 = call i32 @g(i32 %0, i32 %1)\n  %7 = call i32 @g(i32 %6, i32 %0)")]
#[case::indirect_call("  %6 = call ptr %3(ptr %3)\n  %7 = call ptr %3(ptr %4)")]
#[case::numbered_type("  %6 = getelementptr %0, ptr %3, i32 %0\n  %7 = getelementptr %0, ptr %6, i32 %1")]
#[case::forward_use("  %6 = add i32 %0, %1\n  %7 = add i32 %8, %1\n  %8 = add i32 %1, %1")]
#[case::continued_line(
    "  %6 = load i32, ptr %3\n  %7 = load i32, ptr %4\n  , align 1\n  %8 = load i32, ptr %3"
)]
#[case::comment("  %6 = add i32 %0, 1 ; %0\n  %7 = add i32 %6, 1 ; %1")]
#[case::wrong_type("  %6 = add i32 %0, %1\n  %7 = add i32 %0, %2")]
#[case::undefined("  %6 = add i32 %0, %1\n  %7 = add i32 %0, %99")]
#[case::out_of_order("  %6 = add i32 %0, %1\n  %6 = add i32 %0, %1")]
fn copying_changes_nothing(#[case] lines: &str) {
    // Another indent keeps a line from being copied.
    let outcome = |text: &str| read(text).map_err(|error| (error.message().to_owned(), error.line()));
    assert_eq!(outcome(&function(lines)), outcome(&function(lines).replace("\n  ", "\n\t")));
}
