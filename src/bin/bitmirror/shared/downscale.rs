//! The flag that decodes at a fraction of the size.

use bitmirror::pyrowave::Downscale;

#[derive(clap::Args)]
pub struct DownscaleArgs {
    /// Decode at 1/N of the width and height, which is faster: 1, 2, 4 or 8
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse)]
    downscale: Downscale,
}

impl DownscaleArgs {
    pub fn get(&self) -> Downscale {
        self.downscale
    }
}

fn parse(text: &str) -> anyhow::Result<Downscale> {
    Ok(Downscale::new(text.parse()?)?)
}
