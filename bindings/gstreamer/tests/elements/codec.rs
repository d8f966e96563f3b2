//! `bitmirrordec` and `bitmirrorenc`.

use gst::prelude::*;
use gst_check::Harness;

use crate::{PAN, Pipeline, bytes, data, decoded, frames_of, init};

fn decoder(caps: &str) -> Harness {
    init();
    let mut harness = Harness::new("bitmirrordec");
    harness.set_src_caps_str(caps);
    harness
}

#[test]
fn downstream_chooses_the_format() {
    let file = data(PAN);
    for (properties, format, flags) in [
        ("", "NV12", "--format nv12"),
        ("threads=1", "P010_10LE", "--format p010"),
        ("threads=3", "BGRx", "--format bgra"),
        ("downscale=2", "RGBA", "--format rgba --downscale 2"),
    ] {
        let decode =
            format!("pyrowaveparse ! bitmirrordec {properties} ! video/x-raw,format={format}");
        let pipeline = Pipeline::run(&format!("filesrc location={file} ! {decode}"));
        assert!(pipeline.bytes() == decoded(&file, flags), "{format}");
    }
}

#[test]
fn hdr_as_bgrx_is_tone_mapped_and_says_srgb() {
    let file = data("matroska/hdr.mkv");
    let decode = "pyrowaveparse ! bitmirrordec ! video/x-raw,format=BGRx";
    let pipeline = Pipeline::run(&format!("filesrc location={file} ! {decode}"));
    assert_eq!(pipeline.field("colorimetry"), "sRGB");
    assert!(pipeline.bytes() == decoded(&file, "--format bgra"));
}

#[test]
fn the_caps_of_both_hosts_are_taken_with_their_colour() {
    let frame = bytes(&frames_of(PAN).buffers()[0]);
    // The header of PyroWave's own encoder, which always says full range.
    let plain = [&frame[..7], &[frame[7] & 7], &frame[8..]].concat();
    let padded = [&plain[..8], &[255, 255, 255, 255, 1, 0, 0, 0, 0, 0, 0, 0], &plain[8..]].concat();
    for (fields, frame) in
        [("chroma-format=(string)4:2:0,colorimetry=bt709", plain), ("chroma=(string)4:2:0", padded)]
    {
        let mut harness = decoder(&format!("video/x-pyrowave,width=320,height=180,{fields}"));
        let picture = harness.push_and_pull(gst::Buffer::from_slice(frame)).unwrap();
        assert!(bytes(&picture) == decoded(&data(PAN), "--frames 1"), "{fields}");
        let caps = harness.sinkpad().unwrap().current_caps().unwrap();
        assert_eq!(caps.structure(0).unwrap().get("colorimetry"), Ok("bt709"));
    }
}

#[test]
fn a_damaged_buffer_costs_one_frame_and_the_size_may_change() {
    let (pan, square) =
        (frames_of(PAN).buffers(), frames_of("pyrowave/small/noise-128x128-444.wave").buffers());
    let (mut harness, bus) = (decoder("video/x-pyrowave"), gst::Bus::new());
    harness.element().unwrap().set_bus(Some(&bus));
    let cut = bytes(&pan[1])[..101].to_vec();
    for frame in [bytes(&pan[0]), vec![0xaa; 50], cut, bytes(&square[0]), bytes(&pan[2])] {
        harness.push(gst::Buffer::from_slice(frame)).unwrap();
    }
    let sizes: Vec<_> =
        std::iter::from_fn(|| harness.try_pull()).map(|picture| picture.size()).collect();
    assert_eq!(sizes, [320 * 180 * 3 / 2, 128 * 128 * 3, 320 * 180 * 3 / 2]);
    assert_eq!(bus.iter_filtered(&[gst::MessageType::Warning]).count(), 2);
}

#[test]
fn late_frames_are_not_decoded() {
    let frames = frames_of(PAN);
    let mut harness = decoder(&frames.caps().to_string());
    harness.push(frames.buffers()[0].clone()).unwrap();
    let late = gst::event::Qos::new(gst::QOSType::Underflow, 2.0, 50_000_000, gst::ClockTime::ZERO);
    harness.push_upstream_event(late);
    frames.buffers()[1..].iter().for_each(|frame| _ = harness.push(frame.clone()).unwrap());
    assert!((2..=7).contains(&harness.buffers_received()), "{}", harness.buffers_received());
}

#[test]
fn a_colour_comes_back_from_every_kind_of_source() {
    for caps in [
        "format=BGRx,width=64",
        "format=RGBA,width=63",
        "format=RGBA64_LE,width=64",
        "format=I420,width=64,colorimetry=bt601",
        "format=NV12,width=64,colorimetry=bt709",
        "format=P010_10LE,width=64,colorimetry=bt709",
        "format=Y444_10LE,width=63,colorimetry=1:3:5:1",
    ] {
        let source = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff20c040";
        let convert =
            format!("video/x-raw,format=BGRx ! videoconvert ! video/x-raw,height=48,{caps}");
        let codec = "bitmirrorenc ! bitmirrordec ! video/x-raw,format=RGBx";
        let pixels = Pipeline::run(&format!("{source} ! {convert} ! {codec}")).bytes();
        let error = pixels
            .iter()
            .zip([0x20, 0xc0, 0x40, 255].repeat(4096))
            .map(|(a, b)| a.abs_diff(b))
            .max();
        assert!(error.unwrap() <= 3, "{caps} gives {:?}", &pixels[..4]);
    }
}

#[test]
fn hlg_is_refused_by_name() {
    let source = "videotestsrc num-buffers=1 ! video/x-raw,format=P010_10LE,colorimetry=bt2100-hlg";
    assert!(Pipeline::new(&format!("{source} ! bitmirrorenc")).play().unwrap_err().contains("HLG"));
}

#[test]
fn each_picture_comes_out_at_once_within_the_bit_rate_of_that_moment() {
    let pictures = Pipeline::run(&format!("filesrc location={} ! decodebin", data(PAN)));
    let mut harness = Harness::new("bitmirrorenc");
    harness.set_src_caps(pictures.caps());
    for (picture, kilobits) in pictures.buffers().into_iter().zip([2400u32, 960, 4800]) {
        harness.element().unwrap().set_property("bitrate", kilobits);
        harness.push(picture).unwrap();
        let (size, budget) = (harness.try_pull().unwrap().size(), kilobits as usize * 125 / 60);
        assert!((budget * 9 / 10..=budget).contains(&size), "{size} of {budget}");
    }
    assert_eq!(harness.query_latency(), Some(gst::ClockTime::ZERO));
}
