//! Writing decoded frames: y4m, bare pixels and PNG here, and the rest through FFmpeg.

mod survey;
mod target;

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use self::survey::survey;
use self::target::{Kind, Target};
use super::colour::ColourOverrides;
use super::ffmpeg::{Export, Format, Frames};
use super::note::Note;
use super::output::Output;
use super::pattern::Pattern;
use super::pixels::Pixels;
use super::rgb::{Conversion, Gamut, Space};
use super::timeline::{Timeline, multiples, quotient};
use super::{png, y4m};
use crate::present::BT2020_TO_BT709;
use crate::pyrowave::{
    Colour, Decoder, Frame, Matrix, Options, PixelFormat, Primaries, Shape, StreamInfo, Transfer,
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
    /// The stream's description, with the greatest depth that is known of it.
    info: StreamInfo,
    decoder: Decoder,
    options: Options,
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
            options,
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

    /// Reads ahead in the stream's file, so that the output gets a rate and a depth that suit all the
    /// frames with these `numbers`. Without this, a stream whose rate or depth rises is refused there.
    ///
    /// It does nothing for a pipe, or once a frame has been written.
    ///
    /// # Errors
    /// The file cannot be opened again.
    pub fn look_ahead(&mut self, input: &Path, numbers: Range<u64>) -> Result<()> {
        if self.last.is_none() && self.destination.target.needs_survey() {
            survey(input, &mut self.info, numbers, self.options)?;
            self.timeline = Timeline::new(self.info.frame_rate.unwrap_or(DEFAULT_RATE));
        }
        Ok(())
    }

    /// Decodes and writes a frame. Its `number` in the stream goes into messages and numbered names.
    ///
    /// # Errors
    /// The output cannot hold the frame, or writing fails. If the user has closed the window, the
    /// error's source is [`io::ErrorKind::BrokenPipe`].
    pub fn write(&mut self, frame: &Frame<'_>, number: u64) -> Result<()> {
        let (target, header) = (self.destination.target, frame.header());
        if self.last.is_some() && self.destination.is_one_picture() {
            return Err(Error::argument("the output holds only one picture").in_frame(number));
        }
        if target.has_rate() {
            self.keep_time(frame, number)?;
        }
        let bits = header.colour.bit_depth.map(|depth| depth.bits());
        self.info.bit_depth = self.info.bit_depth.max(bits);
        let frames = self.describe(header.shape, header.colour);
        self.check_change(frames).map_err(|error| error.in_frame(number))?;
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
            shape: shape.downscaled(self.options.downscale),
            format: target.format(colour, bits.unwrap_or(8)),
            colour,
            rate: self.timeline.rate(),
        }
    }

    fn title(&self) -> String {
        self.destination.path.display().to_string()
    }

    /// Repeats the last picture until `frame` is due. If the frames come faster than the output's
    /// rate, a file refuses them and a window doubles its rate.
    fn keep_time(&mut self, frame: &Frame<'_>, number: u64) -> Result<()> {
        let time = frame.timestamp().map(|time| time.as_secs_f64());
        let mut repeats = self.timeline.place(time, number, &mut self.destination.notes);
        let (rate, is_too_slow) = (self.timeline.rate(), self.timeline.is_too_slow());
        if self.destination.target.kind == Kind::Window {
            // While a live stream was silent, the window has already been showing the last picture.
            let shown = self.timeline.slots_in(self.idle_since.elapsed().as_secs_f64());
            repeats = repeats.saturating_sub(shown);
            if let Some(doubled) = multiples(rate).next().filter(|_| is_too_slow) {
                self.timeline = Timeline::new(doubled);
            }
        } else if is_too_slow {
            let cause = format!(
                "the stream's rate rises above the output's {:.2} frames a second; decode it from \
                 a file, whose rates are read first, or to bare pixels or numbered pictures",
                quotient(rate)
            );
            return Err(Error::unsupported(cause).in_frame(number));
        }
        (0..repeats).try_for_each(|_| self.send())
    }

    /// Refuses a frame that the output can no longer hold. A window is opened anew.
    fn check_change(&mut self, frames: Frames) -> Result<()> {
        let target = self.destination.target;
        let Some(last) = self.last.filter(|_| !target.is_still()) else { return Ok(()) };
        if target.kind == Kind::Window {
            let is_same = (last.shape, last.rate) == (frames.shape, frames.rate);
            return if is_same { Ok(()) } else { self.finish_export() };
        }
        let label = |frames: Frames| Colour { bit_depth: None, ..frames.colour };
        let unfit = "which one video file cannot hold; bare pixels and numbered pictures can";
        let cause = if target.has_rate() && last.shape != frames.shape {
            format!("the size changes from {} to {}, {unfit}", last.shape, frames.shape)
        } else if target.has_rate() && !target.is_srgb() && label(last) != label(frames) {
            format!("the colour description changes, {unfit}")
        } else if last.format != frames.format {
            format!(
                "the depth changes from {} to {1}; ask for the format {1}, or decode the stream \
                 from a file, whose depths are read first",
                last.format, frames.format
            )
        } else {
            return Ok(());
        };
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
