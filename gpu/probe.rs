//! Measuring which [`Arithmetic`] a device has.

use bytemuck::cast_slice;
use half::f16;

use super::device::{Device, Dispatch, Format, Handle, Image, Kernel, Order};
use super::source::Source;
use crate::base::arithmetic::same_bits;
use crate::base::rng::Rng;
use crate::{
    Arithmetic, Contraction, Error, ErrorKind, HalfStore, Reason, Result, Subnormals, UnormStore,
};

const GROUP: usize = 64;
const TRIALS: usize = 16 * GROUP;

/// What a device turned out to do, with contraction turned off in the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Probe {
    /// The lanes in a simdgroup, or 0 if the device has no simdgroup functions.
    pub simdgroup_width: u32,
    /// The arithmetic that fits it best.
    pub arithmetic: Arithmetic,
    /// Each way in which even that one does not fit, in words. Empty if it fits.
    pub misfits: Vec<String>,
    /// What a load from an f32 texture does with subnormals.
    pub texture_loads: Subnormals,
    /// What a store to an f32 texture does with subnormals.
    pub texture_stores: Subnormals,
    /// Why the device refused a simdgroup function, if it lacks them, as an old or a virtual GPU
    /// may. Kernels that need one are then skipped.
    pub simdgroup_failure: Option<String>,
}

struct Prober<'a> {
    device: &'a (dyn Device + 'static),
    module: Handle,
    rng: Rng,
    misfits: Vec<String>,
}

/// An input, and what the device made of it.
type Observation<I> = (I, f32);

const MSL: &str = include_str!("shaders/probe.metal");

pub(super) fn probe(device: &(dyn Device + 'static)) -> Result<Probe> {
    let prober = |prefix: &str| {
        let module = device.compile(&Source::new("probe.metal", &[prefix, MSL].concat()), &[])?;
        Ok::<_, Error>(Prober { device, module, rng: Rng::new(0x9b0be), misfits: Vec::new() })
    };
    let with_simdgroups = prober("").and_then(|prober| Ok((prober.simdgroup_width()?, prober)));
    let (simdgroup_width, mut prober, simdgroup_failure) = match with_simdgroups {
        Ok((width, prober)) => (width, prober, None),
        // Only a missing feature may skip kernels: the device says that it has no simdgroup sums,
        // and it refuses to compile one. Wrong sums and failed runs are errors on any device.
        Err(error) if error.reason() == Reason::ShaderRejected && !device.promises_simdgroups() => {
            (0, prober("#define WITHOUT_SIMDGROUPS\n")?, Some(error.to_string()))
        }
        Err(error) => return Err(error),
    };
    let (contraction, subnormals) = prober.alu()?;
    let (half_store, unorm_store) = (prober.half_store()?, prober.unorm_store()?);
    let [texture_loads, texture_stores] = prober.f32_textures()?;
    Ok(Probe {
        simdgroup_width,
        arithmetic: Arithmetic {
            contraction,
            half_store,
            unorm_store,
            subnormals,
            ..Arithmetic::SPEC
        },
        misfits: prober.misfits,
        texture_loads,
        texture_stores,
        simdgroup_failure,
    })
}

impl Prober<'_> {
    fn dispatch(&self, name: &str, threads: usize) -> Dispatch {
        let kernel =
            Kernel { module: self.module.clone(), name: name.into(), order: Order::default() };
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

    /// The lanes in a simdgroup, or an error unless a prefix sum over some of them is right.
    fn simdgroup_width(&self) -> Result<u32> {
        let results = self.device.buffer(&[0; GROUP * 8])?;
        let dispatch = self.dispatch("probe_simdgroup", GROUP).bind(&[&results], &[]);
        let results: Vec<[u32; 2]> = self.device.result(dispatch, &results)?;
        let width = results[0][0];
        let is_active = |thread: &u32| thread % 3 != 2;
        for (thread, &[_, sum]) in (0..).zip(&results).filter(|(thread, _)| is_active(thread)) {
            let lanes = (thread - thread % width.max(1)..=thread).filter(is_active);
            let expected: u32 = lanes.map(|lane| lane + 1).sum();
            if sum != expected {
                let cause = format!(
                    "the device's simd_prefix_inclusive_sum gave {sum} in thread {thread}, not {expected}"
                );
                return Err(Error::new(ErrorKind::Io, cause));
            }
        }
        Ok(width)
    }

    /// For each of `operands` (a, b, c, d): a * b + c, a * d, a + c, and half(a).
    fn compute(&self, operands: &[[f32; 4]]) -> Result<[Vec<Observation<[f32; 4]>>; 4]> {
        let [inputs, results] = [(); 2].map(|()| self.device.buffer(cast_slice(operands)));
        let (inputs, results) = (inputs?, results?);
        let dispatch = self.dispatch("probe_arithmetic", operands.len());
        let dispatch = dispatch.bind(&[&inputs, &results], &[]);
        let results: Vec<[f32; 4]> = self.device.result(dispatch, &results)?;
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
        let dispatch = self.dispatch("probe_store", values.len()).bind(&[&inputs], &[&target]);
        self.device.result(dispatch, &target)
    }

    /// What an f32 texture does with subnormals when it is read, and when it is written.
    fn f32_textures(&mut self) -> Result<[Subnormals; 2]> {
        let values: Vec<f32> = (0..TRIALS).map(|_| self.float(0..=1)).collect();
        let image = Image::new(Format::R32Float, TRIALS, 1);
        let source = self.device.filled(Some(image), cast_slice(&values))?;
        let results = self.device.buffer(&vec![0; image.bytes()])?;
        let dispatch = self.dispatch("probe_load", TRIALS).bind(&[&results], &[&source]);
        let loaded = ("f32 texture load", self.device.result(dispatch, &results)?);
        let stored = ("f32 texture store", self.store(Format::R32Float, &values)?);
        Ok([loaded, stored].map(|(what, results)| {
            let seen: Vec<_> = values.iter().copied().zip(results).collect();
            self.fit(what, &[Subnormals::Kept, Subnormals::Flushed], &seen, |subnormals, x| {
                Arithmetic { subnormals, ..Arithmetic::SPEC }.flush(x)
            })
        }))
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
        // Next to a tie between two codes, it shows whether the product is rounded to f32 first.
        for top in [255.0, 65535.0] {
            values.extend((0..GROUP).map(|code| (code as f32 + 0.5) / top));
        }
        let bytes: Vec<u8> = self.store(Format::R8Unorm, &values)?;
        let words: Vec<u16> = self.store(Format::R16Unorm, &values)?;
        let narrow = values.iter().zip(bytes).map(|(&x, code)| ((x, 8), f32::from(code)));
        let wide = values.iter().zip(words).map(|(&x, code)| ((x, 16), f32::from(code)));
        let seen: Vec<_> = narrow.chain(wide).collect();
        let choices = [UnormStore::NearestEven, UnormStore::FixedPoint, UnormStore::ExactProduct];
        Ok(self.fit("unorm store of (value, bits)", &choices, &seen, |unorm_store, (x, bits)| {
            Arithmetic { unorm_store, ..Arithmetic::SPEC }.store_unorm(x, bits).into()
        }))
    }
}
