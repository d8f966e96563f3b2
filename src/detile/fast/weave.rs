//! The orders of the bytes in a *quad*: 16 bytes of each of four rows, held in four vectors.
//!
//! ```text
//! Rows      aaaaaaaaaaaaaaaa     The first vector of a quad with rows a, b, c and d
//! Pairs8    aaaaaaaabbbbbbbb
//! Display   aaaaaaaacccccccc
//! Pairs4    aaaabbbbaaaabbbb
//! Morton    aabbaabbccddccdd
//! Columns4  aaaaccccbbbbdddd
//! ```

use crate::simd::Simd;

pub(super) const QUAD_BYTES: usize = 16;
pub(super) const QUAD_ROWS: usize = 4;

pub(super) type Vector = [u8; QUAD_BYTES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weave {
    /// Every order but those below.
    Rows,
    /// The depth order and volumes of 4-byte elements.
    Pairs8,
    /// The display order of 1-byte elements.
    Display,
    /// The depth order of 2-byte elements.
    Pairs4,
    /// The depth order of 1-byte elements.
    Morton,
    /// Volumes of 1- and 2-byte elements.
    Columns4,
}

/// Runs `$body` with `$constant` known at compile time, so that each weave has its own loop.
macro_rules! specialise {
    ($weave:expr, $constant:ident => $body:expr) => {
        specialise!($weave, $constant, $body, Rows Pairs8 Display Pairs4 Morton Columns4)
    };
    ($weave:expr, $constant:ident, $body:expr, $($variant:ident)*) => {
        match $weave {
            $(Weave::$variant => {
                let $constant = Weave::$variant;
                $body
            })*
        }
    };
}
pub(super) use specialise;

impl Weave {
    /// A byte's place in its quad has four bits of column and two of row, and `x` and `y` say what
    /// each of them flips in its address. Four must flip 1, 2, 4 and 8, which moves the byte inside
    /// its vector and decides the weave. The flips of the other two, which choose the vector, are
    /// returned with it.
    pub(super) fn recognise(x: [usize; 4], y: [usize; 2]) -> Option<(Self, [usize; 2])> {
        Some(match (x, y) {
            ([1, 2, 4, 8], [y0, y1]) => (Self::Rows, [y0, y1]),
            ([1, 2, 4, x3], [8, y1]) => (Self::Pairs8, [x3, y1]),
            ([1, 2, 4, x3], [y0, 8]) => (Self::Display, [x3, y0]),
            ([1, 2, 8, x3], [4, y1]) => (Self::Pairs4, [x3, y1]),
            ([1, 4, x2, x3], [2, 8]) => (Self::Morton, [x2, x3]),
            ([1, 2, x2, x3], [8, 4]) => (Self::Columns4, [x2, x3]),
            _ => return None,
        })
    }

    /// The rows of the quad that has these vectors.
    #[inline(always)]
    pub(super) fn rows<S: Simd>(self, simd: S, vectors: [&Vector; 4]) -> [S::Bytes; 4] {
        let [v0, v1, v2, v3] = load(simd, vectors);
        let [[a, b], [c, d]] = match self {
            Self::Rows => [[v0, v1], [v2, v3]],
            Self::Pairs8 => [simd.unzip_pieces::<8>(v0, v1), simd.unzip_pieces::<8>(v2, v3)],
            Self::Pairs4 => [simd.unzip_pieces::<4>(v0, v1), simd.unzip_pieces::<4>(v2, v3)],
            Self::Display => {
                let [a, c] = simd.unzip_pieces::<8>(v0, v1);
                let [b, d] = simd.unzip_pieces::<8>(v2, v3);
                [[a, b], [c, d]]
            }
            Self::Morton => {
                let [ab0, cd0] = simd.unzip_pieces::<8>(v0, v1);
                let [ab1, cd1] = simd.unzip_pieces::<8>(v2, v3);
                [simd.unzip_pieces::<2>(ab0, ab1), simd.unzip_pieces::<2>(cd0, cd1)]
            }
            Self::Columns4 => {
                let [ac0, bd0] = simd.zip_pieces::<4>(v0, v1);
                let [ac1, bd1] = simd.zip_pieces::<4>(v2, v3);
                let [[a, c], [b, d]] =
                    [simd.zip_pieces::<8>(ac0, ac1), simd.zip_pieces::<8>(bd0, bd1)];
                [[a, b], [c, d]]
            }
        };
        [a, b, c, d]
    }

    /// Copies a quad from its vectors to its rows.
    #[inline(always)]
    pub(super) fn split<S: Simd>(self, simd: S, vectors: [&Vector; 4], rows: [&mut Vector; 4]) {
        let [a, b, c, d] = self.rows(simd, vectors);
        let [to_a, to_b, to_c, to_d] = rows;
        simd.store_opaque(to_a, a);
        simd.store_opaque(to_b, b);
        simd.store_opaque(to_c, c);
        simd.store_opaque(to_d, d);
    }

    /// Copies a quad from its rows to these places in `tiled`.
    #[inline(always)]
    pub(super) fn join<S: Simd>(
        self,
        simd: S,
        rows: [&Vector; 4],
        tiled: &mut [Vector],
        places: [usize; 4],
    ) {
        let [a, b, c, d] = load(simd, rows);
        let [[v0, v1], [v2, v3]] = match self {
            Self::Rows => [[a, b], [c, d]],
            Self::Pairs8 => [simd.zip_pieces::<8>(a, b), simd.zip_pieces::<8>(c, d)],
            Self::Pairs4 => [simd.zip_pieces::<4>(a, b), simd.zip_pieces::<4>(c, d)],
            Self::Display => [simd.zip_pieces::<8>(a, c), simd.zip_pieces::<8>(b, d)],
            Self::Morton => {
                let [ab0, ab1] = simd.zip_pieces::<2>(a, b);
                let [cd0, cd1] = simd.zip_pieces::<2>(c, d);
                [simd.zip_pieces::<8>(ab0, cd0), simd.zip_pieces::<8>(ab1, cd1)]
            }
            Self::Columns4 => {
                let [ac0, ac1] = simd.zip_pieces::<4>(a, c);
                let [bd0, bd1] = simd.zip_pieces::<4>(b, d);
                [simd.zip_pieces::<8>(ac0, bd0), simd.zip_pieces::<8>(ac1, bd1)]
            }
        };
        simd.store_opaque(&mut tiled[places[0]], v0);
        simd.store_opaque(&mut tiled[places[1]], v1);
        simd.store_opaque(&mut tiled[places[2]], v2);
        simd.store_opaque(&mut tiled[places[3]], v3);
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [a, b, c, d]: [&Vector; 4]) -> [S::Bytes; 4] {
    [simd.load_opaque(a), simd.load_opaque(b), simd.load_opaque(c), simd.load_opaque(d)]
}
