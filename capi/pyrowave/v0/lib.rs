//! `libpyrowave-shared.so.0`: what versions 0.4 to 0.6 add to the common functions.
//!
//! Each of those versions only added functions, so one library serves them all.

use std::ffi::c_void;

use bitmirror_pyrowave_common::{
    Code, CpuBuffer, Device, Encoder, NO_VULKAN, Out, Pointer, RateControl, constant_functions,
    create_matching_device, encode_cpu, report_version, setting,
};

const NEWEST_VERSION: [u32; 3] = [0, 6, 0];

/// Reads a version that this library can stand in for, such as `0.4` or `0.6.1`.
fn parse_version(text: &str) -> Option<[u32; 3]> {
    let numbers: Option<Vec<u32>> = text.split('.').map(|number| number.parse().ok()).collect();
    match numbers?[..] {
        [0, minor @ 4..=6] => Some([0, minor, 0]),
        [0, minor @ 4..=6, patch] => Some([0, minor, patch]),
        _ => None,
    }
}

/// Many hosts refuse any version but the one that they were compiled with, so the user may choose it.
#[unsafe(no_mangle)]
extern "C" fn pyrowave_get_api_version(
    major: Out<'_, u32>,
    minor: Out<'_, u32>,
    patch: Out<'_, u32>,
) {
    let chosen = setting("BITMIRROR_PYROWAVE_API", "0.4, 0.5 or 0.6", parse_version);
    report_version(chosen.ok().flatten().unwrap_or(NEWEST_VERSION), [major, minor, patch]);
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_create_device_by_compat(
    vendor_id: u32,
    product_id: u32,
    device_uuid: *const c_void,
    driver_uuid: *const c_void,
    device_luid: *const c_void,
    device: Out<'_, Box<Device>>,
) -> Code {
    create_matching_device([vendor_id, product_id], [device_uuid, driver_uuid, device_luid], device)
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_create_device_by_compat2(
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

/// # Safety
/// As for [`encode_cpu`].
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_encoder_encode_cpu_synchronous(
    encoder: Option<&mut Encoder>,
    buffers: Option<&CpuBuffer>,
    rate_control: Option<&RateControl>,
) -> Code {
    // SAFETY: the contract is the same.
    unsafe { encode_cpu(encoder, buffers, rate_control) }
}

constant_functions! {
    fn pyrowave_encoder_encode_gpu_synchronous(Pointer, Pointer, Pointer, Pointer, Pointer)
        -> Code = NO_VULKAN;
    fn pyrowave_encoder_encode_gpu_scaled_synchronous(Pointer, Pointer, Pointer, Pointer, Pointer)
        -> Code = NO_VULKAN;
}
