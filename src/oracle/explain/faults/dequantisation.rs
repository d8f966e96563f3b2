//! Faults between a block's record and its coefficients.

use std::sync::Arc;

use super::regression::{Regression, round_numbers};
use crate::bitstream::block::{Block, cell_scale, quantiser};
use crate::bitstream::layout::Band;
use crate::dequant::{ABSENT, BLOCK};
use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::model::blocks::{Blocks, Coefficients};
use crate::oracle::explain::trial::Trial;
use crate::pyrowave::decode::reference::dequantise;
use crate::{Arithmetic, Execution, Precision, Threading};

const COEFFICIENTS: usize = BLOCK * BLOCK;

/// Where a coefficient stands among the signs of its block.
struct Rank<'a> {
    /// Its place in the order cell, group, coefficient.
    at: usize,
    /// The same, counting only the cells that hold values.
    among_coded: usize,
    /// For each place and for the end, how many coefficients before it are not zero.
    before: &'a [usize],
}

impl Rank<'_> {
    fn right(&self) -> usize {
        self.before[self.at]
    }

    /// The signs before and up to the end of its run of `len` coefficients.
    fn around(&self, len: usize) -> (usize, usize) {
        (self.before[self.at / len * len], self.before[(self.at / len + 1) * len])
    }
}

/// Which sign bit a coefficient takes, and the fault in words.
type Misplacement = (fn(&Rank<'_>) -> usize, &'static str);

const MISPLACEMENTS: [Misplacement; 12] = [
    (|rank| rank.right() ^ 7, "each byte is read from its high bit"),
    (|rank| rank.right() + 1, "each is read one bit late"),
    (|rank| rank.right().wrapping_sub(1), "each is read one bit early"),
    (|rank| rank.right() + 8, "each is read one byte late"),
    (|rank| rank.right().wrapping_sub(8), "each is read one byte early"),
    (|rank| rank.among_coded, "the zeros of coded cells take one too"),
    (|rank| rank.at, "every coefficient of the block takes one"),
    (|rank| rank.right() - rank.around(8).0, "the count starts again in each group"),
    (|rank| rank.right() - rank.around(64).0, "the count starts again in each cell"),
    (|rank| rank.right() - rank.around(256).0, "the count starts again every 32 lanes"),
    (|rank| rank.right() - rank.around(512).0, "the count starts again every 64 lanes"),
    (
        |rank| rank.right() - rank.around(8).0 + rank.around(8).1,
        "the scan over the groups is inclusive, not exclusive",
    ),
];

#[derive(Clone, Copy)]
enum Slip {
    /// The lanes in a simdgroup.
    Narrow(usize),
    /// What is added to a magnitude in place of 0.5.
    Bias(f32),
    BiasAfterSign,
    BiasOnZeros,
    /// Every magnitude taken as 1, without a bias: what a bias of 1 more adds.
    Steps,
    IgnoredSigns,
    InvertedSigns,
    MisplacedSigns(Misplacement),
}

pub(super) fn slips(trial: &Trial<'_>) -> Suspects {
    let fits =
        trial.each(&trial.regions.survey, |region| Regression::new(trial, region, &Slip::Steps));
    let slope = fits.into_iter().fold(Regression::default(), Regression::and).slope();
    let mut biases = vec![0.0, 1.0, 0.25, 0.375, 0.75, -0.5];
    let estimates = round_numbers(0.5 + slope, 0.5).into_iter();
    biases.extend(
        estimates.filter(|bias| bias.abs() <= 2.0 && !biases.contains(bias)).collect::<Vec<_>>(),
    );
    let mut slips: Vec<_> = biases.into_iter().map(Slip::Bias).collect();
    slips.extend([Slip::BiasAfterSign, Slip::BiasOnZeros, Slip::IgnoredSigns, Slip::InvertedSigns]);
    if trial.base.gross > 0 {
        slips.extend([8, 4, 2, 1].map(Slip::Narrow));
        slips.extend(MISPLACEMENTS.map(Slip::MisplacedSigns));
    }
    suspects(slips)
}

/// Where the coefficient at a place in the order of the signs lies in its block.
fn position(at: usize) -> usize {
    let (cell, group, i) = (at / 64, at / 8 % 8, at % 8);
    (8 * (cell / 4) + 2 * (group % 4) + i % 2) * BLOCK + 8 * (cell % 4) + 4 * (group / 4) + i / 2
}

impl Slip {
    /// What the reference makes of a block with simdgroups of `width` lanes.
    fn narrow(blocks: &Blocks<'_>, index: usize, width: usize) -> Option<Coefficients> {
        let (level, component, kind) = (0, 0, 0);
        let band =
            Band { level, component, kind, width: BLOCK, height: BLOCK, blocks: index..index + 1 };
        let execution = Execution::default()
            .with_arithmetic(Arithmetic::SPEC.with_precision(Precision::Single))
            .with_threading(Threading::Single);
        let image = dequantise(&blocks.frame, &band, width, execution).ok()?;
        Some(Arc::new(image.samples.try_into().ok()?))
    }

    /// A block that was sent, made again from its right magnitudes.
    fn remade(self, blocks: &Blocks<'_>, index: usize) -> Option<Coefficients> {
        let (payload, right) = (blocks.frame.payload, blocks.right(index));
        let block = Block::at(payload, blocks.frame.offsets[index]).ok()?;
        let first_sign = 8 * (payload.len() - block.body.len() + block.planes_len());
        let mut before = [0; COEFFICIENTS + 1];
        for at in 0..COEFFICIENTS {
            before[at + 1] = before[at] + usize::from(right[position(at)] != 0.0);
        }
        let cells = (0..16).filter(|cell| block.ballot >> cell & 1 == 1).zip(block.cells());
        let mut values = [0.0; COEFFICIENTS];
        for (nth, (cell, tables)) in cells.filter(|(_, tables)| tables.control != 0).enumerate() {
            let step = quantiser(block.quant_code) * cell_scale(tables.scale_byte);
            for at in 64 * cell..64 * (cell + 1) {
                let value = right[position(at)];
                let (magnitude, sign) = ((value.abs() / step - 0.5).round(), value.signum());
                values[position(at)] = match self {
                    Self::BiasOnZeros if value == 0.0 => 0.5 * step,
                    _ if value == 0.0 => 0.0,
                    Self::Bias(bias) => sign * (magnitude + bias) * step,
                    Self::BiasAfterSign => (sign * magnitude + 0.5) * step,
                    Self::Steps => sign * step,
                    Self::IgnoredSigns => value.abs(),
                    Self::InvertedSigns => -value,
                    Self::MisplacedSigns((place, _)) => {
                        let rank = Rank { at, among_coded: 64 * nth + at % 64, before: &before };
                        let bit = first_sign.wrapping_add(place(&rank));
                        let byte = payload.get(bit / 8).copied().unwrap_or(0);
                        if byte >> (bit % 8) & 1 == 1 { -value.abs() } else { value.abs() }
                    }
                    Self::BiasOnZeros | Self::Narrow(_) => value,
                };
            }
        }
        Some(Arc::new(values))
    }
}

impl Fault for Slip {
    fn block(&self, blocks: &Blocks<'_>, index: usize) -> Coefficients {
        let changed = match *self {
            _ if blocks.frame.offsets[index] == ABSENT => None,
            Self::Narrow(width) => Self::narrow(blocks, index, width),
            _ => self.remade(blocks, index),
        };
        changed.unwrap_or_else(|| blocks.right(index).clone())
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        const BIAS: &str = "A magnitude m other than 0 stands for m + 0.5 steps, before its sign.";
        const SIGNS: &str = "Each magnitude other than 0 takes the block's next sign bit, low bit \
                             first, and 1 is negative.";
        let claim = match *self {
            Self::Narrow(width) => {
                let claim = format!(
                    "The header scan is split between simdgroups of {width} lanes. It spans 16 \
                     cells, so those from cell {width} on read their planes, and all read their \
                     signs, at the wrong offset. Require 16 lanes or more, or scan through \
                     threadgroup memory."
                );
                return (Cause::NarrowSimdgroup { width }, claim);
            }
            Self::Bias(0.0) => format!("The dead-zone bias is missing. {BIAS}"),
            Self::Bias(bias) => format!("The dead-zone bias is {bias}. {BIAS}"),
            Self::BiasAfterSign => format!("The dead-zone bias is added after the sign. {BIAS}"),
            Self::BiasOnZeros => format!("Zeros get the dead-zone bias too. {BIAS}"),
            Self::Steps => format!("The magnitudes are ignored. {BIAS}"),
            Self::IgnoredSigns => format!("The signs are ignored. {SIGNS}"),
            Self::InvertedSigns => format!("The signs are inverted. {SIGNS}"),
            Self::MisplacedSigns((_, how)) => format!("The signs are misplaced: {how}. {SIGNS}"),
        };
        (Cause::Dequantisation, claim)
    }
}
