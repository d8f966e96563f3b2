//! Writing the stages of a frame into a folder.

mod index;
mod sheet;

use std::fs;
use std::path::Path;

use self::index::{Index, ListedDispatch, ListedFile, ListedStage};
use super::dispatch::{DispatchInputs, dispatch_inputs};
use super::own_files::{self, NewFile, sha256_of_file};
use super::stage::{Stage, stages};
use super::stream_frame::StreamFrame;
use crate::files::npy;
use crate::{Arithmetic, Error, Execution, Result};

const CONTACT_SHEET: &str = "contact-sheet.png";

/// Writes every stage of `frame` into `folder` as a `.npy` file, with a contact sheet, the
/// [inputs of each dispatch](super::dispatch_inputs), and `stages.json` to list them all.
///
/// It replaces an earlier dump, but no other file.
///
/// # Errors
/// Another file is in the way, writing fails, or `execution` has the fixed arithmetic.
pub fn dump(frame: &StreamFrame, folder: &Path, execution: Execution) -> Result<()> {
    let stages = stages(&frame.frame(), execution)?;
    let inputs = dispatch_inputs(&frame.frame());
    write(folder, stages, Some(&inputs), Index::new(frame.number(), execution.arithmetic))
}

/// Writes a port's stages of frame number `frame` as [`dump`] writes the reference's, so that
/// [`compare_folder`](super::compare_folder) reads them. [`Stage::with_samples`] makes them.
///
/// # Errors
/// Another file is in the way, or writing fails.
pub fn write_stages(
    folder: &Path,
    stages: Vec<Stage>,
    frame: u64,
    arithmetic: Arithmetic,
) -> Result<()> {
    write(folder, stages, None, Index::new(frame, arithmetic))
}

fn write(
    folder: &Path,
    stages: Vec<Stage>,
    inputs: Option<&DispatchInputs>,
    mut index: Index,
) -> Result<()> {
    let mut files = Vec::new();
    let mut add = |path: String, bytes: Vec<u8>| {
        let listed = ListedFile::new(&path, &bytes);
        files.push(NewFile { path, bytes });
        listed
    };
    index.contact_sheet = Some(add(CONTACT_SHEET.into(), sheet::draw(&stages)?));
    for stage in stages {
        let (width, height) = (stage.width(), stage.height());
        let listed = add(stage.id().file_name(), npy::write(stage.samples(), width, height)?);
        index.stages.push(ListedStage::new(listed, width, height));
    }
    if let Some(DispatchInputs { payload, offsets, dispatches }) = inputs {
        index.payload = Some(add("inputs/payload.u8".into(), payload.clone()));
        let offsets = offsets.iter().flat_map(|offset| offset.to_le_bytes());
        index.offsets = Some(add("inputs/offsets.u32".into(), offsets.collect()));
        for dispatch in dispatches {
            let path = format!("inputs/{}.parameters.u32", dispatch.writes);
            let words = dispatch.parameters.iter().map(|(_, word)| word.to_bits());
            let block = add(path, words.flat_map(u32::to_le_bytes).collect());
            index.dispatches.push(ListedDispatch::new(dispatch, block));
        }
    }
    files.push(NewFile { path: index::FILE_NAME.into(), bytes: index.to_bytes() });

    let earlier = index::earlier_files(folder);
    own_files::write(folder, &files, &earlier, "a dump")?;

    // Stages that only the earlier dump had would pass for this frame's.
    for (name, hash) in &earlier {
        let path = folder.join(name);
        let is_left_over = files.iter().all(|file| file.path != *name);
        if is_left_over && sha256_of_file(&path).as_ref() == Some(hash) {
            fs::remove_file(&path).map_err(|error| {
                Error::from(error).context(format!("cannot remove {}", path.display()))
            })?;
        }
    }
    Ok(())
}
