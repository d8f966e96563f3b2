//! Finding the parts of a picture whose pixels equal those of the picture before.
//!
//! This only saves work: a tile whose pixels are the same need not be transformed again. Which
//! blocks have changed is decided by their coefficients, so the encoder's bytes do not depend on it.

use std::ops::Range;

use super::tasks::{self, Home};
use crate::Execution;
use crate::pyrowave::{Colour, PixelFormat, Shape, SourcePicture};

/// The size in pixels of a patch, the smallest area that counts as changed or not. The widest
/// picture has 128 patches in a row.
const PATCH_WIDTH: usize = 128;
const PATCH_HEIGHT: usize = 16;

/// The size of a pixel in `rgba16`, the largest format.
const MOST_BYTES_A_PIXEL: usize = 8;

/// After this many frames in a row that changed nearly everywhere, pictures are no longer copied
/// and compared, since that would cost more than it saves.
const BUSY_FRAMES_TO_GIVE_UP: u32 = 3;

/// One row of patches.
struct Strip {
    /// Its first row of pixels.
    top: usize,
    home: Home,
    /// Its rows of every plane of the last picture, without padding.
    copy: Vec<u8>,
    /// Bit `i` is set if patch `i` may differ from the picture before.
    changed: u128,
}

pub(super) struct ChangeDetector {
    shape: Shape,
    strips: Vec<Strip>,
    /// What the bytes in the strips mean, or `None` if they are not the last picture's.
    copied: Option<(PixelFormat, Colour)>,
    /// How many of the last frames in a row changed nearly everywhere.
    busy_frames: u32,
}

impl ChangeDetector {
    pub(super) fn new(shape: Shape) -> Self {
        let count = shape.height().div_ceil(PATCH_HEIGHT);
        let strip = |index| Strip {
            top: index * PATCH_HEIGHT,
            home: Home::new(index, count),
            copy: Vec::with_capacity(shape.width() * PATCH_HEIGHT * MOST_BYTES_A_PIXEL),
            changed: u128::MAX,
        };
        Self { shape, strips: (0..count).map(strip).collect(), copied: None, busy_frames: 0 }
    }

    /// Compares `picture` with the one before, and remembers it for the next call.
    pub(super) fn compare(&mut self, picture: &SourcePicture<'_>, execution: Execution) {
        let (before, meaning) = (self.copied.take(), (picture.format, picture.colour));
        if self.busy_frames >= BUSY_FRAMES_TO_GIVE_UP {
            return self.strips.iter_mut().for_each(|strip| strip.changed = u128::MAX);
        }
        let update = if before == Some(meaning) { Strip::compare } else { Strip::copy };
        tasks::for_each(execution, &mut self.strips, |strip| strip.home, |s| update(s, picture));
        self.copied = Some(meaning);
    }

    /// Tells whether the last picture turned out to have changed nearly everywhere.
    pub(super) fn count_frame(&mut self, is_busy: bool) {
        self.busy_frames = if is_busy { self.busy_frames.saturating_add(1) } else { 0 };
    }

    /// Whether a pixel of this area may have changed. Beyond the picture, its edges repeat.
    pub(super) fn may_differ(&self, columns: Range<usize>, rows: Range<usize>) -> bool {
        let patches = |pixels: Range<usize>, side: usize, patch: usize| {
            [pixels.start, pixels.end - 1].map(|pixel| pixel.min(side - 1) / patch)
        };
        let [left, right] = patches(columns, self.shape.width(), PATCH_WIDTH);
        let [top, bottom] = patches(rows, self.shape.height(), PATCH_HEIGHT);
        let wanted = (u128::MAX << left) & (u128::MAX >> (127 - right));
        self.strips[top..=bottom].iter().any(|strip| strip.changed & wanted != 0)
    }
}

impl Strip {
    fn copy(&mut self, picture: &SourcePicture<'_>) {
        self.copy.clear();
        rows_of(picture, self.top).for_each(|row| self.copy.extend_from_slice(row));
        self.changed = u128::MAX;
    }

    fn compare(&mut self, picture: &SourcePicture<'_>) {
        let mut rest = &mut self.copy[..];
        self.changed = 0;
        for row in rows_of(picture, self.top) {
            let old;
            (old, rest) = rest.split_at_mut(row.len());
            if old == row {
                continue;
            }
            let patch_bytes = PATCH_WIDTH * row.len() / picture.shape.width();
            let pairs = old.chunks(patch_bytes).zip(row.chunks(patch_bytes));
            for (patch, (old, new)) in pairs.enumerate() {
                if self.changed >> patch & 1 == 0 && old != new {
                    self.changed |= 1 << patch;
                }
            }
            old.copy_from_slice(row);
        }
    }
}

/// The rows of every plane that belong to the strip that begins at pixel row `top`.
fn rows_of<'a>(picture: &SourcePicture<'a>, top: usize) -> impl Iterator<Item = &'a [u8]> {
    let height = picture.shape.height();
    let bottom = height.min(top + PATCH_HEIGHT);
    picture.planes.into_iter().flat_map(move |plane| {
        (top * plane.height() / height..bottom * plane.height() / height).map(move |y| plane.row(y))
    })
}
