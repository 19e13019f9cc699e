//! Searches through text, sixteen bytes at a time.
//!
//! Most end within a few steps, where a call of `memchr` would cost more than the search.

use wide::u8x16;

/// The first offset from `at` on whose byte `stops` picks, or the end of the text.
#[inline(always)]
fn first(bytes: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let Some(&chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) else {
            let found = stops(padded_end(bytes, at)).to_bitmask().trailing_zeros() as usize;
            return bytes.len().min(at + found);
        };
        match stops(u8x16::from_array(chunk)).to_bitmask() {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}

#[cold]
fn padded_end(bytes: &[u8], at: usize) -> u8x16 {
    u8x16::from_array(std::array::from_fn(|step| bytes.get(at + step).copied().unwrap_or(0)))
}

#[inline(always)]
fn is_any<const N: usize>(chunk: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.iter().fold(u8x16::splat(0), |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
fn is_within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    is_any((chunk - u8x16::splat(first)).saturating_sub(u8x16::splat(last - first)), [0])
}

/// The first of these bytes from `at` on, or the end of the text.
#[inline(always)]
pub fn next_of<const N: usize>(bytes: &[u8], at: usize, wanted: [u8; N]) -> usize {
    first(bytes, at, |chunk| is_any(chunk, wanted))
}

#[inline(always)]
fn ends_spaces(chunk: u8x16) -> u8x16 {
    !is_any(chunk, [b' '])
}

#[inline(always)]
fn ends_name(chunk: u8x16) -> u8x16 {
    let is_letter = is_within(chunk | u8x16::splat(b'a' - b'A'), b'a', b'z');
    !(is_letter | is_within(chunk, b'0', b'9') | is_any(chunk, *b"-$._"))
}

#[inline(always)]
pub fn spaces_end(bytes: &[u8], at: usize) -> usize {
    first(bytes, at, ends_spaces)
}

/// The end of a run of letters, digits and `-$._`.
#[inline(always)]
pub fn name_end(bytes: &[u8], at: usize) -> usize {
    first(bytes, at, ends_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_stops_where_a_loop_over_bytes_does() {
        for (byte, place, length) in
            (0..=u8::MAX).flat_map(|byte| (0..35).map(move |at| (byte, at, at + at % 18)))
        {
            for filler in *b" a" {
                let text: Vec<u8> = (0..length).map(|at| if at == place { byte } else { filler }).collect();
                let stop = |stops: fn(&u8) -> bool| text.iter().position(stops).unwrap_or(length);
                assert_eq!(
                    name_end(&text, 0),
                    stop(|it| !it.is_ascii_alphanumeric() && !b"-$._".contains(it))
                );
                assert_eq!(spaces_end(&text, 0), stop(|&it| it != b' '));
                assert_eq!(next_of(&text, 0, *b";}"), stop(|it| b";}".contains(it)));
            }
        }
    }
}
