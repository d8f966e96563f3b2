//! Swizzled surfaces.

pub mod kernel;

use bitmirror::detile::{Config, Mode, Position, Surface, SurfaceOptions};

use crate::context::{bitmirror_context, run};
use crate::pointers::{borrow, disjoint, plane, plane_mut, slice, slice_mut, span, store, unused};
use crate::status::{Result, bitmirror_status, guard, lookup};

/// A GFX10 GPU's arrangement of pipes and packers.
pub type bitmirror_config = u32;
/// The PlayStation 5.
pub const BITMIRROR_CONFIG_PS5: bitmirror_config = 0;
/// What SharpEmu's tables assume.
pub const BITMIRROR_CONFIG_SHARPEMU: bitmirror_config = 1;
/// The Radeon RX 6800 and 6900.
pub const BITMIRROR_CONFIG_NAVI21: bitmirror_config = 2;
/// The Steam Deck.
pub const BITMIRROR_CONFIG_VANGOGH: bitmirror_config = 3;

const CONFIGS: &[(u32, Config)] = &[
    (BITMIRROR_CONFIG_PS5, Config::Ps5),
    (BITMIRROR_CONFIG_SHARPEMU, Config::SharpEmu),
    (BITMIRROR_CONFIG_NAVI21, Config::Navi21),
    (BITMIRROR_CONFIG_VANGOGH, Config::VanGogh),
];

/// A single-sample GFX10 surface: 2D, an array or a volume. The first four fields are required.
#[repr(C)]
pub struct bitmirror_surface {
    /// The swizzle mode: 0 (linear), 1, 2, 5, 6, 9, 10, 17, 18, 21, 22, or 24 to 27.
    pub mode: u32,
    /// 1, 2, 4, 8 or 16. An element is a pixel, or a block of a compressed format.
    pub bytes_per_element: u32,
    /// Pixels in a row of level 0.
    pub width: u32,
    /// Rows of pixels in level 0.
    pub height: u32,
    /// The GPU.
    pub config: bitmirror_config,
    /// Array layers or cube faces. 0 is 1.
    pub layers: u32,
    /// For layers cut out of an array, the index that the first one had there.
    pub first_layer: u32,
    /// Mip levels. 0 is 1.
    pub levels: u32,
    /// Only the `_T` and `_X` modes use it.
    pub pipe_bank_xor: u32,
    /// Columns of pixels in an element: 4 for BC1 to BC7. 0 is 1.
    pub element_width: u32,
    /// Rows of pixels in an element. 0 is 1.
    pub element_height: u32,
    /// Slices in level 0 of a volume, which take the place of layers in every call. 0 is a 2D
    /// surface, whose layout differs from that of a volume of one slice.
    pub depth: u64,
    /// In mode 0 with one level: elements from one row to the next, which must come to a multiple of
    /// 256 bytes. 0 is the least that holds a row.
    pub pitch: u64,
    pub reserved: [u64; 2],
}

/// The sizes of a surface and of one of its levels.
#[repr(C)]
pub struct bitmirror_surface_sizes {
    /// Every level of every layer, tiled.
    pub tiled_bytes: usize,
    /// Every level of one layer, or of `block_depth` slices, tiled.
    pub slice_bytes: usize,
    /// This level of every layer, tightly packed.
    pub linear_bytes: usize,
    /// Elements in a row of this level.
    pub width: u32,
    /// Rows of elements in this level.
    pub height: u32,
    /// Slices in this level: 1, except in a volume.
    pub depth: u32,
    /// Slices that a block covers.
    pub block_depth: u32,
    pub reserved: [u64; 3],
}

/// A rectangle of elements in one level of one layer or slice.
#[repr(C)]
pub struct bitmirror_rectangle {
    pub level: u32,
    pub layer: u32,
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub reserved: [u64; 2],
}

/// # Safety
/// `surface` is null or readable.
unsafe fn describe(surface: *const bitmirror_surface) -> Result<Surface> {
    // SAFETY: the caller vouches for the pointer.
    let given = unsafe { borrow(surface, "surface") }?;
    unused(&given.reserved, "surface")?;
    let mut options = SurfaceOptions::default()
        .with_config(lookup(CONFIGS, given.config, "configuration")?)
        .with_layers(given.layers.max(1))
        .with_first_layer(given.first_layer)
        .with_levels(given.levels.max(1))
        .with_pipe_bank_xor(given.pipe_bank_xor)
        .with_pixels_per_element(given.element_width.max(1), given.element_height.max(1));
    // What 32 bits cannot hold is past the library's limit too.
    let optional = |count: u64| (count != 0).then(|| count.try_into().unwrap_or(u32::MAX));
    (options.depth, options.pitch) = (optional(given.depth), optional(given.pitch));
    let mode = Mode::from_number(given.mode)?;
    Ok(Surface::new(mode, given.bytes_per_element, given.width, given.height, options)?)
}

/// A rectangle's corner, the bytes in its rows, and their number.
///
/// # Safety
/// Each pointer is null or readable.
unsafe fn locate(
    surface: *const bitmirror_surface,
    rectangle: *const bitmirror_rectangle,
) -> Result<(Position, usize, usize)> {
    // SAFETY: the caller vouches for the pointers.
    let (surface, given) =
        unsafe { (borrow(surface, "surface")?, borrow(rectangle, "rectangle")?) };
    unused(&given.reserved, "rectangle")?;
    let corner = Position { level: given.level, layer: given.layer, x: given.x, y: given.y };
    let row_bytes = (given.width as usize).saturating_mul(surface.bytes_per_element as usize);
    Ok((corner, row_bytes, given.height as usize))
}

fn apart(input: (*const u8, usize), output: (*mut u8, usize)) -> Result<()> {
    disjoint(&[span(input.0, input.1, "the input")?, span(output.0, output.1, "the output")?])
}

/// # Safety
/// Each pointer is null or valid for its length during `'a`, and nothing else uses the output.
unsafe fn buffers<'a>(
    (input, input_len): (*const u8, usize),
    (output, output_len): (*mut u8, usize),
) -> Result<(&'a [u8], &'a mut [u8])> {
    apart((input, input_len), (output, output_len))?;
    // SAFETY: the caller vouches for the pointers, and they do not overlap.
    unsafe {
        Ok((slice(input, input_len, "the input")?, slice_mut(output, output_len, "the output")?))
    }
}

/// Checks a surface, and tells its sizes and those of one level.
///
/// # Safety
/// `surface` is readable and `sizes` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_surface_measure(
    surface: *const bitmirror_surface,
    level: u32,
    sizes: *mut bitmirror_surface_sizes,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let surface = describe(surface)?;
        let level = surface.level(level)?;
        let found = bitmirror_surface_sizes {
            tiled_bytes: surface.tiled_bytes(),
            slice_bytes: surface.slice_bytes(),
            linear_bytes: level.linear_bytes,
            width: level.width,
            height: level.height,
            depth: level.depth,
            block_depth: surface.block_depth(),
            reserved: [0; _],
        };
        store(sizes, found, "sizes")
    })
}

/// Copies one level of every layer to `linear`, tightly packed, layer by layer.
///
/// # Safety
/// `context` is null or live, `surface` is readable, and each buffer is valid for its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_detile(
    context: *const bitmirror_context,
    surface: *const bitmirror_surface,
    level: u32,
    tiled: *const u8,
    tiled_len: usize,
    linear: *mut u8,
    linear_len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let surface = describe(surface)?;
        let (tiled, linear) = buffers((tiled, tiled_len), (linear, linear_len))?;
        run(context, |execution| surface.detile(tiled, level, linear, execution))
    })
}

/// The inverse of `bitmirror_detile`. The other levels and the padding keep their bytes.
///
/// # Safety
/// `context` is null or live, `surface` is readable, and each buffer is valid for its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_tile(
    context: *const bitmirror_context,
    surface: *const bitmirror_surface,
    level: u32,
    linear: *const u8,
    linear_len: usize,
    tiled: *mut u8,
    tiled_len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let surface = describe(surface)?;
        let (linear, tiled) = buffers((linear, linear_len), (tiled, tiled_len))?;
        run(context, |execution| surface.tile(linear, level, tiled, execution))
    })
}

/// Copies a rectangle to rows that start `stride` bytes apart in `linear`.
///
/// # Safety
/// `context` is null or live, the structs are readable, and each buffer is valid for its length.
/// The bytes between the rows of `linear` are not touched, so other threads may use them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_detile_rectangle(
    context: *const bitmirror_context,
    surface: *const bitmirror_surface,
    rectangle: *const bitmirror_rectangle,
    tiled: *const u8,
    tiled_len: usize,
    linear: *mut u8,
    linear_len: usize,
    stride: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let ((corner, row_bytes, rows), surface) =
            (locate(surface, rectangle)?, describe(surface)?);
        apart((tiled, tiled_len), (linear, linear_len))?;
        let tiled = slice(tiled, tiled_len, "the input")?;
        let linear = plane_mut(linear, linear_len, row_bytes, rows, stride, "the output")?;
        run(context, |execution| surface.detile_rectangle(tiled, corner, linear, execution))
    })
}

/// The inverse of `bitmirror_detile_rectangle`. All else in `tiled` keeps its bytes.
///
/// # Safety
/// `context` is null or live, the structs are readable, and each buffer is valid for its length.
/// The bytes between the rows of `linear` are not touched, so other threads may use them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_tile_rectangle(
    context: *const bitmirror_context,
    surface: *const bitmirror_surface,
    rectangle: *const bitmirror_rectangle,
    linear: *const u8,
    linear_len: usize,
    stride: usize,
    tiled: *mut u8,
    tiled_len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let ((corner, row_bytes, rows), surface) =
            (locate(surface, rectangle)?, describe(surface)?);
        apart((linear, linear_len), (tiled, tiled_len))?;
        let linear = plane(linear, linear_len, row_bytes, rows, stride, "the input")?;
        let tiled = slice_mut(tiled, tiled_len, "the output")?;
        run(context, |execution| surface.tile_rectangle(linear, corner, tiled, execution))
    })
}
