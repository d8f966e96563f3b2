//! Comparing another decoder's pictures with a stream, frame by frame.

use std::fmt;

use super::coding::{Coding, PLANE_NAMES};
use super::count;
use super::difference::{Comparison, Difference};
use super::explain::{Explanation, check_explainable, compare, explain_after};
use super::history::History;
use super::stream_frame::StreamFrame;
use crate::pyrowave::{Frame, PixelFormat};
use crate::{Arithmetic, Error, Execution, Precision, Result};

/// How pictures are compared with a stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompareOptions {
    /// What decodes the reference's pictures, and in which arithmetic.
    pub execution: Execution,
    /// The largest error that passes: in codes, or for floats in f16 steps. The default is 0.
    pub tolerance: u32,
    /// The frame in which to look for the cause of the differences. The default is none.
    pub explain: Option<FrameToExplain>,
}

/// Which frame of a stream gets an [`Explanation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameToExplain {
    /// The one with an infinite error, or else with the lowest PSNR.
    Worst,
    /// The one with this number, counted from 0.
    Number(u64),
}

impl CompareOptions {
    /// The same, with another backend, arithmetic or threading.
    #[must_use]
    pub fn with_execution(self, execution: Execution) -> Self {
        Self { execution, ..self }
    }

    /// The same, with another tolerance.
    #[must_use]
    pub fn with_tolerance(self, tolerance: u32) -> Self {
        Self { tolerance, ..self }
    }

    /// The same, explaining a frame.
    #[must_use]
    pub fn with_explanation(self, frame: FrameToExplain) -> Self {
        Self { explain: Some(frame), ..self }
    }

    /// Refuses a frame that may have to be explained and is too large for that.
    pub(super) fn check_explainable(&self, frame: &Frame<'_>, number: u64) -> Result<()> {
        match self.explain {
            None => Ok(()),
            Some(FrameToExplain::Number(wanted)) if wanted != number => Ok(()),
            Some(_) => check_explainable(frame.header.shape),
        }
    }
}

/// How another decoder's pictures differ from a stream's. It prints as a one-line verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamComparison {
    /// The format of the pictures.
    pub format: PixelFormat,
    /// The arithmetic of the reference.
    pub arithmetic: Arithmetic,
    /// The largest error that passes: in codes, or for floats in f16 steps.
    pub tolerance: u32,
    /// How many frames were compared.
    pub frames: u64,
    /// How many of them differ at all.
    pub differing_frames: u64,
    /// The errors of Y, Cb and Cr over all frames.
    pub planes: [Difference; 3],
    /// The first sample that differs.
    pub first: Option<FirstDifference>,
    /// Why a file is not one picture for each frame, if it is not.
    pub mismatch: Option<Mismatch>,
    /// The frame that was explained, if the options asked for one.
    pub explained: Option<ExplainedFrame>,
}

/// The place of a sample in a stream. It prints as `frame 7, plane Cb, x 9, y 5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FirstDifference {
    /// The number of the frame, counted from 0.
    pub frame: u64,
    /// 0 for Y, 1 for Cb, 2 for Cr.
    pub plane: usize,
    /// The x and y in that plane.
    pub position: [usize; 2],
}

/// Why a file is not one picture for each frame of a stream. Each variant holds a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// Its pictures have another size, so none could be compared.
    Size(String),
    /// It has too few or too many pictures. Those in common were compared.
    FrameCount(String),
    /// It is another kind of file.
    Format(String),
}

/// A frame with the explanation of its differences.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedFrame {
    /// The frame of the stream.
    pub frame: StreamFrame,
    /// The other decoder's picture of it, tightly packed.
    pub candidate: Vec<u8>,
    /// What was found.
    pub explanation: Explanation,
}

impl Mismatch {
    /// What is wrong, in words.
    pub fn message(&self) -> &str {
        let (Self::Size(message) | Self::FrameCount(message) | Self::Format(message)) = self;
        message
    }
}

impl StreamComparison {
    /// The comparison of no frames.
    pub(super) fn empty(format: PixelFormat, options: CompareOptions) -> Self {
        Self {
            format,
            arithmetic: options.execution.arithmetic,
            tolerance: options.tolerance,
            frames: 0,
            differing_frames: 0,
            planes: Default::default(),
            first: None,
            mismatch: None,
            explained: None,
        }
    }

    /// The errors of the three planes together.
    pub fn total(&self) -> Difference {
        self.planes.into_iter().fold(Difference::default(), Difference::and)
    }

    /// Whether there is one picture for each frame, and every error is within the tolerance.
    pub fn passes(&self) -> bool {
        self.mismatch.is_none() && self.total().is_within(self.tolerance)
    }

    fn add(&mut self, comparison: Comparison) {
        for (plane, difference) in comparison.planes.into_iter().enumerate() {
            self.planes[plane] = self.planes[plane].and(difference);
            if let Some(position) = difference.first {
                self.first.get_or_insert(FirstDifference { frame: self.frames, plane, position });
            }
        }
        self.differing_frames += u64::from(comparison.total().differing > 0);
        self.frames += 1;
    }
}

impl fmt::Display for StreamComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(mismatch) = &self.mismatch {
            return write!(f, "FAIL: {}", mismatch.message());
        }
        let total = self.total();
        match self.passes() {
            true if total.differing == 0 => write!(f, "PASS: identical")?,
            true => write!(f, "PASS: within a tolerance of {}: {total}", self.tolerance)?,
            false => write!(f, "FAIL: {total}")?,
        }
        let name = self.arithmetic.preset_name().unwrap_or("custom");
        write!(f, " ({} of {}, {name} arithmetic", count(self.frames, "frame"), self.format)?;
        if self.arithmetic.precision != Precision::default() {
            write!(f, " at precision {}", self.arithmetic.precision)?;
        }
        f.write_str(")")
    }
}

impl fmt::Display for FirstDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, plane, position: [x, y] } = *self;
        let plane = PLANE_NAMES.get(plane).unwrap_or(&"?");
        write!(f, "frame {frame}, plane {plane}, x {x}, y {y}")
    }
}

/// Compares pictures in memory with the frames of a stream, as they come.
///
/// It remembers which blocks the earlier frames sent, so an explanation can name stale ones.
///
/// ```
/// use bitmirror::oracle::{CompareOptions, Comparer};
/// use bitmirror::pyrowave::{Options, PixelFormat, Reader};
///
/// // A frame of 320x180 without blocks, which is mid-grey.
/// let stream = [0x3f, 0xc1, 0x2c, 0x80, 0, 0, 0, 0];
/// let mut reader = Reader::new(&stream[..], Options::default())?;
/// let mut comparer = Comparer::new(PixelFormat::Yuv8, CompareOptions::default())?;
/// while let Some(frame) = reader.next_frame()? {
///     comparer.add(&frame, &vec![128; 320 * 180 * 3 / 2])?;
/// }
/// let comparison = comparer.finish()?;
/// assert!(comparison.passes(), "{comparison}");
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Comparer {
    options: CompareOptions,
    so_far: StreamComparison,
    /// What the frames so far have sent. It is kept only if a frame is to be explained.
    history: History,
    to_explain: Option<KeptFrame>,
}

#[derive(Debug)]
struct KeptFrame {
    frame: StreamFrame,
    candidate: Vec<u8>,
    difference: Difference,
}

impl Comparer {
    /// Prepares to compare tightly packed pictures of `format`.
    ///
    /// # Errors
    /// `format` is not Y'CbCr.
    pub fn new(format: PixelFormat, options: CompareOptions) -> Result<Self> {
        Coding::new(format)?;
        let so_far = StreamComparison::empty(format, options);
        Ok(Self { options, so_far, history: History::default(), to_explain: None })
    }

    /// Compares `candidate` with the stream's next frame.
    ///
    /// # Errors
    /// `candidate` is not exactly one picture, or the frame is too large to be explained.
    pub fn add(&mut self, frame: &Frame<'_>, candidate: &[u8]) -> Result<()> {
        let number = self.so_far.frames;
        self.options.check_explainable(frame, number)?;
        let comparison = compare(frame, self.so_far.format, candidate, self.options.execution)?;
        self.so_far.add(comparison);
        let Some(choice) = self.options.explain else { return Ok(()) };

        let difference = comparison.total();
        let badness = |errors: Difference| (errors.largest.is_infinite(), -errors.psnr());
        let is_chosen = match (choice, &self.to_explain) {
            (FrameToExplain::Number(wanted), _) => wanted == number,
            (FrameToExplain::Worst, Some(kept)) => badness(difference) > badness(kept.difference),
            (FrameToExplain::Worst, None) => true,
        };
        if is_chosen {
            let frame = StreamFrame::new(frame, number, self.history.clone());
            self.to_explain = Some(KeptFrame { frame, candidate: candidate.into(), difference });
        }
        self.history.push(frame);
        Ok(())
    }

    /// The comparison of the frames so far, without an explanation.
    pub fn so_far(&self) -> &StreamComparison {
        &self.so_far
    }

    /// Ends the comparison, and explains the frame that the options ask for.
    ///
    /// # Errors
    /// The options name a frame that was not compared.
    pub fn finish(self) -> Result<StreamComparison> {
        let Self { options, mut so_far, to_explain, .. } = self;
        match (to_explain, options.explain) {
            (Some(KeptFrame { frame, candidate, .. }), _) => {
                let (format, execution) = (so_far.format, options.execution);
                let explanation =
                    explain_after(frame.history(), &frame.frame(), format, &candidate, execution)?;
                so_far.explained = Some(ExplainedFrame { frame, candidate, explanation });
            }
            (None, Some(FrameToExplain::Number(wanted))) => {
                let compared = count(so_far.frames, "frame");
                let cause = format!("there is no frame {wanted} among the {compared} compared");
                return Err(Error::malformed(cause));
            }
            (None, _) => {}
        }
        Ok(so_far)
    }
}
