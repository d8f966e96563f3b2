//! The encoder, as `bench` times it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bitmirror::pyrowave::{Encoder, PixelFormat, Shape};

use super::args::Request;
use super::pictures::{Pictures, Video};
use crate::shared::files;

/// No more pictures are read once this many bytes of them are in memory.
const MAX_BYTES: u64 = 256 << 20;

/// The first pictures of an input, to be encoded over and over.
pub struct Clip {
    video: Video,
    pictures: Vec<Vec<u8>>,
    encoder: Encoder,
    pub budget: usize,
}

impl Clip {
    pub fn load(request: &Request<'_>, max_frames: usize) -> Result<Self> {
        let mut input = Pictures::open(files::open(request.input)?, request)?;
        let video = input.video();
        let budget = request.encoding.budget(video.shape, video.frame_rate)?;
        let (mut pictures, mut pixels) = (Vec::new(), Vec::new());
        while pictures.len() < max_frames
            && input.bytes_read() < MAX_BYTES
            && input.read(&mut pixels)?
        {
            pictures.push(std::mem::take(&mut pixels));
        }
        ensure!(!pictures.is_empty(), "{} has no frames", files::input_name(request.input));
        Ok(Self { video, pictures, encoder: request.encoder()?, budget })
    }

    pub fn shape(&self) -> Shape {
        self.video.shape
    }

    pub fn format(&self) -> PixelFormat {
        self.video.format
    }

    /// Encodes the picture whose turn it is.
    pub fn time(&mut self, turn: usize) -> Result<Duration> {
        let picture = self.video.picture(&self.pictures[turn % self.pictures.len()])?;
        let start = Instant::now();
        self.encoder.encode(picture, self.budget)?;
        Ok(start.elapsed())
    }
}
