//! The encoder, as `bench` times it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bitmirror::files::{Video, input_name};
use bitmirror::pyrowave::{Encoder, PixelFormat, Shape};

use super::args::Request;
use super::motion::Motion;

/// No more pictures are read once this many bytes of them are in memory.
const MAX_BYTES: usize = 256 << 20;

/// The first pictures of an input, to be encoded over and over.
pub struct Clip {
    video: Video,
    pictures: Vec<Vec<u8>>,
    motion: Motion,
    /// The picture of the current turn, after its motion.
    moved: Vec<u8>,
    encoder: Encoder,
    pub budget: usize,
}

impl Clip {
    pub fn load(request: &Request<'_>, max_frames: usize, motion: Motion) -> Result<Self> {
        let mut input = request.open()?;
        let video = input.video();
        let budget = request.encoding.budget(video)?;
        let (mut pictures, mut pixels) = (Vec::new(), Vec::new());
        while pictures.len() < max_frames
            && pictures.len() * video.format.packed_len(video.shape) < MAX_BYTES
            && input.read(&mut pixels)?
        {
            pictures.push(std::mem::take(&mut pixels));
        }
        ensure!(!pictures.is_empty(), "{} has no frames", input_name(request.input));
        Ok(Self { video, pictures, motion, moved: Vec::new(), encoder: request.encoder()?, budget })
    }

    pub fn shape(&self) -> Shape {
        self.video.shape
    }

    pub fn format(&self) -> PixelFormat {
        self.video.format
    }

    /// Encodes the picture whose turn it is.
    pub fn time(&mut self, turn: usize) -> Result<Duration> {
        let pixels = &self.pictures[turn % self.pictures.len()];
        self.motion.apply((self.video.format, self.video.shape), pixels, turn, &mut self.moved);
        let picture = self.video.picture(&self.moved)?;
        let start = Instant::now();
        self.encoder.encode(picture, self.budget)?;
        Ok(start.elapsed())
    }
}
