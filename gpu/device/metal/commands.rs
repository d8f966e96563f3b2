//! Work as one Metal command buffer: the uploads, one concurrent compute encoder, the downloads.

use std::time::Duration;

use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_foundation::NSError;
use objc2_metal::{
    MTLBarrierScope, MTLBlitCommandEncoder, MTLBuffer, MTLCommandBuffer, MTLCommandEncoder,
    MTLCommandQueue, MTLComputeCommandEncoder, MTLComputePipelineState, MTLDispatchType, MTLOrigin,
    MTLSamplerState, MTLSize, MTLTexture,
};

use crate::gpu::device::memory::Memory;
use crate::gpu::device::traits::{Recording, failure};
use crate::gpu::device::work::Dispatch;
use crate::{Error, Result};

pub(super) type Object<T> = Retained<ProtocolObject<T>>;

/// Private storage, reached by blits. That works on every Mac, which shared textures do not.
pub(super) enum Allocation {
    Buffer(Object<dyn MTLBuffer>),
    Texture {
        whole: Object<dyn MTLTexture>,
        /// As a `texture2d`: the texture itself, or a view of an array's first layer.
        flat: Object<dyn MTLTexture>,
    },
}

/// Memory, and the shared buffer from or to which its contents travel.
type Transfer = (Memory, Object<dyn MTLBuffer>);

/// Dispatches that may run at the same time.
type Round = Vec<(Dispatch, Object<dyn MTLComputePipelineState>)>;

pub(super) struct Commands {
    pub queue: Object<dyn MTLCommandQueue>,
    pub sampler: Object<dyn MTLSamplerState>,
    pub uploads: Vec<Transfer>,
    pub rounds: Vec<Round>,
    pub downloads: Vec<Transfer>,
}

#[derive(Clone, Copy)]
enum Direction {
    Upload,
    Download,
}

pub(super) fn failed(error: Retained<NSError>) -> Error {
    failure(format!("Metal: {}", error.localizedDescription()))
}

pub(super) fn made<T>(object: Option<T>, what: &str) -> Result<T> {
    object.ok_or_else(|| failure(format!("Metal could not make {what}")))
}

fn size([width, height, depth]: [usize; 3]) -> MTLSize {
    MTLSize { width, height, depth }
}

// Nothing may fail while an encoder is open: Metal aborts on one that is dropped unfinished.
fn encode_transfers(
    commands: &ProtocolObject<dyn MTLCommandBuffer>,
    transfers: &[Transfer],
    direction: Direction,
) -> Result<()> {
    if !transfers.is_empty() {
        let encoder = made(commands.blitCommandEncoder(), "a blit encoder")?;
        transfers.iter().for_each(|transfer| blit(&encoder, transfer, direction));
        encoder.endEncoding();
    }
    Ok(())
}

fn blit(
    encoder: &ProtocolObject<dyn MTLBlitCommandEncoder>,
    (memory, staged): &Transfer,
    direction: Direction,
) {
    let (texture, image) = match memory.handle.get() {
        Allocation::Texture { whole, .. } => (whole, memory.image.expect("a texture has an image")),
        Allocation::Buffer(buffer) => {
            let (from, to) = match direction {
                Direction::Upload => (staged, buffer),
                Direction::Download => (buffer, staged),
            };
            // SAFETY: both buffers were made for the same contents, so they have one length.
            return unsafe {
                encoder.copyFromBuffer_sourceOffset_toBuffer_destinationOffset_size(
                    from,
                    0,
                    to,
                    0,
                    from.length(),
                );
            };
        }
    };
    let (row_bytes, layer_bytes) = (image.width * image.format.bytes(), image.layer_bytes());
    let (origin, extent) = (MTLOrigin { x: 0, y: 0, z: 0 }, size([image.width, image.height, 1]));
    for layer in 0..image.layers.unwrap_or(1) {
        let offset = layer * layer_bytes;
        // SAFETY: the region is one whole layer, and the buffer was sized for all of them.
        unsafe {
            match direction {
                Direction::Upload => encoder.copyFromBuffer_sourceOffset_sourceBytesPerRow_sourceBytesPerImage_sourceSize_toTexture_destinationSlice_destinationLevel_destinationOrigin(
                    staged, offset, row_bytes, layer_bytes, extent, texture, layer, 0, origin,
                ),
                Direction::Download => encoder.copyFromTexture_sourceSlice_sourceLevel_sourceOrigin_sourceSize_toBuffer_destinationOffset_destinationBytesPerRow_destinationBytesPerImage(
                    texture, layer, 0, origin, extent, staged, offset, row_bytes, layer_bytes,
                ),
            }
        }
    }
}

impl Commands {
    fn encode_dispatches(&self, commands: &ProtocolObject<dyn MTLCommandBuffer>) -> Result<()> {
        if self.rounds.is_empty() {
            return Ok(());
        }
        let encoder = commands.computeCommandEncoderWithDispatchType(MTLDispatchType::Concurrent);
        let encoder = made(encoder, "a compute encoder")?;
        for (index, round) in self.rounds.iter().enumerate() {
            if index > 0 {
                encoder
                    .memoryBarrierWithScope(MTLBarrierScope::Buffers | MTLBarrierScope::Textures);
            }
            for (dispatch, pipeline) in round {
                encoder.setComputePipelineState(pipeline);
                self.bind(&encoder, dispatch);
                let (groups, group_size) = (size(dispatch.groups), size(dispatch.group_size));
                encoder.dispatchThreadgroups_threadsPerThreadgroup(groups, group_size);
            }
        }
        encoder.endEncoding();
        Ok(())
    }

    fn bind(&self, encoder: &ProtocolObject<dyn MTLComputeCommandEncoder>, dispatch: &Dispatch) {
        // SAFETY: the indices are far below Metal's limits, the threadgroup length is a multiple
        // of 16, and the command buffer retains what is bound until it completes.
        unsafe {
            for (index, memory) in dispatch.bound().into_iter().flat_map(Iterator::enumerate) {
                match memory.handle.get() {
                    Allocation::Buffer(buffer) => {
                        encoder.setBuffer_offset_atIndex(Some(buffer), 0, index);
                    }
                    Allocation::Texture { whole, flat } => {
                        let is_array = memory.image.is_some_and(|image| image.layers.is_some());
                        encoder
                            .setTexture_atIndex(Some(if is_array { whole } else { flat }), index);
                    }
                }
            }
            encoder.setSamplerState_atIndex(Some(&self.sampler), 0);
            if dispatch.threadgroup_bytes > 0 {
                let bytes = dispatch.threadgroup_bytes.next_multiple_of(16);
                encoder.setThreadgroupMemoryLength_atIndex(bytes, 0);
            }
        }
    }
}

impl Recording for Commands {
    fn replay(&mut self) -> Result<Duration> {
        autoreleasepool(|_| {
            let commands = made(self.queue.commandBuffer(), "a command buffer")?;
            encode_transfers(&commands, &self.uploads, Direction::Upload)?;
            self.encode_dispatches(&commands)?;
            encode_transfers(&commands, &self.downloads, Direction::Download)?;
            commands.commit();
            commands.waitUntilCompleted();
            if let Some(error) = commands.error() {
                return Err(failed(error));
            }
            let seconds = commands.GPUEndTime() - commands.GPUStartTime();
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
        })
    }

    fn downloaded(&self) -> Result<Vec<Vec<u8>>> {
        let contents = |(memory, staged): &Transfer| {
            // SAFETY: the buffer is at least this long, and the GPU is idle, since `replay` waits.
            unsafe { std::slice::from_raw_parts(staged.contents().cast().as_ptr(), memory.bytes) }
                .to_vec()
        };
        Ok(self.downloads.iter().map(contents).collect())
    }
}
