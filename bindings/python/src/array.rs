//! NumPy arrays, with checks whose messages name the argument.

mod borrow;

pub use borrow::{Input, Output, Rows};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyBytes;

use crate::error::invalid;

pub type Object<'py> = Bound<'py, PyAny>;

/// In a shape, an axis that may have any length.
pub const ANY: usize = usize::MAX;

#[derive(Clone)]
pub struct Array<'py> {
    name: String,
    array: Bound<'py, PyUntypedArray>,
}

impl<'py> Array<'py> {
    pub fn new(name: impl Into<String>, object: &Object<'py>) -> PyResult<Self> {
        let name = name.into();
        match object.cast::<PyUntypedArray>() {
            Ok(array) => Ok(Self { name, array: array.clone() }),
            Err(_) => Err(PyTypeError::new_err(format!(
                "{name} must be a NumPy array, not {}",
                object.get_type().name()?
            ))),
        }
    }

    /// Takes any array, or views `bytes`, `mmap` and their like as an array of uint8.
    pub fn of_bytes(name: &str, object: &Object<'py>) -> PyResult<Self> {
        let py = object.py();
        if object.is_instance_of::<PyUntypedArray>() {
            let array = Self::new(name, object)?;
            if array.array.dtype().has_object() {
                return Err(PyTypeError::new_err(format!("{name} holds objects, not numbers")));
            }
            return Ok(array);
        }
        let viewed = py.import("numpy")?.call_method1("frombuffer", (object, "uint8"));
        let viewed =
            viewed.map_err(|error| PyTypeError::new_err(format!("{name}: {}", error.value(py))))?;
        Self::new(name, &viewed)
    }

    /// The arrays of a sequence, which may itself be an array.
    pub fn each(name: &str, sequence: &Object<'py>, count: usize) -> PyResult<Vec<Self>> {
        let found = sequence.len().map_err(|_| {
            PyTypeError::new_err(format!("{name} must be a sequence of {count} NumPy arrays"))
        })?;
        if found != count {
            return Err(invalid(format!("{name} must hold {count} arrays, not {found}")));
        }
        (0..count).map(|i| Self::new(format!("{name}[{i}]"), &sequence.get_item(i)?)).collect()
    }

    pub fn empty(py: Python<'py>, dtype: &str, shape: &[usize]) -> PyResult<Self> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        Self::new("out", &EMPTY.import(py, "numpy", "empty")?.call1((shape, dtype))?)
    }

    /// The caller's `out`, which must be like the new array that stands in for it otherwise.
    pub fn out(
        py: Python<'py>,
        out: Option<&Object<'py>>,
        dtype: &str,
        shape: &[usize],
    ) -> PyResult<Self> {
        match out {
            Some(out) => Self::new("out", out)?.of(&[dtype])?.shaped(shape),
            None => Self::empty(py, dtype, shape),
        }
    }

    pub fn of(self, dtypes: &[&str]) -> PyResult<Self> {
        if dtypes.contains(&self.dtype().as_str()) {
            return Ok(self);
        }
        let (name, found, wanted) = (&self.name, self.array.dtype(), dtypes.join(" or "));
        Err(PyTypeError::new_err(format!("{name} has dtype {found}, but must have {wanted}")))
    }

    pub fn shaped(self, shape: &[usize]) -> PyResult<Self> {
        let fits = |(&found, &wanted): (&usize, &usize)| wanted == ANY || found == wanted;
        if self.shape().len() == shape.len() && self.shape().iter().zip(shape).all(fits) {
            return Ok(self);
        }
        let (name, found, wanted) = (&self.name, shape_text(self.shape()), shape_text(shape));
        Err(invalid(format!("{name} has shape {found}, but must have {wanted}")))
    }

    /// NumPy's name for a type of numbers in the machine's byte order, and "" for any other type.
    pub fn dtype(&self) -> String {
        let dtype = self.array.dtype();
        let kind = match dtype.kind() {
            _ if dtype.is_native_byteorder() == Some(false) => return String::new(),
            b'f' => "float",
            b'i' => "int",
            b'u' => "uint",
            _ => return String::new(),
        };
        format!("{kind}{}", 8 * dtype.itemsize())
    }

    pub fn shape(&self) -> &[usize] {
        self.array.shape()
    }

    pub fn bytes(&self) -> usize {
        self.array.len() * self.array.dtype().itemsize()
    }

    /// The fewest rows that serve arrays of one shape, for a kernel that works value by value.
    pub fn common_rows<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Rows
    where
        'py: 'a,
    {
        let is_one_row = |each: &Self| each.array.is_c_contiguous() || each.shape().len() < 2;
        if arrays.into_iter().all(is_one_row) { Rows::One } else { Rows::FirstAxis }
    }

    pub fn read(&self, rows: Rows) -> PyResult<Input<'py>> {
        Input::new(&self.array, rows)
    }

    pub fn writable(&self) -> PyResult<&Self> {
        if !self.array.getattr("flags")?.getattr("writeable")?.is_truthy()? {
            return Err(invalid(format!("{} is read-only", self.name)));
        }
        Ok(self)
    }

    pub fn write(&self, rows: Rows) -> PyResult<Output<'py>> {
        Output::new(&self.writable()?.array, rows)
    }

    pub fn object(&self) -> &Object<'py> {
        self.array.as_any()
    }
}

/// Lends the bytes of anything that [`Array::of_bytes`] takes.
pub fn with_bytes<T>(
    name: &str,
    object: &Object<'_>,
    work: impl FnOnce(&[u8]) -> PyResult<T>,
) -> PyResult<T> {
    // Viewing `bytes` as an array would take longer than pushing a packet does.
    match object.cast::<PyBytes>() {
        Ok(bytes) => work(bytes.as_bytes()),
        Err(_) => work(Array::of_bytes(name, object)?.read(Rows::One)?.slice()),
    }
}

fn shape_text(shape: &[usize]) -> String {
    let side = |&side: &usize| if side == ANY { "any".into() } else { side.to_string() };
    let comma = if shape.len() == 1 { "," } else { "" };
    format!("({}{comma})", shape.iter().map(side).collect::<Vec<_>>().join(", "))
}
