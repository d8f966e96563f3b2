//! A comparison of pictures as one HTML page that loads nothing and runs nothing.

use anyhow::Result;
use bitmirror::oracle::{self, ExplainedFrame, Explanation, Stage, StreamComparison};
use bitmirror::pyrowave::{Decoder, Options, Picture, PixelFormat};
use html_escape::encode_text;

use super::text::{self, Table};
use super::{PLANES, crops, pictures};

/// The page for inputs of these names. `options` are those with which the stream was decoded.
pub fn page(
    comparison: &StreamComparison,
    [stream, candidate]: [&str; 2],
    options: Options,
) -> Result<String> {
    let (stream, candidate) = (encode_text(stream), encode_text(candidate));
    let class = if comparison.passes() { "pass" } else { "fail" };
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>bitmirror: {candidate}</title>\n<style>\n{}</style>\n<body>\n\
         <h1 class=\"{class}\">{}</h1>\n\
         <dl><dt>Stream</dt><dd>{stream}</dd><dt>Candidate</dt><dd>{candidate}</dd></dl>\n",
        include_str!("report.css"),
        encode_text(&comparison.to_string()),
    );
    if let Some(first) = text::first_difference(comparison) {
        page += &format!("{}<p>{first}</p>\n", table(&text::plane_table(comparison)));
    }
    if let Some(explained) = &comparison.explained {
        page += &frame(explained, comparison.format, options)?;
    }
    Ok(page + "</body>\n</html>\n")
}

fn frame(explained: &ExplainedFrame, format: PixelFormat, options: Options) -> Result<String> {
    let ExplainedFrame { frame, candidate, explanation, .. } = explained;
    let (number, shape) = (frame.number(), frame.frame().header().shape);
    let mut reference = vec![0; candidate.len()];
    let picture = Picture::packed(format, shape, &mut reference)?;
    Decoder::new(options)?.decode_frame(&frame.frame(), picture)?;
    let reference = oracle::planes(shape, format, &reference)?;
    let candidate = oracle::planes(shape, format, candidate)?;
    let mut both = figure("Reference", "", &pictures::colour(&reference)?, &reference[0]);
    both += &figure("Candidate", "", &pictures::colour(&candidate)?, &candidate[0]);
    let mut maps = String::new();
    for (name, (a, b)) in PLANES.into_iter().zip(reference.iter().zip(&candidate)) {
        maps += &figure(&format!("Difference in {name}"), "map", &pictures::difference(a, b)?, a);
    }
    Ok(format!(
        "<h2>Frame {number}, {shape}</h2>\n<p><strong>{}</strong></p>\n\
         <label><input type=\"checkbox\" id=\"actual\"> Actual size</label>\n\
         <label><input type=\"checkbox\" id=\"grid\" checked> Grid of 32x32 blocks</label>\n\
         <div class=\"figures\">{both}</div>\n{}<h2>Where it differs</h2>\n\
         <p>Orange where the candidate is higher, blue where it is lower, black where equal. \
         Each map is amplified so that its largest error is at full brightness.</p>\n\
         <div class=\"figures\">{maps}</div>\n<h2>Error by band</h2>\n\
         <p>The RMS error that each band gives its plane, and its share of the squared error. \
         Level 0 is the finest.</p>\n{}<h2>The closest arithmetics</h2>\n{}",
        encode_text(&explanation.to_string()),
        crops::sections(&reference, &candidate, format)?,
        bands(explanation),
        table(&text::ranking_table(explanation)),
    ))
}

fn figure(caption: &str, class: &str, url: &str, plane: &Stage) -> String {
    let (width, height) = (plane.width(), plane.height());
    // Enlarged samples stay square, but a reduction must average, or it would drop errors.
    let size = if width.max(height) <= 400 { "small" } else { "large" };
    format!(
        "<figure><figcaption>{caption}</figcaption><div class=\"scroll\">\
         <div class=\"image {size} {class}\" style=\"--width:{width};--height:{height}\">\
         <img alt=\"{caption}\" src=\"{url}\"></div></div></figure>\n"
    )
}

fn table(table: &Table) -> String {
    let rows = table.iter().enumerate().map(|(index, row)| {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = row.iter().map(|cell| format!("<{tag}>{}</{tag}>", encode_text(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    format!("<div class=\"scroll\"><table>\n{}</table></div>\n", rows.collect::<String>())
}

fn bands(explanation: &Explanation) -> String {
    let most = explanation.bands.iter().map(|band| band.share).fold(f64::MIN_POSITIVE, f64::max);
    let rows = text::band_rows(explanation).into_iter().map(|(name, cells)| {
        let cells = cells.map(|cell| {
            let (text, share) = cell.unwrap_or_default();
            format!(
                "<td style=\"background:rgba(255,140,0,{:.2})\">{text}</td>",
                0.7 * share / most
            )
        });
        format!("<tr><td>{name}</td>{}</tr>\n", cells.concat())
    });
    format!(
        "<div class=\"scroll\"><table>\n\
         <tr><th></th><th>LL</th><th>HL</th><th>LH</th><th>HH</th></tr>\n{}</table></div>\n",
        rows.collect::<String>()
    )
}
