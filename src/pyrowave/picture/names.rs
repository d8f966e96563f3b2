//! The words for pixel formats, chroma sampling and the parts of a colour description.

use super::colour::{Matrix, Primaries, Range, Siting, Transfer};
use super::format::PixelFormat;
use super::shape::Chroma;
use crate::names::names;

names!(PixelFormat, "pixel format", {
    Yuv8: "yuv8", Yuv10: "yuv10", Yuv16: "yuv16", YuvF32: "yuvf32", Nv12: "nv12", P010: "p010",
    Rgba: "rgba", Bgra: "bgra", Rgba16: "rgba16", ScRgb: "scrgb"
});
names!(Chroma, "chroma", { Yuv420: "4:2:0", Yuv444: "4:4:4" });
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
