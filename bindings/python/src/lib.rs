//! `bitmirror._native`, which the Python package re-exports. Documentation comments on what Python
//! sees are its docstrings, and the stubs in `python/bitmirror` have its types.

mod array;
mod error;
mod kernels;
mod keywords;
mod pyrowave;
mod record;
mod runner;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(runner::backends, module)?)?;
    pyrowave::register(module)?;
    kernels::register(module.py())
}
