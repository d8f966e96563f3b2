//! From the library's errors to the exceptions of `bitmirror._errors`.

use std::borrow::Borrow;
use std::error::Error;
use std::io;

use bitmirror::ErrorKind;
use pyo3::prelude::*;

fn exception(class: &str, message: String, frame: Option<u64>, byte: Option<u64>) -> PyErr {
    Python::attach(|py| {
        let raised = py.import("bitmirror._errors")?.call_method1(class, (message,))?;
        raised.setattr("frame", frame)?;
        raised.setattr("byte", byte)?;
        Ok(PyErr::from_value(raised))
    })
    .unwrap_or_else(|failure| failure)
}

/// The exception of an error's kind.
pub fn raised(error: impl Borrow<bitmirror::Error>) -> PyErr {
    let error = error.borrow();
    // What a file object's `read` raised comes back as it was.
    let io = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    if let Some(original) = io.and_then(|io| io.get_ref()?.downcast_ref::<PyErr>()) {
        return Python::attach(|py| original.clone_ref(py));
    }
    let class = match error.kind() {
        ErrorKind::InvalidArgument => "InvalidArgumentError",
        ErrorKind::Malformed => "MalformedError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Unsupported => "UnsupportedError",
        ErrorKind::Io => "IoError",
        _ => "Error",
    };
    exception(class, error.to_string(), error.frame(), error.byte())
}

pub fn invalid(message: impl Into<String>) -> PyErr {
    exception("InvalidArgumentError", message.into(), None, None)
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for bitmirror::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(raised)
    }
}
