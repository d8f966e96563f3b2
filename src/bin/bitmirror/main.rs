//! The `bitmirror` command. Each subcommand has a file; `shared` holds what they have in common.

mod bench;
mod compare;
mod decode;
mod detile;
mod dump;
mod encode;
mod gpu;
mod info;
mod kernel;
mod play;
mod shared;
mod vectors;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use shared::{exit, interrupt};

/// Bit-exact CPU ports of GPU media kernels, with a fast PyroWave video decoder and encoder.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 success; 1 bad data, a difference or I/O; 2 bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Decode a PyroWave stream to a video, pictures or bare pixels
    Decode(decode::Args),
    /// Encode a video, a picture or raw frames as a PyroWave stream
    Encode(encode::Args),
    /// Show a PyroWave stream in a window, through ffplay
    Play(decode::FrameArgs),
    /// Describe a PyroWave stream: size, colour, rate and damage
    Info(info::Args),
    /// Time this machine's decoding or encoding, one frame at a time
    Bench(bench::Args),
    /// Hold another decoder's output against the reference, and explain the difference
    Compare(compare::Args),
    /// Write every stage of one frame as .npy files
    Dump(dump::Args),
    /// Write a conformance kit for ports
    Vectors(vectors::Args),
    /// Turn a swizzled AMD GFX10 surface into a linear one
    Detile(detile::Args),
    /// Turn a linear surface into a swizzled AMD GFX10 one
    Tile(detile::TileArgs),
    /// Run one per-element kernel over raw little-endian f32
    Kernel(kernel::Args),
    /// Check or time the MSL kernels on a device
    Gpu(gpu::Args),
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let outcome = interrupt::watch().and_then(|()| run(command));
    interrupt::end_if_interrupted();
    outcome.unwrap_or_else(|error| exit::report(&error))
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Decode(args) => decode::run(args),
        Command::Encode(args) => encode::run(args),
        Command::Play(args) => play::run(args),
        Command::Info(args) => info::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Dump(args) => dump::run(args),
        Command::Vectors(args) => vectors::run(args),
        Command::Detile(args) => detile::detile(args),
        Command::Tile(args) => detile::tile(args),
        Command::Kernel(args) => kernel::run(args),
        Command::Gpu(args) => gpu::run(args),
    }
}
