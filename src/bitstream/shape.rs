//! The size of a picture and of its planes.

use std::fmt;

use crate::base::names::names;
use crate::{Error, Reason, Result};

/// How finely colour is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chroma {
    /// Cb and Cr have half the width and half the height of Y.
    Yuv420,
    /// Cb and Cr have the size of Y.
    Yuv444,
}

names!(Chroma, "chroma", { Yuv420: "4:2:0", Yuv444: "4:4:4" });

/// How much smaller than its frame a picture is decoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Downscale {
    /// The full size.
    #[default]
    None,
    /// Half the width and half the height.
    Half,
    /// A quarter of each.
    Quarter,
    /// An eighth of each.
    Eighth,
}

impl Downscale {
    /// The one that divides each side by `divisor`.
    ///
    /// # Errors
    /// `divisor` is not 1, 2, 4 or 8.
    pub fn new(divisor: usize) -> Result<Self> {
        let all = [Self::None, Self::Half, Self::Quarter, Self::Eighth];
        all.into_iter().find(|downscale| downscale.divisor() == divisor).ok_or_else(|| {
            Error::argument(format!("the downscale is {divisor}, but must be 1, 2, 4 or 8"))
        })
    }

    /// What each side is divided by.
    pub fn divisor(self) -> usize {
        1 << self.levels()
    }

    /// How many of the finest levels are left out.
    pub(crate) fn levels(self) -> usize {
        self as usize
    }
}

/// A size and chroma sampling that the format allows, or a [downscaled](Self::downscaled) one.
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

    /// The shape of a picture that is decoded smaller, with each side rounded up.
    ///
    /// Unlike a frame, it may be 4:2:0 with an odd side, which its chroma planes round up too.
    #[must_use]
    pub fn downscaled(self, downscale: Downscale) -> Self {
        let side = |side: usize| side.div_ceil(downscale.divisor());
        Self { width: side(self.width), height: side(self.height), ..self }
    }

    /// Refuses a downscaled shape that no frame can have.
    pub(crate) fn codable(self) -> Result<Self> {
        Self::new(self.width, self.height, self.chroma)
    }

    /// The level whose output is the plane of `component`: 0 for Y, 1 for Cb, 2 for Cr.
    pub(crate) fn last_level(self, component: usize) -> usize {
        usize::from(component != 0 && self.chroma == Chroma::Yuv420)
    }

    pub(crate) fn plane_size(self, component: usize) -> (usize, usize) {
        let divisor = 1 << self.last_level(component);
        (self.width.div_ceil(divisor), self.height.div_ceil(divisor))
    }

    /// Refuses a frame of more than `max_pixels`.
    pub(crate) fn within(self, max_pixels: u64) -> Result<Self> {
        if (self.width * self.height) as u64 > max_pixels {
            return Err(Error::limit(format!(
                "a frame of {}x{} is over the limit of {max_pixels} pixels",
                self.width, self.height
            ))
            .because(Reason::TooManyPixels));
        }
        Ok(self)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {}", self.width, self.height, self.chroma)
    }
}
