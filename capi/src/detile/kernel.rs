//! The detile kernel on the caller's tables, and the tables of a surface.

use bitmirror::detile::{Parameters, Tables, detile};

use super::{bitmirror_surface, buffers, describe};
use crate::context::{bitmirror_context, run};
use crate::pointers::{borrow, disjoint, slice, span, store, unused};
use crate::status::{Failure, bitmirror_status, guard};

/// How the detile kernel finds an element in its block.
pub type bitmirror_equation = u32;
/// `table[x & x_mask] ^ y_terms[y & y_mask]`.
pub const BITMIRROR_EQUATION_XOR: bitmirror_equation = 0;
/// `table[y % block_height * block_width + x % block_width]`.
pub const BITMIRROR_EQUATION_BLOCK_TABLE: bitmirror_equation = 1;

/// The most x or y terms that a surface has.
pub const BITMIRROR_MAX_TERMS: usize = 1024;

/// The GPU kernel's eleven push constants, in its order. All sizes count elements.
#[repr(C)]
pub struct bitmirror_detile_parameters {
    pub width: u32,
    pub height: u32,
    pub block_width: u32,
    pub block_height: u32,
    pub block_elements: u32,
    pub blocks_per_row: u32,
    pub x_mask: u32,
    pub y_mask: u32,
    pub slice_elements: u32,
    pub equation: bitmirror_equation,
    /// 1, 2, 4, 8, 12 or 16. The GPU takes a quarter of this, and has no form for 1 and 2.
    pub bytes_per_element: u32,
    pub reserved: [u64; 2],
}

/// What the detile kernel needs for one level of one layer.
#[repr(C)]
pub struct bitmirror_dispatch {
    /// The byte of the surface at which the kernel's tiled buffer starts.
    pub offset: usize,
    pub parameters: bitmirror_detile_parameters,
    /// The first `x_mask + 1` are used.
    pub x_terms: [u32; BITMIRROR_MAX_TERMS],
    /// The first `y_mask + 1` are used. They include the layer's term and the pipeBankXor.
    pub y_terms: [u32; BITMIRROR_MAX_TERMS],
    pub reserved: [u64; 2],
}

/// Gives the kernel's parameters and tables for one level of one layer or slice.
///
/// # Safety
/// `surface` is readable and `dispatch` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_surface_dispatch(
    surface: *const bitmirror_surface,
    level: u32,
    layer: u32,
    dispatch: *mut bitmirror_dispatch,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let found = describe(surface)?.dispatch(level, layer)?;
        let p = found.parameters;
        let parameters = bitmirror_detile_parameters {
            width: p.width,
            height: p.height,
            block_width: p.block_width,
            block_height: p.block_height,
            block_elements: p.block_elements,
            blocks_per_row: p.blocks_per_row,
            x_mask: p.x_mask,
            y_mask: p.y_mask,
            slice_elements: p.slice_elements,
            equation: BITMIRROR_EQUATION_XOR,
            bytes_per_element: p.bytes_per_element,
            reserved: [0; _],
        };
        let [mut x_terms, mut y_terms] = [[0; BITMIRROR_MAX_TERMS]; 2];
        x_terms[..found.x_terms.len()].copy_from_slice(&found.x_terms);
        y_terms[..found.y_terms.len()].copy_from_slice(&found.y_terms);
        let (offset, reserved) = (found.offset, [0; _]);
        let found = bitmirror_dispatch { offset, parameters, x_terms, y_terms, reserved };
        store(dispatch, found, "dispatch")
    })
}

/// SharpEmu's detile kernel. `table` is the x terms or the block table; with a block table,
/// `y_terms` may be null. Like the original, it uses the same tables for all `layers`, which in the
/// `_X` modes is right only for the first.
///
/// # Safety
/// `context` is null or live, `parameters` is readable, and each table and buffer is valid for its
/// length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_detile_kernel(
    context: *const bitmirror_context,
    parameters: *const bitmirror_detile_parameters,
    layers: u32,
    table: *const u32,
    table_len: usize,
    y_terms: *const u32,
    y_terms_len: usize,
    tiled: *const u8,
    tiled_len: usize,
    linear: *mut u8,
    linear_len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers, and nothing that is read overlaps `linear`.
    guard(|| unsafe {
        let p = borrow(parameters, "parameters")?;
        unused(&p.reserved, "parameters")?;
        let terms = |pointer, len, name| {
            disjoint(&[span(pointer, len, name)?, span(linear, linear_len, "the output")?])?;
            slice(pointer, len, name)
        };
        let table = terms(table, table_len, "table")?;
        let tables = match p.equation {
            BITMIRROR_EQUATION_XOR => {
                Tables::Xor { x_terms: table, y_terms: terms(y_terms, y_terms_len, "y_terms")? }
            }
            BITMIRROR_EQUATION_BLOCK_TABLE => Tables::Block(table),
            other => return Err(Failure::argument(format!("unknown equation {other}"))),
        };
        let parameters = Parameters {
            width: p.width,
            height: p.height,
            block_width: p.block_width,
            block_height: p.block_height,
            block_elements: p.block_elements,
            blocks_per_row: p.blocks_per_row,
            x_mask: p.x_mask,
            y_mask: p.y_mask,
            slice_elements: p.slice_elements,
            bytes_per_element: p.bytes_per_element,
        };
        let (tiled, linear) = buffers((tiled, tiled_len), (linear, linear_len))?;
        run(context, |execution| detile(tiled, tables, &parameters, layers, linear, execution))
    })
}
