//! Measuring which [`Arithmetic`] a device has.

use bytemuck::cast_slice;
use half::f16;

use super::device::{Device, Dispatch, Format, Handle, Image, Kernel, Source};
use crate::arithmetic::same_bits;
use crate::cases::rng::Rng;
use crate::{Arithmetic, Contraction, HalfStore, Result, Subnormals, UnormStore};

const GROUP: usize = 64;
const TRIALS: usize = 16 * GROUP;

/// What a device turned out to do, with contraction turned off in the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Probe {
    /// The lanes in a simdgroup.
    pub simdgroup_width: u32,
    /// The arithmetic that fits it best.
    pub arithmetic: Arithmetic,
    /// Each way in which even that one does not fit, in words. Empty if it fits.
    pub misfits: Vec<String>,
}

struct Prober<'a> {
    device: &'a (dyn Device + 'static),
    module: Handle,
    rng: Rng,
    misfits: Vec<String>,
}

/// An input, and what the device made of it.
type Observation<I> = (I, f32);

pub(super) fn probe(device: &(dyn Device + 'static)) -> Result<Probe> {
    let source = Source::new("probe.metal", include_str!("shaders/probe.metal"));
    let module = device.compile(&source, &[])?;
    let mut prober = Prober { device, module, rng: Rng::new(0x9b0be), misfits: Vec::new() };
    let simdgroup_width = prober.simdgroup_width()?;
    let (contraction, subnormals) = prober.alu()?;
    let (half_store, unorm_store) = (prober.half_store()?, prober.unorm_store()?);
    let arithmetic = Arithmetic { contraction, half_store, unorm_store, subnormals };
    Ok(Probe { simdgroup_width, arithmetic, misfits: prober.misfits })
}

impl Prober<'_> {
    fn dispatch(&self, name: &'static str, threads: usize) -> Dispatch {
        let kernel = Kernel { module: self.module.clone(), name };
        Dispatch::covering(kernel, [threads, 1, 1], [GROUP, 1, 1])
    }

    /// The choice under which `model` misses the fewest observations. Any miss is a misfit.
    fn fit<C: Copy, I: Copy + std::fmt::Debug>(
        &mut self,
        what: &str,
        choices: &[C],
        observations: &[Observation<I>],
        model: impl Fn(C, I) -> f32,
    ) -> C {
        let model = &model;
        let misses = |choice: C| {
            observations
                .iter()
                .filter(move |&&(input, seen)| !same_bits(model(choice, input), seen))
        };
        let fewer = |best: C, next: C| match misses(next).count() < misses(best).count() {
            true => next,
            false => best,
        };
        let best = choices.iter().copied().fold(choices[0], fewer);
        if let Some(&(input, seen)) = misses(best).next() {
            self.misfits.push(format!(
                "{what}: {} of {} results fit no model; {input:?} gave {seen:?}, not {:?}",
                misses(best).count(),
                observations.len(),
                model(best, input)
            ));
        }
        best
    }

    /// A float of either sign with a random mantissa, whose exponent field is in `exponents`.
    fn float(&mut self, exponents: std::ops::RangeInclusive<u32>) -> f32 {
        f32::from_bits(self.rng.bits() & 0x807f_ffff | self.rng.within(exponents) << 23)
    }

    fn simdgroup_width(&mut self) -> Result<u32> {
        let results = self.device.buffer(&[0; GROUP * 8])?;
        self.device.run(&[self.dispatch("probe_simdgroup", GROUP).bind(&[&results], &[])])?;
        let results: Vec<[u32; 2]> = self.device.contents(&results)?;
        let width = results[0][0];
        let sums: Vec<_> =
            (0..).zip(&results).map(|(lane, [_, sum])| (lane, *sum as f32)).collect();
        self.fit("simdgroup prefix sum", &[()], &sums, |(), thread: u32| {
            let is_active = |lane: &u32| lane % 3 != 2;
            let lanes = (thread - thread % width.max(1)..=thread).filter(is_active);
            if is_active(&thread) { lanes.map(|lane| lane + 1).sum::<u32>() as f32 } else { 0.0 }
        });
        Ok(width)
    }

    /// For each of `operands` (a, b, c, d): a * b + c, a * d, a + c, and half(a).
    fn compute(&self, operands: &[[f32; 4]]) -> Result<[Vec<Observation<[f32; 4]>>; 4]> {
        let [inputs, results] = [(); 2].map(|()| self.device.buffer(cast_slice(operands)));
        let (inputs, results) = (inputs?, results?);
        let dispatch = self.dispatch("probe_arithmetic", operands.len());
        self.device.run(&[dispatch.bind(&[&inputs, &results], &[])])?;
        let results: Vec<[f32; 4]> = self.device.contents(&results)?;
        let column = |i: usize| operands.iter().zip(&results).map(|(&v, r)| (v, r[i])).collect();
        Ok([0, 1, 2, 3].map(column))
    }

    fn alu(&mut self) -> Result<(Contraction, Subnormals)> {
        let spec = Arithmetic::SPEC;
        let mut operands = |exponents: [_; 4]| {
            (0..TRIALS).map(|_| exponents.clone().map(|e| self.float(e))).collect()
        };
        let ordinary: Vec<_> = operands([100..=144, 120..=130, 110..=140, 120..=130]);
        let tiny: Vec<_> = operands([0..=2, 127..=127, 0..=2, 120..=130]);

        let [sums_of_products, _, _, halves] = self.compute(&ordinary)?;
        self.fit("half(x)", &[()], &halves, |(), [a, ..]| f16::from_f32(a).to_f32());
        let choices = [Contraction::Off, Contraction::Fused];
        let contraction =
            self.fit("a * b + c", &choices, &sums_of_products, |contraction, [a, b, c, _]| {
                Arithmetic { contraction, ..spec }.mul_add(a, b, c)
            });

        let [_, products, sums, _] = self.compute(&tiny)?;
        let choices = [Subnormals::Kept, Subnormals::Flushed];
        let subnormals = self.fit("subnormal products", &choices, &products, |subnormals, v| {
            Arithmetic { subnormals, ..spec }.mul(v[0], v[3])
        });
        self.fit("subnormal sums", &[subnormals], &sums, |subnormals, v| {
            Arithmetic { subnormals, ..spec }.add(v[0], v[2])
        });
        Ok((contraction, subnormals))
    }

    /// The texels that `values` become.
    fn store<T: bytemuck::Pod>(&self, format: Format, values: &[f32]) -> Result<Vec<T>> {
        let image = Image::new(format, values.len(), 1);
        let target = self.device.filled(Some(image), &vec![0; image.bytes()])?;
        let inputs = self.device.buffer(cast_slice(values))?;
        self.device
            .run(&[self.dispatch("probe_store", values.len()).bind(&[&inputs], &[&target])])?;
        self.device.contents(&target)
    }

    fn half_store(&mut self) -> Result<HalfStore> {
        let mut values: Vec<f32> = (0..TRIALS).map(|_| self.float(100..=144)).collect();
        for tie in &mut values[..GROUP] {
            *tie = f32::from_bits(tie.to_bits() & !0x1fff | 0x1000);
        }
        let texels: Vec<f16> = self.store(Format::R16Float, &values)?;
        let seen: Vec<_> = values.into_iter().zip(texels.into_iter().map(f32::from)).collect();
        let choices = [HalfStore::NearestEven, HalfStore::TowardZero];
        Ok(self.fit("f16 store", &choices, &seen, |half_store, x| {
            Arithmetic { half_store, ..Arithmetic::SPEC }.store_half(x).into()
        }))
    }

    fn unorm_store(&mut self) -> Result<UnormStore> {
        // What a decoder stores: a half, plus 0.5.
        let mut values: Vec<f32> =
            (0..TRIALS).map(|_| f16::from_f32(self.float(118..=126)).to_f32() + 0.5).collect();
        values[0] = 0.5;
        let bytes: Vec<u8> = self.store(Format::R8Unorm, &values)?;
        let words: Vec<u16> = self.store(Format::R16Unorm, &values)?;
        let narrow = values.iter().zip(bytes).map(|(&x, code)| ((x, 8), f32::from(code)));
        let wide = values.iter().zip(words).map(|(&x, code)| ((x, 16), f32::from(code)));
        let seen: Vec<_> = narrow.chain(wide).collect();
        let choices = [UnormStore::NearestEven, UnormStore::FixedPoint];
        Ok(self.fit("unorm store of (value, bits)", &choices, &seen, |unorm_store, (x, bits)| {
            Arithmetic { unorm_store, ..Arithmetic::SPEC }.store_unorm(x, bits).into()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::device::Host;

    /// Probes a host whose kernels start with `definition` of a macro.
    fn probe_with(definition: &str) -> Probe {
        probe(&Host::open(&[&format!("-D{definition}")]).unwrap()).unwrap()
    }

    #[test]
    fn a_store_toward_zero_is_recognised() {
        let probe = probe_with(
            "MSL_HALF_TEXEL(x)=(half_bits(x) - (fabs(half_value(half_bits(x))) > fabs(x)))",
        );
        let expected = Arithmetic { half_store: HalfStore::TowardZero, ..Arithmetic::SPEC };
        assert_eq!((probe.arithmetic, probe.misfits), (expected, Vec::new()));
    }

    #[test]
    fn a_store_that_nothing_models_is_a_misfit() {
        let probe = probe_with("MSL_HALF_TEXEL(x)=(half_bits(x) | 1)");
        assert!(matches!(&probe.misfits[..], [only] if only.starts_with("f16 store")), "{probe:?}");
    }
}
