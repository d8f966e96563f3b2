//! A port to plant faults in. It starts from the reference's bands, and shares no other code.

use bitmirror::oracle::{self, Part, Stage, StageId};
use bitmirror::pyrowave::Frame;
use bitmirror::{Arithmetic, Execution, f16};

/// The index that a lifting step reads for index -1 and for `len`, or `None` for a zero.
pub type Beyond = fn(len: usize) -> [Option<usize>; 2];

pub const MIRROR: Beyond = |len| [Some(1), Some(len - 2)];

#[derive(Clone, Copy)]
pub struct Port {
    /// [`Arithmetic::SPEC`] or [`Arithmetic::NVIDIA`].
    pub arithmetic: Arithmetic,
    pub gain: fn(StageId) -> f32,
    /// The factor on even samples. Odd ones get its reciprocal.
    pub k: f32,
    /// Those of the four lifting steps, in their order.
    pub factors: [f32; 4],
    /// By level.
    pub beyond: fn(usize) -> Beyond,
    /// By level: the length of the pieces that are lifted without their neighbours.
    pub tile: fn(usize) -> usize,
}

pub const SOUND: Port = Port {
    arithmetic: Arithmetic::SPEC,
    gain: |_| 1.0,
    k: 1.230_174_1,
    factors: [0.443_506_87, 0.882_911_1, -0.052_980_117, -1.586_134_3],
    beyond: |_| MIRROR,
    tile: |_| usize::MAX,
};

pub type Rows = Vec<Vec<f32>>;

/// Makes a band, given a way to read the right ones of its plane and level.
pub type Supply<'a> = &'a dyn Fn(StageId, &dyn Fn(Part) -> Rows) -> Rows;

impl Port {
    /// Y, Cb and Cr, from 0 to 1.
    pub fn planes(&self, frame: &Frame<'_>) -> [Rows; 3] {
        self.planes_from(frame, &|id, band| band(id.part))
    }

    /// The same, from the bands that `supply` makes.
    pub fn planes_from(&self, frame: &Frame<'_>, supply: Supply<'_>) -> [Rows; 3] {
        let execution = Execution::default().with_arithmetic(self.arithmetic);
        let stages = oracle::stages(frame, execution).unwrap();
        [0, 1, 2].map(|plane| {
            self.plane(&stages.iter().filter(|s| s.id().plane == plane).collect::<Vec<_>>(), supply)
        })
    }

    fn plane(&self, stages: &[&Stage], supply: Supply<'_>) -> Rows {
        let coded = |level, part| -> Rows {
            let band =
                stages.iter().find(|s| (s.id().level, s.id().part) == (level, part)).unwrap();
            let scaled = |row: &[f32]| row.iter().map(|x| x * (self.gain)(band.id())).collect();
            band.samples().chunks(band.width()).map(scaled).collect()
        };
        let band = |level, part| {
            let id = stages.iter().map(|s| s.id()).find(|id| (id.level, id.part) == (level, part));
            supply(id.unwrap(), &|part| coded(level, part))
        };
        let picture = stages.last().unwrap();
        let mut low = band(4, Part::Ll);
        for level in (picture.id().level..5).rev() {
            low = self.level(
                [low, band(level, Part::Hl), band(level, Part::Lh), band(level, Part::Hh)],
                level,
            );
        }
        let shifted = |row: &Vec<f32>| row[..picture.width()].iter().map(|x| x + 0.5).collect();
        low[..picture.height()].iter().map(shifted).collect()
    }

    /// What one level makes of LL, HL, LH and HH.
    pub fn level(&self, bands: [Rows; 4], level: usize) -> Rows {
        let at = |x: usize, y: usize| half(bands[x % 2 + y % 2 * 2][y / 2][x / 2]);
        let (width, height) = (2 * bands[0][0].len(), 2 * bands[0].len());
        let columns: Rows =
            (0..width).map(|x| self.lift((0..height).map(|y| at(x, y)).collect(), level)).collect();
        (0..height)
            .map(|y| self.lift(columns.iter().map(|column| column[y]).collect(), level))
            .collect()
    }

    fn lift(&self, mut line: Vec<f32>, level: usize) -> Vec<f32> {
        for piece in line.chunks_mut((self.tile)(level)) {
            piece
                .iter_mut()
                .zip([self.k, 1.0 / self.k].iter().cycle())
                .for_each(|(x, scale)| *x *= scale);
            let [before, after] = (self.beyond)(level)(piece.len());
            for (step, factor) in self.factors.into_iter().enumerate() {
                for at in (step % 2..piece.len()).step_by(2) {
                    let left = at.checked_sub(1).or(before);
                    let right = Some(at + 1).filter(|&next| next < piece.len()).or(after);
                    let [left, right] = [left, right].map(|at| at.map_or(0.0, |at| piece[at]));
                    piece[at] = match self.arithmetic == Arithmetic::SPEC {
                        true => piece[at] - factor * (left + right),
                        false => (-factor).mul_add(left + right, piece[at]),
                    };
                }
            }
        }
        line.into_iter().map(half).collect()
    }

    pub fn code(&self, value: f32, bits: u32) -> u16 {
        let (unit, top) = (value.clamp(0.0, 1.0), (1u64 << bits) - 1);
        if self.arithmetic == Arithmetic::SPEC {
            return (unit * top as f32).round_ties_even() as u16;
        }
        let fixed = (f64::from(unit) * f64::from(16 << bits)) as u64;
        ((fixed * top + (8 << bits) - 1) >> (bits + 4)) as u16
    }

    pub fn yuv8(&self, planes: &[Rows; 3]) -> Vec<u8> {
        samples(planes).map(|value| self.code(value, 8) as u8).collect()
    }
}

pub fn samples(planes: &[Rows; 3]) -> impl Iterator<Item = f32> {
    planes.iter().flatten().flatten().copied()
}

fn half(value: f32) -> f32 {
    f16::from_f32(value).to_f32()
}
