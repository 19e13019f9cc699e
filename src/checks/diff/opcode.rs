//! What the name of a buffer or scratch instruction says, in MIR or in assembly.

use crate::report::{Access, AccessKind};
use crate::target::Form;

/// An access with no immediate yet, for a plain load or store. The name alone does not say whether
/// a buffer instruction reaches private memory.
pub(super) fn access(opcode: &str, line: usize) -> Option<Access> {
    let mut words = opcode.split('_');
    let form = match words.next()? {
        "buffer" | "BUFFER" => Form::Mubuf,
        "scratch" | "SCRATCH" => Form::Scratch,
        _ => return None,
    };
    let kind = match words.next()? {
        "load" | "LOAD" => AccessKind::Load,
        "store" | "STORE" => AccessKind::Store,
        _ => return None,
    };
    let bytes = match words.map(str::to_ascii_lowercase).find(|word| word != "d16" && word != "hi")?.as_str()
    {
        "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
        "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
        "dword" | "b32" => 4,
        "dwordx2" | "b64" => 8,
        "dwordx3" | "b96" => 12,
        "dwordx4" | "b128" => 16,
        _ => return None,
    };
    Some(Access {
        kind,
        origin: None,
        bytes,
        form,
        imm: 0,
        reason: None,
        line: line.try_into().ok(),
        source: None,
    })
}
