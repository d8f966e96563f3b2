//! Telling whether an input is cut or damaged, since FFmpeg succeeds on such a file too.

use super::Source;
use super::log::Log;
use super::probe::Track;
use super::rate::Timing;
use crate::files::timeline::quotient;
use crate::{Error, Result};

/// The first byte of a packet in an MPEG transport stream, and the sizes that such a packet can have.
const TS_SYNC: u8 = 0x47;
const TS_PACKET_BYTES: [u64; 2] = [188, 204];

/// What comes before the file's size, a big-endian f64, in the metadata of an FLV file.
const FLV_SIZE_KEY: &[u8] = b"\x08filesize\0";

/// What a file states of itself, to be held against what FFmpeg makes of it.
pub(super) struct Promise {
    /// How many pictures the stated length has at the output's rate.
    frames: Option<f64>,
    /// How many pictures FFmpeg should decode, where that is known exactly.
    pictures: Option<u64>,
    /// How the file's size shows that it is cut, if it does.
    cut: Option<String>,
    /// Whether a packet that FFmpeg calls corrupt may be sound.
    has_sound_joins: bool,
}

impl Promise {
    pub(super) fn of(track: &Track, timing: &Timing, source: &mut Source) -> Result<Self> {
        Ok(Self {
            frames: track.stated_seconds().zip(timing.rate).map(|(s, r)| s * quotient(r)),
            pictures: track.stream.nb_frames.parse().ok().filter(|_| track.container == "gif"),
            cut: match source.whole_len()? {
                Some(len) => cut_by_size(&track.container, &source.start_of_file(1 << 12)?, len),
                None => None,
            },
            // Where transport streams were joined, their packet counters jump.
            has_sound_joins: ["mpegts", "hls"].contains(&track.container.as_str()),
        })
    }

    /// Refuses the input, after FFmpeg has decoded `pictures` that make `frames` with the repeats.
    /// `said` holds its errors, many of which do no harm.
    pub(super) fn check(
        &self,
        (pictures, frames): (u64, u64),
        said: Option<&str>,
        log: &Log,
    ) -> Result<()> {
        let bad_packet = log.bad_packet.as_deref().filter(|_| !self.has_sound_joins);
        let sign = log.bad_picture.as_deref().or(bad_packet);
        let cause = if let Some(expected) = self.frames.filter(|&n| frames as f64 + 3.0 < n)
            && let Some(said) = said.or(sign)
        {
            format!(
                "the video ends here, but should have {expected:.0} frames; FFmpeg says: {said}"
            )
        } else if let Some(expected) = self.pictures.filter(|&expected| pictures < expected) {
            format!(
                "the file is cut or damaged: FFmpeg decodes {pictures} of its {expected} pictures"
            )
        } else if let Some(cut) = &self.cut {
            format!("the file is cut: {cut}")
        } else if let Some(sign) = sign {
            format!("the file is cut or damaged at or before this frame; FFmpeg says: {sign}")
        } else {
            return Ok(());
        };
        Err(Error::malformed(cause))
    }
}

/// Finds the cuts of which FFmpeg often says nothing, in a file of `len` bytes that has this `start`.
fn cut_by_size(container: &str, start: &[u8], len: u64) -> Option<String> {
    match container {
        "mpegts" if start.first() == Some(&TS_SYNC) => {
            let is_whole = TS_PACKET_BYTES.iter().any(|&packet| len.is_multiple_of(packet));
            (!is_whole).then(|| "it ends inside a transport packet".into())
        }
        "flv" => {
            let at = start.windows(FLV_SIZE_KEY.len()).position(|key| key == FLV_SIZE_KEY)?;
            let stated =
                f64::from_be_bytes(*start[at + FLV_SIZE_KEY.len()..].first_chunk()?) as u64;
            (len < stated).then(|| format!("it has {len} of the {stated} bytes that it states"))
        }
        _ => None,
    }
}
