//! Telling the author of a PyroWave port what is wrong, and where.
//!
//! | To | In memory | With the feature `files` |
//! |---|---|---|
//! | Measure one picture, and find the cause of its errors | [`compare`], [`explain`] | |
//! | Do the same over a whole stream | [`Comparer`] | `compare_file` |
//! | Get every texture between bitstream and picture | [`stages`], [`dispatch_inputs`] | `dump` |
//! | Find the first texture that is wrong | [`Stage::compare`] | `compare_folder` |
//! | Run a port on hard inputs | [`kit`] | `write_kit`, `check_kit` |
//!
//! `docs/guides/check-a-port.md` is the guide, and `docs/reference/oracle.md` has the formats.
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
pub(crate) mod dispatch;
mod explain;
mod history;
mod kit;
pub(crate) mod pattern;
mod stage;
mod stream;
mod stream_frame;
mod wavelet;

#[cfg(feature = "files")]
mod candidate;
#[cfg(feature = "files")]
mod dump;
#[cfg(feature = "files")]
mod file;
#[cfg(feature = "files")]
mod folder;
#[cfg(feature = "files")]
mod json;
#[cfg(feature = "files")]
mod own_files;
#[cfg(feature = "files")]
mod padding;

pub use difference::{Comparison, Difference, Spread};
pub use dispatch::{Dispatch, DispatchInputs, Word, dispatch_inputs};
pub use explain::{BandError, Cause, Explanation, Ranked, compare, explain, explain_after};
pub use history::History;
pub use kit::{Field, Parameter, Vector, VectorFile, kit};
pub use pattern::frame::{Diagnosis, diagnose};
pub use pattern::{Pattern, PatternKind, Step};
pub use stage::{Part, Stage, StageId, planes, stages};
pub use stream::{
    CompareOptions, Comparer, ExplainedFrame, FirstDifference, FrameToExplain, Mismatch,
    StreamComparison,
};
pub use stream_frame::StreamFrame;

#[cfg(all(feature = "files", feature = "internal"))]
pub use json::ArithmeticNames;
#[cfg(feature = "files")]
pub use {
    candidate::{RawLayout, Stride},
    dump::{dump, write_stages},
    file::{FileComparer, compare_file},
    folder::{ComparedStage, StageComparison, compare_folder},
    kit::{CaseReport, CaseVerdict, KitReport, check_kit, write_kit},
};

/// A number with its noun, such as "1 frame" and "2 frames".
fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
