/* What the tests share: assertions, and a frame of 320x180 4:2:0. */
#undef NDEBUG
#include <assert.h>
#include <bitmirror.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == BITMIRROR_OK)
#define NONE(call) assert((call) == BITMIRROR_NONE)
#define FAILS(call, kind, text) \
    assert((call) == BITMIRROR_ERROR_##kind && strstr(bitmirror_last_error(), text))
#define INVALID(call, text) FAILS(call, ARGUMENT, text)

/* The first frame of the PWV1 file that is the program's argument. */
static inline const uint8_t *read_frame(int argc, char **argv, size_t *len,
                                        bitmirror_frame_header *header) {
    static uint8_t file[1 << 16];
    FILE *input = argc == 2 ? fopen(argv[1], "rb") : NULL;
    assert(input && fread(file, 1, sizeof file, input) > 28 && fclose(input) == 0);
    *len = file[24] | file[25] << 8;
    OK(bitmirror_peek_header(file + 28, *len, header));
    return file + 28;
}

static inline size_t block_len(const uint8_t *block) {
    return 4u * (block[2] | (block[3] & 15u) << 8);
}
