//! The definition of the mapping from PQ to sRGB, one pixel at a time.

use super::fixed::times;
use crate::pyrowave::Primaries;
use crate::pyrowave::decode::tone_curve::{
    COMPRESSION, KNEE, LINEAR_WHITE, ROOT_OF_LIGHT, SOURCE_PEAK, SRGB_SHORTFALL, SRGB_WHITE,
    TO_BT709,
};

/// The 8-bit sRGB codes of a pixel whose PQ levels run from 0 to 8192.
pub(super) fn to_srgb(levels: [u16; 3], primaries: Primaries) -> [u16; 3] {
    let levels = levels.map(|level| (level as i16).min(SOURCE_PEAK));
    // The brightest channel dims all three alike, which keeps the hue and the saturation.
    let excess = 8 * (levels.into_iter().fold(KNEE, i16::max) - KNEE);
    let dimming = 8 * times(times(polynomial(&COMPRESSION, excess), excess), excess);
    let light = levels.map(|level| {
        let signal = 4 * level;
        let root = 8 * times(polynomial(&ROOT_OF_LIGHT, signal), signal + times(signal, dimming));
        times(root, root)
    });
    let in_bt709 = |channel: usize| {
        let excess = |step: usize| light[channel] - light[(channel + step) % 3];
        let [of_next, of_last] = TO_BT709[channel];
        light[channel] + times(excess(1), of_next) + times(excess(2), of_last)
    };
    match primaries {
        Primaries::Bt709 => light.map(encode),
        Primaries::Bt2020 => [0, 1, 2].map(in_bt709).map(encode),
    }
}

fn polynomial(coefficients: &[i16], x: i16) -> i16 {
    coefficients.iter().fold(0, |sum, &coefficient| times(sum, x) + coefficient)
}

/// The sRGB code of a channel's linear light, which is clipped to what the screen can show.
fn encode(light: i16) -> u16 {
    let mut power = i16::MAX - 2 * light.clamp(0, LINEAR_WHITE - 1);
    let mut code = SRGB_WHITE;
    for (squarings, weight) in SRGB_SHORTFALL {
        power = (0..squarings).fold(power, |power, _| times(power, power));
        code -= times(power, weight);
    }
    code as u16 >> 7
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    const M1: f64 = 2610.0 / 16384.0;
    const M2: f64 = 2523.0 / 32.0;
    const C: [f64; 3] = [3424.0 / 4096.0, 2413.0 / 128.0, 2392.0 / 128.0];

    fn nits(signal: f64) -> f64 {
        let p = signal.powf(1.0 / M2);
        1e4 * ((p - C[0]).max(0.0) / (C[1] - C[2] * p)).powf(1.0 / M1)
    }

    fn signal(nits: f64) -> f64 {
        let y = (nits / 1e4).powf(M1);
        ((C[0] + C[1] * y) / (1.0 + C[2] * y)).powf(M2)
    }

    /// The Hermite spline of BT.2390, from a source of 1000 nits to a screen of 203.
    fn eetf(e: f64) -> f64 {
        let (e, max) = (e / signal(1000.0), signal(203.0) / signal(1000.0));
        let knee = 1.5 * max - 0.5;
        let t = (e - knee) / (1.0 - knee);
        let spline = (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * knee
            + (t.powi(3) - 2.0 * t * t + t) * (1.0 - knee)
            + (3.0 * t * t - 2.0 * t.powi(3)) * max;
        signal(1000.0) * if e < knee { e } else { spline }
    }

    fn published(levels: [u16; 3], primaries: Primaries) -> [f64; 3] {
        let signals = levels.map(|level| (f64::from(level) / 8192.0).min(signal(1000.0)));
        let brightest = signals.into_iter().fold(1e-3, f64::max);
        let light = signals.map(|e| nits(e) * nits(eetf(brightest)) / nits(brightest) / 203.0);
        let matrix =
            [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]];
        let converted = matrix.map(|row| (0..3).map(|c| row[c] * light[c]).sum::<f64>());
        let shown = if primaries == Primaries::Bt2020 { converted } else { light };
        shown.map(|light| match light.clamp(0.0, 1.0) {
            dark @ ..0.0031308 => 255.0 * 12.92 * dark,
            light => 255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055),
        })
    }

    #[test]
    fn greys_stay_grey_and_within_a_code_of_the_published_curves() {
        for level in 0..=8192 {
            let [r, g, b] = to_srgb([level; 3], Primaries::Bt2020);
            let exact = published([level; 3], Primaries::Bt709)[0];
            assert!(
                r == g && g == b && (f64::from(r) - exact).abs() < 1.0,
                "{level}: {r}, {exact}"
            );
        }
        assert_eq!([0, 8192].map(|level| to_srgb([level; 3], Primaries::Bt2020)[0]), [0, 255]);
    }

    #[test]
    fn colours_follow_the_published_curves() {
        let mut rng = Rng::new(0);
        for primaries in [Primaries::Bt709, Primaries::Bt2020].repeat(20_000) {
            let levels = [(); 3].map(|()| rng.within(0..=7000) as u16);
            let found = to_srgb(levels, primaries);
            for (code, exact) in found.into_iter().zip(published(levels, primaries)) {
                // A dark channel of a bright colour is the small difference of large terms.
                let limit = if primaries == Primaries::Bt2020 && exact < 64.0 { 4.0 } else { 1.5 };
                assert!((f64::from(code) - exact).abs() < limit, "{levels:?}: {found:?}, {exact}");
            }
        }
    }
}
