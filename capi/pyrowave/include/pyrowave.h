/* PyroWave's C interface, version 1.0, as bitmirror implements it on the CPU.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * This file has what is particular to libpyrowave-shared.so.1. The types and most of the functions
 * are in pyrowave_common.h.
 */
#ifndef PYROWAVE_H_
#define PYROWAVE_H_

#include "pyrowave_common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PYROWAVE_API_VERSION_MAJOR 1
#define PYROWAVE_API_VERSION_MINOR 0
#define PYROWAVE_API_VERSION_PATCH 0

/* How many frames an encoder or a decoder can hold at once. */
#define PYROWAVE_MAX_FRAME_CONTEXTS 2

/* Makes the default device if every identifier is 0 or null. Otherwise no GPU matches, which is
 * PYROWAVE_ERROR_NO_VULKAN. The priority is ignored. */
pyrowave_result pyrowave_create_device_by_compat(
    uint32_t vendor_id, uint32_t product_id, const pyrowave_uuid *device_uuid,
    const pyrowave_uuid *driver_uuid, const pyrowave_luid *device_luid, uint32_t global_priority,
    pyrowave_device *device);

/* Chooses the frame that later calls encode into and read from. At first it is 0. */
pyrowave_result pyrowave_encoder_set_frame_context(pyrowave_encoder encoder, int context);

/* Returns when the frame is encoded. */
pyrowave_result pyrowave_encoder_encode_cpu(pyrowave_encoder encoder,
                                            const pyrowave_cpu_buffer *buffers,
                                            const pyrowave_rate_control *rate_control);

/* Decoding in two steps. The first decodes into a context, and does not use `data`. The second
 * copies the context's picture to `buffers`, whose format must be the same.
 *
 * A picture stays in its context until the next is decoded there, even if the decoder is cleared.
 * So it may be completed twice, or abandoned, as after a seek. Once the first step has been used,
 * the synchronous call also replaces the picture of context 0. */
pyrowave_result pyrowave_decoder_decode_cpu_buffer_async(
    pyrowave_decoder decoder, const pyrowave_cpu_buffer *buffers, int context);
pyrowave_result pyrowave_decoder_decode_cpu_buffer_complete(
    pyrowave_decoder decoder, const pyrowave_cpu_buffer *buffers, int context);

/* These need a GPU, and give PYROWAVE_ERROR_NO_VULKAN. */
pyrowave_result pyrowave_encoder_encode_gpu(
    pyrowave_encoder, const pyrowave_gpu_sync_operation *, const pyrowave_gpu_sync_operation *,
    const pyrowave_gpu_buffers *, const pyrowave_rate_control *);
pyrowave_result pyrowave_encoder_encode_gpu_scaled(
    pyrowave_encoder, const pyrowave_gpu_sync_operation *, const pyrowave_gpu_sync_operation *,
    const pyrowave_scaled_encode_info *, const pyrowave_rate_control *);

/* These do nothing. The factor applies to GPU buffers, and a CPU buffer's format implies its own. */
void pyrowave_encoder_set_ycbcr_scaling_factor(pyrowave_encoder, float);
void pyrowave_decoder_set_ycbcr_scaling_factor(pyrowave_decoder, float);

#ifdef __cplusplus
}
#endif

#endif
