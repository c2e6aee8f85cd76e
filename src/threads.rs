//! Sharing data and work among threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

pub use crate::platform::DEEP_STACK;

pub const USUAL_STACK: usize = 2 << 20;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// No lock here guards anything that a panic could leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` in order, on up to `threads` threads with `stack` bytes each. Where there is no need for a second
/// thread, or none can be had, as in a browser, the caller's thread does all of it.
///
/// The threads end with the call, so a host that forks, as Python does, is not left with a pool that has no workers.
pub fn in_parallel<'a, T: Sync, R: Send>(
    items: &'a [T],
    threads: usize,
    stack: usize,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let threads = threads.min(items.len());
    if threads > 1 {
        // Items are handed out one at a time, since some take far longer than others.
        let map = |pool: &ThreadPool| pool.install(|| items.par_iter().with_max_len(1).map(&work).collect());
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(stack);
        if let Ok(results) = builder.build_scoped(ThreadBuilder::run, map) {
            return results;
        }
    }
    items.iter().map(work).collect()
}
