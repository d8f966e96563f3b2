//! A right picture, stored the wrong way.

use crate::Arithmetic;
use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::score::Bar;
use crate::oracle::explain::trial::Trial;

#[derive(Clone, Copy)]
enum Curve {
    ToLimited,
    ToFull,
    ToSrgb,
    FromSrgb,
}

impl Curve {
    fn apply(self, value: f32, plane: usize, coding: Coding) -> f32 {
        // What one 8-bit code comes to. Deeper limited-range codes are those shifted left.
        let byte = coding.bits.map_or(1.0 / 255.0, |bits| (1 << (bits - 8)) as f32 / coding.top());
        let (full, limited, gain) = match plane {
            0 => (0.0, 16.0 * byte, 219.0 * byte),
            _ => (128.0 * byte, 128.0 * byte, 224.0 * byte),
        };
        let unit = value.clamp(0.0, 1.0);
        match self {
            Self::ToLimited => limited + (value - full) * gain,
            Self::ToFull => full + (value - limited) / gain,
            Self::ToSrgb if unit <= 0.003_130_8 => 12.92 * unit,
            Self::ToSrgb => 1.055 * libm::powf(unit, 1.0 / 2.4) - 0.055,
            Self::FromSrgb if unit <= 0.04045 => unit / 12.92,
            Self::FromSrgb => libm::powf((unit + 0.055) / 1.055, 2.4),
        }
    }
}

#[derive(Clone, Copy)]
enum Slip {
    /// The samples went through a curve. With `stored`, it starts from rounded codes.
    Converted {
        curve: Curve,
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
    ClampedFloats,
    /// The product with the highest code, or with one more, rounded down.
    Truncated {
        by_power: bool,
    },
    /// Codes modulo `modulus`, below the range and above it as `ends` says.
    Wrapped {
        ends: [bool; 2],
        modulus: f32,
        round: fn(f32) -> f32,
    },
}

pub(super) fn slips(trial: &Trial<'_>) -> Suspects {
    let mut slips = Vec::new();
    for curve in [Curve::ToLimited, Curve::ToFull, Curve::ToSrgb, Curve::FromSrgb] {
        slips.extend((0..4).map(|i| Slip::Converted {
            curve,
            luma_only: i & 1 != 0,
            stored: i > 1,
        }));
    }
    let Some(own) = trial.coding.bits else {
        slips.extend([255.0, 1023.0, 65535.0].map(|top| Slip::FloatScale { top }));
        return suspects(slips.into_iter().chain([Slip::Unshifted, Slip::ClampedFloats]));
    };
    if own > 8 {
        slips.push(Slip::SwappedBytes);
        for bits in [8, 10, 12, 16] {
            let mut factors = vec![1.0];
            for wider in [10, 16].into_iter().filter(|&wider| wider > bits) {
                let stretch = ((1 << wider) - 1) as f32 / ((1 << bits) - 1) as f32;
                factors.extend([(1 << (wider - bits)) as f32, stretch]);
            }
            factors.retain(|factor| (bits, factor * trial.coding.lowest_bit()) != (own, 1.0));
            slips.extend(factors.into_iter().map(|factor| Slip::Depth { bits, factor }));
        }
    }
    slips.extend([false, true].map(|by_power| Slip::Truncated { by_power }));
    let roundings: [fn(f32) -> f32; 4] =
        [f32::round_ties_even, |code| (code + 0.5).trunc(), f32::trunc, f32::floor];
    // A 10-bit code wraps where it is masked, or else where its word ends.
    let moduli = if own == 10 { &[1024.0, 65536.0][..] } else { &[trial.coding.top() + 1.0] };
    for ends in
        [[true; 2], [false, true], [true, false]].into_iter().filter(|_| trial.base.gross > 0)
    {
        for &modulus in moduli {
            slips.extend(roundings.map(|round| Slip::Wrapped { ends, modulus, round }));
        }
    }
    suspects(slips)
}

impl Fault for Slip {
    fn store(&self, value: f32, plane: usize, coding: Coding, arithmetic: Arithmetic) -> f32 {
        let (store, top) = (|value| coding.store(value, arithmetic), coding.top());
        match *self {
            Self::Converted { luma_only: true, .. } if plane > 0 => store(value),
            Self::Converted { curve, stored: false, .. } => {
                store(curve.apply(value, plane, coding))
            }
            Self::Converted { curve, .. } => {
                coding.store(curve.apply(store(value) / top, plane, coding), Arithmetic::SPEC)
            }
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
            Self::ClampedFloats => value.clamp(0.0, 1.0),
            Self::Truncated { by_power } => {
                f32::from((value * (top + f32::from(by_power))) as u16).min(top)
            }
            Self::Wrapped { ends: [below, above], modulus, round } => match round(value * top) {
                code if code < 0.0 && !below => 0.0,
                code if code > top && !above => top,
                code => (code as i64).rem_euclid(modulus as i64) as f32,
            },
        }
    }

    fn slack(&self, coding: Coding) -> f32 {
        match *self {
            Self::Depth { bits, factor } => {
                (((1u32 << bits) - 1) as f32 / 255.0 * factor).ceil() * coding.lowest_bit()
            }
            Self::FloatScale { top } => top / 255.0,
            Self::Converted { curve: Curve::ToFull, .. } => 2.0 * coding.rounding(),
            _ => coding.rounding(),
        }
    }

    fn bar(&self) -> Bar {
        if matches!(self, Self::Wrapped { .. }) { Bar::Rare } else { Bar::Usual }
    }

    fn describe(&self, coding: Coding) -> (Cause, String) {
        let format = coding.format;
        let depth = |claim: String| (Cause::Depth, format!("The depth is confused: {claim}."));
        match *self {
            Self::Converted { curve, luma_only, .. } => {
                let subject = if luma_only { "luma was" } else { "the samples were" };
                let range = |way| {
                    let claim = format!(
                        "The range is confused: {subject} converted {way} range. A decoder leaves \
                         the range as the encoder got it."
                    );
                    (Cause::Range, claim)
                };
                let transfer = |how| {
                    let claim = format!(
                        "A transfer function was applied: {subject} {how} an sRGB target. The \
                         planes need a plain unorm format."
                    );
                    (Cause::Transfer, claim)
                };
                match curve {
                    Curve::ToLimited => range("from full to limited"),
                    Curve::ToFull => range("from limited to full"),
                    Curve::ToSrgb => transfer("encoded, as when written to"),
                    Curve::FromSrgb => transfer("decoded, as when read from"),
                }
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
            Self::ClampedFloats => {
                (Cause::Clamp, format!("The floats are clamped to 0 and 1, which {format} is not."))
            }
            Self::Truncated { by_power } => {
                let (top, used) = (coding.top(), coding.top() + f32::from(by_power));
                let claim = format!(
                    "The codes are truncated: each is the whole part of its value times {used}. \
                     Multiply by {top}, and round to nearest."
                );
                (Cause::Truncation, claim)
            }
            Self::Wrapped { ends, .. } => {
                let which = match ends {
                    [true, true] => "below 0 and above 1",
                    [true, false] => "below 0",
                    _ => "above 1",
                };
                let claim = format!(
                    "Values {which} are not clamped, so their codes wrap around or overflow. \
                     Clamp before converting to an integer."
                );
                (Cause::Clamp, claim)
            }
        }
    }
}
