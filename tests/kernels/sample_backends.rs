//! The fast sampler against the reference, over every format, shape and sampler state.

use bitmirror::sample::AddressMode::*;
use bitmirror::sample::*;
use bitmirror::{Execution, Result};
use bytemuck::cast_slice;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{bits, common, fast_backends, hard_float, noise, reference, threaded};

fn layout() -> impl Strategy<Value = Layout> {
    let shape = ([1..8u32, 1..6u32, 1..4u32], 0..7, 0..3u32, select(&[1, 2, 3, 4, 4, 4]));
    shape.prop_map(|([w, h, d], kind, levels, channels)| {
        let layout = match kind {
            0 => Layout::d1(w),
            1 => Layout::d1_array(w, d),
            2 => Layout::d3(w, h, d),
            3 | 4 => Layout::d2_array(w, h, d),
            _ => Layout::d2(w, h),
        };
        layout.with_channels(channels).with_levels(1 + levels.min(w.ilog2()))
    })
}

prop_compose! {
    fn sampler()(
        pixel: bool,
        filters in vec(select(&[Filter::Nearest, Filter::Linear, Filter::Linear]), 2),
        mip_filter in select(&[MipFilter::None, MipFilter::Nearest, MipFilter::Linear]),
        address in vec(select(&[ClampToZero, ClampToEdge, Repeat, MirroredRepeat, ClampToBorder]), 3),
        border in select(&[BorderColour::TransparentBlack, BorderColour::OpaqueBlack, BorderColour::OpaqueWhite]),
        dialect in select(&[Dialect::Metal, Dialect::Metal2Vulkan]),
    ) -> Sampler {
        let mut sampler = if pixel { Sampler::pixel } else { Sampler::normalised }(filters[0]);
        (sampler.min_filter, sampler.mip_filter) = (filters[1], mip_filter);
        (sampler.address, sampler.border) = (address.try_into().unwrap(), border);
        sampler.with_dialect(dialect)
    }
}

prop_compose! {
    fn lookup()(
        level in prop_oneof![3 => Just(0.0), 3 => 0f32..2.5, 1 => hard_float()],
        offset in vec(prop_oneof![9 => Just(0), 9 => -8..8, 1 => any::<i32>(), 1 => Just(i32::MAX)], 3),
        dynamic_offset: bool,
    ) -> Lookup {
        let mut lookup = Lookup::default().with_level(level).with_offset(offset.try_into().unwrap());
        lookup.dynamic_offset = dynamic_offset;
        lookup
    }
}

fn point() -> impl Strategy<Value = Point> {
    let x = || prop_oneof![hard_float(), 0f32..1.0, -1f32..8.0];
    let layer = prop_oneof![3 => 0..4u32, 1 => any::<u32>()];
    (x(), x(), x(), layer).prop_map(|(x, y, z, layer)| Point::d3(x, y, z).in_layer(layer))
}

/// The bits of a sample and of a gather at each point, or `None` for an error.
fn run<R: Component>(
    texture: &Texture<'_>,
    (sampler, lookup, component): (Sampler, Lookup, usize),
    points: &[Point],
    execution: Execution,
) -> [Option<Vec<R>>; 2] {
    let outcome = |call: &dyn Fn(&mut [[R; 4]]) -> Result<()>| {
        let mut results = vec![[R::zeroed(); 4]; points.len()];
        call(&mut results).ok().map(|()| results.into_flattened())
    };
    let offset = [lookup.offset[0], lookup.offset[1]];
    [
        outcome(&|out| sample_batch(texture, sampler, lookup, points, out, execution)),
        outcome(&|out| gather_batch(texture, sampler, component, offset, points, out, execution)),
    ]
}

proptest! {
    #![proptest_config(common::seeded(600))]

    #[test]
    fn fast_sampling_equals_the_reference(
        layout in layout(),
        call in (sampler(), lookup(), 0..4usize),
        palette in vec(prop_oneof![1 => hard_float(), 4 => -2f32..2.0], 61),
        points in prop_oneof![9 => vec(point(), 0..26), 1 => vec(point(), 60..140)],
    ) {
        let count = layout.values()?;
        let words: Vec<f32> = palette.iter().copied().cycle().take(count).collect();
        for texels in [
            Texels::F32(&words),
            Texels::F16(&cast_slice(&words)[..count]),
            Texels::Unorm8(&cast_slice(&words)[..count]),
            Texels::Unorm16(&cast_slice(&words)[..count]),
        ] {
            let texture = Texture::new(layout, texels)?;
            let run = |execution| run(&texture, call, &points, execution).map(|r| r.map(|r| bits(&r)));
            for execution in fast_backends() {
                prop_assert_eq!(run(execution), run(reference()), "{:?} of {:?}", execution, texels);
            }
        }
        for texels in [
            Texels::U8(&cast_slice(&words)[..count]),
            Texels::U16(&cast_slice(&words)[..count]),
            Texels::U32(cast_slice(&words)),
            Texels::I8(&cast_slice(&words)[..count]),
            Texels::I16(&cast_slice(&words)[..count]),
            Texels::I32(cast_slice(&words)),
        ] {
            let texture = Texture::new(layout, texels)?;
            let run = |execution| run::<u32>(&texture, call, &points, execution);
            for execution in fast_backends() {
                prop_assert_eq!(run(execution), run(reference()), "{:?} of {:?}", execution, texels);
            }
        }
    }
}

#[test]
fn repeating_is_exact_far_from_long_textures() {
    let indices: Vec<u32> = (0..1 << 20).collect();
    for width in [3, 4097, (1 << 20) - 1, 1 << 20] {
        let texels = Texels::U32(&indices[..width as usize]);
        let texture = Texture::new(Layout::d2(width, 1).with_channels(1), texels).unwrap();
        let last = (1 << 23) / width * width;
        let near = [last, last - width, 1 << 23].into_iter().flat_map(|x| x - 12..x + 12);
        let points: Vec<_> = near.flat_map(|x| [x as f32, -(x as f32)]).map(Point::d1).collect();
        for mode in [Repeat, MirroredRepeat] {
            let sampler = Sampler::pixel(Filter::Nearest).with_address(mode);
            let call = (sampler, Lookup::default().with_offset([7, 0, 0]), 0);
            let run =
                |execution| run::<u32>(&texture, call, &points, execution).map(Option::unwrap);
            fast_backends().for_each(|execution| assert_eq!(run(execution), run(reference())));
        }
    }
}

#[test]
fn threads_change_nothing() {
    let values = noise(40_002);
    let texture = Texture::new(Layout::d2(100, 100), Texels::F32(&values[..40_000])).unwrap();
    let points: Vec<_> = values.chunks(2).map(|xy| Point::d2(xy[0], xy[1])).collect();
    let call = (Sampler::normalised(Filter::Linear), Lookup::default(), 2);
    let run = |execution| run::<f32>(&texture, call, &points, execution).map(Option::unwrap);
    assert!(threaded(run) == run(reference()));
}
