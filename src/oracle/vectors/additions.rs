//! What the whole kit adds to the first cases: more forms of each, and what is optional.

use half::f16;

use super::vector::{Field, Parameter, Vector, VectorFile};
use crate::dequant::BLOCK;
use crate::oracle::stage::stages;
use crate::pyrowave::{Decoder, Options, Picture, PixelFormat, Reader};
use crate::{Execution, Result};

/// PyroWave's specification lets a decoder saturate beyond this, either way.
const LEGAL_RANGE: f32 = 4.0;

const PUSH_CONSTANTS: [&str; 11] = [
    "width",
    "height",
    "block_width",
    "block_height",
    "block_elements",
    "blocks_per_row",
    "x_mask",
    "y_mask",
    "slice_elements",
    "equation",
    "words_per_element",
];

/// A member of a parameter block.
#[derive(Clone, Copy)]
enum Word {
    Unsigned(usize),
    Signed(usize),
    Float(f32),
}

pub(super) fn add_to(vector: &mut Vector, execution: Execution) -> Result<()> {
    match vector.kernel {
        "pyrowave" => return add_to_stream(vector, execution),
        "dequant::band" | "idwt::level" => {
            let mut values = vector.inputs.iter().chain(&vector.outputs).flat_map(floats);
            vector.optional = !values.all(|value| value.abs() <= LEGAL_RANGE);
        }
        _ => {}
    }
    for input in &mut vector.inputs {
        input.fields = match input.name.as_str() {
            "push-constants.u32" => fields(PUSH_CONSTANTS.map(|name| (name, "u32"))),
            "addends.f32" => fields(["addend0", "addend1", "addend2"].map(|name| (name, "f32"))),
            "colour.f32" => fields(["red", "green", "blue", "alpha"].map(|name| (name, "f32"))),
            "scale.f32" => fields([("scale", "f32")]),
            _ => continue,
        };
    }
    let block = parameter_block(vector);
    vector.inputs.extend(block.map(|words| {
        let typed = words.iter().map(|&(name, word)| match word {
            Word::Unsigned(value) => ((name, "u32"), value as u32),
            Word::Signed(value) => ((name, "i32"), value as u32),
            Word::Float(value) => ((name, "f32"), value.to_bits()),
        });
        let (names, words): (Vec<_>, Vec<_>) = typed.unzip();
        VectorFile {
            fields: fields(names),
            ..VectorFile::array("parameters", &[words.len()], &words)
        }
    }));
    Ok(())
}

fn fields(members: impl IntoIterator<Item = (&'static str, &'static str)>) -> Vec<Field> {
    let members = members.into_iter().enumerate();
    members.map(|(index, (name, scalar))| Field { name, scalar, offset: 4 * index }).collect()
}

fn floats(file: &VectorFile) -> Vec<f32> {
    match file.name.rsplit('.').next() {
        Some("f32") => file.bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect(),
        Some("f16") => {
            file.bytes.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b).into()).collect()
        }
        _ => Vec::new(),
    }
}

/// The constants that the original GPU kernel takes for a case.
fn parameter_block(vector: &Vector) -> Option<Vec<(&'static str, Word)>> {
    use Word::{Float, Signed, Unsigned};
    let integer = |name| match vector.parameters.iter().find(|(known, _)| *known == name)? {
        (_, Parameter::Integer(value)) => Some(*value as usize),
        _ => None,
    };
    let (input, output) = (&vector.inputs.first()?.shape[..], &vector.outputs.first()?.shape[..]);
    Some(match (vector.kernel, input, output) {
        ("dequant::band", _, &[height, width]) => vec![
            ("width", Signed(width)),
            ("height", Signed(height)),
            ("layer", Signed(0)),
            ("first_block", Signed(0)),
            ("blocks_per_row", Signed(width.div_ceil(BLOCK))),
            ("padding", Signed(0)),
        ],
        ("idwt::level", &[_, height, width], _) => vec![
            ("band_height", Signed(height)),
            ("band_width", Signed(width)),
            ("reciprocal_height", Float(1.0 / height as f32)),
            ("reciprocal_width", Float(1.0 / width as f32)),
        ],
        ("mct::forward_rct" | "mct::forward_ict", &[_, len], _) => {
            let reserved = ["reserved0", "reserved1", "reserved2"].map(|name| (name, Unsigned(0)));
            [("length", Unsigned(len))].into_iter().chain(reserved).collect()
        }
        (kernel @ ("mct::inverse_rct" | "mct::inverse_ict"), &[_, len], _) => {
            let addends = vector.inputs.get(1)?;
            let named = addends.fields.iter().zip(floats(addends));
            let transform = Unsigned(usize::from(kernel == "mct::inverse_ict"));
            let head = [("length", Unsigned(len)), ("transform", transform)];
            head.into_iter().chain(named.map(|(field, value)| (field.name, Float(value)))).collect()
        }
        ("mct::deinterleave_rct_rgb8", &[rows, stride], &[_, height, width]) => vec![
            ("source_width", Unsigned(integer("source_width")?)),
            ("source_height", Unsigned(rows)),
            ("source_stride", Unsigned(stride)),
            ("width", Unsigned(width)),
            ("height", Unsigned(height)),
            ("components", Unsigned(3)),
            ("bytes_per_sample", Unsigned(1)),
            ("sample_offset", Unsigned(integer("sample_offset")?)),
            ("signed_samples", Unsigned(0)),
        ],
        _ => return None,
    })
}

/// Adds each frame without its container, and the deeper outputs.
fn add_to_stream(vector: &mut Vector, execution: Execution) -> Result<()> {
    const FILE_HEADER: usize = 24;
    let stream = vector.inputs[0].bytes.clone();
    let mut rest = &stream[FILE_HEADER..];
    while let Some((len, after)) = rest.split_first_chunk() {
        let frame;
        (frame, rest) = after.split_at(u32::from_le_bytes(*len) as usize);
        let name = format!("frame-{}.bin", vector.inputs.len() - 1);
        vector.inputs.push(VectorFile::plain(name, frame.into()));
    }

    let options = Options::default().with_execution(execution);
    let (mut reader, mut decoder) = (Reader::new(&stream[..], options)?, Decoder::new(options)?);
    let mut outputs = [PixelFormat::Yuv10, PixelFormat::Yuv16].map(|format| (format, Vec::new()));
    while let Some(frame) = reader.next_frame()? {
        let shape = frame.header().shape;
        for (format, pictures) in &mut outputs {
            let start = pictures.len();
            pictures.resize(start + format.packed_len(shape), 0);
            decoder
                .decode_frame(&frame, Picture::packed(*format, shape, &mut pictures[start..])?)?;
        }
        vector.optional |= !stages(&frame, execution)?.iter().all(|stage| {
            let shift = if stage.is_picture() { 0.5 } else { 0.0 };
            stage.samples().iter().all(|value| (value - shift).abs() <= LEGAL_RANGE)
        });
    }
    let files =
        outputs.map(|(format, bytes)| VectorFile::plain(format!("expected.{format}"), bytes));
    vector.outputs.extend(files);
    Ok(())
}
