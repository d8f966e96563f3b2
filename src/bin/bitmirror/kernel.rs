//! `bitmirror kernel`: expected values of the per-element kernels, for tests in any language.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use bitmirror::{Execution, Plane, PlaneMut, convert, mct, present};
use clap::ValueEnum;

use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::exit::usage;
use crate::shared::files::{self, Output};

const CANONICAL_NAN: u32 = 0x7fc0_0000;

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// R, G and B planes, one after another, to Y, Cb and Cr, reversibly
    ForwardRct,
    /// Y, Cb and Cr planes to R, G and B, reversibly
    InverseRct,
    /// R, G and B planes to Y, Cb and Cr, irreversibly
    ForwardIct,
    /// Y, Cb and Cr planes to R, G and B, irreversibly
    InverseIct,
    /// Interleaved BT.2020 PQ RGBA to linear scRGB RGBA
    PqToScrgb,
    /// f32 to u32, saturating at 0 and 4294967040
    SaturateU32,
}

#[derive(clap::Args)]
pub struct Args {
    /// The kernel
    #[arg(value_enum)]
    name: Name,
    /// Raw little-endian f32, or - for standard input
    input: PathBuf,
    /// Where the raw little-endian results go: NAME.raw, .bin, .f32 or .u32, or - for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// What an inverse transform adds to R, G and B: three numbers, or one for all [default: 0]
    #[arg(long, value_name = "R,G,B", value_parser = addends, allow_hyphen_values = true)]
    addends: Option<[f32; 3]>,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

fn addends(text: &str) -> Result<[f32; 3], String> {
    let number = |part: &str| part.trim().parse().map_err(|_| format!("'{part}' is not a number"));
    match text.split(',').map(number).collect::<Result<Vec<f32>, _>>()?[..] {
        [all] => Ok([all; 3]),
        [r, g, b] => Ok([r, g, b]),
        _ => Err("give one number, or three with commas between".into()),
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.addends.is_some() && !matches!(args.name, Name::InverseRct | Name::InverseIct) {
        return Err(usage("only inverse-rct and inverse-ict take --addends"));
    }
    bitmirror::files::check_extension(&args.output, &["raw", "bin", "f32", "u32"])?;
    let execution = args.execution.start(args.arithmetic.get()?)?;
    let values = read(&args)?;
    let results = compute(args.name, values, args.addends.unwrap_or_default(), execution)?;

    let mut output =
        BufWriter::with_capacity(1 << 20, Output::create(&args.output, &[&args.input])?);
    results.iter().try_for_each(|word| output.write_all(&word.to_le_bytes()))?;
    output.into_inner().map_err(IntoInnerError::into_error)?.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn read(args: &Args) -> Result<Vec<f32>> {
    let (unit, contents) = match args.name {
        Name::SaturateU32 => (4, "whole f32 values"),
        Name::PqToScrgb => (16, "whole RGBA pixels of f32"),
        _ => (12, "three equal planes of f32"),
    };
    let bytes = files::read(&args.input)?;
    ensure!(
        bytes.len().is_multiple_of(unit),
        "{} has a length of {} bytes, which is not {contents}: it must be a multiple of {unit}",
        files::input_name(&args.input),
        bytes.len(),
    );
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}

/// The results, as the words to write.
fn compute(
    name: Name,
    mut values: Vec<f32>,
    addends: [f32; 3],
    execution: Execution,
) -> Result<Vec<u32>> {
    match name {
        Name::ForwardRct => mct::forward_rct(thirds(&mut values), execution)?,
        Name::InverseRct => mct::inverse_rct(thirds(&mut values), addends, execution)?,
        Name::ForwardIct => mct::forward_ict(thirds(&mut values), execution)?,
        Name::InverseIct => mct::inverse_ict(thirds(&mut values), addends, execution)?,
        Name::PqToScrgb => {
            let pixels = values.as_chunks::<4>().0;
            let mut linear = vec![[0.0; 4]; pixels.len()];
            let target = PlaneMut::packed(&mut linear, pixels.len(), 1)?;
            present::pq_to_scrgb(Plane::packed(pixels, pixels.len(), 1)?, target, execution)?;
            values = linear.into_flattened();
        }
        Name::SaturateU32 => {
            let mut integers = vec![0; values.len()];
            convert::saturate_u32(&values, &mut integers, execution)?;
            return Ok(integers);
        }
    }
    Ok(values.into_iter().map(|x| if x.is_nan() { CANONICAL_NAN } else { x.to_bits() }).collect())
}

fn thirds(values: &mut [f32]) -> [&mut [f32]; 3] {
    let (first, rest) = values.split_at_mut(values.len() / 3);
    let (second, third) = rest.split_at_mut(first.len());
    [first, second, third]
}
