//! The limits on input. Each is far above real use, and passing one gives an error that names it.

/// The size of one input file.
#[cfg(feature = "cli")]
pub(crate) const FILE_BYTES: u64 = 1 << 30;

/// The lines that the `-COUNT` directives of one lit test repeat.
pub(crate) const CHECK_REPEATS: usize = 100_000;

/// How deeply types nest, through named types too, and how deeply constants do.
pub(crate) const NESTING: u32 = 128;

/// The types in the spelling of a named type that is not a struct. Aliases of aliases can double it.
pub(crate) const ALIAS_PARTS: u64 = 1 << 16;

/// The width of an integer type, in bits.
pub(crate) const INTEGER_BITS: u32 = 32_768;

/// The elements of a vector type.
pub(crate) const VECTOR_LANES: u32 = 65_536;

/// The width of a whole vector type, in bits.
pub(crate) const VECTOR_BITS: u32 = (1 << 31) - 1;

/// The size of one value that is loaded, stored, passed or returned, and of one memory intrinsic.
/// It bounds the accesses that either becomes.
pub(crate) const VALUE_BYTES: u64 = 1 << 20;

/// The `RUN` and `DEFINE` lines of one lit test, and the `llc` and FileCheck commands in them.
pub(crate) const RUN_LINES: usize = 1000;

/// The length of one `RUN` line after its substitutions.
pub(crate) const RUN_LINE_BYTES: usize = 1 << 16;

/// The length of a demangled name. A few more bytes of a mangled name can double it.
pub(crate) const DEMANGLED_BYTES: usize = 1 << 13;

/// The accesses that one function's instructions may become, taking each to be as narrow as its alignment.
pub(crate) const FUNCTION_ACCESSES: u64 = 300_000;

/// The members and lanes of the aggregates and long vectors that one function's instructions take apart.
pub(crate) const FUNCTION_PARTS: u64 = 1 << 22;

/// The operations on 64-bit words that one run of `verify` may take for wide values.
pub(crate) const RUN_WORDS: u64 = 1 << 21;
