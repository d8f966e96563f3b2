//! The PyroWave track of a Matroska file, as the bytes of a PWV1 file.

use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use matroska_demuxer::{DemuxError, Frame, MatroskaFile, TrackEntry};

pub const SIGNATURE: [u8; 4] = [0x1a, 0x45, 0xdf, 0xa3];

pub const COPY_OUT: &str = "`ffmpeg -i FILE -map 0:v:0 -c copy -f data -` copies the frames out";

/// Under `V_MS/VFW/FOURCC`, a track's private data is a Windows bitmap header and then the codec's.
const BITMAP_HEADER: usize = 40;
const FOURCC_AT: usize = 16;
const PWV1_HEADER: usize = 24;
const PWV1_RATE_AT: usize = 12;

pub trait Seekable: BufRead + Seek {}
impl<T: BufRead + Seek> Seekable for T {}

pub struct Track {
    file: MatroskaFile<Watched>,
    watch: Rc<Watch>,
    number: u64,
    frame: Frame,
    /// What has been made of the PWV1 file and not yet read.
    pending: Cursor<Vec<u8>>,
}

impl Track {
    pub fn open(mut input: Box<dyn Seekable>) -> Result<Self> {
        let len = input.seek(SeekFrom::End(0))?;
        input.rewind()?;
        let watch =
            Rc::new(Watch { allowance: Cell::new(4 * len + (1 << 20)), failure: Cell::new(None) });
        let file = MatroskaFile::open(Watched { input, len, position: 0, watch: watch.clone() })
            .map_err(|_| anyhow!("the Matroska file is damaged or cut short; {COPY_OUT}"))?;
        let Some(track) = file.tracks().iter().find(|track| fourcc(track) == Some(b"PWV1")) else {
            let codecs: Vec<_> = file.tracks().iter().map(codec_name).collect();
            bail!("the Matroska file has no PyroWave track, only {}", codecs.join(", "));
        };
        if track.content_encodings().is_some_and(|encodings| !encodings.is_empty()) {
            bail!("the Matroska file's PyroWave track is compressed or encrypted; {COPY_OUT}");
        }
        let (number, pending) = (track.track_number().get(), Cursor::new(pwv1_header(track)?));
        watch.allowance.set(u64::MAX);
        watch.failure.take();
        Ok(Self { file, watch, number, frame: Frame::default(), pending })
    }

    /// Tells whether there was another frame.
    fn fetch(&mut self) -> io::Result<bool> {
        while self.file.next_frame(&mut self.frame).map_err(damaged)? {
            if self.frame.track == self.number {
                let size = u32::try_from(self.frame.data.len()).map_err(io::Error::other)?;
                self.pending.set_position(0);
                self.pending.get_mut().clear();
                self.pending.get_mut().extend(size.to_le_bytes());
                self.pending.get_mut().extend_from_slice(&self.frame.data);
                return Ok(true);
            }
        }
        self.watch.failure.take().map_or(Ok(false), Err)
    }
}

fn damaged(error: DemuxError) -> io::Error {
    // The demuxer prints the errors that it wraps as "None".
    let cause = match error {
        DemuxError::IoError(error) => error.kind().to_string(),
        DemuxError::TryFromIntError(_) => "a size or a time is out of range".into(),
        error => error.to_string(),
    };
    io::Error::other(format!("the Matroska file is damaged: {cause}"))
}

impl Read for Track {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending.fill_buf()?.is_empty() && !self.fetch()? {
            return Ok(0);
        }
        self.pending.read(buffer)
    }
}

fn fourcc(track: &TrackEntry) -> Option<&[u8; 4]> {
    let private = track.codec_private().filter(|_| track.codec_id() == "V_MS/VFW/FOURCC")?;
    private.get(FOURCC_AT..)?.first_chunk()
}

fn codec_name(track: &TrackEntry) -> String {
    fourcc(track).map_or(track.codec_id().as_bytes(), |name| name).escape_ascii().to_string()
}

/// The header in the track's private data, which has no rate, with that of the track.
fn pwv1_header(track: &TrackEntry) -> Result<Vec<u8>> {
    let header =
        track.codec_private().and_then(|data| data.get(BITMAP_HEADER..)?.get(..PWV1_HEADER));
    let Some(header) = header.filter(|header| header.starts_with(b"PWV1")) else {
        bail!("the Matroska file's PyroWave track lacks its PWV1 header; {COPY_OUT}");
    };
    let mut header = header.to_vec();
    if let Some(rate) = track.default_duration().and_then(|duration| rate(duration.get())) {
        header[PWV1_RATE_AT..][..8].copy_from_slice(rate.map(u32::to_le_bytes).as_flattened());
    }
    Ok(header)
}

/// The rate whose frames last this many nanoseconds, once rounded: 60/1 for 16666666.
fn rate(nanoseconds: u64) -> Option<[u32; 2]> {
    const SECOND: u64 = 1_000_000_000;
    let nanoseconds = u64::from(u32::try_from(nanoseconds).ok()?);
    let fitting = |seconds: u64| {
        let frames = (seconds * SECOND + nanoseconds / 2) / nanoseconds;
        let fits = (frames * nanoseconds).abs_diff(seconds * SECOND) < frames;
        Some([u32::try_from(frames).ok().filter(|_| fits)?, seconds as u32])
    };
    let usual = [1, 2, 1001].into_iter().find_map(fitting);
    usual.or(Some([SECOND as u32, nanoseconds as u32]))
}

/// What a [`Watched`] shares with its owner, from whom the demuxer hides it.
struct Watch {
    /// How many more bytes may be read. Indexes that point at each other would be read for ever.
    allowance: Cell<u64>,
    /// The demuxer takes any failed read for the end of the file.
    failure: Cell<Option<io::Error>>,
}

/// An input that knows its position and length, which the demuxer asks for at every element.
struct Watched {
    input: Box<dyn Seekable>,
    len: u64,
    position: u64,
    watch: Rc<Watch>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.len {
            return Ok(0);
        }
        let allowance = self.watch.allowance.get().checked_sub(buffer.len() as u64);
        self.watch
            .allowance
            .set(allowance.ok_or_else(|| io::Error::other("its indexes go round"))?);
        let at = self.input.stream_position()?;
        let moved = self.input.seek_relative(self.position.wrapping_sub(at).cast_signed());
        let count = moved.and_then(|()| self.input.read(buffer)).inspect_err(|error| {
            self.watch.failure.set(Some(io::Error::new(error.kind(), error.to_string())));
        })?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
