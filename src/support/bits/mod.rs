//! Integers of any width: machine words up to 128 bits, and `apint` above.
//!
//! Code that computes is written once, over [`Word`], and [`with_word!`] picks the type.

pub(crate) mod limbs;
mod machine;
mod wide;
mod word;

pub(crate) use wide::Wide;
pub(crate) use word::Word;

/// Evaluates `$body` with `$word` naming the narrowest [`Word`] that holds `$width` bits.
macro_rules! with_word {
    ($width:expr, $word:ident => $body:expr) => {
        match $width {
            0..=64 => {
                type $word = u64;
                $body
            }
            65..=128 => {
                type $word = u128;
                $body
            }
            _ => {
                type $word = $crate::support::bits::Wide;
                $body
            }
        }
    };
}
pub(crate) use with_word;
