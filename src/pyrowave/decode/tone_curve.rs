//! The constants of the mapping from PQ to sRGB, which `docs/reference/pixel-formats.md` describes.
//!
//! Every curve is a short polynomial in 16-bit integers. That needs no table look-ups, which
//! vectors do slowly, and gives the same bits on every processor. The coefficients are minimax
//! fits, and a test holds their result against the published formulas.
//!
//! The input is R'G'B' *levels*: PQ signals on a scale where 8192 is 10,000 nits.

/// The level of 1000 nits, where each channel is clipped.
pub(super) const SOURCE_PEAK: i16 = 6159;

/// The level of 88 nits, below which BT.2390's curve changes nothing.
pub(super) const KNEE: i16 = 4056;

/// BT.2390's curve from 1000 to 203 nits, as the factor `1 + x² * p(x)` on the square root of
/// light. `x` is twice the signal's excess over the knee. These are the coefficients of `p`,
/// highest power first, with 12 fractional bits.
pub(super) const COMPRESSION: [i16; 3] = [-13396, 31322, -21083];

/// The square root of the light of the PQ signal `x` is `x * p(x)`. These are the coefficients of
/// `p`, highest power first, on a scale where 203 nits give 2896. Eight times that root, squared
/// with 15 fractional bits, is [`LINEAR_WHITE`].
pub(super) const ROOT_OF_LIGHT: [i16; 6] = [21347, -25392, 20959, -1500, 3556, 802];

/// The linear light of the screen's white.
pub(super) const LINEAR_WHITE: i16 = 1 << 14;

/// BT.2020 to BT.709 primaries, with 15 fractional bits. Each channel gains these shares of its
/// excess over the next channel and over the one after that, counting round from blue to red. In
/// this form grey stays exactly grey.
pub(super) const TO_BT709: [[i16; 2]; 3] = [[19256, 2387], [274, 4081], [595, 3296]];

/// sRGB's encoding of the light `1 - d` falls short of white by a weighted sum of `d`, `d^2`,
/// `d^8`, `d^32` and `d^128`. Each entry has how often the previous power is squared to reach the
/// next, and that power's weight in codes with 7 fractional bits.
pub(super) const SRGB_SHORTFALL: [(usize, i16); 5] =
    [(0, 13626), (1, 7395), (2, 6831), (2, 2258), (2, 2530)];

/// The code 255 with 7 fractional bits, plus a half so that truncation rounds to nearest.
pub(super) const SRGB_WHITE: i16 = 255 * 128 + 64;
