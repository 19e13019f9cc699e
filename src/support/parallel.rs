//! Spreading work over the cores, with results in the order of the input.

use std::sync::LazyLock;

use rayon::prelude::*;

static HAS_SEVERAL_CORES: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

/// No thread is started unless it can help.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() > 1 && *HAS_SEVERAL_CORES {
        // Jobs differ widely in size, so each may be stolen on its own.
        return items.par_iter().with_max_len(1).map(&work).collect();
    }
    items.iter().map(work).collect()
}
