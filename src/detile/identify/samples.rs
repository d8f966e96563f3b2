//! Elements of any format, reduced to what comparing neighbours needs.

use super::MeanColour;

/// A cost of this much stands for one bit.
pub(super) const BIT: u32 = 256;

/// The elements of the data, in the order of their addresses.
pub(super) struct Samples {
    /// Four bytes of each element that vary smoothly in a picture.
    colours: Vec<[u8; 4]>,
    /// A hash of each whole element.
    pub(super) hashes: Vec<u32>,
    pub(super) element_bytes: usize,
    /// The cost of each sum of differences.
    costs: [u16; 1024],
}

impl Samples {
    pub(super) fn new(data: &[u8], element_bytes: usize, mean_colour: Option<&MeanColour>) -> Self {
        let elements = || data.chunks_exact(element_bytes);
        let costs = std::array::from_fn(|sum| ((1.0 + sum as f64).log2() * f64::from(BIT)) as u16);
        let colours = match mean_colour {
            Some(mean_colour) => elements().map(mean_colour).collect(),
            None => {
                let places = telling_bytes(data, element_bytes, &costs);
                elements().map(|element| places.map(|at| at.map_or(0, |at| element[at]))).collect()
            }
        };
        Self { colours, hashes: elements().map(hash).collect(), element_bytes, costs }
    }

    /// Roughly the bits that it takes to code one element when the other is known. The logarithm
    /// keeps a few true edges from outweighing many small mismatches.
    #[inline]
    pub(super) fn cost(&self, a: usize, b: usize) -> u32 {
        let (a, b) = (self.colours[a], self.colours[b]);
        let difference = |i: usize| usize::from(a[i].abs_diff(b[i]));
        self.costs[difference(0) + difference(1) + difference(2) + difference(3)].into()
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.hashes.iter().all(|&hash| hash == self.hashes[0])
    }
}

/// Up to four places in an element whose bytes are much closer between neighbours than between
/// strangers. That finds the channels of any format, and drops low bytes and the indices of BCn.
fn telling_bytes(data: &[u8], element_bytes: usize, costs: &[u16]) -> [Option<usize>; 4] {
    /// Pairs of elements to look at, at most about.
    const PAIRS: usize = 100_000;
    let count = data.len() / element_bytes;
    // Every mode puts an odd column right after the even one. An odd step meets all places in a block.
    let lefts = (0..count).step_by(2 * ((count / 2 / PAIRS) | 1));
    let mut gains: Vec<(i64, usize)> = (0..element_bytes)
        .map(|at| {
            let byte = |element: usize| data[element % count * element_bytes + at];
            let cost = |a, b| i64::from(costs[usize::from(byte(a).abs_diff(byte(b)))]);
            (
                lefts.clone().map(|left| cost(left, left + count / 3) - cost(left, left + 1)).sum(),
                at,
            )
        })
        .collect();
    gains.sort_by_key(|&(gain, _)| -gain);
    let enough = |&&(gain, _): &&(i64, usize)| 4 * gain >= gains[0].0 || gains[0].0 <= 0;
    std::array::from_fn(|rank| gains.get(rank).filter(enough).map(|&(_, at)| at))
}

fn hash(element: &[u8]) -> u32 {
    element.chunks(4).fold(0, |hash: u32, bytes| {
        let word = bytes.iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let mixed = (hash ^ word).wrapping_mul(0x9e37_79b1);
        mixed ^ mixed >> 15
    })
}
