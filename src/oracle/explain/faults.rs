//! The table of faults. Each family looks at the evidence and offers the models worth a trial.

mod bands;
mod codes;
mod constants;
mod dequantisation;
mod edges;
mod fitted;
mod gain;
mod interleaving;
mod moves;
mod regression;
mod unwritten;

use super::fault::Suspects;
use super::trial::Trial;

pub(super) use edges::{advice as edge_advice, pattern as edge_pattern};

type Family = fn(&Trial<'_>) -> Suspects;

/// Where two families reproduce a candidate equally well, the earlier one is named.
pub(super) const TABLE: [Family; 14] = [
    bands::orders,
    codes::slips,
    interleaving::layouts,
    dequantisation::slips,
    bands::scalings,
    gain::factors,
    unwritten::regions,
    unwritten::levels,
    moves::flips,
    moves::shifts,
    moves::pitches,
    fitted::never_cleared,
    edges::extensions,
    constants::fitted,
];

/// Models with a choice at each block or coefficient. They are slow, and could mimic the others.
pub(super) const FITTED: [Family; 2] = [fitted::blocks, fitted::signs];
