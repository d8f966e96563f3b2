//! The `metal` device: Apple's compiler, and the system's default GPU.

#![allow(unsafe_code)]

mod commands;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr::NonNull;

use objc2::available;
use objc2::rc::Retained;
use objc2::runtime::ProtocolObject;
use objc2_foundation::{NSRange, NSString};
use objc2_metal::{
    MTLBuffer, MTLCommandQueue, MTLCompileOptions, MTLComputePipelineState,
    MTLCreateSystemDefaultDevice, MTLDataType, MTLDevice, MTLFunctionConstantValues, MTLGPUFamily,
    MTLLibrary, MTLMathFloatingPointFunctions, MTLMathMode, MTLPixelFormat, MTLResourceOptions,
    MTLSamplerAddressMode, MTLSamplerDescriptor, MTLSamplerState, MTLStorageMode, MTLTexture,
    MTLTextureDescriptor, MTLTextureType, MTLTextureUsage,
};

use super::memory::{Format, Handle, Image, Memory};
use super::traits::{Device, Recording};
use super::work::{Dispatch, Work};
use crate::gpu::source::Source;
use crate::{Error, Reason, Result};
use commands::{Allocation, Commands, Object, failed, made};

// Without this framework, a command-line program has no default device.
#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {}

pub(super) struct Metal {
    device: Object<dyn MTLDevice>,
    queue: Object<dyn MTLCommandQueue>,
    mirror_sampler: Object<dyn MTLSamplerState>,
}

struct Module {
    library: Object<dyn MTLLibrary>,
    constants: Retained<MTLFunctionConstantValues>,
    pipelines: RefCell<HashMap<String, Object<dyn MTLComputePipelineState>>>,
}

fn safe_math() -> Retained<MTLCompileOptions> {
    let options = MTLCompileOptions::new();
    if available!(macos = 15.0) {
        options.setMathMode(MTLMathMode::Safe);
        options.setMathFloatingPointFunctions(MTLMathFloatingPointFunctions::Precise);
    } else {
        #[allow(deprecated)]
        options.setFastMathEnabled(false);
    }
    options
}

fn first_layer(array: &ProtocolObject<dyn MTLTexture>) -> Result<Object<dyn MTLTexture>> {
    let (format, first) = (array.pixelFormat(), NSRange::new(0, 1));
    // SAFETY: every texture has a level 0 and a layer 0.
    let view = unsafe {
        array.newTextureViewWithPixelFormat_textureType_levels_slices(
            format,
            MTLTextureType::Type2D,
            first,
            first,
        )
    };
    made(view, "a texture view")
}

impl Metal {
    pub fn open() -> Result<Self> {
        let device = MTLCreateSystemDefaultDevice()
            .ok_or_else(|| Error::unsupported("this Mac has no Metal device"))?;
        let descriptor = MTLSamplerDescriptor::new();
        descriptor.setSAddressMode(MTLSamplerAddressMode::MirrorRepeat);
        descriptor.setTAddressMode(MTLSamplerAddressMode::MirrorRepeat);
        Ok(Self {
            queue: made(device.newCommandQueue(), "a command queue")?,
            mirror_sampler: made(device.newSamplerStateWithDescriptor(&descriptor), "a sampler")?,
            device,
        })
    }

    fn new_texture(&self, image: Image) -> Result<Object<dyn MTLTexture>> {
        let descriptor = MTLTextureDescriptor::new();
        descriptor.setPixelFormat(match image.format {
            Format::R16Float => MTLPixelFormat::R16Float,
            Format::R32Float => MTLPixelFormat::R32Float,
            Format::R8Unorm => MTLPixelFormat::R8Unorm,
            Format::R16Unorm => MTLPixelFormat::R16Unorm,
            Format::Rgba8Unorm => MTLPixelFormat::RGBA8Unorm,
            Format::Rgba16Unorm => MTLPixelFormat::RGBA16Unorm,
            Format::Rgba16Float => MTLPixelFormat::RGBA16Float,
            Format::Rgba32Float => MTLPixelFormat::RGBA32Float,
            Format::Rgba32Uint => MTLPixelFormat::RGBA32Uint,
        });
        if image.layers.is_some() {
            descriptor.setTextureType(MTLTextureType::Type2DArray);
        }
        descriptor.setUsage(MTLTextureUsage::ShaderRead | MTLTextureUsage::ShaderWrite);
        descriptor.setStorageMode(MTLStorageMode::Private);
        // SAFETY: no size is 0, and none exceeds Metal's 16384, which is also a frame's limit.
        unsafe {
            descriptor.setWidth(image.width);
            descriptor.setHeight(image.height);
            descriptor.setArrayLength(image.layers.unwrap_or(1));
        }
        made(self.device.newTextureWithDescriptor(&descriptor), "a texture")
    }

    /// A buffer of at least `bytes`. Blits move whole words, and structs are padded to 16 bytes.
    fn new_buffer(
        &self,
        bytes: usize,
        options: MTLResourceOptions,
    ) -> Result<Object<dyn MTLBuffer>> {
        made(
            self.device.newBufferWithLength_options(bytes.next_multiple_of(16), options),
            "a buffer",
        )
    }

    /// A copy of `bytes` that both the CPU and the GPU can reach.
    fn staged(&self, bytes: &[u8]) -> Result<Object<dyn MTLBuffer>> {
        let buffer = self.new_buffer(bytes.len(), MTLResourceOptions::StorageModeShared)?;
        // SAFETY: the buffer is at least this long, and nothing else has it yet.
        unsafe { buffer.contents().cast::<u8>().as_ptr().copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(buffer)
    }

    fn pipeline(&self, dispatch: &Dispatch) -> Result<Object<dyn MTLComputePipelineState>> {
        let (module, name): (&Module, _) = (dispatch.kernel.module.get(), &dispatch.kernel.name);
        let mut pipelines = module.pipelines.borrow_mut();
        if !pipelines.contains_key(name) {
            let function = module
                .library
                .newFunctionWithName_constantValues_error(
                    &NSString::from_str(name),
                    &module.constants,
                )
                .map_err(failed)?;
            let pipeline = self.device.newComputePipelineStateWithFunction_error(&function);
            // This is where the GPU's own compiler runs, and where a missing feature shows.
            let pipeline =
                pipeline.map_err(|error| failed(error).because(Reason::ShaderRejected))?;
            pipelines.insert(name.clone(), pipeline);
        }
        let threads: usize = dispatch.group_size.iter().product();
        if threads > pipelines[name].maxTotalThreadsPerThreadgroup() {
            return Err(Error::limit(format!("{name} cannot run {threads} threads a group")));
        }
        Ok(pipelines[name].clone())
    }
}

impl Device for Metal {
    fn description(&self) -> String {
        self.device.name().to_string()
    }

    fn promises_simdgroups(&self) -> bool {
        [MTLGPUFamily::Apple7, MTLGPUFamily::Mac2].iter().any(|&f| self.device.supportsFamily(f))
    }

    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle> {
        // Safe math alone still fuses within a statement.
        let text =
            format!("#pragma METAL fp contract(off)\n{}{}", source.line_directive(1), source.text);
        let library = self
            .device
            .newLibraryWithSource_options_error(&NSString::from_str(&text), Some(&safe_math()))
            .map_err(|error| source.rejected(&error.localizedDescription().to_string()))?;
        let values = MTLFunctionConstantValues::new();
        for (index, value) in constants.iter().enumerate() {
            let value = NonNull::from(value).cast();
            // SAFETY: MSL's bool is one byte, as Rust's is, and Metal copies it during the call.
            unsafe { values.setConstantValue_type_atIndex(value, MTLDataType::Bool, index) };
        }
        Ok(Handle::new(Module { library, constants: values, pipelines: RefCell::default() }))
    }

    fn allocate(&self, image: Option<Image>, contents: &[u8]) -> Result<Handle> {
        let bytes = contents.len();
        let allocation = match image {
            None => {
                Allocation::Buffer(self.new_buffer(bytes, MTLResourceOptions::StorageModePrivate)?)
            }
            Some(image) => {
                let whole = self.new_texture(image)?;
                let flat =
                    if image.layers.is_some() { first_layer(&whole)? } else { whole.clone() };
                Allocation::Texture { whole, flat }
            }
        };
        let memory = Memory { handle: Handle::new(allocation), bytes, image };
        self.record(&Work { uploads: vec![(&memory, contents)], ..Work::default() })?.replay()?;
        Ok(memory.handle)
    }

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>> {
        let staged = |memory: &Memory, bytes: &[u8]| Ok((memory.clone(), self.staged(bytes)?));
        let uploads = work.uploads.iter().map(|(memory, bytes)| staged(memory, bytes));
        let downloads = work.downloads.iter().map(|memory| staged(memory, &vec![0; memory.bytes]));
        // Metal's barriers hold back everything, so dispatches go in rounds: each in the first
        // round after all that it waits for.
        let (mut rounds, mut round_of) = (Vec::new(), Vec::new());
        for dispatch in work.dispatches {
            let round =
                dispatch.after.iter().map(|&earlier| round_of[earlier] + 1).max().unwrap_or(0);
            round_of.push(round);
            if round == rounds.len() {
                rounds.push(Vec::new());
            }
            rounds[round].push((dispatch.clone(), self.pipeline(dispatch)?));
        }
        Ok(Box::new(Commands {
            queue: self.queue.clone(),
            sampler: self.mirror_sampler.clone(),
            uploads: uploads.collect::<Result<_>>()?,
            rounds,
            downloads: downloads.collect::<Result<_>>()?,
        }))
    }
}
