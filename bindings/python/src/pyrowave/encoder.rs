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
/// A picture is a Frame, or planes as a Frame of `format` has them. Without a `format`, an array of
/// (height, width, 3 or 4) is RGB, and anything else is yuv8.
#[pyclass(module = "bitmirror")]
pub struct Encoder {
    runner: Runner,
    /// The format of pictures that are bare arrays, unless their shape is to tell it.
    format: Option<PixelFormat>,
    /// The sampling that the caller has chosen for RGB pictures, whose planes cannot tell it.
    chroma: Option<Chroma>,
    overrides: Overrides,
    frame_bytes: Option<usize>,
    encoder: Exclusive<pyrowave::Encoder>,
}

#[pymethods]
impl Encoder {
    #[new]
    #[pyo3(signature = (format = None, **options))]
    fn new(format: Option<&str>, options: Option<&Dict<'_>>) -> PyResult<Self> {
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

    /// Forgets the frames so far, so that the next picture is coded as a new encoder would code it.
    ///
    /// Without this, the still parts of a picture keep the blocks of the frame before.
    fn reset(&mut self) {
        self.encoder.get().reset();
    }
}

impl Encoder {
    fn take(format: Option<&str>, keywords: &Keywords<'_>) -> PyResult<Self> {
        let runner = Runner::take_with("spec", keywords)?;
        let mut encoder = pyrowave::Encoder::new(take_options(runner, keywords)?).or_raise()?;
        encoder.set_effort(keywords.named("effort")?.unwrap_or_default());
        encoder.set_block_limit(keywords.take("block_limit")?).or_raise()?;
        Ok(Self {
            runner,
            format: format.map(str::parse).transpose().or_raise()?,
            chroma: keywords.named("chroma")?,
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
        let (given, format, colour, chroma) = match picture.getattr_opt("planes")? {
            Some(planes) => {
                let format = picture.getattr("format")?.to_string().parse().or_raise()?;
                let chroma = picture.getattr("chroma")?.to_string().parse().or_raise()?;
                (planes, format, colour::from_record(&picture.getattr("colour")?)?, Some(chroma))
            }
            None => (picture.clone(), self.format_of(picture), Colour::default(), None),
        };
        let arrays = planes::split("planes", &given, planes::count(format))?;
        let arrays = with_alpha(arrays)?;
        let shape = shape_of(&arrays, self.chroma.or(chroma))?;
        let arrays = planes::check(arrays, format, shape)?;
        let inputs = arrays.iter().map(|array| array.read(Rows::FirstAxis));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        let source = SourcePicture::from_planes(format, shape, inputs.iter().map(Input::plane));
        let source = source.or_raise()?.with_colour(self.overrides.apply(colour));
        let budget = frame_bytes.or(self.frame_bytes).unwrap_or(shape.default_frame_bytes());
        let encoder = self.encoder.get();
        self.runner.run(picture.py(), move |_| encoder.encode(source, budget))
    }

    fn format_of(&self, picture: &Object<'_>) -> PixelFormat {
        // An array of (3, height, width) is three planes.
        let is_rgb = |array: &Array<'_>| matches!(array.shape(), [..=2 | 4.., _, 3 | 4]);
        self.format.unwrap_or_else(|| match Array::new("", picture).ok().filter(is_rgb) {
            Some(array) if array.dtype() == "uint16" => PixelFormat::Rgba16,
            Some(_) => PixelFormat::Rgba,
            None => PixelFormat::Yuv8,
        })
    }

    fn is_one_picture(&self, given: &Object<'_>) -> PyResult<bool> {
        let has_axes = |object: &Object<'_>, axes| {
            Array::new("", object).is_ok_and(|array| array.shape().len() <= axes)
        };
        Ok(given.hasattr("planes")?
            || match self.format.map_or(3, planes::count) {
                1 => has_axes(given, 3),
                _ => given.get_item(0).is_ok_and(|first| has_axes(&first, 2)),
            })
    }
}

/// Gives an RGB picture of three channels a fourth, which the encoder does not look at.
fn with_alpha(planes: Vec<Array<'_>>) -> PyResult<Vec<Array<'_>>> {
    match &planes[..] {
        [pixels] if matches!(pixels.shape(), [_, _, 3]) => {
            let numpy = pixels.object().py().import("numpy")?;
            let padded = numpy.call_method1("pad", (pixels.object(), [(0, 0), (0, 0), (0, 1)]))?;
            Ok(vec![Array::new("planes", &padded)?])
        }
        _ => Ok(planes),
    }
}

/// The shape of a picture. One of RGB has `rgb_chroma`, or else 4:2:0 if its sides allow that.
fn shape_of(planes: &[Array<'_>], rgb_chroma: Option<Chroma>) -> PyResult<Shape> {
    let axes = if planes.len() == 1 { &[ANY, ANY, 4][..] } else { &[ANY, ANY] };
    let first = planes[0].clone().shaped(axes)?;
    let (width, height) = (first.shape()[1], first.shape()[0]);
    let chroma = match (planes.get(1), rgb_chroma) {
        (Some(second), _) if second.shape() == first.shape() => Chroma::Yuv444,
        (None, Some(chroma)) => chroma,
        (None, None) if (width | height) % 2 == 1 => Chroma::Yuv444,
        _ => Chroma::Yuv420,
    };
    Shape::new(width, height, chroma).or_raise()
}

/// A rate that is given as a numerator and a denominator, or as any number.
fn frame_rate_of(given: &Object<'_>) -> PyResult<(u32, u32)> {
    if let Ok(pair) = given.extract() {
        return Ok(pair);
    }
    let fraction = given.py().import("fractions")?.call_method1("Fraction", (given,));
    let pair = fraction.and_then(|fraction| {
        fraction
            .call_method1("limit_denominator", (1001,))?
            .call_method0("as_integer_ratio")?
            .extract()
    });
    pair.ok().filter(|&(frames, _): &(u32, u32)| frames > 0).ok_or_else(|| {
        invalid(format!("frame_rate is {given}, but must be a positive number or a pair of them"))
    })
}

/// Encodes one picture, or an iterable of them, to the bytes of a PWV1 or .wave file.
///
/// A picture is a Frame, or planes as a Frame of `format` has them. Without a `format`, an array of
/// (height, width, 3 or 4) is RGB, and anything else is yuv8.
#[pyfunction]
#[pyo3(signature = (pictures, format = None, **options))]
pub fn encode<'py>(
    pictures: &Object<'py>,
    format: Option<&str>,
    options: Option<&Dict<'py>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let py = pictures.py();
    let (mut encoder, container, frame_rate) = Keywords::parse(options, |keywords| {
        let containers = [("pwv1", Container::Pwv1), ("wave", Container::Wave)];
        let container = keywords.chosen("container", &containers)?.unwrap_or(Container::Pwv1);
        let frame_rate = keywords.take::<Object<'py>>("frame_rate")?;
        let frame_rate = frame_rate.as_ref().map(frame_rate_of).transpose()?;
        Ok((Encoder::take(format, keywords)?, container, frame_rate))
    })?;
    let pictures = match encoder.is_one_picture(pictures)? {
        true => PyList::new(py, [pictures])?.try_iter()?,
        false => pictures.try_iter()?,
    };
    let mut file: Option<(Writer<Vec<u8>>, Colour)> = None;
    for picture in pictures {
        py.check_signals()?;
        let picture = picture?;
        let frame = encoder.encode_picture(&picture, None)?;
        let pyrowave::FrameHeader { shape, colour, .. } = frame.header();
        let writer = match file.take() {
            Some((writer, stated)) if stated == colour => writer,
            Some(_) if container == Container::Wave => {
                return Err(invalid(
                    "the pictures differ in colour, but a .wave file has only one",
                ));
            }
            // A file's colour overrules its frames', so another colour begins a file that is joined on.
            earlier => {
                let bytes = earlier.map(|(writer, _)| writer.into_inner()).unwrap_or_default();
                let own =
                    picture.getattr_opt("frame_rate")?.map(|rate| rate.extract()).transpose()?;
                let rate = frame_rate.or(own.flatten()).or(Some((60, 1)));
                Writer::new(bytes, container, shape, colour, rate).or_raise()?
            }
        };
        file.insert((writer, colour)).0.write_frame(frame.data()).or_raise()?;
    }
    let (writer, _) = file.ok_or_else(|| invalid("there are no pictures to encode"))?;
    Ok(PyBytes::new(py, &writer.into_inner()))
}
