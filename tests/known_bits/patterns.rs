//! `KnownBits` itself. The expected patterns are made by plain string operations.

use bitdag::known_bits::{KnownBits, Transfer};
use fastrand::Rng;
use rstest::rstest;

fn known(pattern: &str) -> KnownBits {
    pattern.parse().unwrap()
}

#[rstest]
fn agrees_with_its_pattern(#[values(1, 7, 63, 64, 65, 127, 128, 129, 200, 1024, 32_768)] width: usize) {
    let mut rng = Rng::with_seed(width as u64);
    for _ in 0..if width > 1024 { 2 } else { 50 } {
        let mut symbol = '?';
        let mut next = |_| {
            symbol = if rng.usize(..width) < 5 { ['0', '1', '?'][rng.usize(..3)] } else { symbol };
            symbol
        };
        let text: String = (0..width).map(&mut next).collect();
        let (a, first) = (known(&text), &text[..1]);
        let run = |rest: &str| (width - rest.len()) as u32;
        assert_eq!(a.to_string(), text);
        assert_eq!(a.count_known() as usize, width - text.matches('?').count());
        assert_eq!((a.is_non_negative(), a.is_negative()), (first == "0", first == "1"));
        assert_eq!(a.min_leading_zeros(), run(text.trim_start_matches('0')));
        assert_eq!(a.min_leading_ones(), run(text.trim_start_matches('1')));
        assert_eq!(a.min_trailing_zeros(), run(text.trim_end_matches('0')));
        assert_eq!(a.min_sign_bits(), if first == "?" { 1 } else { run(text.trim_start_matches(first)) });
        assert_eq!(KnownBits::from_words(a.zero_words(), a.one_words(), a.width()).as_ref(), Ok(&a));

        let cut = rng.usize(..width);
        let (low, added) = (a.trunc((width - cut) as u32), cut);
        assert_eq!(low, known(&text[cut..]));
        assert_eq!(low.zext(a.width()), known(&("0".repeat(added) + &text[cut..])));
        assert_eq!(low.anyext(a.width()), known(&("?".repeat(added) + &text[cut..])));
        assert_eq!(low.sext(a.width()), known(&(text[cut..=cut].repeat(added) + &text[cut..])));
        if cut > 0 {
            assert_eq!(a.extract_bits(cut as u32, low.width()).concat(&low), a);
        }
    }
}

#[test]
fn combines_knowledge() {
    let (a, b) = (known("01?1?"), known("0?11?"));
    assert_eq!(a.intersect_with(&b), known("0??1?"));
    assert_eq!(a.union_with(&b), Some(known("0111?")));
    assert_eq!(a.union_with(&known("1????")), None);
    assert_eq!(KnownBits::constant(0x1f5, 5), known("10101"));
}

#[rstest]
#[case("", "from 1 to 32768 bits")]
#[case("0!1", "contradictory")]
#[case("01x", "not 'x'")]
#[case(&"0".repeat(32_769), "not 32769")]
fn refuses_a_bad_pattern(#[case] pattern: &str, #[case] cause: &str) {
    assert!(pattern.parse::<KnownBits>().unwrap_err().message().contains(cause));
}

#[rstest]
#[case(&[1], &[3], "contradict")]
#[case(&[16], &[], "above the width")]
#[case(&[], &[0, 1], "above the width")]
fn refuses_bad_masks(#[case] zero: &[u64], #[case] one: &[u64], #[case] cause: &str) {
    assert!(KnownBits::from_words(zero, one, 4).unwrap_err().message().contains(cause));
}

#[test]
#[should_panic(expected = "the widths differ: 2 and 3 bits")]
fn operands_must_have_one_width() {
    Transfer::LLVM.add(&known("0?"), &known("0??"));
}
