//! A Python module for each kernel, named as in Rust.

mod convert;
mod dequant;
mod detile;
mod idwt;
mod mct;
mod present;
mod sample;

use pyo3::prelude::*;

type Register = fn(&Bound<'_, PyModule>) -> PyResult<()>;

const MODULES: [(&str, &str, Register); 7] = [
    ("convert", "Saturating conversion from float32 to uint32.", convert::register),
    ("dequant", "From PyroWave's coded blocks to a band of coefficients.", dequant::register),
    ("detile", "From swizzled AMD GFX10 surfaces to linear ones, and back.", detile::register),
    ("idwt", "One level of PyroWave's inverse wavelet transform.", idwt::register),
    ("mct", "JPEG 2000's colour transforms, on three float32 planes.", mct::register),
    ("present", "Presentation shaders, on images of shape (height, width, 4).", present::register),
    ("sample", "A texture sampler.", sample::register),
];

pub fn register(py: Python<'_>) -> PyResult<()> {
    let imported = py.import("sys")?.getattr("modules")?;
    let package = py.import("bitmirror")?;
    for (name, summary, register) in MODULES {
        let path = format!("bitmirror.{name}");
        let module = PyModule::new(py, &path)?;
        module.setattr("__doc__", summary)?;
        register(&module)?;
        // This lets `import bitmirror.mct` find a module that has no file.
        imported.set_item(path, &module)?;
        package.setattr(name, module)?;
    }
    Ok(())
}
