//! The pictures of the report, as `data:` URLs.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bitmirror::oracle::Stage;

use crate::shared::png::{self, ColorType};

fn url(pixels: &[[u8; 3]], like: &Stage) -> Result<String> {
    let png = png::encode(pixels.as_flattened(), like.width(), like.height(), ColorType::Rgb)?;
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
}

/// Always as full-range BT.709, so that a confused range shows.
pub fn colour([luma, cb, cr]: &[Stage; 3]) -> Result<String> {
    let step = luma.width() / cb.width();
    let pixels = luma.samples().iter().enumerate().map(|(at, &y)| {
        let chroma = at / luma.width() / step * cb.width() + at % luma.width() / step;
        let [cb, cr] = [cb, cr].map(|plane| plane.samples()[chroma] - 0.5);
        [y + 1.5748 * cr, y - 0.1873 * cb - 0.4681 * cr, y + 1.8556 * cb]
            .map(|value| (255.0 * value).round() as u8)
    });
    url(&pixels.collect::<Vec<_>>(), luma)
}

/// Black where equal, orange where the candidate is higher, blue where lower, and white where
/// only one is a number. The smallest error is still a quarter as bright as the largest.
pub fn difference(reference: &Stage, candidate: &Stage) -> Result<String> {
    let pairs = || reference.samples().iter().zip(candidate.samples());
    let errors = pairs().map(|(a, b)| (b - a).abs()).filter(|error| error.is_finite());
    let largest = errors.fold(0.0, f32::max);
    let pixels = pairs().map(|(a, b)| match b - a {
        _ if a == b || (a.is_nan() && b.is_nan()) => [0; 3],
        error if !error.is_finite() => [255; 3],
        error => {
            let hue = if error > 0.0 { [255.0, 150.0, 30.0] } else { [60.0, 160.0, 255.0] };
            hue.map(|full: f32| (full * (0.25 + 0.75 * (error.abs() / largest).sqrt())) as u8)
        }
    });
    url(&pixels.collect::<Vec<_>>(), reference)
}
