//! Reading the pictures to encode: y4m, PNG and raw frames here, and anything else through FFmpeg.

use std::fmt;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::vec;

use super::colour::ColourOverrides;
use super::ffmpeg::{self, Import, Source};
use super::note::Note;
use super::path::{input_name, open, peek};
use super::pattern::Pattern;
use super::png::read::{self as png, Png};
use super::video::{ReadOptions, Video};
use super::y4m::read as y4m;
use crate::base::error::ensure;
use crate::pyrowave::{BitDepth, Chroma, Colour, PixelFormat, Range};
use crate::{Error, ErrorKind, FileContent, FileKind, Reason, Result};

type Input = BufReader<Box<dyn Read + Send>>;

/// Reads the pictures of a video or picture file, converted to what PyroWave can carry.
///
/// `docs/reference/files.md` lists the conversions, and the inputs that need FFmpeg.
pub struct VideoReader {
    name: String,
    frames: Frames,
    video: Video,
    frames_read: u64,
    notes: Vec<Note>,
    options: ReadOptions,
    /// The files of a numbered series that have not been opened yet.
    later_files: vec::IntoIter<PathBuf>,
}

/// Where the pictures come from.
enum Frames {
    Raw(Input),
    Y4m {
        input: Input,
        bits: u8,
    },
    /// One or more PNG files back to back. The `first` has been read to describe the video.
    Png {
        input: Input,
        first: Option<Vec<u8>>,
    },
    Ffmpeg(Box<Import>),
}

impl VideoReader {
    /// Opens a file, or standard input for `-`, and tells its format by its content.
    ///
    /// A name with `%d` or `%04d` in it stands for a numbered series, unless a file has that name.
    ///
    /// # Errors
    /// The file cannot be read, is over the limit or has colour that cannot be converted; the
    /// options do not suit it; or it needs FFmpeg, and that is missing or fails.
    pub fn open(path: &Path, mut options: ReadOptions) -> Result<Self> {
        let pattern = Pattern::new(path);
        if !pattern.is_numbered() || path.exists() {
            return Self::open_file(path, options);
        }
        let context = |error: Error| error.context(format!("cannot open {}", path.display()));
        let mut files = pattern.files().map_err(|error| context(error.into()))?.into_iter();
        let missing = || context(Error::new(ErrorKind::Io, "no file has such a name and number"));
        options.frame_rate = options.frame_rate.or(Some(Video::USUAL_RATE));
        let first = Self::open_file(&files.next().ok_or_else(missing)?, options)?;
        Ok(Self { later_files: files, ..first })
    }

    fn open_file(path: &Path, options: ReadOptions) -> Result<Self> {
        let (file, name) = (open(path)?, input_name(path));
        let opening = Opening { path: Some(path), options, notes: Vec::new() };
        opening.run(name.clone(), file).map_err(|error| error.context(name))
    }

    /// Like [`open`](Self::open), but reads from `input`, and never starts FFmpeg.
    ///
    /// # Errors
    /// As `open`, or the input is not y4m, PNG or raw frames that PyroWave can carry.
    pub fn without_ffmpeg(input: impl Read + Send + 'static, options: ReadOptions) -> Result<Self> {
        Opening { path: None, options, notes: Vec::new() }.run("the input".into(), input)
    }

    /// The size, format, colour and rate of the pictures.
    pub fn video(&self) -> Video {
        self.video
    }

    /// Replaces `pixels` with the next picture, for [`Video::picture`]. It is false at the end.
    ///
    /// # Errors
    /// The input is cut or damaged, or FFmpeg fails.
    pub fn read(&mut self, pixels: &mut Vec<u8>) -> Result<bool> {
        loop {
            let found = self.read_picture(pixels);
            if found.map_err(|error| error.in_frame(self.frames_read).context(&self.name))? {
                self.frames_read += 1;
                return Ok(true);
            }
            let Some(path) = self.later_files.next() else { return Ok(false) };
            let next = Self::open_file(&path, self.options)?;
            ensure!(
                next.video == self.video,
                "{} differs from the first of the series in size, depth or colour",
                next.name
            );
            (self.name, self.frames, self.frames_read) = (next.name, next.frames, 0);
        }
    }

    /// What the user should hear of, since the last call.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    /// Whether FFmpeg reads the input, so that the pictures' size says nothing about the file's.
    pub fn uses_ffmpeg(&self) -> bool {
        matches!(self.frames, Frames::Ffmpeg(_))
    }

    fn read_picture(&mut self, pixels: &mut Vec<u8>) -> Result<bool> {
        let video = self.video;
        match &mut self.frames {
            Frames::Raw(input) => {
                if input.fill_buf()?.is_empty() {
                    return Ok(false);
                }
                video.read_pixels(input, pixels)?;
                if video.format == PixelFormat::Yuv10 {
                    check_depth(pixels, 10)?;
                }
            }
            Frames::Y4m { input, bits } => {
                if !y4m::frame_begins(input)? {
                    return Ok(false);
                }
                video.read_pixels(input, pixels)?;
                if (9..16).contains(bits) {
                    check_depth(pixels, *bits)?;
                }
                if matches!(bits, 9 | 11..=15) {
                    widen(pixels, *bits, video);
                }
            }
            Frames::Png { input, first } => match first.take() {
                Some(first) => *pixels = first,
                None => return read_next_png(input, &self.options, video, pixels),
            },
            Frames::Ffmpeg(import) => return import.read(video, pixels, &mut self.notes),
        }
        Ok(true)
    }
}

impl fmt::Debug for VideoReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("VideoReader");
        fields.field("name", &self.name).field("video", &self.video).finish_non_exhaustive()
    }
}

/// The work of finding out what an input holds.
struct Opening<'a> {
    /// Absent if FFmpeg must not be used.
    path: Option<&'a Path>,
    options: ReadOptions,
    notes: Vec<Note>,
}

impl Opening<'_> {
    fn run(mut self, name: String, input: impl Read + Send + 'static) -> Result<VideoReader> {
        let (options, (kind, input)) = (self.options, peek(input)?);
        let mut input: Input = BufReader::new(Box::new(input));
        ensure!(!input.fill_buf()?.is_empty(), "it is empty");
        let (frames, mut video) = match (self.options.raw, kind) {
            (Some(_), Some(kind @ (FileKind::Y4m | FileKind::Png))) => {
                return Err(unsuitable(format!(
                    "it is {kind} with a header of its own, not raw frames"
                )));
            }
            (Some(raw), _) => (Frames::Raw(input), self.describe_raw(raw)?),
            (None, Some(FileKind::Y4m)) => self.open_y4m(input)?,
            (None, Some(FileKind::Png)) => self.open_png(input)?,
            (None, Some(kind)) if kind.content() == FileContent::PyroWave => {
                return Err(Error::malformed(format!("it is already {kind}; decode it first")));
            }
            (None, kind) => {
                let may_be_raw = kind.map(FileKind::content) != Some(FileContent::Container);
                let imported = self.import(Source::new(self.path()?, kind, input)?);
                imported.map_err(|error| match error.reason() {
                    Reason::Other if may_be_raw => error.because(Reason::UnknownFormat),
                    _ => error,
                })?
            }
        };
        video.frame_rate = self.options.frame_rate.or(video.frame_rate);
        let (notes, later_files) = (self.notes, vec::IntoIter::default());
        Ok(VideoReader { name, frames, video, frames_read: 0, notes, options, later_files })
    }

    fn path(&self) -> Result<&Path> {
        self.path.ok_or_else(|| Error::unsupported("it needs FFmpeg").because(Reason::NoFfmpeg))
    }

    fn import(&mut self, source: Source) -> Result<(Frames, Video)> {
        let (import, video) = Import::start(source, &self.options, &mut self.notes)?;
        Ok((Frames::Ffmpeg(Box::new(import)), video))
    }

    fn describe_raw(&self, (format, width, height): (PixelFormat, usize, usize)) -> Result<Video> {
        let chroma = self.options.chroma.unwrap_or(Chroma::Yuv420);
        let mut colour = Colour::default();
        match format {
            PixelFormat::YuvF32 | PixelFormat::ScRgb => {
                return Err(unsuitable(format!(
                    "{format} cannot be encoded: convert it to yuv16 or rgba16"
                )));
            }
            PixelFormat::Nv12 | PixelFormat::P010 if chroma != Chroma::Yuv420 => {
                return Err(unsuitable(format!("{format} holds only 4:2:0")));
            }
            PixelFormat::Rgba16 => colour.bit_depth = Some(BitDepth::SIXTEEN),
            _ => {}
        }
        Ok(Video {
            shape: self.options.shape(width, height, chroma)?,
            format,
            colour: self.options.colour.apply(colour),
            frame_rate: Some(Video::USUAL_RATE),
        })
    }

    fn open_y4m(&mut self, mut input: Input) -> Result<(Frames, Video)> {
        let header = y4m::Header::read_any(&mut input)?;
        let y4m::Header { width, height, format, bits, .. } = header;
        self.options.shape(width, height, Chroma::Yuv444)?;
        if !header.names_matrix && self.options.colour.matrix.is_none() {
            self.notes.push(Note::AssumedMatrix(header.colour.matrix));
        }
        let colour = self.options.colour.apply(header.colour);
        let rate = header.frame_rate.unwrap_or(Video::USUAL_RATE);
        let chroma = header.chroma().filter(|&own| self.options.chroma.unwrap_or(own) == own);
        let shape = chroma.and_then(|chroma| self.options.shape(width, height, chroma).ok());
        let oddity = match (header.pixel_aspect, header.first_field) {
            _ if self.options.as_stored => None,
            (Some((wide, high)), _) => Some(format!("its pixels are {wide}:{high}, not square")),
            (None, field) => field.map(|_| "it is interlaced".into()),
        };
        match shape {
            Some(shape) if oddity.is_none() || self.path.is_none() || !ffmpeg::is_installed() => {
                self.notes.extend(oddity.map(|oddity| {
                    Note::Misleading(format!(
                        "PyroWave cannot say of the video that {oddity}; install FFmpeg to have it converted"
                    ))
                }));
                Ok((
                    Frames::Y4m { input, bits },
                    Video { shape, format, colour, frame_rate: Some(rate) },
                ))
            }
            _ => {
                self.path()?;
                self.overrule(colour);
                self.options.colour.matrix = Some(colour.matrix);
                self.options.colour.range = Some(colour.range);
                self.options.colour.siting = Some(colour.siting);
                let imported = self.import(Source::piped(header.replay(rate, input), false)?);
                imported.map_err(|error| error.context(format!("converting {header}")))
            }
        }
    }

    fn open_png(&mut self, mut input: Input) -> Result<(Frames, Video)> {
        match read_png(&mut input, &self.options)? {
            Png::Still { shape, format, colour, pixels } => {
                let frames = Frames::Png { input, first: Some(pixels) };
                Ok((frames, Video { shape, format, colour, frame_rate: None }))
            }
            Png::Animated { start, space } => {
                if !space.is_nameable() {
                    let cause = "the gamma or narrow range of an animated PNG is not converted";
                    return Err(Error::unsupported(cause).because(Reason::UnknownColour));
                }
                self.overrule(space.converted());
                self.import(Source::new(
                    self.path()?,
                    Some(FileKind::Png),
                    Cursor::new(start).chain(input),
                )?)
            }
        }
    }

    /// Passes on the primaries and the curve that we have read in a header, and FFmpeg would not.
    fn overrule(&mut self, Colour { primaries, transfer, .. }: Colour) {
        let (primaries, transfer) = (Some(primaries), Some(transfer));
        self.options.colour = ColourOverrides { primaries, transfer, ..self.options.colour };
    }
}

fn unsuitable(cause: String) -> Error {
    Error::argument(cause).because(Reason::UnsuitableOption)
}

fn read_png(input: &mut impl BufRead, options: &ReadOptions) -> Result<Png> {
    let chroma = options.chroma.unwrap_or(Chroma::Yuv444);
    png::read(input, options.colour, |width, height| options.shape(width, height, chroma))
}

fn read_next_png(
    input: &mut Input,
    options: &ReadOptions,
    video: Video,
    next: &mut Vec<u8>,
) -> Result<bool> {
    let (kind, mut input) = peek(input)?;
    // Viewers pass over whatever else follows a picture.
    if kind != Some(FileKind::Png) {
        return Ok(false);
    }
    match read_png(&mut input, options)? {
        Png::Still { shape, format, colour, pixels }
            if (shape, format, colour) == (video.shape, video.format, video.colour) =>
        {
            *next = pixels;
            Ok(true)
        }
        _ => Err(Error::malformed("this PNG differs from the first in size, depth or colour")),
    }
}

/// Refuses samples of two bytes that do not fit in `bits`, which the encoder would clip.
fn check_depth(pixels: &[u8], bits: u8) -> Result<()> {
    let codes = || pixels.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
    ensure!(
        codes().fold(0, |all, code| all | code) >> bits == 0,
        "a sample is {}, which is too large for {bits} bits; the samples may be 16-bit (yuv16), in \
         the high bits (p010) or big-endian",
        codes().max().unwrap_or(0)
    );
    Ok(())
}

/// Makes 16-bit codes of shallower ones, with black, white and grey where they belong.
fn widen(pixels: &mut [u8], bits: u8, Video { shape, colour, .. }: Video) {
    let stretched = if colour.range == Range::Full { shape.width() * shape.height() } else { 0 };
    for (index, bytes) in pixels.as_chunks_mut().0.iter_mut().enumerate() {
        let code = u16::from_le_bytes(*bytes) << (16 - bits);
        *bytes = (if index < stretched { code | code >> bits } else { code }).to_le_bytes();
    }
}
