//! `bitmirror.detile`.

use bitmirror::detile::{self as kernel, Mode, Parameters, Position, SurfaceOptions, Tables};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Rows};
use crate::error::{OrRaise, invalid};
use crate::keywords::{Dict, Keywords};
use crate::record::record;
use crate::runner::Runner;

/// A surface, array or volume of an AMD GFX10 GPU, laid out as addrlib does it.
///
/// `mode` is a number or a name such as "64KB_R_X". Tiled and linear data may be bytes or an array
/// of any dtype: only their bytes count.
#[pyclass(frozen, module = "bitmirror.detile")]
struct Surface {
    surface: kernel::Surface,
    bytes_per_element: usize,
}

#[pymethods]
impl Surface {
    #[new]
    #[pyo3(signature = (mode, bytes_per_element, width, height, **options))]
    fn new(
        mode: &Object<'_>,
        bytes_per_element: u32,
        width: u32,
        height: u32,
        options: Option<&Dict<'_>>,
    ) -> PyResult<Self> {
        let options = Keywords::parse(options, |keywords| {
            let mut options = SurfaceOptions::default();
            options.config = keywords.named("config")?.unwrap_or_default();
            options.depth = keywords.take("depth")?;
            options.pitch = keywords.take("pitch")?;
            keywords.set("layers", &mut options.layers)?;
            keywords.set("first_layer", &mut options.first_layer)?;
            keywords.set("levels", &mut options.levels)?;
            keywords.set("pipe_bank_xor", &mut options.pipe_bank_xor)?;
            keywords.set("pixels_per_element", &mut options.pixels_per_element)?;
            Ok(options)
        })?;
        let mode: Mode = mode.to_string().parse().or_raise()?;
        let surface = kernel::Surface::new(mode, bytes_per_element, width, height, options);
        Ok(Self { surface: surface.or_raise()?, bytes_per_element: bytes_per_element as usize })
    }

    /// The size of the tiled data: every level of every layer, with its padding.
    #[getter]
    fn tiled_bytes(&self) -> usize {
        self.surface.tiled_bytes()
    }

    /// The size of one tiled layer with all its levels, or of one slab of a volume.
    #[getter]
    fn slice_bytes(&self) -> usize {
        self.surface.slice_bytes()
    }

    /// The columns and rows of elements that a block covers.
    #[getter]
    fn block_size(&self) -> (u32, u32) {
        self.surface.block_size()
    }

    /// The slices that a block covers.
    #[getter]
    fn block_depth(&self) -> u32 {
        self.surface.block_depth()
    }

    /// The size and place of a mip level.
    fn level<'py>(&self, py: Python<'py>, level: u32) -> PyResult<Object<'py>> {
        let level = self.surface.level(level).or_raise()?;
        record!(py, "Level", from level:
            width, height, depth, linear_bytes, offset, blocks_per_row, tail)
    }

    /// The byte of the tiled data at which an element starts.
    #[pyo3(signature = (x, y, *, layer = 0, level = 0))]
    fn address(&self, x: u32, y: u32, layer: u32, level: u32) -> PyResult<usize> {
        self.surface.address(Position { level, layer, x, y }).or_raise()
    }

    /// The kernel's parameters and tables for one level of one layer.
    #[pyo3(signature = (*, layer = 0, level = 0))]
    fn dispatch<'py>(&self, py: Python<'py>, layer: u32, level: u32) -> PyResult<Object<'py>> {
        let kernel::Dispatch { offset, parameters, x_terms, y_terms, .. } =
            self.surface.dispatch(level, layer).or_raise()?;
        let parameters = record!(py, "Parameters", from parameters:
            width, height, block_width, block_height, block_elements, blocks_per_row,
            x_mask, y_mask, slice_elements, bytes_per_element)?;
        let tables = (PyArray1::from_vec(py, x_terms), PyArray1::from_vec(py, y_terms));
        record!(py, "Dispatch", offset: offset, parameters: parameters, tables: tables)
    }

    /// Copies out one level, as uint8 of shape (layers, height, width, bytes_per_element).
    #[pyo3(signature = (tiled, level = 0, *, out = None, **execution))]
    fn detile<'py>(
        &self,
        tiled: &Object<'py>,
        level: u32,
        out: Option<&Object<'py>>,
        execution: Option<&Dict<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, runner) = (tiled.py(), Runner::parse(execution)?);
        let input = self.tiled("tiled", tiled)?.read(Rows::One)?;
        let out = match out {
            Some(out) => self.linear("out", out, level)?,
            None => Array::empty(py, "uint8", &self.linear_shape(level)?)?,
        };
        let mut output = out.write(Rows::One)?;
        let (tiled, linear) = (input.slice(), output.slice());
        runner.run(py, |execution| self.surface.detile(tiled, level, linear, execution))?;
        output.finish()
    }

    /// The inverse of detile. The other levels and the padding keep the bytes of `out`, or are zero.
    #[pyo3(signature = (linear, level = 0, *, out = None, **execution))]
    fn tile<'py>(
        &self,
        linear: &Object<'py>,
        level: u32,
        out: Option<&Object<'py>>,
        execution: Option<&Dict<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, runner) = (linear.py(), Runner::parse(execution)?);
        let input = self.linear("linear", linear, level)?.read(Rows::One)?;
        let out = match out {
            Some(out) => out.clone(),
            None => py.import("numpy")?.call_method1("zeros", (self.tiled_bytes(), "uint8"))?,
        };
        let mut output = self.tiled("out", &out)?.write(Rows::One)?;
        let (linear, tiled) = (input.slice(), output.slice());
        runner.run(py, |execution| self.surface.tile(linear, level, tiled, execution))?;
        output.finish()
    }

    /// Fills `out`, whose first axis counts rows, with the rectangle that starts at (`x`, `y`).
    #[pyo3(signature = (tiled, x, y, out, *, layer = 0, level = 0, **execution))]
    #[expect(clippy::too_many_arguments)]
    fn detile_rectangle<'py>(
        &self,
        tiled: &Object<'py>,
        x: u32,
        y: u32,
        out: &Object<'py>,
        layer: u32,
        level: u32,
        execution: Option<&Dict<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, runner) = (tiled.py(), Runner::parse(execution)?);
        let input = self.tiled("tiled", tiled)?.read(Rows::One)?;
        let mut output = rectangle("out", out)?.write(Rows::FirstAxis)?;
        let (tiled, linear, at) = (input.slice(), output.plane(), Position { level, layer, x, y });
        runner.run(py, |execution| self.surface.detile_rectangle(tiled, at, linear, execution))?;
        output.finish()
    }

    /// The inverse of detile_rectangle. All else in `out` keeps its bytes.
    #[pyo3(signature = (linear, x, y, out, *, layer = 0, level = 0, **execution))]
    #[expect(clippy::too_many_arguments)]
    fn tile_rectangle<'py>(
        &self,
        linear: &Object<'py>,
        x: u32,
        y: u32,
        out: &Object<'py>,
        layer: u32,
        level: u32,
        execution: Option<&Dict<'py>>,
    ) -> PyResult<Object<'py>> {
        let (py, runner) = (linear.py(), Runner::parse(execution)?);
        let input = rectangle("linear", linear)?.read(Rows::FirstAxis)?;
        let mut output = self.tiled("out", out)?.write(Rows::One)?;
        let (linear, tiled, at) = (input.plane(), output.slice(), Position { level, layer, x, y });
        runner.run(py, |execution| self.surface.tile_rectangle(linear, at, tiled, execution))?;
        output.finish()
    }
}

impl Surface {
    fn linear_shape(&self, level: u32) -> PyResult<[usize; 4]> {
        let level = self.surface.level(level).or_raise()?;
        let (height, width) = (level.height as usize, level.width as usize);
        let layers = level.linear_bytes / (height * width * self.bytes_per_element);
        Ok([layers, height, width, self.bytes_per_element])
    }

    /// The library would take a longer array too, but then its rows would be of another length.
    fn linear<'py>(&self, name: &str, object: &Object<'py>, level: u32) -> PyResult<Array<'py>> {
        let (array, shape) = (Array::of_bytes(name, object)?, self.linear_shape(level)?);
        let (found, needed) = (array.bytes(), shape.iter().product::<usize>());
        if found != needed {
            let [layers, height, width, element] = shape;
            return Err(invalid(format!(
                "{name} has {found} bytes, but {layers}x{height}x{width} elements of {element} \
                 are {needed}"
            )));
        }
        Ok(array)
    }

    /// Checked before the result is allocated, which a mistaken size could make huge.
    fn tiled<'py>(&self, name: &str, object: &Object<'py>) -> PyResult<Array<'py>> {
        let array = Array::of_bytes(name, object)?;
        let (found, needed) = (array.bytes(), self.tiled_bytes());
        if found < needed {
            return Err(invalid(format!("{name} has {found} bytes, but needs {needed}")));
        }
        Ok(array)
    }
}

fn rectangle<'py>(name: &str, object: &Object<'py>) -> PyResult<Array<'py>> {
    let array = Array::of_bytes(name, object)?;
    let axes = array.shape().len().clamp(2, 3);
    array.shaped(&[ANY; 3][..axes])
}

/// The GPU kernel: copies `layers` layers out of `tiled`, as uint8 of shape (layers, height, width,
/// bytes_per_element). `tables` is a tuple of x terms and y terms, or one table for the block.
#[pyfunction]
#[pyo3(signature = (tiled, tables, parameters, layers = 1, *, out = None, **execution))]
fn detile<'py>(
    tiled: &Object<'py>,
    tables: &Object<'py>,
    parameters: &Object<'py>,
    layers: u32,
    out: Option<&Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (tiled.py(), Runner::parse(execution)?);
    let field = |name: &str| parameters.getattr(name)?.extract::<u32>();
    let parameters = Parameters {
        width: field("width")?,
        height: field("height")?,
        block_width: field("block_width")?,
        block_height: field("block_height")?,
        block_elements: field("block_elements")?,
        blocks_per_row: field("blocks_per_row")?,
        x_mask: field("x_mask")?,
        y_mask: field("y_mask")?,
        slice_elements: field("slice_elements")?,
        bytes_per_element: field("bytes_per_element")?,
    };
    let arrays = match Array::new("tables", tables) {
        Ok(table) => vec![table],
        Err(_) => Array::each("tables", tables, 2)?,
    };
    let read = |array: Array<'py>| array.of(&["uint32"])?.read(Rows::One);
    let terms = arrays.into_iter().map(read).collect::<PyResult<Vec<_>>>()?;
    let tables = match terms.get(1) {
        Some(y_terms) => Tables::Xor { x_terms: terms[0].slice(), y_terms: y_terms.slice() },
        None => Tables::Block(terms[0].slice()),
    };
    let input = Array::of_bytes("tiled", tiled)?.read(Rows::One)?;
    let tiled = input.slice();
    parameters.check(tables, layers, tiled.len(), usize::MAX).or_raise()?;
    let shape = [layers, parameters.height, parameters.width, parameters.bytes_per_element];
    let out = Array::out(py, out, "uint8", &shape.map(|side| side as usize))?;
    let mut output = out.write(Rows::One)?;
    let linear = output.slice();
    runner.run(py, |execution| {
        kernel::detile(tiled, tables, &parameters, layers, linear, execution)
    })?;
    output.finish()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let records = module.py().import("bitmirror._records")?;
    for name in ["Dispatch", "Level", "Parameters"] {
        module.add(name, records.getattr(name)?)?;
    }
    module.add_class::<Surface>()?;
    module.add_function(wrap_pyfunction!(detile, module)?)
}
