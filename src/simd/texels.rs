//! Fetching and converting texels.
//!
//! A vector holds one component of eight texels, or two RGBA texels side by side, one a *half*.

use super::lanes::{EightLanes, EightOf, F32x8, I32x8, LANES};
use super::vectors::{DerivedOps, VectorOps};
use super::widths::Width256;

pub(crate) trait TexelOps: EightLanes {
    /// The red, green and blue bytes of eight packed pixels.
    #[inline(always)]
    fn load_rgb8(self, pixels: &[[u8; 3]; LANES]) -> [I32x8<Self>; 3] {
        let (d, bytes) = (self.width256(), pixels.as_flattened());
        let mut channels = [self.splat_int(0); 3];
        if Self::Width256::HAS_LOOK_UP {
            // The second load overlaps the first, so that it ends with the last pixel.
            let both = d.join(d.quad().load(bytes), d.quad().load(&bytes[8..]));
            for (first, channel) in (0..).zip(&mut channels) {
                // The upper three bytes of each lane are `NO_BYTE`.
                let places = self.load_int(&[0, 3, 6, 9, 4, 7, 10, 13]);
                let places = places + self.splat_int(first - 0x7f7f_8000);
                channel.0 = d.look_up(both, places.0.cast()).cast();
            }
        } else {
            // One word a pixel. The last word starts a byte early, to stay inside.
            let word = |at: usize| bytemuck::pod_read_unaligned::<i32>(&bytes[at..at + 4]);
            let last = word(20) >> 8;
            let words =
                d.load(&[word(0), word(3), word(6), word(9), word(12), word(15), word(18), last]);
            for (index, channel) in (0..).zip(&mut channels) {
                channel.0 = d.and(d.shift_right32(words, 8 * index), d.splat32(0xff));
            }
        }
        channels
    }

    /// Zero-extends eight bytes.
    #[inline(always)]
    fn load_bytes(self, bytes: [u8; LANES]) -> I32x8<Self> {
        self.load_int(&bytes.map(i32::from))
    }

    /// Gathers two texels into the low and the high half.
    #[inline(always)]
    fn load_texels(self, low: &[f32; 4], high: &[f32; 4]) -> F32x8<Self> {
        let d = self.width256();
        EightOf(d.join(d.quad().load(low), d.quad().load(high)), d)
    }

    /// Fills each half with its own lane `LANE`, from 0 to 3. The two zips compile to one shuffle.
    #[inline(always)]
    fn spread<const LANE: usize>(self, v: F32x8<Self>) -> F32x8<Self> {
        let d = self.width256();
        let doubled = d.zip32(v.0.cast(), v.0.cast())[LANE / 2];
        EightOf(d.zip64(doubled, doubled)[LANE % 2].cast(), d)
    }

    /// Transposes the 4x4 matrix of the low halves, and that of the high halves.
    #[inline(always)]
    fn transpose_halves(self, rows: [F32x8<Self>; 4]) -> [F32x8<Self>; 4] {
        let d = self.width256();
        let even = d.zip32(rows[0].0.cast(), rows[2].0.cast());
        let odd = d.zip32(rows[1].0.cast(), rows[3].0.cast());
        let ([x, y], [z, w]) = (d.zip32(even[0], odd[0]), d.zip32(even[1], odd[1]));
        [EightOf(x.cast(), d), EightOf(y.cast(), d), EightOf(z.cast(), d), EightOf(w.cast(), d)]
    }
}

impl<S: EightLanes> TexelOps for S {}
