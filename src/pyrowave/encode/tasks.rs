//! Sharing the encoder's work among threads, without allocating.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::Execution;

/// How many items [`for_each`] offers to the threads at once. Their list is on the stack.
const WINDOW: usize = 384;

/// In place of a thread's index, for an item that some thread has begun.
const TAKEN: u16 = u16::MAX;

/// The place of a piece of work in the picture, from 0 at the top to 2^16. It decides which thread
/// takes the work first.
///
/// The same thread gets the same part in every step and every frame, so that it finds the data in
/// its own cache and not in another core's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Home(u16);

impl Home {
    pub(super) fn new(part: usize, parts: usize) -> Self {
        Self((((2 * part + 1) << 15) / parts) as u16)
    }

    fn thread(self, threads: usize) -> u16 {
        ((usize::from(self.0) * threads) >> 16) as u16
    }
}

/// Scratch memory, of which each thread has its own.
pub(super) struct PerThread<T>(Vec<Mutex<T>>);

impl<T> PerThread<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    /// Makes sure that every thread of `execution` has one.
    pub(super) fn provide(&mut self, execution: Execution, new: impl Fn() -> T) {
        self.0.resize_with(execution.threads(), || Mutex::new(new()));
    }

    /// The calling thread's.
    pub(super) fn mine(&self) -> MutexGuard<'_, T> {
        let thread = if self.0.len() > 1 { rayon::current_thread_index() } else { None };
        self.0[thread.unwrap_or(0) % self.0.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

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

/// Runs `work` on every item. Each thread takes those whose home it is, and then helps the others.
pub(super) fn for_each<T: Send>(
    execution: Execution,
    items: &mut [T],
    home: impl Fn(&T) -> Home,
    work: impl Fn(&mut T) + Sync,
) {
    let threads = execution.threads();
    if threads == 1 {
        return items.iter_mut().for_each(work);
    }
    let window = items.len().div_ceil(items.len().div_ceil(WINDOW).max(1)).max(1);
    for items in items.chunks_mut(window) {
        let len = items.len();
        let mut owners = [const { AtomicU16::new(TAKEN) }; WINDOW];
        let mut offers = [const { Mutex::new(None) }; WINDOW];
        for ((item, owner), offer) in items.iter_mut().zip(&mut owners).zip(&mut offers) {
            *owner = AtomicU16::new(home(item).thread(threads));
            *offer = Mutex::new(Some(item));
        }
        let take = |index: usize| {
            owners[index].store(TAKEN, Relaxed);
            let item = offers[index].lock().ok().and_then(|mut offer| offer.take());
            item.into_iter().for_each(&work);
        };
        (0..threads.min(len)).into_par_iter().with_max_len(1).for_each(|_| {
            let thread = rayon::current_thread_index().unwrap_or(0) as u16;
            (0..len).filter(|&index| owners[index].load(Relaxed) == thread).for_each(take);
            (0..len).rev().filter(|&index| owners[index].load(Relaxed) != TAKEN).for_each(take);
        });
    }
}
