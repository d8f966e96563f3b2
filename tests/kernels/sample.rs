//! Values worked out from the rules of Metal and metal2vulkan, on every backend.

use std::fmt::Debug;

use bitmirror::sample::AddressMode::*;
use bitmirror::sample::Filter::{Linear, Nearest};
use bitmirror::sample::{self, *};
use bitmirror::{Arithmetic, ErrorKind, Result, f16};

use crate::{every_backend, reference};

/// The result on which all backends agree.
#[track_caller]
fn lookup<R: Component + Debug>(
    texture: &Texture<'_>,
    sampler: Sampler,
    lookup: Lookup,
    point: Point,
) -> Result<[R; 4]> {
    let expected = sample::sample(texture, sampler, lookup, point, reference());
    for execution in every_backend() {
        let result = sample::sample::<R>(texture, sampler, lookup, point, execution);
        assert_eq!(format!("{result:?}"), format!("{expected:?}"), "{execution:?}");
    }
    expected
}

#[track_caller]
fn at<R: Component + Debug>(texture: &Texture<'_>, sampler: Sampler, point: Point) -> [R; 4] {
    lookup(texture, sampler, Lookup::default(), point).unwrap()
}

#[track_caller]
fn red(texture: &Texture<'_>, sampler: Sampler, point: Point) -> f32 {
    at(texture, sampler, point)[0]
}

fn grey(layout: Layout, values: &[f32]) -> Texture<'_> {
    Texture::new(layout.with_channels(1), Texels::F32(values)).unwrap()
}

fn emulated(sampler: Sampler) -> Sampler {
    sampler.with_dialect(Dialect::Metal2Vulkan)
}

#[test]
fn the_dialects_part_on_three_address_modes() {
    let texture =
        Texture::new(Layout::d2(4, 1).with_channels(1), Texels::U8(&[5, 6, 7, 8])).unwrap();
    let walk = |mut sampler: Sampler| -> String {
        sampler.border = BorderColour::OpaqueWhite;
        let point = |i: i8| Point::d2((f32::from(i) + 0.5) / 4.0, 0.5);
        (-5..9).map(|i| at::<u8>(&texture, sampler, point(i))[0].to_string()).collect()
    };
    for (mode, metal, metal2vulkan) in [
        (ClampToZero, "00000567800000", "00000567800000"),
        (ClampToEdge, "55555567888888", "55555567888888"),
        (Repeat, "85678567856785", "55555567888888"),
        (MirroredRepeat, "88765567887655", "55555567888888"),
        (ClampToBorder, "11111567811111", "55555567888888"),
    ] {
        let sampler = Sampler::normalised(Linear).with_address(mode);
        assert_eq!([walk(sampler), walk(emulated(sampler))], [metal, metal2vulkan], "{mode:?}");
    }
}

#[test]
fn the_dialects_part_on_alpha_filters_and_offsets() {
    let plane = grey(Layout::d2(2, 1), &[2.0, 4.0]);
    let zero = Sampler::pixel(Nearest).with_address(ClampToZero);
    assert_eq!(at::<f32>(&plane, zero, Point::d2(-1.0, 0.0)), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(at::<f32>(&plane, emulated(zero), Point::d2(-1.0, 0.0)), [0.0; 4]);

    let (linear, between) = (Sampler::pixel(Linear), Point::d2(1.0, 0.5));
    let mut mixed = linear;
    mixed.min_filter = Nearest;
    assert_eq!([mixed, emulated(mixed)].map(|s| red(&plane, s, between)), [3.0, 4.0]);
    let lines = grey(Layout::d1_array(2, 1), &[2.0, 4.0]);
    assert_eq!([linear, emulated(linear)].map(|s| red(&lines, s, between)), [3.0, 4.0]);
    let line = grey(Layout::d1(2), &[2.0, 4.0]);
    assert_eq!(red(&line, emulated(linear), between), 3.0);

    let shifted = |sampler, x| {
        lookup::<f32>(
            &plane,
            sampler,
            Lookup::default().with_offset([x, 0, 0]),
            Point::d2(1.5, 0.5),
        )
    };
    assert_eq!(shifted(linear, -1).unwrap()[0], 2.0);
    assert!(shifted(linear, 8).is_err());
    assert_eq!([8, i32::MAX].map(|x| shifted(emulated(linear), x).unwrap()[0]), [4.0, 2.0]);
}

#[test]
fn metal2vulkan_leaves_normalised_floats_to_the_hardware() {
    let texture = grey(Layout::d2(2, 1).with_levels(1), &[2.0, 4.0]);
    let sampler = emulated(Sampler::normalised(Linear).with_address(Repeat));
    assert_eq!(red(&texture, sampler, Point::d2(0.0, 0.5)), 3.0);
    let mut dynamic = Lookup::default().with_offset([101, 0, 0]);
    dynamic.dynamic_offset = true;
    assert_eq!(lookup::<f32>(&texture, sampler, dynamic, Point::d2(0.25, 0.5)).unwrap()[0], 4.0);
}

#[test]
fn levels_are_chosen_blended_or_refused() {
    let texture = grey(Layout::d2(2, 2).with_levels(2), &[1.0, 1.0, 1.0, 1.0, 9.0]);
    let read = |sampler, level| {
        let result = lookup::<f32>(
            &texture,
            sampler,
            Lookup::default().with_level(level),
            Point::d2(0.5, 0.5),
        );
        result.ok().map(|colour| colour[0])
    };
    let levels = [f32::NAN, -1.0, 0.5, 0.75, 1.5, 2.0];
    let mut sampler = Sampler::normalised(Nearest);
    for (filter, expected) in [
        (MipFilter::None, [1.0; 6]),
        (MipFilter::Nearest, [1.0, 1.0, 1.0, 9.0, 9.0, 9.0]),
        (MipFilter::Linear, [1.0, 1.0, 5.0, 7.0, 9.0, 9.0]),
    ] {
        sampler.mip_filter = filter;
        assert_eq!(levels.map(|level| read(sampler, level).unwrap()), expected);
    }
    let truncated = levels.map(|level| read(emulated(Sampler::pixel(Linear)), level));
    assert_eq!(truncated, [None, None, Some(1.0), Some(1.0), Some(9.0), None]);
}

#[test]
fn volumes_blend_and_layers_clamp() {
    let values = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let (linear, point) = (Sampler::pixel(Linear), Point::d3(0.75, 1.0, 1.25));
    assert_eq!(red(&grey(Layout::d3(2, 2, 2), &values), linear, point), 0.25 + 1.0 + 3.0);
    let array = grey(Layout::d2_array(2, 2, 2), &values);
    let layers = [0, 1, 2, u32::MAX].map(|layer| red(&array, linear, point.in_layer(layer)));
    assert_eq!(layers, [1.25, 5.25, 5.25, 5.25]);
}

#[test]
fn zero_weights_hide_their_texels_and_coordinates_stay_finite() {
    let texture = grey(Layout::d2(3, 1), &[-0.0, f32::NAN, 5.0]);
    let read = |x| red(&texture, Sampler::pixel(Linear), Point::d2(x, 0.5));
    for x in [0.5, 0.499_999_97, f32::NAN, f32::NEG_INFINITY] {
        assert_eq!(read(x).to_bits(), 0, "{x}");
    }
    assert!(read(0.75).is_nan());
    assert_eq!([2.5, 1e30, f32::INFINITY].map(read), [5.0; 3]);
    assert!(red(&texture, Sampler::pixel(Nearest), Point::d2(0.5, 0.5)).is_sign_negative());
}

#[test]
fn contraction_fuses_each_tap() {
    let texture = grey(Layout::d2(2, 1), &[-3.0, 1.0 + f32::EPSILON]);
    let read = |arithmetic| {
        let (sampler, execution) =
            (Sampler::pixel(Linear), reference().with_arithmetic(arithmetic));
        sample::sample::<f32>(&texture, sampler, Lookup::default(), Point::d2(1.25, 0.5), execution)
            .unwrap()[0]
    };
    assert_eq!(
        [Arithmetic::SPEC, Arithmetic::NVIDIA].map(read),
        [f32::EPSILON, 0.75 * f32::EPSILON]
    );
}

#[test]
fn gather_goes_counter_clockwise_from_the_lower_left() {
    let values: Vec<i16> = (0..8).map(|i| -i).collect();
    let texture = Texture::new(Layout::d2(2, 2).with_channels(2), Texels::I16(&values)).unwrap();
    let sampler = Sampler::pixel(Nearest).with_address(ClampToZero);
    for execution in every_backend() {
        let read = |texture, component, offset| {
            gather::<i32>(texture, sampler, component, offset, Point::d2(1.0, 1.0), execution)
        };
        assert_eq!(read(&texture, 1, [0, 0]).unwrap(), [-5, -7, -3, -1]);
        assert_eq!(read(&texture, 1, [1, 0]).unwrap(), [-7, 0, 0, -3]);
        assert_eq!(read(&texture, 3, [0, 0]).unwrap(), [1; 4]);
        assert!(read(&texture, 4, [0, 0]).is_err());
        let volume = Texture::new(Layout::d3(2, 1, 1), Texels::I16(&values)).unwrap();
        assert!(read(&volume, 0, [0, 0]).is_err());
    }
}

#[test]
fn results_narrow_and_the_null_texture_is_zero() {
    let (sampler, point) = (Sampler::default(), Point::d1(0.0));
    let integers = Texture::new(Layout::d1(1), Texels::U32(&[0x1ff, 0x1_8000, 3, 4])).unwrap();
    assert_eq!(at::<i8>(&integers, sampler, point), [-1, 0, 3, 4]);
    assert_eq!(at::<u16>(&integers, sampler, point), [0x1ff, 0x8000, 3, 4]);
    let floats = Texture::new(Layout::d1(1), Texels::F32(&[2049.0, 2051.0, 1e9, 6e-8])).unwrap();
    assert_eq!(at(&floats, sampler, point).map(f16::to_bits), [0x6800, 0x6802, 0x7c00, 1]);
    assert!(lookup::<f32>(&integers, sampler, Lookup::default(), point).is_err());
    assert!(lookup::<u8>(&floats, sampler, Lookup::default(), point).is_err());
    assert_eq!(at::<f32>(&Texture::null(), sampler, point), [0.0; 4]);
    assert_eq!(at::<i16>(&Texture::null(), sampler, point), [0; 4]);
}

#[test]
fn impossible_textures_are_errors() {
    let kind = |layout: Layout| Texture::new(layout, Texels::U8(&[0; 4])).unwrap_err().kind();
    let one = Layout::d2(1, 1);
    for layout in [
        Layout::d2(0, 1),
        Layout::d2_array(1, 1, 0),
        Layout::d1(2),
        one.with_levels(2),
        one.with_levels(0),
        one.with_channels(5),
    ] {
        assert_eq!(kind(layout), ErrorKind::InvalidArgument, "{layout:?}");
    }
    for layout in [Layout::d1(u32::MAX), Layout::d3(1 << 20, 1 << 20, 1 << 20).with_levels(21)] {
        assert_eq!(kind(layout), ErrorKind::Limit, "{layout:?}");
    }
    let mismatch = sample_batch::<f32>(
        &Texture::null(),
        Sampler::default(),
        Lookup::default(),
        &[],
        &mut [[0.0; 4]],
        reference(),
    );
    assert!(mismatch.is_err());
}
