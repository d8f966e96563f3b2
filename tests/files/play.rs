//! `bitmirror play`, on a screen that Xvfb provides.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::patches::{self, PATCHES};
use crate::scratch::{Scratch, is_installed, succeed};

/// A program that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Unlike `kill`, this signal lets Xvfb remove its socket.
        let _ = std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill {}", self.0.id()))
            .output();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn wait_for(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed().as_secs() < 60);
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn the_window_shows_the_right_colours() {
    if !is_installed("ffplay") || !is_installed("Xvfb") {
        return;
    }
    let scratch = Scratch::new();
    patches::write_stream(&scratch, "in.pwv1", 1);
    let mut server =
        scratch.program("Xvfb", "-displayfd 1 -nolisten tcp -screen 0 128x32x24 -fbdir .");
    let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    let mut player = scratch.command("play in.pwv1");
    player.env("DISPLAY", format!(":{}", number.trim())).env("SDL_VIDEODRIVER", "x11");
    let mut player = Running(player.stderr(Stdio::null()).spawn().unwrap());

    // The screen's file ends with its pixels, as B, G, R and a spare byte.
    let shows_patches = || {
        let screen = scratch.read("Xvfb_screen0");
        let row = &screen[screen.len() - 16 * 512..];
        PATCHES.iter().enumerate().all(|(index, patch)| {
            patch.iter().rev().zip(&row[64 * index + 32..]).all(|(a, b)| a.abs_diff(*b) <= 3)
        })
    };
    wait_for(|| {
        let is_shown = shows_patches();
        assert!(is_shown || player.0.try_wait().unwrap().is_none());
        is_shown
    });
}

#[test]
fn a_piped_stream_takes_its_own_time_and_ends() {
    if !is_installed("ffplay") {
        return;
    }
    let scratch = Scratch::new();
    patches::write_stream(&scratch, "in.pwv1", 12);
    let mut player = scratch.command("play - <in.pwv1");
    player.env("SDL_VIDEODRIVER", "dummy");
    let start = Instant::now();
    succeed(player);
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[cfg(unix)]
#[test]
fn ending_the_command_closes_the_window_of_a_still() {
    if !is_installed("ffplay") || !is_installed("pgrep") {
        return;
    }
    let scratch = Scratch::new();
    patches::write_stream(&scratch, "still.pwv1", 1);
    let mut player = scratch.command("play still.pwv1");
    let player = Running(player.env("SDL_VIDEODRIVER", "dummy").spawn().unwrap());
    let output_of = |program, arguments: String| {
        String::from_utf8(scratch.program(program, &arguments).output().unwrap().stdout).unwrap()
    };
    let mut window = String::new();
    wait_for(|| {
        window = output_of("pgrep", format!("-P {} ffplay", player.0.id()));
        !window.is_empty()
    });
    drop(player);
    // A process that has ended may stay listed as a zombie.
    wait_for(|| {
        matches!(output_of("ps", format!("-o state= -p {}", window.trim())).trim(), "" | "Z")
    });
}
