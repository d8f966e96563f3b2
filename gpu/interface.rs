//! Finds which of another shader's buffers and textures are which of ours.
//!
//! A compiler such as SPIRV-Cross numbers them in its own order. Their declarations still tell
//! parameters from data and inputs from outputs, and often their names tell the rest.

use crate::gpu::device::Order;
use crate::gpu::source::BUFFER_SIZES_SLOT;
use crate::gpu::translate::{Binding, Contents, Entry, Table};

/// The order in which `theirs` takes what `ours` takes, or why it cannot be bound.
pub(super) fn fit(theirs: &Entry, ours: &Entry) -> Result<Order, String> {
    for (count, binding) in theirs.bindings().enumerate().filter(|(_, b)| !is_buffer_sizes(b)) {
        let same_slot =
            |other: &Binding| (other.table, other.index) == (binding.table, binding.index);
        if !ours.bindings().any(same_slot) {
            let bound = ours.bindings().map(|ours| format!("{} {ours}", ours.name));
            return Err(format!(
                "{} takes {binding}, which is not among the bindings of {}: {}. \
                 Buffers may exchange their indices, and so may textures",
                theirs.name,
                ours.name,
                bound.collect::<Vec<_>>().join(", ")
            ));
        }
        if theirs.bindings().take(count).any(same_slot) {
            return Err(format!("{} has two parameters at {binding}", theirs.name));
        }
    }
    let [buffers, textures] = [Table::Buffer, Table::Texture].map(|table| {
        let count = in_table(ours, table).count();
        let mut likenesses = vec![vec![0; count]; count];
        for (a, b) in
            in_table(theirs, table).flat_map(|a| in_table(ours, table).map(move |b| (a, b)))
        {
            likenesses[a.index][b.index] = likeness(a, b);
        }
        best_permutation(&likenesses, &mut Vec::new()).1
    });
    Ok(Order { buffers, textures, measured: measured_buffers(theirs)? })
}

/// For people, each of their parameters that `order` binds otherwise than our shader's.
pub(super) fn describe(theirs: &Entry, ours: &Entry, order: &Order) -> String {
    let mut moved = Vec::new();
    for (table, positions) in [(Table::Buffer, &order.buffers), (Table::Texture, &order.textures)] {
        for binding in in_table(theirs, table).filter(|b| positions[b.index] != b.index) {
            let bound = in_table(ours, table).filter(|ours| ours.index == positions[binding.index]);
            moved.extend(bound.map(|ours| format!("{} at {binding}", ours.name)));
        }
    }
    if moved.is_empty() { String::new() } else { format!(", with {}", moved.join(", ")) }
}

/// Whether it is naga's struct of buffer sizes, which has no counterpart in our shaders.
fn is_buffer_sizes(binding: &Binding) -> bool {
    binding.index == BUFFER_SIZES_SLOT && says(binding, &["_mslBufferSizes"])
}

fn in_table(entry: &Entry, table: Table) -> impl Iterator<Item = &Binding> {
    entry.in_table(table).filter(|binding| !is_buffer_sizes(binding))
}

/// The indices of the buffers whose sizes `theirs` takes, if it takes any. naga gives its struct a
/// member for each buffer without a fixed length, in the order of the parameters.
fn measured_buffers(theirs: &Entry) -> Result<Option<Vec<usize>>, String> {
    let Some(sizes) = theirs.bindings().find(|binding| is_buffer_sizes(binding)) else {
        return Ok(None);
    };
    let open = in_table(theirs, Table::Buffer).filter(|b| b.contents == Contents::OpenArray);
    let indices: Vec<_> = open.map(|binding| binding.index).collect();
    match &sizes.contents {
        Contents::Struct { members, .. } if members.len() == indices.len() => Ok(Some(indices)),
        _ => Err(format!(
            "_mslBufferSizes has the sizes of buffers that {0} does not take; \
             `naga --entry-point {0} --compact` leaves those out",
            theirs.name
        )),
    }
}

/// How much speaks for `theirs` being `ours`.
fn likeness(theirs: &Binding, ours: &Binding) -> i32 {
    let agree = |test: &dyn Fn(&Binding) -> bool| i32::from(test(theirs) == test(ours));
    let could_not_write = is_writable(ours) && !is_writable(theirs);
    4 * i32::from(theirs.name.eq_ignore_ascii_case(&ours.name))
        + 2 * i32::from(last_word(&theirs.name).eq_ignore_ascii_case(last_word(&ours.name)))
        + 2 * agree(&is_array)
        + agree(&|binding| says(binding, &["constant"]))
        + agree(&is_writable)
        - 100 * i32::from(could_not_write)
}

fn says(binding: &Binding, words: &[&str]) -> bool {
    binding.declared_as.iter().any(|word| words.contains(&&word[..]))
}

fn is_array(binding: &Binding) -> bool {
    binding.contents == Contents::OpenArray || says(binding, &["*", "texture2d_array"])
}

fn is_writable(binding: &Binding) -> bool {
    if binding.table == Table::Texture {
        return says(binding, &["write", "read_write"]);
    }
    // A `const` after the star is the pointer's own.
    let mut pointee = binding.declared_as.iter().take_while(|&word| word != "*");
    !pointee.any(|word| word == "const" || word == "constant")
}

/// What a name is a kind of: `offsets` in both `block_offsets` and `blockOffsets`.
fn last_word(name: &str) -> &str {
    let tail = name.rsplit('_').next().unwrap_or(name);
    &tail[tail.rfind(char::is_uppercase).unwrap_or(0)..]
}

/// The permutation that starts with `chosen` and has the most likeness, with that of its rest.
/// Among equals it takes the first, so parameters that nothing tells apart keep their order.
fn best_permutation(likenesses: &[Vec<i32>], chosen: &mut Vec<usize>) -> (i32, Vec<usize>) {
    let Some(row) = likenesses.get(chosen.len()) else { return (0, chosen.clone()) };
    let mut best = (i32::MIN, Vec::new());
    for (position, likeness) in row.iter().enumerate() {
        if !chosen.contains(&position) {
            chosen.push(position);
            let (rest, permutation) = best_permutation(likenesses, chosen);
            chosen.pop();
            if likeness + rest > best.0 {
                best = (likeness + rest, permutation);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::source::Source;
    use crate::gpu::translate::kernels;

    const OURS: &str = "const device uint *block_offsets [[buffer(0)]], \
        const device uchar *payload [[buffer(1)]], device float *results [[buffer(2)]], \
        constant Size &size [[buffer(3)]], texture2d_array<float> bands [[texture(0)]], \
        texture2d<float, access::write> picture [[texture(1)]]";

    fn order(parameters: &str) -> Result<(Vec<usize>, Vec<usize>), String> {
        let entry = |parameters: &str| {
            let text = format!(
                "typedef texture2d<half, access::write> Out; using In = texture2d_array<half>;
                 kernel void k({parameters}) {{}}"
            );
            kernels(&Source::new("test.metal", &text)).remove(0).1.unwrap()
        };
        fit(&entry(parameters), &entry(OURS)).map(|order| (order.buffers, order.textures))
    }

    #[test]
    fn declarations_and_names_give_the_order() {
        let generated = "constant Push &_3 [[buffer(0)]], device Words &_4 [[buffer(1)]], \
            const device void *alias [[buffer(2)]], const device Words &myOffsets [[buffer(3)]], \
            Out a [[texture(0)]], In b [[texture(1)]]";
        assert_eq!(order(generated), Ok((vec![3, 2, 1, 0], vec![1, 0])));
    }

    #[test]
    fn what_nothing_tells_apart_keeps_its_order() {
        let plain = "device uint *b [[buffer(1)]], constant uint *a [[buffer(0)]], \
            device uint *const c [[buffer(2)]], const device Size &d [[buffer(3)]]";
        assert_eq!(order(plain), Ok((vec![0, 1, 2, 3], vec![0, 1])));
    }

    #[test]
    fn a_slot_that_is_unbound_or_taken_twice_is_refused() {
        assert!(order("sampler s [[sampler(0)]]").unwrap_err().contains("takes [[sampler(0)]]"));
        let twice = order("device int *a [[buffer(1)]], device int *b [[buffer(1)]]");
        assert!(twice.unwrap_err().contains("two parameters at [[buffer(1)]]"));
    }
}
