/* Decodes a PWV1 file of 320x180 4:2:0 with two frames in flight, as FFmpeg does, and writes its
 * planes to standard output. The second argument is a pyrowave_cpu_buffer_format. */
#include "check.h"

static void write_frame(pyrowave_decoder decoder, pyrowave_cpu_buffer *picture, int number) {
    OK(pyrowave_decoder_decode_cpu_buffer_complete(decoder, picture, number % 2));
    for (int plane = 0; plane < 3; plane++)
        for (size_t y = 0; y < rows(picture, plane); y++) {
            assert(fwrite(row(picture, plane, y), row_bytes(picture, plane), 1, stdout) == 1);
            assert(row(picture, plane, y)[row_bytes(picture, plane)] == UNTOUCHED);
        }
}

int main(int argc, char **argv) {
    static uint8_t frame[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    assert(file && fread(frame, 24, 1, file) == 1);

    pyrowave_device device;
    if (pyrowave_create_default_device(&device) != PYROWAVE_SUCCESS) return 1;
    pyrowave_decoder decoder = new_decoder(device, 320, 180, false);
    pyrowave_cpu_buffer picture = new_picture(320, 180, atoi(argv[2])), layout = picture;
    memset(layout.data, 0, sizeof layout.data);

    int number = 0;
    for (uint16_t len[2]; fread(len, 4, 1, file) == 1; number++) {
        assert(len[1] == 0 && fread(frame, len[0], 1, file) == 1);
        OK(pyrowave_decoder_push_packet(decoder, frame, len[0]));
        assert(pyrowave_decoder_decode_is_ready(decoder, false));
        OK(pyrowave_decoder_decode_cpu_buffer_async(decoder, &layout, number % 2));
        if (number > 0) write_frame(decoder, &picture, number - 1);
    }
    write_frame(decoder, &picture, number - 1);

    free_picture(&picture);
    pyrowave_decoder_destroy(decoder);
    pyrowave_device_destroy(device);
    return fclose(file);
}
