//! Moving a picture from frame to frame, since encoding the same one again costs nearly nothing.

use bitmirror::pyrowave::{PixelFormat, Shape};

/// How far the picture moves in a frame, in pixels. Both are even, so that chroma moves with it.
const ACROSS: usize = 6;
const DOWN: usize = 2;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Motion {
    /// The whole picture moves, so every block changes
    #[default]
    Pan,
    /// A small window moves over the still picture, as on a desktop
    Window,
    /// The pictures are encoded as they are
    None,
}

impl Motion {
    /// Replaces `moved` by the packed picture `pixels`, as it is after `frames` frames.
    pub fn apply(
        self,
        (format, shape): (PixelFormat, Shape),
        pixels: &[u8],
        frames: usize,
        moved: &mut Vec<u8>,
    ) {
        let (width, height) = (shape.width(), shape.height());
        pixels.clone_into(moved);
        let mut rest = &mut moved[..];
        for (row, rows) in format.plane_sizes(shape) {
            let plane;
            (plane, rest) = rest.split_at_mut(row * rows);
            let offset = |x: usize, y: usize| y * rows / height * row + x * row / width;
            match self {
                Self::Pan => {
                    plane.rotate_left(offset(frames * ACROSS, frames * DOWN) % (row * rows));
                }
                Self::Window => {
                    // The window is a sixth of each side, and shows the picture's top left corner.
                    let [window_width, window_height] = [width, height].map(|side| (side / 6) & !1);
                    let x = (frames * ACROSS % (width - window_width)) & !1;
                    let y = (frames * DOWN % (height - window_height)) & !1;
                    for start in (0..offset(0, window_height)).step_by(row).rev() {
                        let line = start..start + offset(window_width, 0);
                        plane.copy_within(line, start + offset(x, y));
                    }
                }
                Self::None => {}
            }
        }
    }
}
