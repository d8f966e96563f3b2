//! Sharing one frame between threads.
//!
//! Going on down a plane is free, but starting in the middle of one costs a few rows of every
//! level. So a thread keeps to its part, and only when it has run out does it take over the lower
//! half of the largest part that is left.

use std::mem::replace;
use std::sync::{Mutex, PoisonError};

use crate::PlaneMut;
use crate::pyrowave::Shape;

/// The rows that a thread claims at a time.
const STEP: usize = 16;

/// Taking over fewer rows than this would cost more than it saves.
const SMALLEST_PART: usize = 32;

/// A thread is not worth waking for fewer pixels than this. Unit tests share smaller frames, since
/// the reference that they compare with is slow.
const PIXELS_PER_THREAD: usize = if cfg!(test) { 1 << 10 } else { 1 << 16 };

#[cfg(test)]
thread_local! {
    /// How many parts that begin in the middle of a plane this thread's frames were cut into.
    pub(crate) static CUTS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

#[inline]
pub(super) fn useful_threads(shape: Shape, threads: usize) -> usize {
    (shape.width() * shape.height() / PIXELS_PER_THREAD).clamp(1, threads)
}

/// Some rows of one of the picture's planes, from the even row `top` on.
pub(super) struct Stripe<'a> {
    pub(super) plane: usize,
    pub(super) top: usize,
    pub(super) rows: PlaneMut<'a, u8>,
}

impl Stripe<'_> {
    fn bytes(&self) -> usize {
        self.rows.width() * self.rows.height()
    }

    fn take(&mut self, rows: usize) -> Self {
        let taken = Self { rows: self.rows.take_rows(rows), ..*self };
        self.top += taken.rows.height();
        taken
    }
}

struct Part<'a> {
    rest: Stripe<'a>,
    started: bool,
}

pub(super) struct Schedule<'a> {
    parts: Mutex<Vec<Part<'a>>>,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(planes: impl Iterator<Item = Stripe<'a>>, threads: usize) -> Self {
        let planes: Vec<_> = planes.collect();
        let total: usize = planes.iter().map(Stripe::bytes).sum();
        let mut parts = Vec::new();
        for mut plane in planes {
            let count = (plane.bytes() / total.div_ceil(threads)).max(1);
            let rows = plane.rows.height().div_ceil(count).next_multiple_of(STEP);
            while plane.rows.height() > 0 {
                parts.push(Part { rest: plane.take(rows), started: false });
            }
        }
        #[cfg(test)]
        CUTS.set(CUTS.get() + parts.iter().filter(|part| part.rest.top > 0).count());
        Self { parts: Mutex::new(parts) }
    }

    /// Hands stripes to `fill` until none is worth taking, and tells it whether each follows
    /// directly on the last. The thread begins with the part numbered `usual` if that is free, so
    /// that it writes the rows which are in its cache from the last frame.
    pub(super) fn work(&self, usual: usize, mut fill: impl FnMut(Stripe<'a>, bool)) {
        let mut own = None;
        while let Some((part, stripe)) = self.claim(own, usual) {
            fill(stripe, own.replace(part) == Some(part));
        }
    }

    fn claim(&self, own: Option<usize>, usual: usize) -> Option<(usize, Stripe<'a>)> {
        let mut parts = self.parts.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match own.filter(|&own| parts[own].rest.rows.height() > 0) {
            Some(own) => own,
            None if parts.get_mut(usual).is_some_and(|part| !replace(&mut part.started, true)) => {
                usual
            }
            None => adopt(&mut parts)?,
        };
        Some((index, parts[index].rest.take(STEP)))
    }
}

/// Finds a part for a thread that has none: one that nobody has started, or else a new one.
fn adopt(parts: &mut Vec<Part<'_>>) -> Option<usize> {
    let (index, part) = parts
        .iter_mut()
        .enumerate()
        .filter(|(_, part)| !part.started || part.rest.rows.height() >= 2 * SMALLEST_PART)
        .max_by_key(|(_, part)| (!part.started, part.rest.bytes()))?;
    if !replace(&mut part.started, true) {
        return Some(index);
    }
    let upper = part.rest.take((part.rest.rows.height() / 2).next_multiple_of(STEP));
    let lower = replace(&mut part.rest, upper);
    parts.push(Part { rest: lower, started: true });
    Some(parts.len() - 1)
}
