//! Telling a file's format by its first bytes. This is the project's one table of magic numbers.

use std::fmt;

/// A file format that is known by its first bytes.
///
/// It prints as a phrase for a message, such as `a PNG picture`.
///
/// ```
/// use bitmirror::{FileContent, FileKind};
///
/// let kind = FileKind::of(b"nut/multimedia container");
/// assert_eq!(kind, Some(FileKind::Nut));
/// assert_eq!(kind.map(FileKind::content), Some(FileContent::Container));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is the usual name of its format")]
pub enum FileKind {
    Pwv1,
    /// PyroWave's older `.wave` or `.pyrowave` file.
    Wave,
    /// One frame in [`Framing::Artemis`](crate::pyrowave::Framing::Artemis).
    Artemis,
    /// Matroska or WebM.
    Matroska,
    Avi,
    Nut,
    /// MP4, QuickTime and their relatives.
    Mp4,
    Asf,
    Ivf,
    Ogg,
    Flv,
    MpegTs,
    Y4m,
    Npy,
    Png,
    Jpeg,
    Gif,
    WebP,
    Tiff,
    OpenExr,
    Ppm,
    Bmp,
    Pgm,
    Dds,
    Ktx,
    Zip,
    Gzip,
    Zstd,
    Xz,
    /// A RIFF file that is neither AVI nor WebP, such as WAV audio.
    Riff,
    GitLfsPointer,
}

/// What sort of data a [`FileKind`] holds, which decides what a program can do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileContent {
    /// PyroWave frames and nothing else.
    PyroWave,
    /// Tracks of any codec, which may be PyroWave. FFmpeg can copy them into Matroska.
    Container,
    /// Samples that are not compressed, after a header that describes them.
    Samples,
    /// A picture for viewing.
    Picture,
    /// A texture, or a single plane.
    Texture,
    /// Other files, which must be unpacked first.
    Archive,
    /// None of these.
    Other,
}

/// The bytes that a file must have, each run at its offset.
type Signature = &'static [(usize, &'static [u8])];

/// The first row that matches decides, so a special case stands above its general one.
const FORMATS: &[(Signature, FileKind, FileContent, &str)] = {
    use FileContent::*;
    use FileKind::*;
    &[
        (&[(0, b"PWV1")], Pwv1, PyroWave, "a PyroWave stream in a PWV1 container"),
        (&[(0, b"PYROWAVE")], Wave, PyroWave, "a PyroWave stream in a .wave container"),
        (&[(0, b"PYRW")], Artemis, PyroWave, "a PyroWave frame in the artemis framing"),
        (&[(0, b"\x1a\x45\xdf\xa3")], Matroska, Container, "a Matroska container"),
        (&[(0, b"RIFF"), (8, b"AVI")], Avi, Container, "an AVI container"),
        (&[(0, b"RIFF"), (8, b"WEBP")], WebP, Picture, "a WebP picture"),
        (&[(0, b"RIFF")], Riff, Other, "a RIFF file, such as WAV audio"),
        (&[(0, b"nut/multim")], Nut, Container, "a NUT container"),
        (&[(4, b"ftyp")], Mp4, Container, "an MP4 or QuickTime container"),
        (&[(4, b"moov")], Mp4, Container, "an MP4 or QuickTime container"),
        (&[(4, b"mdat")], Mp4, Container, "an MP4 or QuickTime container"),
        (&[(0, b"\x30\x26\xb2\x75")], Asf, Container, "an ASF container"),
        (&[(0, b"DKIF")], Ivf, Container, "an IVF container"),
        (&[(0, b"OggS")], Ogg, Container, "an Ogg container"),
        (&[(0, b"FLV\x01")], Flv, Container, "an FLV container"),
        (&[(0, b"\x47\x40")], MpegTs, Container, "an MPEG transport stream"),
        (&[(0, b"YUV4MPEG2")], Y4m, Samples, "a y4m video"),
        (&[(0, b"\x93NUMPY")], Npy, Samples, "a NumPy array"),
        (&[(0, b"\x89PNG\r\n")], Png, Picture, "a PNG picture"),
        (&[(0, b"\xff\xd8\xff")], Jpeg, Picture, "a JPEG picture"),
        (&[(0, b"GIF8")], Gif, Picture, "a GIF picture"),
        (&[(0, b"II*\0")], Tiff, Picture, "a TIFF picture"),
        (&[(0, b"MM\0*")], Tiff, Picture, "a TIFF picture"),
        (&[(0, b"\x76\x2f\x31\x01")], OpenExr, Picture, "an OpenEXR picture"),
        (&[(0, b"P6\n")], Ppm, Picture, "a PPM picture"),
        (&[(0, b"BM"), (6, &[0; 4])], Bmp, Picture, "a BMP picture"),
        (&[(0, b"P5\n")], Pgm, Texture, "a PGM picture"),
        (&[(0, b"DDS ")], Dds, Texture, "a DDS texture"),
        (&[(0, b"\xabKTX")], Ktx, Texture, "a KTX texture"),
        (&[(0, b"PK\x03\x04")], Zip, Archive, "a zip or .npz archive"),
        (&[(0, b"\x1f\x8b\x08")], Gzip, Archive, "a gzip archive"),
        (&[(0, b"\x28\xb5\x2f\xfd")], Zstd, Archive, "a zstd archive"),
        (&[(0, b"\xfd7zXZ")], Xz, Archive, "an xz archive"),
        (&[(0, b"version http")], GitLfsPointer, Other, "a Git LFS pointer"),
    ]
};

impl FileKind {
    /// How many bytes of a file are enough for [`of`](Self::of).
    pub const SIGNATURE_BYTES: usize = 12;

    /// The format of the file that begins with `start`, if it is a known one.
    ///
    /// Raw samples and bare frames can spell any signature by chance, so a caller that accepts those
    /// should ask only after they have been ruled out.
    pub fn of(start: &[u8]) -> Option<Self> {
        let has = |&(at, bytes): &(usize, &[u8])| start.get(at..at + bytes.len()) == Some(bytes);
        FORMATS.iter().find(|(signature, ..)| signature.iter().all(has)).map(|row| row.1)
    }

    /// What sort of data such a file holds.
    pub fn content(self) -> FileContent {
        self.description().0
    }

    fn description(self) -> (FileContent, &'static str) {
        let row = FORMATS.iter().find(|row| row.1 == self);
        row.map_or((FileContent::Other, "a file"), |&(_, _, content, phrase)| (content, phrase))
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.description().1)
    }
}
