//! Decodes one whole frame from memory, and writes it as a PPM picture.
//!
//! ```text
//! cargo run --release --example decode_frame > photo.ppm
//! ```

use std::error::Error;
use std::io::{self, Write};

use bitmirror::pyrowave::{Decoder, FrameHeader, Options, Picture, PixelFormat, Range};

/// A PWV1 file of one frame, which follows 24 bytes of header and its 4-byte size.
const SAMPLE: &[u8] = include_bytes!("../samples/photo-1080p.pwv1");

fn main() -> Result<(), Box<dyn Error>> {
    let frame = &SAMPLE[28..];
    // Keep the decoder and the buffer from frame to frame: nothing more is then allocated.
    let mut decoder = Decoder::new(Options::default())?;
    // The decoder refuses a size over its pixel limit, so it is safe to allocate for this one.
    let FrameHeader { shape, mut colour, .. } = decoder.peek(frame)?;
    // Encoders leave the colour description to the container or the protocol.
    colour.range = Range::Limited;

    let mut pixels = vec![0; PixelFormat::Rgba.packed_len(shape)];
    let picture = Picture::packed(PixelFormat::Rgba, shape, &mut pixels)?.with_colour(colour);
    let counts = decoder.decode(frame, picture)?;
    eprintln!("{shape}, {} of {} blocks", counts.received, counts.announced);

    let mut ppm = format!("P6 {} {} 255\n", shape.width(), shape.height()).into_bytes();
    ppm.extend(pixels.chunks(4).flat_map(|pixel| &pixel[..3]));
    Ok(io::stdout().write_all(&ppm)?)
}
