//! `bitmirror detile --identify`: which layout makes the smoothest picture of this data?

mod layouts;
mod roughness;
mod samples;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bitmirror::detile::Mode;
use bitmirror::{Arithmetic, Threading};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::flags::Flags;
use super::input;
use super::texture::Texture;
use crate::shared::files;
use layouts::{Choice, Layout};
use roughness::{Judge, Verdict};
use samples::Samples;

/// How many candidates are listed.
const LISTED: usize = 10;

/// The lead over the runner-up, in units of what chance would give, that makes the best candidate a safe answer.
const DECISIVE: f64 = 1.0;

/// One picture, and every choice that gives it.
struct Candidate {
    verdict: Verdict,
    /// The plainest comes first.
    choices: Vec<Choice>,
}

pub fn run(
    path: &Path,
    flags: &Flags,
    texture: &Texture,
    mode: Option<Mode>,
    json: bool,
) -> Result<ExitCode> {
    let mut layouts = layouts::all(texture, flags, mode)?;
    let execution = flags.execution.start(Arithmetic::SPEC)?;

    let sizes = || layouts.iter().map(|layout| layout.tiled_bytes);
    let (least, most) = (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    let data = input::read_up_to(&mut input::open_at(path, flags.offset)?, path, most)?;
    layouts.retain(|layout| layout.tiled_bytes <= data.len());
    let Some(used_bytes) = layouts.iter().map(|layout| layout.used_bytes).max() else {
        bail!("{} at the least", input::too_short(path, flags.offset, data.len() as u64, least));
    };

    let samples = Samples::new(&data[..used_bytes], texture);
    let candidates = rank(&layouts, &samples, execution.threading != Threading::Single);
    let doubt = doubt(&candidates, samples.is_uniform());
    let listed = &candidates[..candidates.len().min(LISTED)];
    if json {
        files::print(format_args!("{:#}", to_json(listed, flags, doubt)))?;
    } else {
        files::print(to_text(listed, flags, doubt))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Every different picture, smoothest first.
fn rank(layouts: &[Layout], samples: &Samples, parallel: bool) -> Vec<Candidate> {
    let judge = Judge::new(samples, layouts.iter().map(|layout| &layout.dispatches[0]));
    let try_keys = |layout: &Layout| {
        let keys: Vec<u32> = layout.choices.keys().copied().collect();
        let of_layers = layout.dispatches.iter().map(|dispatch| judge.verdicts(dispatch, &keys));
        let verdicts =
            of_layers.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.and(b)).collect());
        let pairs = verdicts.into_iter().flatten().zip(layout.choices.values().cloned());
        pairs.map(|(verdict, choices)| Candidate { verdict, choices }).collect::<Vec<_>>()
    };
    let mut all: Vec<Candidate> = match parallel {
        true => layouts.par_iter().flat_map_iter(try_keys).collect(),
        false => layouts.iter().flat_map(try_keys).collect(),
    };

    all.sort_by(|a, b| {
        a.verdict.digest.cmp(&b.verdict.digest).then(a.verdict.score.total_cmp(&b.verdict.score))
    });
    all.dedup_by(|next, kept| {
        let same = next.verdict.digest == kept.verdict.digest;
        if same {
            kept.choices.append(&mut next.choices);
        }
        same
    });
    all.iter_mut().for_each(|candidate| candidate.choices.sort_by_key(Choice::oddness));
    all.sort_by(|a, b| {
        let oddness = |candidate: &Candidate| candidate.choices[0].oddness();
        a.verdict.score.total_cmp(&b.verdict.score).then(oddness(a).cmp(&oddness(b)))
    });
    all
}

/// Why the picture cannot decide, if it cannot.
fn doubt(candidates: &[Candidate], uniform: bool) -> Option<&'static str> {
    match candidates {
        _ if uniform => Some("all its elements are the same"),
        [best, second, ..] if best.verdict.lead_over(&second.verdict) < DECISIVE => Some(
            "another candidate is about as smooth. It may be too flat or too noisy, have another \
             size or offset, or be multisampled or compressed with DCC or HTILE",
        ),
        _ => None,
    }
}

fn to_json(candidates: &[Candidate], flags: &Flags, doubt: Option<&str>) -> Value {
    let fields = |choice: &Choice| {
        json!({
            "mode": choice.mode.number(),
            "mode_name": choice.mode.name(),
            "config": choice.config.name(),
            "pipe_bank_xor": choice.pipe_bank_xor,
        })
    };
    let entry = |candidate: &Candidate| {
        let mut entry = fields(&candidate.choices[0]);
        entry["score"] = candidate.verdict.score.into();
        entry["same_bytes"] = candidate.choices[1..].iter().map(fields).collect();
        entry
    };
    json!({
        "version": 1,
        "flags": command_line(&candidates[0], flags),
        "decided": doubt.is_none(),
        "doubt": doubt,
        "candidates": candidates.iter().map(entry).collect::<Value>(),
    })
}

fn to_text(candidates: &[Candidate], flags: &Flags, doubt: Option<&str>) -> String {
    let mut lines = vec![command_line(&candidates[0], flags)];
    lines.extend(doubt.map(|doubt| format!("\nThe picture cannot decide: {doubt}.")));
    lines.push(format!("\n{:>9}  {:<14} {:<9} {:<5} same bytes", "score", "mode", "config", "xor"));
    for Candidate { verdict, choices } in candidates {
        let Choice { mode, config, pipe_bank_xor } = choices[0];
        let (score, mode, others) = (verdict.score, mode.to_string(), summary(&choices[1..]));
        let line = format!("{score:>9.5}  {mode:<14} {config:<9} {pipe_bank_xor:#04x}  {others}");
        lines.push(line.trim_end().into());
    }
    lines.join("\n")
}

fn command_line(candidate: &Candidate, flags: &Flags) -> String {
    let Choice { mode, config, pipe_bank_xor } = candidate.choices[0];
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
