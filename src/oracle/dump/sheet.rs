//! The contact sheet: a row for each level of each plane, with its bands and then its output.

use crate::Result;
use crate::files::png::{self, ColorType};
use crate::oracle::stage::{Part, Stage};

/// The longer side of a thumbnail.
const SIDE: usize = 256;
const GAP: usize = 8;
const LABEL_HEIGHT: usize = 14;

/// The letters of the stages' names, as five rows of three dots: an octal digit for each row.
const GLYPHS: [(char, u16); 18] = [
    ('0', 0o75557),
    ('1', 0o26227),
    ('2', 0o71747),
    ('3', 0o71717),
    ('4', 0o55711),
    ('-', 0o00700),
    ('b', 0o65656),
    ('c', 0o34443),
    ('e', 0o74647),
    ('h', 0o55755),
    ('l', 0o44447),
    ('o', 0o25552),
    ('p', 0o65644),
    ('r', 0o65655),
    ('t', 0o72222),
    ('u', 0o55557),
    ('v', 0o55552),
    ('y', 0o55222),
];

struct Sheet {
    width: usize,
    pixels: Vec<u8>,
}

/// The sheet as a PNG.
pub(super) fn draw(stages: &[Stage]) -> Result<Vec<u8>> {
    let row_of = |stage: &Stage| (stage.id().plane, std::cmp::Reverse(stage.id().level));
    let mut rows: Vec<_> = stages.iter().map(row_of).collect();
    rows.sort();
    rows.dedup();
    let tallest = stages.iter().map(|stage| thumbnail_size(stage).1).max().unwrap_or(0);
    let pitch = [SIDE + GAP, LABEL_HEIGHT + tallest + GAP];
    let (width, height) = (GAP + 5 * pitch[0], GAP + rows.len() * pitch[1]);
    let mut sheet = Sheet { width, pixels: vec![24; width * height] };
    for stage in stages {
        let left = GAP + stage.id().part as usize * pitch[0];
        let top = GAP + rows.partition_point(|&row| row < row_of(stage)) * pitch[1];
        sheet.label(&stage.id().to_string(), left, top);
        sheet.thumbnail(stage, left, top + LABEL_HEIGHT);
    }
    png::encode(&sheet.pixels, width, height, ColorType::Grayscale)
}

fn thumbnail_size(stage: &Stage) -> (usize, usize) {
    let longer = stage.width().max(stage.height());
    ((stage.width() * SIDE).div_ceil(longer), (stage.height() * SIDE).div_ceil(longer))
}

impl Sheet {
    fn label(&mut self, text: &str, left: usize, top: usize) {
        for (index, letter) in text.chars().enumerate() {
            let dots = GLYPHS.iter().find(|(known, _)| *known == letter).map_or(0, |glyph| glyph.1);
            for (x, y) in (0..10).flat_map(|y| (0..6).map(move |x| (x, y))) {
                if dots >> (14 - y / 2 * 3 - x / 2) & 1 == 1 {
                    self.pixels[(top + y) * self.width + left + 8 * index + x] = 230;
                }
            }
        }
    }

    /// Zero is grey. A high band is stretched to its own range, with small values lifted.
    fn thumbnail(&mut self, stage: &Stage, left: usize, top: usize) {
        let finite = stage.samples().iter().filter(|value| value.is_finite());
        let largest = finite.fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let (width, height) = thumbnail_size(stage);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let at = y * stage.height() / height * stage.width() + x * stage.width() / width;
            let value = stage.samples()[at];
            let shade = match stage.id().part {
                _ if stage.is_picture() => value,
                Part::Ll | Part::Output => value + 0.5,
                _ => 0.5 + 0.5 * (value.abs() / largest).sqrt().copysign(value),
            };
            self.pixels[(top + y) * self.width + left + x] = (255.0 * shade).round() as u8;
        }
    }
}
