//! Choosing the values of one run.

use fastrand::Rng;

use crate::dag::{BUFFER_RESOURCE, FLAT, LOCAL, PRIVATE};
use crate::semantics::lifted::{Aperture, Sort, World};
use crate::support::bits::Word;
use crate::syntax::ir::Convention;

/// How most of a run's integers are chosen. Small ones keep loops short and indices in bounds.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Tiny,
    Small,
    Corner,
    Wild,
    /// Each in a way of its own.
    Mixed,
}

const STYLES: [Style; 8] = [
    Style::Small,
    Style::Mixed,
    Style::Corner,
    Style::Tiny,
    Style::Mixed,
    Style::Wild,
    Style::Corner,
    Style::Mixed,
];

/// The objects that pointers into an aperture point to lie this far apart.
const OBJECT_BYTES: u64 = 4096;

pub(super) struct Sampler<'s> {
    rng: Rng,
    style: Style,
    constants: &'s [u128],
    /// The highest base of the frame, and its alignment.
    frame: (u64, u64),
    has_apertures: bool,
    /// Whether some pointers are not aligned, and some integers break the style.
    has_exceptions: bool,
    /// Whether all pointers point into one object.
    aliases: bool,
    objects: u64,
    /// The latest integer. Equal and neighbouring operands are worth trying.
    latest: u128,
}

impl<'s> Sampler<'s> {
    pub fn new(world: &'s World, convention: Convention, seed: u64, run: u32) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(run));
        let (style, has_exceptions, aliases) =
            (STYLES[run as usize % STYLES.len()], rng.bool(), rng.u8(..4) == 0);
        let (constants, frame, has_apertures) =
            (&world.constants, world.frame_bounds(), convention != Convention::Kernel);
        Self { rng, style, constants, frame, has_apertures, has_exceptions, aliases, objects: 0, latest: 0 }
    }

    /// A few of `all`. The early and the late ones are likelier: those decide a function's first branch and its latest.
    pub fn few_of<T: Copy>(&mut self, all: &[T]) -> Vec<T> {
        let count = if all.is_empty() { 0 } else { self.rng.usize(1..4) };
        let mut pick = |_| {
            let near = self.rng.usize(..all.len().min(24));
            all[[near, all.len() - 1 - near, self.rng.usize(..all.len())][self.rng.usize(..3)]]
        };
        (0..count).map(&mut pick).collect()
    }

    pub fn value(&mut self, sort: Sort, width: u32) -> u128 {
        let bits = match sort {
            Sort::Integer { bits, is_signed: true } => self.integer(bits).sext_from(bits, 128),
            Sort::Integer { bits, is_signed: false } => self.integer(bits),
            Sort::Within(first, span) => match self.integer(width) {
                value if value.wrapping_sub(first) & u128::all_ones(width) <= span => value,
                _ => first.wrapping_add([0, span, self.rng.u128(..=span)][self.rng.usize(..3)]),
            },
            Sort::Float if width == 32 => (self.float() as f32).to_bits().into(),
            Sort::Float if width == 64 => self.float().to_bits().into(),
            // No half is a NaN, since a GPU without 16-bit instructions quiets those even as it moves them.
            Sort::Float if width == 16 => self.rng.u128(..) & !(1 << self.rng.u32(10..15)),
            Sort::Pointer(BUFFER_RESOURCE) => {
                u128::from(self.pointer(1)) | u128::from(self.rng.u32(..)) << 64
            }
            Sort::Pointer(space) => self.pointer(space).into(),
            // At the base of the stack, a pointer below an object is negative.
            Sort::Frame if self.rng.u8(..4) == 0 => 0,
            Sort::Frame => self.frame.0.saturating_sub(self.frame.1 * self.rng.u64(..4)).into(),
            Sort::Float | Sort::Garbage => self.rng.u128(..),
        };
        bits & u128::all_ones(width)
    }

    fn integer(&mut self, bits: u32) -> u128 {
        let rng = &mut self.rng;
        // A corner of a narrower type is one of the wider type too, once it is extended.
        let narrow = if rng.u8(..4) == 0 { [8, 16, 24, 32][rng.usize(..4)].min(bits) } else { bits };
        let (least, any) = (u128::MAX << (narrow - 1), rng.u128(..));
        let way = match self.style {
            _ if self.has_exceptions && rng.u8(..12) == 0 => rng.u8(..10),
            Style::Mixed => rng.u8(..10),
            style => style as u8,
        };
        let value = match way {
            0 => any % 4,
            1 => any % 64 * [1, 1, 4, 16][rng.usize(..4)],
            2 => [0, 1, u128::MAX, u128::MAX, least, least, !least, !least << 1 | 1][rng.usize(..8)],
            4 => any.sext_from(rng.u32(1..=bits), 128),
            5 => any >> rng.u32(128 - bits..128),
            6 => (any % 16 * [1, 4][rng.usize(..2)]).wrapping_neg(),
            7 => (1_u128 << rng.u32(..bits)).wrapping_sub(any % 2),
            8 | 9 => {
                let near = rng.choice(self.constants).copied().filter(|_| way == 8).unwrap_or(self.latest);
                [near, near, near.wrapping_add(1), near.wrapping_sub(1), near.wrapping_neg()][rng.usize(..5)]
            }
            _ => any,
        };
        self.latest = value & u128::all_ones(bits);
        self.latest
    }

    fn float(&mut self) -> f64 {
        let whole = self.integer(32) as i32;
        if self.rng.bool() { whole.into() } else { f64::from(whole) * (self.rng.f64() - 0.5) }
    }

    fn pointer(&mut self, space: u32) -> u64 {
        self.objects += u64::from(!self.aliases);
        let (rng, object) = (&mut self.rng, self.objects);
        let offset = match rng.u8(..16) {
            0 if self.has_exceptions => rng.u64(..16),
            1..4 => 16 * rng.u64(..4),
            4..8 if self.aliases => 4 * rng.u64(..4),
            _ => 0,
        };
        let in_aperture = (object + rng.u64(..2) * 4) % 8 * OBJECT_BYTES * u64::from(!self.aliases) + offset;
        match space {
            FLAT if self.has_apertures && rng.u8(..4) == 0 => {
                Aperture::of([LOCAL, PRIVATE][rng.usize(..2)]).map_or(0, Aperture::base) + in_aperture
            }
            _ if Aperture::of(space).is_some() => in_aperture,
            // Just below a multiple of 2^32, a sum carries into the high half.
            _ if !self.aliases && rng.u8(..4) == 0 => ((0x101 + 16 * object) << 32) - (16 << rng.u32(..8)),
            _ => ((0x100 + 16 * object) << 32) + (object << 20) + offset,
        }
    }
}
