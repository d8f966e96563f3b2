//! The DC shift, which only the last level applies.

/// What happens to the samples on their way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shift {
    /// Nothing: they are the next level's LL band.
    None,
    /// They get 0.5 added in f32, which makes them the picture.
    Dc,
}
