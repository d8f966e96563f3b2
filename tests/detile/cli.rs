//! `bitmirror detile` and `bitmirror tile`.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::common::{data, sha256, table};
use crate::noise;

/// Runs a command line in a new folder, with `input` both as the file `in` and on standard input.
pub fn run(line: &str, input: &[u8]) -> (Output, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_bitmirror"))
        .args(line.split_whitespace())
        .current_dir(&folder)
        .stdin(File::open(folder.path().join("in")).unwrap())
        .output();
    (output.unwrap(), folder)
}

pub fn piped(command: &str, flags: &str, input: &[u8]) -> Vec<u8> {
    let (output, _) = run(&format!("{command} - -o - {flags}"), input);
    assert!(output.status.success() && output.stderr.is_empty(), "{flags}: {output:?}");
    output.stdout
}

#[test]
fn levels_volumes_and_linear_surfaces_give_addrlibs_hashes_and_survive_tiling() {
    let rows = ["volumes", "linear"].map(|name| table(&data(&format!("detile/{name}.tsv"))));
    let mut levels = table(&data("detile/mips.tsv"));
    levels.retain(|row| ["26", "27", "37", "42"].contains(&row["case"].as_str()));
    let rows = rows.iter().flat_map(|rows| rows.iter().rev().step_by(rows.len() / 4));
    for row in rows.chain(&levels) {
        let names =
            ["config", "mode", "bpe", "depth", "layers", "levels", "level", "pipe_bank_xor"];
        let flag = |name: &str| Some(format!("--{} {} ", name.replace('_', "-"), row.get(name)?));
        let flags: String = names.into_iter().filter_map(flag).collect();
        let flags = format!("{flags} --size {}x{}", row["width"], row["height"]);
        let linear = piped("detile", &flags, &noise(row["tiled_bytes"].parse().unwrap()));
        assert_eq!(sha256(&linear), row["sha256"], "{flags}");
        assert!(piped("detile", &flags, &piped("tile", &flags, &linear)) == linear, "{flags}");
    }
}

/// Unix file systems store no zeros for a hole, so this file takes no room.
#[cfg(unix)]
#[test]
fn a_surface_is_read_out_of_a_dump_larger_than_memory() {
    use std::io::{Seek, SeekFrom};

    let (flags, tiled) = ("--mode SW_64KB_R_X --bpe 4 --size 64x64", noise(65536));
    let mut dump = tempfile::NamedTempFile::new().unwrap();
    dump.as_file().set_len(1 << 38).unwrap();
    dump.seek(SeekFrom::Start(0x20_0000_0001)).unwrap();
    dump.write_all(&tiled).unwrap();
    let from_dump = |extra: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
        command
            .arg("detile")
            .arg(dump.path())
            .args(format!("-o - {flags} {extra}").split_whitespace());
        command.output().unwrap()
    };
    let inside = from_dump("--offset 0x2000000001");
    assert!(inside.stdout == piped("detile", flags, &tiled) && inside.stderr.is_empty());
    let start = from_dump("");
    assert!(start.stdout == [0; 64 * 64 * 4]);
    assert!(String::from_utf8_lossy(&start.stderr).contains("of which the surface uses 65536"));
}

#[test]
fn an_offset_skips_the_start_of_a_pipe() {
    let (flags, dump) = ("--mode linear --bpe 1 --size 5x2 --pitch 512", noise(1124));
    let mut child = Command::new(env!("CARGO_BIN_EXE_bitmirror"))
        .args(format!("detile - -o - --offset 100 {flags}").split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&dump).unwrap();
    assert_eq!(
        child.wait_with_output().unwrap().stdout,
        [&dump[100..105], &dump[612..617]].concat()
    );
}

#[test]
fn a_compressed_chain_can_be_given_in_pixels() {
    let (tiled, flags) = (noise(65536), "--mode 64kb_s --bpe 8 --levels 9 --level 2");
    assert_eq!(
        piped("detile", &format!("{flags} --size 256x256 --block 4x4"), &tiled),
        piped("detile", &format!("{flags} --size 64x64"), &tiled)
    );
}

#[test]
fn a_png_shows_the_layers_one_below_the_other() {
    for bpe in [1, 4] {
        let flags = format!("--mode 27 --bpe {bpe} --size 30x20 --layers 2 --pipe-bank-xor 0x4a");
        let tiled = noise(2 << 16);
        let (_, folder) = run(&format!("detile in -o out.png {flags}"), &tiled);
        let file = Cursor::new(fs::read(folder.path().join("out.png")).unwrap());
        let mut pixels = vec![0; 30 * 40 * bpe];
        let frame = png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.height), (30, 40));
        assert_eq!(pixels, piped("detile", &flags, &tiled));
    }
}

#[test]
fn raw_writes_bare_bytes_under_any_name() {
    let (flags, bytes) = ("--mode 1 --bpe 4 --size 8x8", noise(256));
    for command in ["detile", "tile"] {
        let (_, folder) = run(&format!("{command} in -o out.png --raw {flags}"), &bytes);
        assert_eq!(fs::read(folder.path().join("out.png")).unwrap(), piped(command, flags, &bytes));
    }
}

#[test]
fn failures_name_their_cause_and_write_nothing() {
    let cases = [
        (
            "detile in -o out --mode 9 --bpe 4 --size 8x8",
            1,
            "in has 256 bytes, but the surface needs 65536",
        ),
        ("tile in -o out --mode 9 --bpe 4 --size 9x8", 1, "needs 288"),
        ("detile in -o out --mode 8 --bpe 4 --size 8x8", 2, "64KB_Z"),
        ("detile in -o out --mode 24 --bpe 16 --size 8x8", 2, "64KB_Z_X"),
        ("detile in -o out --mode 1 --bpe 4 --size 8", 2, "1920x1080"),
        ("detile in -o out --mode 1 --bpe 4 --size 8x8 --level 1", 2, "no level 1"),
        ("detile in -o out --mode 1 --bpe 4 --size 8x8 --config ps4", 2, "vangogh"),
        ("detile in -o out.png --mode 1 --bpe 2 --size 8x8", 2, "1- and 4-byte"),
        ("tile in -o out.png --mode 1 --bpe 4 --size 8x8", 2, "not PNG"),
        ("detile in -o x.jpg --mode 1 --bpe 4 --size 8x8", 2, ".png, .dds, .raw, .bin"),
        ("tile in -o x.ktx --mode 1 --bpe 4 --size 8x8", 2, "are .raw, .bin"),
        ("detile in -o in --mode 1 --bpe 4 --size 8x8", 2, "also the input"),
        ("detile in -o out --mode 1 --bpe 4 --size 8x8 --offset 6", 1, "250 bytes from offset 6"),
        ("detile in -o out --mode 1 --bpe 4 --size 8x8 --offset 0xffffffffffffffff", 1, "0 bytes"),
        ("detile in -o out --mode 1 --bpe 4 --size 8x8 --depth 2", 2, "has no volumes"),
        ("detile in -o out --mode 5 --bpe 4 --size 8x8x8", 2, "--depth"),
        ("detile in -o out --mode 1 --size 8x8", 2, "--format or --bpe"),
        ("detile in -o out --mode 1 --format bc8 --size 8x8", 2, "bc7"),
        ("detile in -o out --mode 1 --format bc1 --bpe 4 --size 8x8", 2, "bc1 has 8"),
        ("detile in -o out.dds --mode 1 --bpe 8 --size 4x4", 2, "needs --format"),
        ("detile in -o out.dds --mode 1 --format r8 --size 4x4 --levels 4", 2, "at most 3 levels"),
        ("detile in -o out.dds --mode 1 --format r8 --size 4x4 --cube", 2, "6 layers"),
        ("tile in -o out.dds --mode 1 --format r8 --size 4x4", 2, "cannot hold tiled"),
        ("detile in --identify --bpe 4 --size 64x64", 1, "needs 16384 at the least"),
        ("detile in --identify --bpe 3 --size 8x8", 2, "not 3"),
    ];
    for (line, code, message) in cases {
        let (output, folder) = run(line, &noise(256));
        assert_eq!(output.status.code(), Some(code), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{line}: {output:?}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "{line}");
    }
}
