//! The size of a picture and of its planes.

use std::fmt;

use crate::{Error, Result};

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
