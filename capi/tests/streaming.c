/* Drives the calls for bad networks. Its argument is a PWV1 file of 320x180 4:2:0. */
#include "check.h"

enum { ROOM = 320 * 180 * 3 / 2 };

static uint8_t copy[1 << 16], expected[ROOM], actual[ROOM];
static const uint8_t *frame;
static size_t frame_len;
static bitmirror_frame_header header;
static bitmirror_decoder *decoder;
static bitmirror_picture picture;

/* Where the block with this place in the frame begins. */
static size_t block_at(int place) {
    size_t at = 8;
    while (place-- > 0) at += block_len(frame + at);
    return at;
}

static bitmirror_block_counts the_whole_picture_is_next(bitmirror_assembler *assembler) {
    bitmirror_block_counts counts;
    memset(actual, 0, ROOM);
    OK(bitmirror_decoder_decode_next(decoder, assembler, &picture, &counts));
    assert(memcmp(expected, actual, ROOM) == 0);
    return counts;
}

static void numbered_packets_cross_frames(void) {
    bitmirror_assembler *assembler;
    size_t half = block_at(20);
    OK(bitmirror_assembler_new(NULL, BITMIRROR_LOSS_NEVER, &assembler));
    assert(bitmirror_assembler_set_window(assembler, 9) == BITMIRROR_ERROR_ARGUMENT);
    OK(bitmirror_assembler_set_window(assembler, 1));
    OK(bitmirror_assembler_push_numbered(assembler, frame, half, UINT32_MAX));
    OK(bitmirror_assembler_push_numbered(assembler, frame, frame_len, 0));
    NONE(bitmirror_assembler_skip(assembler));
    OK(bitmirror_assembler_push_numbered(assembler, frame + half, frame_len - half, UINT32_MAX));
    the_whole_picture_is_next(assembler);
    the_whole_picture_is_next(assembler);
    bitmirror_assembler_free(assembler);
}

static void a_size_a_mask_and_concealment_save_frames(void) {
    bitmirror_assembler *assembler;
    bitmirror_totals totals;
    const uint32_t sent[] = {UINT32_MAX}, first_not_sent[] = {UINT32_MAX - 1};
    size_t second = block_at(1);
    OK(bitmirror_assembler_new(NULL, BITMIRROR_LOSS_COARSEST_LEVEL, &assembler));
    OK(bitmirror_assembler_assume_shape(assembler, &header));
    for (uint32_t number = 0; number < 2; number++) {
        OK(bitmirror_assembler_push_numbered(assembler, frame + second, frame_len - second, number));
        OK(bitmirror_assembler_set_sent_blocks(assembler, number ? first_not_sent : sent, 1));
        OK(bitmirror_assembler_flush(assembler));
        assert(bitmirror_assembler_skip(assembler) == (number ? BITMIRROR_OK : BITMIRROR_NONE));
    }

    OK(bitmirror_assembler_set_concealment(assembler, 1));
    OK(bitmirror_assembler_push_numbered(assembler, frame, frame_len, 2));
    OK(bitmirror_assembler_push_numbered(assembler, frame + second, frame_len - second, 3));
    OK(bitmirror_assembler_flush(assembler));
    assert(the_whole_picture_is_next(assembler).concealed == 0);
    assert(the_whole_picture_is_next(assembler).concealed == 1);
    OK(bitmirror_assembler_totals(assembler, &totals));
    assert(totals.blocks_concealed == 1 && totals.frames_dropped == 1);
    bitmirror_assembler_free(assembler);
}

static void a_hole_costs_the_blocks_that_it_touches(void) {
    bitmirror_deframer *deframer;
    bitmirror_byte_range hole = {block_at(20) + 12, block_at(22) + 4};
    bitmirror_block_counts counts;
    const uint8_t *records;
    size_t len;
    memcpy(copy, frame, frame_len);
    memset(copy + hole.start, 0, hole.end - hole.start);
    OK(bitmirror_deframer_new(BITMIRROR_FRAMING_MOONLIGHT, 0, &deframer));
    OK(bitmirror_deframer_deframe_with_losses(deframer, copy, frame_len, &hole, 1, NULL, 0, &records, &len));
    OK(bitmirror_decoder_decode(decoder, records, len, &picture, &counts));
    assert(counts.received == header.blocks - 3);
    bitmirror_deframer_free(deframer);
}

static void a_damaged_frame_is_salvaged(void) {
    bitmirror_assembler *assembler;
    bitmirror_progress progress;
    bitmirror_block_counts counts;
    bitmirror_status fault;
    OK(bitmirror_decoder_salvage(decoder, frame, frame_len - 4, &picture, &counts, &fault));
    assert(fault == BITMIRROR_ERROR_MALFORMED && counts.received == header.blocks - 1);

    OK(bitmirror_assembler_new(NULL, BITMIRROR_LOSS_ALWAYS, &assembler));
    OK(bitmirror_assembler_set_salvage(assembler, 1));
    assert(bitmirror_assembler_push(assembler, frame, frame_len - 4) == fault);
    OK(bitmirror_assembler_progress(assembler, &progress));
    assert(progress.counts.received == counts.received);
    bitmirror_assembler_free(assembler);
}

int main(int argc, char **argv) {
    frame = read_frame(argc, argv, &frame_len, &header);
    OK(bitmirror_picture_packed(BITMIRROR_FORMAT_YUV8, &header, actual, ROOM, &picture));
    OK(bitmirror_decoder_new(NULL, &decoder));
    OK(bitmirror_decoder_decode(decoder, frame, frame_len, &picture, NULL));
    memcpy(expected, actual, ROOM);

    numbered_packets_cross_frames();
    a_size_a_mask_and_concealment_save_frames();
    a_hole_costs_the_blocks_that_it_touches();
    a_damaged_frame_is_salvaged();
    bitmirror_decoder_free(decoder);
    return 0;
}
