//! The data layout: the size and alignment of each type.

use std::collections::BTreeMap;

use bumpalo::Bump;

use super::{Array, Extent, Scalar, Shape, Struct, Type};

/// What LLVM assumes where a layout string is silent.
const BASE: &str =
    "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64";

const AMDGCN: &str = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
    p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-\
    v512:512-v1024:1024-v2048:2048-A5-G1";

/// Sizes and alignments. `llc` always uses the target's own, whatever the file says, and so the
/// default is amdgcn's.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pointers: Table<Pointer>,
    integers: Table<Alignment>,
    floats: Table<Alignment>,
    vectors: Table<Alignment>,
    aggregate: Alignment,
    /// The address spaces that `addrspace("A")`, `"G"` and `"P"` name.
    pub(super) alloca_space: u32,
    pub(super) global_space: u32,
    pub(super) program_space: u32,
    /// The address spaces that the file's layout names, as in `p1(global):64:64`.
    pub(super) named_spaces: BTreeMap<String, u32>,
}

/// Entries by width or by address space.
type Table<T> = BTreeMap<u32, T>;

#[derive(Clone, Copy, Debug)]
struct Pointer {
    bits: u32,
    index_bits: u32,
    alignment: Alignment,
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

impl Alignment {
    fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { abi: bytes, preferred: bytes }
    }

    /// From the `ABI[:PREFERRED]` fields of a layout string, which count bits.
    fn from_fields(fields: &[u32]) -> Option<Self> {
        let bytes = |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        let abi = bytes(*fields.first()?)?;
        Some(Self { abi, preferred: fields.get(1).map_or(Some(abi), |&bits| bytes(bits))? })
    }
}

impl Default for DataLayout {
    fn default() -> Self {
        Self::parse(AMDGCN).expect("the built-in layout is well formed")
    }
}

impl DataLayout {
    /// Reads a layout string, or returns the part of it that is malformed.
    pub(super) fn parse(text: &str) -> Result<Self, &str> {
        let mut layout = Self {
            pointers: Table::new(),
            integers: Table::new(),
            floats: Table::new(),
            vectors: Table::new(),
            aggregate: Alignment::natural(8),
            alloca_space: 0,
            global_space: 0,
            program_space: 0,
            named_spaces: BTreeMap::new(),
        };
        for part in BASE.split('-').chain(text.split_terminator('-')) {
            let unnamed = split_name(part).map(|(before, _, after)| [before, after].concat());
            layout.apply(unnamed.as_deref().unwrap_or(part)).ok_or(part)?;
        }
        Ok(layout)
    }

    /// Takes the names of address spaces from a layout string, even one whose sizes are not used.
    pub(super) fn name_spaces(&mut self, text: &str) {
        for (before, name, _) in text.split('-').filter_map(split_name) {
            let digits = before.trim_start_matches(['p', 'u', 'e']);
            let space = if digits.is_empty() { Some(0) } else { digits.parse().ok() };
            self.named_spaces.extend(space.map(|space| (name.to_owned(), space)));
        }
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        if "eEmnSFs".contains(letter) {
            return Some(());
        }
        // Flags may stand between the `p` and its address space.
        let fields = rest.trim_start_matches(['u', 'e']).split(':');
        let fields: Vec<u32> = fields
            .map(|field| if field.is_empty() { Some(0) } else { field.parse().ok() })
            .collect::<Option<_>>()?;
        let (&key, fields) = fields.split_first()?;
        match letter {
            "A" => self.alloca_space = key,
            "G" => self.global_space = key,
            "P" => self.program_space = key,
            "a" => self.aggregate = Alignment::from_fields(fields)?,
            "i" => _ = self.integers.insert(key, Alignment::from_fields(fields)?),
            "f" => _ = self.floats.insert(key, Alignment::from_fields(fields)?),
            "v" => _ = self.vectors.insert(key, Alignment::from_fields(fields)?),
            "p" => {
                let (&bits, fields) = fields.split_first().filter(|(bits, _)| **bits > 0)?;
                let index_bits = fields.get(2).copied().unwrap_or(bits);
                self.pointers
                    .insert(key, Pointer { bits, index_bits, alignment: Alignment::from_fields(fields)? });
            }
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, space: u32) -> &Pointer {
        self.pointers.get(&space).unwrap_or_else(|| &self.pointers[&0])
    }

    pub fn scalar_bits(&self, scalar: Scalar) -> u32 {
        match scalar {
            Scalar::Int(bits) => bits,
            Scalar::Float(float) => float.bits(),
            Scalar::Ptr(space) => self.pointer(space).bits,
        }
    }

    /// The width of the offsets that a `getelementptr` computes in this address space.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The width of a scalar or a vector; zero for any other type.
    pub fn bits(&self, ty: Type) -> u64 {
        ty.scalar()
            .map_or(0, |scalar| u64::from(self.scalar_bits(scalar)) * u64::from(ty.lanes().unwrap_or(1)))
    }

    pub fn extent(&self, ty: Type) -> Extent {
        match ty {
            Type::Array(array) => array.extent,
            Type::Struct(record) => record.extent,
            Type::Void | Type::Unsized => Extent { size: 0, align: 1, leaves: 0 },
            Type::Scalar(_) | Type::Vector(..) => {
                let align = self.leaf_alignment(ty).abi;
                Extent { size: round_up(self.bits(ty).div_ceil(8), align), align, leaves: 1 }
            }
        }
    }

    /// LLVM's `getPrefTypeAlign`, in bytes.
    pub fn preferred_align(&self, ty: Type) -> u64 {
        match ty {
            Type::Array(array) => self.preferred_align(array.element),
            Type::Struct(Struct { is_target: true, fields: [layout], .. }) => self.preferred_align(*layout),
            Type::Struct(record) => record.extent.align.max(self.aggregate.preferred),
            _ => self.leaf_alignment(ty).preferred,
        }
    }

    fn leaf_alignment(&self, ty: Type) -> Alignment {
        let listed = match ty {
            Type::Scalar(Scalar::Ptr(space)) => Some(&self.pointer(space).alignment),
            // An integer that is not listed follows the next wider one, or else the widest.
            Type::Scalar(Scalar::Int(bits)) => {
                self.integers.range(bits..).next().or(self.integers.last_key_value()).map(|entry| entry.1)
            }
            Type::Scalar(Scalar::Float(float)) => self.floats.get(&float.bits()),
            _ => u32::try_from(self.bits(ty)).ok().and_then(|bits| self.vectors.get(&bits)),
        };
        listed.copied().unwrap_or_else(|| Alignment::natural(self.bits(ty)))
    }

    pub(super) fn array<'a>(&self, len: u64, element: Type<'a>) -> Array<'a> {
        let Extent { size, align, leaves } = self.extent(element);
        let extent = Extent { size: size.saturating_mul(len), align, leaves: leaves.saturating_mul(len) };
        Array { len, element, extent, shape: Shape::new(len, &[element]) }
    }

    pub(super) fn structure<'a>(
        &self,
        name: Option<&'a str>,
        packed: bool,
        fields: &'a [Type<'a>],
        arena: &'a Bump,
    ) -> Struct<'a> {
        let mut extent = Extent { size: 0, align: if packed { 1 } else { self.aggregate.abi }, leaves: 0 };
        let offsets = arena.alloc_slice_fill_iter(fields.iter().map(|&field| {
            let field = self.extent(field);
            let align = if packed { 1 } else { field.align };
            let offset = round_up(extent.size, align);
            extent.size = offset.saturating_add(field.size);
            extent.align = extent.align.max(align);
            extent.leaves = extent.leaves.saturating_add(field.leaves);
            offset
        }));
        extent.size = round_up(extent.size, extent.align);
        let shape = Shape::new((name, packed), fields);
        Struct { name, packed, fields, offsets, extent, shape, is_target: false }
    }
}

/// Splits a pointer's entry such as `p1(global):64:64` into `p1`, `global` and `:64:64`.
fn split_name(part: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = part.split_once('(').filter(|_| part.starts_with('p'))?;
    let (name, after) = rest.split_once(')')?;
    Some((before, name, after))
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
