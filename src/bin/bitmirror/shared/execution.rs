//! The flags that choose a backend, an arithmetic and threads.

use std::num::NonZeroU16;

use anyhow::{Context, Result};
use bitmirror::{Arithmetic, Backend, Execution, Threading};
use clap::ValueEnum;

use super::exit::usage;

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Reference,
    Portable,
    Avx2,
    Neon,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ArithmeticName {
    /// Every operation as written
    Spec,
    /// NVIDIA's fusing and rounding, as measured
    Nvidia,
    /// Apple's fusing, rounding and flushing, from reports
    Apple,
}

impl From<ArithmeticName> for Arithmetic {
    fn from(name: ArithmeticName) -> Self {
        match name {
            ArithmeticName::Spec => Self::SPEC,
            ArithmeticName::Nvidia => Self::NVIDIA,
            ArithmeticName::Apple => Self::APPLE,
        }
    }
}

#[derive(clap::Args)]
pub struct ExecutionArgs {
    /// Which implementation runs; all give the same bits
    #[arg(long, value_enum, default_value = "auto")]
    backend: BackendName,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ExecutionArgs {
    /// Checks the flags and sizes rayon's global pool. Call it once.
    pub fn start(&self, arithmetic: Arithmetic) -> Result<Execution> {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Reference => Backend::Reference,
            BackendName::Portable => Backend::Portable,
            BackendName::Avx2 => Backend::Avx2,
            BackendName::Neon => Backend::Neon,
        };
        let execution = Execution::default().with_backend(backend).with_arithmetic(arithmetic);
        execution.resolved_backend().map_err(usage)?;
        let threads = self.threads.map_or(0, |count| usize::from(count.get()));
        if threads == 1 {
            return Ok(execution.with_threading(Threading::Single));
        }
        // As one of the pool, this thread works instead of sleeping while it waits.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        pool.build_global().context("cannot start the threads")?;
        Ok(execution)
    }
}
