//! Finding the property that wrong items have and right ones lack.

use std::collections::BTreeMap;

use super::{Step, ranges};

/// A property must save this many bits in a description of which items are wrong.
const LEAST_SAVING: f64 = 12.0;

/// A property of an item, such as the cell that a coefficient is in.
pub(super) struct Property<T> {
    /// It completes "They occur only where ... is 3".
    pub(super) name: &'static str,
    pub(super) of: fn(&T) -> usize,
    /// The steps that depend on it.
    pub(super) steps: &'static [Step],
}

/// The values of one property that hold every wrong item.
pub(super) struct Confinement {
    /// A sentence that says so, with a space before it.
    pub(super) sentence: String,
    pub(super) steps: &'static [Step],
}

/// The bits that it takes to say which `wrong` of `all` items are the wrong ones.
fn bits(wrong: usize, all: usize) -> f64 {
    let part = |n: usize| if n == 0 { 0.0 } else { n as f64 * (all as f64 / n as f64).log2() };
    part(wrong) + part(all - wrong)
}

/// The property that confines the wrong items best, if one does so by more than chance.
pub(super) fn confine<T>(
    items: &[T],
    is_wrong: impl Fn(&T) -> bool,
    properties: &[Property<T>],
) -> Option<Confinement> {
    let verdicts: Vec<bool> = items.iter().map(is_wrong).collect();
    let wrong = verdicts.iter().filter(|&&is_wrong| is_wrong).count();
    let mut best = (LEAST_SAVING, None);
    for Property { name, of, steps } in properties {
        // For each value: how many items have it, and whether one of them is wrong.
        let mut by_value = BTreeMap::<usize, (usize, bool)>::new();
        for (item, is_wrong) in items.iter().zip(&verdicts) {
            let (count, any_wrong) = by_value.entry(of(item)).or_default();
            *count += 1;
            *any_wrong |= is_wrong;
        }
        let suspects = || by_value.iter().filter(|(_, (_, any_wrong))| *any_wrong);
        let inside = suspects().map(|(_, (count, _))| count).sum();
        let saving = bits(wrong, items.len()) - bits(wrong, inside) - by_value.len() as f64;
        if saving > best.0 && saving > bits(wrong, items.len()) / 20.0 {
            let values: Vec<_> = suspects().map(|(&value, _)| value).collect();
            let sentence = format!(" They occur only where {name} is {}.", ranges(&values));
            best = (saving, Some(Confinement { sentence, steps }));
        }
    }
    best.1
}
