//! The kind of output and the pixel format that the command line asks for.

use std::path::Path;

use anyhow::Result;
use bitmirror::pyrowave::{BitDepth, Colour, PixelFormat, Transfer};

use super::pattern::Pattern;
use crate::shared::exit::{self, usage};
use crate::shared::files::has_extension;
use bitmirror::files::y4m;

pub enum Kind<'a> {
    Y4m,
    Raw,
    Png(Pattern<'a>),
}

pub struct Target<'a> {
    pub path: &'a Path,
    pub kind: Kind<'a>,
    /// The one that a flag or the file's name asks for.
    format: Option<PixelFormat>,
}

impl<'a> Target<'a> {
    /// Finds the flags that contradict each other, before any file is touched.
    pub fn choose(path: &'a Path, format: Option<PixelFormat>, raw: bool) -> Result<Self> {
        let extension = path.extension().and_then(|extension| extension.to_str());
        let named = extension.and_then(|text| text.to_lowercase().parse::<PixelFormat>().ok());
        let kind = if has_extension(path, "png") {
            if raw || !matches!(format, None | Some(PixelFormat::Rgba | PixelFormat::Rgba16)) {
                return Err(usage("PNG holds rgba or rgba16; for --raw pixels, use another name"));
            }
            Kind::Png(Pattern::new(path))
        } else if raw || named.is_some() || has_extension(path, "yuv") {
            Kind::Raw
        } else if let Some(format) = format.filter(|&format| y4m::depth(format).is_none()) {
            return Err(usage(format!("y4m cannot hold {format}; add --raw to write bare pixels")));
        } else {
            Kind::Y4m
        };
        let name = path.display();
        if let Some((format, named)) = format.zip(named).filter(|(format, named)| format != named) {
            exit::warn(format_args!("{name} gets {format}, though its name says {named}"));
        } else if raw && has_extension(path, "y4m") {
            exit::warn(format_args!("{name} gets bare pixels, though its name says y4m"));
        }
        Ok(Self { path, kind, format: format.or(named) })
    }

    /// The format for a frame of `colour`, in a stream whose own format is `planes`.
    pub fn format(&self, colour: Colour, planes: PixelFormat) -> PixelFormat {
        let is_deep =
            colour.reference_bit_depth() > BitDepth::EIGHT || colour.transfer == Transfer::Pq;
        self.format.unwrap_or(match self.kind {
            Kind::Png(_) if is_deep => PixelFormat::Rgba16,
            Kind::Png(_) => PixelFormat::Rgba,
            _ => planes,
        })
    }

    pub fn is_one_picture(&self) -> bool {
        matches!(&self.kind, Kind::Png(pattern) if !pattern.is_numbered())
    }
}
