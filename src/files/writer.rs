//! Writing decoded frames: y4m, bare pixels and PNG here, and the rest through FFmpeg.

mod target;
mod timeline;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use self::target::{Kind, Target};
use self::timeline::{LONGEST_GAP, Timeline};
use super::colour::ColourOverrides;
use super::ffmpeg::{Export, Format, Frames};
use super::note::Note;
use super::output::Output;
use super::pattern::Pattern;
use super::pixels::Pixels;
use super::rgb::{Conversion, Gamut, Space};
use super::{png, y4m};
use crate::present::BT2020_TO_BT709;
use crate::pyrowave::{
    Colour, Decoder, Downscale, Frame, Matrix, Options, PixelFormat, Primaries, Shape, StreamInfo,
    Transfer,
};
use crate::{Error, ErrorKind, Result};

/// The rate of stills and bare frames, since players need one.
const DEFAULT_RATE: (u32, u32) = (25, 1);

/// The choices of a [`Destination`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The pixel format. By default it is the one that the name gives, or that keeps the depth.
    pub format: Option<PixelFormat>,
    /// Writes bare pixels, whatever the name says.
    pub raw: bool,
    /// What overrules the stream's colour description.
    pub colour: ColourOverrides,
}

/// Where a [`VideoWriter`] is to write. Making one checks the request and touches nothing.
#[derive(Debug)]
pub struct Destination {
    /// The file's name or pattern, or the window's title.
    path: PathBuf,
    target: Target,
    /// The files that must not be overwritten.
    inputs: Vec<PathBuf>,
    colour: ColourOverrides,
    notes: Vec<Note>,
}

impl Destination {
    /// A file in the format that its extension names, or y4m if it has none or is `-`.
    ///
    /// In the name of a PNG or JPEG file, `%d` or `%04d` stands for the frame's number.
    ///
    /// # Errors
    /// The extension cannot be written or contradicts the options, or the file is one of `inputs`.
    pub fn file(path: &Path, options: WriteOptions, inputs: &[&Path]) -> Result<Self> {
        Output::create(path, inputs)?;
        let mut notes = Vec::new();
        let target = Target::choose(path, options, &mut notes)?;
        let inputs = inputs.iter().map(PathBuf::from).collect();
        Ok(Self { path: path.into(), target, inputs, colour: options.colour, notes })
    }

    /// A window of `ffplay`, which shows the frames at their own rate.
    pub fn window(title: &str, colour: ColourOverrides) -> Self {
        let target = Target { kind: Kind::Window, format: None };
        Self { path: title.into(), target, inputs: Vec::new(), colour, notes: Vec::new() }
    }

    /// Whether it holds only one frame: it is a PNG or JPEG file without a number in its name.
    pub fn is_one_picture(&self) -> bool {
        self.target.is_still() && !Pattern::new(&self.path).is_numbered()
    }

    fn output(&self, path: &Path) -> Result<Output> {
        Output::create(path, &self.inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>())
    }
}

/// Decodes the frames of a stream to a [`Destination`].
///
/// Files are written as an [`Output`] writes them, so those that exist are replaced only by
/// [`finish`](Self::finish). Formats with a frame rate repeat a picture across a gap in the timestamps.
#[derive(Debug)]
pub struct VideoWriter {
    destination: Destination,
    info: StreamInfo,
    decoder: Decoder,
    downscale: Downscale,
    pixels: Pixels,
    /// The description of the picture in `pixels`, once one has been written.
    last: Option<Frames>,
    frames_written: u64,
    timeline: Timeline,
    /// When the last picture had been passed on.
    idle_since: Instant,
    /// From BT.2020 primaries to sRGB, made when a frame first needs it.
    narrowing: Option<Conversion>,
    /// The running FFmpeg. It is dropped before `outputs`, so that it has ended its file by then.
    export: Option<Export>,
    /// The file that is being written, after the finished pictures of a series.
    outputs: Vec<Output>,
}

impl VideoWriter {
    /// Prepares to write the stream that `info` describes. No file is touched before the first frame.
    ///
    /// # Errors
    /// The options ask for a backend that cannot run.
    pub fn new(destination: Destination, info: StreamInfo, options: Options) -> Result<Self> {
        Ok(Self {
            destination,
            info,
            decoder: Decoder::new(options)?,
            downscale: options.downscale,
            pixels: Pixels::default(),
            last: None,
            frames_written: 0,
            timeline: Timeline::new(info.frame_rate.unwrap_or(DEFAULT_RATE)),
            idle_since: Instant::now(),
            narrowing: None,
            export: None,
            outputs: Vec::new(),
        })
    }

    /// Decodes and writes a frame. Its `number` in the stream goes into messages and numbered names.
    ///
    /// # Errors
    /// The output cannot hold the frame, or writing fails. If the user has closed the window, the
    /// error's source is [`io::ErrorKind::BrokenPipe`].
    pub fn write(&mut self, frame: &Frame<'_>, number: u64) -> Result<()> {
        let (target, header) = (self.destination.target, frame.header());
        let frames = self.describe(header.shape, header.colour);
        if self.last.is_some() && self.destination.is_one_picture() {
            return Err(Error::argument("the output holds only one picture").in_frame(number));
        }
        if target.kind != Kind::Raw && !target.is_still() {
            self.keep_time(frame, number)?;
            self.check_change(frames).map_err(|error| error.in_frame(number))?;
        }
        let picture = self.pixels.picture(frames.format, frames.shape, frames.colour);
        self.decoder.decode_frame(frame, picture.map_err(|error| error.in_frame(number))?)?;
        if target.is_srgb()
            && frames.format.decoded_colour(frames.colour).primaries == Primaries::Bt2020
        {
            let space = Space { gamut: Gamut::Other(BT2020_TO_BT709), ..Space::SRGB };
            let narrowing =
                self.narrowing.get_or_insert_with(|| Conversion::new(&space, frames.format, None));
            narrowing.apply(self.pixels.prefixed(&[]));
        }
        if target.is_still() {
            self.write_still(frames, number)?;
        } else {
            if self.outputs.is_empty() && self.export.is_none() {
                self.begin(frames)?;
            }
            self.send()?;
        }
        (self.last, self.idle_since) = (Some(frames), Instant::now());
        self.frames_written += 1;
        Ok(())
    }

    /// What the user should hear of, since the last call.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.destination.notes)
    }

    /// Ends the output and puts it in place, or waits for the window to close. Returns the last notes.
    ///
    /// # Errors
    /// Writing or FFmpeg fails, or there was no frame and the format needs one.
    pub fn finish(mut self) -> Result<Vec<Note>> {
        match self.last {
            None => self.begin_empty()?,
            // A still picture would only flash by, so it gets a window that stays.
            Some(frames)
                if self.destination.target.kind == Kind::Window && self.frames_written == 1 =>
            {
                self.export.take().map_or(Ok(()), Export::cancel)?;
                self.export = Some(Export::to_window(frames, &self.title(), true)?);
                self.send()?;
            }
            Some(_) => {}
        }
        self.finish_export()?;
        self.outputs.drain(..).try_for_each(Output::finish)?;
        Ok(self.take_notes())
    }

    fn describe(&self, shape: Shape, colour: Colour) -> Frames {
        let Destination { target, colour: overrides, .. } = self.destination;
        let colour = overrides.apply(colour);
        let bits = overrides.bit_depth.map(|depth| depth.bits()).or(self.info.bit_depth);
        Frames {
            shape: shape.downscaled(self.downscale),
            format: target.format(colour, PixelFormat::planes_for(bits.unwrap_or(8))),
            colour,
            rate: self.info.frame_rate.unwrap_or(DEFAULT_RATE),
        }
    }

    fn title(&self) -> String {
        self.destination.path.display().to_string()
    }

    /// Repeats the last picture until `frame` is due.
    fn keep_time(&mut self, frame: &Frame<'_>, number: u64) -> Result<()> {
        let was_behind = self.timeline.has_fallen_behind;
        let empty_slots = self.timeline.place(frame.timestamp());
        if self.timeline.has_fallen_behind && !was_behind {
            self.destination.notes.push(Note::Converted(format!(
                "before frame {number} the stream's rate rises above the output's; every frame is \
                 kept, so that part plays too slowly"
            )));
        }
        let Some(mut repeats) = empty_slots else {
            let minutes = LONGEST_GAP.as_secs() / 60;
            let text =
                format!("the gap of over {minutes} minutes before frame {number} is left out");
            self.destination.notes.push(Note::LeftOut(text));
            return Ok(());
        };
        if self.destination.target.kind == Kind::Window {
            // While a live stream was silent, the window has already been showing the last picture.
            repeats = repeats.saturating_sub(self.timeline.slots_in(self.idle_since.elapsed()));
        }
        (0..repeats).try_for_each(|_| self.send())
    }

    /// Refuses a frame that the header of the file no longer describes. A window is opened anew.
    fn check_change(&mut self, frames: Frames) -> Result<()> {
        let Some(last) = self.last else { return Ok(()) };
        let label = |frames: Frames| Colour { bit_depth: None, ..frames.colour };
        let change = match self.destination.target {
            Target { kind: Kind::Window, .. } if last.shape != frames.shape => {
                return self.finish_export();
            }
            _ if last.shape != frames.shape => {
                format!("the size changes from {} to {}", last.shape, frames.shape)
            }
            target if target.is_srgb() => return Ok(()),
            _ if label(last) != label(frames) => "the colour description changes".into(),
            _ if last.format != frames.format => "the depth changes".into(),
            _ => return Ok(()),
        };
        let cause = format!(
            "{change}, which one video file cannot hold; bare pixels and numbered pictures can"
        );
        Err(Error::unsupported(cause))
    }

    /// Starts a file or a window that takes pictures one after another.
    fn begin(&mut self, frames: Frames) -> Result<()> {
        match self.destination.target.kind {
            Kind::Window => self.export = Some(Export::to_window(frames, &self.title(), false)?),
            Kind::Ffmpeg(format) => {
                self.begin_export(frames, format, &self.destination.path.clone())?
            }
            kind => {
                let mut output = self.destination.output(&self.destination.path)?;
                let Frames { shape, format, colour, rate } = frames;
                if let Some(depth) = y4m::depth(format).filter(|_| kind == Kind::Y4m) {
                    output.write_all(y4m::header(shape, depth, colour, rate).as_bytes())?;
                    if colour.matrix == Matrix::Bt2020
                        || colour.primaries == Primaries::Bt2020
                        || colour.transfer == Transfer::Pq
                    {
                        self.destination.notes.push(Note::Misleading(
                            "only bitmirror reads in y4m that this is BT.2020 or PQ; for other programs, decode to .mkv or .mp4".into(),
                        ));
                    }
                }
                self.outputs.push(output);
            }
        }
        Ok(())
    }

    fn begin_export(&mut self, frames: Frames, format: Format, path: &Path) -> Result<()> {
        let mut output = self.destination.output(path)?;
        self.export =
            Some(Export::to_file(frames, format, output.delegate()?, &mut self.destination.notes)?);
        self.outputs.push(output);
        Ok(())
    }

    fn finish_export(&mut self) -> Result<()> {
        if let Some(mut export) = self.export.take() {
            self.destination.notes.extend(export.finish()?);
        }
        Ok(())
    }

    /// Writes the picture in `pixels` to what was begun.
    fn send(&mut self) -> Result<()> {
        let kind = self.destination.target.kind;
        let bytes = self.pixels.prefixed(if kind == Kind::Y4m { y4m::FRAME } else { &[] });
        let Some(export) = &mut self.export else {
            return Ok(self.outputs.last_mut().map_or(Ok(()), |output| output.write_all(bytes))?);
        };
        match export.write(bytes)? {
            true => Ok(()),
            false if kind == Kind::Window => Err(io::Error::from(io::ErrorKind::BrokenPipe).into()),
            false => Err(Error::new(ErrorKind::Io, "ffmpeg ended before it had all the frames")),
        }
    }

    fn write_still(&mut self, frames: Frames, number: u64) -> Result<()> {
        let path = Pattern::new(&self.destination.path).path(number);
        if let Kind::Ffmpeg(format) = self.destination.target.kind {
            self.begin_export(frames, format, &path)?;
            self.send()?;
            return self.finish_export();
        }
        let Frames { shape, format, colour, .. } = frames;
        let file = png::encode_frame(
            self.pixels.prefixed(&[]),
            shape,
            format,
            format.decoded_colour(colour),
        )?;
        let mut output = self.destination.output(&path)?;
        output.write_all(&file)?;
        output.close();
        self.outputs.push(output);
        Ok(())
    }

    /// Starts the output of a stream without frames, where an empty one makes sense.
    fn begin_empty(&mut self) -> Result<()> {
        let (name, target) = (self.title(), self.destination.target);
        if target.is_still() && !self.destination.is_one_picture() {
            return Ok(());
        } else if !matches!(target.kind, Kind::Y4m | Kind::Raw) {
            return Err(Error::malformed(format!("the stream has no frame for {name}")));
        }
        let output = self.destination.output(&self.destination.path)?;
        match self.info.shape {
            _ if output.would_overwrite() => {
                let text = format!("the stream has no frames, so {name} is left as it was");
                self.destination.notes.push(Note::LeftOut(text));
            }
            Some(shape) => {
                self.begin(self.describe(shape, self.info.colour.unwrap_or_default()))?
            }
            None => self.outputs.push(output),
        }
        Ok(())
    }
}
