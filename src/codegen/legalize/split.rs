//! The pieces that one access is cut into: by its type, then its size, then its alignment.

use smallvec::SmallVec;

use crate::dag::{Dag, I8, I16, I32, I64, Memory, NodeId, Opcode, Type};
use crate::targets::type_actions::{self, Action, Legality, Preference};
use crate::targets::{Subtarget, Wide, WideStep};

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// Bytes from the start of the access.
    pub offset: u32,
    pub ty: Type,
    /// Whether LLVM marks the addition of `offset` as `nuw`. Not all of its splits do.
    pub cannot_wrap: bool,
    /// Whether `offset` is the sum of several steps, which is not `inbounds` once they are merged.
    pub is_nested: bool,
    /// Whether the piece keeps its value in a wider register, which spares it further early steps.
    pub is_truncating: bool,
}

impl Piece {
    fn part(self, offset: u32, ty: Type) -> Self {
        let is_nested = self.is_nested || self.offset > 0 && offset > 0;
        Self { offset: self.offset + offset, ty, is_nested, ..self }
    }

    fn halves(self, low: Type, high: Type) -> [Self; 2] {
        [self.part(0, low), self.part(low.bytes(), high)]
    }

    /// The halves of a legal vector; the low one has a power of two of lanes.
    fn vector_halves(self) -> [Self; 2] {
        let of_lanes = |lanes| if lanes == 1 { self.ty.element() } else { self.ty.vector(lanes) };
        let low = self.ty.lanes().div_ceil(2).next_power_of_two();
        self.halves(of_lanes(low), of_lanes(self.ty.lanes() - low))
    }
}

pub(super) type Pieces = SmallVec<[Piece; 4]>;

impl Legality for Subtarget {
    fn is_legal(&self, ty: Type) -> bool {
        self.is_legal_type(ty)
    }

    fn preferred(&self, vector: Type) -> Option<Preference> {
        let way = if vector.lanes().is_power_of_two() { Preference::Split } else { Preference::Widen };
        (vector.lanes() > 1 && vector.lane_bits() <= 16).then_some(way)
    }
}

pub(super) struct Splitter<'t> {
    target: &'t Subtarget,
    memory: Memory,
    is_load: bool,
    is_divergent: bool,
    whole: Piece,
    pieces: Pieces,
}

impl<'t> Splitter<'t> {
    pub fn new(dag: &Dag, id: NodeId, target: &'t Subtarget) -> Option<Self> {
        let is_plain = !dag[id].is_removed() && matches!(dag[id].opcode(), Opcode::Load | Opcode::Store);
        let (memory, is_load) = (dag[id].memory().filter(|_| is_plain)?, dag[id].opcode() == Opcode::Load);
        let value = if is_load { id.result(0) } else { dag[id].operands()[1] };
        let is_truncating = dag.ty(value) != memory.ty;
        let whole = Piece { offset: 0, ty: memory.ty, cannot_wrap: true, is_nested: false, is_truncating };
        Some(Self { target, memory, is_load, is_divergent: dag[id].divergent, whole, pieces: Pieces::new() })
    }

    fn align(&self, piece: Piece) -> u64 {
        self.memory.part(piece.offset.into(), piece.ty).align()
    }

    fn is_misaligned(&self, piece: Piece) -> bool {
        let align = self.align(piece);
        align < piece.ty.bytes().into() && !self.target.allows_misaligned(piece.ty, self.memory.space, align)
    }

    pub fn early_step(self) -> Option<Pieces> {
        let (whole, ty) = (self.whole, self.whole.ty);
        if self.memory.volatile || whole.is_truncating {
            return None;
        }
        if self.target.is_legal_type(ty) {
            return self.is_misaligned(whole).then(|| {
                let half = Type::int(ty.bits() / 2);
                let halves = if ty.is_vector() {
                    whole.vector_halves()
                } else {
                    Piece { is_truncating: true, ..whole }.halves(half, half)
                };
                Pieces::from_slice(&halves)
            });
        }
        let words = match ty.bytes() {
            _ if ty.element() == I32 || !ty.bits().is_multiple_of(8) => return None,
            1 | 2 | 4 if ty.is_vector() => Type::int(ty.bits()),
            bytes @ 8.. if bytes.is_multiple_of(4) => I32.vector(bytes / 4),
            _ => return None,
        };
        Some(Pieces::from_slice(&[whole.part(0, words)]))
    }

    /// The pieces that instructions can move, or none if the access is one already.
    pub fn legal_pieces(mut self) -> Option<Pieces> {
        self.by_type(self.whole);
        (!matches!(self.pieces[..], [only] if only.ty.bytes() == self.whole.ty.bytes()))
            .then_some(self.pieces)
    }

    fn by_type(&mut self, piece: Piece) {
        let ty = piece.ty;
        if !ty.is_vector() {
            return self.scalar(piece);
        }
        match type_actions::step(self.target, ty) {
            (Action::Legal, _) => self.by_size(piece),
            (Action::Split, half) if half.bits().is_multiple_of(8) => {
                piece.halves(half, half).into_iter().for_each(|half| self.by_type(half));
            }
            _ if !ty.lane_bits().is_multiple_of(8) => self.scalar(piece),
            (Action::Widen, wide) => self.widened(piece, wide),
            _ => (0..ty.lanes())
                .for_each(|lane| self.scalar(piece.part(lane * ty.element().bytes(), ty.element()))),
        }
    }

    /// A vector with an odd number of lanes goes in the largest pieces that divide its widened type.
    fn widened(&mut self, piece: Piece, wide: Type) {
        let (element, bits) = (piece.ty.element(), piece.ty.bits());
        // An aligned load may read past its end, since that stays within one page.
        let overread = if self.is_load && !self.memory.volatile { 8 * self.align(piece) } else { 0 };
        let (mut done, mut current) = (0, wide.vector(wide.lanes() * 2));
        while done < bits {
            let left = bits - done;
            if left < current.bits() {
                let fits = |ty: &Type| {
                    let may_overread =
                        u64::from(ty.bits()) <= overread && ty.bits() <= left + wide.bits() - bits;
                    wide.bits().is_multiple_of(ty.bits())
                        && (wide.bits() / ty.bits()).is_power_of_two()
                        && (ty.bits() <= left || may_overread)
                };
                let integers =
                    [I8, I16, I32, I64].into_iter().filter(|integer| integer.bits() > element.bits());
                let vectors = [2, 4, 8, 16, 32].map(|lanes| element.vector(lanes));
                let vectors = vectors.into_iter().filter(|&ty| self.target.is_legal_type(ty));
                let widest = vectors.chain(integers).filter(fits).max_by_key(|ty| ty.bits());
                current = widest.filter(|_| left > element.bits()).unwrap_or(element);
            }
            self.by_type(piece.part(done / 8, current));
            done += current.bits();
        }
    }

    /// An integer, or anything that is moved as one, goes in powers of two of bytes.
    fn scalar(&mut self, piece: Piece) {
        let bytes = piece.ty.bytes();
        if bytes <= 8 && bytes.is_power_of_two() {
            return self.by_size(piece.part(0, Type::int(8 * bytes)));
        }
        let low = bytes.next_power_of_two() / 2;
        let [low, high] = piece.halves(Type::of_bits(8 * low), Type::of_bits(8 * (bytes - low)));
        self.scalar(low);
        self.scalar(Piece { cannot_wrap: high.cannot_wrap && bytes > 8, ..high });
    }

    /// A legal type is moved as 32-bit words, as many at a time as the target allows.
    fn by_size(&mut self, piece: Piece) {
        let words = piece.ty.bytes() / 4;
        // LLVM 22 forgets to check the alignment of a plain load of a legal 16-bit type.
        let is_unchecked = self.is_load
            && !piece.is_truncating
            && piece.ty.bits() == 16
            && self.target.has_16_bit_instructions();
        if is_unchecked {
            return self.pieces.push(piece);
        } else if words <= 1 {
            return self.by_alignment(piece);
        }
        let piece = piece.part(0, I32.vector(words));
        let memory = self.memory.part(piece.offset.into(), piece.ty);
        let wide = Wide { memory, words, is_load: self.is_load, is_divergent: self.is_divergent };
        match self.target.wide_step(wide) {
            WideStep::Keep => self.pieces.push(piece),
            WideStep::Widen => self.pieces.push(piece.part(0, I32.vector(4))),
            WideStep::Halve => piece.vector_halves().into_iter().for_each(|half| self.by_size(half)),
            WideStep::Scalarize => (0..words).for_each(|word| self.by_alignment(piece.part(4 * word, I32))),
        }
    }

    fn by_alignment(&mut self, piece: Piece) {
        if self.is_misaligned(piece) {
            let half = Type::int(piece.ty.bits() / 2);
            piece.halves(half, half).into_iter().for_each(|half| self.by_alignment(half));
        } else {
            self.pieces.push(piece);
        }
    }
}
