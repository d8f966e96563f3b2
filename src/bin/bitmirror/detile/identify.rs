//! `bitmirror detile --identify`: which layout makes the smoothest picture of this data?

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use bitmirror::Arithmetic;
use bitmirror::detile::{Candidate, Choice, Doubt, Known, Mode};
use bitmirror::files::texture::Texture;
use serde_json::{Value, json};

use super::flags::Flags;
use super::input::Input;
use crate::shared::exit::usage;
use crate::shared::files;

/// How many candidates are listed.
const LISTED: usize = 10;

pub fn run(
    path: &Path,
    flags: &Flags,
    texture: &Texture,
    mode: Option<Mode>,
    json: bool,
) -> Result<ExitCode> {
    let mut known = Known::default();
    (known.mode, known.config, known.pipe_bank_xor) = (mode, flags.config, flags.pipe_bank_xor);
    let search = texture.search(flags.options(), flags.level, known).map_err(usage)?;
    let execution = flags.execution.start(Arithmetic::SPEC)?;

    let (least, most) = search.tiled_bytes().into_inner();
    let mut input = Input::open(path, flags.offset)?;
    let tiled = input.read_up_to(most)?;
    ensure!(tiled.len() >= least, "{} at the least", input.too_short(tiled.len() as u64, least));
    let found = search.run(&tiled, execution)?;
    let listed = &found.candidates[..found.candidates.len().min(LISTED)];
    if json {
        files::print(format_args!("{:#}", to_json(listed, flags, found.doubt)))?;
    } else {
        files::print(to_text(listed, flags, found.doubt))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(candidates: &[Candidate], flags: &Flags, doubt: Option<Doubt>) -> Value {
    let fields = |choice: &Choice| {
        json!({
            "mode": choice.mode.number(),
            "mode_name": choice.mode.name(),
            "config": choice.config.name(),
            "pipe_bank_xor": choice.pipe_bank_xor,
        })
    };
    let entry = |candidate: &Candidate| {
        let mut entry = fields(&candidate.choice);
        entry["score"] = candidate.score.into();
        entry["same_bytes"] = candidate.same_bytes.iter().map(fields).collect();
        entry
    };
    json!({
        "version": 1,
        "flags": command_line(&candidates[0], flags),
        "decided": doubt.is_none(),
        "doubt": doubt.map(|doubt| doubt.to_string()),
        "candidates": candidates.iter().map(entry).collect::<Value>(),
    })
}

fn to_text(candidates: &[Candidate], flags: &Flags, doubt: Option<Doubt>) -> String {
    let mut lines = vec![command_line(&candidates[0], flags)];
    lines.extend(doubt.map(|doubt| format!("\nThe picture cannot decide: {doubt}.")));
    lines.push(format!("\n{:>9}  {:<14} {:<9} {:<5} same bytes", "score", "mode", "config", "xor"));
    for Candidate { score, choice, same_bytes, .. } in candidates {
        let Choice { mode, config, pipe_bank_xor, .. } = *choice;
        let (mode, others) = (mode.to_string(), summary(same_bytes));
        let line = format!("{score:>9.5}  {mode:<14} {config:<9} {pipe_bank_xor:#04x}  {others}");
        lines.push(line.trim_end().into());
    }
    lines.join("\n")
}

fn command_line(candidate: &Candidate, flags: &Flags) -> String {
    let Choice { mode, config, pipe_bank_xor, .. } = candidate.choice;
    let (mode, rest) = (mode.number(), flags.repeated().join(" "));
    format!("--mode {mode} --config {config} --pipe-bank-xor {pipe_bank_xor:#x} {rest}")
}

fn summary(choices: &[Choice]) -> String {
    const SHOWN: usize = 3;
    let brief = |c: &Choice| format!("{} {} {:#x}", c.mode.number(), c.config, c.pipe_bank_xor);
    let mut parts: Vec<String> = choices.iter().take(SHOWN).map(brief).collect();
    if choices.len() > SHOWN {
        parts.push(format!("and {} more", choices.len() - SHOWN));
    }
    parts.join(", ")
}
