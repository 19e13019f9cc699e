//! The targets of which only the booleans and the byte order are known, and none of the nodes.

use crate::targets::Architecture;
use crate::targets::Booleans::{AllOnes, One};

pub(super) const ARCHITECTURES: [Architecture; 3] = [
    Architecture { is_bi_endian: true, ..Architecture::new("ARM", &["arm", "thumb"], [One, AllOnes]) },
    Architecture::new("NVPTX", &["nvptx"], [AllOnes, AllOnes]),
    Architecture::new("WebAssembly", &["wasm"], [One, AllOnes]),
];
