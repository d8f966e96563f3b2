//! The blocks that made-up bands and frames are filled with.

use crate::cases::block::Recipe;
use crate::gpu::job::JobContext;
use crate::gpu::jobs::subject::DEQUANT;

/// Blocks that are about as sparse as video at 1.5 bits a pixel.
pub(super) const VIDEO_LIKE: Recipe =
    Recipe { base_planes: 0..=0, blocks: 70, cells: 50, coefficients: 40, ..Recipe::ORDINARY };

/// `recipe` without the quantiser codes from 200 on, if the shader may leave those undefined.
pub(super) fn defined(context: JobContext, recipe: Recipe) -> Recipe {
    let last = if context.shader(DEQUANT).is_bundled() { 255 } else { 199 };
    let last = last.min(*recipe.quant_codes.end());
    Recipe { quant_codes: *recipe.quant_codes.start()..=last, ..recipe }
}
