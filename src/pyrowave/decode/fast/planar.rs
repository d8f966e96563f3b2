//! From pairs of rows to the planar and semi-planar formats.

use crate::PlaneMut;
use crate::idwt::fast::Pair;
use crate::pyrowave::PixelFormat;
use crate::simd::Simd;

/// Stores one or two rows of a plane whose samples come from `COMPONENTS` sources in turn.
pub(super) fn store<S: Simd, const COMPONENTS: usize>(
    s: S,
    format: PixelFormat,
    sources: [&[Pair<S>]; COMPONENTS],
    mut rows: PlaneMut<'_, u8>,
) {
    s.vectorised(
        #[inline(always)]
        move || {
            for y in 0..rows.height() {
                let row = rows.row_mut(y);
                match format {
                    PixelFormat::Yuv10 => store_row(s, sources, y, Shorts::<10, 0>, row),
                    PixelFormat::P010 => store_row(s, sources, y, Shorts::<10, 6>, row),
                    PixelFormat::Yuv16 => store_row(s, sources, y, Shorts::<16, 0>, row),
                    PixelFormat::YuvF32 => store_row(s, sources, y, Floats, row),
                    _ => store_row(s, sources, y, Bytes, row),
                }
            }
        },
    );
}

/// Turns 32 samples, not yet shifted, into `VECTORS` vectors of their bytes.
trait Encoding<const VECTORS: usize>: Copy {
    fn encode<S: Simd>(self, s: S, samples: [S::F32; 4]) -> [S::I32; VECTORS];
}

#[derive(Clone, Copy)]
struct Bytes;

impl Encoding<1> for Bytes {
    #[inline(always)]
    fn encode<S: Simd>(self, s: S, samples: [S::F32; 4]) -> [S::I32; 1] {
        [s.pack_bytes(codes(s, samples, 8))]
    }
}

#[derive(Clone, Copy)]
struct Shorts<const BITS: u32, const SHIFT: i32>;

impl<const BITS: u32, const SHIFT: i32> Encoding<2> for Shorts<BITS, SHIFT> {
    #[inline(always)]
    fn encode<S: Simd>(self, s: S, samples: [S::F32; 4]) -> [S::I32; 2] {
        let [a, b, c, d] = codes(s, samples, BITS);
        [s.shift_left::<SHIFT>(s.pack_shorts([a, b])), s.shift_left::<SHIFT>(s.pack_shorts([c, d]))]
    }
}

#[derive(Clone, Copy)]
struct Floats;

impl Encoding<4> for Floats {
    #[inline(always)]
    fn encode<S: Simd>(self, s: S, samples: [S::F32; 4]) -> [S::I32; 4] {
        let mut bits = [s.splat_int(0); 4];
        for (bits, sample) in bits.iter_mut().zip(samples) {
            *bits = s.to_bits(s.canonical(sample + s.splat(0.5)));
        }
        bits
    }
}

/// Codes of `bits` bits. NaN and what is too low come out as 0 or less, for the pack to clamp.
#[inline(always)]
fn codes<S: Simd>(s: S, samples: [S::F32; 4], bits: u32) -> [S::I32; 4] {
    let top = s.splat(((1 << bits) - 1) as f32);
    let mut codes = [s.splat_int(0); 4];
    for (code, sample) in codes.iter_mut().zip(samples) {
        // The shift is exact wherever the clamp leaves a say, and so is an f16 times 10 bits.
        let scaled = match bits {
            ..=10 => s.exact_mul_add(sample, top, top * s.splat(0.5)),
            _ => (sample + s.splat(0.5)) * top,
        };
        *code = s.round_to_int(s.min(top, scaled));
    }
    codes
}

#[inline(always)]
fn store_row<S: Simd, const COMPONENTS: usize, const VECTORS: usize>(
    s: S,
    sources: [&[Pair<S>]; COMPONENTS],
    y: usize,
    encoding: impl Encoding<VECTORS>,
    row: &mut [u8],
) {
    let row_len = row.len();
    let whole = row.as_chunks_mut::<32>().0.as_chunks_mut::<VECTORS>().0;
    let count = whole.len();
    for (index, target) in whole.iter_mut().enumerate() {
        encode_into(s, encoding.encode(s, samples(s, sources, y, index)), target);
    }
    let done = count * VECTORS * 32;
    if done < row_len {
        let mut last = [[0; 32]; VECTORS];
        encode_into(s, encoding.encode(s, samples(s, sources, y, count)), &mut last);
        row[done..].copy_from_slice(&last.as_flattened()[..row_len - done]);
    }
}

#[inline(always)]
fn encode_into<S: Simd, const N: usize>(s: S, vectors: [S::I32; N], target: &mut [[u8; 32]; N]) {
    for (target, vector) in target.iter_mut().zip(vectors) {
        *target = s.to_byte_array(vector);
    }
}

/// Samples `32 * index` onward of row `y`.
#[inline(always)]
fn samples<S: Simd, const COMPONENTS: usize>(
    s: S,
    sources: [&[Pair<S>]; COMPONENTS],
    y: usize,
    index: usize,
) -> [S::F32; 4] {
    let y = y & 1;
    let [a, b, c, d] = if COMPONENTS == 1 {
        let [a, b, c, d] = &sources[0].as_chunks().0[index];
        [a[y], b[y], c[y], d[y]]
    } else {
        let cb: &[_; 2] = &sources[0].as_chunks().0[index];
        let cr: &[_; 2] = &sources[COMPONENTS - 1].as_chunks().0[index];
        let ([a, b], [c, d]) = (s.alternate(cb[0][y], cr[0][y]), s.alternate(cb[1][y], cr[1][y]));
        [a, b, c, d]
    };
    [s.widen(a), s.widen(b), s.widen(c), s.widen(d)]
}
