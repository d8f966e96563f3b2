//! `bitmirror.sample`.

use bitmirror::f16;
use bitmirror::sample::{
    self as kernel, AddressMode, BorderColour, Coordinates, Dialect, Filter, Layout, Lookup,
    MipFilter, Point, Sampler, Texels,
};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::array::{ANY, Array, Input, Object, Rows};
use crate::error::{OrRaise, invalid};
use crate::keywords::{Dict, Keywords, choose};
use crate::runner::Runner;

const DTYPES: [&str; 8] =
    ["float32", "float16", "uint32", "int32", "uint16", "int16", "uint8", "int8"];

/// A view of `texels`, in the order channels, x, y, z or layer, and level.
///
/// `size` is (width,), (width, height) or (width, height, depth). With `unorm`, uint8 and uint16
/// codes stand for 0 to 1.
#[pyclass(frozen, module = "bitmirror.sample")]
struct Texture {
    texels: Py<PyAny>,
    layout: Layout,
    unorm: bool,
}

#[pymethods]
impl Texture {
    #[new]
    #[pyo3(signature = (texels, size, *, layers = None, levels = 1, channels = 4, unorm = false))]
    fn new(
        texels: &Object<'_>,
        size: Vec<u32>,
        layers: Option<u32>,
        levels: u32,
        channels: usize,
        unorm: bool,
    ) -> PyResult<Self> {
        let layout = match (&size[..], layers) {
            (&[width], None) => Layout::d1(width),
            (&[width], Some(layers)) => Layout::d1_array(width, layers),
            (&[width, height], None) => Layout::d2(width, height),
            (&[width, height], Some(layers)) => Layout::d2_array(width, height, layers),
            (&[width, height, depth], None) => Layout::d3(width, height, depth),
            _ => return Err(invalid("size must have 1 to 3 sides, or 1 or 2 with layers")),
        };
        let layout = layout.with_levels(levels).with_channels(channels);
        let texture = Self { texels: texels.clone().unbind(), layout, unorm };
        let (dtype, input) = texture.read(texels.py())?;
        texture.view(&dtype, &input)?;
        Ok(texture)
    }
}

impl Texture {
    fn read<'py>(&self, py: Python<'py>) -> PyResult<(String, Input<'py>)> {
        let dtypes = if self.unorm { &["uint8", "uint16"][..] } else { &DTYPES };
        let array = Array::new("texels", self.texels.bind(py))?.of(dtypes)?;
        Ok((array.dtype(), array.read(Rows::One)?))
    }

    fn view<'a>(&self, dtype: &str, input: &'a Input<'_>) -> PyResult<kernel::Texture<'a>> {
        let texels = match dtype {
            "uint8" if self.unorm => Texels::Unorm8(input.slice()),
            "uint16" if self.unorm => Texels::Unorm16(input.slice()),
            "float32" => Texels::F32(input.slice()),
            "float16" => Texels::F16(input.slice()),
            "uint32" => Texels::U32(input.slice()),
            "int32" => Texels::I32(input.slice()),
            "uint16" => Texels::U16(input.slice()),
            "int16" => Texels::I16(input.slice()),
            "uint8" => Texels::U8(input.slice()),
            _ => Texels::I8(input.slice()),
        };
        kernel::Texture::new(self.layout, texels).or_raise()
    }
}

fn take_sampler(keywords: &Keywords<'_>) -> PyResult<Sampler> {
    let units = [("normalised", Coordinates::Normalised), ("pixel", Coordinates::Pixel)];
    let filters = [("nearest", Filter::Nearest), ("linear", Filter::Linear)];
    let mip_filters =
        [("none", MipFilter::None), ("nearest", MipFilter::Nearest), ("linear", MipFilter::Linear)];
    let modes = [
        ("clamp-to-zero", AddressMode::ClampToZero),
        ("clamp-to-edge", AddressMode::ClampToEdge),
        ("repeat", AddressMode::Repeat),
        ("mirrored-repeat", AddressMode::MirroredRepeat),
        ("clamp-to-border", AddressMode::ClampToBorder),
    ];
    let borders = [
        ("transparent-black", BorderColour::TransparentBlack),
        ("opaque-black", BorderColour::OpaqueBlack),
        ("opaque-white", BorderColour::OpaqueWhite),
    ];
    let dialects = [("metal", Dialect::Metal), ("metal2vulkan", Dialect::Metal2Vulkan)];

    let filter = keywords.chosen("filter", &filters)?.unwrap_or_default();
    let mut sampler = Sampler::default();
    sampler.coordinates = keywords.chosen("coordinates", &units)?.unwrap_or_default();
    sampler.mag_filter = keywords.chosen("mag_filter", &filters)?.unwrap_or(filter);
    sampler.min_filter = keywords.chosen("min_filter", &filters)?.unwrap_or(filter);
    sampler.mip_filter = keywords.chosen("mip_filter", &mip_filters)?.unwrap_or_default();
    sampler.border = keywords.chosen("border", &borders)?.unwrap_or_default();
    sampler.dialect = keywords.chosen("dialect", &dialects)?.unwrap_or_default();
    if let Some(address) = keywords.take::<Object<'_>>("address")? {
        let names: [String; 3] = match address.is_instance_of::<PyString>() {
            true => std::array::from_fn(|_| address.to_string()),
            false => address.extract()?,
        };
        for (mode, name) in sampler.address.iter_mut().zip(names) {
            *mode = choose("address", &name, &modes)?;
        }
    }
    Ok(sampler)
}

/// An array of POINT as it is, or positions of 1 to 3 coordinates as points in layer 0.
fn read_points<'py>(points: &Object<'py>) -> PyResult<Input<'py>> {
    let (array, point) = (Array::new("points", points)?, point_dtype(points.py())?);
    if points.getattr("dtype")?.eq(point)? {
        return array.shaped(&[ANY])?.read(Rows::One);
    }
    let array = array.of(&["float32"])?.shaped(&[ANY, ANY])?;
    let (count, axes) = (array.shape()[0], array.shape()[1]);
    if !(1..=3).contains(&axes) {
        return Err(invalid(format!("points have {axes} coordinates, but must have 1 to 3")));
    }
    let padded = Array::empty(points.py(), "float32", &[count, 4])?;
    let (input, mut output) = (array.read(Rows::One)?, padded.write(Rows::One)?);
    for (point, position) in output.slice().iter_mut().zip(input.slice().chunks(axes)) {
        *point = Point::default();
        point.position[..axes].copy_from_slice(position);
    }
    output.finish()?;
    padded.read(Rows::One)
}

fn point_dtype(py: Python<'_>) -> PyResult<Object<'_>> {
    py.import("bitmirror._records")?.getattr("POINT")
}

#[derive(Clone, Copy)]
enum Instruction {
    Sample(Lookup),
    Gather { component: usize, offset: [i32; 2] },
}

fn run<'py>(
    instruction: Instruction,
    texture: Option<&Texture>,
    points: &Object<'py>,
    out: Option<&Object<'py>>,
    (runner, sampler): (Runner, Sampler),
) -> PyResult<Object<'py>> {
    let py = points.py();
    let texels = texture.map(|texture| texture.read(py)).transpose()?;
    let (view, widest) = match texture.zip(texels.as_ref()) {
        None => (kernel::Texture::null(), "float32"),
        Some((texture, (dtype, input))) => {
            let integer = if dtype.starts_with("uint") { "uint32" } else { "int32" };
            let is_float = texture.unorm || dtype.starts_with("float");
            (texture.view(dtype, input)?, if is_float { "float32" } else { integer })
        }
    };
    let points = read_points(points)?;
    let points = points.slice::<Point>();
    let out = match out {
        Some(out) => Array::new("out", out)?.of(&DTYPES)?.shaped(&[points.len(), 4])?,
        None => Array::empty(py, widest, &[points.len(), 4])?,
    };
    let mut output = out.write(Rows::One)?;
    macro_rules! with_results {
        ($($dtype:tt $component:ty),*) => {
            match out.dtype().as_str() {
                $($dtype => {
                    let results = output.slice::<[$component; 4]>();
                    runner.run(py, |execution| match instruction {
                        Instruction::Sample(lookup) => {
                            kernel::sample_batch(&view, sampler, lookup, points, results, execution)
                        }
                        Instruction::Gather { component, offset } => kernel::gather_batch(
                            &view, sampler, component, offset, points, results, execution,
                        ),
                    })
                })*
            }
        };
    }
    with_results!(
        "float32" f32, "float16" f16, "uint32" u32, "int32" i32,
        "uint16" u16, "int16" i16, "uint8" u8, _ i8
    )?;
    output.finish()
}

/// Samples each of `points`, and gives four components for each. None is the null texture.
#[pyfunction]
#[pyo3(signature = (texture, points, *, out = None, **options))]
fn sample<'py>(
    texture: Option<&Texture>,
    points: &Object<'py>,
    out: Option<&Object<'py>>,
    options: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let mut lookup = Lookup::default();
    let state = Keywords::parse(options, |keywords| {
        keywords.set("level", &mut lookup.level)?;
        keywords.set("offset", &mut lookup.offset)?;
        keywords.set("dynamic_offset", &mut lookup.dynamic_offset)?;
        Ok((Runner::take(keywords)?, take_sampler(keywords)?))
    })?;
    run(Instruction::Sample(lookup), texture, points, out, state)
}

/// Reads one `component` of the four texels around each of `points`.
#[pyfunction]
#[pyo3(signature = (texture, points, component = 0, offset = [0; 2], *, out = None, **options))]
fn gather<'py>(
    texture: Option<&Texture>,
    points: &Object<'py>,
    component: usize,
    offset: [i32; 2],
    out: Option<&Object<'py>>,
    options: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let state = Keywords::parse(options, |keywords| {
        Ok((Runner::take(keywords)?, take_sampler(keywords)?))
    })?;
    run(Instruction::Gather { component, offset }, texture, points, out, state)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("POINT", point_dtype(module.py())?)?;
    module.add_class::<Texture>()?;
    module.add_function(wrap_pyfunction!(sample, module)?)?;
    module.add_function(wrap_pyfunction!(gather, module)?)
}
