//! An array's memory as the library's slices and planes.
//!
//! Memory is used where it lies if each row is contiguous and aligned, and the rows ascend. Any
//! other array goes through a copy, as does one that overlaps an output of a call in progress.

use std::ptr::NonNull;

use bitmirror::{Plane, PlaneMut};
use bytemuck::Pod;
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadwriteArray2};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

type Untyped<'py> = Bound<'py, PyUntypedArray>;
type Bytes<'py> = Bound<'py, PyArray2<u8>>;

/// How an array is cut into rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    /// All of it is one row.
    One,
    /// Its first axis counts rows and its second texels. Further axes lie within a texel.
    FirstAxis,
}

pub struct Input<'py>(PyReadonlyArray2<'py, u8>);

impl<'py> Input<'py> {
    pub(super) fn new(array: &Untyped<'py>, rows: Rows) -> PyResult<Self> {
        if is_viewable(array, rows)
            && let Ok(borrowed) = byte_rows(array, rows)?.try_readonly()
        {
            return Ok(Self(borrowed));
        }
        Ok(Self(byte_rows(&copy(array)?, rows)?.try_readonly()?))
    }

    /// For [`Rows::One`].
    pub fn slice<T: Pod>(&self) -> &[T] {
        self.rows().pop().unwrap_or_default()
    }

    pub fn rows<T: Pod>(&self) -> Vec<&[T]> {
        let (data, [width, height, stride]) = grid::<T>(&self.0);
        // SAFETY: the rows are those of an array that is borrowed for as long as `self` lives.
        let row = |y| unsafe {
            std::slice::from_raw_parts(data.cast::<T>().add(y * stride).as_ptr(), width)
        };
        (0..height).map(row).collect()
    }

    pub fn plane<T: Pod>(&self) -> Plane<'_, T> {
        let (data, [width, height, stride]) = grid(&self.0);
        // SAFETY: the rows are those of an array that is borrowed for as long as `self` lives.
        unsafe { Plane::from_raw_parts(data, width, height, stride) }.expect("rows ascend")
    }
}

pub struct Output<'py> {
    bytes: PyReadwriteArray2<'py, u8>,
    array: Untyped<'py>,
    /// What `bytes` views, if not `array`.
    stand_in: Option<Untyped<'py>>,
}

impl<'py> Output<'py> {
    pub(super) fn new(array: &Untyped<'py>, rows: Rows) -> PyResult<Self> {
        if is_viewable(array, rows)
            && let Ok(bytes) = byte_rows(array, rows)?.try_readwrite()
        {
            return Ok(Self { bytes, array: array.clone(), stand_in: None });
        }
        let stand_in = copy(array)?;
        let bytes = byte_rows(&stand_in, rows)?.try_readwrite()?;
        Ok(Self { bytes, array: array.clone(), stand_in: Some(stand_in) })
    }

    /// For [`Rows::One`].
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        self.rows().pop().unwrap_or_default()
    }

    pub fn rows<T: Pod>(&mut self) -> Vec<&mut [T]> {
        let (data, [width, height, stride]) = grid::<T>(&self.bytes);
        // SAFETY: the rows are those of an array that is borrowed exclusively, and do not overlap.
        let row = |y| unsafe {
            std::slice::from_raw_parts_mut(data.cast::<T>().add(y * stride).as_ptr(), width)
        };
        (0..height).map(row).collect()
    }

    pub fn plane<T: Pod>(&mut self) -> PlaneMut<'_, T> {
        let (data, [width, height, stride]) = grid(&self.bytes);
        // SAFETY: the rows are those of an array that is borrowed exclusively.
        unsafe { PlaneMut::from_raw_parts(data, width, height, stride) }.expect("rows ascend")
    }

    /// The caller's array, with what was written.
    pub fn finish(self) -> PyResult<Bound<'py, PyAny>> {
        if let Some(stand_in) = self.stand_in {
            self.array.set_item(self.array.py().Ellipsis(), stand_in)?;
        }
        Ok(self.array.into_any())
    }
}

fn is_viewable(array: &Untyped<'_>, rows: Rows) -> bool {
    let (shape, strides) = (array.shape(), array.strides());
    if array.is_c_contiguous() || rows == Rows::One || shape.len() < 2 {
        return array.is_c_contiguous() && array.is_aligned();
    }
    let mut row = array.dtype().itemsize() as isize;
    for axis in (1..shape.len()).rev() {
        if shape[axis] > 1 && strides[axis] != row {
            return false;
        }
        row *= shape[axis] as isize;
    }
    let texel = row / shape[1] as isize;
    array.is_aligned() && strides[0] >= row && strides[0] % texel == 0
}

/// NumPy's own function, since the `copy` method of a subclass could return anything.
fn copy<'py>(array: &Untyped<'py>) -> PyResult<Untyped<'py>> {
    Ok(array.py().import("numpy")?.call_method1("copy", (array, "C"))?.cast_into()?)
}

fn byte_rows<'py>(array: &Untyped<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
    let shape = match array.shape() {
        [height, row @ ..] if rows == Rows::FirstAxis => (*height, row.iter().product()),
        _ => (1, array.len()),
    };
    let plain = array.py().import("numpy")?.call_method1("asarray", (array,))?;
    Ok(plain.call_method1("reshape", (shape,))?.call_method1("view", ("uint8",))?.cast_into()?)
}

/// The memory that the rows span, and their width, number and stride in units of `T`.
fn grid<T>(bytes: &Bytes<'_>) -> (NonNull<[T]>, [usize; 3]) {
    let (height, width) = (bytes.shape()[0], bytes.shape()[1] / size_of::<T>());
    let (first, stride) = match NonNull::new(bytes.data().cast::<T>()) {
        Some(first) if height > 1 && width > 0 => {
            (first, bytes.strides()[0] as usize / size_of::<T>())
        }
        Some(first) if !bytes.is_empty() => (first, width),
        _ => (NonNull::dangling(), width),
    };
    assert!(first.is_aligned(), "the dtype was checked");
    let len = height.checked_sub(1).map_or(0, |above| above * stride + width);
    (NonNull::slice_from_raw_parts(first, len), [width, height, stride])
}
