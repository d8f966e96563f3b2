//! Inputs and outputs for single kernels, from the case builders that the tests use.

use half::f16;

use super::vector::Vector;
use crate::base::rng::Rng;
use crate::cases::block::Recipe;
use crate::cases::present::Source;
use crate::cases::sample::{Sampling, samplings};
use crate::cases::{self, values};
use crate::detile::Tables;
use crate::idwt::Shift;
use crate::oracle::dispatch::{Launch, Word};
use crate::sample::{Dialect, Filter, Lookup, Texels, Texture};
use crate::{
    Execution, Plane, PlaneMut, Result, convert, dequant, detile, idwt, mct, present, sample,
};

/// The members of the detile kernel's parameter block.
const PUSH_CONSTANTS: [&str; 11] = [
    "width",
    "height",
    "block_width",
    "block_height",
    "block_elements",
    "blocks_per_row",
    "x_mask",
    "y_mask",
    "slice_elements",
    "equation",
    "words_per_element",
];

const ADDENDS: [&str; 3] = ["addend0", "addend1", "addend2"];

pub(super) fn all(execution: Execution) -> Result<Vec<Vector>> {
    let families = [bands, levels, surfaces, colours, deinterleaves, conversions, draws, lookups];
    Ok(families.iter().map(|family| family(execution)).collect::<Result<Vec<_>>>()?.concat())
}

fn bands(execution: Execution) -> Result<Vec<Vector>> {
    // From code 200 on, PyroWave's own shader is undefined.
    let every_count = Recipe { quant_codes: 0..=199, ..Recipe::ANYTHING };
    let cases = [
        ("ordinary", "Ordinary blocks, some absent and some overhanging.", Recipe::ORDINARY),
        ("every-plane-count", "Every bit of up to 18 planes, at any quantiser.", every_count),
    ];
    let (width, height) = (100, 70);
    let vector = |(name, proves, recipe): (&str, &str, Recipe)| {
        let (offsets, payload) = recipe.band(4 * 3, &mut Rng::new(0xde9));
        let (mut floats, mut halves) =
            (vec![0f32; width * height], vec![f16::ZERO; width * height]);
        dequant::band(
            &offsets,
            &payload,
            PlaneMut::packed(&mut floats, width, height)?,
            execution,
        )?;
        dequant::band(
            &offsets,
            &payload,
            PlaneMut::packed(&mut halves, width, height)?,
            execution,
        )?;
        Ok(Vector::new("dequant::band", name, proves)
            .input("offsets", &[3, 4], &offsets)
            .input("payload", &[payload.len()], &payload)
            .parameter_block(&Launch::dequant((width, height), 0, 0).parameters)
            .optional_by(&floats)
            .output("band", &[height, width], &floats)
            .output("band", &[height, width], &halves))
    };
    cases.into_iter().map(vector).collect()
}

fn levels(execution: Execution) -> Result<Vec<Vector>> {
    let cases = [
        ("smallest", "Both mirrors inside one tile.", (4, 4), 0.5, Shift::None),
        ("partial-tiles", "Seams, and a last tile of 2 samples.", (33, 17), 0.5, Shift::None),
        ("shifted", "The +0.5 comes after the last rounding to f16.", (20, 20), 0.5, Shift::Dc),
        ("subnormals", "Subnormal halves survive both passes.", (20, 20), 4e-5, Shift::None),
        ("overflow", "Each pass may overflow to infinity.", (20, 20), 5e4, Shift::None),
    ];
    let mut vectors = Vec::new();
    for (name, proves, (width, height), size, shift) in cases {
        let len = width * height;
        let samples = values::uniform(4 * len, -size..size, &mut Rng::new(0x1d7));
        let band = |kind: usize| Plane::packed(&samples[kind * len..], width, height);
        let mut output = vec![0.0; 4 * len];
        let plane = PlaneMut::packed(&mut output, 2 * width, 2 * height)?;
        idwt::level([band(0)?, band(1)?, band(2)?, band(3)?], shift, plane, execution)?;
        let vector =
            Vector::new("idwt::level", name, proves).choice("shift", &format!("{shift:?}"));
        let vector = vector
            .input("bands", &[4, height, width], &samples)
            .parameter_block(&Launch::idwt((width, height)).parameters)
            .optional_by(samples.iter().chain(&output));
        vectors.push(vector.output("output", &[2 * height, 2 * width], &output));
    }
    Ok(vectors)
}

fn surfaces(execution: Execution) -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for case in cases::detile::surfaces()? {
        let (parameters, tables) = (case.dispatch.parameters, case.tables());
        let shape =
            [case.layers, parameters.height, parameters.width, parameters.bytes_per_element]
                .map(|count| count as usize);
        let mut linear = vec![0; shape.iter().product()];
        detile::detile(&case.bytes, tables, &parameters, case.layers, &mut linear, execution)?;
        let proves = format!(
            "Addresses in {}. Each tiled word holds its index, so a wrong one shows what was read.",
            case.name
        );
        let vector = Vector::new("detile::detile", &case.name, proves)
            .integer("layers", case.layers.into())
            .struct_input("push-constants", PUSH_CONSTANTS, parameters.push_constants(tables)?)
            .input("tiled", &[case.bytes.len()], &case.bytes)
            .output("linear", &shape, &linear);
        vectors.push(match tables {
            Tables::Xor { x_terms, y_terms } => vector
                .input("x-terms", &[x_terms.len()], x_terms)
                .input("y-terms", &[y_terms.len()], y_terms),
            Tables::Block(table) => vector.input("block-table", &[table.len()], table),
        });
    }
    Ok(vectors)
}

fn colours(execution: Execution) -> Result<Vec<Vector>> {
    type Transform = fn([&mut [f32]; 3], [f32; 3], Execution) -> Result<()>;
    let transforms: [(&str, Transform); 4] = [
        ("mct::forward_rct", |planes, _, execution| mct::forward_rct(planes, execution)),
        ("mct::forward_ict", |planes, _, execution| mct::forward_ict(planes, execution)),
        ("mct::inverse_rct", mct::inverse_rct),
        ("mct::inverse_ict", mct::inverse_ict),
    ];
    let mut vectors = Vec::new();
    for (kernel, transform) in transforms {
        for case in cases::mct::planes() {
            let (shape, mut planes) = ([3, case.planes[0].len()], case.planes.clone());
            transform(planes.each_mut().map(Vec::as_mut_slice), case.addends, execution)?;
            let proves = format!("The order and rounding of each operation, on {}.", case.name);
            let mut vector = Vector::new(kernel, &case.name, proves).input(
                "planes",
                &shape,
                &case.planes.concat(),
            );
            let mut block = vec![("length", Word::Unsigned(shape[1] as u32))];
            if kernel.contains("inverse") {
                vector = vector.struct_input("addends", ADDENDS, case.addends);
                block.push(("transform", Word::Unsigned((kernel == "mct::inverse_ict").into())));
                block.extend(ADDENDS.into_iter().zip(case.addends.map(Word::Float)));
            } else {
                block.extend(
                    ["reserved0", "reserved1", "reserved2"].map(|name| (name, Word::Unsigned(0))),
                );
            }
            let vector = vector.parameter_block(&block);
            vectors.push(vector.output("expected", &shape, &planes.concat()));
        }
    }
    Ok(vectors)
}

fn deinterleaves(execution: Execution) -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for case in cases::mct::rgb8() {
        let ((columns, rows), (width, height)) = (case.source_size, case.size);
        let mut planes = [(); 3].map(|()| vec![0.0; width * height]);
        let [a, b, c] = planes.each_mut().map(|plane| PlaneMut::packed(plane, width, height));
        let source = Plane::new(&case.bytes, 3 * columns, rows, case.stride)?;
        mct::deinterleave_rct_rgb8(source, case.offset, [a?, b?, c?], execution)?;
        let proves = format!("Strides, the offset and the source's bounds: {}.", case.name);
        let block = [
            ("source_width", columns),
            ("source_height", rows),
            ("source_stride", case.stride),
            ("width", width),
            ("height", height),
            ("components", 3),
            ("bytes_per_sample", 1),
            ("sample_offset", case.offset as usize),
            ("signed_samples", 0),
        ];
        let vector = Vector::new("mct::deinterleave_rct_rgb8", &case.name, proves)
            .integer("source_width", columns as i64)
            .integer("sample_offset", case.offset.into())
            .input("source", &[rows, case.stride], &case.bytes)
            .parameter_block(&block.map(|(name, value)| (name, Word::Unsigned(value as u32))));
        vectors.push(vector.output("planes", &[3, height, width], &planes.concat()));
    }
    Ok(vectors)
}

fn conversions(execution: Execution) -> Result<Vec<Vector>> {
    let input = cases::convert::floats();
    let mut output = vec![0; input.len()];
    convert::saturate_u32(&input, &mut output, execution)?;
    let proves = "Truncation, both ends of the range, infinities and NaN.";
    let vector = Vector::new("convert::saturate_u32", "hard-values", proves);
    Ok(vec![vector.input("input", &[input.len()], &input).output(
        "output",
        &[input.len()],
        &output,
    )])
}

fn draws(execution: Execution) -> Result<Vec<Vector>> {
    /// Adds the target that `draw` fills.
    fn drawn(
        vector: Vector,
        (width, height): (usize, usize),
        draw: impl FnOnce(PlaneMut<'_, [f32; 4]>) -> Result<()>,
    ) -> Result<Vector> {
        let mut target = vec![[0.0; 4]; width * height];
        draw(PlaneMut::packed(&mut target, width, height)?)?;
        Ok(vector.output("target", &[height, width, 4], target.as_flattened()))
    }
    let reading = |vector: Vector, Source { size, pixels, .. }: &Source<[f32; 4]>| {
        vector.input("source", &[size.1, size.0, 4], pixels.as_flattened())
    };
    let mut vectors = Vec::new();
    for (name, proves, source, size) in [
        ("same-size", "Hard values pass through the scale.", Source::hard((45, 19)), (45, 19)),
        (
            "enlarged",
            "The texels that a larger target reads.",
            Source::colours((45, 19)),
            (101, 64),
        ),
        (
            "reduced",
            "The texels that a smaller target reads.",
            Source::colours((101, 64)),
            (45, 19),
        ),
    ] {
        let vector = reading(Vector::new("present::copy", name, proves), &source);
        let plane = Plane::packed(&source.pixels, source.size.0, source.size.1)?;
        let copy = |target: PlaneMut<'_, _>| present::copy(plane, 2.5, target, execution);
        vectors.push(drawn(vector.struct_input("scale", ["scale"], [2.5f32]), size, copy)?);
    }

    let source = Source::pq_codes();
    let proves = "Every 10-bit code. A GPU's pow is not exact, so it may differ within the bounds \
                  of present::pq_to_scrgb_interval.";
    let vector = reading(Vector::new("present::pq_to_scrgb", source.name, proves), &source);
    let plane = Plane::packed(&source.pixels, source.size.0, source.size.1)?;
    vectors.push(drawn(vector, source.size, |to| present::pq_to_scrgb(plane, to, execution))?);

    let colour = [-0.0, f32::NAN, 0.1, f32::INFINITY];
    let vector = Vector::new("present::solid", "hard-values", "A colour is written unchanged.");
    let vector = vector.struct_input("colour", ["red", "green", "blue", "alpha"], colour);
    vectors.push(drawn(vector, (33, 9), |target| present::solid(colour, target, execution))?);

    let proves = "The full-screen triangle's attribute at each pixel's centre.";
    let vector = Vector::new("present::attribute", "odd-size", proves);
    vectors.push(drawn(vector, (211, 37), |target| present::attribute(target, execution))?);
    Ok(vectors)
}

fn lookups(execution: Execution) -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for filter in [Filter::Nearest, Filter::Linear] {
        let cases = samplings(filter).into_iter();
        for (index, case) in cases.filter(|c| c.sampler.dialect == Dialect::default()).enumerate() {
            let Sampling { sampler, offset: offset @ [x, y, _], ref points, .. } = case;
            let texture = &Texture::new(case.layout(), Texels::F32(&case.texels))?;
            let (shape, mut results) = ([points.len(), 4], vec![[0f32; 4]; points.len()]);
            let lookup = Lookup::default().with_offset(offset);
            sample::sample_batch(texture, sampler, lookup, points, &mut results, execution)?;
            let vector = lookup_inputs("sample::sample", &case, filter);
            vectors.push(vector.output("samples", &shape, results.as_flattened()));
            if (case.dimensions, filter) == (2, Filter::Nearest) {
                let channel = index % 4;
                let into = &mut results;
                sample::gather_batch(texture, sampler, channel, [x, y], points, into, execution)?;
                let vector = lookup_inputs("sample::gather", &case, filter);
                let vector = vector.integer("component", channel as i64);
                vectors.push(vector.output("samples", &shape, results.as_flattened()));
            }
        }
    }
    Ok(vectors)
}

fn lookup_inputs(kernel: &'static str, case: &Sampling, filter: Filter) -> Vector {
    let Sampling { dimensions, sampler, points, .. } = case;
    let name =
        format!("{filter:?} {dimensions}d {:?} {:?}", sampler.coordinates, sampler.address[0]);
    let proves = "Addressing on, between and far outside the texels, with an offset.";
    let mut vector = Vector::new(kernel, &name, proves)
        .integer("dimensions", *dimensions as i64)
        .choice("filter", &format!("{filter:?}"))
        .choice("coordinates", &format!("{:?}", sampler.coordinates))
        .choice("border", &format!("{:?}", sampler.border));
    let axes = [("address_x", "offset_x"), ("address_y", "offset_y"), ("address_z", "offset_z")];
    for (axis, (address, offset)) in axes.into_iter().enumerate().take(*dimensions) {
        vector = vector.choice(address, &format!("{:?}", sampler.address[axis]));
        vector = vector.integer(offset, case.offset[axis].into());
    }
    let [width, height, depth] = case.size.map(|side| side as usize);
    let positions: Vec<_> = points.iter().flat_map(|point| point.position).collect();
    let layers: Vec<_> = points.iter().map(|point| point.layer).collect();
    vector
        .input("texels", &[depth, height, width, 4], &case.texels)
        .input("positions", &[points.len(), 3], &positions)
        .input("layers", &[points.len()], &layers)
}
