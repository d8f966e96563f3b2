/* Calls each kernel's entry point with known values, and with arguments that it must refuse. */
#include "check.h"

#define HOLDS(array, type, ...) \
    assert(!memcmp(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define IMAGE(array, w, h, type) \
    ((bitmirror_image){.data = array, .len = sizeof array, .width = w, .height = h, \
                       .value_type = BITMIRROR_TYPE_##type})

static void colour_transforms(const bitmirror_context *context) {
    float p[3] = {10, 20, 40};
    bitmirror_mct_status status;
    OK(bitmirror_mct_forward_rct(context, p, p + 1, p + 2, 1));
    HOLDS(p, float, 22, 20, -10);
    OK(bitmirror_mct_inverse(context, p, p + 1, p + 2, 1, 9, NULL, &status));
    assert(status.code == 1 && status.detail == 9);
    OK(bitmirror_mct_inverse(context, p, p + 1, p + 2, 1, BITMIRROR_MCT_REVERSIBLE,
                             (float[]){-9, -20, -40}, &status));
    assert(status.code == 0);
    HOLDS(p, float, 1, 0, 0);
    OK(bitmirror_mct_forward_ict(context, p, p + 1, p + 2, 1));
    HOLDS(p, float, 0.299f, -0.16875f, 0.5f);
    OK(bitmirror_mct_inverse_ict_pinned(context, p, p + 1, p + 2, 1, 1, (float[]){0, 0, 0}));
    HOLDS(p, float, 1, 0, 0);
    OK(bitmirror_mct_forward_ict_pinned(context, p, p + 1, p + 2, 1));
    HOLDS(p, float, 0.299f, -0.16875f, 0.5f);
    INVALID(bitmirror_mct_forward_rct(context, p, p, p + 2, 1), "overlap");
    INVALID(bitmirror_mct_forward_ict(context, p, NULL, p + 2, 1), "plane1 is null");

    uint8_t rgb[7] = {10, 20, 40, 99, 128, 128, 132};
    float y[3], cb[3], cr[3];
    bitmirror_image source = IMAGE(rgb, 1, 2, U8);
    bitmirror_image planes[3] = {IMAGE(y, 1, 3, F32), IMAGE(cb, 1, 3, F32), IMAGE(cr, 1, 3, F32)};
    source.stride = 4;
    OK(bitmirror_mct_deinterleave_rct_rgb8(context, &source, 128, planes));
    HOLDS(y, float, -106, 1, -128);
    HOLDS(cb, float, 20, 4, 0);
    source.len--;
    INVALID(bitmirror_mct_deinterleave_rct_rgb8(context, &source, 128, planes), "needs 7 bytes");
}

static void sampling(const bitmirror_context *context) {
    uint8_t texels[4] = {0, 255, 255, 255}, bytes[4];
    float colour[4];
    bitmirror_texture texture = {.data = texels, .len = 4, .value_type = BITMIRROR_TYPE_UNORM8,
                                 .channels = 1, .width = 2, .height = 2};
    bitmirror_sampler sampler = {.mag_filter = BITMIRROR_FILTER_LINEAR,
                                 .address = {BITMIRROR_ADDRESS_REPEAT, BITMIRROR_ADDRESS_REPEAT}};
    bitmirror_point corner = {.position = {0, 0, 0}};
    OK(bitmirror_sample(context, &texture, &sampler, &corner, 1, BITMIRROR_TYPE_F32, colour));
    HOLDS(colour, float, 0.75f, 0, 0, 1);
    OK(bitmirror_sample(context, NULL, NULL, &corner, 1, BITMIRROR_TYPE_F32, colour));
    HOLDS(colour, float, 0, 0, 0, 0);
    INVALID(bitmirror_sample(context, &texture, NULL, &corner, 1, BITMIRROR_TYPE_U8, bytes), "floats");

    texture.value_type = BITMIRROR_TYPE_U8;
    OK(bitmirror_gather(context, &texture, &sampler, 0, &corner, 1, BITMIRROR_TYPE_U8, bytes));
    HOLDS(bytes, uint8_t, 255, 0, 255, 255);
    INVALID(bitmirror_sample(context, &texture, NULL, &corner, 1, BITMIRROR_TYPE_U8, texels), "overlap");
    texture.levels = 2;
    INVALID(bitmirror_sample(context, &texture, NULL, &corner, 1, BITMIRROR_TYPE_U8, bytes), "5 bytes");
    sampler.address[2] = 1;
    INVALID(bitmirror_sample(context, NULL, &sampler, &corner, 1, BITMIRROR_TYPE_U8, bytes), "mode 1");
}

static void presentation(const bitmirror_context *context) {
    uint32_t hdr10[1];
    uint16_t halves[4];
    float floats[8], low[3], high[3];
    bitmirror_image source = IMAGE(hdr10, 1, 1, RGB10A2), linear = IMAGE(halves, 1, 1, F16);
    bitmirror_image wide = IMAGE(floats, 2, 1, F32);
    OK(bitmirror_present_solid(context, (float[]){1, 1, 1, 0}, &source));
    assert(hdr10[0] == 0x3fffffff);
    OK(bitmirror_present_pq_to_scrgb(context, &source, &linear));
    HOLDS(halves, uint16_t, 0x57d0, 0x57d0, 0x57d0, 0);
    OK(bitmirror_present_copy(context, &linear, 2, &wide));
    HOLDS(floats, float, 250, 250, 250, 0, 250, 250, 250, 0);
    OK(bitmirror_present_attribute(context, &wide));
    HOLDS(floats, float, 0.25f, 0.5f, 0, 1, 0.75f, 0.5f, 0, 1);
    OK(bitmirror_present_depth_only(context, &wide));
    HOLDS(floats, float, 0, 0, 0, 1, 0.75f);
    OK(bitmirror_present_vertex(2, floats, floats + 4));
    HOLDS(floats, float, -1, 3, 0, 1, 0, 2, 0, 1);

    OK(bitmirror_present_pq_to_scrgb_interval((float[]){1, 1, 1}, low, high));
    assert(124 < low[0] && low[0] < 125 && 125 < high[0] && high[0] < 126);
    assert(bitmirror_present_pq_to_scrgb_interval((float[]){1, -1, 1}, low, high) == BITMIRROR_NONE);
    INVALID(bitmirror_present_copy(context, &wide, 1, &wide), "overlap");
    wide.stride = 40;
    INVALID(bitmirror_present_attribute(context, &wide), "multiple of 16");
    source.value_type = BITMIRROR_TYPE_U32;
    INVALID(bitmirror_present_copy(context, &source, 1, &linear), "source cannot have the type");
}

static void conversion(const bitmirror_context *context) {
    float input[3] = {-1, 2.9f, 1e30f};
    uint32_t output[4];
    bitmirror_image source = IMAGE(input, 1, 1, F32), destination = IMAGE(output, 1, 1, U32);
    OK(bitmirror_convert_saturate_u32(context, input, output + 1, 3));
    HOLDS(output + 1, uint32_t, 0, 2, 0xffffff00);
    OK(bitmirror_convert_diagonal_texel(context, &source, 3, 0, 1, &destination));
    HOLDS(output, uint32_t, 0, 2, 0xffffff00, 1);
    INVALID(bitmirror_convert_diagonal_texel(context, &source, 3, 0, INT32_MAX, &destination), "never");
    INVALID(bitmirror_convert_saturate_u32(context, input, output, SIZE_MAX), "cannot be as long");
}

static void wavelet(const bitmirror_context *context) {
    /* One coefficient of magnitude 1 and a negative sign, with a step of 1. */
    const uint8_t block[16] = {1, 0, 4, 0, 32, 0, 0, 0, 1, 0, 0x60, 1, 1, 0, 0, 0};
    uint16_t halves[16];
    float flat[16], zero[16], picture[64];
    bitmirror_image band = IMAGE(halves, 4, 4, F16), output = IMAGE(picture, 8, 8, F32);
    bitmirror_image high = IMAGE(zero, 4, 4, F32), bands[4] = {IMAGE(flat, 4, 4, F32), high, high, high};
    OK(bitmirror_dequant(context, (uint32_t[]){0}, 1, block, sizeof block, &band));
    HOLDS(halves, uint16_t, 0xbe00, 0);
    assert(bitmirror_dequant(context, (uint32_t[]){0}, 1, block, 12, &band) == BITMIRROR_ERROR_MALFORMED);
    OK(bitmirror_dequant(context, (uint32_t[]){BITMIRROR_DEQUANT_ABSENT}, 1, block, 0, &high));

    for (int i = 0; i < 16; i++) flat[i] = 0.25f;
    OK(bitmirror_idwt(context, bands, 1, &output));
    for (int i = 0; i < 64; i++) assert(picture[i] == 0.75f);
    INVALID(bitmirror_idwt(context, bands, 1, &high), "overlap");
    bands[2] = band;
    INVALID(bitmirror_idwt(context, bands, 1, &output), "bands[2] cannot have the type");
}

int main(void) {
    bitmirror_options options = {.backend = BITMIRROR_BACKEND_REFERENCE, .threads = 2};
    bitmirror_context *contexts[2] = {NULL, NULL};
    OK(bitmirror_context_new(&options, &contexts[1]));
    for (int i = 0; i < 2; i++) {
        colour_transforms(contexts[i]);
        sampling(contexts[i]);
        presentation(contexts[i]);
        conversion(contexts[i]);
        wavelet(contexts[i]);
    }
    bitmirror_context_free(contexts[1]);
    return 0;
}
