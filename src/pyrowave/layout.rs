//! The geometry of a frame: its planes, bands and block numbers.

use std::fmt;
use std::ops::Range;

use crate::dequant::BLOCK;
use crate::{Error, Result};

/// Level 0 is the finest.
pub(crate) const LEVELS: usize = 5;

/// How finely colour is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chroma {
    /// Cb and Cr have half the width and half the height of Y.
    Yuv420,
    /// Cb and Cr have the size of Y.
    Yuv444,
}

impl fmt::Display for Chroma {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yuv420 => "4:2:0",
            Self::Yuv444 => "4:4:4",
        })
    }
}

/// A size and chroma sampling that the format allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    width: usize,
    height: usize,
    chroma: Chroma,
}

impl Shape {
    /// Checks a size.
    ///
    /// # Errors
    /// A side is outside 1 to 16384, or odd in 4:2:0.
    pub fn new(width: usize, height: usize, chroma: Chroma) -> Result<Self> {
        Self::checked(width, height, chroma).map_err(Error::argument)
    }

    /// Like [`Shape::new`], but leaves it to the caller whose fault a bad size is.
    pub(crate) fn checked(width: usize, height: usize, chroma: Chroma) -> Result<Self, String> {
        if ![width, height].iter().all(|side| (1..=16384).contains(side)) {
            return Err(format!("the size is {width}x{height}, but each side must be 1 to 16384"));
        }
        if chroma == Chroma::Yuv420 && (width | height) & 1 == 1 {
            return Err(format!("the size is {width}x{height}, but 4:2:0 needs even sides"));
        }
        Ok(Self { width, height, chroma })
    }

    /// The width of the picture, in pixels.
    pub fn width(self) -> usize {
        self.width
    }

    /// The height of the picture, in pixels.
    pub fn height(self) -> usize {
        self.height
    }

    /// The chroma sampling.
    pub fn chroma(self) -> Chroma {
        self.chroma
    }

    /// The level whose output is the plane of `component`: 0 for Y, 1 for Cb, 2 for Cr.
    pub(crate) fn last_level(self, component: usize) -> usize {
        usize::from(component != 0 && self.chroma == Chroma::Yuv420)
    }

    pub(crate) fn plane_size(self, component: usize) -> (usize, usize) {
        let halvings = self.last_level(component);
        (self.width >> halvings, self.height >> halvings)
    }

    /// The size of every band of `level`.
    pub(crate) fn band_size(self, level: usize) -> (usize, usize) {
        let coded = |side: usize| side.next_multiple_of(32).max(128);
        (coded(self.width) >> (level + 1), coded(self.height) >> (level + 1))
    }

    /// Every coded band, in the order of the block numbers.
    pub(crate) fn bands(self) -> impl Iterator<Item = Band> {
        let mut next_block = 0;
        (0..LEVELS)
            .rev()
            .flat_map(|level| (0..3).map(move |component| (level, component)))
            .filter(move |&(level, component)| level >= self.last_level(component))
            .flat_map(|(level, component)| {
                let first = usize::from(level != LEVELS - 1);
                (first..4).map(move |kind| (level, component, kind))
            })
            .map(move |(level, component, kind)| {
                let (width, height) = self.band_size(level);
                let first_block = next_block;
                next_block += width.div_ceil(BLOCK) * height.div_ceil(BLOCK);
                Band { level, component, kind, width, height, blocks: first_block..next_block }
            })
    }

    /// How many blocks a frame can have.
    pub(crate) fn block_count(self) -> usize {
        // Every header record asks this, and a walk over the bands costs many times more.
        let of_level = |level| {
            let (width, height) = self.band_size(level);
            let components = if level < self.last_level(1) { 1 } else { 3 };
            let kinds = if level == LEVELS - 1 { 4 } else { 3 };
            components * kinds * width.div_ceil(BLOCK) * height.div_ceil(BLOCK)
        };
        (0..LEVELS).map(of_level).sum()
    }

    /// Refuses a frame of more than `max_pixels`.
    pub(crate) fn within(self, max_pixels: u64) -> Result<Self> {
        if (self.width * self.height) as u64 > max_pixels {
            return Err(Error::limit(format!(
                "a frame of {}x{} is over the limit of {max_pixels} pixels",
                self.width, self.height
            )));
        }
        Ok(self)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {}", self.width, self.height, self.chroma)
    }
}

/// One coded band of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub(crate) level: usize,
    pub(crate) component: usize,
    /// 0 for LL, which only the coarsest level codes, then HL, LH and HH.
    pub(crate) kind: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// The numbers of its blocks, row by row.
    pub(crate) blocks: Range<usize>,
}

impl Band {
    /// Whether a GPU keeps this band in an f16 texture rather than an f32 one.
    pub(crate) fn is_half(&self) -> bool {
        self.level < 2
    }
}
