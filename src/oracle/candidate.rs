//! Reading another decoder's pictures, and telling when they cannot be the stream's.

mod array;
mod layout;
mod stride;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use self::layout::Layout;
pub use self::layout::RawLayout;
pub use self::stride::Stride;
use super::coding::Coding;
use super::count;
use super::difference::Difference;
use super::padding::Padding;
use super::stream::Mismatch;
use crate::base::error::ensure;
use crate::files::npy::Array;
use crate::files::y4m::read as y4m;
use crate::files::{self, has_extension, input_name};
use crate::pyrowave::{FrameHeader, PixelFormat, Shape, StreamInfo};
use crate::{Error, FileContent, FileKind, Result};

/// How far past the stream's end the candidate is measured, so that an endless one ends.
const MOST_SURPLUS: u64 = 1 << 32;

/// Below this PSNR, samples were probably not read as they were written.
const UNRELATED_DB: f64 = 20.0;

/// Above this PSNR they surely were, whatever their first bytes spell.
const SAME_DB: f64 = 40.0;

/// A file of pictures that is being read beside a stream.
pub(super) struct Candidate {
    pub(super) coding: Coding,
    /// What messages call the file.
    name: String,
    /// The file's first bytes, which tell its kind.
    start: Vec<u8>,
    input: BufReader<Box<dyn Read>>,
    /// For a regular file, a second handle to it and its length. A pipe has neither.
    regular: Option<(File, u64)>,
    /// The file's length for each frame of the stream, once both are known.
    len_per_frame: Option<u64>,
    layout: Layout,
    /// The message for the first frame whose size is not that of a y4m file's pictures.
    wrong_size: Option<String>,
    /// How many frames the stream has had so far.
    frames: u64,
    /// The bytes that the pictures of those frames would take in the file.
    needed: u64,
    /// The shape of the last of those frames.
    shape: Option<Shape>,
    /// How many whole pictures have been read.
    pictures: u64,
    /// How many bytes of pictures have been read, whole or not.
    bytes: u64,
    /// How many of those bytes came after the last whole picture.
    leftover: u64,
}

impl Candidate {
    pub(super) fn open(path: &Path, raw: RawLayout, info: &StreamInfo) -> Result<Self> {
        let (name, mut file, mut start) = (input_name(path), files::open(path)?, Vec::new());
        let len = file.metadata().ok().filter(|data| data.is_file()).map(|data| data.len());
        let regular = len.and_then(|len| Some((file.try_clone().ok()?, len)));
        let read =
            Read::by_ref(&mut file).take(FileKind::SIGNATURE_BYTES as u64).read_to_end(&mut start);
        read.map_err(|error| unreadable(&name, error))?;
        let kind = FileKind::of(&start);
        ensure!(
            kind.is_some() || !has_extension(path, "y4m"),
            "{name} does not begin with YUV4MPEG2, so it is not y4m"
        );

        let whole: Box<dyn Read> = Box::new(Cursor::new(start.clone()).chain(file));
        let (mut input, named) = (BufReader::new(whole), |error: Error| error.context(&name));
        let layout = match (kind, raw.stride) {
            (Some(FileKind::Y4m | FileKind::Npy), Some(_)) => {
                let cause = format!("--stride is for raw frames, but {name} has a header");
                return Err(Error::argument(cause));
            }
            (Some(FileKind::Y4m), None) => {
                Layout::Y4m(y4m::Header::read(&mut input).map_err(named)?)
            }
            (Some(FileKind::Npy), None) => {
                let array = Array::read(&mut input).map_err(named)?;
                input = BufReader::new(array.elements(Box::new(input)).map_err(named)?);
                Layout::Array(array)
            }
            (_, Some(stride)) => Layout::Padded(stride),
            (_, None) => Layout::Raw,
        };
        let usual = PixelFormat::planes_for(info.bit_depth.unwrap_or(8));
        Ok(Self {
            coding: layout.coding(path, raw.format, usual)?,
            name,
            start,
            input,
            regular,
            len_per_frame: None,
            layout,
            wrong_size: None,
            frames: 0,
            needed: 0,
            shape: info.shape,
            pictures: 0,
            bytes: 0,
            leftover: 0,
        })
    }

    /// Whether [`set_frame_count`](Self::set_frame_count) must come before the first picture.
    pub(super) fn needs_frame_count(&self) -> bool {
        self.regular.is_some()
            && matches!(self.layout, Layout::Padded(stride) if stride.lacks_chroma())
    }

    /// Tells how many frames the whole stream has.
    pub(super) fn set_frame_count(&mut self, frames: u64) {
        self.len_per_frame = self.regular.as_ref().and_then(|(_, len)| len.checked_div(frames));
    }

    /// The picture for the stream's next frame, if there is one that fits.
    pub(super) fn next_picture(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        if let Layout::Y4m(header) = self.layout
            && !header.fits(shape)
        {
            self.wrong_size.get_or_insert(format!(
                "wrong size: the candidate is {header}, but frame {} of the stream is {shape}",
                self.frames
            ));
        }
        self.frames += 1;
        self.needed = self.needed.saturating_add(self.picture_len(shape)? as u64);
        self.shape = Some(shape);
        if self.wrong_size.is_some() { Ok(None) } else { self.read(shape) }
    }

    fn padding(&self, shape: Shape) -> Result<Option<Padding>> {
        let Layout::Padded(stride) = self.layout else { return Ok(None) };
        stride.padding(shape, self.coding.format, self.len_per_frame).map(Some)
    }

    fn picture_len(&self, shape: Shape) -> Result<usize> {
        let padded = self.padding(shape)?.map(|padding| padding.picture_len()).transpose()?;
        Ok(padded.unwrap_or(self.coding.format.packed_len(shape)))
    }

    fn read(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        let (len, padding) = (self.picture_len(shape)?, self.padding(shape)?);
        let picture = self.read_bytes(shape, len);
        let picture = picture
            .map_err(|error| error.context(format!("{}, frame {}", self.name, self.pictures)))?;
        self.bytes += picture.len() as u64;
        if picture.len() < len {
            self.leftover += picture.len() as u64;
            return Ok(None);
        }
        self.pictures += 1;
        Ok(Some(match padding {
            Some(padding) => padding.strip(picture)?,
            None => picture,
        }))
    }

    /// The next `len` bytes of pictures, or all that are left.
    fn read_bytes(&mut self, shape: Shape, len: usize) -> Result<Vec<u8>> {
        let mut picture = Vec::new();
        if matches!(self.layout, Layout::Y4m(_)) && !y4m::frame_begins(&mut self.input)? {
            return Ok(picture);
        }
        let reserved = picture.try_reserve_exact(len);
        reserved.map_err(|_| Error::limit(format!("no memory for a picture of {len} bytes")))?;
        if let Layout::Array(array) = &self.layout {
            return array::read_picture(array, &mut self.input, shape, self.coding, picture);
        }
        self.input.by_ref().take(len as u64).read_to_end(&mut picture)?;
        Ok(picture)
    }

    /// Reads `len` bytes from `offset` on once more, unless the file is a pipe.
    pub(super) fn reread(&mut self, offset: u64, len: usize) -> Result<Option<Vec<u8>>> {
        let Some((file, _)) = &mut self.regular else { return Ok(None) };
        let mut bytes = vec![0; len];
        let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(|error| unreadable(&self.name, error))?;
        Ok(Some(bytes))
    }

    /// Counts the pictures that the stream had no frame for, and tells whether they came to an end.
    fn read_surplus(&mut self) -> Result<bool> {
        let limit = self.bytes + MOST_SURPLUS;
        match (self.shape, &self.layout) {
            (Some(shape), Layout::Y4m(header)) if header.fits(shape) => {
                while self.bytes < limit && self.read(shape)?.is_some() {}
            }
            (Some(shape), Layout::Array(_)) => {
                while self.bytes < limit && self.read(shape)?.is_some() {}
            }
            (shape, _) => {
                let rest = io::copy(&mut self.input.by_ref().take(MOST_SURPLUS), &mut io::sink());
                let rest = rest.map_err(|error| unreadable(&self.name, error))?;
                let len = shape.map_or(Ok(usize::MAX), |shape| self.picture_len(shape))? as u64;
                self.bytes += rest;
                self.pictures += rest / len;
                self.leftover += rest % len;
            }
        }
        Ok(self.bytes < limit)
    }

    /// Reads what is left, and says why the file does not fit the stream, if it does not. `compared`
    /// is the difference of the pictures so far.
    pub(super) fn finish(&mut self, compared: Difference) -> Result<Option<Mismatch>> {
        if let Some(message) = self.wrong_size.take() {
            return Ok(Some(Mismatch::Size(message)));
        }
        let ended = self.read_surplus()?;
        if self.pictures == self.frames && self.leftover == 0 {
            let nothing = "wrong frame count: the stream has no frames, so nothing was compared";
            return Ok((self.frames == 0).then(|| Mismatch::FrameCount(nothing.into())));
        }
        let is_related = self.pictures > 0 && compared.psnr() >= UNRELATED_DB;
        if let Some(message) =
            self.other_kind().filter(|_| self.pictures == 0 || compared.psnr() < SAME_DB)
        {
            return Ok(Some(Mismatch::Format(message)));
        }
        let other_depth = self.other_depth().filter(|_| !is_related);
        let is_y4m = matches!(self.layout, Layout::Y4m(_));
        if !is_y4m && (other_depth.is_some() || (self.leftover > 0 && !is_related)) {
            return Ok(Some(Mismatch::Size(self.wrong_length(other_depth))));
        }
        let at_least = if ended { "" } else { "at least " };
        let leftover =
            (self.leftover > 0).then(|| format!(" and {}", count(self.leftover, "byte")));
        Ok(Some(Mismatch::FrameCount(format!(
            "wrong frame count: the candidate has {at_least}{}{}, but the stream has {}",
            count(self.pictures, "frame"),
            leftover.unwrap_or_default(),
            self.frames
        ))))
    }

    /// The bytes that a finished raw file had for each frame, if they are too many and padding could
    /// account for them.
    pub(super) fn oversized(&self) -> Option<u64> {
        let divides = self.bytes.checked_rem(self.frames) == Some(0);
        let is_raw = matches!(self.layout, Layout::Raw);
        (is_raw && self.bytes > self.needed && divides).then(|| self.bytes / self.frames)
    }

    /// Says what the file is, if its first bytes are those of something other than pictures.
    fn other_kind(&self) -> Option<String> {
        let header = FrameHeader::peek(&self.start).ok().flatten();
        let is_frame = header.is_some_and(|header| Some(header.shape) == self.shape);
        let bare = || "the candidate is a bare PyroWave frame, not its decoded picture".into();
        FileKind::of(&self.start).and_then(wrong_kind).or(is_frame.then(bare))
    }

    /// The formats in which the stream would have just the length of a raw candidate.
    fn other_depth(&self) -> Option<&'static str> {
        let samples = self.needed / self.coding.sample_len() as u64;
        let names = [(1, "yuv8"), (2, "yuv10 or yuv16"), (4, "yuvf32")];
        let found =
            names.into_iter().find(|(bytes, _)| samples.checked_mul(*bytes) == Some(self.bytes));
        found.filter(|_| matches!(self.layout, Layout::Raw)).map(|(_, name)| name)
    }

    fn wrong_length(&self, other_depth: Option<&str>) -> String {
        let shape = self.shape.map(|shape| format!(" of {shape}")).unwrap_or_default();
        let frames = format!("the stream's {}{shape}", count(self.frames, "frame"));
        if let Layout::Array(array) = &self.layout {
            let [needed, found] =
                [self.needed, self.bytes].map(|n| n / self.coding.sample_len() as u64);
            return format!(
                "wrong size: {frames} would be {needed} samples of Y, Cb and Cr, but the .npy array \
                 of shape {:?} has {found}; a single plane goes in a folder, as a stage",
                array.axes
            );
        }
        let hint = match other_depth {
            Some(name) => format!("; that is its size at another depth, so try --format {name}"),
            None if self.oversized().is_some() => {
                "; if its rows are padded, --stride reads them and --explain finds their stride"
                    .into()
            }
            None => String::new(),
        };
        let padding = self.shape.and_then(|shape| self.padding(shape).ok().flatten());
        let stride = padding.map(|padding| format!(" with --stride {padding}")).unwrap_or_default();
        format!(
            "wrong size: {frames} as {}{stride} would be {} bytes, but the candidate has {}{hint}",
            self.coding.format, self.needed, self.bytes
        )
    }
}

fn unreadable(name: &str, error: io::Error) -> Error {
    Error::from(error).context(format!("cannot read {name}"))
}

/// What to do about a file of `kind` that was given as a candidate, unless such files are read.
fn wrong_kind(kind: FileKind) -> Option<String> {
    let advice = match kind.content() {
        FileContent::Samples => return None,
        FileContent::Picture => {
            "Its colours have been converted; have the port write its Y, Cb and Cr planes"
        }
        FileContent::Texture => "Take the planes out of it, and give them back to back",
        FileContent::Container => {
            "If it holds the port's pictures without loss, convert it with `ffmpeg -i IN -strict -1 \
             OUT.y4m`"
        }
        FileContent::Archive => "Unpack it first",
        _ if kind == FileKind::GitLfsPointer => "Fetch the file with `git lfs pull`",
        _ => "The candidate is what the port decoded from the stream",
    };
    Some(format!("the candidate is {kind}, not y4m, .npy or raw frames. {advice}."))
}
