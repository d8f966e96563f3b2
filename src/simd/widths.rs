//! What a kernel is given: a backend's widest vectors, with the operations that cross quads.
//!
//! They have 32 or 64 bytes. A 128-bit instruction set takes its registers in twos, which makes
//! moving a quad free and gives the CPU two chains of work to overlap.
//!
//! # Paired rows
//!
//! The wavelet's horizontal pass needs each sample's neighbour, and a shift across a whole
//! register is slow. So it works on *paired* vectors, which hold half as many columns, of two
//! rows. The rows take turns, a *run* of columns each. Every backend picks the run for which it
//! can shift by one column in one instruction.

use bytemuck::Pod;
use half::f16;

#[cfg(target_arch = "x86_64")]
use super::vbmi2::Vbmi2;
use super::vector::Vector;
use super::vectors::{F32, I16, I32, PairArgument, PairResult, RegisterPair, U8, VectorOps};

pub(crate) trait FullWidth: F16Ops {
    /// The same backend at 32 bytes.
    type Width256: Width256;

    /// How many columns of one row lie together in a paired vector of i16.
    const SHORT_RUN: usize = 8;

    fn width256(self) -> Self::Width256;

    /// The byte and bit instructions of Ice Lake and Zen 4, if this backend may use them.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn vbmi2(self) -> Option<Vbmi2> {
        None
    }

    /// Alternates the quads of two vectors. That puts the results of a zip in order.
    fn zip_quads<T>(self, v: [Vector<Self::Register, T>; 2]) -> [Vector<Self::Register, T>; 2];

    /// Gathers the first halves of all quads, and then their second halves. That puts the result
    /// of a pack or an unzip in order.
    fn in_order<T>(self, v: Vector<Self::Register, T>) -> Vector<Self::Register, T>;

    /// All lanes in order, clamped to u8.
    #[inline(always)]
    fn shorts_to_u8(self, [a, b]: [I16<Self>; 2]) -> U8<Self> {
        self.in_order(self.pack_u8(a, b))
    }

    /// All lanes in order, clamped to u16.
    #[inline(always)]
    fn ints_to_u16(self, [a, b]: [I32<Self>; 2]) -> I16<Self> {
        self.in_order(self.pack_u16(a, b))
    }

    /// All lanes in order, clamped to u8.
    fn ints_to_u8(self, v: [I32<Self>; 4]) -> U8<Self>;

    /// Two rows as paired vectors: the first half of their columns, and the second.
    #[inline(always)]
    fn pair_shorts(self, upper: I16<Self>, lower: I16<Self>) -> [I16<Self>; 2] {
        self.zip_quads([upper, lower])
    }

    /// The upper and the lower row, from paired vectors of their even and their odd columns.
    #[inline(always)]
    fn weave_shorts(self, even: I16<Self>, odd: I16<Self>) -> [I16<Self>; 2] {
        self.zip_quads(self.zip16(even, odd))
    }

    /// Like [`weave_shorts`](Self::weave_shorts), clamped to u8. The upper row is the first half of
    /// the result, and the lower row the second.
    #[inline(always)]
    fn weave_bytes(self, even: I16<Self>, odd: I16<Self>) -> U8<Self> {
        // The zips compile to one shuffle.
        let packed = self.pack_u8(even, odd);
        self.zip8(packed, self.zip64(packed.cast(), packed.cast())[1].cast())[0]
    }

    /// The inverse of [`pair_shorts`](Self::pair_shorts).
    #[inline(always)]
    fn unpair_shorts(self, first: I16<Self>, second: I16<Self>) -> [I16<Self>; 2] {
        self.zip_quads([first, second])
    }

    /// The inverse of [`weave_shorts`](Self::weave_shorts).
    #[inline(always)]
    fn unweave_shorts(self, upper: I16<Self>, lower: I16<Self>) -> [I16<Self>; 2] {
        let [first, second] = self.pair_shorts(upper, lower);
        self.unzip16(first, second)
    }

    /// The left neighbour of each sample of the paired vector `v`, which follows `before`.
    fn left_shorts(self, before: I16<Self>, v: I16<Self>) -> I16<Self>;
    /// The right neighbour of each sample of the paired vector `v`, which `after` follows.
    fn right_shorts(self, v: I16<Self>, after: I16<Self>) -> I16<Self>;
    fn left_floats(self, before: F32<Self>, v: F32<Self>) -> F32<Self>;
    fn right_floats(self, v: F32<Self>, after: F32<Self>) -> F32<Self>;
}

/// Floats rounded to f16, to nearest with ties to even, and kept in a backend's cheapest form.
pub(crate) trait F16Ops: VectorOps {
    /// A vector of floats: as f16 where an instruction converts them, and as f32 elsewhere.
    type F16Vector: Pod + Send + Sync;
    /// One lane of such a vector. It can only be copied.
    type Half: Pod;

    /// How many columns of one row lie together in a paired vector of floats.
    const FLOAT_RUN: usize = 4;

    fn narrow(self, v: F32<Self>) -> Self::F16Vector;
    fn widen(self, v: Self::F16Vector) -> F32<Self>;
    /// Like [`FullWidth::pair_shorts`], and narrows.
    fn pair_floats(self, upper: F32<Self>, lower: F32<Self>) -> [Self::F16Vector; 2];
    /// Like [`FullWidth::weave_shorts`], and narrows.
    fn weave_floats(self, even: F32<Self>, odd: F32<Self>) -> [Self::F16Vector; 2];
}

/// Vectors of exactly two quads, for work whose width the format fixes: a row of a cell, or two
/// RGBA pixels.
pub(crate) trait Width256: FullWidth + F16Memory {
    type Width128: Width128;

    fn quad(self) -> Self::Width128;
    fn join<T>(self, low: QuadOf<Self, T>, high: QuadOf<Self, T>) -> Vector<Self::Register, T>;
    fn split<T>(self, v: Vector<Self::Register, T>) -> [QuadOf<Self, T>; 2];

    /// Copies a cache line, past the cache if the CPU allows it.
    ///
    /// # Safety
    /// `to` starts a cache line, and is not read before [`Self::finish_streaming`].
    #[inline(always)]
    unsafe fn stream_line(self, to: &mut [u8; 64], from: &[u8; 64]) {
        *to = *from;
    }

    /// Orders the streamed lines before every later access.
    #[inline(always)]
    fn finish_streaming(self) {}
}

pub(crate) type QuadOf<D, T> = Vector<<<D as Width256>::Width128 as VectorOps>::Register, T>;

/// Eight floats to and from real f16, for memory that the caller sees.
pub(crate) trait F16Memory: VectorOps {
    fn load_half(self, lanes: &[f16; 8]) -> F32<Self>;
    /// To nearest, ties to even.
    fn to_half(self, v: F32<Self>) -> [f16; 8];
}

/// A 128-bit instruction set. Each slide drops lanes from the start of `a` followed by `b`.
pub(crate) trait Width128: VectorOps {
    fn slide_2_bytes(self, a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn slide_4_bytes(self, a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn slide_12_bytes(self, a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn slide_14_bytes(self, a: U8<Self>, b: U8<Self>) -> U8<Self>;
}

/// Implements neighbours in paired rows, where each row has a register of its own.
macro_rules! slides {
    ($($name:ident, $lanes:ident: $slide:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, a: $lanes<Self>, b: $lanes<Self>) -> $lanes<Self> {
            let (a, b): (U8<Self>, U8<Self>) = (a.cast(), b.cast());
            let slid: U8<Self> =
                PairResult::join(self.0.$slide(a.part(0), b.part(0)), self.0.$slide(a.part(1), b.part(1)));
            slid.cast()
        }
    )*};
}

impl<Q: Width128> FullWidth for RegisterPair<Q>
where
    Self: F16Ops<Register = [Q::Register; 2]> + F16Memory,
{
    type Width256 = Self;

    #[inline(always)]
    fn width256(self) -> Self {
        self
    }

    #[inline(always)]
    fn zip_quads<T>(
        self,
        [a, b]: [Vector<Self::Register, T>; 2],
    ) -> [Vector<Self::Register, T>; 2] {
        exchange_quads(a, b)
    }

    #[inline(always)]
    fn in_order<T>(self, v: Vector<Self::Register, T>) -> Vector<Self::Register, T> {
        let [low, high] = self.0.zip64(v.part(0).cast(), v.part(1).cast());
        Vector::new([low.0, high.0])
    }

    #[inline(always)]
    fn shorts_to_u8(self, [a, b]: [I16<Self>; 2]) -> U8<Self> {
        let [low, high] = exchange_quads(a, b);
        self.pack_u8(low, high)
    }

    #[inline(always)]
    fn ints_to_u16(self, [a, b]: [I32<Self>; 2]) -> I16<Self> {
        let [low, high] = exchange_quads(a, b);
        self.pack_u16(low, high)
    }

    #[inline(always)]
    fn ints_to_u8(self, [a, b, c, d]: [I32<Self>; 4]) -> U8<Self> {
        let ([a, b], [c, d]) = (exchange_quads(a, b), exchange_quads(c, d));
        self.shorts_to_u8([self.pack_i16(a, b), self.pack_i16(c, d)])
    }

    slides! {
        left_shorts, I16: slide_14_bytes;
        right_shorts, I16: slide_2_bytes;
        left_floats, F32: slide_12_bytes;
        right_floats, F32: slide_4_bytes;
    }
}

/// The first quads of `a` and `b`, and their second quads.
#[inline(always)]
pub(super) fn exchange_quads<R: Copy, T>(
    a: Vector<[R; 2], T>,
    b: Vector<[R; 2], T>,
) -> [Vector<[R; 2], T>; 2] {
    [Vector::new([a.0[0], b.0[0]]), Vector::new([a.0[1], b.0[1]])]
}

impl<Q: Width128> Width256 for RegisterPair<Q>
where
    Self: F16Ops<Register = [Q::Register; 2]> + F16Memory,
{
    type Width128 = Q;

    #[inline(always)]
    fn quad(self) -> Q {
        self.0
    }

    #[inline(always)]
    fn join<T>(
        self,
        low: Vector<Q::Register, T>,
        high: Vector<Q::Register, T>,
    ) -> Vector<Self::Register, T> {
        PairResult::join(low, high)
    }

    #[inline(always)]
    fn split<T>(self, v: Vector<Self::Register, T>) -> [Vector<Q::Register, T>; 2] {
        [v.part(0), v.part(1)]
    }
}
