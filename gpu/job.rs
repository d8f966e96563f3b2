//! One piece of work, set up both for a device and for the CPU. Checking and timing share it.

use std::ops::RangeInclusive;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::device::{Device, Dispatch, Format, Image, Kernel, Memory, Work};
use super::frames::NamedFrame;
use super::probe::Probe;
use super::shaders::Shader;
use crate::oracle::pattern::{Pattern, UNWRITTEN};
use crate::{Arithmetic, Backend, Execution, Precision, Result, Subnormals};

/// The type of the numbers in an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    U8,
    U16,
    U32,
    F16,
    F32,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn of(format: Format) -> Self {
        match format {
            Format::R8Unorm | Format::Rgba8Unorm => Self::U8,
            Format::R16Unorm | Format::Rgba16Unorm => Self::U16,
            Format::R16Float | Format::Rgba16Float => Self::F16,
            Format::R32Float | Format::Rgba32Float => Self::F32,
            Format::Rgba32Uint => Self::U32,
        }
    }
}

/// The arrangement of an output, by which a message places an element.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub element: Element,
    pub channels: usize,
    pub width: usize,
    pub height: usize,
    pub layers: usize,
}

impl Layout {
    pub fn plane(element: Element, width: usize, height: usize) -> Self {
        Self { element, channels: 1, width, height, layers: 1 }
    }

    fn bytes(self) -> usize {
        self.element.bytes() * self.channels * self.width * self.height * self.layers
    }
}

pub(super) struct Output {
    pub name: &'static str,
    pub layout: Layout,
    pub memory: Memory,
    /// What the kernel finds there, if it reads it too.
    in_place: Option<Vec<u8>>,
    /// The CPU's copy, in words so that it can be viewed as any element.
    words: Vec<u32>,
}

impl Output {
    pub fn on_cpu(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.memory.bytes]
    }

    fn on_cpu_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[..self.memory.bytes]
    }
}

type CpuSide = Box<dyn FnMut(&mut [Output], Execution) -> Result<()>>;

/// Describes how the bytes that a device wrote differ from the reference's in a job's first output.
pub(super) type Describer =
    Box<dyn Fn(JobContext, Arithmetic, &Output, &[u8]) -> Result<Option<Pattern>>>;

/// For each element of a job's one output, where a GPU's result may lie.
pub(super) type Intervals = Vec<RangeInclusive<f32>>;

pub(super) struct Job {
    /// What sets this input apart, for people.
    pub case: String,
    pub dispatches: Vec<Dispatch>,
    pub outputs: Vec<Output>,
    /// Where the results may lie, for a kernel that is not held to equal bits.
    pub intervals: Option<Intervals>,
    /// Which of several accepted forms of its kernel this is, as a clause for the verdict.
    pub form: Option<&'static str>,
    /// Whether the CPU can also do the work in [`Arithmetic::FIXED`].
    pub has_fixed: bool,
    /// Only the jobs of the PyroWave kernels can describe a wrong output.
    pub describer: Option<Describer>,
    /// What changes from frame to frame, unlike parameters and tables.
    inputs: Vec<(Memory, Vec<u8>)>,
    cpu: CpuSide,
}

impl Job {
    /// Gives the CPU's in-place outputs their inputs back.
    pub fn rewind_cpu(&mut self) {
        for Output { in_place, words, .. } in &mut self.outputs {
            if let Some(bytes) = in_place {
                cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
            }
        }
    }

    pub fn run_on_cpu(&mut self, execution: Execution) -> Result<()> {
        (self.cpu)(&mut self.outputs, execution)
    }

    /// What the device should hold, by the reference in `arithmetic`.
    pub fn run_reference(&mut self, context: JobContext, arithmetic: Arithmetic) -> Result<()> {
        let reference = Execution::default().with_backend(Backend::Reference);
        self.rewind_cpu();
        self.run_on_cpu(reference.with_arithmetic(arithmetic))?;
        let stores = context.probe.map(|probe| probe.texture_stores);
        for output in &mut self.outputs {
            pass_through(output.memory.image, stores, &mut output.words);
        }
        Ok(())
    }

    /// The dispatches, between the uploads of the inputs and the downloads of the outputs.
    pub fn with_transfers(&self) -> Work<'_> {
        let in_place =
            self.outputs.iter().filter_map(|o| Some((&o.memory, o.in_place.as_deref()?)));
        let inputs = self.inputs.iter().map(|(memory, bytes)| (memory, &bytes[..]));
        Work {
            uploads: inputs.chain(in_place).collect(),
            dispatches: &self.dispatches,
            downloads: self.outputs.iter().map(|output| &output.memory).collect(),
        }
    }
}

/// Does to `texels` what the load from, or the store to, a texture of `image` does to subnormals.
fn pass_through<T: Pod>(image: Option<Image>, subnormals: Option<Subnormals>, texels: &mut [T]) {
    if let (Some(image), Some(subnormals @ Subnormals::Flushed)) = (image, subnormals)
        && Element::of(image.format) == Element::F32
    {
        let arithmetic = Arithmetic { subnormals, ..Arithmetic::SPEC };
        cast_slice_mut(texels).iter_mut().for_each(|x| *x = arithmetic.flush(*x));
    }
}

/// The device, the shaders and the settings with which jobs are set up.
#[derive(Clone, Copy)]
pub(super) struct JobContext<'a> {
    pub device: &'a (dyn Device + 'static),
    /// What is known of the device, once it has been probed.
    pub probe: Option<&'a Probe>,
    /// One shader for each kernel that the jobs dispatch.
    pub shaders: &'a [&'a Shader],
    /// It chooses the formats of a frame's textures, and the variant of our own `idwt`.
    pub precision: Precision,
    /// Whole PyroWave frames that the user supplied.
    pub frames: &'a [NamedFrame],
}

impl<'a> JobContext<'a> {
    pub fn shader(self, kernel: &str) -> &'a Shader {
        let found = self.shaders.iter().find(|shader| shader.kernel == kernel);
        found.expect("a subject lists the kernels that it dispatches")
    }

    pub fn kernel(self, kernel: &str) -> Result<Kernel> {
        self.shader(kernel).compiled(self.device, false, self.precision)
    }

    /// Why the device cannot run these shaders, if the probe has found a reason.
    pub fn obstacle(self) -> Option<String> {
        let lacks_simdgroups = self.probe?.simdgroup_failure.is_some();
        (lacks_simdgroups && self.shaders.iter().any(|shader| shader.uses_simdgroups()))
            .then(|| "its file uses simdgroup functions, which this device lacks".into())
    }

    /// A buffer of parameters or tables. It is padded as far as a shader may pad its struct.
    pub fn constants<T: Pod>(self, values: &[T]) -> Result<Memory> {
        let mut bytes = cast_slice::<T, u8>(values).to_vec();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        self.device.buffer(&bytes)
    }

    pub fn begin_job(self, case: impl Into<String>) -> JobBuilder<'a> {
        JobBuilder { context: self, case: case.into(), inputs: Vec::new(), outputs: Vec::new() }
    }
}

/// A job whose memory is being set up.
pub(super) struct JobBuilder<'a> {
    context: JobContext<'a>,
    case: String,
    inputs: Vec<(Memory, Vec<u8>)>,
    outputs: Vec<Output>,
}

impl JobBuilder<'_> {
    pub fn input_buffer<T: Pod>(&mut self, values: &[T]) -> Result<Memory> {
        self.input(None, values)
    }

    /// Afterwards `texels` are as the device loads them, for the CPU's side to use.
    pub fn input_texture<T: Pod>(&mut self, image: Image, texels: &mut [T]) -> Result<Memory> {
        let memory = self.input(Some(image), texels)?;
        pass_through(Some(image), self.context.probe.map(|probe| probe.texture_loads), texels);
        Ok(memory)
    }

    fn input<T: Pod>(&mut self, image: Option<Image>, values: &[T]) -> Result<Memory> {
        let memory = self.context.device.filled(image, cast_slice(values))?;
        self.inputs.push((memory.clone(), cast_slice(values).to_vec()));
        Ok(memory)
    }

    pub fn output_buffer(&mut self, name: &'static str, layout: Layout) -> Result<Memory> {
        self.output(name, layout, None, None)
    }

    pub fn output_texture(&mut self, name: &'static str, image: Image) -> Result<Memory> {
        let Image { format, width, height, layers } = image;
        let element = Element::of(format);
        let (channels, layers) = (format.bytes() / element.bytes(), layers.unwrap_or(1));
        self.output(name, Layout { element, channels, width, height, layers }, Some(image), None)
    }

    /// A buffer that the kernel both reads and writes.
    pub fn in_place<T: Pod>(
        &mut self,
        name: &'static str,
        element: Element,
        values: &[T],
    ) -> Result<Memory> {
        let layout = Layout::plane(element, values.len(), 1);
        self.output(name, layout, None, Some(cast_slice(values).to_vec()))
    }

    fn output(
        &mut self,
        name: &'static str,
        layout: Layout,
        image: Option<Image>,
        in_place: Option<Vec<u8>>,
    ) -> Result<Memory> {
        let words = vec![u32::from_ne_bytes([UNWRITTEN; 4]); layout.bytes().div_ceil(4)];
        let contents = in_place.as_deref().unwrap_or(&cast_slice(&words)[..layout.bytes()]);
        let memory = self.context.device.filled(image, contents)?;
        self.outputs.push(Output { name, layout, memory: memory.clone(), in_place, words });
        Ok(memory)
    }

    /// `cpu` does the work of `dispatches`, into the `N` outputs in the order of their making.
    pub fn finish<const N: usize>(
        self,
        dispatches: Vec<Dispatch>,
        mut cpu: impl FnMut([&mut [u8]; N], Execution) -> Result<()> + 'static,
    ) -> Job {
        let Self { case, inputs, outputs, .. } = self;
        let cpu = move |outputs: &mut [Output], execution| {
            let outputs: &mut [Output; N] = outputs.try_into().expect("one for each output");
            cpu(outputs.each_mut().map(Output::on_cpu_mut), execution)
        };
        Job {
            case,
            dispatches,
            outputs,
            intervals: None,
            form: None,
            has_fixed: false,
            describer: None,
            inputs,
            cpu: Box::new(cpu),
        }
    }
}
