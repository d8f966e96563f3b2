//! Overruling a colour description, and spelling one in the numbers of ITU-T H.273.

use crate::pyrowave::{BitDepth, Colour, Matrix, Primaries, Range, Siting, Transfer};

/// The parts of a colour description that the user knows better than the file does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field stands in for the field of `Colour` with its name")]
pub struct ColourOverrides {
    pub primaries: Option<Primaries>,
    pub transfer: Option<Transfer>,
    pub matrix: Option<Matrix>,
    pub range: Option<Range>,
    pub siting: Option<Siting>,
    pub bit_depth: Option<BitDepth>,
}

impl ColourOverrides {
    /// `colour`, with the parts that are given here replaced.
    pub fn apply(self, colour: Colour) -> Colour {
        Colour {
            primaries: self.primaries.unwrap_or(colour.primaries),
            transfer: self.transfer.unwrap_or(colour.transfer),
            matrix: self.matrix.unwrap_or(colour.matrix),
            range: self.range.unwrap_or(colour.range),
            siting: self.siting.unwrap_or(colour.siting),
            bit_depth: self.bit_depth.or(colour.bit_depth),
        }
    }
}

/// The numbers of the primaries, the transfer curve and the matrix, which FFmpeg takes too.
pub(super) fn code_points(colour: Colour) -> [u8; 3] {
    let primaries = if colour.primaries == Primaries::Bt2020 { 9 } else { 1 };
    let transfer = if colour.transfer == Transfer::Pq { 16 } else { 1 };
    let matrix = match colour.matrix {
        Matrix::Bt709 => 1,
        Matrix::Bt601 => 6,
        Matrix::Bt2020 => 9,
    };
    [primaries, transfer, matrix]
}

/// The description that has these [`code_points`], if one has.
pub(super) fn from_code_points(points: &[u8]) -> Option<Colour> {
    let curves = Primaries::ALL.iter().flat_map(|&p| Transfer::ALL.iter().map(move |&t| (p, t)));
    let mut all = curves.flat_map(|(primaries, transfer)| {
        let colour = Colour { primaries, transfer, ..Colour::default() };
        Matrix::ALL.iter().map(move |&matrix| Colour { matrix, ..colour })
    });
    all.find(|&colour| code_points(colour) == points)
}
