//! `bitmirror detile`.

#[derive(clap::Args)]
pub struct Args {}

pub fn detile(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this command is not built yet")
}

pub fn tile(_: Args) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this command is not built yet")
}
