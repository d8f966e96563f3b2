//! Warnings about what y4m cannot be or say, with the FFmpeg command that puts it right.

use std::path::Path;

use bitmirror::pyrowave::{Colour, Matrix, Primaries, Transfer};

use crate::shared::files::has_extension;

/// What to tell someone who writes y4m of `colour` to `path`, if anything.
pub fn y4m_warning(path: &Path, colour: Colour) -> Option<String> {
    let flags = input_flags(colour);
    if path.extension().is_some() && !has_extension(path, "y4m") {
        let name = path.display();
        // JPEG is always BT.601, and FFmpeg changes the matrix only on the way through RGB.
        let is_jpeg = has_extension(path, "jpg") || has_extension(path, "jpeg");
        let filter = if is_jpeg { "-vf format=rgb24 -frames:v 1 " } else { "" };
        return Some(format!(
            "{name} gets y4m, whatever its name says; to convert it, use: \
             -o - | ffmpeg {flags} -i - {filter}{}",
            quoted(path)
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

/// `path` as one word of a POSIX shell, which FFmpeg takes for neither an option nor a protocol.
fn quoted(path: &Path) -> String {
    let mut name = path.display().to_string();
    if path.is_relative() && (name.starts_with('-') || name.contains(':')) {
        name.insert_str(0, "./");
    }
    match name.chars().all(|c| c.is_alphanumeric() || "%+-./_".contains(c)) {
        true => name,
        false => format!("'{}'", name.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_file_name() {
        let names = ["a.mp4", "-y.mp4", "12:30.mp4", "it's.mp4"];
        let words = ["a.mp4", "./-y.mp4", "'./12:30.mp4'", r"'it'\''s.mp4'"];
        assert_eq!(names.map(|name| quoted(Path::new(name))), words);
    }
}
