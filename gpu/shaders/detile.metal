// Copies a swizzled AMD GFX10 surface into linear order, with one thread for each output word.
//
// It takes the eleven push constants of SharpEmu's detile kernel.

#include <metal_stdlib>
using namespace metal;

struct Surface {
    uint width, height;
    uint block_width, block_height, block_elements;
    uint blocks_per_row;
    uint x_mask, y_mask;
    uint slice_elements;
    uint has_block_table;
    uint element_words;
};

// With a block table, it is bound in place of the x terms, and the y terms go unread.
kernel void detile(const device uint *tiled [[buffer(0)]],
                   const device uint *x_terms [[buffer(1)]],
                   const device uint *y_terms [[buffer(2)]],
                   device uint *linear [[buffer(3)]],
                   constant Surface &surface [[buffer(4)]],
                   uint3 position [[thread_position_in_grid]])
{
    uint x = position.x / surface.element_words, word = position.x % surface.element_words;
    uint y = position.y, layer = position.z;
    if (x >= surface.width || y >= surface.height)
        return;

    uint within_block = surface.has_block_table != 0u
        ? x_terms[y % surface.block_height * surface.block_width + x % surface.block_width]
        : x_terms[x & surface.x_mask] ^ y_terms[y & surface.y_mask];
    uint block = y / surface.block_height * surface.blocks_per_row + x / surface.block_width;
    uint from = layer * surface.slice_elements + block * surface.block_elements + within_block;
    uint to = (layer * surface.height + y) * surface.width + x;
    linear[to * surface.element_words + word] = tiled[from * surface.element_words + word];
}
