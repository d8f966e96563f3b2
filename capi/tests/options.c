/* Tries the options that change a picture. Its argument is a PWV1 file of 320x180 4:2:0. */
#include "check.h"

enum { WIDTH = 320, HEIGHT = 180, PLANES = WIDTH * HEIGHT * 3 / 2, ROOM = WIDTH * HEIGHT * 8 };

static uint8_t first[ROOM], second[ROOM];
static const uint8_t *frame;
static size_t frame_len;
static bitmirror_frame_header header;

static bitmirror_decoder *new_decoder(bitmirror_options options) {
    bitmirror_context *context;
    bitmirror_decoder *decoder;
    OK(bitmirror_context_new(&options, &context));
    OK(bitmirror_decoder_new(context, &decoder));
    bitmirror_context_free(context);
    return decoder;
}

static void decode(bitmirror_options options, uint8_t *pixels) {
    bitmirror_decoder *decoder = new_decoder(options);
    bitmirror_picture picture;
    OK(bitmirror_picture_packed(BITMIRROR_FORMAT_YUV8, &header, pixels, ROOM, &picture));
    OK(bitmirror_decoder_decode(decoder, frame, frame_len, &picture, NULL));
    bitmirror_decoder_free(decoder);
}

static int largest_difference(void) {
    int largest = 0;
    for (size_t i = 0; i < PLANES; i++)
        if (abs(first[i] - second[i]) > largest) largest = abs(first[i] - second[i]);
    return largest;
}

static void other_arithmetics_and_precisions_move_a_code_or_two(void) {
    const bitmirror_options others[] = {
        {.arithmetic = BITMIRROR_ARITHMETIC_FIXED}, {.arithmetic = BITMIRROR_ARITHMETIC_H200},
        {.precision = BITMIRROR_PRECISION_HALF},    {.precision = BITMIRROR_PRECISION_HALF_SPIRV},
        {.precision = BITMIRROR_PRECISION_SINGLE},
    };
    decode((bitmirror_options){0}, first);
    decode((bitmirror_options){.precision = BITMIRROR_PRECISION_MIXED}, second);
    assert(largest_difference() == 0);
    /* Metal's f16 textures make a difference only where a store rounds otherwise than a load. */
    decode((bitmirror_options){.precision = BITMIRROR_PRECISION_METAL}, second);
    assert(largest_difference() == 0);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        decode(others[i], second);
        assert(largest_difference() == 1 || largest_difference() == 2);
    }
    bitmirror_context *context;
    bitmirror_options bad = {.arithmetic = BITMIRROR_ARITHMETIC_FIXED, .precision = 99};
    FAILS(bitmirror_context_new(&bad, &context), ARGUMENT, "unknown precision");
    bad.precision = BITMIRROR_PRECISION_SINGLE;
    FAILS(bitmirror_context_new(&bad, &context), ARGUMENT, "fixed");
}

static void every_backend_gives_the_reference_in_fixed(void) {
    bitmirror_options options = {.backend = BITMIRROR_BACKEND_REFERENCE,
                                 .arithmetic = BITMIRROR_ARITHMETIC_FIXED};
    decode(options, first);
    while (++options.backend <= BITMIRROR_BACKEND_SIMD128) {
        bitmirror_context *context;
        bitmirror_backend chosen;
        if (bitmirror_context_new(&options, &context) == BITMIRROR_ERROR_UNSUPPORTED) {
            printf("SKIPPED: %s\n", bitmirror_last_error());
            continue;
        }
        OK(bitmirror_context_backend(context, &chosen));
        assert(chosen == options.backend);
        bitmirror_context_free(context);
        decode(options, second);
        assert(largest_difference() == 0);
    }
}

/* A frame without blocks is 0.5 everywhere, which is further from neutral the fewer bits there are. */
static void the_depth_places_grey(void) {
    uint8_t empty[8] = {0};
    uint16_t pixel[4];
    bitmirror_colour colour = {0};
    bitmirror_picture picture;
    bitmirror_decoder *decoder = new_decoder((bitmirror_options){.threads = 1});
    memcpy(empty, frame, 4);
    OK(bitmirror_picture_packed(BITMIRROR_FORMAT_RGBA16, &header, first, ROOM, &picture));
    picture.colour = &colour;
    for (colour.bit_depth = 8; colour.bit_depth <= 16; colour.bit_depth++) {
        OK(bitmirror_decoder_decode(decoder, empty, 8, &picture, NULL));
        memcpy(pixel, first, sizeof pixel);
        double red = 65535 * (0.5 - 1.5748 * 0.5 / ((1 << colour.bit_depth) - 1));
        assert(pixel[0] > red - 0.51 && pixel[0] < red + 0.51 && pixel[3] == 65535);
    }
    FAILS(bitmirror_decoder_decode(decoder, empty, 8, &picture, NULL), ARGUMENT, "8 to 16");
    bitmirror_decoder_free(decoder);
}

static double mean(const uint8_t *samples, size_t len) {
    double sum = 0;
    for (size_t i = 0; i < len; i++) sum += samples[i];
    return sum / (double)len;
}

static void a_downscaled_picture_is_smaller_and_as_bright(void) {
    const uint32_t heights[] = {180, 90, 45, 23};
    decode((bitmirror_options){0}, first);
    for (uint32_t levels = 0; levels < 4; levels++) {
        bitmirror_decoder *decoder = new_decoder((bitmirror_options){.downscale = 1u << levels});
        bitmirror_frame_header small;
        bitmirror_picture picture;
        size_t len;
        OK(bitmirror_header_downscaled(&header, 1u << levels, &small));
        assert(small.width == (uint32_t)WIDTH >> levels && small.height == heights[levels]);
        OK(bitmirror_picture_packed_len(BITMIRROR_FORMAT_YUV8, &small, &len));
        assert(len == small.width * (small.height + (small.height + 1) / 2));
        memset(second, 0xa5, ROOM);
        OK(bitmirror_picture_packed(BITMIRROR_FORMAT_YUV8, &small, second, len, &picture));
        OK(bitmirror_decoder_decode(decoder, frame, frame_len, &picture, NULL));
        double shift = mean(second, small.width * small.height) - mean(first, WIDTH * HEIGHT);
        assert(shift > -3 && shift < 3 && second[len] == 0xa5);
        bitmirror_decoder_free(decoder);
    }
    bitmirror_context *context;
    FAILS(bitmirror_context_new(&(bitmirror_options){.downscale = 3}, &context), ARGUMENT, "4 or 8");
}

int main(int argc, char **argv) {
    frame = read_frame(argc, argv, &frame_len, &header);

    other_arithmetics_and_precisions_move_a_code_or_two();
    every_backend_gives_the_reference_in_fixed();
    the_depth_places_grey();
    a_downscaled_picture_is_smaller_and_as_bright();
    return 0;
}
