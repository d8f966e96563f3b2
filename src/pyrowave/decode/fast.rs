//! The fast decoder: rows stream from the payload to the picture, and no whole band ever exists.

mod hdr;
mod planar;
mod pyramid;
mod resite;
mod rgb;
mod rgb_ops;
pub(crate) mod schedule;
mod task;
mod tone_map;

use std::fmt::{self, Debug};
use std::sync::{Mutex, PoisonError};

use crate::number::{Fixed, Float};
use crate::pyrowave::PixelFormat;
use crate::simd::{FullWidth, FullWidthKernel, Isa, Lookahead};
use crate::{Arithmetic, PlaneMut};
use pyramid::{DirectBytes, Pyramid};
use rgb_ops::RgbOps;
use schedule::{Schedule, Stripe};
pub(super) use task::Task;

/// A fast decoder, whatever its backend and number format.
pub(super) trait Decode: Debug + Send + Sync {
    fn decode(&mut self, task: Task<'_>, planes: [PlaneMut<'_, u8>; 3]);
}

pub(super) fn decoder(isa: Isa, arithmetic: Arithmetic) -> Box<dyn Decode> {
    struct New(Arithmetic);

    impl FullWidthKernel for New {
        type Output = Box<dyn Decode>;

        fn run<S: FullWidth>(self, simd: S) -> Self::Output {
            match self.0.fixed_point {
                true => Box::new(Workers { number: Fixed(simd), workers: Vec::new() }),
                false => Box::new(Workers { number: Float(simd), workers: Vec::new() }),
            }
        }
    }
    isa.choose(New(arithmetic))
}

struct Workers<N: RgbOps> {
    number: N,
    /// No two threads contend for one of these: the lock only says that it is taken.
    workers: Vec<Mutex<Worker<N>>>,
}

impl<N: RgbOps> Debug for Workers<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("count", &self.workers.len()).finish_non_exhaustive()
    }
}

impl<N: RgbOps + DirectBytes> Decode for Workers<N> {
    fn decode(&mut self, task: Task<'_>, planes: [PlaneMut<'_, u8>; 3]) {
        let threads = schedule::useful_threads(task.shape, task.execution.threads());
        // The calling thread may be outside the pool, so there is one worker more than threads.
        if self.workers.len() <= threads {
            self.workers.resize_with(threads + 1, || Mutex::new(Worker::new(self.number)));
        }
        let planes = planes.into_iter().enumerate().filter(|(_, rows)| rows.height() > 0);
        let planes = planes.map(|(plane, rows)| Stripe { plane, top: 0, rows });
        if threads == 1 {
            let worker = self.workers[0].get_mut().unwrap_or_else(PoisonError::into_inner);
            return planes.into_iter().for_each(|plane| worker.fill(task, plane, false));
        }
        let (schedule, workers) = (Schedule::new(planes, threads), &self.workers[..=threads]);
        let work = || {
            // A thread takes the worker that it had for the last frame, which is in its cache.
            let usual = rayon::current_thread_index().map_or(0, |index| index + 1);
            let mut candidates = workers.iter().cycle().skip(usual).take(workers.len());
            if let Some(mut worker) = candidates.find_map(|worker| worker.try_lock().ok()) {
                schedule.work(usual, |stripe, continues| worker.fill(task, stripe, continues));
            }
        };
        rayon::in_place_scope(|scope| spread(scope, threads, &work));
    }
}

/// Runs `work` on this thread and `threads - 1` others. Waking a thread is slow, so each that is
/// woken helps to wake the rest.
fn spread<'a>(scope: &rayon::Scope<'a>, mut threads: usize, work: &'a (dyn Fn() + Sync)) {
    while threads > 1 {
        let handed_over = threads / 2;
        scope.spawn(move |scope| spread(scope, handed_over, work));
        threads -= handed_over;
    }
    work();
}

/// The working memory of one thread. It is aligned so that it shares no cache line with another's.
#[repr(align(128))]
struct Worker<N: RgbOps> {
    number: N,
    /// A pyramid for each component that goes into the plane at hand.
    pyramids: [Pyramid<N>; 3],
    rgb: rgb::Converter<N>,
    ahead: Lookahead,
}

impl<N: RgbOps + DirectBytes> Worker<N> {
    fn new(number: N) -> Self {
        Self {
            number,
            pyramids: std::array::from_fn(|_| Pyramid::new(number)),
            rgb: rgb::Converter::new(number),
            ahead: Lookahead::default(),
        }
    }

    /// Decodes a stripe. `continues` says that it begins where this worker's last one ended.
    fn fill(&mut self, task: Task<'_>, stripe: Stripe<'_>, continues: bool) {
        let (Stripe { plane, top, mut rows }, Task { frame, format, .. }) = (stripe, task);
        let ahead = &mut self.ahead;
        let components = match format {
            PixelFormat::Rgba | PixelFormat::Bgra | PixelFormat::Rgba16 | PixelFormat::ScRgb => {
                if !continues {
                    self.rgb.seek(task, &mut self.pyramids, top / 2);
                }
                return self.rgb.fill(task, &mut self.pyramids, rows, ahead);
            }
            PixelFormat::Nv12 | PixelFormat::P010 if plane == 1 => 1..3,
            _ => plane..plane + 1,
        };
        let pyramids = &mut self.pyramids[..components.len()];
        if !continues {
            for (pyramid, component) in pyramids.iter_mut().zip(components) {
                pyramid.seek(task, component, top / 2);
            }
        }
        let has_bytes = matches!(format, PixelFormat::Yuv8 | PixelFormat::Nv12);
        while rows.height() > 0 {
            let mut two_rows = rows.take_rows(2);
            ahead.aim(&mut two_rows);
            if let [cb, cr] = pyramids {
                let pairs = [cb.next_pair(frame, ahead), cr.next_pair(frame, ahead)];
                planar::store_interleaved(self.number, format, pairs, two_rows);
            } else if !(has_bytes && N::write_bytes(&mut pyramids[0], frame, &mut two_rows, ahead))
            {
                planar::store(self.number, format, pyramids[0].next_pair(frame, ahead), two_rows);
            }
        }
    }
}
