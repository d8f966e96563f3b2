//! The fast decoder: rows stream from the payload to the picture, and no whole band ever exists.

mod planar;
mod pq;
mod pyramid;
mod rgb;
pub(crate) mod schedule;
mod task;
mod tone;

use std::fmt::{self, Debug};

use crate::number::{Fixed, Float};
use crate::pyrowave::PixelFormat;
use crate::simd::{FullWidth, FullWidthKernel, Isa, Lookahead};
use crate::{Arithmetic, PlaneMut};
use pyramid::Pyramid;
use schedule::{Schedule, Stripe};
pub(super) use task::Task;
use tone::Tone;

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

struct Workers<N: Tone> {
    number: N,
    workers: Vec<Worker<N>>,
}

impl<N: Tone> Debug for Workers<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("count", &self.workers.len()).finish_non_exhaustive()
    }
}

impl<N: Tone> Decode for Workers<N> {
    fn decode(&mut self, task: Task<'_>, planes: [PlaneMut<'_, u8>; 3]) {
        let threads = schedule::useful_threads(task.shape, task.execution.threads());
        if self.workers.len() < threads {
            self.workers.resize_with(threads, || Worker::new(self.number));
        }
        let (first, others) = self.workers[..threads].split_at_mut(1);
        let planes = planes.into_iter().enumerate().filter(|(_, rows)| rows.height() > 0);
        let planes = planes.map(|(plane, rows)| Stripe { plane, top: 0, rows });
        if threads == 1 {
            return planes.into_iter().for_each(|plane| first[0].fill(task, plane, false));
        }
        let schedule = &Schedule::new(planes, threads);
        let work = move |worker: &mut Worker<N>| {
            schedule.work(|stripe, continues| worker.fill(task, stripe, continues));
        };
        rayon::in_place_scope(|scope| {
            for worker in others {
                scope.spawn(move |_| work(worker));
            }
            work(&mut first[0]);
        });
    }
}

/// The working memory of one thread.
struct Worker<N: Tone> {
    number: N,
    /// One for each component that goes into the plane at hand.
    pyramids: [Pyramid<N>; 3],
    rgb: rgb::Converter<N>,
    ahead: Lookahead,
}

impl<N: Tone> Worker<N> {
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
                pyramid.seek(frame.header.shape, component, task.skipped, top / 2);
            }
        }
        while rows.height() > 0 {
            let mut two_rows = rows.take_rows(2);
            ahead.aim(&mut two_rows);
            match pyramids {
                [cb, cr] => {
                    let pairs = [cb.next_pair(frame, ahead), cr.next_pair(frame, ahead)];
                    planar::store_interleaved(self.number, format, pairs, two_rows);
                }
                _ => planar::store(
                    self.number,
                    format,
                    pyramids[0].next_pair(frame, ahead),
                    two_rows,
                ),
            }
        }
    }
}
