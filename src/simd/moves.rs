//! Moving and shuffling opaque bytes.

use super::{Lanes, Wide};

pub(crate) trait Moves: Lanes {}

impl<const NEON: bool> Moves for Wide<NEON> {}

#[cfg(target_arch = "x86_64")]
impl Moves for super::Avx2 {}
