//! The steps at which a decoder can go wrong.

use super::cause::Cause;
use super::model::blocks::{Blocks, Coefficients};
use super::model::edges::Edges;
use super::score::Bar;
use crate::Arithmetic;
use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::oracle::coding::Coding;
use crate::oracle::pattern::Pattern;
use crate::oracle::stage::StageId;

/// What a decoder puts at one position of its output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// The decoded sample of a plane, at an x and y.
    At(usize, [usize; 2]),
    /// A sample that does not come from the frame.
    Constant(f32),
    /// Something that the fault does not determine, such as padding. It is left out of the score.
    Unknown,
}

/// One bug of a port. Each method is a step of the decoder, in their order, and is right unless
/// the fault overrides it.
pub(super) trait Fault: Send + Sync {
    /// The cause, and what happened in a sentence or two.
    fn describe(&self, coding: Coding) -> (Cause, String);

    /// The description of the wrong stage, if the fault was found by one.
    fn pattern(&self) -> Option<Pattern> {
        None
    }

    /// The dequantised block with this index.
    fn block(&self, blocks: &Blocks<'_>, index: usize) -> Coefficients {
        blocks.right(index).clone()
    }

    /// The band that the transform reads in place of `band`, and a factor on it.
    fn band(&self, band: StageId) -> (StageId, f32) {
        (band, 1.0)
    }

    /// What a level reads beyond its borders and tiles.
    fn edges(&self, _level: usize) -> Edges {
        Edges::RIGHT
    }

    /// The factors on even and odd samples before the pass along x (axis 0) or along y.
    fn scales(&self, _level: usize, _axis: usize) -> [f32; 2] {
        [K, INV_K]
    }

    /// The factors of the four lifting steps, in their order.
    fn lifting_factors(&self) -> [f32; 4] {
        [DELTA, GAMMA, BETA, ALPHA]
    }

    /// How many of the `len` samples along each axis of a level's output are written, unless it is
    /// the picture. The rest stay zero.
    fn written(&self, _level: usize, len: usize) -> usize {
        len
    }

    /// The sample that the output of the last level becomes.
    fn store(&self, value: f32, _plane: usize, coding: Coding, arithmetic: Arithmetic) -> f32 {
        coding.store(value, arithmetic)
    }

    /// What ends up at a position of the candidate, or `None` at every one if nothing moves.
    fn source(&self, _plane: usize, _at: [usize; 2]) -> Option<Source> {
        None
    }

    /// The most that another rounding moves a sample after this fault.
    fn slack(&self, coding: Coding) -> f32 {
        coding.rounding()
    }

    /// How closely this model must reproduce the candidate.
    fn bar(&self) -> Bar {
        Bar::Usual
    }
}

/// A decoder without a fault.
pub(super) struct Sound;

impl Fault for Sound {
    fn describe(&self, _: Coding) -> (Cause, String) {
        (Cause::Arithmetic, "Nothing is wrong.".into())
    }
}

/// The faults of one family that are worth a trial, the likelier first.
pub(super) type Suspects = Vec<Box<dyn Fault>>;

pub(super) fn suspects<F: Fault + 'static>(faults: impl IntoIterator<Item = F>) -> Suspects {
    faults.into_iter().map(|fault| Box::new(fault) as _).collect()
}
