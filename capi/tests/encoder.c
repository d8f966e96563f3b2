/* Drives the encoder as a C host does. */
#include "check.h"

enum { WIDTH = 200, HEIGHT = 130, STRIDE = 4 * WIDTH + 24, BUDGET = 6000, PACKET = 600 };

static uint8_t pixels[STRIDE * HEIGHT], decoded[4 * WIDTH * HEIGHT];
static const bitmirror_frame_header header = {
    .width = WIDTH, .height = HEIGHT, .colour = {.range = BITMIRROR_RANGE_LIMITED}};
static const bitmirror_picture screen = {.format = BITMIRROR_FORMAT_BGRA,
                                         .planes = {{pixels, sizeof pixels, STRIDE}}};

static void draw(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            uint8_t *pixel = pixels + y * STRIDE + 4 * x;
            int texture = x * y % 13;
            pixel[0] = (uint8_t)(x + texture);
            pixel[1] = (uint8_t)(y + texture);
            pixel[2] = (uint8_t)(220 - x + texture);
        }
}

static void a_frame_fills_its_budget_and_decodes_to_the_picture(bitmirror_encoded_frame frame) {
    assert(frame.len <= BUDGET && frame.len >= BUDGET * 98 / 100);
    assert(frame.header.counter == 1 && frame.header.colour.range == BITMIRROR_RANGE_LIMITED);
    uint32_t sent = 0;
    for (size_t i = 0; i < 32 * frame.sent_blocks_len; i++) sent += frame.sent_blocks[i / 32] >> i % 32 & 1;
    assert(sent == frame.header.blocks);

    bitmirror_decoder *decoder;
    bitmirror_picture picture;
    OK(bitmirror_decoder_new(NULL, &decoder));
    OK(bitmirror_picture_packed(BITMIRROR_FORMAT_BGRA, &header, decoded, sizeof decoded, &picture));
    OK(bitmirror_decoder_decode(decoder, frame.data, frame.len, &picture, NULL));
    long error = 0;
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++)
        if (i % 4 != 3) error += abs(decoded[i] - pixels[i / (4 * WIDTH) * STRIDE + i % (4 * WIDTH)]);
    assert(error < 3 * (3 * WIDTH * HEIGHT));
    bitmirror_decoder_free(decoder);
}

static void packets_cover_the_frame(bitmirror_encoder *encoder, bitmirror_encoded_frame frame) {
    bitmirror_packet packets[64];
    size_t needed, count, coarse, all, offset = 0;
    OK(bitmirror_encoder_packets(encoder, PACKET, NULL, 0, &needed));
    OK(bitmirror_encoder_packets(encoder, PACKET, packets, 64, &count));
    assert(count == needed && count <= 64);
    for (size_t i = 0; i < count; offset += packets[i++].len)
        assert(packets[i].data == frame.data + offset && packets[i].len <= PACKET);
    assert(offset == frame.len);
    OK(bitmirror_encoder_coarse_packets(encoder, PACKET, 1, &coarse));
    OK(bitmirror_encoder_coarse_packets(encoder, PACKET, 5, &all));
    assert(coarse >= 1 && coarse < all && all == count);
}

static void threads_change_no_byte_and_a_reset_forgets(bitmirror_encoded_frame expected) {
    bitmirror_options threads = {.threads = 3};
    bitmirror_encoder_options options = {.block_limit = PACKET};
    bitmirror_context *context;
    bitmirror_encoder *encoder;
    bitmirror_encoded_frame frame;
    OK(bitmirror_context_new(&threads, &context));
    OK(bitmirror_encoder_new(context, &options, &encoder));
    bitmirror_context_free(context);
    OK(bitmirror_encoder_encode(encoder, &header, &screen, BUDGET - 200, &frame));
    OK(bitmirror_encoder_reset(encoder));
    OK(bitmirror_encoder_set_counter(encoder, 9));
    OK(bitmirror_encoder_encode(encoder, &header, &screen, BUDGET, &frame));
    assert(frame.len == expected.len && memcmp(frame.data, expected.data, frame.len) == 0);
    bitmirror_encoder_free(encoder);
}

static void long_blocks_make_no_long_packets(void) {
    static bitmirror_packet packets[1000];
    bitmirror_encoder *encoder;
    bitmirror_encoded_frame frame;
    size_t count, len = 0;
    OK(bitmirror_encoder_new(NULL, NULL, &encoder));
    OK(bitmirror_encoder_encode(encoder, &header, &screen, 1 << 20, &frame));
    OK(bitmirror_encoder_packets(encoder, PACKET, packets, 1000, &count));
    for (size_t i = 0; i < count; len += packets[i++].len) assert(packets[i].len <= PACKET);
    assert(len < frame.len && len > frame.len / 2);
    INVALID(bitmirror_encoder_packets(encoder, 20, NULL, 0, &count), "512");
    INVALID(bitmirror_encoder_coarse_packets(encoder, 20, 1, &count), "512");
    bitmirror_encoder_free(encoder);
}

static void mistakes_are_named(void) {
    bitmirror_encoder_options effort = {.effort = 7}, limit = {.block_limit = 100};
    bitmirror_encoder *encoder;
    bitmirror_encoded_frame frame;
    bitmirror_picture cut = screen;
    size_t count;
    cut.planes[0].len = 1000;
    INVALID(bitmirror_encoder_new(NULL, &effort, &encoder), "effort");
    INVALID(bitmirror_encoder_new(NULL, &limit, &encoder), "512");
    OK(bitmirror_encoder_new(NULL, NULL, &encoder));
    INVALID(bitmirror_encoder_packets(encoder, PACKET, NULL, 0, &count), "no frame");
    INVALID(bitmirror_encoder_encode(encoder, &header, &screen, 7, &frame), "header");
    bitmirror_frame_header future = {.width = WIDTH, .height = HEIGHT, .reserved = {1}};
    INVALID(bitmirror_encoder_encode(encoder, &future, &screen, BUDGET, &frame), "reserved");
    INVALID(bitmirror_encoder_encode(encoder, &header, &cut, BUDGET, &frame), "plane 0");
    INVALID(bitmirror_encoder_encode(encoder, &header, &screen, BUDGET, NULL), "frame is null");
    bitmirror_encoder_free(encoder);
    bitmirror_encoder_free(NULL);
}

int main(void) {
    bitmirror_encoder_options options = {.block_limit = PACKET};
    bitmirror_encoder *encoder;
    bitmirror_encoded_frame frame;
    draw();
    OK(bitmirror_encoder_new(NULL, &options, &encoder));
    OK(bitmirror_encoder_encode(encoder, &header, &screen, BUDGET, &frame));
    a_frame_fills_its_budget_and_decodes_to_the_picture(frame);
    packets_cover_the_frame(encoder, frame);
    threads_change_no_byte_and_a_reset_forgets(frame);
    long_blocks_make_no_long_packets();
    mistakes_are_named();
    bitmirror_encoder_free(encoder);
    return 0;
}
