/* What the tests share: assertions, and pictures with padded rows. */
#undef NDEBUG
#include <assert.h>
#include <pyrowave.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == PYROWAVE_SUCCESS)
#define FAILS(call, code) assert((call) == PYROWAVE_ERROR_##code)
#define INVALID(call) FAILS(call, INVALID_ARGUMENT)
#define FORMAT(name) PYROWAVE_CPU_BUFFER_FORMAT_##name

enum { PADDING = 6, UNTOUCHED = 0xa5 };

static inline bool is_444(int format) { return format != FORMAT(NV12) && format % 2 == 0; }

static inline int sample_bits(int format) {
    return format >= FORMAT(YUV420P16) ? 16 : format >= FORMAT(YUV420P10) ? 10 : 8;
}

static inline size_t row_bytes(const pyrowave_cpu_buffer *picture, int plane) {
    return picture->row_stride_in_bytes[plane] - PADDING;
}

static inline size_t rows(const pyrowave_cpu_buffer *picture, int plane) {
    return picture->plane_size_in_bytes[plane] / picture->row_stride_in_bytes[plane];
}

static inline uint8_t *row(const pyrowave_cpu_buffer *picture, int plane, size_t y) {
    return (uint8_t *)picture->data[plane] + y * picture->row_stride_in_bytes[plane];
}

static inline pyrowave_cpu_buffer new_picture(int width, int height, int format) {
    pyrowave_cpu_buffer picture = {
        .width = width, .height = height, .format = (pyrowave_cpu_buffer_format)format};
    for (int plane = 0; plane < (format == FORMAT(NV12) ? 2 : 3); plane++) {
        int halved = plane > 0 && !is_444(format);
        int wide = sample_bits(format) > 8 || (format == FORMAT(NV12) && plane == 1);
        size_t stride = (size_t)(width >> halved << wide) + PADDING;
        size_t size = stride * (size_t)(height >> halved);
        picture.row_stride_in_bytes[plane] = stride;
        picture.plane_size_in_bytes[plane] = size;
        picture.data[plane] = memset(malloc(size), UNTOUCHED, size);
    }
    return picture;
}

static inline bool same_pictures(const pyrowave_cpu_buffer *a, const pyrowave_cpu_buffer *b) {
    for (int plane = 0; plane < 3; plane++)
        if (memcmp(a->data[plane], b->data[plane], a->plane_size_in_bytes[plane])) return false;
    return true;
}

static inline void free_picture(pyrowave_cpu_buffer *picture) {
    for (int plane = 0; plane < 3; plane++) free(picture->data[plane]);
}

static inline pyrowave_decoder new_decoder(pyrowave_device device, int width, int height, bool full) {
    pyrowave_decoder_create_info info = {
        device, width, height, (pyrowave_chroma_subsampling)full, false};
    pyrowave_decoder decoder;
    OK(pyrowave_decoder_create(&info, &decoder));
    return decoder;
}
