//! Telling the author of a PyroWave port what is wrong, and where.
//!
//! [`compare`] measures another decoder's picture against the reference, and [`explain`] looks for
//! the cause of the difference. [`stages`] gives every texture between bitstream and picture, and
//! [`kit`] a set of hard inputs. `docs/reference/oracle.md` is the guide.
//!
//! ```
//! use bitmirror::pyrowave::{Frame, PixelFormat};
//! use bitmirror::{Execution, oracle};
//!
//! /// For a port's `#[test]`: `picture` is what its GPU made of `frame`.
//! fn assert_exact(frame: &Frame<'_>, picture: &[u8]) -> bitmirror::Result<()> {
//!     let (format, execution) = (PixelFormat::Yuv8, Execution::default());
//!     if !oracle::compare(frame, format, picture, execution)?.total().is_within(0) {
//!         panic!("{}", oracle::explain(frame, format, picture, execution)?);
//!     }
//!     Ok(())
//! }
//! ```
//!
//! A candidate is tightly packed, in any Y'CbCr [`PixelFormat`](crate::pyrowave::PixelFormat).

mod coding;
mod difference;
mod explain;
mod history;
mod padding;
mod stage;
mod vectors;
mod wavelet;

pub use difference::{Comparison, Difference, compare};
pub use explain::{
    BandError, Cause, Explanation, Ranked, check_explainable, explain, explain_after,
    explain_padded,
};
pub use history::History;
pub use padding::Padding;
pub use stage::{Part, Stage, StageId, planes, stages};
pub use vectors::{Field, Parameter, Vector, VectorFile, kit, vectors};
