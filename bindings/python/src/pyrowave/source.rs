//! What a stream can be read from: a path, bytes or a file object.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};

use crate::array::{Array, Object};

pub type Source = Box<dyn Read + Send>;

pub fn open(source: &Object<'_>) -> PyResult<Source> {
    if source.is_instance_of::<PyString>() || source.hasattr("__fspath__")? {
        return match File::open(source.extract::<PathBuf>()?) {
            Ok(file) => Ok(Box::new(file)),
            // With a number, OSError becomes the subclass that Python's own `open` would raise.
            Err(error) => Err(match error.raw_os_error() {
                Some(number) => {
                    let cause = source.py().import("os")?.call_method1("strerror", (number,))?;
                    PyOSError::new_err((number, cause.unbind(), source.to_string()))
                }
                None => error.into(),
            }),
        };
    }
    if source.hasattr("read")? {
        // A buffered file's `read` waits until it has filled the buffer, which would delay a live pipe.
        let read = source.getattr("read1").or_else(|_| source.getattr("read"))?;
        return Ok(Box::new(FileObject(read.unbind())));
    }
    // Anything but `bytes` could change while the stream is read, and so is copied.
    let bytes = match source.is_instance_of::<PyBytes>() {
        true => source.clone(),
        false => {
            let array = Array::of_bytes("source", source).map_err(|_| {
                PyTypeError::new_err("source must be a path, bytes or a binary file")
            })?;
            array.object().call_method0("tobytes")?
        }
    };
    Ok(Box::new(Cursor::new(bytes.extract::<PyBackedBytes>()?)))
}

/// The method that reads from a file object.
struct FileObject(Py<PyAny>);

impl Read for FileObject {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            let chunk = self.0.bind(py).call1((buffer.len(),))?;
            let bytes = chunk.cast::<PyBytes>().map_err(|_| {
                PyTypeError::new_err("source must be a file that was opened in binary mode")
            })?;
            Ok(bytes.as_bytes().read(buffer)?)
        })
        .map_err(io::Error::other::<PyErr>)
    }
}
