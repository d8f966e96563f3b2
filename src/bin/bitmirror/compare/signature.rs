//! Files that are given as a candidate by mistake.

/// How many bytes of a file tell its kind.
pub const LEN: usize = 16;

const PICTURE: &str =
    "Its colours have been converted; have the port write its Y, Cb and Cr planes";
const TEXTURE: &str = "Take the planes out of it, and give them back to back";
const VIDEO: &str = "If it holds the port's pictures without loss, convert it with `ffmpeg -i IN \
                     -strict -1 OUT.y4m`";
const STREAM: &str = "The candidate is what the port decoded from the stream";
const ARCHIVE: &str = "Unpack it first";

/// Where a signature lies, its bytes, what has it, and what to do instead.
const SIGNATURES: [(usize, &[u8], &str, &str); 25] = [
    (0, b"\x89PNG\r\n", "a PNG picture", PICTURE),
    (0, b"\xff\xd8\xff", "a JPEG picture", PICTURE),
    (0, b"GIF8", "a GIF picture", PICTURE),
    (8, b"WEBP", "a WebP picture", PICTURE),
    (0, b"II*\0", "a TIFF picture", PICTURE),
    (0, b"MM\0*", "a TIFF picture", PICTURE),
    (0, b"\x76\x2f\x31\x01", "an OpenEXR picture", PICTURE),
    (0, b"P6\n", "a PPM picture", PICTURE),
    (0, b"P5\n", "a PGM picture", TEXTURE),
    (0, b"DDS ", "a DDS texture", TEXTURE),
    (0, b"\xabKTX", "a KTX texture", TEXTURE),
    (0, b"PWV1", "a PyroWave stream in a PWV1 container", STREAM),
    (0, b"PYROWAVE", "a PyroWave stream in a .wave container", STREAM),
    (0, b"\x1a\x45\xdf\xa3", "a Matroska container", VIDEO),
    (4, b"ftyp", "an MP4 or QuickTime container", VIDEO),
    (8, b"AVI ", "an AVI container", VIDEO),
    (0, b"nut/multimedia", "a NUT container", VIDEO),
    (0, b"DKIF", "an IVF container", VIDEO),
    (0, b"OggS", "an Ogg container", VIDEO),
    (0, b"FLV\x01", "an FLV container", VIDEO),
    (0, b"PK\x03\x04", "a zip or .npz archive", ARCHIVE),
    (0, b"\x1f\x8b\x08", "a gzip archive", ARCHIVE),
    (0, b"\x28\xb5\x2f\xfd", "a zstd archive", ARCHIVE),
    (0, b"\xfd7zXZ", "an xz archive", ARCHIVE),
    (0, b"version https://", "a Git LFS pointer", "Fetch the file with `git lfs pull`"),
];

/// What a file that begins with `start` is, and what to do about it. Samples can spell any
/// signature, so ask only about a file that has the wrong length for them.
pub fn describe(start: &[u8]) -> Option<String> {
    let is_bmp = start.starts_with(b"BM") && start.get(6..10) == Some(&[0; 4]);
    let known = SIGNATURES
        .into_iter()
        .find(|(at, bytes, ..)| start.get(*at..).is_some_and(|rest| rest.starts_with(bytes)))
        .map(|(_, _, what, advice)| (what, advice));
    let (what, advice) = known.or(is_bmp.then_some(("a BMP picture", PICTURE)))?;
    Some(format!("the candidate is {what}, not y4m, .npy or raw frames. {advice}."))
}
