/* A test picture that is easy to recognise, and the steps that take it through the library. */
#include "check.h"

#if PYROWAVE_API_VERSION_MAJOR == 0
#define ENCODE_CPU pyrowave_encoder_encode_cpu_synchronous
#else
#define ENCODE_CPU pyrowave_encoder_encode_cpu
#endif

enum { WIDTH = 322, HEIGHT = 202, BUDGET = 20000, MAX_PACKETS = 512 };

typedef struct {
    uint8_t bytes[BUDGET];
    pyrowave_packet packets[MAX_PACKETS];
    size_t count;
} Frame;

static pyrowave_device device;
static const pyrowave_rate_control budget = {BUDGET};

static inline pyrowave_encoder new_encoder(bool full) {
    pyrowave_encoder_create_info info = {device, WIDTH, HEIGHT, (pyrowave_chroma_subsampling)full};
    pyrowave_encoder encoder;
    OK(pyrowave_encoder_create(&info, &encoder));
    return encoder;
}

/* Triangle waves from 0 to 1, which differ by plane and by `phase`. */
static inline double wave(int plane, size_t x, size_t y, int phase) {
    return abs((int)((plane + 2) * x + 3 * y + 50 * phase) % 400 - 200) / 200.0;
}

static inline pyrowave_cpu_buffer waves(int format, int phase) {
    pyrowave_cpu_buffer picture = new_picture(WIDTH, HEIGHT, format);
    int bits = sample_bits(format);
    for (int plane = 0; plane < 3; plane++) {
        int halved = plane > 0 && !is_444(format), paired = plane > 0 && format == FORMAT(NV12);
        for (size_t y = 0; y < (size_t)HEIGHT >> halved; y++)
            for (size_t x = 0; x < (size_t)WIDTH >> halved; x++) {
                uint16_t code = (uint16_t)(wave(plane, x, y, phase) * ((1 << bits) - 1) + 0.5);
                if (paired) row(&picture, 1, y)[2 * x + plane - 1] = (uint8_t)code;
                else if (bits == 8) row(&picture, plane, y)[x] = (uint8_t)code;
                else ((uint16_t *)row(&picture, plane, y))[x] = code;
            }
    }
    return picture;
}

/* Tells whether every sample is within 2 % of the waves. */
static inline bool has_waves(const pyrowave_cpu_buffer *picture, int phase) {
    int bits = sample_bits(picture->format);
    bool is_near = true;
    for (int plane = 0; plane < 3; plane++)
        for (size_t y = 0; y < rows(picture, plane); y++) {
            uint8_t *bytes = row(picture, plane, y);
            for (size_t x = 0; x < row_bytes(picture, plane) >> (bits > 8); x++) {
                double code = bits == 8 ? bytes[x] : ((uint16_t *)bytes)[x];
                double error = code / ((1 << bits) - 1) - wave(plane, x, y, phase);
                is_near &= error > -0.02 && error < 0.02;
            }
            assert(bytes[row_bytes(picture, plane)] == UNTOUCHED);
        }
    return is_near;
}

/* Decodes the frame that the decoder holds, and tells whether it is the waves. */
static inline bool shows_waves(pyrowave_decoder decoder, int format, int phase) {
    pyrowave_cpu_buffer picture = new_picture(WIDTH, HEIGHT, format);
    OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &picture));
    bool is_near = has_waves(&picture, phase);
    free_picture(&picture);
    return is_near;
}

static inline void encode(pyrowave_encoder encoder, int format, int phase) {
    pyrowave_cpu_buffer picture = waves(format, phase);
    OK(ENCODE_CPU(encoder, &picture, &budget));
    free_picture(&picture);
}

static inline void cut(pyrowave_encoder encoder, size_t boundary, size_t padding, Frame *frame) {
    size_t count, end = 0;
    OK(pyrowave_encoder_compute_num_packets_with_padding(encoder, boundary, padding, &count));
    assert(count <= MAX_PACKETS);
    OK(pyrowave_encoder_packetize_with_padding(encoder, frame->packets, boundary, padding,
                                               &frame->count, frame->bytes, BUDGET));
    assert(frame->count == count);
    for (size_t i = 0; i < count; end += frame->packets[i++].size)
        assert(frame->packets[i].offset == end && frame->packets[i].size > 0);
    assert(end <= BUDGET);
}

static inline void push(pyrowave_decoder decoder, const Frame *frame, size_t first, size_t end) {
    for (const pyrowave_packet *p = frame->packets + first; p < frame->packets + end; p++)
        OK(pyrowave_decoder_push_packet(decoder, frame->bytes + p->offset, p->size));
}
