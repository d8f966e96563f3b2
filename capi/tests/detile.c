/* Detiles and tiles as a C client does. */
#include "check.h"

/* Level 1 of case 41 in mips.tsv. */
enum { TILED = 1966080, SIDE = 100, LAYER = SIDE * SIDE, LINEAR = 5 * LAYER * 4 };
static const bitmirror_surface surface = {
    .mode = 27, .bytes_per_element = 4, .width = 200, .height = 200,
    .config = BITMIRROR_CONFIG_VANGOGH, .layers = 5, .levels = 8, .pipe_bank_xor = 243};

static uint32_t tiled[TILED / 4], retiled[TILED / 4], linear[LINEAR / 4], other[LINEAR / 4];

#define BYTES(array) (uint8_t *)(array), sizeof(array)

static void sizes_are_addrlibs(void) {
    bitmirror_surface_sizes sizes;
    OK(bitmirror_surface_measure(&surface, 1, &sizes));
    assert(sizes.tiled_bytes == TILED && sizes.slice_bytes == TILED / 5);
    assert(sizes.linear_bytes == LINEAR && sizes.width == SIDE && sizes.height == SIDE);

    bitmirror_surface bc1 = {.mode = 9, .bytes_per_element = 8, .width = 256, .height = 128,
                             .element_width = 4, .element_height = 4};
    OK(bitmirror_surface_measure(&bc1, 0, &sizes));
    assert(sizes.width == 64 && sizes.height == 32);
}

static void a_micro_tile_has_addrlibs_order(void) {
    /* 256B_S at 4 bytes an element counts x0 x1 y0 y1 y2 x2. */
    bitmirror_surface small = {.mode = 1, .bytes_per_element = 4, .width = 8, .height = 8};
    OK(bitmirror_detile(NULL, &small, 0, BYTES(tiled), BYTES(other)));
    for (uint32_t i = 0; i < 64; i++) assert(other[i] == i % 4 + i / 8 * 4 + (i & 4) * 8);
}

static void tiling_is_the_inverse(void) {
    OK(bitmirror_tile(NULL, &surface, 1, BYTES(linear), BYTES(retiled)));
    for (size_t i = 0; i < LINEAR / 4; i++) assert(retiled[linear[i]] == linear[i]);
}

static void rectangles_are_parts_of_the_level(void) {
    bitmirror_rectangle part = {.level = 1, .layer = 3, .x = 5, .y = 7, .width = 30, .height = 9};
    memset(retiled, 0, sizeof retiled);
    OK(bitmirror_detile_rectangle(NULL, &surface, &part, BYTES(tiled), BYTES(other), 160));
    OK(bitmirror_tile_rectangle(NULL, &surface, &part, BYTES(other), 160, BYTES(retiled)));
    for (size_t y = 0; y < 9; y++) {
        for (size_t x = 0; x < 30; x++) {
            uint32_t index = linear[3 * LAYER + (7 + y) * SIDE + 5 + x];
            assert(other[y * 40 + x] == index && retiled[index] == index);
        }
    }
}

static void the_kernel_takes_a_surfaces_tables(void) {
    static bitmirror_dispatch d;
    OK(bitmirror_surface_dispatch(&surface, 1, 3, &d));
    OK(bitmirror_detile_kernel(NULL, &d.parameters, 1, d.x_terms, BITMIRROR_MAX_TERMS, d.y_terms,
                               BITMIRROR_MAX_TERMS, (uint8_t *)tiled + d.offset, TILED - d.offset,
                               BYTES(other)));
    assert(!memcmp(other, linear + 3 * LAYER, LAYER * 4));
}

static void the_kernel_takes_a_block_table(void) {
    const uint32_t table[] = {3, 1, 2, 0};
    bitmirror_detile_parameters parameters = {
        .width = 2, .height = 2, .block_width = 2, .block_height = 2, .block_elements = 4,
        .blocks_per_row = 1, .equation = BITMIRROR_EQUATION_BLOCK_TABLE, .bytes_per_element = 4};
    OK(bitmirror_detile_kernel(NULL, &parameters, 1, table, 4, NULL, 0, BYTES(tiled), BYTES(other)));
    assert(!memcmp(other, table, sizeof table));
}

static void a_volume_has_addrlibs_size_and_order(void) {
    /* From volumes.tsv. 4KB_S at 4 bytes an element counts x0 y0 z0 y1 x1 z1. */
    bitmirror_surface volume = {.mode = 5, .bytes_per_element = 4, .width = 15, .height = 29,
                                .depth = 13};
    bitmirror_surface_sizes sizes;
    OK(bitmirror_surface_measure(&volume, 0, &sizes));
    assert(sizes.tiled_bytes == 32768 && sizes.depth == 13 && sizes.block_depth == 8);
    OK(bitmirror_detile(NULL, &volume, 0, BYTES(tiled), BYTES(other)));
    assert(other[1] == 1 && other[15] == 2 && other[15 * 29] == 4 && other[2 * 15 * 29] == 32);
    OK(bitmirror_tile(NULL, &volume, 0, BYTES(other), BYTES(retiled)));
    for (size_t i = 0; i < sizes.linear_bytes / 4; i++) assert(retiled[other[i]] == other[i]);

    volume.mode = 6;
    INVALID(bitmirror_surface_measure(&volume, 0, &sizes), "has no volumes");
}

static void linear_rows_are_padded(void) {
    bitmirror_surface rows = {.mode = 0, .bytes_per_element = 4, .width = 70, .height = 2};
    OK(bitmirror_detile(NULL, &rows, 0, BYTES(tiled), BYTES(other)));
    assert(other[69] == 69 && other[70] == 128);
    rows.pitch = 256;
    OK(bitmirror_detile(NULL, &rows, 0, BYTES(tiled), BYTES(other)));
    assert(other[70] == 256);
}

static void mistakes_are_named(void) {
    bitmirror_surface bad = surface;
    bad.mode = 8;
    INVALID(bitmirror_detile(NULL, &bad, 1, BYTES(tiled), BYTES(other)), "64KB_Z");
    INVALID(bitmirror_detile(NULL, NULL, 1, BYTES(tiled), BYTES(other)), "surface is null");
    INVALID(bitmirror_detile(NULL, &surface, 8, BYTES(tiled), BYTES(other)), "no level 8");
    INVALID(bitmirror_detile(NULL, &surface, 1, BYTES(linear), BYTES(other)), "needs 1966080");
    INVALID(bitmirror_tile(NULL, &surface, 1, BYTES(tiled), BYTES(tiled)), "overlap");
}

int main(void) {
    /* Each element holds its own index, so the output shows where it came from. */
    for (uint32_t i = 0; i < TILED / 4; i++) tiled[i] = i;
    OK(bitmirror_detile(NULL, &surface, 1, BYTES(tiled), BYTES(linear)));

    sizes_are_addrlibs();
    a_micro_tile_has_addrlibs_order();
    tiling_is_the_inverse();
    rectangles_are_parts_of_the_level();
    the_kernel_takes_a_surfaces_tables();
    the_kernel_takes_a_block_table();
    a_volume_has_addrlibs_size_and_order();
    linear_rows_are_padded();
    mistakes_are_named();
    return 0;
}
