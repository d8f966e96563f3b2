//! `--format`, PNG and DDS.

use std::fs;
use std::io::Cursor;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::cli::{piped, run};
use crate::common::{data, skip};
use crate::noise;

/// The file that `detile` writes under a name with this extension.
fn saved(extension: &str, flags: &str, tiled: &[u8]) -> Vec<u8> {
    let (output, folder) = run(&format!("detile in -o out.{extension} --offset 0 {flags}"), tiled);
    assert!(output.status.success() && output.stderr.is_empty(), "{flags}: {output:?}");
    fs::read(folder.path().join("out").with_extension(extension)).unwrap()
}

/// The size and the pixels of the PNG that `detile` writes.
fn shown(flags: &str, tiled: &[u8]) -> ((u32, u32), Vec<u8>) {
    let file = Cursor::new(saved("png", flags, tiled));
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    ((frame.width, frame.height), pixels)
}

/// Runs a program in a folder in which `dds` is the file `in.dds`.
fn with_dds(program: &str, line: &str, dds: &[u8]) -> std::io::Result<Output> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("in.dds"), dds)?;
    Command::new(program).args(line.split_whitespace()).current_dir(&folder).output()
}

fn tile_dds(flags: &str, dds: &[u8]) -> Output {
    with_dds(env!("CARGO_BIN_EXE_bitmirror"), &format!("tile in.dds -o - {flags}"), dds).unwrap()
}

#[test]
fn a_png_decodes_each_kind_of_format() {
    let word = |word: u32| word.to_le_bytes().to_vec();
    let halves = |halves: [u16; 4]| halves.map(u16::to_le_bytes).concat();
    let cases: [(&str, Vec<u8>, &[u8]); 13] = [
        ("r8", vec![7], &[7]),
        ("rg8", vec![1, 2], &[1, 2, 0, 255]),
        ("B8G8R8A8_UNORM", vec![1, 2, 3, 4], &[3, 2, 1, 4]),
        ("rgb10a2", word(1023 | 512 << 10 | 1 << 30), &[255, 128, 0, 85]),
        ("rgb565", vec![0x1f, 0x04], &[0, 130, 255, 255]),
        ("rgba16", halves([0xffff, 0x8080, 0, 0x0101]), &[255, 128, 0, 1]),
        // 0.25, 2, -1 and NaN.
        ("rgba16f", halves([0x3400, 0x4000, 0xbc00, 0x7e00]), &[64, 255, 0, 0]),
        ("r32f", 0.2f32.to_le_bytes().to_vec(), &[51]),
        // Exponents for 1, 1/2 and 1/4; the last has a mantissa of 1.5.
        ("rg11b10f", word(15 << 6 | 14 << 17 | 13 << 27 | 1 << 26), &[255, 128, 96, 255]),
        ("rgb9e5", word(256 | 128 << 9 | 15 << 27), &[128, 64, 0, 255]),
        // Every index chooses the first endpoint.
        ("BC1", vec![0x00, 0xf8], &[255, 0, 0, 255]),
        ("bc4", vec![200], &[200]),
        ("bc5s", vec![127, 0, 0, 0, 0, 0, 0, 0, 0x81], &[255, 1, 0, 255]),
    ];
    for (format, mut element, pixel) in cases {
        element.resize(256, 0);
        let (_, found) = shown(&format!("--mode 0 --size 1x1 --format {format}"), &element);
        assert_eq!(found, pixel, "{format}");
    }
}

#[test]
fn a_png_of_a_compressed_level_is_cut_to_its_pixels() {
    let tiled = noise(4 << 16);
    for format in ["bc6h", "bc6hs", "bc7"] {
        let flags = format!("--mode 27 --format {format} --levels 3 --level 1 --layers 2");
        let (size, cut) = shown(&format!("{flags} --size 26x20"), &tiled);
        let (_, whole) = shown(&format!("{flags} --size 32x24"), &tiled);
        assert_eq!(size, (13, 20));
        let rows = whole.chunks(16 * 4 * 12).flat_map(|layer| layer.chunks(16 * 4).take(10));
        assert!(rows.map(|row| &row[..13 * 4]).eq(cut.chunks(13 * 4)), "{format}");
    }
}

#[test]
fn a_dds_file_holds_every_level_and_layer_and_tiles_back() {
    // The flags, the layers, and the header's bytes: 148 with the DX10 extension.
    let cases = [
        ("--format bc1 --size 50x30", 1, 128),
        ("--format bc7 --size 50x30 --layers 3", 3, 148),
        ("--format bgra8 --size 20x20 --layers 6", 6, 148),
        ("--format r8 --size 20x9 --depth 11", 1, 128),
        ("--format rgba16f --size 9x9 --depth 1", 1, 148),
    ];
    let layout = "--mode 21 --pipe-bank-xor 3";
    for (texture, layers, header_bytes) in cases {
        let (flags, tiled) = (format!("{layout} {texture} --levels 4"), noise(1 << 16));
        let dds = saved("dds", &flags, &tiled);
        let levels = |tiled: &[u8]| {
            [0, 1, 2, 3]
                .map(|level| piped("detile", &format!("{flags} --level {level} --offset 0"), tiled))
        };
        let expected = levels(&tiled);
        let chains = (0..layers).flat_map(|layer| {
            expected
                .iter()
                .flat_map(move |level| level.chunks(level.len() / layers).nth(layer).unwrap())
        });
        assert!(dds.starts_with(b"DDS ") && chains.eq(&dds[header_bytes..]), "{texture}");

        let retiled = tile_dds(layout, &dds);
        assert!(retiled.status.success() && retiled.stderr.is_empty(), "{texture}: {retiled:?}");
        assert!(levels(&retiled.stdout) == expected, "{texture}");
        assert!(tile_dds(&flags, &dds) == retiled, "{texture}");
    }
}

#[test]
fn cube_maps_tile_as_six_layers_each() {
    for layers in [6, 12] {
        let flags = format!("--mode 1 --format rgba8 --size 8x8 --layers {layers}");
        let tiled = noise(layers * 256);
        let dds = saved("dds", &format!("{flags} --cube"), &tiled);
        // DDSCAPS2_CUBEMAP and its six faces.
        assert_eq!(dds[112..116], 0xfe00u32.to_le_bytes());
        assert_eq!(tile_dds(&flags, &dds).stdout, tiled);
    }
}

#[test]
fn ffmpeg_sees_in_a_dds_file_what_the_png_shows() {
    for (format, pixels) in [("rgba8", "rgba"), ("bgra8", "rgba"), ("r8", "gray"), ("bc3", "rgba")]
    {
        let (flags, tiled) =
            (format!("--mode 9 --format {format} --size 52x36 --levels 3"), noise(1 << 16));
        let line = format!("-v error -i in.dds -f rawvideo -pix_fmt {pixels} -");
        let Ok(theirs) = with_dds("ffmpeg", &line, &saved("dds", &flags, &tiled)) else {
            return skip("ffmpeg is not installed");
        };
        let (_, ours) = shown(&flags, &tiled);
        assert_eq!(theirs.stdout.len(), ours.len(), "{format}: {theirs:?}");
        // Direct3D leaves the rounding of BC1 to BC5 to the decoder.
        let allowed = u8::from(format == "bc3");
        assert!(ours.iter().zip(theirs.stdout).all(|(a, b)| a.abs_diff(b) <= allowed), "{format}");
    }
}

#[test]
fn a_bad_dds_file_or_a_flag_that_contradicts_it_is_named() {
    let good = saved("dds", "--mode 1 --format rgba8 --size 8x8", &noise(256));
    let with_word =
        |at: usize, word: u32| [&good[..at], &word.to_le_bytes(), &good[at + 4..]].concat();
    let cases = [
        ("", good[..100].to_vec(), 1, "ends inside its DDS header"),
        ("", good[..200].to_vec(), 1, "72 bytes of pixels, but its header describes 256"),
        ("", noise(200), 1, "not a DDS file"),
        ("", with_word(12, u32::MAX), 1, "past the limit"),
        ("", with_word(88, 24), 1, "pixels have 3 bytes"),
        ("--size 8x9", good.clone(), 2, "--size is 8x9, but in.dds has 8x8"),
        ("--format bgra8", good.clone(), 2, "in.dds has rgba8"),
    ];
    for (flags, dds, code, message) in cases {
        let output = tile_dds(&format!("--mode 1 {flags}"), &dds);
        assert_eq!(output.status.code(), Some(code), "{message}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(data(&format!("dds/{name}.dds"))).unwrap()
}

/// What `tile` makes of a DDS file, without a warning.
fn tiled(dds: &[u8]) -> Vec<u8> {
    let output = tile_dds("--mode 9", dds);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    output.stdout
}

#[test]
fn a_cube_whose_header_counts_its_faces_is_one_cube() {
    let (cube, miscounted) = (fixture("cube"), fixture("cube-arraysize"));
    assert!(tiled(&miscounted) == tiled(&cube));
    let flags = "--mode 9 --format bc1 --size 16x16 --layers 6 --levels 5 --cube";
    assert!(saved("dds", flags, &tiled(&miscounted)).ends_with(&cube[148..]));
    // With more bytes, it may as well be six cubes that were cut short.
    let longer = tile_dds("--mode 9", &[&miscounted[..], &cube[148..]].concat());
    assert!(String::from_utf8_lossy(&longer.stderr).contains("its header describes 6624"));
}

#[test]
fn a_wrong_size_field_or_a_missing_flag_does_not_matter() {
    let dds = fixture("format-size-24");
    assert!(tiled(&dds) == piped("tile", "--mode 9 --format bc1 --size 32x16", &dds[128..]));
    let mut cube = fixture("cube");
    // The header's own size, and DDSD_MIPMAPCOUNT.
    (cube[4], cube[10]) = (24, cube[10] & !2);
    assert!(tiled(&cube) == tiled(&fixture("cube")));
}

#[test]
fn a_dds_file_is_known_by_its_contents() {
    let cube = fixture("cube");
    assert!(piped("tile", "--mode 9", &cube) == tiled(&cube));
    assert!(piped("tile", "--mode 9 --format bc1 --size 16x16", &cube) == tiled(&cube));
    assert!(run("tile in -o - --mode 9", &cube).0.stdout == tiled(&cube));
    let (refused, _) = run("detile - -o - --mode 1 --bpe 4 --size 8x8", &cube);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("is a DDS texture, not raw"));
}

#[test]
fn rgb10a2_is_written_with_the_dx10_header() {
    let (flags, bytes) = ("--mode 1 --format rgb10a2 --size 8x8", noise(256));
    let dds = saved("dds", flags, &bytes);
    // DXGI_FORMAT_R10G10B10A2_UNORM is 24.
    assert_eq!((&dds[84..88], &dds[128..132]), (&b"DX10"[..], &[24, 0, 0, 0][..]));
    assert_eq!(tile_dds(flags, &dds).stdout, bytes);
}
