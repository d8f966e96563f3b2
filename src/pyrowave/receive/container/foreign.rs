//! Knowing other kinds of file by their first bytes, to refuse them by name.

/// How many bytes it takes.
pub(super) const SIGNATURE_BYTES: usize = 12;

const COPY_OUT: &str = "if it holds PyroWave, copy the frames out with \
                        `ffmpeg -i FILE -map 0:v:0 -c copy -f data -`";
const UNPACK: &str = "unpack it first";

/// What `start` is the beginning of, and what to do about it.
pub(super) fn describe(start: &[u8]) -> Option<String> {
    let has = |at: usize, bytes: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(bytes));
    let is_iso_media = [b"ftyp", b"moov", b"mdat"].iter().any(|name| has(4, *name));
    let (_, name, advice) = [
        (has(0, b"\x1a\x45\xdf\xa3"), "a Matroska file", Some(COPY_OUT)),
        (has(0, b"RIFF") && has(8, b"AVI"), "an AVI file", Some(COPY_OUT)),
        (has(0, b"RIFF"), "a RIFF file, such as WAV audio", None),
        (has(0, b"nut/multim"), "a NUT file", Some(COPY_OUT)),
        (is_iso_media, "an MP4 or QuickTime file", Some(COPY_OUT)),
        (has(0, b"\x30\x26\xb2\x75"), "an ASF file", Some(COPY_OUT)),
        (has(0, b"DKIF"), "an IVF file", Some(COPY_OUT)),
        (has(0, b"OggS"), "an Ogg file", Some(COPY_OUT)),
        (has(0, b"FLV\x01"), "an FLV file", Some(COPY_OUT)),
        (has(0, b"\x47\x40"), "an MPEG transport stream", Some(COPY_OUT)),
        (has(0, b"YUV4MPEG"), "a y4m file, which is not encoded", None),
        (has(0, b"\x89PNG"), "a PNG picture", None),
        (has(0, b"\xff\xd8\xff"), "a JPEG picture", None),
        (has(0, b"\x1f\x8b\x08"), "a gzip file", Some(UNPACK)),
        (has(0, b"\x28\xb5\x2f\xfd"), "a Zstandard file", Some(UNPACK)),
        (has(0, b"\xfd7zXZ"), "an xz file", Some(UNPACK)),
        (has(0, b"PK\x03\x04"), "a zip file", Some(UNPACK)),
    ]
    .into_iter()
    .find(|&(is_it, ..)| is_it)?;
    Some(advice.map_or(format!("it is {name}"), |advice| format!("it is {name}; {advice}")))
}
