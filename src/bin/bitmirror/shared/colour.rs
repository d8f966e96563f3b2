//! The flags that overrule a stream's colour description.

use std::str::FromStr;

use bitmirror::files::ColourOverrides;
use bitmirror::pyrowave::{BitDepth, Colour, Matrix, Primaries, Range, Siting, Transfer};
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
#[command(next_help_heading = "Colour (by default, as the input says)")]
pub struct ColourArgs {
    /// The Y'CbCr matrix
    #[arg(long, value_parser = one_of(Matrix::ALL, Matrix::name))]
    matrix: Option<Matrix>,
    /// The range of the codes
    #[arg(long, value_parser = one_of(Range::ALL, Range::name))]
    range: Option<Range>,
    /// Where 4:2:0 chroma samples lie
    #[arg(long, value_parser = one_of(Siting::ALL, Siting::name))]
    siting: Option<Siting>,
    /// The primaries
    #[arg(long, value_parser = one_of(Primaries::ALL, Primaries::name))]
    primaries: Option<Primaries>,
    /// The transfer curve
    #[arg(long, value_parser = one_of(Transfer::ALL, Transfer::name))]
    transfer: Option<Transfer>,
    /// The bits of the samples that were encoded, which define black, white and grey: 8 to 16
    #[arg(long, value_name = "BITS", value_parser = bit_depth)]
    bit_depth: Option<BitDepth>,
}

impl ColourArgs {
    pub fn overrides(&self) -> ColourOverrides {
        let mut given = ColourOverrides::default();
        (given.matrix, given.range, given.siting) = (self.matrix, self.range, self.siting);
        (given.primaries, given.transfer) = (self.primaries, self.transfer);
        given.bit_depth = self.bit_depth;
        given
    }
}

fn bit_depth(text: &str) -> anyhow::Result<BitDepth> {
    Ok(BitDepth::new(text.parse()?)?)
}

fn one_of<T>(all: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Send + Sync + FromStr<Err = bitmirror::Error> + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|given| given.parse::<T>())
}

/// Each part of `colour` that a frame header has, as the flag and the value that would ask for it.
pub fn describe(colour: Colour) -> [(&'static str, &'static str); 5] {
    [
        ("matrix", colour.matrix.name()),
        ("range", colour.range.name()),
        ("siting", colour.siting.name()),
        ("primaries", colour.primaries.name()),
        ("transfer", colour.transfer.name()),
    ]
}
