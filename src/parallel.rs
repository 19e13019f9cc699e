//! Spreading work over the cores, with results in the order of the input.

use std::sync::LazyLock;

use rayon::prelude::*;

static HAS_SEVERAL_CORES: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_with(items, || (), |(), item| work(item))
}

/// Gives each worker a state of its own, such as an arena. No thread is started unless it can help.
pub(crate) fn map_with<T: Sync, S, R: Send>(
    items: &[T],
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    if items.len() > 1 && *HAS_SEVERAL_CORES {
        return items.par_iter().map_init(&state, &work).collect();
    }
    let mut state = state();
    items.iter().map(|item| work(&mut state, item)).collect()
}
