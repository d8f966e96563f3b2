//! Makes sure that another shader's struct of parameters is one that we know how to fill.
//!
//! With a member more or fewer, the shader would read our values at the wrong places, and a correct
//! kernel would be called wrong.

use super::device::Order;
use super::translate::{Contents, Entry, Member, Table};

/// A layout that differs from that of our own shader.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Revision {
    /// Ours, or one that only adds members which the kernel does not need.
    #[default]
    Original,
    /// j2k-metal 0.13.1's inverse transform, with `round_centered` at the end.
    WithRounding,
    /// j2k-metal 0.13.1's deinterleaving, with `bit_depth` before the sample offset.
    WithBitDepth,
}

/// The originals' structs: a kernel, the size, and the member that marks a revision with its offset.
type Known = (&'static str, usize, Option<(&'static str, usize)>, Revision);

const KNOWN: [Known; 6] = [
    ("j2k_forward_rct", 16, None, Revision::Original),
    ("j2k_forward_ict", 16, None, Revision::Original),
    ("j2k_inverse_mct", 24, Some(("round_centered", 20)), Revision::WithRounding),
    (DEINTERLEAVE, 36, None, Revision::Original),
    (DEINTERLEAVE, 40, Some(("bit_depth", 28)), Revision::WithBitDepth),
    ("v_1", 64, None, Revision::Original),
];

const DEINTERLEAVE: &str = "j2k_lossless_deinterleave_rct_rgb8_to_planes";

fn size(members: &[Member]) -> usize {
    members.last().map_or(0, |last| last.bytes.end)
}

/// The layout of the parameters that `theirs` takes when it is bound in `order`, or why it is unknown.
pub(super) fn revision(theirs: &Entry, ours: &Entry, order: &Order) -> Result<Revision, String> {
    let is_parameters = |words: &[String]| words.iter().any(|word| word == "constant");
    let Some(model) = ours.in_table(Table::Buffer).find(|ours| is_parameters(&ours.declared_as))
    else {
        return Ok(Revision::Original);
    };
    let our_size = match &model.contents {
        Contents::Struct { members, .. } => size(members),
        Contents::Plain(size) => *size,
        _ => return Ok(Revision::Original),
    };
    let is_bound_to_model = |index: usize| order.buffers.get(index) == Some(&model.index);
    let binding = theirs.in_table(Table::Buffer).find(|theirs| is_bound_to_model(theirs.index));
    let (name, members) = match binding.map(|binding| &binding.contents) {
        Some(Contents::Struct { name, members }) => (name, members),
        Some(Contents::OpaqueStruct { name }) => {
            return Err(format!(
                "the size of {name}, the parameters of {}, cannot be worked out. Its members \
                 may be scalars, vectors, matrices, structs, and arrays whose length is a number",
                theirs.name
            ));
        }
        _ => return Ok(Revision::Original),
    };

    let others = KNOWN.into_iter().filter(|known| known.0 == ours.name);
    let known = || [("", our_size, None, Revision::Original)].into_iter().chain(others.clone());
    let has = |(name, offset)| members.iter().any(|m| m.name == name && m.bytes.start == offset);
    let found = known().find(|&(_, bytes, mark, _)| bytes == size(members) && mark.is_none_or(has));
    found.map(|(.., revision)| revision).ok_or_else(|| {
        let layouts = known().map(|(_, bytes, mark, _)| match mark {
            Some((name, offset)) => format!("{bytes} bytes with {name} at byte {offset}"),
            None => format!("{bytes} bytes"),
        });
        format!(
            "{name}, the parameters of {}, has {} bytes, so it is not known what its members \
             should hold. Without padding at its end, it may have {}",
            theirs.name,
            size(members),
            layouts.collect::<Vec<_>>().join(", or ")
        )
    })
}
