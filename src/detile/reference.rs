//! The kernel as the GPU runs it: a thread for each word of the output.

use super::parameters::{Parameters, Tables};

/// Threads along x and along y in a threadgroup.
const GROUP_SIDE: u32 = 8;

/// Runs every threadgroup. The arguments have passed [`Parameters::check`].
pub(super) fn dispatch(
    tiled: &[u8],
    tables: Tables<'_>,
    parameters: &Parameters,
    layers: u32,
    linear: &mut [u8],
) {
    // The GPU has no form for elements smaller than its word. Here the word shrinks to fit them.
    let word_bytes = parameters.bytes_per_element.min(4) as usize;
    let words_per_element = parameters.bytes_per_element.div_ceil(4);
    let groups_across =
        (u64::from(parameters.width) * u64::from(words_per_element)).div_ceil(GROUP_SIDE.into());
    let groups_down = parameters.height.div_ceil(GROUP_SIDE);

    for z in 0..layers {
        for group_y in 0..groups_down {
            for group_x in 0..groups_across as u32 {
                for local in 0..GROUP_SIDE * GROUP_SIDE {
                    let x = group_x * GROUP_SIDE + local % GROUP_SIDE;
                    let y = group_y * GROUP_SIDE + local / GROUP_SIDE;
                    if let Some([from, to]) = thread(parameters, tables, [x, y, z]) {
                        linear[to as usize * word_bytes..][..word_bytes]
                            .copy_from_slice(&tiled[from as usize * word_bytes..][..word_bytes]);
                    }
                }
            }
        }
    }
}

/// The word that a thread reads and the one that it writes, unless it lies past an edge.
fn thread(p: &Parameters, tables: Tables<'_>, [thread_x, y, z]: [u32; 3]) -> Option<[u32; 2]> {
    let words_per_element = p.bytes_per_element.div_ceil(4);
    let (x, word) = (thread_x / words_per_element, thread_x % words_per_element);
    if x >= p.width || y >= p.height {
        return None;
    }
    let block = y / p.block_height * p.blocks_per_row + x / p.block_width;
    let offset = match tables {
        Tables::Xor { x_terms, y_terms } => {
            x_terms[(x & p.x_mask) as usize] ^ y_terms[(y & p.y_mask) as usize]
        }
        Tables::Block(table) => {
            table[(y % p.block_height * p.block_width + x % p.block_width) as usize]
        }
    };
    let source = z * p.slice_elements + block * p.block_elements + offset;
    let destination = (z * p.height + y) * p.width + x;
    Some([source, destination].map(|element| element * words_per_element + word))
}
