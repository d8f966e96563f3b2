//! From pairs of rows to the planar and semi-planar formats.

use bytemuck::{Pod, bytes_of};

use crate::PlaneMut;
use crate::number::{Number, Pair};
use crate::pyrowave::PixelFormat;
use crate::simd::{DerivedOps, FullWidth, VectorOps};

/// Calls [`fill_row`] on the sources that the closure's arguments are named after.
macro_rules! fill {
    ($row:expr, $sample_bytes:expr, |$($source:ident),*| $encode:expr) => {
        fill_row::<N, _, _>(
            $row,
            $sample_bytes,
            [$($source),*],
            #[inline(always)]
            |[$($source),*]| $encode,
        )
    };
}

/// Stores one or two rows of a plane of one component.
pub(super) fn store<N: Number>(
    n: N,
    format: PixelFormat,
    source: &[Pair<N>],
    mut rows: PlaneMut<'_, u8>,
) {
    let s = n.simd();
    s.vectorised(
        #[inline(always)]
        move || {
            for y in 0..rows.height().min(2) {
                let row = rows.row_mut(y);
                match format {
                    PixelFormat::Yuv10 => fill!(row, 2, |source| n.shorts(source, y, 10)),
                    PixelFormat::Yuv16 => fill!(row, 2, |source| n.shorts(source, y, 16)),
                    PixelFormat::P010 => {
                        fill!(row, 2, |source| s.shift_left16(n.shorts(source, y, 10), 6));
                    }
                    PixelFormat::YuvF32 => fill!(row, 4, |source| n.floats(source[0][y], y)),
                    // Four pairs a turn, as below: with fewer, the loop itself would show.
                    _ if N::LANES == <N::Simd>::BYTES / 2 => fill!(row, 1, |source| {
                        [n.bytes(source, y), n.bytes(&source[source.len() / 2..], y)]
                    }),
                    _ => fill!(row, 1, |source| n.bytes(source, y)),
                }
            }
        },
    );
}

/// Stores one or two rows of a plane of Cb, Cr pairs.
pub(super) fn store_interleaved<N: Number>(
    n: N,
    format: PixelFormat,
    [cb, cr]: [&[Pair<N>]; 2],
    mut rows: PlaneMut<'_, u8>,
) {
    let s = n.simd();
    s.vectorised(
        #[inline(always)]
        move || {
            for y in 0..rows.height().min(2) {
                let row = rows.row_mut(y);
                if format == PixelFormat::P010 {
                    fill!(row, 2, |cb, cr| {
                        let cb = s.shift_left16(n.shorts(cb, y, 10), 6);
                        s.zip_quads(s.zip16(cb, s.shift_left16(n.shorts(cr, y, 10), 6)))
                    });
                } else {
                    fill!(row, 1, |cb, cr| s.zip_quads(s.zip8(n.bytes(cb, y), n.bytes(cr, y))));
                }
            }
        },
    );
}

/// Fills `row` with what `encode` makes of one piece of each source after another. The pieces
/// hold as many samples as the result, in which each takes `sample_bytes`.
#[inline(always)]
fn fill_row<N: Number, T: Pod, const SOURCES: usize>(
    row: &mut [u8],
    sample_bytes: usize,
    sources: [&[Pair<N>]; SOURCES],
    encode: impl Fn([&[Pair<N>]; SOURCES]) -> T,
) {
    let len = size_of::<T>() / (SOURCES * sample_bytes * N::LANES);
    let mut first = sources[0].chunks_exact(len);
    let mut last = sources[SOURCES - 1].chunks_exact(len);
    let pieces = |first, last| std::array::from_fn(|source| if source == 0 { first } else { last });
    let (whole, rest) = row.split_at_mut(row.len() / size_of::<T>() * size_of::<T>());
    let count = whole.len() / size_of::<T>();
    for ((target, a), b) in
        whole.chunks_exact_mut(size_of::<T>()).zip(first.clone()).zip(last.clone())
    {
        target.copy_from_slice(bytes_of(&encode(pieces(a, b))));
    }
    if let (false, Some(a), Some(b)) = (rest.is_empty(), first.nth(count), last.nth(count)) {
        rest.copy_from_slice(&bytes_of(&encode(pieces(a, b)))[..rest.len()]);
    }
}
