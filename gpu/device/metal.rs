//! The `metal` device: Apple's compiler, and the system's default GPU.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr::NonNull;
use std::time::Duration;

use objc2::available;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_foundation::{NSError, NSRange, NSString};
use objc2_metal::{
    MTLBlitCommandEncoder, MTLBuffer, MTLCommandBuffer, MTLCommandEncoder, MTLCommandQueue,
    MTLCompileOptions, MTLComputeCommandEncoder, MTLComputePipelineState,
    MTLCreateSystemDefaultDevice, MTLDataType, MTLDevice, MTLFunctionConstantValues, MTLLibrary,
    MTLMathFloatingPointFunctions, MTLMathMode, MTLOrigin, MTLPixelFormat, MTLResourceOptions,
    MTLSamplerAddressMode, MTLSamplerDescriptor, MTLSamplerState, MTLSize, MTLStorageMode,
    MTLTexture, MTLTextureDescriptor, MTLTextureType, MTLTextureUsage,
};

use super::{Device, Dispatch, Format, Handle, Image, Kernel, Memory, Source, failure};
use crate::{Error, Result};

// Without this framework, a command-line program has no default device.
#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {}

type Object<T> = Retained<ProtocolObject<T>>;

pub(super) struct Metal {
    device: Object<dyn MTLDevice>,
    queue: Object<dyn MTLCommandQueue>,
    mirror_sampler: Object<dyn MTLSamplerState>,
}

struct Module {
    library: Object<dyn MTLLibrary>,
    constants: Retained<MTLFunctionConstantValues>,
    pipelines: RefCell<HashMap<&'static str, Object<dyn MTLComputePipelineState>>>,
}

/// A shared buffer. For a texture it is the staging area: private textures and blits work on
/// every Mac, which shared textures do not.
struct Allocation {
    buffer: Object<dyn MTLBuffer>,
    texture: Option<Object<dyn MTLTexture>>,
    /// A 2D view, if the texture is an array.
    first_layer: Option<Object<dyn MTLTexture>>,
}

#[derive(Clone, Copy)]
enum Direction {
    ToTexture,
    FromTexture,
}

fn failed(error: Retained<NSError>) -> Error {
    failure(format!("Metal: {}", error.localizedDescription()))
}

fn made<T>(object: Option<T>, what: &str) -> Result<T> {
    object.ok_or_else(|| failure(format!("Metal could not make {what}")))
}

fn size([width, height, depth]: [usize; 3]) -> MTLSize {
    MTLSize { width, height, depth }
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

    fn pipeline(&self, kernel: &Kernel) -> Result<Object<dyn MTLComputePipelineState>> {
        let module: &Module = kernel.module.get();
        if let Some(pipeline) = module.pipelines.borrow().get(kernel.name) {
            return Ok(pipeline.clone());
        }
        let name = NSString::from_str(kernel.name);
        let function =
            module.library.newFunctionWithName_constantValues_error(&name, &module.constants);
        let function = function.map_err(failed)?;
        let pipeline =
            self.device.newComputePipelineStateWithFunction_error(&function).map_err(failed)?;
        module.pipelines.borrow_mut().insert(kernel.name, pipeline.clone());
        Ok(pipeline)
    }

    /// Runs what `encode` puts into a command buffer, and returns the GPU's time for it.
    fn submit(
        &self,
        encode: impl FnOnce(&ProtocolObject<dyn MTLCommandBuffer>) -> Result<()>,
    ) -> Result<Duration> {
        autoreleasepool(|_| {
            let commands = made(self.queue.commandBuffer(), "a command buffer")?;
            encode(&commands)?;
            commands.commit();
            commands.waitUntilCompleted();
            if let Some(error) = commands.error() {
                return Err(failed(error));
            }
            let seconds = commands.GPUEndTime() - commands.GPUStartTime();
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
        })
    }

    /// Copies between a texture and its staging buffer. A plain buffer needs nothing.
    fn blit(&self, memory: &Memory, direction: Direction) -> Result<()> {
        let Allocation { buffer, texture, .. } = memory.handle.get();
        let (Some(texture), Some(image)) = (texture, memory.image) else { return Ok(()) };
        let (row_bytes, layer_bytes) = (image.width * image.format.bytes(), image.layer_bytes());
        let (origin, extent) =
            (MTLOrigin { x: 0, y: 0, z: 0 }, size([image.width, image.height, 1]));
        self.submit(|commands| {
            let encoder = made(commands.blitCommandEncoder(), "a blit encoder")?;
            for layer in 0..image.layers.unwrap_or(1) {
                let offset = layer * layer_bytes;
                // SAFETY: the region is one whole layer, and the buffer was sized for all of them.
                unsafe {
                    match direction {
                        Direction::ToTexture => encoder.copyFromBuffer_sourceOffset_sourceBytesPerRow_sourceBytesPerImage_sourceSize_toTexture_destinationSlice_destinationLevel_destinationOrigin(
                            buffer, offset, row_bytes, layer_bytes, extent, texture, layer, 0, origin,
                        ),
                        Direction::FromTexture => encoder.copyFromTexture_sourceSlice_sourceLevel_sourceOrigin_sourceSize_toBuffer_destinationOffset_destinationBytesPerRow_destinationBytesPerImage(
                            texture, layer, 0, origin, extent, buffer, offset, row_bytes, layer_bytes,
                        ),
                    }
                }
            }
            encoder.endEncoding();
            Ok(())
        })
        .map(drop)
    }

    fn bind(&self, encoder: &ProtocolObject<dyn MTLComputeCommandEncoder>, dispatch: &Dispatch) {
        // SAFETY: the indices are far below Metal's limits, the threadgroup length is a multiple
        // of 16, and the command buffer retains what is bound until it completes.
        unsafe {
            for (index, memory) in dispatch.buffers.iter().enumerate() {
                let buffer = &memory.handle.get::<Allocation>().buffer;
                encoder.setBuffer_offset_atIndex(Some(buffer), 0, index);
            }
            for (index, memory) in dispatch.textures.iter().enumerate() {
                let Allocation { texture, first_layer, .. } = memory.handle.get();
                let is_flat = memory.image.is_some_and(|image| image.layers.is_none());
                let view = first_layer.as_deref().filter(|_| is_flat);
                encoder.setTexture_atIndex(view.or(texture.as_deref()), index);
            }
            if dispatch.mirror_sampler {
                encoder.setSamplerState_atIndex(Some(&self.mirror_sampler), 0);
            }
            if dispatch.threadgroup_bytes > 0 {
                let bytes = dispatch.threadgroup_bytes.next_multiple_of(16);
                encoder.setThreadgroupMemoryLength_atIndex(bytes, 0);
            }
        }
    }
}

impl Device for Metal {
    fn description(&self) -> String {
        self.device.name().to_string()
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

    fn allocate(&self, bytes: usize, image: Option<Image>) -> Result<Handle> {
        let buffer =
            self.device.newBufferWithLength_options(bytes, MTLResourceOptions::StorageModeShared);
        let texture = image.map(|image| self.new_texture(image)).transpose()?;
        let array =
            texture.as_deref().filter(|_| image.is_some_and(|image| image.layers.is_some()));
        let first_layer = array.map(first_layer).transpose()?;
        Ok(Handle::new(Allocation { buffer: made(buffer, "a buffer")?, texture, first_layer }))
    }

    fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        let contents = memory.handle.get::<Allocation>().buffer.contents().cast::<u8>();
        // SAFETY: the buffer has this length, and the GPU is idle, since `submit` always waits.
        unsafe { contents.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.blit(memory, Direction::ToTexture)
    }

    fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        self.blit(memory, Direction::FromTexture)?;
        let contents = memory.handle.get::<Allocation>().buffer.contents().cast::<u8>();
        // SAFETY: the buffer has this length, and the GPU is idle, since `submit` always waits.
        unsafe { contents.as_ptr().copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    fn run(&self, dispatches: &[Dispatch]) -> Result<Duration> {
        // Whatever can fail comes first: Metal aborts on an encoder that is dropped unfinished.
        let mut pipelines = Vec::new();
        for dispatch in dispatches {
            let pipeline = self.pipeline(&dispatch.kernel)?;
            let threads: usize = dispatch.group_size.iter().product();
            if threads > pipeline.maxTotalThreadsPerThreadgroup() {
                let name = dispatch.kernel.name;
                return Err(Error::limit(format!("{name} cannot run {threads} threads a group")));
            }
            pipelines.push(pipeline);
        }
        self.submit(|commands| {
            // A serial encoder orders its dispatches and makes each one's writes visible.
            let encoder = made(commands.computeCommandEncoder(), "a compute encoder")?;
            for (dispatch, pipeline) in dispatches.iter().zip(&pipelines) {
                encoder.setComputePipelineState(pipeline);
                self.bind(&encoder, dispatch);
                let (groups, group_size) = (size(dispatch.groups), size(dispatch.group_size));
                encoder.dispatchThreadgroups_threadsPerThreadgroup(groups, group_size);
            }
            encoder.endEncoding();
            Ok(())
        })
    }
}
