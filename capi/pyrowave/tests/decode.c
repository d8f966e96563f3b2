/* Decodes a PWV1 file of 320x180 4:2:0, and writes its planes to standard output. The second argument
 * is a pyrowave_cpu_buffer_format. With version 1.0 it has two frames in flight, as FFmpeg does. */
#include "check.h"
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

static void write_picture(const pyrowave_cpu_buffer *picture) {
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
#ifdef _WIN32
    assert(_setmode(_fileno(stdout), _O_BINARY) != -1);
#endif

    pyrowave_device device;
    if (pyrowave_create_default_device(&device) != PYROWAVE_SUCCESS) return 1;
    pyrowave_decoder decoder = new_decoder(device, 320, 180, false);
    pyrowave_cpu_buffer picture = new_picture(320, 180, atoi(argv[2]));

    int number = 0;
    for (uint16_t len[2]; fread(len, 4, 1, file) == 1; number++) {
        assert(len[1] == 0 && fread(frame, len[0], 1, file) == 1);
        OK(pyrowave_decoder_push_packet(decoder, frame, len[0]));
        assert(pyrowave_decoder_decode_is_ready(decoder, false));
#if PYROWAVE_API_VERSION_MAJOR == 0
        OK(pyrowave_decoder_decode_cpu_buffer_synchronous(decoder, &picture));
#else
        pyrowave_cpu_buffer layout = picture;
        memset(layout.data, 0, sizeof layout.data);
        OK(pyrowave_decoder_decode_cpu_buffer_async(decoder, &layout, number % 2));
        if (number == 0) continue;
        OK(pyrowave_decoder_decode_cpu_buffer_complete(decoder, &picture, (number - 1) % 2));
#endif
        write_picture(&picture);
    }
    assert(number > 0);
#if PYROWAVE_API_VERSION_MAJOR > 0
    OK(pyrowave_decoder_decode_cpu_buffer_complete(decoder, &picture, (number - 1) % 2));
    write_picture(&picture);
#endif

    free_picture(&picture);
    pyrowave_decoder_destroy(decoder);
    pyrowave_device_destroy(device);
    return fclose(file);
}
