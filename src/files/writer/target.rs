//! The kind of output and the pixel format that a name and the options ask for.

use std::path::Path;

use super::WriteOptions;
use crate::files::ffmpeg::Format;
use crate::files::note::Note;
use crate::files::path::check_extension;
use crate::files::y4m;
use crate::pyrowave::{BitDepth, Colour, PixelFormat, Transfer};
use crate::{Error, Reason, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Y4m,
    Raw,
    Png,
    Ffmpeg(Format),
    Window,
}

/// The name of each pixel format is an extension too, for bare pixels in that format.
const EXTENSIONS: [(&str, Kind); 12] = [
    ("mp4", Kind::Ffmpeg(Format::Mp4)),
    ("mkv", Kind::Ffmpeg(Format::Matroska)),
    ("mov", Kind::Ffmpeg(Format::Mov)),
    ("webm", Kind::Ffmpeg(Format::WebM)),
    ("gif", Kind::Ffmpeg(Format::Gif)),
    ("jpg", Kind::Ffmpeg(Format::Jpeg)),
    ("jpeg", Kind::Ffmpeg(Format::Jpeg)),
    ("png", Kind::Png),
    ("y4m", Kind::Y4m),
    ("yuv", Kind::Raw),
    ("raw", Kind::Raw),
    ("bin", Kind::Raw),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub(super) kind: Kind,
    /// The format that the options or the name ask for.
    pub(super) format: Option<PixelFormat>,
}

impl Target {
    /// Refuses options that contradict the name, before any file is touched.
    pub(super) fn choose(
        path: &Path,
        options: WriteOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let formats = PixelFormat::ALL.iter().map(|format| format.name());
        let writable: Vec<_> = EXTENSIONS.iter().map(|row| row.0).chain(formats).collect();
        let extension = match check_extension(path, &writable) {
            Err(_) if options.raw => None,
            extension => extension?,
        };
        let named = extension.and_then(|text| text.parse::<PixelFormat>().ok());
        let row = EXTENSIONS.iter().find(|row| Some(row.0) == extension);
        let kind = row.map_or(if named.is_some() { Kind::Raw } else { Kind::Y4m }, |row| row.1);
        let format = options.format.or(named);
        let can_hold = |format| match kind {
            Kind::Y4m => y4m::depth(format).is_some(),
            Kind::Raw => named.unwrap_or(format) == format,
            Kind::Png => matches!(format, PixelFormat::Rgba | PixelFormat::Rgba16),
            Kind::Ffmpeg(file) if !file.is_srgb() => y4m::depth(format).is_some(),
            Kind::Ffmpeg(_) | Kind::Window => format == PixelFormat::Rgba,
        };
        let unfit = format.filter(|&format| !can_hold(format));
        if options.raw {
            if let Some(extension) = extension.filter(|_| kind != Kind::Raw || unfit.is_some()) {
                let what = format.map_or("pixels", PixelFormat::name);
                let name = path.display();
                notes.push(Note::Misleading(format!(
                    "{name} gets bare {what}, though its name says {extension}"
                )));
            }
            return Ok(Self { kind: Kind::Raw, format });
        }
        if let Some(format) = unfit {
            let held: Vec<_> =
                PixelFormat::ALL.iter().filter(|&&f| can_hold(f)).map(|f| f.name()).collect();
            let cause = format!(
                "a .{} file holds {}, not {format}",
                extension.unwrap_or("y4m"),
                held.join(" or ")
            );
            return Err(Error::argument(cause).because(Reason::UnwritableExtension));
        }
        Ok(Self { kind, format })
    }

    /// The format for a frame of `colour`, in a stream of up to `bits` bits.
    pub(super) fn format(self, colour: Colour, bits: u8) -> PixelFormat {
        let is_deep =
            colour.reference_bit_depth() > BitDepth::EIGHT || colour.transfer == Transfer::Pq;
        self.format.unwrap_or(match self.kind {
            Kind::Png if is_deep => PixelFormat::Rgba16,
            Kind::Png => PixelFormat::Rgba,
            _ if self.is_srgb() => PixelFormat::Rgba,
            // PQ is not defined in 8 bits, and the file will have 10.
            Kind::Ffmpeg(_) => {
                PixelFormat::planes_for(bits.max(colour.reference_bit_depth().bits()))
            }
            _ => PixelFormat::planes_for(bits),
        })
    }

    /// Whether the pixels are taken for sRGB, since there is no way to label them.
    pub(super) fn is_srgb(self) -> bool {
        self.kind == Kind::Window || matches!(self.kind, Kind::Ffmpeg(format) if format.is_srgb())
    }

    /// Whether the output shows its pictures at a constant rate.
    pub(super) fn has_rate(self) -> bool {
        self.kind != Kind::Raw && !self.is_still()
    }

    /// Whether the output takes a rate or a depth from the stream that it cannot change later.
    pub(super) fn needs_survey(self) -> bool {
        match self.kind {
            Kind::Raw => self.format.is_none(),
            Kind::Window => false,
            _ => self.has_rate(),
        }
    }

    /// Whether each picture is a file of its own.
    pub(super) fn is_still(self) -> bool {
        matches!(self.kind, Kind::Png | Kind::Ffmpeg(Format::Jpeg))
    }
}
