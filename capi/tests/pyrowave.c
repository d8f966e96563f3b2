/* Drives the decoder as a C client does. Its argument is a PWV1 file of 320x180 4:2:0. */
#include "check.h"

enum { WIDTH = 320, HEIGHT = 180, ROOM = WIDTH * HEIGHT * 8 };

static uint8_t expected[ROOM], actual[ROOM];
static const uint8_t *frame;
static size_t frame_len;
static bitmirror_frame_header header;

static bitmirror_picture packed(bitmirror_format format, uint8_t *buffer) {
    bitmirror_picture picture;
    memset(buffer, 0xa5, ROOM);
    OK(bitmirror_picture_packed(format, &header, buffer, ROOM, &picture));
    return picture;
}

static void every_format_is_the_same_on_threads_and_on_the_reference(bitmirror_decoder *decoder) {
    bitmirror_options options = {.backend = BITMIRROR_BACKEND_REFERENCE, .threads = 3};
    bitmirror_colour hdr = {.primaries = BITMIRROR_PRIMARIES_BT2020,
                            .transfer = BITMIRROR_TRANSFER_PQ};
    bitmirror_context *context;
    bitmirror_decoder *reference;
    bitmirror_backend backend;
    OK(bitmirror_context_new(&options, &context));
    OK(bitmirror_context_backend(context, &backend));
    assert(backend == BITMIRROR_BACKEND_REFERENCE);
    OK(bitmirror_decoder_new(context, &reference));
    bitmirror_context_free(context);

    const size_t half_bytes_a_pixel[] = {3, 6, 6, 12, 3, 6, 8, 8, 16};
    for (bitmirror_format format = 0; format <= BITMIRROR_FORMAT_SCRGB; format++) {
        size_t len;
        OK(bitmirror_picture_packed_len(format, &header, &len));
        assert(len == WIDTH * HEIGHT / 2 * half_bytes_a_pixel[format]);
        bitmirror_picture first = packed(format, expected), second = packed(format, actual);
        first.colour = second.colour = &hdr;
        OK(bitmirror_decoder_decode(reference, frame, frame_len, &first, NULL));
        assert(memcmp(expected, actual, len) != 0);
        OK(bitmirror_decoder_decode(decoder, frame, frame_len, &second, NULL));
        assert(memcmp(expected, actual, ROOM) == 0);
    }
    bitmirror_decoder_free(reference);
}

static void packets_give_the_whole_frame(bitmirror_decoder *decoder) {
    bitmirror_picture whole = packed(BITMIRROR_FORMAT_BGRA, expected);
    bitmirror_picture picture = packed(BITMIRROR_FORMAT_BGRA, actual), small = picture;
    OK(bitmirror_decoder_decode(decoder, frame, frame_len, &whole, NULL));

    bitmirror_assembler *assembler;
    bitmirror_frame_header due;
    bitmirror_progress progress;
    bitmirror_block_counts counts;
    bitmirror_totals totals;
    OK(bitmirror_assembler_new(NULL, BITMIRROR_LOSS_NEVER, &assembler));
    NONE(bitmirror_assembler_progress(assembler, &progress));
    for (size_t at = 8; at < frame_len; at += block_len(frame + at))
        OK(bitmirror_assembler_push(assembler, frame + at, block_len(frame + at)));
    FAILS(bitmirror_assembler_push(assembler, frame, 12), MALFORMED, "byte 8");
    OK(bitmirror_assembler_progress(assembler, &progress));
    assert(!progress.has_header && progress.counts.received == header.blocks);
    NONE(bitmirror_decoder_decode_next(decoder, assembler, &picture, NULL));

    OK(bitmirror_assembler_push(assembler, frame, 8));
    OK(bitmirror_assembler_peek(assembler, &due, NULL));
    assert(due.width == WIDTH && due.height == HEIGHT);
    small.planes[0].len--;
    FAILS(bitmirror_decoder_decode_next(decoder, assembler, &small, NULL), ARGUMENT, "plane 0");
    OK(bitmirror_decoder_decode_next(decoder, assembler, &picture, &counts));
    assert(counts.received == header.blocks && memcmp(expected, actual, ROOM) == 0);
    NONE(bitmirror_assembler_skip(assembler));

    OK(bitmirror_assembler_reset(assembler));
    OK(bitmirror_assembler_push(assembler, frame, 8));
    OK(bitmirror_assembler_flush(assembler));
    NONE(bitmirror_assembler_peek(assembler, &due, NULL));
    OK(bitmirror_assembler_totals(assembler, &totals));
    assert(totals.frames_complete == 1 && totals.frames_dropped == 1 && totals.packets_refused == 1);
    bitmirror_assembler_free(assembler);
}

static void the_decoders_peek_applies_the_pixel_limit(void) {
    const uint8_t huge[8] = {0xff, 0xff, 0xff, 0x8f};
    bitmirror_frame_header peeked;
    bitmirror_decoder *decoder;
    OK(bitmirror_decoder_new(NULL, &decoder));
    OK(bitmirror_decoder_peek(decoder, frame, frame_len, &peeked));
    assert(peeked.width == WIDTH && peeked.height == HEIGHT);
    FAILS(bitmirror_decoder_peek(decoder, huge, sizeof huge, &peeked), LIMIT, "16384x16384");
    bitmirror_decoder_free(decoder);
}

static void a_framing_comes_off(void) {
    uint8_t windows[32] = {8};
    memcpy(windows + 4, frame, 8);
    bitmirror_deframer *deframer;
    const uint8_t *records;
    size_t len;
    FAILS(bitmirror_deframer_new(BITMIRROR_FRAMING_PUNKTFUNK, 0, &deframer), ARGUMENT, "window");
    assert(deframer == NULL);
    OK(bitmirror_deframer_new(BITMIRROR_FRAMING_PUNKTFUNK, 16, &deframer));
    OK(bitmirror_deframer_deframe(deframer, windows, sizeof windows, &records, &len));
    assert(len == 8 && memcmp(records, frame, 8) == 0);
    bitmirror_deframer_free(deframer);
}

static void misuse_is_an_error(bitmirror_decoder *decoder) {
    bitmirror_picture good = packed(BITMIRROR_FORMAT_YUV8, actual), bad;
    FAILS(bitmirror_decoder_new(NULL, NULL), ARGUMENT, "decoder is null");
    FAILS(bitmirror_decoder_decode(NULL, frame, frame_len, &good, NULL), ARGUMENT, "decoder is null");
    FAILS(bitmirror_decoder_decode(decoder, NULL, 8, &good, NULL), ARGUMENT, "frame is null");
    FAILS(bitmirror_decoder_decode(decoder, frame, 8, NULL, NULL), ARGUMENT, "picture is null");
    FAILS(bitmirror_decoder_decode(decoder, frame, frame_len - 4, &good, NULL), MALFORMED, "byte");
    FAILS(bitmirror_decoder_decode(decoder, frame, 0, &good, NULL), MALFORMED, "no header");
    FAILS(bitmirror_picture_packed(0, &header, actual, 100, &bad), ARGUMENT, "holds 100");
    FAILS(bitmirror_assembler_flush(NULL), ARGUMENT, "assembler is null");

#define REFUSED(change, text) \
    bad = good, change; \
    FAILS(bitmirror_decoder_decode(decoder, frame, frame_len, &bad, NULL), ARGUMENT, text)
    REFUSED(bad.planes[2].data = NULL, "plane 2 is null");
    REFUSED(bad.planes[1].len--, "plane 1");
    REFUSED(bad.planes[0].stride = WIDTH - 1, "stride");
    REFUSED(bad.planes[0].stride = SIZE_MAX, "plane 0");
    REFUSED(bad.planes[2] = bad.planes[1], "overlap");
    REFUSED(bad.format = 99, "unknown format");
    REFUSED(bad.format = BITMIRROR_FORMAT_RGBA, "plane 0");
    REFUSED(bad.reserved[3] = 1, "reserved");
    for (size_t i = 0; i < ROOM; i++) assert(actual[i] == 0xa5);

    bitmirror_options options = {.max_pixels = 1000, .threads = 1};
    bitmirror_context *context;
    bitmirror_decoder *limited;
    OK(bitmirror_context_new(&options, &context));
    OK(bitmirror_decoder_new(context, &limited));
    FAILS(bitmirror_decoder_decode(limited, frame, frame_len, &good, NULL), LIMIT, "1000 pixels");
    bitmirror_decoder_free(limited);
    bitmirror_context_free(context);
    bitmirror_context_free(NULL);
}

int main(int argc, char **argv) {
    frame = read_frame(argc, argv, &frame_len, &header);

    bitmirror_decoder *decoder;
    OK(bitmirror_decoder_new(NULL, &decoder));
    every_format_is_the_same_on_threads_and_on_the_reference(decoder);
    packets_give_the_whole_frame(decoder);
    the_decoders_peek_applies_the_pixel_limit();
    a_framing_comes_off();
    misuse_is_an_error(decoder);
    bitmirror_decoder_free(decoder);
    return 0;
}
