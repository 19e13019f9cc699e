//! The shape of the source tree, as `docs/architecture.md` gives it.

mod layers;
mod panics;
