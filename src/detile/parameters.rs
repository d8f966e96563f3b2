//! What the kernel is given, and the checks that make running it safe.

use crate::{Error, Result};

/// The kernel's push constants. Their `equation` is the variant of [`Tables`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Parameters {
    /// Elements in a row of the output.
    pub width: u32,
    /// Rows in a layer of the output.
    pub height: u32,
    /// Columns that a block covers.
    pub block_width: u32,
    /// Rows that a block covers.
    pub block_height: u32,
    /// Elements from the start of one block to the next.
    pub block_elements: u32,
    /// Blocks from the start of one row of blocks to the next.
    pub blocks_per_row: u32,
    /// The bits of a column that index the x terms.
    pub x_mask: u32,
    /// The bits of a row that index the y terms.
    pub y_mask: u32,
    /// Elements from the start of one tiled layer to the next.
    pub slice_elements: u32,
    /// 4, 8, 12 or 16, for the GPU's one to four words an element. The CPU also takes 1 and 2.
    pub bytes_per_element: u32,
}

/// Where each element lies in its block, counted in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tables<'a> {
    /// Equation 0: `x_terms[x & x_mask] ^ y_terms[y & y_mask]`.
    Xor {
        /// A term for each masked column.
        x_terms: &'a [u32],
        /// A term for each masked row.
        y_terms: &'a [u32],
    },
    /// Equation 1: `table[y % block_height * block_width + x % block_width]`.
    Block(&'a [u32]),
}

impl Parameters {
    /// The eleven words that the GPU kernel takes: the fields in order as far as `slice_elements`,
    /// the equation of `tables`, and words per element.
    ///
    /// # Errors
    /// An element is not a whole number of words.
    pub fn push_constants(&self, tables: Tables<'_>) -> Result<[u32; 11]> {
        if self.bytes_per_element == 0 || !self.bytes_per_element.is_multiple_of(4) {
            return Err(Error::argument(format!(
                "the GPU kernel copies 4-byte words, so it cannot serve {}-byte elements",
                self.bytes_per_element
            )));
        }
        Ok([
            self.width,
            self.height,
            self.block_width,
            self.block_height,
            self.block_elements,
            self.blocks_per_row,
            self.x_mask,
            self.y_mask,
            self.slice_elements,
            u32::from(matches!(tables, Tables::Block(_))),
            self.bytes_per_element / 4,
        ])
    }

    /// Makes the checks of [`detile`](super::detile) on buffers of these lengths, for a caller
    /// that runs the kernel elsewhere. Returns the bytes that the kernel writes.
    ///
    /// # Errors
    /// Those of [`detile`](super::detile).
    pub fn check(
        &self,
        tables: Tables<'_>,
        layers: u32,
        tiled_bytes: usize,
        linear_bytes: usize,
    ) -> Result<usize> {
        self.check_shape()?;
        if self.width == 0 || self.height == 0 || layers == 0 {
            return Ok(0);
        }
        let wide = u128::from;
        let last_block = wide((self.height - 1) / self.block_height) * wide(self.blocks_per_row)
            + wide((self.width - 1) / self.block_width);
        let read = wide(layers - 1) * wide(self.slice_elements)
            + (last_block + 1) * wide(self.block_elements);
        let written = wide(self.width) * wide(self.height) * wide(layers);
        let [read, written] = [read, written].map(|count| count * wide(self.bytes_per_element));
        check_length("tiled", tiled_bytes, read)?;
        check_length("linear", linear_bytes, written)?;
        let words = read.max(written) / wide(self.bytes_per_element.min(4));
        if words > 1 << 32 {
            return Err(Error::limit(format!("the kernel indexes 2^32 words, not {words}")));
        }
        self.check_tables(tables)?;
        Ok(written as usize)
    }

    fn check_shape(&self) -> Result<()> {
        let Self { width, block_width, block_height, block_elements, blocks_per_row, .. } = *self;
        if !matches!(self.bytes_per_element, 1 | 2 | 4 | 8 | 12 | 16) {
            return Err(Error::argument(format!(
                "an element has 1, 2, 4, 8, 12 or 16 bytes, not {}",
                self.bytes_per_element
            )));
        }
        if block_width == 0 || block_height == 0 || block_elements == 0 {
            return Err(Error::argument(format!(
                "a block of {block_width}x{block_height} with {block_elements} elements is empty"
            )));
        }
        if blocks_per_row < width.div_ceil(block_width) {
            return Err(Error::argument(format!(
                "{blocks_per_row} blocks of width {block_width} cannot hold a row of {width}"
            )));
        }
        Ok(())
    }

    fn check_tables(&self, tables: Tables<'_>) -> Result<()> {
        match tables {
            Tables::Block(table) => {
                let count = u64::from(self.block_width) * u64::from(self.block_height);
                self.check_entries("block table", table, count)
            }
            Tables::Xor { x_terms, y_terms } => {
                let columns = self.x_mask.min(self.width - 1) + 1;
                let rows = self.y_mask.min(self.height - 1) + 1;
                self.check_entries("x table", x_terms, columns.into())?;
                self.check_entries("y table", y_terms, rows.into())?;
                if self.block_elements.is_power_of_two() {
                    return Ok(());
                }
                // In a block of any other size, two terms that fit can have an XOR that does not.
                (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))).try_for_each(|(x, y)| {
                    let (x, y) = (x & self.x_mask, y & self.y_mask);
                    let offset = x_terms[x as usize] ^ y_terms[y as usize];
                    self.check_offset(offset, || format!("x term {x} XOR y term {y}"))
                })
            }
        }
    }

    fn check_entries(&self, name: &str, table: &[u32], count: u64) -> Result<()> {
        if (table.len() as u64) < count {
            return Err(Error::argument(format!(
                "the {name} has {} entries, but needs {count}",
                table.len()
            )));
        }
        table[..count as usize].iter().enumerate().try_for_each(|(index, &offset)| {
            self.check_offset(offset, || format!("entry {index} of the {name}"))
        })
    }

    fn check_offset(&self, offset: u32, name: impl FnOnce() -> String) -> Result<()> {
        if offset >= self.block_elements {
            return Err(Error::argument(format!(
                "{} is {offset}, outside a block of {} elements",
                name(),
                self.block_elements
            )));
        }
        Ok(())
    }
}

pub(super) fn check_length(name: &str, available: usize, needed: u128) -> Result<()> {
    if (available as u128) < needed {
        return Err(Error::argument(format!(
            "the {name} data has {available} bytes, but the surface needs {needed}"
        )));
    }
    Ok(())
}
