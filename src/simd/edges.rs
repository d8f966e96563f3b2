//! Loads and stores of whole vectors near the end of a slice.

/// The first `N` elements of `source`. If it has fewer, they are padded with zeros in `spare`.
#[inline(always)]
pub(crate) fn window<'a, T: Copy + Default, const N: usize>(
    source: &'a [T],
    spare: &'a mut Option<[T; N]>,
) -> &'a [T; N] {
    match source.first_chunk() {
        Some(chunk) => chunk,
        None => padded(source, spare),
    }
}

#[cold]
fn padded<'a, T: Copy + Default, const N: usize>(
    source: &[T],
    spare: &'a mut Option<[T; N]>,
) -> &'a [T; N] {
    let spare = spare.insert([T::default(); N]);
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
fn store_part<T: Copy>(values: &[T], target: &mut [T]) {
    target.copy_from_slice(&values[..target.len()]);
}
