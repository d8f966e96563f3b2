//! A frame's blocks, dequantised.

use std::sync::{Arc, LazyLock};

use crate::bitstream::layout::Band;
use crate::dequant::{self, ABSENT, BLOCK};
use crate::oracle::stage::StageId;
use crate::pyrowave::{Frame, Shape};
use crate::{Execution, PlaneMut, Result, Threading};

/// One block, row by row, before any rounding to f16. Models share those that they leave alone.
pub(in crate::oracle) type Coefficients = Arc<[f32; BLOCK * BLOCK]>;

pub(in crate::oracle) static ZEROS: LazyLock<Coefficients> =
    LazyLock::new(|| Arc::new([0.0; BLOCK * BLOCK]));

pub(in crate::oracle) struct Blocks<'a> {
    pub(in crate::oracle) frame: Frame<'a>,
    pub(in crate::oracle) shape: Shape,
    bands: Vec<(StageId, Band)>,
    right: Vec<Coefficients>,
}

/// The block whose record is `offset` words into `payload`.
pub(in crate::oracle) fn dequantise(payload: &[u8], offset: u32) -> Result<Coefficients> {
    let mut values = [0.0; BLOCK * BLOCK];
    let execution = Execution::default().with_threading(Threading::Single);
    dequant::band(&[offset], payload, PlaneMut::packed(&mut values, BLOCK, BLOCK)?, execution)?;
    Ok(Arc::new(values))
}

impl<'a> Blocks<'a> {
    pub(in crate::oracle) fn new(frame: &Frame<'a>) -> Result<Self> {
        let shape = frame.header.shape;
        let right = frame.offsets.iter().map(|&offset| match offset {
            ABSENT => Ok(ZEROS.clone()),
            _ => dequantise(frame.payload, offset),
        });
        let bands = shape.bands().map(|band| (StageId::of(&band), band)).collect();
        Ok(Self { frame: *frame, shape, bands, right: right.collect::<Result<_>>()? })
    }

    pub(in crate::oracle) fn count(&self) -> usize {
        self.right.len()
    }

    /// What a sound decoder makes of a block.
    pub(in crate::oracle) fn right(&self, index: usize) -> &Coefficients {
        &self.right[index]
    }

    pub(in crate::oracle) fn band(&self, id: StageId) -> Option<&Band> {
        self.bands.iter().find(|(known, _)| *known == id).map(|(_, band)| band)
    }
}
