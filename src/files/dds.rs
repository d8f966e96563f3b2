//! DDS files, to and from tiled surfaces.
//!
//! A file holds each layer's whole mip chain in turn, whereas a surface is copied one level of all
//! layers at a time.

mod read;
mod write;

pub use self::read::Dds;
pub use self::write::Writer;

/// The formats of the original header's four-character codes. We write the first code of each.
const FOUR_CCS: &[(&[u8; 4], &str)] = &[
    (b"DXT1", "bc1"),
    (b"DXT3", "bc2"),
    (b"DXT2", "bc2"),
    (b"DXT5", "bc3"),
    (b"DXT4", "bc3"),
    (b"ATI1", "bc4"),
    (b"BC4U", "bc4"),
    (b"BC4S", "bc4s"),
    (b"ATI2", "bc5"),
    (b"BC5U", "bc5"),
    (b"BC5S", "bc5s"),
];
