//! Where LLVM 24 selects other accesses than LLVM 22.
