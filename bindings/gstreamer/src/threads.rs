//! The `threads` property of the decoder and the encoder.

use bitmirror::{Execution, Threading};

pub struct Threads {
    pub execution: Execution,
    pool: Option<rayon::ThreadPool>,
}

impl Threads {
    /// 0 shares the process's pool, 1 is the streaming thread alone, and more make a pool.
    pub fn new(count: u32) -> Result<Self, gst::ErrorMessage> {
        let threading = if count == 1 { Threading::Single } else { Threading::Rayon };
        let pool = (count > 1)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(count as usize).build());
        let pool = pool.transpose().map_err(|error| {
            gst::error_msg!(gst::ResourceError::Failed, ["cannot start {count} threads: {error}"])
        })?;
        Ok(Self { execution: Execution::default().with_threading(threading), pool })
    }

    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
