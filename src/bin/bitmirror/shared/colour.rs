//! The flags that overrule a stream's colour description, and the names of its parts.

use bitmirror::pyrowave::{Colour, Matrix, Primaries, Range, Siting, Transfer};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

type Names<T> = &'static [(&'static str, T)];

const MATRICES: Names<Matrix> = &[("bt709", Matrix::Bt709), ("bt2020", Matrix::Bt2020)];
const RANGES: Names<Range> = &[("full", Range::Full), ("limited", Range::Limited)];
const SITINGS: Names<Siting> = &[("centre", Siting::Centre), ("left", Siting::Left)];
const PRIMARIES: Names<Primaries> = &[("bt709", Primaries::Bt709), ("bt2020", Primaries::Bt2020)];
const TRANSFERS: Names<Transfer> = &[("sdr", Transfer::Sdr), ("pq", Transfer::Pq)];

#[derive(clap::Args)]
#[command(next_help_heading = "Colour (by default, as the stream says)")]
pub struct ColourArgs {
    /// The Y'CbCr matrix
    #[arg(long, value_parser = one_of(MATRICES))]
    matrix: Option<Matrix>,
    /// The range of the codes
    #[arg(long, value_parser = one_of(RANGES))]
    range: Option<Range>,
    /// Where 4:2:0 chroma samples lie
    #[arg(long, value_parser = one_of(SITINGS))]
    siting: Option<Siting>,
    /// The primaries
    #[arg(long, value_parser = one_of(PRIMARIES))]
    primaries: Option<Primaries>,
    /// The transfer curve
    #[arg(long, value_parser = one_of(TRANSFERS))]
    transfer: Option<Transfer>,
}

impl ColourArgs {
    pub fn apply(&self, mut colour: Colour) -> Colour {
        colour.matrix = self.matrix.unwrap_or(colour.matrix);
        colour.range = self.range.unwrap_or(colour.range);
        colour.siting = self.siting.unwrap_or(colour.siting);
        colour.primaries = self.primaries.unwrap_or(colour.primaries);
        colour.transfer = self.transfer.unwrap_or(colour.transfer);
        colour
    }
}

fn one_of<T: Copy + Send + Sync>(names: Names<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|&(name, _)| PossibleValue::new(name))).try_map(
        move |given| names.iter().find(|(name, _)| *name == given).map(|e| e.1).ok_or("unknown"),
    )
}

/// Each part of `colour`, as the flag and the value that would ask for it.
pub fn describe(colour: Colour) -> [(&'static str, &'static str); 5] {
    fn name<T: PartialEq>(names: Names<T>, value: T) -> &'static str {
        names.iter().find(|entry| entry.1 == value).map_or("unknown", |entry| entry.0)
    }
    [
        ("matrix", name(MATRICES, colour.matrix)),
        ("range", name(RANGES, colour.range)),
        ("siting", name(SITINGS, colour.siting)),
        ("primaries", name(PRIMARIES, colour.primaries)),
        ("transfer", name(TRANSFERS, colour.transfer)),
    ]
}
