//! What a comparison of pictures has found.

use bitmirror::Arithmetic;
use bitmirror::oracle::{Comparison, Difference, Explanation};
use bitmirror::pyrowave::{PixelFormat, Shape};

pub const PLANES: [&str; 3] = ["Y", "Cb", "Cr"];

/// All that is known after both files have been read.
pub struct Outcome {
    pub format: PixelFormat,
    pub arithmetic: Arithmetic,
    pub frames: u64,
    pub differing_frames: u64,
    pub planes: [Difference; 3],
    pub first: Option<FirstDifference>,
    pub mismatch: Option<Mismatch>,
    pub explained: Option<Explained>,
}

pub struct FirstDifference {
    pub frame: u64,
    pub plane: usize,
    pub position: [usize; 2],
}

/// Why the candidate is not one picture for each frame.
pub enum Mismatch {
    /// Its pictures have another size, so none could be compared.
    Size(String),
    /// It has too few or too many. Those in common were compared.
    FrameCount(String),
    /// It is another kind of file.
    Format(String),
}

pub struct Explained {
    pub frame: u64,
    pub shape: Shape,
    pub explanation: Explanation,
    /// Empty unless a page is to show it.
    pub reference: Vec<u8>,
    pub candidate: Vec<u8>,
}

impl Mismatch {
    pub fn message(&self) -> &str {
        let (Self::Size(message) | Self::FrameCount(message) | Self::Format(message)) = self;
        message
    }
}

impl Outcome {
    /// Of no frames yet.
    pub fn new(format: PixelFormat, arithmetic: Arithmetic) -> Self {
        Self {
            format,
            arithmetic,
            frames: 0,
            differing_frames: 0,
            planes: Default::default(),
            first: None,
            mismatch: None,
            explained: None,
        }
    }

    /// The same with a mismatch. Samples that were read from the wrong places say nothing.
    pub fn with(self, mismatch: Option<Mismatch>) -> Self {
        match mismatch {
            None | Some(Mismatch::FrameCount(_)) => Self { mismatch, ..self },
            _ => Self { mismatch, ..Self::new(self.format, self.arithmetic) },
        }
    }

    pub fn total(&self) -> Difference {
        self.planes.into_iter().fold(Difference::default(), Difference::and)
    }

    pub fn passes(&self, tolerance: u32) -> bool {
        self.mismatch.is_none() && self.total().is_within(tolerance)
    }

    pub fn add(&mut self, comparison: Comparison) {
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
