//! `libpyrowave-shared.so.1`: what version 1.0 adds to the common functions.

use std::ffi::{c_int, c_void};

use bitmirror_pyrowave_common::{
    Code, CpuBuffer, Decoder, Device, Encoder, NO_VULKAN, Out, Pointer, RateControl,
    constant_functions, create_matching_device, encode_cpu, given, guard, report_version,
};

#[unsafe(no_mangle)]
extern "C" fn pyrowave_get_api_version(
    major: Out<'_, u32>,
    minor: Out<'_, u32>,
    patch: Out<'_, u32>,
) {
    report_version([1, 0, 0], [major, minor, patch]);
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_create_device_by_compat(
    vendor_id: u32,
    product_id: u32,
    device_uuid: *const c_void,
    driver_uuid: *const c_void,
    device_luid: *const c_void,
    _priority: u32,
    device: Out<'_, Box<Device>>,
) -> Code {
    create_matching_device([vendor_id, product_id], [device_uuid, driver_uuid, device_luid], device)
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_set_frame_context(
    encoder: Option<&mut Encoder>,
    context: c_int,
) -> Code {
    guard(|| given(encoder)?.set_context(context))
}

/// # Safety
/// As for [`encode_cpu`].
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_encoder_encode_cpu(
    encoder: Option<&mut Encoder>,
    buffers: Option<&CpuBuffer>,
    rate_control: Option<&RateControl>,
) -> Code {
    // SAFETY: the contract is the same.
    unsafe { encode_cpu(encoder, buffers, rate_control) }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_decoder_decode_cpu_buffer_async(
    decoder: Option<&mut Decoder>,
    buffers: Option<&CpuBuffer>,
    context: c_int,
) -> Code {
    guard(|| given(decoder)?.start(given(buffers)?, context))
}

/// # Safety
/// As for [`Decoder::complete`].
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_decoder_decode_cpu_buffer_complete(
    decoder: Option<&Decoder>,
    buffers: Option<&CpuBuffer>,
    context: c_int,
) -> Code {
    // SAFETY: the contract is the same.
    guard(|| unsafe { given(decoder)?.complete(given(buffers)?, context) })
}

constant_functions! {
    fn pyrowave_encoder_encode_gpu(Pointer, Pointer, Pointer, Pointer, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_encoder_encode_gpu_scaled(Pointer, Pointer, Pointer, Pointer, Pointer)
        -> Code = NO_VULKAN;

    // The factor applies to GPU buffers alone.
    fn pyrowave_encoder_set_ycbcr_scaling_factor(Pointer, f32);
    fn pyrowave_decoder_set_ycbcr_scaling_factor(Pointer, f32);
}
