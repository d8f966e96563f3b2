//! Between stored pixels and f32. Both sides have the same length.

use bytemuck::must_cast;

use super::colour::{Colour, twice};
use crate::present::Rgb10A2;
use crate::present::pixel::{Pixels, PixelsMut};
use crate::simd::{Isa, Kernel, LANES, Simd};

const TOP_RGB10A2: Colour = [1023.0, 1023.0, 1023.0, 3.0];

pub(super) fn load(isa: Isa, source: Pixels<'_>, colours: &mut [Colour]) {
    isa.run(Load(source, colours));
}

pub(super) fn store(isa: Isa, colours: &[Colour], target: PixelsMut<'_>) {
    isa.run(Store(colours, target));
}

/// Converts pixels two at a time, and an odd one as a pair of itself. This is a macro because a
/// closure would be compiled without the backend's instructions.
macro_rules! by_pairs {
    ($from:expr, $to:expr, |$pair:ident| $convert:expr) => {{
        let ((pairs, odd), (results, odd_result)) = ($from.as_chunks::<2>(), $to.as_chunks_mut());
        for (result, &$pair) in results.iter_mut().zip(pairs) {
            *result = must_cast::<_, [_; 2]>($convert);
        }
        if let ([odd], [result]) = (odd, odd_result) {
            let $pair = [*odd; 2];
            [*result, _] = must_cast($convert);
        }
    }};
}

struct Load<'a>(Pixels<'a>, &'a mut [Colour]);

impl Kernel for Load<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(source, colours) = self;
        match source {
            Pixels::F32(source) => colours.copy_from_slice(source),
            Pixels::F16(source) => {
                by_pairs!(source, colours, |pair| s.to_array(s.load_half(&must_cast(pair))));
            }
            Pixels::Unorm8(source) => by_pairs!(source, colours, |pair| {
                s.to_array(s.to_float(s.load_bytes(must_cast(pair))) / s.splat(255.0))
            }),
            Pixels::Unorm16(source) => {
                by_pairs!(source, colours, |pair| from_codes(s, pair, [65535.0; 4]));
            }
            Pixels::Rgb10A2(source) => by_pairs!(source, colours, |pair| {
                from_codes(s, [pair[0].codes(), pair[1].codes()], TOP_RGB10A2)
            }),
        }
    }
}

#[inline(always)]
fn from_codes<S: Simd>(s: S, codes: [[u16; 4]; 2], top: Colour) -> [f32; LANES] {
    let codes: [u16; LANES] = must_cast(codes);
    s.to_array(s.to_float(s.load_int(&codes.map(i32::from))) / twice(s, top))
}

struct Store<'a>(&'a [Colour], PixelsMut<'a>);

impl Kernel for Store<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(colours, target) = self;
        match target {
            PixelsMut::F32(target) => target.copy_from_slice(colours),
            PixelsMut::F16(target) => {
                by_pairs!(colours, target, |pair| s.to_half(s.load(&must_cast(pair))));
            }
            PixelsMut::Unorm8(target) => by_pairs!(colours, target, |pair| {
                to_codes(s, pair, [255.0; 4]).map(|code| code as u8)
            }),
            PixelsMut::Unorm16(target) => by_pairs!(colours, target, |pair| {
                to_codes(s, pair, [65535.0; 4]).map(|code| code as u16)
            }),
            PixelsMut::Rgb10A2(target) => by_pairs!(colours, target, |pair| {
                let codes = to_codes(s, pair, TOP_RGB10A2).map(|code| code as u16);
                must_cast::<_, [[u16; 4]; 2]>(codes).map(Rgb10A2::from_codes)
            }),
        }
    }
}

#[inline(always)]
fn to_codes<S: Simd>(s: S, pair: [Colour; 2], top: Colour) -> [i32; LANES] {
    let unit = s.min(s.max(s.load(&must_cast(pair)), s.splat(0.0)), s.splat(1.0));
    s.to_int_array(s.round_to_int(unit * twice(s, top)))
}
