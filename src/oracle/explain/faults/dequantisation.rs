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

#[derive(Clone, Copy)]
enum Slip {
    /// The header scan is split between simdgroups of this many lanes.
    Narrow(usize),
    /// What is added to a magnitude in place of 0.5.
    Bias(f32),
    BiasAfterSign,
    BiasOnZeros,
    /// Every coefficient other than 0 is one step. It is no suspect: it gives what a bias that is
    /// larger by 1 adds, from which the port's bias is estimated.
    Steps,
    IgnoredSigns,
    InvertedSigns,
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
    }
    suspects(slips)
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
        let cells = (0..16).filter(|cell| block.ballot >> cell & 1 == 1).zip(block.cells());
        let mut values = [0.0; COEFFICIENTS];
        for (cell, tables) in cells.filter(|(_, tables)| tables.control != 0) {
            let step = quantiser(block.quant_code) * cell_scale(tables.scale_byte);
            for at in (0..64).map(|i| (8 * (cell / 4) + i / 8) * BLOCK + 8 * (cell % 4) + i % 8) {
                let value = right[at];
                let (magnitude, sign) = ((value.abs() / step - 0.5).round(), value.signum());
                values[at] = match self {
                    Self::BiasOnZeros if value == 0.0 => 0.5 * step,
                    _ if value == 0.0 => 0.0,
                    Self::Bias(bias) => sign * (magnitude + bias) * step,
                    Self::BiasAfterSign => (sign * magnitude + 0.5) * step,
                    Self::Steps => sign * step,
                    Self::IgnoredSigns => value.abs(),
                    Self::InvertedSigns => -value,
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
        };
        (Cause::Dequantisation, claim)
    }
}
