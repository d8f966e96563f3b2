//! The PyroWave frames on which kernels are checked and timed.

use crate::base::rng::Rng;
use crate::cases::{self, block::Recipe};
use crate::oracle::{History, StreamFrame};
use crate::pyrowave::receive::frame::Parser;
use crate::pyrowave::{Frame, Options, Reader, Shape};
use crate::{Error, Result};

const TEXT: &[u8] = include_bytes!("../tests/data/pyrowave/small/text-322x202-420.wave");
const PHOTO: &[u8] = include_bytes!("../tests/data/pyrowave/small/rocket-200x130-444-16bit.wave");

/// A copy of a frame, with the name that verdicts and timings give it.
#[derive(Clone)]
pub(super) struct NamedFrame {
    pub name: String,
    copy: StreamFrame,
}

impl NamedFrame {
    pub fn new(name: &str, frame: &Frame<'_>) -> Self {
        Self { name: name.into(), copy: StreamFrame::new(frame, 0, History::default()) }
    }

    pub fn made_up(name: &str, shape: Shape, recipe: &Recipe) -> Result<Self> {
        let bytes = cases::frame::random(shape, recipe, &mut Rng::new(shape.width() as u64));
        Ok(Self::new(name, &Parser::default().parse(&bytes)?))
    }

    pub fn frame(&self) -> Frame<'_> {
        self.copy.frame()
    }
}

/// Frames from PyroWave's own encoder, built in so that a check needs no files.
pub(super) fn bundled() -> Result<[NamedFrame; 2]> {
    let first = |name, stream: &[u8]| {
        let mut reader = Reader::new(stream, Options::default())?;
        let frame = reader.next_frame()?.expect("the built-in streams have frames");
        Ok::<_, Error>(NamedFrame::new(name, &frame))
    };
    Ok([first("encoded text", TEXT)?, first("an encoded photo", PHOTO)?])
}
