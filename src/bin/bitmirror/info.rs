//! `bitmirror info`.

use std::fmt::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use bitmirror::pyrowave::{Colour, Container, Shape, StreamInfo, Totals};
use bitmirror::{ErrorKind, Execution, Threading};
use serde_json::{Map, Value, json};

use crate::shared::count;
use crate::shared::stream::StreamArgs;
use crate::shared::{colour, files};

/// How many faults are listed. All are counted.
const MAX_FAULTS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Survey {
    info: StreamInfo,
    /// The shape and colour of the first frame, or else those that the container announces.
    shape: Option<Shape>,
    colour: Option<Colour>,
    size_changes: u64,
    frames: u64,
    length: Option<Duration>,
    /// The bytes of the frames, without the file's header and without Matroska's other tracks.
    bytes: u64,
    totals: Totals,
    /// Damage between frames counts as one damaged frame.
    damaged_frames: u64,
    faults: Vec<bitmirror::Error>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let survey = Survey::of(&args.stream)?;
    match args.json {
        true => files::print(format_args!("{:#}", survey.to_json()))?,
        false => files::print(survey.to_text()?.trim_end())?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Survey {
    fn of(stream: &StreamArgs) -> Result<Self> {
        let mut reader = stream.open(Execution::default().with_threading(Threading::Single))?;
        let (info, start) = (reader.info(), reader.bytes_read());
        let (mut first, mut last_shape) = (None, None);
        let (mut size_changes, mut damaged_frames) = (0, 0);
        let (mut frame_bytes, mut faults) = (0, Vec::new());
        while let Some(read) = reader.salvage_frame().transpose() {
            let fault = read.map_or_else(Some, |(frame, fault)| {
                let header = frame.header();
                first.get_or_insert(header);
                let previous = last_shape.replace(header.shape);
                size_changes += u64::from(previous.is_some_and(|shape| shape != header.shape));
                frame_bytes += 8 + frame.blocks().map(|block| block.len() as u64).sum::<u64>();
                fault
            });
            match fault {
                Some(fault) if fault.kind() == ErrorKind::Io => return Err(stream.fault(fault)),
                Some(fault) => {
                    damaged_frames += 1;
                    faults.extend((faults.len() < MAX_FAULTS).then_some(fault));
                }
                None => {}
            }
        }
        Ok(Self {
            info,
            shape: first.map(|header| header.shape).or(info.shape),
            colour: first.map(|header| header.colour).or(info.colour),
            size_changes,
            frames: reader.frames_read(),
            length: reader.time_read(),
            bytes: match info.container {
                Container::Matroska => frame_bytes,
                _ => reader.bytes_read() - start,
            },
            totals: reader.totals(),
            damaged_frames,
            faults,
        })
    }

    /// The length, which is exact to the last digit where it is a whole number of frames.
    fn seconds(&self) -> Option<f64> {
        let length = self.length?.as_secs_f64();
        let whole_frames = self.info.frame_rate.map(|(frames, seconds)| {
            let rate = f64::from(frames) / f64::from(seconds);
            (length * rate).round() / rate
        });
        whole_frames.filter(|exact| (exact - length).abs() < 1e-6).or(Some(length))
    }

    fn bit_rate(&self) -> Option<f64> {
        self.seconds()
            .filter(|&seconds| seconds > 0.0)
            .map(|seconds| 8.0 * self.bytes as f64 / seconds)
    }

    fn to_json(&self) -> Value {
        let Self { info, shape, totals, .. } = self;
        let parts =
            |colour| colour::describe(colour).map(|(part, name)| (part.into(), name.into()));
        let fault = |fault: &bitmirror::Error| json!({ "frame": fault.frame(), "byte": fault.byte(), "message": fault.to_string() });
        json!({
            "container": info.container.to_string(),
            "width": shape.map(Shape::width),
            "height": shape.map(Shape::height),
            "chroma": shape.map(|shape| shape.chroma().to_string()),
            "size_changes": self.size_changes,
            "bit_depth": info.bit_depth,
            "colour": self.colour.map(|colour| Map::from_iter(parts(colour))),
            "frame_rate": info.frame_rate,
            "frames": self.frames,
            "seconds": self.seconds(),
            "bytes": self.bytes,
            "bit_rate": self.bit_rate().map(|rate| rate.round() as u64),
            "blocks": {
                "announced": totals.blocks_announced,
                "received": totals.blocks_received,
                "missing": totals.blocks_missing,
                "surplus": totals.blocks_surplus,
                "repeated": totals.blocks_repeated,
                "rejected": totals.blocks_rejected,
                "concealed": totals.blocks_concealed,
            },
            "records_late": totals.records_late,
            "records_dropped": totals.records_dropped,
            "frames_dropped": totals.frames_dropped,
            "bytes_skipped": totals.bytes_skipped,
            "partial_frames": totals.frames_partial,
            "damaged_frames": self.damaged_frames,
            "faults": self.faults.iter().map(fault).collect::<Vec<_>>(),
        })
    }

    fn to_text(&self) -> Result<String> {
        let Self { info, totals, .. } = self;
        let size = self.shape.map(|shape| match self.size_changes {
            0 => shape.to_string(),
            changes => format!("{shape} at first, then {}", count(changes, "change")),
        });
        let colour = self.colour.map(|colour| {
            colour::describe(colour).map(|(part, name)| format!("{part} {name}")).join(", ")
        });
        let rate = info.frame_rate.map(|(frames, seconds)| match seconds {
            1 => format!("{frames} frames/s"),
            _ => format!(
                "{:.3} frames/s ({frames}/{seconds})",
                f64::from(frames) / f64::from(seconds)
            ),
        });
        let duration = self.seconds().map_or(String::new(), |seconds| format!(" ({seconds:.3} s)"));
        let blocks = format!(
            "{} announced, {} received, {} repeated, {} rejected, {} late",
            totals.blocks_announced,
            totals.blocks_received,
            totals.blocks_repeated,
            totals.blocks_rejected,
            totals.records_late
        );
        let damaged = Some(self.damaged_frames).filter(|&frames| frames > 0);
        let mut damage = Vec::from_iter(damaged.map(|frames| count(frames, "damaged frame")));
        damage.extend(totals.warning());

        let mut text = String::new();
        for (label, value) in [
            ("container", Some(info.container.to_string())),
            ("size", size),
            ("depth", info.bit_depth.map(|depth| format!("{depth} bits"))),
            ("colour", colour),
            ("rate", rate),
            ("frames", Some(format!("{}{duration}", self.frames))),
            ("bytes", Some(self.bytes.to_string())),
            ("bit rate", self.bit_rate().map(|rate| format!("{:.2} Mbit/s", rate / 1e6))),
            ("blocks", Some(blocks)),
            ("damage", Some(if damage.is_empty() { "none".into() } else { damage.join("; ") })),
        ] {
            writeln!(text, "{label:<10} {}", value.as_deref().unwrap_or("unknown"))?;
        }
        for fault in &self.faults {
            writeln!(text, "{:<10} {fault}", "")?;
        }
        Ok(text)
    }
}
