//! Decoding any video or picture with FFmpeg, to raw pictures that PyroWave can carry.
//!
//! Y'CbCr that PyroWave can describe comes as planes in its own matrix, and the encoder converts
//! BT.601. Anything else comes as RGBA, for a [`Conversion`]. FFmpeg never changes a matrix, a curve
//! or primaries for us, because its versions and builds differ in what they can do there.

use std::io::{BufRead, BufReader};
use std::process::ChildStdout;

use super::damage::Promise;
use super::log::PRINT_TIMES;
use super::pacing::Pacing;
use super::probe::{Stream, Track, ratio};
use super::rate::Timing;
use super::{ACCURATE, Process, Source, format_name, matrix_name, range_name};
use crate::files::colour::ColourOverrides;
use crate::files::icc::Profile;
use crate::files::note::Note;
use crate::files::rgb::{Conversion, Curve, DISPLAY_P3_TO_BT709, Gamut, Space};
use crate::files::timeline::quotient;
use crate::files::video::{ReadOptions, Video};
use crate::pyrowave::{
    BitDepth, Chroma, Colour, Matrix, PixelFormat, Primaries, Range, Siting, Transfer,
};
use crate::{Error, Reason, Result};

/// Players take untagged video of up to this many lines as BT.601, and larger video as BT.709.
const STANDARD_DEFINITION_LINES: usize = 576;

/// How far into a file its ICC profile is looked for.
const PROFILE_SEARCH_BYTES: u64 = 64 << 20;

pub(in crate::files) struct Import {
    pictures: BufReader<ChildStdout>,
    process: Process,
    conversion: Option<Conversion>,
    /// Absent if the pictures are known to have a constant rate already.
    pacing: Option<Pacing>,
    /// Whether FFmpeg has another picture, once that is known.
    has_next: Option<bool>,
    /// How many pictures FFmpeg has given, and how many frames those make with the repeats.
    decoded: u64,
    frames: u64,
    promise: Promise,
}

impl Import {
    pub(in crate::files) fn start(
        mut source: Source,
        options: &ReadOptions,
        notes: &mut Vec<Note>,
    ) -> Result<(Self, Video)> {
        let track = Track::probe(&mut source)?;
        let space = space(&track, &mut source, options.colour)?;
        let coding = Coding::of(&track, &space, options.colour)?;
        let size = Size::of(&track, options.as_stored);
        let is_halved =
            !track.layout.is_rgb() && (track.layout.log2_chroma_h > 0 || track.layout.is_grey());
        let is_even = (size.width | size.height).is_multiple_of(2);
        let usual = if is_halved && is_even { Chroma::Yuv420 } else { Chroma::Yuv444 };
        let shape = options.shape(size.width, size.height, options.chroma.unwrap_or(usual))?;
        let timing = Timing::of(&track, &mut source)?;
        let promise = Promise::of(&track, &timing, &mut source)?;
        let deinterlaces = track.is_interlaced && !options.as_stored;
        notes.extend(describe(&track, &space, &size, deinterlaces));

        let mut filters = Vec::new();
        if deinterlaces {
            filters.push("bwdif=mode=send_frame:deint=interlaced".into());
        }
        filters.push(format!("scale={}:{}:{ACCURATE}", size.scale_options(), coding.scale_options));
        // The pad filter lacks `rgba64le`, so the format is asked for again after it.
        let name = format_name(coding.format, shape.chroma());
        filters
            .push(format!("format={name},pad={}:{}:-1:-1,format={name}", size.width, size.height));
        filters.push(PRINT_TIMES.into());
        let decoder = track.decoder_for_alpha().map(|name| format!("-c:v {name}"));
        // With a fine clock, FFmpeg has no cause to complain that two frames have the same time.
        let output = format!(
            "-map 0:{} -vf {} -fps_mode passthrough -enc_time_base 1:90000 -f rawvideo",
            track.stream.index,
            filters.join(",")
        );
        let mut process = source.convert(&decoder.unwrap_or_default(), &output)?;

        let Coding { format, colour, .. } = coding;
        let is_rgb = matches!(format, PixelFormat::Rgba | PixelFormat::Rgba16);
        let pacing = timing.rate.filter(|_| !timing.is_steady);
        let import = Self {
            pictures: BufReader::new(process.take_output()),
            process,
            conversion: is_rgb.then(|| Conversion::new(&space, format, None)),
            pacing: pacing.map(|rate| Pacing::new(rate, timing.last_duration)),
            has_next: None,
            frames: 0,
            decoded: 0,
            promise,
        };
        Ok((import, Video { shape, format, colour, frame_rate: timing.rate }))
    }

    /// Replaces `pixels` with the next picture of `video`. It is false at the end.
    pub(in crate::files) fn read(
        &mut self,
        video: Video,
        pixels: &mut Vec<u8>,
        notes: &mut Vec<Note>,
    ) -> Result<bool> {
        let has_next = self.has_next.map_or_else(|| self.wait_for_next(notes), Ok)?;
        self.has_next = Some(has_next);
        if !self.pacing.as_mut().is_some_and(|pacing| pacing.repeat(pixels)) {
            if !has_next {
                notes.extend(self.finish()?);
                return Ok(false);
            }
            (self.has_next, self.decoded) = (None, self.decoded + 1);
            // If FFmpeg has died inside a picture, its own message says more than ours.
            let outcome = video.read_pixels(&mut self.pictures, pixels);
            outcome.or_else(|error| self.process.finish().and(Err(error)))?;
            self.conversion.iter().for_each(|conversion| conversion.apply(pixels));
            self.pacing.iter_mut().for_each(|pacing| pacing.hold(pixels));
        }
        self.frames += 1;
        Ok(true)
    }

    /// Waits until FFmpeg begins another picture or ends, and tells which.
    fn wait_for_next(&mut self, notes: &mut Vec<Note>) -> Result<bool> {
        if self.pictures.fill_buf()?.is_empty() {
            self.pacing.iter_mut().for_each(Pacing::end);
            return Ok(false);
        }
        let time = self.process.log.next_time()?;
        if let Some(pacing) = &mut self.pacing {
            pacing.expect(time, self.frames, notes)?;
        }
        Ok(true)
    }

    /// Judges FFmpeg's work, once it has given its last picture.
    fn finish(&mut self) -> Result<Option<Note>> {
        let said = self.process.finish()?;
        self.promise.check((self.decoded, self.frames), said.as_deref(), &self.process.log)?;
        Ok(said.map(Note::FfmpegSaid))
    }
}

fn unconvertible(what: String) -> Error {
    Error::unsupported(format!("it has {what}, which is not converted"))
        .because(Reason::UnknownColour)
}

/// The curve and the primaries of a track, by its ICC profile or else its tags.
fn space(track: &Track, source: &mut Source, overrides: ColourOverrides) -> Result<Space> {
    let Stream { color_transfer, color_primaries, color_space, .. } = &track.stream;
    let mut curve = match color_transfer.as_str() {
        "smpte2084" => Ok(Curve::Pq),
        "arib-std-b67" => Ok(Curve::Hlg),
        "linear" => Ok(Curve::Power(1.0)),
        name @ ("log100" | "log316" | "smpte428" | "vlog") => {
            Err(format!("the transfer curve {name}"))
        }
        _ => Ok(Curve::Sdr),
    };
    let is_hdr = matches!(curve, Ok(Curve::Pq | Curve::Hlg));
    let mut gamut = match color_primaries.as_str() {
        "bt2020" => Ok(Gamut::Named(Primaries::Bt2020)),
        "" if is_hdr || color_space.starts_with("bt2020") => Ok(Gamut::Named(Primaries::Bt2020)),
        "smpte432" => Ok(Gamut::Other(DISPLAY_P3_TO_BT709)),
        name @ ("film" | "smpte428" | "smpte431" | "vgamut") => {
            Err(format!("the primaries {name}"))
        }
        // Those of standard-definition television are close, and players do not convert them.
        _ => Ok(Gamut::Named(Primaries::Bt709)),
    };
    if track.has_icc_profile() && !is_hdr {
        let file = source.start_of_file(PROFILE_SEARCH_BYTES)?;
        if let Some(profile) = Profile::find(&file) {
            let space =
                profile.space().ok_or_else(|| format!("the ICC profile \"{}\"", profile.name()));
            (curve, gamut) =
                (space.clone().map(|space| space.curve), space.map(|space| space.gamut));
        }
    }
    Space::new(curve, gamut, overrides).map_err(unconvertible)
}

/// The pixels that FFmpeg is asked for.
struct Coding {
    format: PixelFormat,
    /// What the encoder is told of them.
    colour: Colour,
    /// What the `scale` filter is told of the matrix and the range, so that it never guesses.
    scale_options: String,
}

impl Coding {
    fn of(track: &Track, space: &Space, overrides: ColourOverrides) -> Result<Self> {
        let (stream, layout, mut colour) = (&track.stream, &track.layout, space.converted());
        let is_hdr = colour.transfer == Transfer::Pq;
        let bits = layout.bits().max(if space.curve == Curve::Hlg { 10 } else { 8 });
        let rgb = if bits > 8 { PixelFormat::Rgba16 } else { PixelFormat::Rgba };
        colour.bit_depth = Some(match PixelFormat::planes_for(bits) {
            PixelFormat::Yuv8 if !is_hdr => BitDepth::EIGHT,
            PixelFormat::Yuv16 => BitDepth::SIXTEEN,
            _ => BitDepth::TEN,
        });
        if layout.is_rgb() {
            return Ok(Self {
                format: rgb,
                colour: overrides.apply(colour),
                scale_options: "out_range=pc".into(),
            });
        }

        let is_full = match stream.color_range.as_str() {
            "" => layout.is_grey() || stream.pix_fmt.starts_with("yuvj"),
            range => range == "pc",
        };
        colour.range =
            overrides.range.unwrap_or(if is_full { Range::Full } else { Range::Limited });
        let is_centred = match stream.chroma_location.as_str() {
            "" => track.is_picture_file(),
            place => matches!(place, "center" | "top" | "bottom"),
        };
        colour.siting = if is_centred { Siting::Centre } else { Siting::Left };
        let matrix = match (overrides.matrix, stream.color_space.as_str()) {
            (Some(matrix), _) => Some(matrix),
            (_, "bt709") => Some(Matrix::Bt709),
            (_, "bt470bg" | "smpte170m" | "fcc") => Some(Matrix::Bt601),
            (_, "bt2020nc") => Some(Matrix::Bt2020),
            // PyroWave lacks this one, but FFmpeg can make RGB of it.
            (_, "smpte240m") => None,
            (_, "" | "reserved" | "gbr") if colour.primaries == Primaries::Bt2020 => {
                Some(Matrix::Bt2020)
            }
            (_, "" | "reserved" | "gbr") if stream.height <= STANDARD_DEFINITION_LINES => {
                Some(Matrix::Bt601)
            }
            (_, "" | "reserved" | "gbr") => Some(Matrix::Bt709),
            (_, name) => return Err(unconvertible(format!("the matrix {name}"))),
        };
        let (name, range) = (matrix.map_or("smpte240m", matrix_name), range_name(colour.range));
        let source = format!("in_color_matrix={name}:in_range={range}");
        let is_opaque = !layout.has_alpha() && track.decoder_for_alpha().is_none();
        let (format, scale_options) = match matrix {
            Some(matrix) if is_opaque && !layout.is_grey() && space.is_nameable() => {
                colour.matrix = matrix;
                (
                    PixelFormat::planes_for(bits),
                    format!("{source}:out_color_matrix={name}:out_range={range}"),
                )
            }
            _ => (rgb, format!("{source}:out_range=pc")),
        };
        Ok(Self { format, colour: overrides.apply(colour), scale_options })
    }
}

/// The size of the pictures as they are to be seen: turned upright, and with square pixels.
struct Size {
    width: usize,
    height: usize,
    /// The shape of a stored pixel, if the pictures are stretched for it.
    stretch: Option<(u32, u32)>,
    /// The width over the height, before either was rounded.
    aspect: f64,
    as_stored: bool,
}

impl Size {
    fn of(track: &Track, as_stored: bool) -> Self {
        let (stored_width, height) = track.cropped_size();
        let pixel = ratio(&track.stream.sample_aspect_ratio).filter(|_| !as_stored);
        let exact_width = stored_width as f64 * pixel.map_or(1.0, quotient);
        let stretch = pixel.filter(|_| (exact_width - stored_width as f64).abs() >= 1.0);
        let width = if stretch.is_some() {
            (2.0 * (exact_width / 2.0).round()) as usize
        } else {
            stored_width
        };
        let aspect = exact_width / height as f64;
        match track.is_turned() {
            true => Self { width: height, height: width, stretch, aspect: 1.0 / aspect, as_stored },
            false => Self { width, height, stretch, aspect, as_stored },
        }
    }

    /// Scales each picture to this size. If the video changes to another shape in mid-stream, those
    /// pictures are fitted inside it, to be padded.
    fn scale_options(&self) -> String {
        let Self { width, height, aspect, .. } = self;
        let own = if self.as_stored { "a" } else { "dar" };
        format!(
            "w='if(gt({own}/{aspect},0.98),{width},min({width},2*ceil({height}*{own}/2)))':\
             h='if(lt({own}/{aspect},1.02),{height},min({height},2*ceil({width}/{own}/2)))'"
        )
    }
}

/// What the user would not expect of the conversion.
fn describe(track: &Track, space: &Space, size: &Size, deinterlaces: bool) -> Vec<Note> {
    let stretched = size.stretch.map(|(wide, high)| {
        let Size { width, height, .. } = size;
        format!("PyroWave has only square pixels, so those of {wide}:{high} are resampled to {width}x{height}")
    });
    let target = space.converted().primaries;
    let converted = [
        stretched,
        deinterlaces.then(|| "the video is interlaced, so it is deinterlaced".into()),
        (space.curve == Curve::Hlg).then(|| "HLG is converted to PQ, as at 1000 nits".into()),
        matches!(space.gamut, Gamut::Other(_))
            .then(|| format!("the colours are converted to the primaries of {target}")),
    ];
    let others = track.other_videos;
    let left_out = [
        track.has_audio.then(|| "the audio is left out, since PyroWave holds only video".into()),
        (others > 0).then(|| {
            format!("of {} video tracks, only track {} is encoded", others + 1, track.stream.index)
        }),
    ];
    let converted = converted.into_iter().flatten().map(Note::Converted);
    converted.chain(left_out.into_iter().flatten().map(Note::LeftOut)).collect()
}
