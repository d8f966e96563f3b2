//! How `wavelet_dequant` and `idwt` are launched, alone or in a frame.

use crate::Result;
use crate::bitstream::layout::Band;
use crate::gpu::device::{Dispatch, Format, Image, Kernel, Memory};
use crate::gpu::job::JobContext;
use crate::gpu::jobs::subject::{DEQUANT, IDWT};
use crate::idwt::Shift;
use crate::oracle::dispatch::{Launch, PAYLOAD_TAIL};

/// The original reads a little past the last block, and counts on zeros being there.
pub(super) fn with_tail(payload: &[u8]) -> Vec<u8> {
    let mut padded = payload.to_vec();
    padded.resize(payload.len().next_multiple_of(4) + PAYLOAD_TAIL, 0);
    padded
}

/// The `wavelet_dequant` under test. Its block offsets and its payload are often declared alike,
/// with names that say nothing, so a trial tells them apart.
pub(super) fn unpacker(context: JobContext) -> Result<Kernel> {
    let kernel = context.kernel(DEQUANT)?;
    if context.shader(DEQUANT).is_bundled() {
        return Ok(kernel);
    }
    // The right way round, these are one block with every bit set. The wrong way round they are a
    // missing block, so neither order reads out of bounds.
    let (offsets, payload) =
        (context.constants(&[0u8; 4096])?, context.constants(&[0xffu8; 4096])?);
    let finds_the_block = |kernel: &Kernel| {
        let band = Band { level: 0, component: 0, kind: 0, width: 32, height: 32, blocks: 0..1 };
        let image = Image::new(Format::R32Float, band.width, band.height).array(1);
        let texture = context.device.filled(Some(image), &vec![0; image.bytes()])?;
        let dispatch = unpack(context, kernel, &band, [&offsets, &payload], &texture)?;
        context
            .device
            .result(dispatch, &texture)
            .map(|texels: Vec<f32>| texels.iter().any(|&x| x != 0.0))
    };
    let mut exchanged = kernel.clone();
    for position in exchanged.order.buffers.iter_mut().filter(|position| **position < 2) {
        *position = 1 - *position;
    }
    Ok(if !finds_the_block(&kernel)? && finds_the_block(&exchanged)? { exchanged } else { kernel })
}

/// Unpacks `band` into its layer of `bands`.
pub(super) fn unpack(
    context: JobContext,
    kernel: &Kernel,
    band: &Band,
    coded: [&Memory; 2],
    bands: &Memory,
) -> Result<Dispatch> {
    let launch = Launch::dequant((band.width, band.height), band.kind, band.blocks.start);
    let (dispatch, parameters) = prepare(context, kernel.clone(), launch)?;
    Ok(dispatch.bind(&[coded[0], coded[1], &parameters], &[bands]))
}

/// Synthesises one level from the four layers of `bands`, each of `size`.
pub(super) fn synthesise(
    context: JobContext,
    size: (usize, usize),
    bands: &Memory,
    shift: Shift,
    output: &Memory,
) -> Result<Dispatch> {
    let kernel =
        context.shader(IDWT).compiled(context.device, shift == Shift::Dc, context.precision)?;
    let (dispatch, parameters) = prepare(context, kernel, Launch::idwt(size))?;
    Ok(dispatch.bind(&[&parameters], &[bands, output]))
}

/// The dispatch of `launch` with nothing bound yet, and the buffer of its parameters.
fn prepare(context: JobContext, kernel: Kernel, launch: Launch) -> Result<(Dispatch, Memory)> {
    let Launch { threadgroups: [across, down], threads, parameters } = launch;
    let words: Vec<_> = parameters.iter().map(|(_, word)| word.to_bits()).collect();
    let dispatch = Dispatch::covering(kernel, [threads * across, down, 1], [threads, 1, 1]);
    Ok((dispatch, context.constants(&words)?))
}
