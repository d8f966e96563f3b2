//! What each dispatch of PyroWave's two GPU kernels is given.

use super::stage::StageId;
use super::wavelet::TILE;
use crate::bitstream::layout::{Band, LEVELS};
use crate::dequant::BLOCK;
use crate::pyrowave::{Frame, Shape};

/// The original kernel reads this many bytes past the last block, and counts on zeros being there.
pub(crate) const PAYLOAD_TAIL: usize = 16;

/// Everything that the GPU is given to decode one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DispatchInputs {
    /// The records of the blocks, in the order of their indices, and then 16 bytes of zeros.
    pub payload: Vec<u8>,
    /// For each block, the 32-bit word of `payload` at which it starts, or `u32::MAX` if absent.
    pub offsets: Vec<u32>,
    /// One dispatch for each of the frame's [`stages`](super::stages), in the same order.
    pub dispatches: Vec<Dispatch>,
}

/// One launch of a kernel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// `wavelet_dequant`, which reads the payload and the offsets, or `idwt`.
    pub kernel: &'static str,
    /// For `idwt`, the stages that it reads as LL, HL, LH and HH.
    pub reads: Vec<StageId>,
    /// The stage that it writes.
    pub writes: StageId,
    /// Whether it adds 0.5, as `idwt` does at the last level of a plane.
    pub dc_shift: bool,
    /// The size of its grid. That of `idwt` is transposed: the first number counts rows of tiles.
    pub threadgroups: [usize; 2],
    /// The threads in each threadgroup.
    pub threads: usize,
    /// The members of its parameter block, in the order in which the original kernel takes them.
    pub parameters: Vec<(&'static str, Word)>,
}

/// The value of one member of a parameter block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    /// A `u32`.
    Unsigned(u32),
    /// An `i32`.
    Signed(i32),
    /// An `f32`.
    Float(f32),
}

impl Word {
    /// The bits that the block holds.
    pub fn to_bits(self) -> u32 {
        match self {
            Self::Unsigned(value) => value,
            Self::Signed(value) => value as u32,
            Self::Float(value) => value.to_bits(),
        }
    }
}

/// The buffers and the parameters with which a GPU makes the stages of `frame`, for testing a port
/// that has an interface of its own.
pub fn dispatch_inputs(frame: &Frame<'_>) -> DispatchInputs {
    let shape = frame.header.shape;
    let mut payload = Vec::new();
    let mut offsets = vec![u32::MAX; frame.offsets.len()];
    for (index, offset) in offsets.iter_mut().enumerate() {
        if let Some(record) = frame.record(index) {
            *offset = (payload.len() / 4) as u32;
            payload.extend(record.bytes());
        }
    }
    payload.extend([0; PAYLOAD_TAIL]);

    let levels = (0..LEVELS).rev().flat_map(|level| (0..3).map(move |plane| (plane, level)));
    let syntheses = levels
        .filter(|&(plane, level)| level >= shape.last_level(plane))
        .map(|(plane, level)| synthesis(shape, plane, level));
    let dispatches = shape.bands().map(|band| dequantisation(&band)).chain(syntheses).collect();
    DispatchInputs { payload, offsets, dispatches }
}

fn dequantisation(band: &Band) -> Dispatch {
    let Launch { threadgroups, threads, parameters } =
        Launch::dequant((band.width, band.height), band.kind, band.blocks.start);
    Dispatch {
        kernel: "wavelet_dequant",
        reads: Vec::new(),
        writes: StageId::of(band),
        dc_shift: false,
        threadgroups,
        threads,
        parameters,
    }
}

fn synthesis(shape: Shape, plane: usize, level: usize) -> Dispatch {
    let Launch { threadgroups, threads, parameters } = Launch::idwt(shape.band_size(level));
    Dispatch {
        kernel: "idwt",
        reads: StageId::inputs(plane, level).into(),
        writes: StageId::output(plane, level),
        dc_shift: level == shape.last_level(plane),
        threadgroups,
        threads,
        parameters,
    }
}

/// The fields of a [`Dispatch`] that need no frame. The kit and the GPU check take theirs from here
/// too, so what a dump tells a port is what runs the original kernels.
pub(crate) struct Launch {
    pub(crate) threadgroups: [usize; 2],
    pub(crate) threads: usize,
    pub(crate) parameters: Vec<(&'static str, Word)>,
}

impl Launch {
    /// The launch of `wavelet_dequant` for a band that goes into `layer` of its texture.
    pub(crate) fn dequant(
        (width, height): (usize, usize),
        layer: usize,
        first_block: usize,
    ) -> Self {
        let threadgroups = [width, height].map(|side| side.div_ceil(BLOCK));
        let members = [
            ("width", width),
            ("height", height),
            ("layer", layer),
            ("first_block", first_block),
            ("blocks_per_row", threadgroups[0]),
            ("padding", 0),
        ];
        let parameters = members.map(|(name, value)| (name, Word::Signed(value as i32))).into();
        Self { threadgroups, threads: 128, parameters }
    }

    /// The launch of `idwt`, which takes the size of its bands and its grid transposed.
    pub(crate) fn idwt((width, height): (usize, usize)) -> Self {
        let threadgroups = [height, width].map(|side| (2 * side).div_ceil(TILE));
        let parameters = vec![
            ("band_height", Word::Signed(height as i32)),
            ("band_width", Word::Signed(width as i32)),
            ("reciprocal_height", Word::Float(1.0 / height as f32)),
            ("reciprocal_width", Word::Float(1.0 / width as f32)),
        ];
        Self { threadgroups, threads: 64, parameters }
    }
}
