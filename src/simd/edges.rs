//! Loads and stores of whole vectors near the end of a slice.

/// `N` elements of `source` from `start` on. If it has fewer, they are padded with zeros in `spare`.
#[inline(always)]
pub(crate) fn window<'a, T: Copy + Default, const N: usize>(
    source: &'a [T],
    start: usize,
    spare: &'a mut Option<[T; N]>,
) -> &'a [T; N] {
    match whole(source, start) {
        Some(whole) => whole,
        None => padded(source, start, spare),
    }
}

/// `N` bytes of `source` from `start` on, or zeros if it has fewer. Unlike [`window`], it calls nothing.
#[inline(always)]
pub(crate) fn inside<const N: usize>(source: &[u8], start: usize) -> &[u8; N] {
    whole(source, start).unwrap_or(&[0; N])
}

/// `N` elements of `source` from `start` on, if it has them.
#[inline(always)]
fn whole<T, const N: usize>(source: &[T], start: usize) -> Option<&[T; N]> {
    // In this form the test is one comparison with a number that a loop computes once.
    if start < source.len().saturating_sub(N - 1) {
        // SAFETY: `start + N` is at most the length.
        Some(unsafe { &*source.as_ptr().add(start).cast() })
    } else {
        None
    }
}

#[cold]
fn padded<'a, T: Copy + Default, const N: usize>(
    source: &[T],
    start: usize,
    spare: &'a mut Option<[T; N]>,
) -> &'a [T; N] {
    let spare = spare.insert([T::default(); N]);
    let source = source.get(start..).unwrap_or_default();
    spare[..source.len()].copy_from_slice(source);
    spare
}

/// Writes as much of `values`, whose length is a constant, as `target` has room for.
#[inline(always)]
pub(crate) fn store_clipped<T: Copy>(values: &[T], target: &mut [T]) {
    match target.get_mut(..values.len()) {
        Some(whole) => whole.copy_from_slice(values),
        None => store_part(values, target),
    }
}

#[cold]
#[inline(never)]
fn store_part<T: Copy>(values: &[T], target: &mut [T]) {
    target.copy_from_slice(&values[..target.len()]);
}
