//! Encoding pictures to frames, packets and files.

use bitmirror::pyrowave::{
    self, Chroma, Colour, Container, EncodedFrame, PixelFormat, Shape, SourcePicture, Writer,
};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};

use super::colour::{self, Overrides};
use super::decoder::{Exclusive, take_options};
use super::planes;
use crate::array::{ANY, Array, Input, Object, Rows};
use crate::error::{OrRaise, invalid};
use crate::keywords::{Dict, Keywords};
use crate::record::record;
use crate::runner::Runner;

/// Encodes pictures one by one, each to at most `frame_bytes`: by default 1.6 bits a pixel.
///
/// A picture is a Frame, or planes as a Frame of `format` has them.
#[pyclass(module = "bitmirror")]
pub struct Encoder {
    runner: Runner,
    format: PixelFormat,
    /// For RGB pictures, whose planes cannot tell it.
    chroma: Chroma,
    overrides: Overrides,
    frame_bytes: Option<usize>,
    encoder: Exclusive<pyrowave::Encoder>,
}

#[pymethods]
impl Encoder {
    #[new]
    #[pyo3(signature = (format = "yuv8", **options))]
    fn new(format: &str, options: Option<&Dict<'_>>) -> PyResult<Self> {
        Keywords::parse(options, |keywords| Self::take(format, keywords))
    }

    /// Encodes a picture, and cuts it into packets of up to `packet_bytes` if that is given.
    ///
    /// A block that is longer than a packet is quantised more coarsely for the packets. A size under
    /// 512 bytes raises ValueError if it cannot be met.
    #[pyo3(signature = (picture, *, frame_bytes = None, packet_bytes = None))]
    fn encode<'py>(
        &mut self,
        picture: &Object<'py>,
        frame_bytes: Option<usize>,
        packet_bytes: Option<usize>,
    ) -> PyResult<Object<'py>> {
        let (py, frame) = (picture.py(), self.encode_picture(picture, frame_bytes)?);
        let packet_bytes = packet_bytes.unwrap_or(frame.data().len());
        let packets = frame.try_packets(packet_bytes).or_raise()?;
        let packets = packets.map(|packet| PyBytes::new(py, packet));
        let coarse_packets = (0..=5).map(|levels| frame.coarse_packets(packet_bytes, levels));
        record!(py, "EncodedFrame",
            data: PyBytes::new(py, frame.data()),
            packets: packets.collect::<Vec<_>>(),
            coarse_packets: coarse_packets.collect::<Vec<_>>(),
            sent_blocks: PyArray1::from_slice(py, frame.sent_blocks()),
        )
    }
}

impl Encoder {
    fn take(format: &str, keywords: &Keywords<'_>) -> PyResult<Self> {
        let runner = Runner::take_with("spec", keywords)?;
        let mut encoder = pyrowave::Encoder::new(take_options(runner, keywords)?).or_raise()?;
        encoder.set_effort(keywords.named("effort")?.unwrap_or_default());
        encoder.set_block_limit(keywords.take("block_limit")?).or_raise()?;
        Ok(Self {
            runner,
            format: format.parse().or_raise()?,
            chroma: keywords.named("chroma")?.unwrap_or(Chroma::Yuv420),
            overrides: Overrides::take(keywords)?,
            frame_bytes: keywords.take("frame_bytes")?,
            encoder: Exclusive::new(encoder),
        })
    }

    fn encode_picture(
        &mut self,
        picture: &Object<'_>,
        frame_bytes: Option<usize>,
    ) -> PyResult<EncodedFrame<'_>> {
        let (given, format, colour) = match picture.getattr_opt("planes")? {
            Some(planes) => {
                let format = picture.getattr("format")?.to_string().parse().or_raise()?;
                (planes, format, colour::from_record(&picture.getattr("colour")?)?)
            }
            None => (picture.clone(), self.format, Colour::default()),
        };
        let arrays = planes::split("planes", &given, planes::count(format))?;
        let shape = self.shape_of(&arrays)?;
        let arrays = planes::check(arrays, format, shape)?;
        let inputs = arrays.iter().map(|array| array.read(Rows::FirstAxis));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        let source = SourcePicture::from_planes(format, shape, inputs.iter().map(Input::plane));
        let source = source.or_raise()?.with_colour(self.overrides.apply(colour));
        let budget = frame_bytes.or(self.frame_bytes).unwrap_or(shape.default_frame_bytes());
        let encoder = self.encoder.get();
        self.runner.run(picture.py(), move |_| encoder.encode(source, budget))
    }

    fn shape_of(&self, planes: &[Array<'_>]) -> PyResult<Shape> {
        let axes = if planes.len() == 1 { &[ANY, ANY, 4][..] } else { &[ANY, ANY] };
        let first = planes[0].clone().shaped(axes)?;
        let chroma = match planes.get(1) {
            Some(second) if second.shape() == first.shape() => Chroma::Yuv444,
            Some(_) => Chroma::Yuv420,
            None => self.chroma,
        };
        Shape::new(first.shape()[1], first.shape()[0], chroma).or_raise()
    }

    fn is_one_picture(&self, given: &Object<'_>) -> PyResult<bool> {
        let has_axes = |object: &Object<'_>, axes| {
            Array::new("", object).is_ok_and(|array| array.shape().len() <= axes)
        };
        Ok(given.hasattr("planes")?
            || match planes::count(self.format) {
                1 => has_axes(given, 3),
                _ => given.get_item(0).is_ok_and(|first| has_axes(&first, 2)),
            })
    }
}

/// Encodes one picture, or an iterable of them, to the bytes of a PWV1 or .wave file.
///
/// A picture is a Frame, or planes as a Frame of `format` has them.
#[pyfunction]
#[pyo3(signature = (pictures, format = "yuv8", **options))]
pub fn encode<'py>(
    pictures: &Object<'py>,
    format: &str,
    options: Option<&Dict<'py>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let py = pictures.py();
    let (mut encoder, container, frame_rate) = Keywords::parse(options, |keywords| {
        let containers = [("pwv1", Container::Pwv1), ("wave", Container::Wave)];
        let container = keywords.chosen("container", &containers)?.unwrap_or(Container::Pwv1);
        let frame_rate = keywords.take("frame_rate")?.or(Some((60, 1)));
        Ok((Encoder::take(format, keywords)?, container, frame_rate))
    })?;
    let pictures = match encoder.is_one_picture(pictures)? {
        true => PyList::new(py, [pictures])?.try_iter()?,
        false => pictures.try_iter()?,
    };
    let mut writer = None;
    for picture in pictures {
        py.check_signals()?;
        let frame = encoder.encode_picture(&picture?, None)?;
        let pyrowave::FrameHeader { shape, colour, .. } = frame.header();
        let writer = match &mut writer {
            Some(writer) => writer,
            None => writer
                .insert(Writer::new(Vec::new(), container, shape, colour, frame_rate).or_raise()?),
        };
        writer.write_frame(frame.data()).or_raise()?;
    }
    let writer = writer.ok_or_else(|| invalid("there are no pictures to encode"))?;
    Ok(PyBytes::new(py, &writer.into_inner()))
}
