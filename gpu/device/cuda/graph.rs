//! Work as one CUDA graph, so that the GPU runs side by side whatever does not depend on each other.

use std::collections::HashMap;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUgraphNode, CUmemorytype, CUresult};
use cudarc::driver::{
    CudaEvent, CudaFunction, CudaSlice, CudaStream, DevicePtr, DriverError, PinnedHostSlice,
};

use crate::gpu::device::memory::{Image, Memory};
use crate::gpu::device::traits::{Recording, failure};
use crate::gpu::device::work::{Dispatch, Work};
use crate::gpu::source::{BUFFER_SLOTS, TEXTURE_SLOTS};
use crate::{Error, Result};

/// A compiled file: the wrapper of each kernel, by the kernel's name.
pub(super) type Functions = HashMap<String, CudaFunction>;

/// `msl::Bindings` of `runtime/bindings.h`.
#[repr(C)]
#[derive(Default)]
struct Bindings {
    buffers: [u64; BUFFER_SLOTS],
    textures: [Texture; TEXTURE_SLOTS],
}

#[repr(C)]
#[derive(Default)]
struct Texture {
    texels: u64,
    fields: [u32; 4],
}

pub(super) struct Graph {
    stream: Arc<CudaStream>,
    nodes: sys::CUgraph,
    executable: sys::CUgraphExec,
    start: CudaEvent,
    end: CudaEvent,
    // The nodes hold bare addresses, and these keep what is there alive.
    dispatches: Vec<Dispatch>,
    uploads: Vec<(Memory, PinnedHostSlice<u8>)>,
    downloads: Vec<(Memory, PinnedHostSlice<u8>)>,
}

#[derive(Clone, Copy)]
enum Direction {
    Upload,
    Download,
}

pub(super) fn failed(error: DriverError) -> Error {
    let text = error.error_string().map(|text| text.to_string_lossy()).unwrap_or_default();
    let hint = match error.0 {
        CUresult::CUDA_ERROR_ILLEGAL_ADDRESS | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS => {
            "; the host device can say which kernel strays, and where"
        }
        _ => "",
    };
    failure(format!("CUDA: {text} ({:?}){hint}", error.0))
}

fn succeeded(result: CUresult) -> Result<()> {
    result.result().map_err(failed)
}

impl Graph {
    pub fn new(stream: &Arc<CudaStream>, work: &Work) -> Result<Self> {
        let event = || stream.context().new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let mut graph = Self {
            stream: stream.clone(),
            nodes: null_mut(),
            executable: null_mut(),
            start: event().map_err(failed)?,
            end: event().map_err(failed)?,
            dispatches: work.dispatches.to_vec(),
            uploads: Vec::new(),
            downloads: Vec::new(),
        };
        // SAFETY: making the events has bound the context, and the call only writes the handle.
        succeeded(unsafe { sys::cuGraphCreate(&mut graph.nodes, 0) })?;

        let mut uploads = Vec::new();
        for &(memory, bytes) in &work.uploads {
            let mut pinned = graph.pinned(bytes)?;
            uploads.push((memory, graph.add_copy(Direction::Upload, memory, &mut pinned, &[])?));
            graph.uploads.push((memory.clone(), pinned));
        }
        let mut kernels = Vec::new();
        for dispatch in &graph.dispatches {
            let inputs = uploads.iter().filter(|(memory, _)| dispatch.binds(memory));
            let earlier = dispatch.after.iter().map(|&index| kernels[index]);
            let after: Vec<_> = inputs.map(|&(_, node)| node).chain(earlier).collect();
            kernels.push(graph.add_kernel(dispatch, &after)?);
        }
        for &memory in &work.downloads {
            let writers = work.dispatches.iter().zip(&kernels).filter(|(d, _)| d.binds(memory));
            let after: Vec<_> = writers.map(|(_, &node)| node).collect();
            let mut pinned = graph.pinned(&vec![0; memory.bytes])?;
            graph.add_copy(Direction::Download, memory, &mut pinned, &after)?;
            graph.downloads.push((memory.clone(), pinned));
        }
        // SAFETY: the graph is complete, and the call only writes the handle.
        succeeded(unsafe {
            sys::cuGraphInstantiateWithFlags(&mut graph.executable, graph.nodes, 0)
        })?;
        Ok(graph)
    }

    fn address(&self, memory: &Memory) -> u64 {
        memory.handle.get::<CudaSlice<u8>>().device_ptr(&self.stream).0
    }

    /// A copy of `bytes` in memory that the GPU's copy engines can reach.
    fn pinned(&self, bytes: &[u8]) -> Result<PinnedHostSlice<u8>> {
        // SAFETY: the new memory has the length of `bytes`, and is filled before anything reads it.
        unsafe {
            let pinned = self.stream.context().alloc_pinned_with_flags::<u8>(bytes.len(), 0);
            let mut pinned = pinned.map_err(failed)?;
            pinned.as_mut_ptr().map_err(failed)?.copy_from(bytes.as_ptr(), bytes.len());
            Ok(pinned)
        }
    }

    fn add_copy(
        &self,
        direction: Direction,
        memory: &Memory,
        pinned: &mut PinnedHostSlice<u8>,
        after: &[CUgraphNode],
    ) -> Result<CUgraphNode> {
        assert_eq!(pinned.len(), memory.bytes);
        let (host, device) = (pinned.as_mut_ptr().map_err(failed)?.cast(), self.address(memory));
        let types = [CUmemorytype::CU_MEMORYTYPE_HOST, CUmemorytype::CU_MEMORYTYPE_DEVICE];
        let [from, to] = match direction {
            Direction::Upload => types,
            Direction::Download => [types[1], types[0]],
        };
        // On each side, CUDA reads only the address that the memory type names.
        let copy = sys::CUDA_MEMCPY3D {
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcMemoryType: from,
            srcHost: host,
            srcDevice: device,
            srcArray: null_mut(),
            reserved0: null_mut(),
            srcPitch: memory.bytes,
            srcHeight: 1,
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstMemoryType: to,
            dstHost: host,
            dstDevice: device,
            dstArray: null_mut(),
            reserved1: null_mut(),
            dstPitch: memory.bytes,
            dstHeight: 1,
            WidthInBytes: memory.bytes,
            Height: 1,
            Depth: 1,
        };
        let (mut node, context) = (null_mut(), self.stream.context().cu_ctx());
        // SAFETY: both sides have the length that is copied, and live as long as the graph.
        succeeded(unsafe {
            sys::cuGraphAddMemcpyNode(
                &mut node,
                self.nodes,
                first(after),
                after.len(),
                &copy,
                context,
            )
        })?;
        Ok(node)
    }

    fn add_kernel(&self, dispatch: &Dispatch, after: &[CUgraphNode]) -> Result<CUgraphNode> {
        let mut bindings = Bindings::default();
        let [buffers, textures] = dispatch.bound();
        for (slot, memory) in bindings.buffers.iter_mut().zip(buffers) {
            *slot = self.address(memory);
        }
        for (slot, memory) in bindings.textures.iter_mut().zip(textures) {
            let fields = memory.image.map(Image::fields).unwrap_or_default();
            *slot = Texture { texels: self.address(memory), fields };
        }
        let mut arguments = [(&raw mut bindings).cast()];
        let [grid, group] = [dispatch.groups, dispatch.group_size].map(|n| n.map(|n| n as u32));
        let launch = sys::CUDA_KERNEL_NODE_PARAMS {
            func: dispatch.kernel.module.get::<Functions>()[&dispatch.kernel.name].cu_function(),
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: group[0],
            blockDimY: group[1],
            blockDimZ: group[2],
            sharedMemBytes: dispatch.threadgroup_bytes as u32,
            kernelParams: arguments.as_mut_ptr(),
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        };
        let mut node = null_mut();
        // SAFETY: every wrapper takes one `Bindings`, which the call copies. The memory lives as
        // long as the graph, and a kernel that strays faults on the GPU, not in this process.
        succeeded(unsafe {
            sys::cuGraphAddKernelNode_v2(&mut node, self.nodes, first(after), after.len(), &launch)
        })?;
        Ok(node)
    }
}

/// A list of dependencies as CUDA takes it: null if it is empty.
fn first(nodes: &[CUgraphNode]) -> *const CUgraphNode {
    if nodes.is_empty() { null() } else { nodes.as_ptr() }
}

impl Recording for Graph {
    fn replay(&mut self) -> Result<Duration> {
        self.start.record(&self.stream).map_err(failed)?;
        // SAFETY: the graph keeps what its nodes use, and `elapsed_ms` waits for them to end.
        succeeded(unsafe { sys::cuGraphLaunch(self.executable, self.stream.cu_stream()) })?;
        self.end.record(&self.stream).map_err(failed)?;
        let milliseconds = self.start.elapsed_ms(&self.end).map_err(failed)?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1000.0))
    }

    fn downloaded(&self) -> Result<Vec<Vec<u8>>> {
        let contents = self.downloads.iter().map(|(_, pinned)| pinned.as_slice().map_err(failed));
        contents.map(|bytes| Ok(bytes?.to_vec())).collect()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: both handles are this graph's alone, and CUDA refuses one that is still null.
        unsafe {
            let _ = sys::cuGraphExecDestroy(self.executable);
            let _ = sys::cuGraphDestroy(self.nodes);
        }
    }
}
