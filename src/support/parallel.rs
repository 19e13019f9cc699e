//! Spreading work over the cores, with results in the order of the input.

use std::cmp::Reverse;
use std::sync::LazyLock;

use rayon::prelude::*;

static HAS_SEVERAL_CORES: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_largest_first(items, |_| 0, work)
}

/// A large job that started last would leave the other cores idle. No thread is started unless it can help.
pub(crate) fn map_largest_first<T: Sync, R: Send>(
    items: &[T],
    size: impl Fn(&T) -> u64,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if items.len() < 2 || !*HAS_SEVERAL_CORES {
        return items.iter().map(work).collect();
    }
    let mut jobs: Vec<_> = items.iter().enumerate().collect();
    jobs.sort_by_cached_key(|(_, item)| Reverse(size(item)));
    let mut done: Vec<_> = jobs.into_iter().par_bridge().map(|(place, item)| (place, work(item))).collect();
    done.sort_unstable_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}
