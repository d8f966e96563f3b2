//! The transforms and their weights, which the reference and the fast path share.

/// The weights of R, G and B in Y, Cb and Cr.
pub(super) const ICT: [[f32; 3]; 3] =
    [[0.299, 0.587, 0.114], [-0.16875, -0.33126, 0.5], [0.5, -0.41869, -0.08131]];
pub(super) const CR_IN_RED: f32 = 1.402;
pub(super) const CR_IN_GREEN: f32 = -0.71414;
pub(super) const CB_IN_GREEN: f32 = -0.34413;
pub(super) const CB_IN_BLUE: f32 = 1.772;

/// What [`inverse_ict_pinned`](super::inverse_ict_pinned) does before it adds the addends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// Nothing.
    #[default]
    None,
    /// It rounds to the nearest integer, ties to even.
    NearestEven,
}

#[derive(Clone, Copy)]
pub(super) enum Transform {
    ForwardRct,
    ForwardIct,
    InverseRct([f32; 3]),
    InverseIct([f32; 3]),
}
