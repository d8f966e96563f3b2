//! Sharing the encoder's work among threads, without allocating.

use rayon::prelude::*;

use crate::Execution;

/// Runs `work` on a thread of the pool, so that its steps need not each wake the caller.
pub(super) fn enter(execution: Execution, work: impl FnOnce() + Send) {
    join(execution, work, || ());
}

pub(super) fn join(
    execution: Execution,
    first: impl FnOnce() + Send,
    second: impl FnOnce() + Send,
) {
    if execution.threads() > 1 {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

pub(super) fn for_each<T: Send>(
    execution: Execution,
    items: &mut [T],
    work: impl Fn(&mut T) + Sync,
) {
    if execution.threads() > 1 {
        items.par_iter_mut().with_max_len(1).for_each(&work);
    } else {
        items.iter_mut().for_each(work);
    }
}
