//! Pictures as PNG.

use anyhow::Result;
pub use png::ColorType;

/// Encodes tightly packed 8-bit pixels.
pub fn encode(pixels: &[u8], width: usize, height: usize, colour: ColorType) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
    encoder.set_color(colour);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
