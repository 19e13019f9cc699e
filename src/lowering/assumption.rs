//! A fact that the user states about a value of the IR.

use std::fmt;
use std::str::FromStr;

use crate::known_bits::Known64;
use crate::support::bits::Word;
use crate::{Error, Result};

/// The user's claim about an argument or an instruction, in each function that has one of the name.
///
/// It is written `%name=FACT`. The fact is a range without its end, such as `0..4096`, or a pattern of
/// `0`, `1` and `?` with the highest bit first. In a pattern, `…` or `...` stands for the unknown rest.
///
/// ```
/// let mut options = bitdag::Options::default();
/// options.assume = vec!["%index=-8..8".parse()?, "%p=0…00".parse()?];
/// # Ok::<(), bitdag::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Without its `%`.
    pub(crate) name: String,
    fact: Written,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Written {
    Range(i128, i128),
    /// The bits before the ellipsis, and those after it if there is one.
    Pattern(String, Option<String>),
}

/// An assumption about a value of some width: it has the known bits, and is at most `span` above `first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Given {
    pub known: Known64,
    pub first: u64,
    pub span: u64,
}

impl Given {
    pub fn admits(self, bits: u64) -> bool {
        let Known64 { zero, one, width } = self.known;
        let is_in_range = bits.wrapping_sub(self.first) & u64::all_ones(width) <= self.span;
        bits & zero == 0 && !bits & one == 0 && is_in_range
    }
}

impl Assumption {
    /// What it says of a value of 1 to 64 bits, or why it does not fit one.
    pub(crate) fn given(&self, width: u32) -> Result<Given, String> {
        let anything = Given { known: Known64::unknown(width), first: 0, span: u64::all_ones(width) };
        match self.fact {
            Written::Range(start, end) => {
                let half = 1_i128 << (width - 1);
                let fits = start >= -half && end <= if start < 0 { half } else { 2 * half };
                let (first, span) =
                    (start as u64 & u64::all_ones(width), (end - 1).wrapping_sub(start) as u64);
                (fits.then_some(Given { first, span, ..anything }))
                    .ok_or_else(|| format!("the range does not fit its {width} bits"))
            }
            Written::Pattern(ref high, ref low) => {
                let rest = low.as_deref().unwrap_or("");
                let written = high.len() + rest.len();
                if written > width as usize || written < width as usize && low.is_none() {
                    return Err(format!(
                        "it has {width} bits, and the pattern has {written}; ... stands for the rest"
                    ));
                }
                let pattern = format!("{high}{}{rest}", "?".repeat(width as usize - written));
                let bits =
                    |digit: char| pattern.chars().fold(0, |bits, it| bits << 1 | u64::from(it == digit));
                Ok(Given { known: Known64 { zero: bits('0'), one: bits('1'), width }, ..anything })
            }
        }
    }
}

fn number(text: &str) -> Option<i128> {
    let (sign, digits) = text.trim().strip_prefix('-').map_or((1, text.trim()), |digits| (-1, digits));
    let size = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u128::from_str_radix(hex, 16));
    size.ok().filter(|&size| size <= 1 << 64).map(|size| sign * size as i128)
}

impl FromStr for Written {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace("...", "…");
        let unreadable = "the fact must be a range such as 0..4096, or a pattern such as 0???...";
        if let Some((start, end)) = text.split_once("..") {
            let (start, end) = number(start).zip(number(end)).ok_or(unreadable)?;
            return (start < end)
                .then_some(Self::Range(start, end))
                .ok_or("the range is empty, as it stops before its end");
        }
        let (high, low) = text.split_once('…').map_or((text.as_str(), None), |(high, low)| (high, Some(low)));
        let is_pattern = high.chars().chain(low.unwrap_or("").chars()).all(|digit| "01?".contains(digit));
        (is_pattern && !text.is_empty())
            .then(|| Self::Pattern(high.to_owned(), low.map(str::to_owned)))
            .ok_or(unreadable)
    }
}

impl FromStr for Assumption {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| Error::new(format!("in '{text}', {why}"));
        let (name, fact) = text
            .rsplit_once('=')
            .ok_or_else(|| refuse("a name and '=' must come first, as in %p=0..4096"))?;
        let name = name.trim().trim_start_matches('%').trim_matches('"');
        if name.is_empty() {
            return Err(refuse("the name is missing"));
        }
        Ok(Self { name: name.to_owned(), fact: fact.trim().parse().map_err(refuse)? })
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fact {
            Written::Range(start, end) => write!(f, "%{}={start}..{end}", self.name),
            Written::Pattern(high, None) => write!(f, "%{}={high}", self.name),
            Written::Pattern(high, Some(low)) => write!(f, "%{}={high}...{low}", self.name),
        }
    }
}
