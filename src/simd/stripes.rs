//! Sharing the rows of an output among threads.

use rayon::prelude::*;

use super::plane::PlaneMut;
use crate::Execution;

impl Execution {
    /// Cuts `plane` into pieces of `rows` rows and hands each to `work` with its index.
    pub(crate) fn for_each_stripe<'a, T: Send>(
        self,
        mut plane: PlaneMut<'a, T>,
        rows: usize,
        work: impl Fn(usize, PlaneMut<'a, T>) + Sync,
    ) {
        let stripes = (0..plane.height().div_ceil(rows)).map(|i| (i, plane.take_rows(rows)));
        if self.threads() > 1 {
            stripes.par_bridge().for_each(|(index, stripe)| work(index, stripe));
        } else {
            stripes.for_each(|(index, stripe)| work(index, stripe));
        }
    }
}
