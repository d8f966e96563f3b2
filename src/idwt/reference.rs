//! The specification of `idwt`, run as a GPU runs it.
//!
//! A threadgroup of 64 threads makes one 32x32 tile from 40x40 interleaved samples: the tile and
//! an apron of 4 on each side. They sit in threadgroup memory in pairs, two *lines* to an
//! element, and one routine lifts along lines and writes its results back transposed:
//!
//! | After | A line is | `tile[i][j]` holds |
//! |---|---|---|
//! | the load | a column of the picture | columns 2i and 2i + 1 at row j |
//! | the first pass | a row | rows 2i and 2i + 1 at column j |
//! | the second pass | a column again | columns 2i and 2i + 1 at row j |

mod lifting;

use super::shift::Shift;
use crate::shader::{AddressMode, Threadgroup, texture};
use crate::{Coefficient, Execution, Plane, PlaneMut};
use lifting::Lifting;

const THREADS: usize = 64;
const TILE: usize = 32;
const APRON: usize = 4;
const PADDED: usize = TILE + 2 * APRON;

/// Its values are f16 at every precision but 2. The 41st element only keeps a GPU's threads on
/// different memory banks.
type Tile = [[[f32; 2]; PADDED + 1]; PADDED / 2];

/// Up to 8 samples of each of two lines, with an apron at both ends.
type Registers = [[f32; 8 + 2 * APRON]; 2];

type Threads = Threadgroup<THREADS, Registers, Tile>;

/// Runs one threadgroup for each tile of `output`.
pub(crate) fn dispatch<T: Coefficient>(
    bands: [Plane<'_, T>; 4],
    shift: Shift,
    output: PlaneMut<'_, f32>,
    execution: Execution,
) {
    let arithmetic = execution.arithmetic;
    let lifting = &Lifting::new(arithmetic);
    execution.for_each_stripe(output, TILE, |row, mut stripe| {
        for column in 0..stripe.width().div_ceil(TILE) {
            let mut threads = Threads::new([[[0.0; 2]; PADDED + 1]; PADDED / 2]);
            threads.phase(|thread, _, tile| load(&bands, [column, row], thread, tile, lifting));

            // The tile's own columns, then those of the apron, which the rows will need.
            lift_lines(&mut threads, Pass { pairs: 0..TILE / 2, samples: 8 }, lifting);
            lift_lines(&mut threads, Pass { pairs: TILE / 2..PADDED / 2, samples: 4 }, lifting);
            lift_lines(&mut threads, Pass { pairs: 0..TILE / 2, samples: 8 }, lifting);

            threads.phase(|thread, _, tile| {
                for element in (thread..TILE * TILE / 2).step_by(THREADS) {
                    let (pair, y) = (element / TILE, element % TILE);
                    for (line, sample) in tile[pair][y].into_iter().enumerate() {
                        let value = match shift {
                            Shift::None => sample,
                            Shift::Dc => lifting.add(sample, 0.5),
                        };
                        let x = TILE * column + 2 * pair + line;
                        texture::write(&mut stripe, [x, y], value, arithmetic);
                    }
                }
            });
        }
    });
}

/// Fills the tile. A gather brings 2x2 texels of a band, so 10x10 gathers cover each band's part.
fn load<T: Coefficient>(
    bands: &[Plane<'_, T>; 4],
    tile_position: [usize; 2],
    thread: usize,
    tile: &mut Tile,
    lifting: &Lifting,
) {
    const GATHERS: usize = PADDED / 4;
    let origin = tile_position.map(|tiles| (tiles * TILE / 2) as i32 - (APRON / 2) as i32);
    for gather in (thread..GATHERS * GATHERS).step_by(THREADS) {
        let (x, y) = (2 * (gather / GATHERS), 2 * (gather % GATHERS));
        for (index, &band) in bands.iter().enumerate() {
            let (odd_x, odd_y) = (index & 1, index >> 1);
            let u = gather_coordinate(origin[0] + x as i32, odd_x == 1, band.width());
            let v = gather_coordinate(origin[1] + y as i32, odd_y == 1, band.height());
            let texels = texture::gather(band, AddressMode::MirroredRepeat, [u, v]);
            for (texel, (dx, dy)) in texels.into_iter().zip([(0, 1), (1, 1), (1, 0), (0, 0)]) {
                tile[x + dx][2 * (y + dy) + odd_y][odd_x] = lifting.fetched(texel);
            }
        }
    }
}

/// The normalised coordinate that gathers texels `first` and `first + 1` of a band.
///
/// The sampler's mirror repeats the edge texel. The transform's mirror stands on the outermost
/// interleaved sample and does not repeat it. That sample is an even one at the start and an odd
/// one at the end, so there the band that holds it is nudged one texel further out.
fn gather_coordinate(first: i32, odd: bool, size: usize) -> f32 {
    let corner = first + 1;
    let nudge = match odd {
        false if first < 0 => -1,
        true if corner >= size as i32 => 1,
        _ => 0,
    };
    (corner + nudge) as f32 * (1.0 / size as f32)
}

/// Which pairs of lines a pass lifts, and how many samples of a pair each thread makes.
struct Pass {
    pairs: std::ops::Range<usize>,
    samples: usize,
}

impl Pass {
    /// A thread's pair of lines and its first sample along them, or `None` if it idles.
    fn share(&self, thread: usize) -> Option<(usize, usize)> {
        let threads_per_pair = TILE / self.samples;
        let pair = self.pairs.start + thread / threads_per_pair;
        self.pairs.contains(&pair).then_some((pair, thread % threads_per_pair * self.samples))
    }
}

fn lift_lines(threads: &mut Threads, pass: Pass, lifting: &Lifting) {
    threads.phase(|thread, registers, tile| {
        let Some((pair, start)) = pass.share(thread) else { return };
        for (line, values) in registers.iter_mut().enumerate() {
            let values = &mut values[..pass.samples + 2 * APRON];
            values.iter_mut().zip(&tile[pair][start..]).for_each(|(to, from)| *to = from[line]);
            lifting.lift(values);
        }
    });
    // The barrier between the phases keeps these writes from another thread's reads.
    threads.phase(|thread, registers, tile| {
        let Some((pair, start)) = pass.share(thread) else { return };
        for (line, values) in registers.iter().enumerate() {
            for (along, &value) in (start..).zip(&values[APRON..][..pass.samples]) {
                tile[along / 2][2 * pair + line][along % 2] = lifting.in_tile(value);
            }
        }
    });
}
