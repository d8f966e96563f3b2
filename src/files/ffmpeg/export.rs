//! Giving decoded pictures to FFmpeg, to be written in another format or shown in a window.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use super::{ACCURATE, Process, command, format_name, matrix_name, range_name, url};
use crate::Result;
use crate::files::colour::code_points;
use crate::files::note::Note;
use crate::files::output::is_interrupted;
use crate::files::timeline::quotient;
use crate::pyrowave::{Chroma, Colour, PixelFormat, Shape, Siting, Transfer};

/// Viewers slow a GIF down if its frames come faster than this.
const HIGHEST_GIF_RATE: f64 = 50.0;

/// A format that FFmpeg writes for us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Format {
    Mp4,
    Mov,
    Matroska,
    WebM,
    Gif,
    Jpeg,
}

impl Format {
    /// Whether the format holds only sRGB, so that it is given `rgba` instead of planes.
    pub(in crate::files) fn is_srgb(self) -> bool {
        matches!(self, Self::Gif | Self::Jpeg)
    }
}

/// The description of the raw pictures that FFmpeg is given.
#[derive(Clone, Copy, Debug)]
pub(in crate::files) struct Frames {
    pub(in crate::files) shape: Shape,
    pub(in crate::files) format: PixelFormat,
    pub(in crate::files) colour: Colour,
    pub(in crate::files) rate: (u32, u32),
}

impl Frames {
    fn input_arguments(self) -> String {
        let (width, height, (frames, seconds)) =
            (self.shape.width(), self.shape.height(), self.rate);
        let format = match self.format {
            PixelFormat::Rgba => "rgb0".into(),
            planes => format_name(planes, self.shape.chroma()),
        };
        // Nothing needs to be probed, and probing would hold back the first frames.
        format!(
            "-probesize 32 -f rawvideo -pixel_format {format} -video_size {width}x{height} \
             -framerate {frames}/{seconds} -i pipe:0"
        )
    }

    /// The arguments that write H.264, HEVC or VP9 with the samples' own matrix and range.
    fn video_arguments(self, format: Format, notes: &mut Vec<Note>) -> String {
        let Self { shape, colour, .. } = self;
        let is_deep = self.format != PixelFormat::Yuv8 || colour.transfer == Transfer::Pq;
        let codec = match format {
            Format::WebM => "libvpx-vp9 -crf 20 -b:v 0 -row-mt 1 -cpu-used 4",
            // Hardware decoders have 10 bits only in HEVC, and Apple's players need this tag.
            Format::Matroska if is_deep => "libx265 -crf 18 -x265-params log-level=error",
            _ if is_deep => "libx265 -crf 18 -x265-params log-level=error -tag:v hvc1",
            _ => "libx264 -crf 18",
        };
        let muxer = match format {
            Format::Mp4 => "mp4 -movflags +faststart+write_colr",
            Format::Mov => "mov -movflags +faststart+write_colr",
            Format::WebM => "webm",
            _ => "matroska",
        };
        // Browsers and phones play only 4:2:0, for which H.264 and HEVC need even sides.
        let chroma = if format == Format::Matroska { shape.chroma() } else { Chroma::Yuv420 };
        let step = if chroma == Chroma::Yuv420 && format != Format::WebM { 2 } else { 1 };
        let [width, height] =
            [shape.width(), shape.height()].map(|side| side.next_multiple_of(step));
        if (width, height) != (shape.width(), shape.height()) {
            notes.push(Note::Converted(format!(
                "the output needs even sides, so it is {width}x{height}"
            )));
        }
        let planes =
            format_name(if is_deep { PixelFormat::Yuv10 } else { PixelFormat::Yuv8 }, chroma);
        let (name, range) = (matrix_name(colour.matrix), range_name(colour.range));
        let [primaries, transfer, matrix] = code_points(colour);
        let is_left = colour.siting == Siting::Left && shape.chroma() == Chroma::Yuv420;
        let siting = if is_left { "left" } else { "center" };
        // New versions take the tags from the frames, and old ones from the options.
        format!(
            "-vf scale={width}:{height}:in_color_matrix={name}:out_color_matrix={name}:\
             in_range={range}:out_range={range}:{ACCURATE},format={planes},setsar=1,\
             setparams=range={range}:color_primaries={primaries}:color_trc={transfer}:colorspace={matrix} \
             -color_range {range} -color_primaries {primaries} -color_trc {transfer} \
             -colorspace {matrix} -chroma_sample_location {siting} -c:v {codec} -f {muxer}"
        )
    }

    fn gif_arguments(self, notes: &mut Vec<Note>) -> String {
        let mut thinning = String::new();
        if quotient(self.rate) > HIGHEST_GIF_RATE {
            // Without the action, the filter would drop the only frame of a still.
            thinning = format!("fps={HIGHEST_GIF_RATE}:eof_action=pass,");
            notes.push(Note::LeftOut(format!(
                "a GIF has at most {HIGHEST_GIF_RATE} frames a second, so the others are left out"
            )));
        }
        // With a palette for each frame, FFmpeg need not hold the whole video in memory.
        format!(
            "-vf {thinning}split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1 -f gif"
        )
    }
}

/// A running `ffmpeg` or `ffplay` that is being given pictures.
#[derive(Debug)]
pub(in crate::files) struct Export {
    /// Absent once the pictures have ended.
    pipe: Option<ChildStdin>,
    process: Process,
    /// Whether the program goes on after the last picture, until the user ends it.
    stays: bool,
}

impl Export {
    /// Starts writing the file at `path`, whatever is there.
    pub(in crate::files) fn to_file(
        frames: Frames,
        format: Format,
        path: &Path,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let output = match format {
            Format::Gif => frames.gif_arguments(notes),
            // Every JPEG file is BT.601 at full range.
            Format::Jpeg => format!(
                "-vf scale=out_color_matrix=bt601:out_range=pc:{ACCURATE},format=yuvj444p,setsar=1 -q:v 2 -f mjpeg"
            ),
            _ => frames.video_arguments(format, notes),
        };
        // An empty output must be a failure, or it would replace an existing file.
        let arguments =
            format!("-nostdin -y -abort_on empty_output {} {output}", frames.input_arguments());
        Self::start(command("ffmpeg", &arguments).arg(url(path)), false)
    }

    /// Opens a window. If it `stays`, it shows the last picture until the user closes it.
    pub(in crate::files) fn to_window(frames: Frames, title: &str, stays: bool) -> Result<Self> {
        let exit = if stays { "" } else { "-autoexit" };
        let mut command = command("ffplay", &format!("-an {exit} {}", frames.input_arguments()));
        // Without a desktop, SDL would play on a screen that does not exist rather than fail.
        let hints = ["DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"];
        if cfg!(target_os = "linux") && hints.iter().all(|name| env::var_os(name).is_none()) {
            command.env("SDL_VIDEODRIVER", "kmsdrm");
        }
        Self::start(command.args(["-window_title", title]), stays)
    }

    fn start(command: &mut Command, stays: bool) -> Result<Self> {
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::null()))?;
        Ok(Self { pipe: Some(process.take_input()), process, stays })
    }

    /// Passes on one picture. It is false if the program has ended without a failure, as `ffplay`
    /// does when its window is closed.
    pub(in crate::files) fn write(&mut self, pixels: &[u8]) -> Result<bool> {
        let written = self.pipe.as_mut().map(|pipe| pipe.write_all(pixels));
        if matches!(written, Some(Ok(()))) {
            return Ok(true);
        }
        self.finish().map(|_| false)
    }

    /// Ends the pictures, and waits for the program.
    pub(in crate::files) fn finish(&mut self) -> Result<Option<Note>> {
        self.pipe = None;
        // A signal to this process alone would leave such a window open.
        while self.stays && self.process.child.try_wait()?.is_none() {
            if is_interrupted() {
                self.process.child.kill()?;
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(self.process.finish()?.map(Note::FfmpegSaid))
    }

    /// Ends the program at once.
    pub(in crate::files) fn cancel(mut self) -> io::Result<()> {
        self.process.child.kill()
    }
}

impl Drop for Export {
    /// Lets FFmpeg end its file properly, so that the frames before a failure can be played.
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
