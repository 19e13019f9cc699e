//! What stands outside function bodies: globals, signatures and attributes.

use bumpalo::Bump;

use super::reader::{self, Prologue, Symbols};
use super::{Body, Constant, DataLayout, DebugNode, Instruction, Operand, Type, Value};
use crate::Result;

/// A file of IR, with its function bodies located but not yet parsed.
#[derive(Debug)]
pub struct Module<'a> {
    pub text: &'a str,
    pub triple: Option<&'a str>,
    pub layout: DataLayout,
    /// Variables, aliases and functions, indexed by [`GlobalId`].
    pub globals: Vec<Global<'a>>,
    /// Definitions and declarations, in the order of the text.
    pub functions: Vec<Function<'a>>,
    /// Whether this is what `llc`'s IR passes made of [`Self::traced`] text. Instructions then get the line
    /// numbers of that text.
    pub is_traced: bool,
    /// If it is traced, the lines of that text on which a masked access stood, in rising order.
    pub masked_lines: Vec<u32>,
    pub(super) dialect: Dialect,
    pub(super) symbols: Symbols<'a>,
}

/// The rules by which the text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// As `llc` reads for amdgcn: its own data layout replaces the file's, and typed pointers become opaque.
    Amdgcn,
    /// The file's data layout holds, and typed pointers are refused.
    OpaquePointers,
}

impl<'a> Module<'a> {
    /// Whether what the passes have left on this line comes from a masked access.
    pub fn was_masked(&self, line: u32) -> bool {
        self.masked_lines.binary_search(&line).is_ok()
    }

    /// Reads a file of IR, or the IR that a MIR file embeds.
    pub fn parse(text: &'a str, arena: &'a Bump) -> Result<Self> {
        Self::parse_as(Dialect::Amdgcn, text, arena)
    }

    pub fn parse_as(dialect: Dialect, text: &'a str, arena: &'a Bump) -> Result<Self> {
        reader::module(dialect, text, arena)
    }

    /// Whether it stands at the head of a MIR file, as `llc -stop-before` prints it.
    pub fn is_in_mir(&self) -> bool {
        self.symbols.start > 0
    }

    /// The function that a call's last operand names, if it is a direct call.
    pub fn callee(&self, callee: &Operand) -> Option<&Function<'a>> {
        let Value::Constant(Constant::Global(id)) = callee.value else { return None };
        let GlobalKind::Function(index) = self.globals[id.0 as usize].kind else { return None };
        Some(&self.functions[index])
    }

    /// The name of what a direct call calls.
    pub fn callee_name(&self, call: &Instruction<'a>) -> Option<&'a str> {
        match call.callee()? {
            Constant::Global(id) => Some(self.globals[id.0 as usize].name),
            Constant::Intrinsic(name) => Some(name),
            _ => None,
        }
    }

    /// Parses the body of one of this module's definitions.
    pub fn body<'b>(&'b self, function: &Function<'a>, arena: &'b Bump) -> Result<Body<'b>> {
        reader::body(self, function, arena)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub u32);

#[derive(Debug)]
pub struct Global<'a> {
    /// Without the `@` and the quotes, and with escapes decoded.
    pub name: &'a str,
    pub address_space: u32,
    pub kind: GlobalKind<'a>,
    /// Whether it is a variable of external linkage.
    pub is_exported: bool,
    /// Whether it is a variable that no other module can replace.
    pub is_dso_local: bool,
    /// The alignment that the text gives a variable.
    pub align: Option<u64>,
    /// `!absolute_symbol`.
    pub absolute: Option<Range>,
}

#[derive(Debug)]
pub enum GlobalKind<'a> {
    Variable {
        ty: Type<'a>,
        initializer: Option<Constant<'a>>,
        is_constant: bool,
    },
    /// An alias or an ifunc.
    Alias,
    /// An index into [`Module::functions`].
    Function(usize),
}

#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub name: &'a str,
    pub line: u32,
    pub convention: Convention,
    pub result: Type<'a>,
    pub result_attributes: ValueAttributes<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub variadic: bool,
    /// Inline attributes and those of its groups, as key and value; a bare key has the value "".
    pub attributes: &'a [(&'a str, &'a str)],
    /// `!reqd_work_group_size`.
    pub work_group_size: Option<[u32; 3]>,
    /// Its `!dbg`.
    pub subprogram: Option<DebugNode>,
    /// The text between the braces; a declaration has none.
    pub body: Option<std::ops::Range<usize>>,
    pub(super) prologue: Prologue<'a>,
}

impl<'a> Function<'a> {
    pub fn attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes.iter().rev().find(|(name, _)| *name == key).map(|&(_, value)| value)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub ty: Type<'a>,
    pub attributes: ValueAttributes<'a>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// `ccc`, `fastcc` and `coldcc`.
    #[default]
    C,
    /// `amdgpu_kernel` and `spir_kernel`.
    Kernel,
    /// `amdgpu_vs`, `_gs`, `_ps`, `_cs`, `_hs`, `_es` and `_ls`.
    Shader,
    /// `amdgpu_gfx`.
    Gfx,
    /// `amdgpu_gfx_whole_wave`.
    WholeWave,
    /// `amdgpu_cs_chain` and `amdgpu_cs_chain_preserve`.
    Chain,
    /// A calling convention that AMDGPU does not have.
    Other,
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Debug)]
pub struct ValueAttributes<'a> {
    pub zeroext: bool,
    pub signext: bool,
    pub inreg: bool,
    pub noundef: bool,
    pub nonnull: bool,
    pub noalias: bool,
    /// How many bytes are known to be readable through the pointer.
    pub dereferenceable: u32,
    pub align: Option<u64>,
    pub pointee: Option<&'a (Passing, Type<'a>)>,
    pub range: Option<&'a Range>,
}

impl ValueAttributes<'_> {
    pub const NONE: Self = Self {
        zeroext: false,
        signext: false,
        inreg: false,
        noundef: false,
        nonnull: false,
        noalias: false,
        dereferenceable: 0,
        align: None,
        pointee: None,
        range: None,
    };
}

/// The attribute that gives a pointer parameter a pointee type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Sret,
    ByVal,
    ByRef,
}

/// The values from `start` up to but not including `end`, wrapping at the type's width.
///
/// Ranges of types wider than 128 bits are dropped, and several pairs become their hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The first value.
    pub start: u128,
    /// The value after the last.
    pub end: u128,
}

/// The value of `target triple`, found without parsing, since the file may be for any target.
pub fn triple_of(text: &str) -> Option<&str> {
    let mut values = text.lines().filter_map(|line| {
        line.trim_start().strip_prefix("target")?.trim_start().strip_prefix("triple")?.split('"').nth(1)
    });
    values.next().filter(|triple| !triple.is_empty())
}
