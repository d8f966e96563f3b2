//! An existing file is replaced only by a finished one, and a name never lies.

use std::io::Write;
use std::process::Stdio;

use crate::scratch::{Scratch, assert_fails, greys};

const TAGS: &str = "F10:1 XCICP=1,1,1";

/// A folder with the three frames of `in.pwv1`, and the same cut inside the last as `cut.pwv1`.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.y4m", greys(TAGS, &[50, 100, 150]));
    scratch.run("encode in.y4m -o in.pwv1");
    let stream = scratch.read("in.pwv1");
    scratch.write("cut.pwv1", &stream[..stream.len() - 1]);
    scratch
}

#[test]
fn a_failure_leaves_the_old_file_and_names_the_frames_so_far() {
    let scratch = scratch();
    scratch.write("cut.y4m", &scratch.read("in.y4m")[..1000]);
    scratch.write("keep.pwv1", "precious");
    scratch.fails(
        "encode cut.y4m -o keep.pwv1",
        1,
        "keep.pwv1 is as it was, and what was written so far is in keep.partial.pwv1",
    );
    assert_eq!(scratch.info("keep.partial.pwv1")["frames"], 2);
    scratch.fails("encode cut.y4m -o keep.pwv1", 1, "keep.partial-2.pwv1");
    assert_eq!(scratch.read("keep.pwv1"), b"precious");

    scratch.write("keep.yuv", "precious");
    scratch.fails("decode cut.pwv1 -o keep.yuv", 1, "keep.partial.yuv");
    assert_eq!((scratch.read("keep.yuv").len(), scratch.read("keep.partial.yuv").len()), (8, 768));
    scratch.fails("decode cut.pwv1 -o new.yuv", 1, "frame 2");
    assert_eq!(scratch.read("new.yuv").len(), 768);
}

#[test]
fn a_series_of_pictures_is_replaced_as_a_whole() {
    let scratch = scratch();
    ["0.png", "1.png"].iter().for_each(|name| scratch.write(name, "precious"));
    let names = scratch.names();
    scratch.fails("decode cut.pwv1 -o %d.png", 1, "0.png and 1 more are as they were");
    assert!(scratch.read("0.png") == b"precious" && scratch.read("1.png") == b"precious");
    scratch.run("decode in.pwv1 -o %d.png");
    assert_eq!(scratch.read("1.png"), scratch.read("1.partial.png"));
    assert_eq!(scratch.names().len(), names.len() + 3);
}

#[test]
fn a_stream_can_be_piped_back_into_its_own_file() {
    let scratch = scratch();
    let mut decode = scratch.command("decode in.pwv1 -o -").stdout(Stdio::piped()).spawn().unwrap();
    let mut encode = scratch.command("encode - -o in.pwv1 --frame-rate 7");
    assert!(encode.stdin(decode.stdout.take().unwrap()).status().unwrap().success());
    assert!(decode.wait().unwrap().success());
    let info = scratch.info("in.pwv1");
    assert!(info["frames"] == 3 && info["frame_rate"][0] == 7, "{info}");
    assert_eq!(scratch.names(), ["cut.pwv1", "in.pwv1", "in.y4m"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_replacement() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = scratch();
    scratch.write("real.yuv", "old");
    std::fs::set_permissions(scratch.path("real.yuv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.yuv", scratch.path("link.yuv")).unwrap();
    scratch.run("decode in.pwv1 -o link.yuv");
    let real = scratch.path("real.yuv").metadata().unwrap();
    assert_eq!((real.len(), real.permissions().mode() & 0o777), (3 * 384, 0o640));
    assert!(scratch.path("link.yuv").is_symlink());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_old_file_even_if_the_input_ends_with_it() {
    use std::os::unix::process::ExitStatusExt;
    let scratch = scratch();
    scratch.write("keep.pwv1", "precious");
    let mut command = scratch.command("encode - -o keep.pwv1");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(&greys(TAGS, &[50])).unwrap();
    while !scratch.path("keep.partial.pwv1").metadata().is_ok_and(|file| file.len() > 28) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let mut interrupt = scratch.program("sh", "-c");
    assert!(interrupt.arg(format!("kill -INT {}", child.id())).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("keep.partial.pwv1"), "{output:?}");
    assert_eq!(scratch.read("keep.pwv1"), b"precious");
    assert_eq!(scratch.info("keep.partial.pwv1")["frames"], 1);
}

#[test]
fn a_new_file_grows_in_place() {
    let scratch = scratch();
    let mut child = scratch.command("encode - -o live.pwv1").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(&greys(TAGS, &[50])).unwrap();
    while !scratch.path("live.pwv1").metadata().is_ok_and(|file| file.len() > 28) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_extension_that_cannot_be_written_is_refused_with_those_that_can() {
    let scratch = scratch();
    let (names, stream) = (scratch.names(), scratch.read("cut.pwv1"));
    scratch.fails("decode in.pwv1 -o cut.pwv1", 2, ".mp4, .mkv");
    scratch.fails("decode in.pwv1 -o a.nv12 --format rgba", 2, "holds nv12, not rgba; --raw");
    scratch.fails("decode in.pwv1 -o a.gif --format yuv10", 2, "--raw");
    scratch.fails("encode in.y4m -o a.gif", 2, ".pwv1, .wave");
    scratch.fails("kernel saturate-u32 in.y4m -o a.png", 2, ".raw, .bin");
    assert_eq!((scratch.names(), scratch.read("cut.pwv1")), (names, stream));

    let bare = scratch.output("decode in.pwv1 -o - --raw");
    for (name, flag) in [("a.raw", ""), ("a.BIN", ""), ("a.dat", "--raw"), ("a.png", "--raw")] {
        scratch.run(&format!("decode in.pwv1 -o {name} {flag}"));
        assert_eq!(scratch.read(name), bare, "{name}");
    }
}

#[test]
fn without_ffmpeg_the_error_says_so_and_nothing_is_touched() {
    let scratch = scratch();
    scratch.write("keep.mp4", "precious");
    scratch.write("in.nut", "nut/multimedia container");
    let names = scratch.names();
    for line in [
        "decode in.pwv1 -o keep.mp4",
        "decode in.pwv1 -o new.jpg",
        "decode in.nut -o new.y4m",
        "encode keep.mp4 -o new.pwv1",
        "play in.pwv1",
    ] {
        let mut command = scratch.command(line);
        command.env("PATH", scratch.path(""));
        assert_fails(command, 1, "this needs FFmpeg");
    }
    assert_eq!((scratch.names(), scratch.read("keep.mp4")), (names, b"precious".into()));
}
