//! PyroWave, at the top of the package.

mod assembler;
mod colour;
mod decoder;
mod deframer;
mod encoder;
mod oracle;
mod planes;
mod source;
mod stream;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<assembler::Assembler>()?;
    module.add_class::<decoder::Decoder>()?;
    module.add_class::<deframer::Deframer>()?;
    module.add_class::<encoder::Encoder>()?;
    module.add_class::<stream::Reader>()?;
    module.add_function(wrap_pyfunction!(stream::decode, module)?)?;
    module.add_function(wrap_pyfunction!(encoder::encode, module)?)?;
    oracle::register(module)
}
