//! The choices on which GPUs disagree, and the scalar operations that honour them.

mod precision;

use half::f16;

use crate::{Error, Result};

pub use precision::Precision;

/// Whether a product that feeds a sum is rounded first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contraction {
    /// Each operation is rounded to f32, as written.
    #[default]
    Off,
    /// `a * b + c` is one fused multiply-add.
    Fused,
}

/// How an f32 is rounded on its way into an f16 texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HalfStore {
    /// To nearest, ties to even.
    #[default]
    NearestEven,
    /// Toward zero, so a finite value never becomes infinite.
    TowardZero,
}

/// How an f32 is rounded on its way into an n-bit normalised texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnormStore {
    /// The f32 product with 2^n - 1, to nearest, ties to even.
    #[default]
    NearestEven,
    /// Truncated to n + 4 fractional bits, then scaled and rounded in integers, as NVIDIA does.
    FixedPoint,
    /// The exact product with 2^n - 1, rounded once, as Apple's GPUs are reported to do.
    ExactProduct,
}

/// What f32 arithmetic does with subnormal operands and results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subnormals {
    /// They count, as in IEEE 754.
    #[default]
    Kept,
    /// They become a zero of the same sign.
    Flushed,
}

/// The arithmetic that "bit-exact" refers to. Start from a preset and set single fields.
///
/// A conversion to half *inside* a kernel rounds to nearest even in all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Arithmetic {
    /// Whether multiplies fuse with adds.
    pub contraction: Contraction,
    /// How stores to f16 textures round.
    pub half_store: HalfStore,
    /// How stores to normalised textures round.
    pub unorm_store: UnormStore,
    /// Whether f32 subnormals survive.
    pub subnormals: Subnormals,
    /// Where PyroWave's decoder uses f16.
    pub precision: Precision,
    /// PyroWave's transform is rewritten as by the shader compiler of [`Self::H200`].
    pub(crate) h200_compiler: bool,
    /// Samples are 16-bit integers, so none of the choices above applies.
    pub(crate) fixed_point: bool,
}

impl Arithmetic {
    /// Every operation as written. The default, which every fast path has.
    pub const SPEC: Self = Self {
        contraction: Contraction::Off,
        half_store: HalfStore::NearestEven,
        unorm_store: UnormStore::NearestEven,
        subnormals: Subnormals::Kept,
        precision: Precision::Mixed,
        h200_compiler: false,
        fixed_point: false,
    };

    /// NVIDIA under Vulkan, as measured (but for subnormals). At [`Precision::Half`] and
    /// [`Precision::Single`], which were measured only there, it is [`Self::H200`].
    pub const NVIDIA: Self = Self {
        contraction: Contraction::Fused,
        half_store: HalfStore::TowardZero,
        unorm_store: UnormStore::FixedPoint,
        ..Self::SPEC
    };

    /// [`Self::NVIDIA`], and what the Vulkan driver of an H200 makes of PyroWave's transform: it
    /// merges the scaling into the first two lifting steps, and rounds every texel to f16 as it is
    /// fetched. Its precision 0 is always [`Precision::HalfSpirv`].
    pub const H200: Self = Self { h200_compiler: true, ..Self::NVIDIA };

    /// Apple GPUs under Metal's defaults, from published reports. Not measured.
    pub const APPLE: Self = Self {
        contraction: Contraction::Fused,
        half_store: HalfStore::TowardZero,
        unorm_store: UnormStore::ExactProduct,
        subnormals: Subnormals::Flushed,
        ..Self::SPEC
    };

    /// 16-bit integers, for PyroWave decoding alone. It is about twice as fast as
    /// [`SPEC`](Self::SPEC), and on real streams within one 8-bit code of it.
    pub const FIXED: Self = Self { fixed_point: true, ..Self::SPEC };

    const PRESETS: [(&str, Self); 5] = [
        ("spec", Self::SPEC),
        ("nvidia", Self::NVIDIA),
        ("h200", Self::H200),
        ("apple", Self::APPLE),
        ("fixed", Self::FIXED),
    ];

    /// The preset that the command's `--arith` calls `name`, at `precision` if one is given.
    ///
    /// # Errors
    /// No preset has that name, or `fixed` is given a precision.
    pub fn preset(name: &str, precision: Option<Precision>) -> Result<Self> {
        let Some((_, preset)) = Self::PRESETS.into_iter().find(|&(known, _)| known == name) else {
            let names = Self::PRESETS.map(|(name, _)| name).join(", ");
            return Err(Error::argument(format!("the arithmetic is {name:?}, not one of {names}")));
        };
        if preset.fixed_point && precision.is_some() {
            return Err(Error::argument("the fixed arithmetic has no floats, so no precision"));
        }
        Ok(preset.with_precision(precision.unwrap_or_default()))
    }

    /// The name of the preset that this is, at whatever precision.
    pub fn preset_name(self) -> Option<&'static str> {
        let plain = self.with_precision(Precision::Mixed);
        Self::PRESETS.into_iter().find_map(|(name, preset)| (preset == plain).then_some(name))
    }

    /// The same, at another precision. [`Self::FIXED`] has none, and stays as it is.
    #[must_use]
    pub const fn with_precision(self, precision: Precision) -> Self {
        if self.fixed_point { self } else { Self { precision, ..self } }
    }

    /// Whether PyroWave's transform is rewritten as [`Self::H200`] says.
    pub(crate) fn has_h200_compiler(self) -> bool {
        self.h200_compiler
            || ((self.precision.lifts_in_half() || self.precision == Precision::Single)
                && self.with_precision(Precision::Mixed) == Self::NVIDIA)
    }

    /// One of the transform's constants, as the compiled shader has it.
    pub(crate) fn lifting_constant(self, value: f32) -> f32 {
        match self.precision {
            Precision::HalfSpirv => toward_zero(value).to_f32(),
            Precision::Half if self.has_h200_compiler() => toward_zero(value).to_f32(),
            Precision::Half => f16::from_f32(value).to_f32(),
            _ => value,
        }
    }

    /// An operand or a result, as the ALU sees it.
    #[inline]
    pub(crate) fn flush(self, x: f32) -> f32 {
        if self.subnormals == Subnormals::Flushed && x.is_subnormal() {
            0.0f32.copysign(x)
        } else {
            x
        }
    }

    #[inline]
    pub(crate) fn add(self, a: f32, b: f32) -> f32 {
        self.flush(self.flush(a) + self.flush(b))
    }

    #[inline]
    pub(crate) fn sub(self, a: f32, b: f32) -> f32 {
        self.add(a, -b)
    }

    #[inline]
    pub(crate) fn mul(self, a: f32, b: f32) -> f32 {
        self.flush(self.flush(a) * self.flush(b))
    }

    #[inline]
    pub(crate) fn div(self, a: f32, b: f32) -> f32 {
        self.flush(self.flush(a) / self.flush(b))
    }

    /// An explicit `fma` call, which is fused whatever the contraction.
    #[inline]
    pub(crate) fn fma(self, a: f32, b: f32, c: f32) -> f32 {
        self.flush(fma(self.flush(a), self.flush(b), self.flush(c)))
    }

    /// The expression `a * b + c`, which a compiler may contract.
    #[inline]
    pub(crate) fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        match self.contraction {
            Contraction::Off => self.add(self.mul(a, b), c),
            Contraction::Fused => self.fma(a, b, c),
        }
    }

    /// What an f16 texture holds after `x` is written to it.
    pub(crate) fn store_half(self, x: f32) -> f16 {
        match self.half_store {
            HalfStore::NearestEven => f16::from_f32(x),
            HalfStore::TowardZero => toward_zero(x),
        }
    }

    /// What a normalised texture of `bits` bits, at most 16, holds after `x` is written to it.
    #[inline]
    pub(crate) fn store_unorm(self, x: f32, bits: u32) -> u16 {
        let unit = if x > 0.0 { x.min(1.0) } else { 0.0 };
        let top = (1u64 << bits) - 1;
        match self.unorm_store {
            UnormStore::NearestEven => (unit * top as f32).round_ties_even() as u16,
            UnormStore::ExactProduct => (f64::from(unit) * top as f64).round_ties_even() as u16,
            UnormStore::FixedPoint => {
                let fraction_bits = bits + 4;
                let fixed = (unit * (1u32 << fraction_bits) as f32) as u64;
                ((fixed * top + (1 << (fraction_bits - 1)) - 1) >> fraction_bits) as u16
            }
        }
    }
}

fn toward_zero(x: f32) -> f16 {
    let nearest = f16::from_f32(x);
    f16::from_bits(nearest.to_bits() - u16::from(nearest.to_f32().abs() > x.abs()))
}

/// `a * b + c` of three f16 values, ready to be rounded to f16 as if for the first time.
///
/// The f32 product is exact, and a sum rounded to odd survives the second rounding.
#[inline]
pub(crate) fn half_fma(a: f32, b: f32, c: f32) -> f32 {
    let product = a * b;
    let sum = product + c;
    let c_part = sum - product;
    let residue = (product - (sum - c_part)) + (c - c_part);
    let inexact = residue.abs() > 0.0;
    let overshot = inexact && (residue > 0.0) != (sum > 0.0);
    f32::from_bits((sum.to_bits() - u32::from(overshot)) | u32::from(inexact))
}

/// `a * b + c` with one rounding. The standard library's software version misrounds tiny results.
///
/// The f64 product is exact, and a sum rounded to odd survives the second rounding.
#[inline]
pub(crate) fn fma(a: f32, b: f32, c: f32) -> f32 {
    let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + c;
    let c_part = sum - product;
    let residue = (product - (sum - c_part)) + (c - c_part);
    let bits = sum.to_bits();
    if !sum.is_finite() || residue == 0.0 || bits & 1 == 1 {
        return sum as f32;
    }
    f64::from_bits(if (residue > 0.0) == (sum > 0.0) { bits + 1 } else { bits - 1 }) as f32
}

/// `x`, with every NaN replaced by `0x7fc00000`, for output that people hash.
#[inline]
pub(crate) fn canonical(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(0x7fc0_0000) } else { x }
}

/// Equal bits, where any NaN equals any NaN, because processors make different ones.
#[cfg(any(test, feature = "gpu"))]
pub(crate) fn same_bits(a: f32, b: f32) -> bool {
    canonical(a).to_bits() == canonical(b).to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fma_rounds_once() {
        // The product is a tie between two floats, which only the tiny addend breaks.
        let factor = 1.0 + 1.0 / 4096.0;
        assert_eq!(fma(factor, factor, 1e-30).to_bits(), 0x3f80_1001);
        assert_eq!(fma(factor, factor, -1e-30).to_bits(), 0x3f80_1000);
        assert_eq!(fma(-factor, factor, -1e-30).to_bits(), 0xbf80_1001);
        // The same among subnormals, where a tie sits at another bit.
        let [a, b, c] = [0x9700_0800, 0x1cff_f001, 0x0001_0002].map(f32::from_bits);
        assert_eq!(fma(a, b, c).to_bits(), 0x0001_0001);
    }

    #[test]
    fn half_stores_toward_zero_never_grow() {
        let store = |x| Arithmetic::NVIDIA.store_half(x).to_bits();
        assert_eq!([1.0009, -1.0009, 1e9, -1e9].map(store), [0x3c00, 0xbc00, 0x7bff, 0xfbff]);
        assert_eq!([f32::INFINITY, 5.9e-8, 6e-8].map(store), [0x7c00, 0, 1]);
        assert_eq!(Arithmetic::SPEC.store_half(1.0009).to_bits(), 0x3c01);
    }

    #[test]
    fn unorm_stores_clamp_and_part_at_ties() {
        let inputs = [f32::NAN, -1.0, 0.5, 2.0];
        assert_eq!(inputs.map(|x| Arithmetic::SPEC.store_unorm(x, 8)), [0, 0, 128, 255]);
        assert_eq!(inputs.map(|x| Arithmetic::NVIDIA.store_unorm(x, 8)), [0, 0, 127, 255]);
    }

    #[test]
    fn apples_unorm_store_rounds_the_exact_product() {
        let inputs = [(0.3, 8), (2.5 / 255.0, 8), (1.5 / 65535.0, 16)];
        assert_eq!(inputs.map(|(x, bits)| Arithmetic::APPLE.store_unorm(x, bits)), [77, 3, 1]);
        assert_eq!(inputs.map(|(x, bits)| Arithmetic::SPEC.store_unorm(x, bits)), [76, 2, 2]);
    }

    #[test]
    fn a_half_fma_rounds_once() {
        // The product is a tie between two halves, which only the tiny addend breaks.
        let bits = |c| f16::from_f32(half_fma(3.0, 683.0, c)).to_f32();
        assert_eq!([6e-8, 0.0, -6e-8].map(bits), [2050.0, 2048.0, 2048.0]);
    }

    #[test]
    fn presets_go_by_name_and_fixed_has_no_precision() -> Result<()> {
        let android = Arithmetic::preset("nvidia", Some("0".parse()?))?;
        assert_eq!((android.preset_name(), android.precision), (Some("nvidia"), Precision::Half));
        assert!(Arithmetic::preset("fixed", Some(Precision::Mixed)).is_err());
        assert!(Arithmetic::preset("amd", None).is_err() && "3".parse::<Precision>().is_err());
        Ok(())
    }

    #[test]
    fn flushing_keeps_the_sign() {
        assert_eq!(Arithmetic::APPLE.mul(-1e-30, 1e-10).to_bits(), 0x8000_0000);
        assert!(Arithmetic::SPEC.mul(-1e-30, 1e-10).is_subnormal());
    }
}
