//! The words for pixel formats and for the parts of a colour description, as the command has them.

use std::fmt;
use std::str::FromStr;

use super::colour::{Matrix, Primaries, Range, Siting, Transfer};
use super::format::PixelFormat;
use crate::{Error, Result};

macro_rules! names {
    ($type:ident, $what:literal, { $($variant:ident: $name:literal),* }) => {
        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word that it prints as, and is parsed from.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == text).ok_or_else(|| {
                    let known = [$($name),*].join(", ");
                    Error::argument(format!("unknown {} '{text}': expected one of {known}", $what))
                })
            }
        }
    };
}

names!(PixelFormat, "pixel format", {
    Yuv8: "yuv8", Yuv10: "yuv10", Yuv16: "yuv16", YuvF32: "yuvf32", Nv12: "nv12", P010: "p010",
    Rgba: "rgba", Bgra: "bgra", Rgba16: "rgba16", ScRgb: "scrgb"
});
names!(Primaries, "primaries", { Bt709: "bt709", Bt2020: "bt2020" });
names!(Transfer, "transfer", { Sdr: "sdr", Pq: "pq" });
names!(Matrix, "matrix", { Bt709: "bt709", Bt2020: "bt2020" });
names!(Range, "range", { Full: "full", Limited: "limited" });
names!(Siting, "siting", { Centre: "centre", Left: "left" });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_parses_and_an_unknown_one_gets_the_list() {
        for &format in PixelFormat::ALL {
            assert_eq!(format.to_string().parse::<PixelFormat>().unwrap(), format);
        }
        let error = "tv".parse::<Range>().unwrap_err();
        assert_eq!(error.to_string(), "unknown range 'tv': expected one of full, limited");
    }
}
