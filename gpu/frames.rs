//! The PyroWave frames on which kernels are checked and timed.

use crate::base::rng::Rng;
use crate::cases::block::Recipe;
use crate::cases::{self};
use crate::pyrowave::receive::frame::Parser;
use crate::pyrowave::{BlockCounts, Frame, FrameHeader, Options, Reader, Shape};
use crate::{Error, Result};

const TEXT: &[u8] = include_bytes!("../tests/data/pyrowave/small/text-322x202-420.wave");
const PHOTO: &[u8] = include_bytes!("../tests/data/pyrowave/small/rocket-200x130-444-16bit.wave");

/// A checked frame that outlives its source.
#[derive(Clone)]
pub(super) struct OwnedFrame {
    pub name: String,
    pub header: FrameHeader,
    pub offsets: Vec<u32>,
    pub payload: Vec<u8>,
}

impl OwnedFrame {
    pub fn new(name: &str, frame: &Frame<'_>) -> Self {
        let (offsets, payload) = (frame.offsets.to_vec(), frame.payload.to_vec());
        Self { name: name.into(), header: frame.header, offsets, payload }
    }

    pub fn made_up(name: &str, shape: Shape, recipe: &Recipe) -> Result<Self> {
        let bytes = cases::frame::random(shape, recipe, &mut Rng::new(shape.width() as u64));
        Ok(Self::new(name, &Parser::default().parse(&bytes)?))
    }

    pub fn borrow(&self) -> Frame<'_> {
        let Self { header, offsets, payload, .. } = self;
        Frame::new(*header, BlockCounts::default(), offsets, payload)
    }
}

/// Frames from PyroWave's own encoder, built in so that a check needs no files.
pub(super) fn bundled() -> Result<[OwnedFrame; 2]> {
    let first = |name, stream: &[u8]| {
        let mut reader = Reader::new(stream, Options::default())?;
        let frame = reader.next_frame()?.expect("the built-in streams have frames");
        Ok::<_, Error>(OwnedFrame::new(name, &frame))
    };
    Ok([first("encoded text", TEXT)?, first("an encoded photo", PHOTO)?])
}
