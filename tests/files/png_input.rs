//! What the chunks of a PNG mean for the picture that is encoded.

use png::{BitDepth, ColorType, chunk};

use crate::patches::assert_near;
use crate::scratch::Scratch;

type Chunks<'a> = &'a [(chunk::ChunkType, &'a [u8])];

/// A PNG of 8x8 times one pixel.
fn flat(kind: ColorType, pixel: &[u8], chunks: Chunks<'_>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 8, 8);
    encoder.set_color(kind);
    encoder.set_depth(if pixel.len() > kind.samples() {
        BitDepth::Sixteen
    } else {
        BitDepth::Eight
    });
    if kind == ColorType::Indexed {
        encoder.set_palette(&[9, 9, 9, 0, 200, 0][..]);
    }
    let mut writer = encoder.write_header().unwrap();
    chunks.iter().for_each(|&(name, data)| writer.write_chunk(name, data).unwrap());
    writer.write_image_data(&pixel.repeat(64)).unwrap();
    drop(writer);
    file
}

/// An ICC profile with a curve of the power 2.2, and primaries given as XYZ under D50.
pub fn profile(name: &str, primaries: [[f64; 3]; 3]) -> Vec<u8> {
    let number = |value: usize| (value as u32).to_be_bytes();
    let xyz = |xyz: [f64; 3]| {
        let numbers = xyz.map(|value| ((value * 65536.0) as i32).to_be_bytes());
        [b"XYZ \0\0\0\0", numbers.as_flattened()].concat()
    };
    let tags = [
        (b"desc", [&b"desc\0\0\0\0"[..], &number(name.len()), name.as_bytes()].concat()),
        (b"gTRC", b"curv\0\0\0\0\0\0\0\x01\x02\x33".into()),
        (b"rXYZ", xyz(primaries[0])),
        (b"gXYZ", xyz(primaries[1])),
        (b"bXYZ", xyz(primaries[2])),
    ];
    let mut file =
        [&[0; 16][..], b"RGB XYZ ", &[0; 12], b"acsp", &[0; 88], &number(tags.len())].concat();
    let mut offset = file.len() + 12 * tags.len();
    for (name, data) in &tags {
        file.extend([**name, number(offset), number(data.len())].as_flattened());
        offset += data.len();
    }
    file.extend(tags.into_iter().flat_map(|tag| tag.1));
    file
}

const SRGB: [[f64; 3]; 3] =
    [[0.4361, 0.2225, 0.0139], [0.3851, 0.7169, 0.0971], [0.1431, 0.0606, 0.7141]];
pub const P3: [[f64; 3]; 3] =
    [[0.5151, 0.2412, -0.001], [0.292, 0.6922, 0.0419], [0.1571, 0.0666, 0.7841]];

fn with_profile(profile: Vec<u8>) -> Vec<u8> {
    let (mut file, mut info) = (Vec::new(), png::Info::with_size(1, 1));
    (info.color_type, info.icc_profile) = (ColorType::Rgb, Some(profile.into()));
    let encoder = png::Encoder::with_info(&mut file, info).unwrap();
    encoder.write_header().unwrap().write_image_data(&[200, 100, 50]).unwrap();
    file
}

#[test]
fn transparency_range_and_gamma_are_honoured() {
    use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
    let narrow: Chunks<'_> = &[(chunk::cICP, &[1, 13, 0, 0])];
    let palette: Chunks<'_> = &[(chunk::tRNS, &[0]), (chunk::bKGD, &[1])];
    let cases = [
        (flat(Rgba, &[0, 0, 0, 0], &[]), [255; 3]),
        (flat(Rgba, &[200, 0, 0, 128], &[]), [227, 127, 127]),
        (flat(Rgba, &[200, 0, 0, 0], &[(chunk::bKGD, &[0, 10, 0, 20, 0, 90])]), [10, 20, 90]),
        (flat(GrayscaleAlpha, &[0, 0, 0, 0], &[(chunk::bKGD, &[0x40, 0x40])]), [64; 3]),
        (flat(Rgb, &[1, 2, 3], &[(chunk::tRNS, &[0, 1, 0, 2, 0, 3])]), [255; 3]),
        (flat(Indexed, &[0], palette), [0, 200, 0]),
        (flat(Rgb, &[16, 235, 126], narrow), [0, 255, 128]),
        (flat(Rgb, &[16, 0, 235, 0, 126, 0], narrow), [0, 255, 128]),
        // 128/255 to the power 1.6 is 0.332, which is 156 in sRGB.
        (flat(Grayscale, &[128], &[(chunk::gAMA, &62500u32.to_be_bytes())]), [156; 3]),
        (flat(Grayscale, &[10], &[(chunk::gAMA, &45455u32.to_be_bytes())]), [10; 3]),
        (flat(Grayscale, &[128], &[(chunk::sRGB, &[0]), (chunk::gAMA, &[0, 1, 0, 0])]), [128; 3]),
        (with_profile(profile("Monitor", SRGB)), [200, 100, 50]),
    ];
    let scratch = Scratch::new();
    for (number, (file, expected)) in cases.into_iter().enumerate() {
        scratch.write("in.png", file);
        assert_eq!(scratch.run("encode in.png -o a.pwv1 --frame-bytes 2000"), "");
        let pixels = scratch.output("decode a.pwv1 -o - --raw --format rgba");
        assert_near(&pixels[..3], &expected, 1, &format!("case {number}"));
    }
}

#[test]
fn colour_that_is_not_converted_is_refused_by_name() {
    let p3 = [31270u32, 32900, 68000, 32000, 26500, 69000, 15000, 6000].map(u32::to_be_bytes);
    let tagged = |name, data: &[u8]| flat(ColorType::Rgb, &[1, 2, 3], &[(name, data)]);
    let scratch = Scratch::new();
    for (file, name) in [
        (tagged(chunk::cICP, &[9, 18, 0, 1]), "HLG"),
        (tagged(chunk::cICP, &[12, 13, 0, 1]), "Display P3"),
        (tagged(chunk::cHRM, p3.as_flattened()), "Display P3"),
        (with_profile(profile("Wide screen", P3)), "ICC profile \"Wide screen\""),
    ] {
        scratch.write("in.png", file);
        scratch.fails("encode in.png -o a.pwv1", 1, name);
        assert_eq!(scratch.names(), ["in.png"]);
        scratch.run("encode in.png -o - --primaries bt709 --transfer sdr");
    }
}

#[test]
fn pictures_back_to_back_are_frames() {
    let scratch = Scratch::new();
    scratch.write(
        "in.png",
        [10, 20, 30].map(|grey| flat(ColorType::Grayscale, &[grey], &[])).concat(),
    );
    scratch.run("encode - -o a.pwv1 <in.png");
    let planes = scratch.output("decode a.pwv1 -o - --raw");
    assert_eq!(planes.iter().step_by(192).collect::<Vec<_>>(), [&10, &20, &30]);
}

#[test]
fn a_numbered_series_is_encoded_in_the_order_of_its_numbers() {
    let scratch = Scratch::new();
    let lumas: Vec<u8> = (0..12).map(|frame| 20 * frame).collect();
    scratch.write("in.y4m", crate::scratch::greys("XCOLORRANGE=FULL XCICP=1,1,1", &lumas));
    scratch.run("encode in.y4m -o in.pwv1");
    scratch.run("decode in.pwv1 --skip 7 -o é-%d0.png");
    std::fs::rename(scratch.path("é-90.png"), scratch.path("é-090.png")).unwrap();
    assert_eq!(scratch.run("encode é-%d0.png -o a.pwv1"), "");
    let found: Vec<_> =
        scratch.output("decode a.pwv1 -o - --raw").into_iter().step_by(768).collect();
    crate::patches::assert_near(&found, &[140, 160, 200, 220], 1, "the series");
    assert_eq!(found.len(), 4);

    scratch.run("decode in.pwv1 --frames 1 --downscale 2 -o é-120.png");
    scratch.fails("encode é-%d0.png -o a.pwv1", 1, "é-120.png differs from the first");
    scratch.fails("encode none-%04d.png -o a.pwv1", 1, "no file has such a name");
}
