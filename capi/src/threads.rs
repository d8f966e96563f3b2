//! A pool of threads that have all ended when it is dropped. The drop-in compiles this file too.
//!
//! Rayon's own pool only asks its threads to end, so they would still be running when a host that
//! has freed everything exits or unloads the library.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use bitmirror::Threading;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub(crate) const MAX_THREADS: usize = 1024;

/// A share of a pool. Without one, the calling thread works.
#[derive(Clone)]
pub(crate) struct Threads(Option<Arc<Pool>>);

/// Fields are dropped in order, so the threads are asked to end before they are waited for.
struct Pool {
    rayon: ThreadPool,
    _workers: Workers,
}

struct Workers(Vec<JoinHandle<()>>);

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|worker| drop(worker.join()));
    }
}

impl Threads {
    /// A `count` of 0 is one for each core, and 1 starts none.
    pub(crate) fn start(count: usize, name: &str) -> Result<Self, ThreadPoolBuildError> {
        if count == 1 {
            return Ok(Self(None));
        }
        let mut workers = Workers(Vec::new());
        let spawn = |worker: ThreadBuilder| {
            let named = thread::Builder::new().name(format!("{name}-{}", worker.index()));
            named.spawn(|| worker.run()).map(|handle| workers.0.push(handle))
        };
        let rayon = ThreadPoolBuilder::new().num_threads(count).spawn_handler(spawn).build()?;
        Ok(Self(Some(Arc::new(Pool { rayon, _workers: workers }))))
    }

    /// The threading for work inside [`install`](Self::install).
    pub(crate) fn threading(&self) -> Threading {
        if self.0.is_some() { Threading::Rayon } else { Threading::Single }
    }

    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.rayon.install(work),
            None => work(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_threads_have_ended_when_the_last_share_is_dropped() {
        thread_local!(static HELD: Cell<Option<Arc<()>>> = const { Cell::new(None) });
        let (threads, token) = (Threads::start(8, "test").unwrap(), Arc::new(()));
        threads.install(|| rayon::broadcast(|_| HELD.set(Some(token.clone()))));
        drop(threads.clone());
        assert_eq!(Arc::strong_count(&token), 9);
        drop(threads);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}
