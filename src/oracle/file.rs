//! Comparing a file of another decoder's pictures with a stream.

use std::io::Read;
use std::path::Path;

use super::candidate::{Candidate, RawLayout};
use super::explain::explain_padded;
use super::history::History;
use super::stream::{
    CompareOptions, Comparer, ExplainedFrame, FrameToExplain, Mismatch, StreamComparison,
};
use super::stream_frame::StreamFrame;
use crate::Result;
use crate::pyrowave::{Frame, Reader, StreamInfo};

/// A picture with more padding than this is not read to look for its stride.
const MOST_PADDING: u64 = 1 << 28;

/// Compares the pictures in the file `candidate` with the rest of a stream. The file is y4m, `.npy`
/// or raw frames, and `-` is standard input.
///
/// A file of the wrong kind, size or length is no error, but a [`Mismatch`].
///
/// ```
/// use bitmirror::oracle::{self, CompareOptions, RawLayout};
/// use bitmirror::pyrowave::{Options, Reader};
///
/// let stream = std::fs::File::open("tests/data/pyrowave/small/text-322x202-420.wave")?;
/// let mut reader = Reader::new(stream, Options::default())?;
/// let from_gpu = "tests/data/pyrowave/lavapipe/text-322x202-420.yuv8".as_ref();
/// let (layout, options) = (RawLayout::default(), CompareOptions::default());
/// assert!(!oracle::compare_file(&mut reader, from_gpu, layout, options)?.passes());
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// Either input is damaged or cannot be read, `layout` contradicts the file, or the frame to explain
/// is too large or absent.
pub fn compare_file(
    reader: &mut Reader<impl Read>,
    candidate: &Path,
    layout: RawLayout,
    options: CompareOptions,
) -> Result<StreamComparison> {
    let mut comparer = FileComparer::open(candidate, layout, &reader.info(), options)?;
    while let Some(frame) = reader.next_frame()? {
        comparer.add(&frame)?;
    }
    comparer.finish()
}

/// [`compare_file`] in steps, for a caller that reads the stream itself.
pub struct FileComparer {
    candidate: Candidate,
    comparer: Comparer,
    options: CompareOptions,
    /// How many frames have been added.
    frames: u64,
    /// The frames that must wait until their number is known, because only the file's length for
    /// each frame tells the stride of its chroma.
    waiting: Vec<StreamFrame>,
    /// The frame in which to look for padding, should the file turn out too long.
    padding_probe: Option<StreamFrame>,
}

impl FileComparer {
    /// Opens `candidate` and reads its header. `info` is that of the stream.
    ///
    /// # Errors
    /// The file cannot be read, its header is damaged, or `layout` contradicts it.
    pub fn open(
        candidate: &Path,
        layout: RawLayout,
        info: &StreamInfo,
        options: CompareOptions,
    ) -> Result<Self> {
        let candidate = Candidate::open(candidate, layout, info)?;
        let comparer = Comparer::new(candidate.coding.format, options)?;
        Ok(Self { candidate, comparer, options, frames: 0, waiting: vec![], padding_probe: None })
    }

    /// Compares the file's next picture with the stream's next frame.
    ///
    /// # Errors
    /// The file is damaged or cannot be read, or the frame is too large to be explained.
    pub fn add(&mut self, frame: &Frame<'_>) -> Result<()> {
        let number = self.frames;
        self.frames += 1;
        self.options.check_explainable(frame, number)?;
        let copy = || StreamFrame::new(frame, number, History::default());
        if self.options.explain.is_some_and(|f| number == 0 || f == FrameToExplain::Number(number))
        {
            self.padding_probe = Some(copy());
        }
        if self.candidate.needs_frame_count() {
            self.waiting.push(copy());
            return Ok(());
        }
        self.compare_next(frame)
    }

    fn compare_next(&mut self, frame: &Frame<'_>) -> Result<()> {
        let picture = self.candidate.next_picture(frame.header.shape)?;
        picture.map_or(Ok(()), |picture| self.comparer.add(frame, &picture))
    }

    /// Reads the rest of the file, and explains the frame that the options ask for.
    ///
    /// # Errors
    /// The file is damaged or cannot be read, or the options name a frame that was not compared.
    pub fn finish(mut self) -> Result<StreamComparison> {
        self.candidate.set_frame_count(self.frames);
        for frame in std::mem::take(&mut self.waiting) {
            self.compare_next(&frame.frame())?;
        }
        let mismatch = self.candidate.finish(self.comparer.so_far().total())?;
        if let Some(padded) = self.explain_padding()? {
            return Ok(padded);
        }
        let comparison = match mismatch {
            None | Some(Mismatch::FrameCount(_)) => self.comparer.finish()?,
            // The samples were read from the wrong places, so their errors say nothing.
            Some(_) => StreamComparison::empty(self.candidate.coding.format, self.options),
        };
        Ok(StreamComparison { mismatch, ..comparison })
    }

    /// The verdict with its explanation, if the file is too long because its pictures are padded.
    fn explain_padding(&mut self) -> Result<Option<StreamComparison>> {
        let Some((frame, len)) = self.padding_probe.take().zip(self.candidate.oversized()) else {
            return Ok(None);
        };
        let (format, execution) = (self.candidate.coding.format, self.options.execution);
        if len > format.packed_len(frame.frame().header.shape) as u64 + MOST_PADDING {
            return Ok(None);
        }
        let Some(padded) = self.candidate.reread(frame.number() * len, len as usize)? else {
            return Ok(None);
        };
        let found = explain_padded(&frame.frame(), format, &padded, execution)?;
        let Some((padding, explanation)) = found else { return Ok(None) };
        let message = format!("wrong size: the candidate is padded, so try --stride {padding}");
        Ok(Some(StreamComparison {
            mismatch: Some(Mismatch::Size(message)),
            explained: Some(ExplainedFrame {
                frame,
                candidate: padding.strip(padded)?,
                explanation,
            }),
            ..StreamComparison::empty(format, self.options)
        }))
    }
}
