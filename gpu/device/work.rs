//! What a device is asked to do: launches of kernels, and the transfers around them.

use super::memory::{Handle, Memory};

/// An entry point of a compiled file.
#[derive(Clone)]
pub(in crate::gpu) struct Kernel {
    pub module: Handle,
    pub name: String,
    pub order: Order,
}

/// For each index of a kernel's buffers and of its textures, the position in a [`Dispatch`]'s list
/// of what is bound there. Past the end of these, the position is the index.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::gpu) struct Order {
    pub buffers: Vec<usize>,
    pub textures: Vec<usize>,
    /// The kernel's indices of the buffers whose sizes it takes in one more buffer, if it does.
    pub measured: Option<Vec<usize>>,
}

/// One launch. Sampler 0 is always a nearest, normalised, mirrored-repeat one.
#[derive(Clone)]
pub(in crate::gpu) struct Dispatch {
    pub kernel: Kernel,
    pub buffers: Vec<Memory>,
    pub textures: Vec<Memory>,
    /// Binds this much threadgroup memory at index 0.
    pub threadgroup_bytes: usize,
    pub groups: [usize; 3],
    pub group_size: [usize; 3],
    /// The earlier dispatches of the same [`Work`] that must end before it starts.
    pub after: Vec<usize>,
}

impl Dispatch {
    /// Enough threadgroups of `group_size` to cover `threads`, with nothing bound.
    pub fn covering(kernel: Kernel, threads: [usize; 3], group_size: [usize; 3]) -> Self {
        Self {
            kernel,
            buffers: Vec::new(),
            textures: Vec::new(),
            threadgroup_bytes: 0,
            groups: [0, 1, 2].map(|axis| threads[axis].div_ceil(group_size[axis])),
            group_size,
            after: Vec::new(),
        }
    }

    pub fn bind(self, buffers: &[&Memory], textures: &[&Memory]) -> Self {
        let owned = |list: &[&Memory]| list.iter().copied().cloned().collect();
        Self { buffers: owned(buffers), textures: owned(textures), ..self }
    }

    /// Its buffers, and its textures, by the kernel's indices.
    pub(super) fn bound(&self) -> [impl Iterator<Item = &Memory>; 2] {
        let Order { buffers, textures, .. } = &self.kernel.order;
        [(&self.buffers, buffers), (&self.textures, textures)].map(|(list, order)| {
            (0..list.len()).map(move |index| &list[*order.get(index).unwrap_or(&index)])
        })
    }

    /// Whether `memory`, or a view of it, is among its bindings.
    pub(super) fn binds(&self, memory: &Memory) -> bool {
        self.buffers.iter().chain(&self.textures).any(|bound| bound.handle.is(&memory.handle))
    }
}

/// What is submitted to a device at once. A dispatch waits for the uploads that it binds, and a
/// download for the dispatches that bind it.
#[derive(Default)]
pub(in crate::gpu) struct Work<'a> {
    /// Memory, and all its new contents.
    pub uploads: Vec<(&'a Memory, &'a [u8])>,
    pub dispatches: &'a [Dispatch],
    pub downloads: Vec<&'a Memory>,
}
