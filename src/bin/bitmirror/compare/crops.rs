//! Magnified crops for the report, since one bad block is invisible in a whole picture.

use anyhow::Result;
use bitmirror::oracle::Stage;
use bitmirror::pyrowave::PixelFormat;

use super::PLANES;
use super::pictures::{distance, error_colour, largest_distance, url};

/// The samples along each side of a crop.
const SIDE: usize = 48;

/// The period of the grid that the page can draw.
const BLOCK: usize = 32;

/// A plane, and an index into its samples.
type Place = (usize, usize);

/// One section for the first difference and one for the worst, or nothing if there is none.
pub fn sections(
    reference: &[Stage; 3],
    candidate: &[Stage; 3],
    format: PixelFormat,
) -> Result<String> {
    let (mut first, mut worst, mut largest) = (None, None, 0.0);
    for plane in 0..3 {
        let pairs = reference[plane].samples().iter().zip(candidate[plane].samples());
        for (at, (&expected, &found)) in pairs.enumerate() {
            if distance(expected, found) > largest {
                largest = distance(expected, found);
                worst = Some((plane, at));
                first = first.or(worst);
            }
        }
    }
    let titled: Vec<(&str, Place)> = match first.zip(worst) {
        Some((first, worst)) if first == worst => vec![("The first and worst difference", first)],
        Some((first, worst)) => {
            vec![("The first difference", first), ("The worst difference", worst)]
        }
        None => Vec::new(),
    };
    let sections = titled.into_iter().map(|(title, (plane, at))| {
        let crops = crops(&reference[plane], &candidate[plane], at)?;
        let [expected, found] =
            [reference, candidate].map(|p| sample(p[plane].samples()[at], format));
        let (x, y) = (at % reference[plane].width(), at / reference[plane].width());
        Ok(format!(
            "<h2>{title}, magnified</h2>\n<p>{} at x {x}, y {y} is {found}, not {expected}.</p>\n\
             <div class=\"figures crops\">{crops}</div>\n",
            PLANES[plane]
        ))
    });
    sections.collect()
}

/// A sample as the file has it.
fn sample(value: f32, format: PixelFormat) -> f32 {
    match format {
        PixelFormat::YuvF32 => value,
        PixelFormat::Yuv16 => (value * 65535.0).round(),
        PixelFormat::Yuv10 | PixelFormat::P010 => (value * 1023.0).round(),
        _ => (value * 255.0).round(),
    }
}

/// Both planes and their difference around sample `at`, in the coordinates of the plane.
fn crops(reference: &Stage, candidate: &Stage, at: usize) -> Result<String> {
    let (x, y) = (at % reference.width(), at / reference.width());
    let [xs, ys] = [(x, reference.width()), (y, reference.height())].map(|(centre, len)| {
        let start = centre.saturating_sub(SIDE / 2).min(len.saturating_sub(SIDE));
        start..len.min(start + SIDE)
    });
    let (left, top, width, height) = (xs.start, ys.start, xs.len(), ys.len());
    let indices = ys.clone().flat_map(|y| xs.clone().map(move |x| y * reference.width() + x));
    let pairs: Vec<_> = indices.map(|at| [reference, candidate].map(|p| p.samples()[at])).collect();

    // The greys are stretched over what the two crops hold, so that a flat one shows its detail.
    let shown = || pairs.as_flattened().iter().filter(|v| v.is_finite()).map(|v| v.clamp(0.0, 1.0));
    let (low, high) = (shown().fold(1.0, f32::min), shown().fold(0.0, f32::max));
    let (middle, span) = ((low + high) / 2.0, (high - low).max(1.0 / 16.0));
    let grey = |value: f32| [(255.0 * ((value - middle) / span + 0.5)).round() as u8; 3];
    let largest = largest_distance(reference, candidate);

    let columns = xs.filter(|x| x % BLOCK == 0).map(|x| format!("M{x} {top}v{height}"));
    let rows = ys.filter(|y| y % BLOCK == 0).map(|y| format!("M{left} {y}h{width}"));
    let grid: String = columns.chain(rows).collect();
    let figure = |caption: &str, colour: &dyn Fn(&[f32; 2]) -> [u8; 3]| {
        let url = url(&pairs.iter().map(colour).collect::<Vec<_>>(), width, height)?;
        Ok(format!(
            "<figure><figcaption>{caption}</figcaption>\
             <svg viewBox=\"{left} {top} {SIDE} {height}\" role=\"img\" aria-label=\"{caption}\">\
             <image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" href=\"{url}\"/>\
             <path d=\"{grid}\"/><rect x=\"{}\" y=\"{}\" width=\"2\" height=\"2\"/></svg></figure>\n",
            x as f32 - 0.5,
            y as f32 - 0.5,
        ))
    };
    [
        figure("Reference", &|pair| grey(pair[0])),
        figure("Candidate", &|pair| grey(pair[1])),
        figure("Difference", &|&[expected, found]| error_colour(expected, found, largest)),
    ]
    .into_iter()
    .collect()
}
