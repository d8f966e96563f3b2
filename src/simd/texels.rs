//! Fetching and converting texels.

use super::{Lanes, Wide};

pub(crate) trait Texels: Lanes {}

impl<const NEON: bool> Texels for Wide<NEON> {}

#[cfg(target_arch = "x86_64")]
impl Texels for super::Avx2 {}
