//! What both directions of the CDF 9/7 wavelet transform share.

pub(crate) const ALPHA: f32 = -1.586_134_3;
pub(crate) const BETA: f32 = -0.052_980_117;
pub(crate) const GAMMA: f32 = 0.882_911_1;
pub(crate) const DELTA: f32 = 0.443_506_87;
pub(crate) const K: f32 = 1.230_174_1;
pub(crate) const INV_K: f32 = 1.0 / K;
