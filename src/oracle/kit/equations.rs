//! Cases for ports that work out a swizzled surface's addresses themselves, without tables.

use super::vector::Vector;
use crate::Result;
use crate::base::rng::Rng;
use crate::detile::{Config, Mode, Position, Surface, SurfaceOptions};

/// Wide enough for every coordinate bit that an equation reads, and no multiple of a block.
const SIZE: [u32; 3] = [1100, 1050, 9];

/// A case for each mode, and again for each other chip that gives it other addresses.
pub(super) fn all() -> Result<Vec<Vector>> {
    let mut vectors = Vec::new();
    for &mode in Mode::ALL {
        let mut seen = Vec::new();
        for &config in Config::ALL {
            let vector = case(mode, config)?;
            if !vector.outputs[0].bytes.is_empty() && !seen.contains(&vector.outputs) {
                seen.push(vector.outputs.clone());
                vectors.push(vector);
            }
        }
    }
    Ok(vectors)
}

/// Each bit of x, y and the layer alone, which gives that bit's terms, and then random positions.
fn positions() -> Vec<[u32; 3]> {
    let mut positions = vec![[0; 3], SIZE.map(|len| len - 1)];
    for (axis, len) in SIZE.into_iter().enumerate() {
        let alone = |bit| std::array::from_fn(|i| u32::from(i == axis) << bit);
        positions.extend((0..=len.ilog2()).map(alone));
    }
    let mut rng = Rng::new(0xe9a);
    positions.extend((0..100).map(|_| SIZE.map(|len| rng.within(0..=len - 1))));
    positions
}

fn case(mode: Mode, config: Config) -> Result<Vector> {
    let [width, height, layers] = SIZE;
    let options = SurfaceOptions::default().with_config(config).with_layers(layers);
    let (mut elements, mut offsets) = (Vec::new(), Vec::new());
    for bytes in [1, 2, 4, 8, 16] {
        // Not every mode has every size of element.
        let Ok(surface) = Surface::new(mode, bytes, width, height, options) else { continue };
        for [x, y, layer] in positions() {
            elements.extend([bytes, x, y, layer]);
            offsets.push(surface.address(Position { level: 0, layer, x, y })? as u32);
        }
    }
    let (number, name, chip) = (mode.number(), mode.name(), config.name());
    let proves = format!(
        "The address equations of {name} on {chip}. Each row of the input is an element's bytes, x, \
         y and layer, and the output has its offset in bytes."
    );
    Ok(Vector::new("detile::address", &format!("mode {number} {chip}"), proves)
        .integer("mode", number.into())
        .choice("config", chip)
        .integer("width", width.into())
        .integer("height", height.into())
        .integer("layers", layers.into())
        .input("elements", &[offsets.len(), 4], &elements)
        .output("offsets", &[offsets.len()], &offsets))
}
