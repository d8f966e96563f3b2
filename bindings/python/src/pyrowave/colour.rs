//! Colour descriptions, by name.

use bitmirror::pyrowave::{BitDepth, Colour, Matrix, Primaries, Range, Siting, Transfer};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Object;
use crate::error::OrRaise;
use crate::keywords::Keywords;
use crate::record::record;

/// The parts of a description that the caller overrules.
#[derive(Clone, Copy)]
pub struct Overrides {
    primaries: Option<Primaries>,
    transfer: Option<Transfer>,
    matrix: Option<Matrix>,
    range: Option<Range>,
    siting: Option<Siting>,
    bit_depth: Option<BitDepth>,
}

impl Overrides {
    pub fn take(keywords: &Keywords<'_>) -> PyResult<Self> {
        Ok(Self {
            primaries: keywords.named("primaries")?,
            transfer: keywords.named("transfer")?,
            matrix: keywords.named("matrix")?,
            range: keywords.named("range")?,
            siting: keywords.named("siting")?,
            bit_depth: keywords.take("bit_depth")?.map(BitDepth::new).transpose().or_raise()?,
        })
    }

    pub fn apply(self, mut colour: Colour) -> Colour {
        colour.primaries = self.primaries.unwrap_or(colour.primaries);
        colour.transfer = self.transfer.unwrap_or(colour.transfer);
        colour.matrix = self.matrix.unwrap_or(colour.matrix);
        colour.range = self.range.unwrap_or(colour.range);
        colour.siting = self.siting.unwrap_or(colour.siting);
        colour.bit_depth = self.bit_depth.or(colour.bit_depth);
        colour
    }
}

pub fn to_record(py: Python<'_>, colour: Colour) -> PyResult<Object<'_>> {
    record!(py, "Colour",
        primaries: colour.primaries.name(),
        transfer: colour.transfer.name(),
        matrix: colour.matrix.name(),
        range: colour.range.name(),
        siting: colour.siting.name(),
        bit_depth: colour.bit_depth.map(BitDepth::bits),
    )
}

pub fn from_record(record: &Object<'_>) -> PyResult<Colour> {
    let fields = record.getattr("__dict__")?.cast_into::<PyDict>()?;
    Ok(Keywords::parse(Some(&fields), Overrides::take)?.apply(Colour::default()))
}
