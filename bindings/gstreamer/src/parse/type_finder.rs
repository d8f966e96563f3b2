//! Recognising PyroWave files, and reading the header of one that a demuxer has taken apart.

use bitmirror::pyrowave::{Container, Options, StreamInfo, StreamParser};
use gst::glib;
use gst::prelude::*;

use crate::caps;

/// A file's header is looked for in pieces of up to this many bytes in all.
const LONGEST_HEADER: u32 = 4 << 20;

/// Parses a file's header. `read` gives the bytes at an offset, or none if it lacks that many.
fn read_header(mut read: impl FnMut(u32, u32) -> Option<Vec<u8>>) -> Option<StreamInfo> {
    let mut parser = StreamParser::new(Options::default()).ok()?;
    let (mut offset, mut len) = (0, 32);
    while offset < LONGEST_HEADER && len > 0 {
        match read(offset, len) {
            Some(bytes) if !bytes.is_empty() => {
                parser.push(&bytes);
                offset += bytes.len() as u32;
                len = (2 * len).min(1 << 16);
            }
            _ => len /= 2,
        }
        if len == 0 {
            parser.finish();
        }
        let is_refused = parser.next_frame().is_err();
        if is_refused || parser.info().is_some() {
            break;
        }
    }
    parser.info()
}

pub fn register(plugin: &gst::Plugin) -> Result<(), glib::BoolError> {
    // The rank is above that of Matroska's own type finder, which would end the search.
    let (rank, file) = (gst::Rank::PRIMARY + 1, caps::any(caps::FILE));
    let extensions = Some("pwv1,wave,pyrowave,mkv");
    gst::TypeFind::register(Some(plugin), caps::FILE, rank, extensions, Some(&file), |find| {
        let info = read_header(|offset, len| find.peek(offset.into(), len).map(<[u8]>::to_vec));
        // Bare frames have no signature. A file with sound is left to `matroskademux`.
        if info.is_some_and(|info| info.container != Container::Bare && !info.has_other_tracks) {
            find.suggest(gst::TypeFindProbability::Maximum, &caps::any(caps::FILE));
        }
    })
}

/// The header of the file that the demuxer upstream of `sink` reads, if it reads by random access.
pub fn upstream_header(sink: &gst::Pad) -> Option<StreamInfo> {
    let mut pad = sink.clone();
    while pad.mode() != gst::PadMode::Pull {
        pad = pad.peer()?.iterate_internal_links().into_iter().next()?.ok()?;
    }
    read_header(|offset, len| {
        Some(pad.pull_range(offset.into(), len).ok()?.map_readable().ok()?.to_vec())
    })
}
