//! How rough a picture is, for a thousand layouts at once and without detiling any.
//!
//! Every mode keeps small rectangles, here called *patches*, in consecutive bytes, and there are
//! only a few *orders* of the elements in a patch. The rest of a layout, the pipeBankXor included,
//! only arranges whole patches. So the inside of a patch is measured once for each order, and a
//! layout adds the *seams* between the patches that it puts side by side.
//!
//! A wrong layout can hide part of the picture in the padding and show blank padding instead, which
//! a plain sum of differences would reward. So each pair of neighbours counts only by how much it
//! exceeds what is usual inside their own patches.

use std::ops::Range;

use super::samples::{BIT, Samples};
use crate::detile::Dispatch;

/// How far a patch's usual cost moves from that of the best order towards that of all orders.
const PULL: f32 = 0.5;

/// What one layout makes of the data.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// The mean bits between neighbouring elements. Lower is smoother.
    pub(super) score: f64,
    /// Equal for layouts that give the same bytes.
    pub(super) digest: u64,
    pairs: f64,
}

impl Verdict {
    /// The verdict on two layers together.
    pub(super) fn and(self, next: Self) -> Self {
        let pairs = self.pairs + next.pairs;
        let score = (self.score * self.pairs + next.score * next.pairs) / pairs;
        Self { score, digest: self.digest.rotate_left(21) ^ next.digest, pairs }
    }

    /// How much smoother this is, in units of what chance alone would make the difference.
    pub(super) fn lead_over(&self, other: &Self) -> f64 {
        (other.score - self.score) * self.pairs / (self.score.max(0.0) * self.pairs + 1.0).sqrt()
    }
}

/// The places of a patch's elements, from its first.
#[derive(PartialEq)]
struct Order {
    columns: Vec<usize>,
    rows: Vec<usize>,
}

impl Order {
    fn of(dispatch: &Dispatch, patch_elements: usize) -> Self {
        let inside = |terms: &[u32]| {
            let places = terms.iter().map(|term| (term ^ terms[0]) as usize);
            places.take_while(|&place| place < patch_elements).collect()
        };
        let order = Self { columns: inside(&dispatch.x_terms), rows: inside(&dispatch.y_terms) };
        debug_assert_eq!(order.columns.len() * order.rows.len(), patch_elements);
        order
    }

    fn size(&self) -> (usize, usize) {
        (self.columns.len(), self.rows.len())
    }
}

/// What lies inside a patch, or inside the part of it that the picture's edge leaves.
#[derive(Clone, Copy)]
struct Inside {
    cost: u32,
    digest: u64,
}

/// Pairs of neighbours in a rectangle.
fn pairs((width, height): (usize, usize)) -> usize {
    2 * width * height - width - height
}

pub(super) struct Judge<'a> {
    samples: &'a Samples,
    patch_elements: usize,
    /// For each order, the inside of every patch.
    orders: Vec<(Order, Vec<Inside>)>,
    /// For each patch, the cost of a pair that counts as no excess.
    usual: Vec<f32>,
    /// The weights of columns and rows in a digest.
    weights: [Vec<u64>; 2],
}

impl<'a> Judge<'a> {
    /// There is at least one layout, and all have the same size.
    pub(super) fn new<'d>(
        samples: &'a Samples,
        layouts: impl Iterator<Item = &'d Dispatch>,
    ) -> Self {
        // 256 bytes are a rectangle too, except in the PS5's modes 24 and 27 with small elements.
        let patch_elements = (256 / samples.element_bytes).min(64);
        let weights =
            [digest_weights(0x243f_6a88_85a3_08d3), digest_weights(0x1319_8a2e_0370_7344)];
        let mut judge =
            Self { samples, patch_elements, orders: Vec::new(), usual: Vec::new(), weights };
        for order in layouts.map(|dispatch| Order::of(dispatch, patch_elements)) {
            if judge.orders.iter().all(|(known, _)| *known != order) {
                let patches = 0..samples.hashes.len() / patch_elements;
                let insides =
                    patches.map(|patch| judge.inside(&order, patch, order.size())).collect();
                judge.orders.push((order, insides));
            }
        }
        judge.usual = judge.usual_costs();
        judge
    }

    /// For each patch, the mean cost of a pair in the order that suits the data best, moved a little
    /// towards the mean of all orders. The two are the same for blank padding and for noise, so
    /// this favours layouts that show more of what looks like a picture.
    fn usual_costs(&self) -> Vec<f32> {
        // The linear mode's patches are one row high, and would miss all horizontal edges.
        let only_rows = self.orders.iter().all(|(order, _)| order.rows.len() == 1);
        let orders = self.orders.iter().filter(|(order, _)| only_rows || order.rows.len() > 1);
        let means: Vec<Vec<f32>> = orders
            .map(|(order, insides)| {
                let pairs = pairs(order.size()) as f32;
                insides.iter().map(|inside| inside.cost as f32 / pairs).collect()
            })
            .collect();
        let best = means.iter().min_by(|a, b| mean(a).total_cmp(&mean(b)));
        let moved = |(patch, &best): (usize, &f32)| {
            let of_all = means.iter().map(|costs| costs[patch]).sum::<f32>() / means.len() as f32;
            best + PULL * (of_all - best)
        };
        best.into_iter().flatten().enumerate().map(moved).collect()
    }

    /// A verdict for each of `keys`, which is flipped in every offset of the tables.
    pub(super) fn verdicts(&self, dispatch: &Dispatch, keys: &[u32]) -> Vec<Verdict> {
        let order = Order::of(dispatch, self.patch_elements);
        let known = self.orders.iter().find(|(known, _)| *known == order);
        let (_, insides) = known.expect("the judge was made with this layout");
        let (p, patch_size) = (&dispatch.parameters, order.size());
        let (width, height) = (p.width as usize, p.height as usize);
        let (block_width, block_height) = (p.block_width as usize, p.block_height as usize);
        let patch_at = |x: usize, y: usize| {
            let block = y / block_height * p.blocks_per_row as usize + x / block_width;
            let offset =
                dispatch.x_terms[x & p.x_mask as usize] ^ dispatch.y_terms[y & p.y_mask as usize];
            let first = dispatch.offset / self.samples.element_bytes;
            (first + block * p.block_elements as usize + offset as usize) / self.patch_elements
        };
        let keys: Vec<usize> = keys.iter().map(|&key| key as usize / self.patch_elements).collect();
        let patch_pairs = pairs(patch_size) as f32;
        let mut totals = vec![(0.0, 0u64); keys.len()];
        let [mut across, mut down] = [(); 2].map(|()| SeamCache::default());

        // Going block by block keeps the seams that different keys have in common in the caches.
        let blocks = corners(0..width, 0..height, (block_width, block_height));
        let patches = blocks.flat_map(|(x, y)| {
            corners(x..width.min(x + block_width), y..height.min(y + block_height), patch_size)
        });
        for (x, y) in patches {
            let size = (patch_size.0.min(width - x), patch_size.1.min(height - y));
            let (unkeyed, weight) =
                (patch_at(x, y), self.weights[0][x].wrapping_mul(self.weights[1][y]));
            for (&key, (excess, digest)) in keys.iter().zip(&mut totals) {
                let patch = unkeyed ^ key;
                let mut inside = insides[patch];
                *excess += f64::from(inside.cost as f32 - self.usual[patch] * patch_pairs);
                if size != patch_size {
                    *excess -= f64::from(self.across_edge(&order, patch, size));
                    inside = self.inside(&order, patch, size);
                }
                *digest = digest.wrapping_add(inside.digest.wrapping_mul(weight));
            }

            let mut add_seam =
                |cache: &mut SeamCache, before: usize, last: &[usize], along: &[usize]| {
                    let known = cache.row(unkeyed ^ before, along.len());
                    for (&key, (excess, _)) in keys.iter().zip(&mut totals) {
                        let (before, after) = (before ^ key, unkeyed ^ key);
                        let slot = &mut known[after % SeamCache::PATCHES];
                        if slot.0 != after {
                            *slot = (after, self.seam(before, after, last[last.len() - 1], along));
                        }
                        *excess += f64::from(slot.1);
                    }
                };
            if x > 0 {
                add_seam(
                    &mut across,
                    patch_at(x - patch_size.0, y),
                    &order.columns,
                    &order.rows[..size.1],
                );
            }
            if y > 0 {
                add_seam(
                    &mut down,
                    patch_at(x, y - patch_size.1),
                    &order.rows,
                    &order.columns[..size.0],
                );
            }
        }

        let (usual, pairs) = (mean(&self.usual), pairs((width, height)).max(1) as f64);
        let score = |excess: f64| (usual + excess / pairs) / f64::from(BIT);
        totals
            .into_iter()
            .map(|(excess, digest)| Verdict { score: score(excess), digest, pairs })
            .collect()
    }

    fn inside(&self, order: &Order, patch: usize, (width, height): (usize, usize)) -> Inside {
        let first = patch * self.patch_elements;
        let (columns, rows) = (&order.columns[..width], &order.rows[..height]);
        let (mut cost, mut digest) = (0, 0u64);
        for (y, row) in rows.iter().enumerate() {
            let mut row_digest = 0u64;
            for (x, column) in columns.iter().enumerate() {
                let element = first + (row ^ column);
                if x > 0 {
                    cost += self.samples.cost(element, first + (row ^ columns[x - 1]));
                }
                if y > 0 {
                    cost += self.samples.cost(element, first + (rows[y - 1] ^ column));
                }
                let hash = u64::from(self.samples.hashes[element]);
                row_digest = row_digest.wrapping_add(hash.wrapping_mul(self.weights[0][x]));
            }
            digest = digest.wrapping_add(row_digest.wrapping_mul(self.weights[1][y]));
        }
        Inside { cost, digest }
    }

    /// The excess cost of the pairs that the picture's edge cuts, in a patch of which it leaves this
    /// much. They are no neighbours, and in the right layout they often differ a lot.
    fn across_edge(&self, order: &Order, patch: usize, (width, height): (usize, usize)) -> f32 {
        let first = patch * self.patch_elements;
        let cut = |across: &[usize], shown: usize, along: &[usize]| {
            let Some(&[last, hidden]) = across.get(shown - 1..=shown) else { return 0.0 };
            let cost =
                |place: &usize| self.samples.cost(first + (place ^ last), first + (place ^ hidden));
            along.iter().map(cost).sum::<u32>() as f32 - self.usual[patch] * along.len() as f32
        };
        cut(&order.columns, width, &order.rows[..height])
            + cut(&order.rows, height, &order.columns[..width])
    }

    /// The excess cost between the last column or row of one patch, whose place is `last`, and the
    /// first of the next. `along` has the places along the seam.
    fn seam(&self, before: usize, after: usize, last: usize, along: &[usize]) -> f32 {
        let (a, b) = (before * self.patch_elements, after * self.patch_elements);
        let cost: u32 =
            along.iter().map(|place| self.samples.cost(a + (place ^ last), b + place)).sum();
        cost as f32 - (self.usual[before] + self.usual[after]) / 2.0 * along.len() as f32
    }
}

/// Seams of one direction that were measured lately. A key flips the same bits in both patches of a
/// seam, so the XOR of their numbers picks a row for all keys, and the second patch a slot in it.
#[derive(Default)]
struct SeamCache {
    /// The least recently used comes first.
    rows: Vec<((usize, usize), Box<SeamRow>)>,
}

/// The second patch of a seam, and its excess cost.
type SeamRow = [(usize, f32); SeamCache::PATCHES];

impl SeamCache {
    /// The most patches in a block.
    const PATCHES: usize = 1024;
    /// A block has at most seven kinds of seam, and each is shorter at the picture's edge.
    const ROWS: usize = 14;

    fn row(&mut self, flips: usize, length: usize) -> &mut SeamRow {
        let name = (flips, length);
        match self.rows.iter().rposition(|row| row.0 == name) {
            Some(index) => self.rows[index..].rotate_left(1),
            None => {
                if self.rows.len() == Self::ROWS {
                    self.rows.remove(0);
                }
                self.rows.push((name, Box::new([(usize::MAX, 0.0); _])));
            }
        }
        let last = self.rows.len() - 1;
        &mut self.rows[last].1
    }
}

/// The top left corners of the rectangles of size `step` that cover these columns and rows.
fn corners(
    columns: Range<usize>,
    rows: Range<usize>,
    step: (usize, usize),
) -> impl Iterator<Item = (usize, usize)> {
    rows.step_by(step.1).flat_map(move |y| columns.clone().step_by(step.0).map(move |x| (x, y)))
}

fn mean(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64
}

/// A digest is the sum of each element's hash times a weight for its column and one for its row.
/// A weight is a product with an odd factor for each set bit of the coordinate, so the digest of a
/// patch of any shape moves to its place with one multiplication.
fn digest_weights(mut seed: u64) -> Vec<u64> {
    let mut weights = vec![1u64];
    for _ in 0..u16::BITS {
        seed = seed.wrapping_mul(0x5851_f42d_4c95_7f2d).rotate_left(29);
        let upper: Vec<u64> = weights.iter().map(|weight| weight.wrapping_mul(seed | 3)).collect();
        weights.extend(upper);
    }
    weights
}
