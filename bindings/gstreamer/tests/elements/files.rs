//! The type finder, `pyrowaveparse` and `pyrowavemux`.

use gst::prelude::*;

use crate::{PAN, Pipeline, bytes, data, decoded, scratch};

const MS: gst::ClockTime = gst::ClockTime::MSECOND;

/// The pixels of a picture without the padding that GStreamer gives its rows.
fn packed(pipeline: &Pipeline) -> Vec<u8> {
    use gst_video::prelude::*;

    let info = gst_video::VideoInfo::from_caps(&pipeline.caps()).unwrap();
    let mut pixels = Vec::new();
    for buffer in pipeline.buffers() {
        let frame = gst_video::VideoFrameRef::from_buffer_ref_readable(&buffer, &info).unwrap();
        for plane in 0..3 {
            let row = frame.comp_width(plane) as usize * frame.comp_pstride(plane) as usize;
            let rows = frame.plane_data(plane).unwrap().chunks(frame.comp_stride(plane) as usize);
            rows.take(frame.comp_height(plane) as usize)
                .for_each(|padded| pixels.extend(&padded[..row]));
        }
    }
    pixels
}

#[test]
fn decodebin_gives_the_commands_bytes_from_a_file_and_from_a_pipe() {
    let names =
        ["hdr.mkv", "cluster-index.mkv", "pyrw-tag.mkv"].map(|name| format!("matroska/{name}"));
    for name in names.iter().map(String::as_str).chain([PAN, "pyrowave/edge/plain.pwv1"]) {
        let (file, expected) = (data(name), decoded(&data(name), ""));
        // A queue can only push, as a pipe does.
        for way in ["decodebin", "queue ! decodebin", "decodebin3"] {
            // The type is found in the first buffer, and mkvmerge puts its tracks after 4 kB.
            let source = format!("filesrc blocksize=8192 location={file}");
            let pipeline = Pipeline::run(&format!("{source} ! {way}"));
            assert!(packed(&pipeline) == expected, "{name} through {way}");
        }
    }
}

#[test]
fn the_colour_survives_matroskademux() {
    let file = data("matroska/hdr.mkv");
    for way in ["pyrowaveparse", "matroskademux ! queue ! pyrowaveparse"] {
        let pipeline = Pipeline::run(&format!("filesrc location={file} ! {way} ! bitmirrordec"));
        assert_eq!(
            [pipeline.field("format"), pipeline.field("colorimetry")],
            ["I420_10LE", "bt2100-pq"]
        );
        assert!(packed(&pipeline) == decoded(&file, ""), "{way}");
    }
}

#[test]
fn a_seek_lands_on_the_frame_that_is_shown_then() {
    let seeks = [
        (PAN, 200, [(120, 7), (0, 0), (199, 11), (50, 3)]),
        ("matroska/gap.mkv", 5000, [(4990, 19), (2500, 9), (0, 0), (40, 1)]),
    ];
    for (name, length, seeks) in seeks {
        let pipeline = Pipeline::new(&format!("filesrc location={} ! decodebin", data(name)));
        pipeline.preroll();
        let duration = pipeline.pipeline.query_duration::<gst::ClockTime>().unwrap();
        assert_eq!((duration + MS / 2).mseconds(), length, "{name}");
        for (time, frame) in seeks {
            pipeline
                .pipeline
                .seek_simple(gst::SeekFlags::FLUSH | gst::SeekFlags::ACCURATE, time * MS)
                .unwrap();
            pipeline.preroll();
            let shown = bytes(pipeline.buffers().last().unwrap());
            let expected = decoded(&data(name), &format!("--skip {frame} --frames 1"));
            assert!(shown == expected, "{name} at {time} ms");
        }
    }
}

#[test]
fn damage_is_a_warning_and_the_rest_plays() {
    let file = data("matroska/damaged-cluster.mkv");
    let pipeline = Pipeline::new(&format!("filesrc location={file} ! decodebin"));
    assert!(pipeline.play().unwrap()[0].contains("byte"));
    assert!(packed(&pipeline) == decoded(&file, "--keep-going"));
}

#[test]
fn another_format_is_refused_by_name() {
    let file = data("pyrowave/edge/riff-audio.wave");
    let error =
        Pipeline::new(&format!("filesrc location={file} ! pyrowaveparse")).play().unwrap_err();
    assert!(error.contains("not a PyroWave stream"), "{error}");
}

#[test]
fn a_recording_keeps_pictures_colour_and_time() {
    let record = |name: &str, middle: &str| {
        let parse = format!("filesrc location={} ! pyrowaveparse", data(name));
        let file = scratch("recording.pwv1");
        std::fs::write(&file, Pipeline::run(&format!("{parse} ! {middle} pyrowavemux")).bytes())
            .unwrap();
        (Pipeline::run(&format!("filesrc location={file} ! pyrowaveparse")), decoded(&file, ""))
    };
    let (hdr, pixels) = record("matroska/hdr.mkv", "");
    assert_eq!(hdr.caps(), crate::frames_of("matroska/hdr.mkv").caps());
    assert!(pixels == decoded(&data("matroska/hdr.mkv"), ""));

    // RTP does not carry the rate, so the muxer measures it.
    let (pan, pixels) = record(PAN, "rtppyrowavepay mtu=9000 ! rtppyrowavedepay deadline=10000 !");
    assert_eq!(pan.caps().structure(0).unwrap().get("framerate"), Ok(gst::Fraction::new(60, 1)));
    assert!(pixels == decoded(&data(PAN), ""));

    let last = record("matroska/gap.mkv", "").0.buffers().pop().unwrap();
    assert_eq!((last.pts().unwrap() + last.duration().unwrap() + MS / 2).mseconds(), 5000);
}
