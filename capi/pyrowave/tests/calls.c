/* Holds both libraries to the behaviour that hosts of PyroWave's own library rely on. */
#include "waves.h"

static void a_large_budget_gives_back_every_format(void) {
    static uint8_t bytes[1 << 20];
    const pyrowave_rate_control large = {sizeof bytes};
    for (int format = FORMAT(NV12); format <= FORMAT(YUV444P16); format++) {
        pyrowave_encoder encoder = new_encoder(is_444(format));
        pyrowave_decoder decoder = new_decoder(device, WIDTH, HEIGHT, is_444(format));
        pyrowave_cpu_buffer picture = waves(format, 0);
        pyrowave_packet packet;
        size_t count;
        OK(ENCODE_CPU(encoder, &picture, &large));
        OK(pyrowave_encoder_compute_num_packets(encoder, sizeof bytes, &count));
        assert(count == 1);
        OK(pyrowave_encoder_packetize(encoder, &packet, sizeof bytes, &count, bytes, sizeof bytes));
        OK(pyrowave_decoder_push_packet(decoder, bytes + packet.offset, packet.size));
        assert(shows_waves(decoder, format == FORMAT(NV12) ? FORMAT(YUV420P) : format, 0));
        free_picture(&picture);
        pyrowave_decoder_destroy(decoder);
        pyrowave_encoder_destroy(encoder);
    }
}

static void the_decoder_holds_the_newest_frame(pyrowave_encoder encoder, pyrowave_decoder decoder) {
    static Frame frames[2];
    for (int phase = 0; phase < 2; phase++) {
        encode(encoder, FORMAT(YUV420P), phase);
        cut(encoder, 1200, 0, &frames[phase]);
    }
    for (size_t i = 0; i < frames[0].count; i++) {
        assert(!pyrowave_decoder_decode_is_ready(decoder, false));
        push(decoder, &frames[0], i, i + 1);
    }
    assert(pyrowave_decoder_decode_is_ready(decoder, false));
    assert(shows_waves(decoder, FORMAT(YUV420P), 0) && shows_waves(decoder, FORMAT(YUV420P16), 0));
    push(decoder, &frames[0], 0, frames[0].count);
    assert(!pyrowave_decoder_decode_is_ready(decoder, true));

    /* A frame that was decoded too early still takes its packets, but is not ready again. */
    push(decoder, &frames[1], 1, frames[1].count);
    assert(!shows_waves(decoder, FORMAT(YUV420P), 1));
    push(decoder, &frames[1], 0, 1);
    push(decoder, &frames[0], 0, frames[0].count);
    assert(!pyrowave_decoder_decode_is_ready(decoder, true));
    assert(shows_waves(decoder, FORMAT(YUV420P), 1));

    pyrowave_decoder_clear(decoder);
    push(decoder, &frames[0], 0, frames[0].count);
    assert(pyrowave_decoder_decode_is_ready(decoder, false));
    assert(shows_waves(decoder, FORMAT(YUV420P), 0));
}

static void critical_packets_make_a_frame_ready(pyrowave_encoder encoder, pyrowave_decoder decoder) {
    /* Each band of the two coarsest levels is one block, and each of the next level is two. */
    const size_t expected_blocks[] = {0, 9, 12, 21, 39};
    static Frame frame;
    encode(encoder, FORMAT(YUV420P), 0);
    cut(encoder, 3000, 2500, &frame);
    assert(frame.packets[0].size <= 500 && frame.packets[1].size > 500);
    for (size_t i = 0; i < frame.count; i++) assert(frame.packets[i].size <= 3000);

    cut(encoder, 300, 100, &frame);
    for (int bands = 0; bands <= 4; bands++) {
        uint32_t mask[3] = {~0u, ~0u, ~0u};
        size_t blocks, critical;
        OK(pyrowave_encoder_get_num_active_blocks(encoder, bands, &blocks));
        OK(pyrowave_encoder_compute_block_active_words(encoder, bands, mask, 3));
        OK(pyrowave_encoder_compute_num_critical_packets(encoder, bands, 300, 100, &critical));
        assert(blocks == expected_blocks[bands] && mask[blocks / 32] >> blocks % 32 == 0);
        assert(mask[2] == 0 && critical < frame.count);
        if (bands == 0) continue;
        pyrowave_decoder_clear(decoder);
        for (size_t i = 0; i < critical; i++) {
            assert(!pyrowave_decoder_decode_is_ready_with_sideband(decoder, true, bands, 0, mask, 3));
            push(decoder, &frame, i, i + 1);
        }
        assert(pyrowave_decoder_decode_is_ready_with_sideband(decoder, true, bands, 0, mask, 3));
        assert(!pyrowave_decoder_decode_is_ready_with_sideband(decoder, false, bands, 0, mask, 3));
        assert(!pyrowave_decoder_decode_is_ready_with_sideband(decoder, true, bands, 0.9f, mask, 3));
    }

    /* With a packet for each record, the first after the header is block 0. */
    cut(encoder, 0, 0, &frame);
    pyrowave_decoder_clear(decoder);
    push(decoder, &frame, 0, 1);
    push(decoder, &frame, 2, frame.count);
    const uint32_t without_block_0 = ~1u;
    assert(!pyrowave_decoder_decode_is_ready(decoder, true));
    assert(pyrowave_decoder_decode_is_ready_with_sideband(decoder, true, 1, 0, &without_block_0, 1));
    assert(!pyrowave_decoder_decode_is_ready_with_sideband(decoder, true, 1, 0, &without_block_0, 0));
    pyrowave_decoder_clear(decoder);
    push(decoder, &frame, 0, frame.count - 1);
    assert(pyrowave_decoder_decode_is_ready(decoder, true));
    assert(!pyrowave_decoder_decode_is_ready(decoder, false));
}

static void the_mapped_bitstream_has_each_block(pyrowave_encoder encoder) {
    static Frame frame;
    const void *bitstream, *metadata;
    size_t size, metadata_size, next = 1;
    encode(encoder, FORMAT(NV12), 0);
    OK(pyrowave_encoder_get_mapped_raw_bitstream(encoder, &bitstream, &size, &metadata,
                                                 &metadata_size));
    assert(size == BUDGET + metadata_size);
    cut(encoder, 0, 0, &frame);
    for (size_t index = 0; index < metadata_size / 8; index++) {
        const uint32_t *entry = (const uint32_t *)metadata + 2 * index;
        if (entry[1] == 0) continue;
        const uint32_t *block = (const uint32_t *)bitstream + entry[0];
        pyrowave_packet packet = frame.packets[next++];
        assert(block[1] >> 8 == index && packet.size == 4 * entry[1]);
        assert(memcmp(block, frame.bytes + packet.offset, packet.size) == 0);
    }
    assert(next == frame.count);
}

static void nothing_decodes_as_grey(pyrowave_decoder decoder) {
    pyrowave_cpu_buffer picture = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P10));
    pyrowave_decoder_clear(decoder);
    OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &picture));
    assert(((uint16_t *)row(&picture, 2, HEIGHT / 2 - 1))[WIDTH / 2 - 1] == 512);
    free_picture(&picture);
}

static void planes_may_overlap_and_strides_be_odd(pyrowave_encoder encoder, pyrowave_decoder decoder) {
    static Frame frame;
    encode(encoder, FORMAT(YUV420P16), 0);
    cut(encoder, 1200, 0, &frame);
    pyrowave_decoder_clear(decoder);
    push(decoder, &frame, 0, frame.count);
    pyrowave_cpu_buffer expected = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P16));
    pyrowave_cpu_buffer actual = new_picture(WIDTH, HEIGHT, FORMAT(YUV420P16)), changed = actual;
    OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &expected));

    /* A host that wants only luma may point both chroma planes at the same scratch memory. */
    changed.data[1] = changed.data[2];
    OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &changed));
    for (int plane = 0; plane < 3; plane += 2)
        assert(!memcmp(actual.data[plane], expected.data[plane], actual.plane_size_in_bytes[plane]));
    OK(ENCODE_CPU(encoder, &changed, &budget));

    changed = actual, changed.row_stride_in_bytes[0]--;
    OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &changed));
    for (size_t y = 0; y < HEIGHT; y++)
        assert(!memcmp(row(&changed, 0, y), row(&expected, 0, y), 2 * WIDTH));
    OK(ENCODE_CPU(encoder, &changed, &budget));
    cut(encoder, 1200, 0, &frame);
    push(decoder, &frame, 0, frame.count);
    assert(shows_waves(decoder, FORMAT(YUV420P16), 0));
    free_picture(&expected);
    free_picture(&actual);
}

static void misuse_is_an_invalid_argument(pyrowave_encoder encoder, pyrowave_decoder decoder) {
    const int sizes[][3] = {{0, 2, 0}, {2, -2, 1}, {3, 2, 0}, {2, 3, 0}, {16385, 1, 1}, {2, 2, 2}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        pyrowave_chroma_subsampling chroma = (pyrowave_chroma_subsampling)sizes[i][2];
        pyrowave_encoder_create_info encoding = {device, sizes[i][0], sizes[i][1], chroma};
        pyrowave_decoder_create_info decoding = {device, sizes[i][0], sizes[i][1], chroma, false};
        INVALID(pyrowave_encoder_create(&encoding, &encoder));
        INVALID(pyrowave_decoder_create(&decoding, &decoder));
    }
    INVALID(pyrowave_decoder_create(&(pyrowave_decoder_create_info){.width = 2, .height = 2}, &decoder));

    pyrowave_cpu_buffer good = waves(FORMAT(YUV420P16), 0), bad;
#define REFUSED(change) \
    bad = good, change; \
    INVALID(ENCODE_CPU(encoder, &bad, &budget)); \
    INVALID(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &bad))
    REFUSED(bad.width -= 2);
    REFUSED(bad.format = FORMAT(YUV444P));
    REFUSED(bad.format = (pyrowave_cpu_buffer_format)7);
    REFUSED(bad.data[2] = NULL);
    REFUSED(bad.row_stride_in_bytes[0] = 2 * WIDTH - 2);
    REFUSED(bad.plane_size_in_bytes[2]--);
    REFUSED((bad.row_stride_in_bytes[0] = SIZE_MAX - 1, bad.plane_size_in_bytes[0] = SIZE_MAX));
    REFUSED(pyrowave_device_set_command_buffer(device, (void *)&bad));
    pyrowave_device_set_command_buffer(device, NULL);
    bad.format = FORMAT(NV12);
    INVALID(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &bad));
    INVALID(ENCODE_CPU(encoder, &good, &(pyrowave_rate_control){3}));
    INVALID(ENCODE_CPU(encoder, &good, NULL));
    INVALID(ENCODE_CPU(NULL, &good, &budget));
    free_picture(&good);

    static Frame frame;
    size_t count;
    uint32_t word;
    INVALID(pyrowave_encoder_compute_num_critical_packets(encoder, 5, 1200, 0, &count));
    INVALID(pyrowave_encoder_get_num_active_blocks(encoder, -1, &count));
    INVALID(pyrowave_encoder_compute_block_active_words(encoder, 4, &word, 1));
    INVALID(pyrowave_encoder_packetize(encoder, frame.packets, 1200, &count, frame.bytes, 100));

    cut(encoder, 0, 0, &frame);
    uint8_t *block = frame.bytes + 8;
    pyrowave_decoder_clear(decoder);
    OK(pyrowave_decoder_push_packet(decoder, NULL, 0));
    INVALID(pyrowave_decoder_push_packet(decoder, NULL, 8));
    INVALID(pyrowave_decoder_push_packet(decoder, block, frame.packets[1].size - 4));
    frame.bytes[0] -= 2; /* Two pixels narrower. */
    INVALID(pyrowave_decoder_push_packet(decoder, frame.bytes, 8));
    frame.bytes[0] += 2;
    block[7] = 1; /* An index beyond the layout. */
    INVALID(pyrowave_decoder_push_packet(decoder, frame.bytes, 8 + frame.packets[1].size));
}

static void count_line(void *lines, const char *message) {
    assert(strstr(message, " ms per frame"));
    ++*(int *)lines;
}

static void the_device_is_no_gpu(void) {
    pyrowave_device other;
    const pyrowave_uuid uuid = {{1}};
#if PYROWAVE_API_VERSION_MAJOR == 0
#define CREATE_WITH_PRIORITY pyrowave_create_device_by_compat2
    FAILS(pyrowave_create_device_by_compat(0, 0, &uuid, NULL, NULL, &other), NO_VULKAN);
    OK(pyrowave_create_device_by_compat(0, 0, NULL, NULL, NULL, &other));
    pyrowave_decoder_destroy(new_decoder(other, WIDTH, HEIGHT, false));
    pyrowave_device_destroy(other);
    FAILS(pyrowave_encoder_encode_gpu_synchronous(NULL, NULL, NULL, NULL, NULL), NO_VULKAN);
#else
#define CREATE_WITH_PRIORITY pyrowave_create_device_by_compat
    FAILS(pyrowave_encoder_encode_gpu(NULL, NULL, NULL, NULL, NULL), NO_VULKAN);
#endif
    FAILS(pyrowave_create_device(NULL, &other), NO_VULKAN);
    FAILS(CREATE_WITH_PRIORITY(0x10de, 0, NULL, NULL, NULL, 256, &other), NO_VULKAN);
    FAILS(CREATE_WITH_PRIORITY(0, 0, NULL, &uuid, NULL, 256, &other), NO_VULKAN);
    OK(CREATE_WITH_PRIORITY(0, 0, NULL, NULL, NULL, 512, &other));
    assert(pyrowave_device_get_global_priority(other) == 256);
    assert(!pyrowave_device_confirm_interop_support(other));
    OK(pyrowave_device_set_queue_type(other, 2));
    INVALID(pyrowave_device_set_queue_type(other, 3));
    void *handle = &handle;
    pyrowave_device_get_vk_device_handles(other, NULL, (void *)&handle, NULL);
    assert(handle == NULL);
    pyrowave_device_destroy(other);
    FAILS(pyrowave_image_create(NULL, NULL), NO_VULKAN);
    FAILS(pyrowave_decoder_decode_gpu_buffer(NULL, NULL, NULL, NULL), NO_VULKAN);

    int lines = 0;
    pyrowave_device_report_performance_stats(device, count_line, &lines, true);
    pyrowave_device_report_performance_stats(device, count_line, &lines, true);
    assert(lines == 2);
}

int main(void) {
    OK(pyrowave_create_default_device(&device));
    pyrowave_encoder encoder = new_encoder(false);
    pyrowave_decoder decoder = new_decoder(device, WIDTH, HEIGHT, false);
    size_t count;
    FAILS(pyrowave_encoder_compute_num_packets(encoder, 1200, &count), GENERIC);
    assert(!pyrowave_decoder_decode_is_ready(decoder, true));

    a_large_budget_gives_back_every_format();
    the_decoder_holds_the_newest_frame(encoder, decoder);
    critical_packets_make_a_frame_ready(encoder, decoder);
    the_mapped_bitstream_has_each_block(encoder);
    nothing_decodes_as_grey(decoder);
    planes_may_overlap_and_strides_be_odd(encoder, decoder);
    misuse_is_an_invalid_argument(encoder, decoder);
    the_device_is_no_gpu();

    pyrowave_decoder_destroy(decoder);
    pyrowave_encoder_destroy(encoder);
    pyrowave_device_destroy(device);
    return 0;
}
