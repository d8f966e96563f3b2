//! Running a call of the library without the GIL, on the threads that were asked for.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use bitmirror::{Arithmetic, Backend, Execution, Threading};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{OrRaise, invalid};
use crate::keywords::{Dict, Keywords};

const MOST_THREADS: usize = 1024;

/// The keywords `arith`, `precision`, `backend` and `threads`.
#[derive(Clone, Copy)]
pub struct Runner {
    pub execution: Execution,
    /// 0 stands for one a core.
    threads: usize,
}

impl Runner {
    /// For a function that has no other keywords.
    pub fn parse(given: Option<&Dict<'_>>) -> PyResult<Self> {
        Keywords::parse(given, Self::take)
    }

    pub fn take(keywords: &Keywords<'_>) -> PyResult<Self> {
        let arith = keywords.take::<String>("arith")?;
        Self::take_with(arith.as_deref().unwrap_or("spec"), keywords)
    }

    /// For a function in which `arith` has a position.
    pub fn take_with(arith: &str, keywords: &Keywords<'_>) -> PyResult<Self> {
        let precision = keywords.take::<Bound<'_, PyAny>>("precision")?;
        let precision = precision.map(|value| value.to_string().parse()).transpose().or_raise()?;
        let backend = keywords.named("backend")?.unwrap_or_default();
        let threads = keywords.take("threads")?.unwrap_or(0);
        if threads > MOST_THREADS {
            return Err(invalid(format!("{threads} threads are more than {MOST_THREADS}")));
        }
        let execution = Execution::default()
            .with_arithmetic(Arithmetic::preset(arith, precision).or_raise()?)
            .with_backend(backend)
            .with_threading(if threads == 1 { Threading::Single } else { Threading::Rayon });
        Ok(Self { execution, threads })
    }

    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(Execution) -> bitmirror::Result<T> + Send,
    ) -> PyResult<T> {
        let work = move || work(self.execution);
        if self.threads == 1 {
            return py.detach(work).or_raise();
        }
        let pool = pool(self.threads)?;
        py.detach(|| pool.install(work)).or_raise()
    }
}

/// Each process has pools of its own. A child of `multiprocessing` inherits its parent's pools but
/// not their threads, and would wait for those forever.
fn pool(threads: usize) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<BTreeMap<(u32, usize), &ThreadPool>> = Mutex::new(BTreeMap::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(std::io::Error::other)?;
    Ok(pools.entry(key).or_insert(Box::leak(Box::new(pool))))
}

/// The backends that run on this CPU, from the reference to the fastest.
#[pyfunction]
pub fn backends() -> Vec<String> {
    Backend::available().map(|backend| backend.to_string()).collect()
}
