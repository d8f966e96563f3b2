//! The functions that need a GPU. Some hosts look up every symbol before they use any.

use std::ffi::c_void;

use crate::result::{Code, NO_VULKAN, Out, store};

/// An argument that is never looked at.
pub type Pointer = *mut c_void;

/// `VK_NULL_HANDLE`, for handles that have 64 bits on every target.
const NO_HANDLE: u64 = 0;

/// Exports C functions that ignore their arguments and return a constant, or nothing.
#[macro_export]
macro_rules! constant_functions {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty = $value:expr)?;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($(_: $argument),*) $(-> $result)? {
            $($value)?
        }
    )*};
}

constant_functions! {
    fn pyrowave_create_device(Pointer, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_device_confirm_interop_support(Pointer) -> bool = false;
    fn pyrowave_decoder_device_prefers_fragment_path(Pointer) -> bool = false;

    fn pyrowave_sync_object_create(Pointer, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_sync_object_get_semaphore(Pointer) -> u64 = NO_HANDLE;
    fn pyrowave_sync_object_export_handle(Pointer, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_sync_object_cpu_wait(Pointer, u64, u64) -> Code = NO_VULKAN;
    fn pyrowave_sync_object_cpu_signal(Pointer, u64) -> Code = NO_VULKAN;
    fn pyrowave_sync_object_destroy(Pointer);

    fn pyrowave_image_create(Pointer, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_image_get_handle(Pointer) -> u64 = NO_HANDLE;
    fn pyrowave_image_get_image_view(Pointer, u32, u32, Pointer) -> Code = NO_VULKAN;
    fn pyrowave_image_destroy(Pointer);

    fn pyrowave_decoder_decode_gpu_buffer(Pointer, Pointer, Pointer, Pointer) -> Code = NO_VULKAN;
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_device_get_vk_device_handles(
    _: Pointer,
    instance: Out<'_, Pointer>,
    physical_device: Out<'_, Pointer>,
    device: Out<'_, Pointer>,
) {
    for out in [instance, physical_device, device] {
        let _ = store(out, std::ptr::null_mut());
    }
}
