//! The textures between a frame's blocks and its picture.

use std::fmt;

use super::coding::{Coding, map};
use super::difference::{Difference, f16_steps};
use crate::bitstream::layout::{Band, LEVELS};
use crate::dequant::BLOCK;
use crate::pyrowave::decode::reference::{Image, dequantise, synthesise};
use crate::pyrowave::{Frame, PixelFormat, Shape};
use crate::shader::SIMD_WIDTH;
use crate::{Error, Execution, Plane, Result};

/// One of a level's four bands, or what the level makes of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The low band, which only level 4 codes.
    Ll,
    /// The band that is high in x.
    Hl,
    /// The band that is high in y.
    Lh,
    /// The band that is high in both.
    Hh,
    /// The next level's low band. At a plane's last level it is the plane, shifted and cropped.
    Output,
}

/// Which texture a [`Stage`] is. It prints as `y-level2-hl` or `cb-level1-output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StageId {
    /// 0 for Y, 1 for Cb, 2 for Cr.
    pub plane: usize,
    /// The level, from 4, the coarsest, to 0.
    pub level: usize,
    /// Which of the level's textures.
    pub part: Part,
}

impl StageId {
    /// A key that sorts stages in the order in which a GPU makes them.
    pub(crate) fn rank(self) -> impl Ord {
        (self.part == Part::Output, LEVELS - self.level, self.plane, self.part as usize)
    }

    pub(crate) fn output(plane: usize, level: usize) -> Self {
        Self { plane, level, part: Part::Output }
    }

    pub(crate) fn band(plane: usize, level: usize, kind: usize) -> Self {
        Self { plane, level, part: [Part::Ll, Part::Hl, Part::Lh, Part::Hh][kind] }
    }

    /// The stages that `idwt` reads as LL, HL, LH and HH at `level` of `plane`. Only the coarsest
    /// level has a coded LL band, and the others read the output of the level before.
    pub(crate) fn inputs(plane: usize, level: usize) -> [Self; 4] {
        [0, 1, 2, 3].map(|kind| match kind == 0 && level + 1 < LEVELS {
            true => Self::output(plane, level + 1),
            false => Self::band(plane, level, kind),
        })
    }

    pub(super) fn of(band: &Band) -> Self {
        Self::band(band.component, band.level, band.kind)
    }

    /// The name of its file in a folder of stages.
    #[cfg(feature = "files")]
    pub(super) fn file_name(self) -> String {
        format!("{self}.npy")
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["LL", "HL", "LH", "HH", "output"][*self as usize])
    }
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plane = ["y", "cb", "cr"].get(self.plane).unwrap_or(&"?");
        f.pad(&format!("{plane}-level{}-{}", self.level, self.part).to_lowercase())
    }
}

/// The contents of one texture, widened to f32.
#[derive(Clone, Debug)]
pub struct Stage {
    id: StageId,
    shape: Shape,
    image: Image,
}

impl Stage {
    #[cfg(feature = "gpu")]
    pub(crate) fn new(id: StageId, shape: Shape, image: Image) -> Self {
        Self { id, shape, image }
    }

    /// Which texture it is.
    pub fn id(&self) -> StageId {
        self.id
    }

    /// Samples in a row.
    pub fn width(&self) -> usize {
        self.image.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.image.height
    }

    /// The samples, row by row and without padding.
    pub fn samples(&self) -> &[f32] {
        &self.image.samples
    }

    /// The same stage with the contents of a port's texture. A plane of the picture may come
    /// uncropped.
    ///
    /// # Errors
    /// `candidate` has another size.
    pub fn with_samples(&self, candidate: Plane<'_, f32>) -> Result<Self> {
        let samples = self.pairs(candidate)?.map(|(_, _, found)| found).collect();
        Ok(Self { image: Image { samples, ..self.image }, ..*self })
    }

    pub(super) fn image(&self) -> &Image {
        &self.image
    }

    /// Whether this is a plane of the picture, which has had 0.5 added.
    pub fn is_picture(&self) -> bool {
        self.id.part == Part::Output && self.id.level == self.shape.last_level(self.id.plane)
    }

    /// For a band, the bitstream's index of the 32x32 block that holds a position.
    pub fn block_index(&self, [x, y]: [usize; 2]) -> Option<usize> {
        let band = self.shape.bands().find(|band| StageId::of(band) == self.id)?;
        (x < band.width && y < band.height)
            .then(|| band.blocks.start + y / BLOCK * band.width.div_ceil(BLOCK) + x / BLOCK)
    }

    /// The same stage rounded to f16, to be compared with a texture that was read back as f16.
    #[must_use]
    pub fn rounded_to_f16(&self) -> Self {
        Self { image: map(&self.image, |value| half::f16::from_f32(value).to_f32()), ..*self }
    }

    /// Measures a port's texture against this one. A plane of the picture may come uncropped.
    ///
    /// # Errors
    /// `candidate` has another size.
    pub fn compare(&self, candidate: Plane<'_, f32>) -> Result<Difference> {
        let mut difference = Difference::empty(1.0, true);
        for (at, expected, found) in self.pairs(candidate)? {
            difference.add(at, expected, found, self.shift());
        }
        Ok(difference)
    }

    /// The x and y of the first sample of `candidate` that is more than `tolerance` f16 steps off.
    ///
    /// # Errors
    /// `candidate` has another size.
    pub fn first_beyond(
        &self,
        candidate: Plane<'_, f32>,
        tolerance: u32,
    ) -> Result<Option<[usize; 2]>> {
        let mut pairs = self.pairs(candidate)?;
        let beyond = pairs.find(|&(_, a, b)| f16_steps(a, b, self.shift()) > tolerance);
        Ok(beyond.map(|(at, ..)| at))
    }

    /// What was added to the samples after their last rounding.
    pub(super) fn shift(&self) -> f32 {
        if self.is_picture() { 0.5 } else { 0.0 }
    }

    /// Each position, with this texture's sample and the candidate's.
    fn pairs(
        &self,
        candidate: Plane<'_, f32>,
    ) -> Result<impl Iterator<Item = ([usize; 2], f32, f32)>> {
        let (width, height) = (self.width(), self.height());
        let size = (candidate.width(), candidate.height());
        let (half_width, half_height) = self.shape.band_size(self.id.level);
        let uncropped = self.is_picture() && size == (2 * half_width, 2 * half_height);
        if size != (width, height) && !uncropped {
            return Err(Error::argument(format!(
                "{} is {width}x{height}, but the candidate is {}x{}",
                self.id, size.0, size.1
            )));
        }
        Ok(self.samples().chunks(width).enumerate().flat_map(move |(y, row)| {
            let pairs = row.iter().zip(candidate.row(y)).enumerate();
            pairs.map(move |(x, (&expected, &found))| ([x, y], expected, found))
        }))
    }
}

/// Every stage of `frame` in the order in which a GPU makes them: the dequantised bands as the
/// bitstream numbers them, then the output of each level from the coarsest.
///
/// # Errors
/// `execution` cannot run, or has the fixed arithmetic, in which there are no textures.
pub fn stages(frame: &Frame<'_>, execution: Execution) -> Result<Vec<Stage>> {
    if execution.arithmetic.fixed_point {
        return Err(Error::argument("the fixed arithmetic has pictures, but no stages"));
    }
    let shape = frame.header.shape;
    let mut stages = Vec::new();
    for plane in 0..3 {
        let mut outputs = Vec::new();
        let band = |band: &Band| {
            let image = dequantise(frame, band, SIMD_WIDTH, execution)?;
            stages.push(Stage { id: StageId::of(band), shape, image: image.clone() });
            Ok(image)
        };
        let keep = |level, image: &mut Image| {
            let id = StageId::output(plane, level);
            outputs.push(Stage { id, shape, image: image.clone() });
        };
        synthesise(shape, plane, band, keep, execution)?;
        stages.append(&mut outputs);
    }
    stages.sort_by_key(|stage| stage.id.rank());
    Ok(stages)
}

/// The Y, Cb and Cr planes of a tightly packed `picture`, with 1 for the highest code.
///
/// # Errors
/// `format` is not Y'CbCr, or `picture` is not exactly one picture of `shape`.
pub fn planes(shape: Shape, format: PixelFormat, picture: &[u8]) -> Result<[Stage; 3]> {
    let coding = Coding::new(format)?;
    let planes = coding.unpack(shape, picture)?;
    Ok([0, 1, 2].map(|plane| Stage {
        id: StageId::output(plane, shape.last_level(plane)),
        shape,
        image: map(&planes[plane], |sample| sample / coding.top()),
    }))
}
