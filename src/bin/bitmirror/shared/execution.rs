//! The flags that choose a backend, an arithmetic and threads.

use std::num::NonZeroU16;

use anyhow::{Context, Result};
use bitmirror::{Arithmetic, Backend, Execution, Precision, Threading};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::exit::usage;

const ARITHMETICS: [(&str, &str); 5] = [
    ("spec", "Every operation as written"),
    ("nvidia", "NVIDIA's fusing and rounding, as measured"),
    ("h200", "The same, with the wavelet transform as an H200's driver compiles it"),
    ("apple", "Apple's fusing, rounding and flushing, from reports"),
    ("fixed", "16-bit integers, for fast PyroWave decoding"),
];

const PRECISIONS: [(&str, &str); 5] = [
    ("0", "f16 throughout, as on Android"),
    ("1", "Lifting in f32, with f16 between passes and in the two finest levels"),
    ("2", "f32 throughout"),
    ("metal", "As 1, with every level in f16 textures, as in upstream's Metal port"),
    ("0-spirv", "As 0, with the constants truncated as in upstream's compiled shaders"),
];

fn choices<const N: usize>(table: [(&'static str, &'static str); N]) -> PossibleValuesParser {
    table.map(|(name, help)| PossibleValue::new(name).help(help)).into()
}

fn backends() -> impl TypedValueParser<Value = Backend> {
    let names = Backend::ALL.iter().map(|backend| backend.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Backend>())
}

#[derive(clap::Args)]
pub struct ArithmeticArgs {
    /// Whose arithmetic to reproduce
    #[arg(long, value_parser = choices(ARITHMETICS), default_value = "spec")]
    arith: String,
    /// Where PyroWave's decoder uses f16, as upstream's PYROWAVE_PRECISION [default: 1]
    #[arg(long, value_parser = choices(PRECISIONS).try_map(|name| name.parse::<Precision>()))]
    precision: Option<Precision>,
}

impl ArithmeticArgs {
    /// The arithmetic that the two flags name together.
    pub fn get(&self) -> Result<Arithmetic> {
        Arithmetic::preset(&self.arith, self.precision).map_err(usage)
    }
}

#[derive(clap::Args)]
pub struct ExecutionArgs {
    /// Which implementation runs; all give the same bits
    #[arg(long, value_parser = backends(), default_value = "auto")]
    backend: Backend,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ExecutionArgs {
    /// Checks the flags and sizes rayon's global pool. Call it once.
    pub fn start(&self, arithmetic: Arithmetic) -> Result<Execution> {
        let execution = Execution::default().with_backend(self.backend).with_arithmetic(arithmetic);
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
