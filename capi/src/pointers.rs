//! From the caller's pointers to references.
//!
//! Null, misaligned and impossibly long ones are errors that name the parameter. The rest of the
//! safety contract is the caller's: a pointer is valid for its length, and for the whole call.

use std::ops::Range;
use std::ptr::NonNull;

use bitmirror::{Plane, PlaneMut};

use crate::status::{Failure, Result, guard};

/// The addresses of `len` elements.
pub(crate) fn span<T>(pointer: *const T, len: usize, name: &str) -> Result<Range<usize>> {
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok());
    match bytes.and_then(|bytes| pointer.addr().checked_add(bytes)) {
        _ if pointer.is_null() => Err(Failure::argument(format!("{name} is null"))),
        _ if !pointer.is_aligned() => Err(Failure::argument(format!("{name} is not aligned"))),
        None => Err(Failure::argument(format!("{name} cannot be as long as {len}"))),
        Some(end) => Ok(pointer.addr()..end),
    }
}

/// Refuses buffers that overlap. Call it before borrowing any of them mutably.
pub(crate) fn disjoint(spans: &[Range<usize>]) -> Result<()> {
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
    match spans.iter().enumerate().any(|(i, a)| spans[..i].iter().any(|b| overlap(a, b))) {
        true => Err(Failure::argument("two buffers overlap")),
        false => Ok(()),
    }
}

/// Refuses a struct whose reserved words are not zero.
pub(crate) fn unused(reserved: &[u64], name: &str) -> Result<()> {
    match reserved.iter().all(|&word| word == 0) {
        true => Ok(()),
        false => Err(Failure::argument(format!("the reserved fields of {name} are not zero"))),
    }
}

/// # Safety
/// Unless it is null, `pointer` leads to `len` elements that nothing writes during `'a`.
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    span(pointer, len, name)?;
    // SAFETY: `span` has checked what can be checked, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

/// # Safety
/// Unless it is null, `pointer` leads to `len` elements that nothing else uses during `'a`.
pub(crate) unsafe fn slice_mut<'a, T>(
    pointer: *mut T,
    len: usize,
    name: &str,
) -> Result<&'a mut [T]> {
    span(pointer, len, name)?;
    // SAFETY: as in `slice`, and the caller vouches that nothing else refers to this memory.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
}

/// A checked buffer, of which nothing is borrowed yet.
fn buffer<T>(pointer: *const T, len: usize, name: &str) -> Result<NonNull<[T]>> {
    span(pointer, len, name)?;
    let first = NonNull::new(pointer.cast_mut()).expect("`span` refuses null");
    Ok(NonNull::slice_from_raw_parts(first, len))
}

/// Borrows rows of a buffer, but not the padding between them. All sizes count elements.
///
/// # Safety
/// Unless it is null, `pointer` leads to `len` elements, and nothing writes the rows during `'a`.
pub(crate) unsafe fn plane<'a, T>(
    pointer: *const T,
    len: usize,
    width: usize,
    height: usize,
    stride: usize,
    name: &str,
) -> Result<Plane<'a, T>> {
    let buffer = buffer(pointer, len, name)?;
    // SAFETY: `buffer` has checked the alignment, and the caller vouches for the rest.
    unsafe { Plane::from_raw_parts(buffer, width, height, stride) }
        .map_err(|error| Failure::argument(format!("{name}: {error}")))
}

/// The writable form of [`plane`].
///
/// # Safety
/// Unless it is null, `pointer` leads to `len` elements, and nothing else uses the rows during
/// `'a`.
pub(crate) unsafe fn plane_mut<'a, T>(
    pointer: *mut T,
    len: usize,
    width: usize,
    height: usize,
    stride: usize,
    name: &str,
) -> Result<PlaneMut<'a, T>> {
    let buffer = buffer(pointer, len, name)?;
    // SAFETY: `buffer` has checked the alignment, and the caller vouches for the rest.
    unsafe { PlaneMut::from_raw_parts(buffer, width, height, stride) }
        .map_err(|error| Failure::argument(format!("{name}: {error}")))
}

/// # Safety
/// As for [`slice`], with one element.
pub(crate) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the caller's contract is that of `slice`.
    Ok(&unsafe { slice(pointer, 1, name) }?[0])
}

/// # Safety
/// As for [`slice_mut`], with one element.
pub(crate) unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the caller's contract is that of `slice_mut`.
    Ok(&mut unsafe { slice_mut(pointer, 1, name) }?[0])
}

/// For a pointer that may be null.
///
/// # Safety
/// As for [`borrow`].
pub(crate) unsafe fn optional<'a, T>(pointer: *const T, name: &str) -> Result<Option<&'a T>> {
    // SAFETY: the caller's contract is that of `borrow`.
    (!pointer.is_null()).then(|| unsafe { borrow(pointer, name) }).transpose()
}

/// Stores a result in memory that need not be initialised.
///
/// # Safety
/// Unless it is null, `pointer` leads to room for a `T` that nothing else is using.
pub(crate) unsafe fn store<T>(pointer: *mut T, value: T, name: &str) -> Result<()> {
    span(pointer, 1, name)?;
    // SAFETY: `span` has checked what can be checked, and the caller vouches for the rest.
    unsafe { pointer.write(value) };
    Ok(())
}

/// Like [`store`], for a result that the caller may decline with null.
///
/// # Safety
/// As for [`store`].
pub(crate) unsafe fn store_optional<T>(pointer: *mut T, value: T, name: &str) -> Result<()> {
    // SAFETY: the caller's contract is that of `store`.
    if pointer.is_null() { Ok(()) } else { unsafe { store(pointer, value, name) } }
}

/// Hands a new object to the caller, or null if `make` fails.
///
/// # Safety
/// `out` is as for [`store`].
pub(crate) unsafe fn create<T>(
    out: *mut *mut T,
    name: &str,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller's contract is that of `store`.
    unsafe { store(out, std::ptr::null_mut(), name) }?;
    let object = Box::into_raw(Box::new(make()?));
    // SAFETY: as above.
    unsafe { store(out, object, name) }
}

/// Frees an object from [`create`], or does nothing with null.
///
/// # Safety
/// `object` is null, or came from [`create`] and is not used again.
pub(crate) unsafe fn destroy<T>(object: *mut T) {
    guard(|| {
        // SAFETY: the caller vouches that it came from `create`, and is not used again.
        drop((!object.is_null()).then(|| unsafe { Box::from_raw(object) }));
        Ok(())
    });
}
