/* PyroWave's C interface, versions 0.4 to 0.6, as bitmirror implements it on the CPU.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * This file is installed as pyrowave.h, and has what is particular to libpyrowave-shared.so.0. The
 * types and most of the functions are in pyrowave_common.h.
 */
#ifndef PYROWAVE_H_
#define PYROWAVE_H_

#include "pyrowave_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library reports this version too, unless BITMIRROR_PYROWAVE_API names another, such as 0.4. */
#define PYROWAVE_API_VERSION_MAJOR 0
#define PYROWAVE_API_VERSION_MINOR 6
#define PYROWAVE_API_VERSION_PATCH 0

/* Both make the default device if every identifier is 0 or null. Otherwise no GPU matches, which is
 * PYROWAVE_ERROR_NO_VULKAN. The priority is ignored. */
pyrowave_result pyrowave_create_device_by_compat(
    uint32_t vendor_id, uint32_t product_id, const pyrowave_uuid *device_uuid,
    const pyrowave_uuid *driver_uuid, const pyrowave_luid *device_luid, pyrowave_device *device);
pyrowave_result pyrowave_create_device_by_compat2(
    uint32_t vendor_id, uint32_t product_id, const pyrowave_uuid *device_uuid,
    const pyrowave_uuid *driver_uuid, const pyrowave_luid *device_luid, uint32_t global_priority,
    pyrowave_device *device);

/* Returns when the frame is encoded. It replaces the frame that the encoder held. */
pyrowave_result pyrowave_encoder_encode_cpu_synchronous(pyrowave_encoder encoder,
                                                        const pyrowave_cpu_buffer *buffers,
                                                        const pyrowave_rate_control *rate_control);

/* These need a GPU, and give PYROWAVE_ERROR_NO_VULKAN. */
pyrowave_result pyrowave_encoder_encode_gpu_synchronous(
    pyrowave_encoder, const pyrowave_gpu_sync_operation *, const pyrowave_gpu_sync_operation *,
    const pyrowave_gpu_buffers *, const pyrowave_rate_control *);
pyrowave_result pyrowave_encoder_encode_gpu_scaled_synchronous(
    pyrowave_encoder, const pyrowave_gpu_sync_operation *, const pyrowave_gpu_sync_operation *,
    const pyrowave_scaled_encode_info *, const pyrowave_rate_control *);

#ifdef __cplusplus
}
#endif

#endif
