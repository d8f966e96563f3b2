//! What a texel index outside the texture means.

/// How a sampler treats coordinates outside the texture, as Metal defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// Outside texels are zero.
    ClampToZero,
    /// The edge texel continues outward.
    #[default]
    ClampToEdge,
    /// The texture tiles the plane.
    Repeat,
    /// The texture tiles the plane, flipped in every other tile, so the edge texel comes twice.
    MirroredRepeat,
    /// Outside texels have the sampler's border colour.
    ClampToBorder,
}

impl AddressMode {
    /// The texel that `index` reads on an axis of `size` texels, or `None` for the border.
    /// `size` is at least 1.
    pub(crate) fn resolve(self, index: i64, size: usize) -> Option<usize> {
        let size = size as i64;
        let texel = match self {
            _ if (0..size).contains(&index) => index,
            Self::ClampToZero | Self::ClampToBorder => return None,
            Self::ClampToEdge => index.clamp(0, size - 1),
            Self::Repeat => index.rem_euclid(size),
            Self::MirroredRepeat => {
                let phase = index.rem_euclid(2 * size);
                phase.min(2 * size - 1 - phase)
            }
        };
        Some(texel as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::AddressMode::{self, *};

    fn walk(mode: AddressMode) -> String {
        (-4..7).map(|i| mode.resolve(i, 3).map_or(".".into(), |texel| texel.to_string())).collect()
    }

    #[test]
    fn each_mode_continues_the_texture_its_own_way() {
        assert_eq!(walk(ClampToZero), "....012....");
        assert_eq!(walk(ClampToBorder), "....012....");
        assert_eq!(walk(ClampToEdge), "00000122222");
        assert_eq!(walk(Repeat), "20120120120");
        assert_eq!(walk(MirroredRepeat), "22100122100");
    }
}
