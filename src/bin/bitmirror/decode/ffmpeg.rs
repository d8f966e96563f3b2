//! Warnings about what y4m cannot be or say, with the FFmpeg command that puts it right.

use std::path::Path;

use bitmirror::pyrowave::{Colour, Matrix, Primaries, Transfer};

use crate::shared::files::has_extension;

/// What to tell someone who writes y4m of `colour` to `path`, if anything.
pub fn y4m_warning(path: &Path, colour: Colour) -> Option<String> {
    let flags = input_flags(colour);
    if path.extension().is_some() && !has_extension(path, "y4m") {
        let name = path.display().to_string();
        // JPEG is always BT.601, and FFmpeg changes the matrix only on the way through RGB.
        let is_jpeg = has_extension(path, "jpg") || has_extension(path, "jpeg");
        let filter = if is_jpeg { "-vf format=rgb24 -frames:v 1 " } else { "" };
        return Some(format!(
            "{name} gets y4m, whatever its name says; to convert it, use: \
             -o - | ffmpeg {flags} -i - {filter}{}",
            quoted(&name)
        ));
    }
    let is_bt709 = (colour.matrix, colour.primaries, colour.transfer)
        == (Matrix::Bt709, Primaries::Bt709, Transfer::Sdr);
    (!is_bt709).then(|| {
        format!("y4m cannot say that this is BT.2020 or PQ; give FFmpeg, before -i: {flags}")
    })
}

/// Without these, FFmpeg takes y4m to be BT.601.
fn input_flags(colour: Colour) -> String {
    let matrix = if colour.matrix == Matrix::Bt2020 { "bt2020nc" } else { "bt709" };
    let primaries = if colour.primaries == Primaries::Bt2020 { "bt2020" } else { "bt709" };
    let transfer = if colour.transfer == Transfer::Pq { "smpte2084" } else { "bt709" };
    format!("-colorspace {matrix} -color_primaries {primaries} -color_trc {transfer}")
}

/// `name` as one word of a POSIX shell.
fn quoted(name: &str) -> String {
    match name.chars().all(|c| c.is_alphanumeric() || "%+-./_".contains(c)) {
        true => name.into(),
        false => format!("'{}'", name.replace('\'', r"'\''")),
    }
}
