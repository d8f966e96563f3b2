//! Faults after the transform: a right picture, written out the wrong way.

use super::Cause;
use super::trial::{Finding, Score, Trial};
use crate::oracle::coding::{Coding, Planes, map};
use crate::{Arithmetic, Result};

#[derive(Clone, Copy)]
enum Slip {
    SwappedChroma,
    /// `stored` if the conversion starts from rounded codes.
    Range {
        to_limited: bool,
        luma_only: bool,
        stored: bool,
    },
    /// Codes of `bits` bits, each multiplied by `factor` in its word.
    Depth {
        bits: u32,
        factor: f32,
    },
    SwappedBytes,
    /// Floats that run up to `top`.
    FloatScale {
        top: f32,
    },
    Unshifted,
}

fn slips(coding: Coding) -> Vec<Slip> {
    let mut slips = vec![Slip::SwappedChroma];
    slips.extend((0..8).map(|i| Slip::Range {
        to_limited: i & 1 == 0,
        luma_only: i & 2 != 0,
        stored: i & 4 != 0,
    }));
    match coding.bits {
        None => {
            slips.extend([255.0, 1023.0, 65535.0].map(|top| Slip::FloatScale { top }));
            slips.push(Slip::Unshifted);
        }
        Some(8) => {}
        Some(own) => {
            slips.push(Slip::SwappedBytes);
            for bits in [8, 10, 12, 16] {
                let mut factors = vec![1.0];
                for wider in [10, 16].into_iter().filter(|&wider| wider > bits) {
                    let stretch = ((1 << wider) - 1) as f32 / ((1 << bits) - 1) as f32;
                    factors.extend([(1 << (wider - bits)) as f32, stretch]);
                }
                factors.retain(|factor| (bits, factor * coding.lowest_bit()) != (own, 1.0));
                slips.extend(factors.into_iter().map(|factor| Slip::Depth { bits, factor }));
            }
        }
    }
    slips
}

impl Slip {
    fn sample(self, value: f32, plane: usize, coding: Coding, arithmetic: Arithmetic) -> f32 {
        let store = |value| coding.store(value, arithmetic);
        match self {
            Self::Range { to_limited, luma_only, stored } if plane == 0 || !luma_only => {
                let code = coding.bits.map_or(1.0, |bits| (1 << (bits - 8)) as f32 * 255.0);
                let byte = code / 255.0 / coding.top();
                let (full, limited, gain) = match plane {
                    0 => (0.0, 16.0 * byte, 219.0 * byte),
                    _ => (128.0 * byte, 128.0 * byte, 224.0 * byte),
                };
                let value = if stored { store(value) / coding.top() } else { value };
                let converted = match to_limited {
                    true => limited + (value - full) * gain,
                    false => full + (value - limited) / gain,
                };
                coding.store(converted, if stored { Arithmetic::SPEC } else { arithmetic })
            }
            Self::SwappedChroma | Self::Range { .. } => store(value),
            Self::Depth { bits, factor } => {
                (f32::from(arithmetic.store_unorm(value, bits)) * factor).round()
                    * coding.lowest_bit()
            }
            Self::SwappedBytes => {
                let word = (store(value) / coding.lowest_bit()) as u16;
                f32::from(word.swap_bytes()) * coding.lowest_bit()
            }
            Self::FloatScale { top } => value * top,
            Self::Unshifted => value - 0.5,
        }
    }

    /// What another rounding of the picture comes to after this slip.
    fn slack(self, coding: Coding) -> f32 {
        match self {
            Self::Depth { bits, factor } => {
                (((1u32 << bits) - 1) as f32 / 255.0 * factor).ceil() * coding.lowest_bit()
            }
            Self::FloatScale { top } => top / 255.0,
            Self::Range { to_limited: false, .. } => 2.0 * coding.rounding(),
            _ => coding.rounding(),
        }
    }

    fn score(self, trial: &Trial<'_>, arithmetic: Arithmetic) -> Score {
        let (planes, coding) = (trial.planes(arithmetic), trial.coding);
        let order = if matches!(self, Self::SwappedChroma) { [0, 2, 1] } else { [0, 1, 2] };
        let predicted: Planes =
            order.map(|i| map(&planes[i], |value| self.sample(value, i, coding, arithmetic)));
        trial.score_within(&predicted, arithmetic, self.slack(coding))
    }

    fn describe(self, coding: Coding) -> (Cause, String) {
        let format = coding.format;
        let depth = |claim: String| (Cause::Depth, format!("The depth is confused: {claim}."));
        match self {
            Self::SwappedChroma => (Cause::SwappedChroma, "The chroma planes are swapped.".into()),
            Self::Range { to_limited, luma_only, .. } => {
                let subject = if luma_only { "luma was" } else { "the samples were" };
                let way = if to_limited { "from full to limited" } else { "from limited to full" };
                let claim = format!(
                    "The range is confused: {subject} converted {way} range. A decoder leaves the \
                     range as the encoder got it."
                );
                (Cause::Range, claim)
            }
            Self::Depth { bits, factor: 1.0 } => {
                depth(format!("the candidate holds plain {bits}-bit codes, not {format}"))
            }
            Self::Depth { bits, factor } => depth(format!(
                "the candidate holds {bits}-bit codes multiplied by {factor}, not {format}"
            )),
            Self::SwappedBytes => depth("the candidate's 16-bit words are big-endian".into()),
            Self::FloatScale { top } => depth(format!("the floats run to {top}, not to 1")),
            Self::Unshifted => {
                (Cause::Range, "The range is confused: the +0.5 shift is missing.".into())
            }
        }
    }
}

pub(super) fn find(trial: &Trial<'_>) -> Result<Option<Finding>> {
    let slips = slips(trial.coding);
    let fits = trial.each(&slips, |slip| trial.fit(|arithmetic| slip.score(trial, arithmetic)));
    let fits = slips.into_iter().zip(fits).filter_map(|(slip, fit)| Some((slip, fit?)));
    Ok(fits.min_by_key(|(_, fit)| fit.score.difference.differing).map(|(slip, fit)| {
        let (cause, claim) = slip.describe(trial.coding);
        fit.finding(cause, &claim)
    }))
}
