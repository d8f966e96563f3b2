/* Decodes a PWV1 file to 8-bit planes on standard output.
 *
 *     cc decode.c $(pkg-config --cflags --libs bitmirror) -o decode
 *     ./decode video.pwv1 > video.yuv
 */
#include <bitmirror.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#define MAX_FRAME_BYTES (64u << 20)

static void fail(const char *why) {
    fprintf(stderr, "error: %s\n", why);
    exit(1);
}

static bitmirror_status check(bitmirror_status status) {
    if (status < 0) fail(bitmirror_last_error());
    return status;
}

static uint8_t *resize(uint8_t *buffer, size_t len) {
    buffer = (uint8_t *)realloc(buffer, len + 1);
    if (!buffer) fail("out of memory");
    return buffer;
}

int main(int argc, char **argv) {
    uint8_t head[24], *frame = NULL, *pixels = NULL;
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || fread(head, 1, 24, file) != 24 || memcmp(head, "PWV1", 4) != 0)
        fail("give the name of a PWV1 file");
#ifdef _WIN32
    /* In text mode, every sample of 10 would be written as 13, 10. */
    if (_setmode(_fileno(stdout), _O_BINARY) == -1) fail("cannot write binary output");
#endif

    bitmirror_context *context;
    bitmirror_decoder *decoder;
    check(bitmirror_context_new(NULL, &context)); /* One thread for each core. */
    check(bitmirror_decoder_new(context, &decoder));

    for (size_t got; (got = fread(head, 1, 4, file)) > 0;) {
        if (got < 4) fail("the file ends inside a frame's size");
        size_t len = head[0] | head[1] << 8 | head[2] << 16 | (size_t)head[3] << 24;
        if (len > MAX_FRAME_BYTES) fail("a frame is too long");
        frame = resize(frame, len);
        if (fread(frame, 1, len, file) != len) fail("the file ends inside a frame");

        /* The size may change with any frame. The peek refuses one that is over the pixel limit. */
        bitmirror_frame_header header;
        size_t pixels_len;
        check(bitmirror_decoder_peek(decoder, frame, len, &header));
        check(bitmirror_picture_packed_len(BITMIRROR_FORMAT_YUV8, &header, &pixels_len));
        pixels = resize(pixels, pixels_len);

        bitmirror_picture picture;
        bitmirror_block_counts counts;
        check(bitmirror_picture_packed(BITMIRROR_FORMAT_YUV8, &header, pixels, pixels_len, &picture));
        check(bitmirror_decoder_decode(decoder, frame, len, &picture, &counts));
        if (counts.received < counts.announced)
            fprintf(stderr, "warning: %u blocks are missing\n", counts.announced - counts.received);
        if (fwrite(pixels, 1, pixels_len, stdout) != pixels_len) fail("cannot write");
    }

    bitmirror_decoder_free(decoder);
    bitmirror_context_free(context);
    free(pixels);
    free(frame);
    fclose(file);
    return fflush(stdout) == 0 ? 0 : 1;
}
