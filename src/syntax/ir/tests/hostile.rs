//! Input that is huge, deep or damaged. A test thread has a 2 MB stack.

use rstest::rstest;

use super::{GRAMMAR, each_body};

const DEEP: usize = 200_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[rstest]
#[case::arrays("declare ", "[1 x ", "i8", "]", " @f()")]
#[case::structs("declare ", "<{", "i8", "}>", " @f()")]
#[case::vectors("declare ", "<1 x ", "i8", ">", " @f()")]
#[case::functions("declare ", "void (", "i8", ")*", " @f()")]
#[case::targets("declare ", "target(\"t\", ", "i8", ")", " @f()")]
#[case::expressions("@g = global ", "ptr getelementptr (i8, ", "ptr null", ")", "")]
fn deep_nesting_is_refused(
    #[case] head: &str,
    #[case] open: &str,
    #[case] core: &str,
    #[case] close: &str,
    #[case] tail: &str,
) {
    let text = [head, &open.repeat(DEEP), core, &close.repeat(DEEP), tail].concat();
    assert!(each_body(&text, |_| ()).unwrap_err().message().contains("limit of 128 levels"));
}

#[rstest]
fn deep_nesting_through_names_is_refused(#[values(false, true)] outermost_first: bool) {
    let level = |index| if outermost_first { DEEP - index } else { index + 1 };
    let text = lines(DEEP, |index| format!("%t{} = type {{ %t{} }}", level(index), level(index) - 1))
        + "%t0 = type {}";
    assert!(each_body(&text, |_| ()).unwrap_err().message().contains("limit of 128 levels"));
}

#[test]
fn types_of_exponential_size_are_never_walked() {
    let doubling = |open: &str, close: &str| {
        lines(100, |n| format!("%t{} = type {open}{{ %t{n}, %t{n} }}{close}", n + 1))
    };
    let user = "%t0 = type { i8 }\ndefine %t100 @f(%t100 %x) { ret %t100 %x }";
    assert_eq!(each_body(&(doubling("", "") + user), |_| ()), Ok(()));
    let error = each_body(&(doubling("[1 x ", "]") + user), |_| ()).unwrap_err();
    assert!(error.message().contains("this alias stands for more than"), "{error}");
}

#[test]
fn long_bodies_and_sparse_numbers_are_read() {
    let blocks = lines(10_000, |n| {
        format!(
            "b{n}: %p{n} = phi i8 [ %p{0}, %b{0} ] br label %b{1}",
            (n + 1) % 10_000,
            (n + 9_999) % 10_000
        )
    });
    let chain = lines(300_000, |n| format!("%{} = add i8 %{n}, 1", n + 1));
    let text =
        format!("define i8 @f(i8) {{ e: {chain} %4000000000 = add i8 1, 1 ret i8 %4000000000 {blocks} }}");
    let mut sizes = Vec::new();
    each_body(&text, |body| sizes.push((body.blocks.len(), body.instructions.len()))).unwrap();
    assert_eq!(sizes, [(10_001, 320_002)]);
}

#[test]
fn damaged_text_is_read_or_gets_an_error_with_a_place() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut below = |limit: usize| rng.usize(..limit);
    let pieces: Vec<&str> = GRAMMAR.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let oddities = ["é", "\0", "\"", "/*", "0x", "-", "99999999999999999999", "\\", ":", "0"];
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut damaged = pieces.clone();
        for _ in 0..=below(2) {
            let at = below(damaged.len());
            match below(8) {
                0 => damaged.truncate(at + 1),
                1 | 2 => damaged[at] = "",
                3 | 4 => damaged.insert(at, oddities[below(oddities.len())]),
                _ => damaged[at] = pieces[below(pieces.len())],
            }
        }
        match each_body(&damaged.concat(), |_| ()) {
            Ok(()) => accepted += 1,
            Err(error) => assert!(error.line().is_some(), "{error}"),
        }
    }
    assert!((100..2900).contains(&accepted), "{accepted} of the damaged texts were accepted");
}
