//! A comparison of pictures in words and tables, for the terminal and for the page.

use bitmirror::oracle::{
    ArithmeticNames, Cause, Difference, Explanation, Part, Ranked, StreamComparison,
};

use super::PLANES;

/// Rows of cells, the first of them the heading.
pub type Table = Vec<Vec<String>>;

pub fn first_difference(comparison: &StreamComparison) -> Option<String> {
    let StreamComparison { first, differing_frames, frames, .. } = comparison;
    Some(format!(
        "First difference: {}. Frames that differ: {differing_frames} of {frames}.",
        (*first)?
    ))
}

fn row(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.into()).collect()
}

fn largest(difference: Difference) -> String {
    match difference.f16_steps {
        Some(_) if difference.differing > 0 => format!("{:.2e}", difference.largest),
        _ => difference.largest.to_string(),
    }
}

pub fn plane_table(comparison: &StreamComparison) -> Table {
    let mut table = vec![row(&["plane", "differing", "of", "largest", "mean", "PSNR dB"])];
    table[0].extend(comparison.total().f16_steps.map(|_| "f16 steps".into()));
    for (name, plane) in PLANES.into_iter().zip(comparison.planes) {
        let mean = match plane.f16_steps {
            Some(_) => format!("{:+.2e}", plane.mean()),
            None => format!("{:+.4}", plane.mean()),
        };
        let (differing, samples) = (plane.differing.to_string(), plane.samples.to_string());
        let psnr = format!("{:.2}", plane.psnr());
        let mut cells = row(&[name, &differing, &samples, &largest(plane), &mean, &psnr]);
        cells.extend(plane.f16_steps.map(|steps| steps.to_string()));
        table.push(cells);
    }
    table
}

pub fn ranking_table(explanation: &Explanation) -> Table {
    let heading = [
        "--arith",
        "--precision",
        "contraction",
        "f16 store",
        "unorm store",
        "differing",
        "largest",
    ];
    let rows = explanation.ranking.iter().map(|&Ranked { arithmetic, difference, .. }| {
        let ArithmeticNames { name, precision, contraction, half_store, unorm_store, .. } =
            arithmetic.into();
        // The fixed arithmetic has none of these choices.
        let choices = precision.map(|precision| [precision, contraction, half_store, unorm_store]);
        let [precision, contraction, half, unorm] = choices.unwrap_or(["-"; 4].map(String::from));
        let name = name.unwrap_or("-".into());
        let differing = difference.differing.to_string();
        vec![name, precision, contraction, half, unorm, differing, largest(difference)]
    });
    [row(&heading)].into_iter().chain(rows).collect()
}

/// A band's error in words and its share, if the band is coded.
type BandCell = Option<(String, f64)>;

/// A row for each level of each plane, with its name.
pub fn band_rows(explanation: &Explanation) -> Vec<(String, [BandCell; 4])> {
    let is_float = explanation.ranking.iter().any(|ranked| ranked.difference.f16_steps.is_some());
    let cell = |plane, level, part| {
        let mut bands = explanation.bands.iter();
        let error =
            bands.find(|e| (e.band.plane, e.band.level, e.band.part) == (plane, level, part))?;
        let rms = if is_float { format!("{:.1e}", error.rms) } else { format!("{:.3}", error.rms) };
        Some((format!("{rms} ({:.0} %)", 100.0 * error.share), error.share))
    };
    let levels = (0..3).flat_map(|plane| (0..5).rev().map(move |level| (plane, level)));
    levels
        .map(|(plane, level)| {
            let parts = [Part::Ll, Part::Hl, Part::Lh, Part::Hh];
            (format!("{} level {level}", PLANES[plane]), parts.map(|part| cell(plane, level, part)))
        })
        .filter(|(_, cells)| cells.iter().any(Option::is_some))
        .collect()
}

fn band_table(explanation: &Explanation) -> Table {
    let rows = band_rows(explanation).into_iter().map(|(name, cells)| {
        let cells = cells.map(|cell| cell.map(|(text, _)| text).unwrap_or_default());
        [name].into_iter().chain(cells).collect()
    });
    [row(&["", "LL", "HL", "LH", "HH"])].into_iter().chain(rows).collect()
}

fn aligned(table: &Table) -> String {
    let width = |column: usize| table.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match column {
            0 => format!("  {cell:<0$}", width(0)),
            _ => format!("  {cell:>0$}", width(column)),
        });
        cells.collect::<String>()
    };
    table.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// All that the terminal shows.
pub fn all(comparison: &StreamComparison) -> String {
    let mut parts = vec![comparison.to_string()];
    if let Some(first) = first_difference(comparison) {
        parts.extend([aligned(&plane_table(comparison)), first]);
    }
    let is_identical = comparison.mismatch.is_none() && comparison.total().differing == 0;
    if let Some(explained) = comparison.explained.as_ref().filter(|_| !is_identical) {
        let explanation = &explained.explanation;
        parts.push(format!("Frame {}: {explanation}", explained.frame.number()));
        let differs = explanation.bands.iter().any(|band| band.share > 0.0);
        if differs && matches!(explanation.cause, None | Some(Cause::Arithmetic)) {
            parts.push(aligned(&ranking_table(explanation)));
        }
        if differs && explanation.cause.is_none() {
            let table = aligned(&band_table(explanation));
            parts.push(format!("Error by level and band, as RMS and share:\n{table}"));
        }
    }
    parts.join("\n\n")
}
