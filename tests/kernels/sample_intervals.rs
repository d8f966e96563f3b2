//! The interval of a hardware sample, against what a Vulkan driver really returned.

use std::ops::RangeInclusive;

use bitmirror::f16;
use bitmirror::sample::{self, *};
use bytemuck::{Pod, pod_read_unaligned};

use crate::{common, reference};

/// One sample of `tests/data/sampling/lavapipe.bin`, with all that it was made from.
struct Recorded<'a> {
    texture: Texture<'a>,
    sampler: Sampler,
    lookup: Lookup,
    point: Point,
    result: [f32; 4],
}

impl Recorded<'_> {
    fn allowed(&self) -> [RangeInclusive<f32>; 4] {
        let Self { texture, sampler, lookup, point, .. } = *self;
        sample_interval(&texture, sampler, lookup, point, Default::default()).unwrap().unwrap()
    }

    fn allows(&self, colour: [f32; 4]) -> bool {
        self.allowed().iter().zip(colour).all(|(range, value)| range.contains(&value))
    }

    fn exact_at(&self, point: Point) -> [f32; 4] {
        sample::sample(&self.texture, self.sampler, self.lookup, point, reference()).unwrap()
    }
}

fn take<T: Pod>(bytes: &mut &[u8], count: usize) -> Vec<T> {
    let taken = bytes.split_off(..count * size_of::<T>()).unwrap();
    taken.chunks(size_of::<T>()).map(pod_read_unaligned).collect()
}

fn for_each_recorded(mut visit: impl FnMut(Recorded)) {
    let file = std::fs::read(common::data("sampling/lavapipe.bin")).unwrap();
    let bytes = &mut &file[..];
    while !bytes.is_empty() {
        let [format, mode, filter, width, height, depth, levels, count] =
            take::<[u32; 8]>(bytes, 1)[0];
        let layout =
            if depth > 1 { Layout::d3(width, height, depth) } else { Layout::d2(width, height) };
        let layout = layout.with_levels(levels);
        let of_format = |wanted| if format == wanted { layout.values().unwrap() } else { 0 };
        let (codes, halves) = (take::<u8>(bytes, of_format(0)), take::<f16>(bytes, of_format(1)));
        let floats = take::<f32>(bytes, of_format(2));
        let texels = [Texels::Unorm8(&codes), Texels::F16(&halves), Texels::F32(&floats)];
        let texture = Texture::new(layout, texels[format as usize]).unwrap();

        let modes = [AddressMode::ClampToEdge, AddressMode::Repeat, AddressMode::MirroredRepeat];
        let filters = [(Filter::Nearest, MipFilter::Nearest), (Filter::Linear, MipFilter::Linear)];
        let (filter, mip_filter) = filters[filter as usize];
        let mut sampler = Sampler::normalised(filter).with_address(modes[mode as usize]);
        sampler.mip_filter = mip_filter;
        let points = take::<[f32; 4]>(bytes, count as usize);
        for ([x, y, z, level], result) in points.into_iter().zip(take(bytes, count as usize)) {
            let (lookup, point) = (Lookup::default().with_level(level), Point::d3(x, y, z));
            visit(Recorded { texture, sampler, lookup, point, result });
        }
    }
}

#[test]
fn lavapipe_and_the_exact_sample_lie_within_the_interval() {
    let (mut samples, mut inexact) = (0, 0);
    for_each_recorded(|it| {
        let exact = it.exact_at(it.point);
        let Recorded { sampler, lookup, point, result, .. } = it;
        let allowed = it.allowed();
        assert!(it.allows(result), "{result:?} {allowed:?} {sampler:?} {lookup:?} {point:?}");
        assert!(it.allows(exact), "{exact:?} {allowed:?} {sampler:?} {lookup:?} {point:?}");
        samples += 1;
        inexact += usize::from(exact != result);
    });
    assert!(inexact > samples / 4, "only {inexact} of {samples} samples need an interval");
}

#[test]
fn a_coordinate_that_is_off_by_a_fraction_of_a_texel_is_usually_outside() {
    let (mut samples, mut caught) = (0, 0);
    for_each_recorded(|it| {
        if it.sampler.mag_filter == Filter::Linear && it.sampler.address[0] == AddressMode::Repeat {
            let [x, y, z] = it.point.position;
            samples += 1;
            caught += usize::from(!it.allows(it.exact_at(Point::d3(x + 0.04, y, z))));
        }
    });
    assert!(10 * caught > 8 * samples, "{caught} of {samples}");
}

#[test]
fn what_no_rule_covers_has_no_interval() {
    let layout = Layout::d1(2).with_channels(1);
    let sampler = Sampler::normalised(Filter::Linear).with_address(AddressMode::Repeat);
    let interval = |texels, x| {
        let texture = Texture::new(layout, texels).unwrap();
        sample_interval(&texture, sampler, Lookup::default(), Point::d1(x), Default::default())
    };
    for x in [f32::NAN, f32::INFINITY, 1e9] {
        assert_eq!(interval(Texels::F32(&[0.0, 1.0]), x).unwrap(), None);
    }
    assert_eq!(interval(Texels::F32(&[0.0, f32::INFINITY]), 0.5).unwrap(), None);
    assert!(interval(Texels::U8(&[0, 1]), 0.5).is_err());
}
