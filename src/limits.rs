//! The limits on input. Each is far above real use, and passing one gives an error that names it.

/// The size of one input file.
pub(crate) const FILE_BYTES: u64 = 1 << 30;
