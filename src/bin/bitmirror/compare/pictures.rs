//! The pictures of the report, as `data:` URLs.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bitmirror::files::png::{self, ColorType};
use bitmirror::oracle::Stage;

pub fn url(pixels: &[[u8; 3]], width: usize, height: usize) -> Result<String> {
    let png = png::encode(pixels.as_flattened(), width, height, ColorType::Rgb)?;
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
}

/// The planes in colour. They are always taken as full-range BT.709, so that a confused range shows.
pub fn colour([luma, cb, cr]: &[Stage; 3]) -> Result<String> {
    let step = luma.width() / cb.width();
    let pixels = luma.samples().iter().enumerate().map(|(at, &y)| {
        let chroma = at / luma.width() / step * cb.width() + at % luma.width() / step;
        let [cb, cr] = [cb, cr].map(|plane| plane.samples()[chroma] - 0.5);
        [y + 1.5748 * cr, y - 0.1873 * cb - 0.4681 * cr, y + 1.8556 * cb]
            .map(|value| (255.0 * value).round() as u8)
    });
    url(&pixels.collect::<Vec<_>>(), luma.width(), luma.height())
}

/// `found - expected` without its sign: 0 between NaNs, and infinite if only one is a number.
pub fn distance(expected: f32, found: f32) -> f32 {
    match (found - expected).abs() {
        _ if expected == found || (expected.is_nan() && found.is_nan()) => 0.0,
        distance if distance.is_nan() => f32::INFINITY,
        distance => distance,
    }
}

/// The largest finite [`distance`] in a plane.
pub fn largest_distance(reference: &Stage, candidate: &Stage) -> f32 {
    let pairs = reference.samples().iter().zip(candidate.samples());
    pairs.map(|(&a, &b)| distance(a, b)).filter(|error| error.is_finite()).fold(0.0, f32::max)
}

/// Black where equal, orange where the candidate is higher, blue where lower, and white where
/// only one is a number. The smallest error is still a quarter as bright as the largest.
pub fn error_colour(expected: f32, found: f32, largest: f32) -> [u8; 3] {
    match distance(expected, found) {
        0.0 => [0; 3],
        f32::INFINITY => [255; 3],
        distance => {
            let hue = if found > expected { [255.0, 150.0, 30.0] } else { [60.0, 160.0, 255.0] };
            hue.map(|full: f32| (full * (0.25 + 0.75 * (distance / largest).sqrt())) as u8)
        }
    }
}

/// The [`error_colour`] of each sample.
pub fn difference(reference: &Stage, candidate: &Stage) -> Result<String> {
    let largest = largest_distance(reference, candidate);
    let pairs = reference.samples().iter().zip(candidate.samples());
    let pixels: Vec<_> = pairs.map(|(&a, &b)| error_colour(a, b, largest)).collect();
    url(&pixels, reference.width(), reference.height())
}
