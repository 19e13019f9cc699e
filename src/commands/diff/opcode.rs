//! What the name of a memory instruction says, in MIR or in assembly.

use crate::report::{Access, AccessKind};
use crate::targets::{Form, Space};

/// An instruction whose name has one of these words is out of scope, or has no address.
const LEFT_OUT: [&str; 22] = [
    "format", "lds", "tensor", "prefetch", "addtid", "gws", "ordered", "append", "consume", "bvh", "block",
    "barrier", "swizzle", "permute", "bpermute", "nop", "inv", "wb", "wbl2", "wbinv", "wbinvl1", "param",
];

/// The access that an opcode makes, with no immediate or space yet. For a `ds2`, `bytes` is that of one half.
pub(super) fn access(opcode: &str, line: usize) -> Option<Access> {
    let (family, rest) = opcode.split_once('_')?;
    let form = match family {
        "buffer" | "BUFFER" => Form::Mubuf,
        "scratch" | "SCRATCH" => Form::Scratch,
        "ds" | "DS" => Form::Ds,
        "global" | "GLOBAL" => Form::Global,
        "flat" | "FLAT" => Form::Flat,
        "s" | "S" if ["load", "LOAD", "buffer_load", "BUFFER_LOAD"].iter().any(|it| rest.starts_with(it)) => {
            Form::Smem
        }
        _ => return None,
    };
    let rest = rest.to_ascii_lowercase();
    let words: Vec<_> = rest.split('_').filter(|&word| word != "buffer").collect();
    if words.iter().any(|word| LEFT_OUT.contains(word)) {
        return None;
    }
    let kind = match *words.first()? {
        word if word == "load" || word.starts_with("read") => AccessKind::Load,
        word if word == "store" || word.starts_with("write") => AccessKind::Store,
        word if word == "atomic" || form == Form::Ds => AccessKind::Atomic,
        _ => return None,
    };
    let is_pair = form == Form::Ds && (words[0].contains('2') || words.contains(&"2addr"));
    let bytes = match words.iter().find_map(|word| size(word)) {
        _ if words.contains(&"pk") => 4,
        None if kind == AccessKind::Atomic => 4,
        bytes => bytes?,
    };
    let form = match form {
        _ if is_pair => Form::Ds2,
        _ if words.contains(&"saddr") => with_scalar_base(form),
        _ => form,
    };
    Some(Access {
        with: crate::Experiments::default(),
        kind,
        origin: None,
        // The name seldom shows the space, so `Scope::admit` settles it.
        space: Space::Private,
        bytes,
        form,
        imm: 0,
        reason: None,
        line: line.try_into().ok(),
        source: None,
    })
}

fn size(word: &str) -> Option<u32> {
    match word {
        "byte" | "ubyte" | "sbyte" => Some(1),
        "short" | "ushort" | "sshort" => Some(2),
        "dword" => Some(4),
        "x2" => Some(8),
        _ if let Some(words) = word.strip_prefix("dwordx") => Some(4 * u32::from(words.parse::<u8>().ok()?)),
        _ => Some(u32::from(word.strip_prefix(['b', 'u', 'i', 'f'])?.parse::<u16>().ok()?) / 8)
            .filter(|&bytes| bytes > 0),
    }
}

pub(super) fn with_scalar_base(form: Form) -> Form {
    match form {
        Form::Global => Form::GlobalSaddr,
        Form::Flat => Form::FlatSaddr,
        other => other,
    }
}

/// The two halves of a `ds2`. Its immediates count in units of a half's size, or of 64 times that if strided.
pub(super) fn halves(opcode: &str, half: Access, counts: [i64; 2]) -> [Access; 2] {
    let is_strided = ["st64", "ST64", "stride64"].iter().any(|word| opcode.contains(word));
    let unit = i64::from(half.bytes) * if is_strided { 64 } else { 1 };
    counts.map(|count| Access { imm: count.saturating_mul(unit), ..half.clone() })
}

/// The spaces that an instruction outside private memory may reach, the likeliest first.
pub(super) fn spaces(opcode: &str, form: Form) -> &'static [Space] {
    match form {
        Form::Ds | Form::Ds2 => &[Space::Local],
        Form::Smem if opcode.starts_with("s_buffer") => &[Space::Buffer],
        Form::Smem => &[Space::Constant, Space::Global],
        Form::Global | Form::GlobalSaddr => &[Space::Global, Space::Constant],
        Form::Flat | Form::FlatSaddr => &[Space::Flat, Space::Global, Space::Constant],
        Form::Mubuf => &[Space::Buffer, Space::Global, Space::Constant],
        Form::Scratch => &[Space::Private],
    }
}
