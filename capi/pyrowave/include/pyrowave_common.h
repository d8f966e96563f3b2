/* What versions 0.x and 1.0 of PyroWave's C interface have in common, as bitmirror implements it on
 * the CPU. Programs include pyrowave.h, which adds the rest of one version.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * The names, numbers and layouts are those of Hans-Kristian Arntzen's library, so a program may be
 * compiled with either header and run with either library. This one needs no Vulkan header: Vulkan's
 * types stand as plain types of the same size, and structs that only a GPU can use are left opaque.
 *
 * - A device may be shared by threads. An encoder or a decoder is for one thread at a time.
 * - A null pointer is PYROWAVE_ERROR_INVALID_ARGUMENT, or does nothing where there is no result.
 */
#ifndef PYROWAVE_COMMON_H_
#define PYROWAVE_COMMON_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pyrowave_result {
    PYROWAVE_SUCCESS = 0,
    PYROWAVE_TIMEOUT = 1,
    PYROWAVE_ERROR_GENERIC = -1,
    PYROWAVE_ERROR_INVALID_ARGUMENT = -2,
    PYROWAVE_ERROR_OUT_OF_HOST_MEMORY = -3,
    PYROWAVE_ERROR_OUT_OF_DEVICE_MEMORY = -4,
    PYROWAVE_ERROR_NO_VULKAN = -5,
    PYROWAVE_ERROR_NOT_IMPLEMENTED = -6,
    PYROWAVE_ERROR_UNSUPPORTED_EXTERNAL_HANDLE = -7,
    PYROWAVE_ERROR_FAILED_EXTERNAL_HANDLE = -8,
    PYROWAVE_ERROR_INT_MAX = 0x7fffffff
} pyrowave_result;

void pyrowave_get_api_version(uint32_t *major, uint32_t *minor, uint32_t *patch);

/* ---- Devices: here, a pool of threads ---- */

typedef struct pyrowave_device_opaque *pyrowave_device;
typedef struct pyrowave_uuid { uint8_t uuid[16]; } pyrowave_uuid;
typedef struct pyrowave_luid { uint8_t luid[8]; } pyrowave_luid;
typedef void (*pyrowave_message_cb)(void *userdata, const char *message);

/* Reads BITMIRROR_ARITH (spec or fixed, for decoding) and BITMIRROR_THREADS (1 to 1024; by default
 * one for each core). A bad value is an invalid argument, and is named on standard error. */
pyrowave_result pyrowave_create_default_device(pyrowave_device *device);

/* Always 256, Vulkan's medium priority. */
uint32_t pyrowave_device_get_global_priority(pyrowave_device device);

/* Takes 1 (graphics) or 2 (compute), to no effect. */
pyrowave_result pyrowave_device_set_queue_type(pyrowave_device device, uint32_t queue_flags);

/* While one is set, encoding and decoding with CPU buffers are invalid. */
void pyrowave_device_set_command_buffer(pyrowave_device device, void *command_buffer);

/* Gives a line with the mean time of encoding, and one for decoding, for each that has run. */
void pyrowave_device_report_performance_stats(pyrowave_device device, pyrowave_message_cb callback,
                                              void *userdata, bool reset);

/* Stores a null handle through each pointer that is not null. */
void pyrowave_device_get_vk_device_handles(pyrowave_device device, void *instance,
                                           void *physical_device, void *logical_device);

/* Both are always false. */
bool pyrowave_device_confirm_interop_support(pyrowave_device device);
bool pyrowave_decoder_device_prefers_fragment_path(pyrowave_device device);

/* Its threads have ended once it and its encoders and decoders have been destroyed. */
void pyrowave_device_destroy(pyrowave_device device);

/* ---- Pictures ---- */

typedef enum pyrowave_chroma_subsampling {
    PYROWAVE_CHROMA_SUBSAMPLING_420 = 0,
    PYROWAVE_CHROMA_SUBSAMPLING_444 = 1,
    PYROWAVE_CHROMA_SUBSAMPLING_INT_MAX = 0x7fffffff
} pyrowave_chroma_subsampling;

/* NV12 is for encoding only. The 10-bit formats have their codes in the low bits of 16. */
typedef enum pyrowave_cpu_buffer_format {
    PYROWAVE_CPU_BUFFER_FORMAT_NV12 = 0,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV420P = 1,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV444P = 2,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV420P10 = 3,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV444P10 = 4,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV420P16 = 5,
    PYROWAVE_CPU_BUFFER_FORMAT_YUV444P16 = 6,
    PYROWAVE_CPU_BUFFER_FORMAT_INT_MAX = 0x7fffffff
} pyrowave_cpu_buffer_format;

/* The size and the chroma sampling must be those of the encoder or decoder. A plane's size covers a
 * stride for every row. Only the rows are touched, never their padding. Where planes overlap, the
 * decoder writes them in order. */
typedef struct pyrowave_cpu_buffer {
    void *data[3];
    size_t row_stride_in_bytes[3];
    size_t plane_size_in_bytes[3];
    int width;
    int height;
    pyrowave_cpu_buffer_format format;
} pyrowave_cpu_buffer;

/* ---- Encoding ----
 *
 * `bands` counts steps of resolution, from 0 to 4: 1 is the coarsest low-pass band, 2 adds the rest
 * of the coarsest level, and each further step adds a level.
 * Calls about the encoded frame give PYROWAVE_ERROR_GENERIC while there is none. */

typedef struct pyrowave_encoder_opaque *pyrowave_encoder;

/* Sides are 1 to 16384, and even in 4:2:0. */
typedef struct pyrowave_encoder_create_info {
    pyrowave_device device;
    int width;
    int height;
    pyrowave_chroma_subsampling chroma;
} pyrowave_encoder_create_info;

/* In bytes, with the frame header: at least 8, and under 4 GiB. */
typedef struct pyrowave_rate_control { size_t maximum_bitstream_size; } pyrowave_rate_control;

/* A range of bytes in the bitstream. */
typedef struct pyrowave_packet {
    size_t offset;
    size_t size;
} pyrowave_packet;

pyrowave_result pyrowave_encoder_create(const pyrowave_encoder_create_info *info,
                                        pyrowave_encoder *encoder);

/* A packet is a run of whole blocks of up to `packet_boundary` bytes, or one block that is longer.
 * The first packet begins with the frame header, and leaves room for `padding_size` more bytes. */
pyrowave_result pyrowave_encoder_compute_num_packets(pyrowave_encoder encoder,
                                                     size_t packet_boundary, size_t *num_packets);
pyrowave_result pyrowave_encoder_compute_num_packets_with_padding(
    pyrowave_encoder encoder, size_t packet_boundary, size_t padding_size, size_t *num_packets);

/* How many packets, from the first, it takes to carry `bands`. */
pyrowave_result pyrowave_encoder_compute_num_critical_packets(
    pyrowave_encoder encoder, int bands, size_t packet_boundary, size_t padding_size,
    size_t *num_packets);

/* Copies the frame to `bitstream`, for which a `size` of the rate control's is always enough.
 * `packets` must have room for as many as the calls above tell. */
pyrowave_result pyrowave_encoder_packetize(pyrowave_encoder encoder, pyrowave_packet *packets,
                                           size_t packet_boundary, size_t *num_packets,
                                           void *bitstream, size_t size);
pyrowave_result pyrowave_encoder_packetize_with_padding(
    pyrowave_encoder encoder, pyrowave_packet *packets, size_t packet_boundary, size_t padding_size,
    size_t *num_packets, void *bitstream, size_t size);

/* Lends the frame until another is encoded in its place. For each block index, the metadata has
 * two uint32_t: its offset in the bitstream and its length, in words. Unsent blocks have length 0. */
pyrowave_result pyrowave_encoder_get_mapped_raw_bitstream(
    pyrowave_encoder encoder, const void **bitstream, size_t *bitstream_size, const void **metadata,
    size_t *metadata_size);

/* One more than the last block index of `bands`. */
pyrowave_result pyrowave_encoder_get_num_active_blocks(pyrowave_encoder encoder, int bands,
                                                       size_t *num_blocks);

/* Sets a bit, low bit first, for each of those blocks that is sent, and clears all others. */
pyrowave_result pyrowave_encoder_compute_block_active_words(pyrowave_encoder encoder, int bands,
                                                            uint32_t *words, size_t word_count);

void pyrowave_encoder_destroy(pyrowave_encoder encoder);

/* ---- Decoding ---- */

typedef struct pyrowave_decoder_opaque *pyrowave_decoder;

/* Sides are 1 to 16384, and even in 4:2:0. `fragment_path` makes no difference. */
typedef struct pyrowave_decoder_create_info {
    pyrowave_device device;
    int width;
    int height;
    pyrowave_chroma_subsampling chroma;
    bool fragment_path;
} pyrowave_decoder_create_info;

pyrowave_result pyrowave_decoder_create(const pyrowave_decoder_create_info *info,
                                        pyrowave_decoder *decoder);

/* Adds a packet to the frame that the decoder holds. One of a later frame replaces that frame, and
 * one of an earlier frame is ignored. A malformed packet, or another size, is an invalid argument. */
pyrowave_result pyrowave_decoder_push_packet(pyrowave_decoder decoder, const void *data,
                                             size_t size);

/* Forgets the frame and its counter, as after a seek. */
void pyrowave_decoder_clear(pyrowave_decoder decoder);

/* Whether a frame that has not been decoded yet is complete. With `allow_partial_frame` it is enough
 * to have all of `pristine_bands`, and more than `minimum_ratio` of the blocks. A block whose bit in
 * `active_words` is clear was never sent, and so is not missed; the mask may be null.
 * The short form asks for 2 bands and 0.9. */
bool pyrowave_decoder_decode_is_ready(pyrowave_decoder decoder, bool allow_partial_frame);
bool pyrowave_decoder_decode_is_ready_with_sideband(
    pyrowave_decoder decoder, bool allow_partial_frame, int pristine_bands, float minimum_ratio,
    const uint32_t *active_words, size_t word_count);

/* Decodes what has arrived, ready or not. If nothing has, the picture is mid-grey. */
pyrowave_result pyrowave_decoder_decode_cpu_buffer_synchronous(pyrowave_decoder decoder,
                                                               const pyrowave_cpu_buffer *buffers);

void pyrowave_decoder_destroy(pyrowave_decoder decoder);

/* ---- What needs a GPU ----
 *
 * These give PYROWAVE_ERROR_NO_VULKAN, or a null handle, or do nothing. They touch no argument. */

typedef struct pyrowave_sync_object_opaque *pyrowave_sync_object;
typedef struct pyrowave_image_opaque *pyrowave_image;
typedef uintptr_t pyrowave_os_handle;
typedef struct pyrowave_device_create_info pyrowave_device_create_info;
typedef struct pyrowave_sync_object_create_info pyrowave_sync_object_create_info;
typedef struct pyrowave_image_create_info pyrowave_image_create_info;
typedef struct pyrowave_image_view pyrowave_image_view;
typedef struct pyrowave_gpu_buffers pyrowave_gpu_buffers;
typedef struct pyrowave_gpu_sync_operation pyrowave_gpu_sync_operation;
typedef struct pyrowave_scaled_encode_info pyrowave_scaled_encode_info;

pyrowave_result pyrowave_create_device(const pyrowave_device_create_info *, pyrowave_device *);

pyrowave_result pyrowave_sync_object_create(const pyrowave_sync_object_create_info *,
                                            pyrowave_sync_object *);
uint64_t pyrowave_sync_object_get_semaphore(pyrowave_sync_object);
pyrowave_result pyrowave_sync_object_export_handle(pyrowave_sync_object, pyrowave_os_handle *);
pyrowave_result pyrowave_sync_object_cpu_wait(pyrowave_sync_object, uint64_t, uint64_t);
pyrowave_result pyrowave_sync_object_cpu_signal(pyrowave_sync_object, uint64_t);
void pyrowave_sync_object_destroy(pyrowave_sync_object);

pyrowave_result pyrowave_image_create(const pyrowave_image_create_info *, pyrowave_image *);
uint64_t pyrowave_image_get_handle(pyrowave_image);
pyrowave_result pyrowave_image_get_image_view(pyrowave_image, uint32_t, uint32_t,
                                              pyrowave_image_view *);
void pyrowave_image_destroy(pyrowave_image);

pyrowave_result pyrowave_decoder_decode_gpu_buffer(
    pyrowave_decoder, const pyrowave_gpu_sync_operation *, const pyrowave_gpu_sync_operation *,
    const pyrowave_gpu_buffers *);

#ifdef __cplusplus
}
#endif

#endif
