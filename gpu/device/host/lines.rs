//! From the addresses in a program's report to lines of the user's file.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::gpu::source::Source;

/// `report` with each call stack, which is a list of addresses in braces, as a file and lines.
pub(super) fn resolve(report: &str, program: &Path, source: &Source) -> String {
    let mut pieces = report.split(['{', '}']);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    while let Some((addresses, rest)) = pieces.next().zip(pieces.next()) {
        text += &match look_up(program, addresses) {
            Ok(frames) => describe(&frames, source),
            Err(error) => format!("an unknown line ({error})"),
        };
        text += rest;
    }
    text
}

/// What the system's tool says of `addresses`: a line for each function, inlined or not.
fn look_up(program: &Path, addresses: &str) -> io::Result<String> {
    let run = |command: &mut Command| {
        let output = command.output().map_err(|error| {
            io::Error::other(format!("cannot run {}: {error}", command.get_program().display()))
        })?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let addresses = addresses.split(' ');
    if cfg!(target_os = "macos") {
        let symbols = program.with_extension("dwarf");
        run(Command::new("dsymutil").arg("--flat").arg(program).arg("-o").arg(&symbols))?;
        run(Command::new("atos").args(["-i", "-fullPath", "-o"]).arg(symbols).args(addresses))
    } else {
        run(Command::new("addr2line").args(["-i", "-e"]).arg(program).args(addresses))
    }
}

/// The file and line in one line of that output. `addr2line` prints `FILE:LINE`, sometimes with a
/// discriminator after it, and `atos` prints `FUNCTION (in PROGRAM) (FILE:LINE)`.
fn file_and_line(frame: &str) -> Option<(&str, usize)> {
    let (before, after) = frame.rsplit_once(':')?;
    let line = after.split([' ', ')']).next()?.parse().ok().filter(|&line| line != 0)?;
    let from_atos = before.split_once(" (in ").and_then(|(_, rest)| rest.split_once(") ("));
    Some((from_atos.map_or(before, |(_, file)| file), line))
}

/// The innermost of `frames` that is in the user's code, and the lines of its callers.
fn describe(frames: &str, source: &Source) -> String {
    let is_users = |(file, _): &(&str, usize)| !file.contains("metal_stdlib/");
    let mut frames: Vec<_> = frames.lines().filter_map(file_and_line).filter(is_users).collect();
    // The outermost is the generated function that passes the kernel its arguments.
    frames.truncate(frames.len().saturating_sub(1).max(1));
    let Some(&(file, line)) = frames.first() else { return "an unknown line".into() };
    // The tools put the working directory in front. A `#line` may have named another file.
    let is_source = Path::new(file).file_name() == Path::new(&source.name).file_name();
    let place = format!("{}:{line}", if is_source { &source.name } else { file });
    let callers: Vec<_> = frames[1..].iter().map(|(_, line)| format!("line {line}")).collect();
    match callers.is_empty() {
        true => place,
        false => format!("{place} (called from {})", callers.join(", from ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_of_both_tools_is_read() {
        let addr2line = "/home/metal_stdlib/vectors.h:61\n/home/my (1).metal:30 (discriminator 2)\n\
            /home/my (1).metal:42\n/home/my (1).metal:7\nscheduler.cpp:?\n";
        let atos = "metal::vec<float, 2>::vec() (in 1.dwarf) (/home/metal_stdlib/vectors.h:61)\n\
            metal::shader::load(int) (in 1.dwarf) (/home/my (1).metal:30)\n\
            metal::shader::k() (in 1.dwarf) (/home/my (1).metal:42)\n\n\
            msl_entry_k(msl::Bindings const&) (in 1.dwarf) (/home/my (1).metal:7)\n\n\
            (anonymous namespace)::live() (in 1.dwarf) + 36\n";
        for frames in [addr2line, atos] {
            let place = describe(frames, &Source::new("my (1).metal", ""));
            assert_eq!(place, "my (1).metal:30 (called from line 42)");
        }
    }
}
