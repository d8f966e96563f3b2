//! The fast decoder: rows stream from the payload to the picture, and no whole band ever exists.

mod planar;
mod pq;
mod pyramid;
mod rgb;
pub(crate) mod schedule;

use std::fmt::{self, Debug};

use crate::pyrowave::{Colour, Frame, Picture, PixelFormat};
use crate::simd::{Isa, Kernel, Simd};
use crate::{Execution, Result};
use pyramid::Pyramid;
use schedule::{Schedule, Stripe};

/// A fast decoder, whatever its backend.
pub(super) trait Decode: Debug + Send + Sync {
    fn decode(
        &mut self,
        frame: &Frame<'_>,
        picture: Picture<'_>,
        colour: Colour,
        execution: Execution,
    ) -> Result<()>;
}

pub(super) fn decoder(isa: Isa) -> Box<dyn Decode> {
    struct New;

    impl Kernel for New {
        type Output = Box<dyn Decode>;

        #[inline(always)]
        fn run<S: Simd>(self, simd: S) -> Self::Output {
            Box::new(Workers { simd, workers: Vec::new() })
        }
    }
    isa.run(New)
}

struct Workers<S: Simd> {
    simd: S,
    workers: Vec<Worker<S>>,
}

impl<S: Simd> Debug for Workers<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("count", &self.workers.len()).finish_non_exhaustive()
    }
}

/// What all stripes of a frame have in common.
#[derive(Clone, Copy)]
struct Task<'a> {
    frame: &'a Frame<'a>,
    format: PixelFormat,
    colour: Colour,
    execution: Execution,
}

impl<S: Simd> Decode for Workers<S> {
    fn decode(
        &mut self,
        frame: &Frame<'_>,
        picture: Picture<'_>,
        colour: Colour,
        execution: Execution,
    ) -> Result<()> {
        let task = Task { frame, format: picture.format, colour, execution };
        let threads = schedule::useful_threads(picture.shape, execution.threads());
        if self.workers.len() < threads {
            self.workers.resize_with(threads, || Worker::new(self.simd));
        }
        let (first, others) = self.workers[..threads].split_at_mut(1);
        let planes = picture.planes.into_iter().enumerate().filter(|(_, rows)| rows.height() > 0);
        let planes = planes.map(|(plane, rows)| Stripe { plane, top: 0, rows });
        if others.is_empty() {
            return planes.into_iter().try_for_each(|plane| first[0].fill(task, plane, false));
        }
        let schedule = &Schedule::new(planes, threads);
        let work = move |worker: &mut Worker<S>| {
            schedule.work(|stripe, continues| worker.fill(task, stripe, continues));
        };
        rayon::in_place_scope(|scope| {
            for worker in others {
                scope.spawn(move |_| work(worker));
            }
            work(&mut first[0]);
        });
        schedule.outcome()
    }
}

/// The working memory of one thread.
struct Worker<S: Simd> {
    simd: S,
    /// One for each component that goes into the plane at hand.
    pyramids: [Pyramid<S>; 3],
    rgb: rgb::Converter<S>,
}

impl<S: Simd> Worker<S> {
    fn new(simd: S) -> Self {
        Self {
            simd,
            pyramids: std::array::from_fn(|_| Pyramid::new(simd)),
            rgb: rgb::Converter::new(simd),
        }
    }

    /// Decodes a stripe. `continues` says that it begins where this worker's last one ended.
    fn fill(&mut self, task: Task<'_>, stripe: Stripe<'_>, continues: bool) -> Result<()> {
        let Stripe { plane, top, mut rows } = stripe;
        let components = match task.format {
            PixelFormat::Rgba | PixelFormat::Bgra | PixelFormat::Rgba16 | PixelFormat::ScRgb => {
                if !continues {
                    self.rgb.seek(task, &mut self.pyramids, top / 2);
                }
                return self.rgb.fill(task, &mut self.pyramids, rows);
            }
            PixelFormat::Nv12 | PixelFormat::P010 if plane == 1 => 1..3,
            _ => plane..plane + 1,
        };
        let pyramids = &mut self.pyramids[..components.len()];
        if !continues {
            for (pyramid, component) in pyramids.iter_mut().zip(components) {
                pyramid.seek(task.frame.header.shape, component, top / 2);
            }
        }
        while rows.height() > 0 {
            let two_rows = rows.take_rows(2);
            match pyramids {
                [cb, cr] => {
                    let pairs = [cb.next_pair(task.frame), cr.next_pair(task.frame)];
                    planar::store(self.simd, task.format, pairs, two_rows);
                }
                _ => planar::store(
                    self.simd,
                    task.format,
                    [pyramids[0].next_pair(task.frame)],
                    two_rows,
                ),
            }
        }
        Ok(())
    }
}
