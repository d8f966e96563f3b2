//! Threads that share memory and meet at barriers.

use super::Simdgroup;

/// A threadgroup of `THREADS` threads, each with its own `Registers`, around one `Shared` memory.
///
/// A kernel is a series of phases. Every thread finishes one phase before any starts the next,
/// so the end of a phase is a `threadgroup_barrier`.
pub(crate) struct Threadgroup<const THREADS: usize, Registers, Shared> {
    registers: [Registers; THREADS],
    shared: Shared,
}

impl<const THREADS: usize, Registers: Copy + Default, Shared>
    Threadgroup<THREADS, Registers, Shared>
{
    pub(crate) fn new(shared: Shared) -> Self {
        Self { registers: [Registers::default(); THREADS], shared }
    }

    /// A phase in which threads work alone. `body` gets the thread's index.
    pub(crate) fn phase(&mut self, mut body: impl FnMut(usize, &mut Registers, &mut Shared)) {
        for (thread, registers) in self.registers.iter_mut().enumerate() {
            body(thread, registers, &mut self.shared);
        }
    }

    /// A phase with operations across lanes. `body` gets the registers of one simdgroup, by lane.
    pub(crate) fn simd_phase(
        &mut self,
        width: usize,
        mut body: impl FnMut(Simdgroup, &mut [Registers], &mut Shared),
    ) {
        for (index, lanes) in self.registers.chunks_mut(width).enumerate() {
            body(Simdgroup { index, width }, lanes, &mut self.shared);
        }
    }
}
