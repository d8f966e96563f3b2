//! `rtppyrowavepay` and `rtppyrowavedepay`.

use gst::prelude::*;
use gst_check::Harness;

use crate::{PAN, Pipeline, bytes, data, frames_of};

/// Each packet of the panning clip, with its RTP timestamp and marker.
fn packets(mtu: usize) -> (Vec<(gst::Buffer, u32, bool)>, gst::Caps) {
    let sender = Pipeline::run(&format!(
        "filesrc location={} ! pyrowaveparse ! rtppyrowavepay mtu={mtu}",
        data(PAN)
    ));
    let describe = |packet: gst::Buffer| {
        let rtp = gst_rtp::RTPBuffer::from_buffer_readable(&packet).unwrap();
        (packet.clone(), rtp.timestamp(), rtp.is_marker())
    };
    (sender.buffers().into_iter().map(describe).collect(), sender.caps())
}

fn depayloader(caps: gst::Caps) -> Harness {
    let mut harness = Harness::new("rtppyrowavedepay");
    harness.set_src_caps(caps);
    harness
}

#[test]
fn packets_fit_the_mtu_and_the_marker_ends_each_frame() {
    let (packets, _) = packets(600);
    assert!(packets.iter().all(|(packet, ..)| packet.size() <= 600));
    assert_eq!(packets.iter().filter(|(.., marker)| *marker).count(), 12);
    assert!(packets.windows(2).all(|pair| (pair[0].1 != pair[1].1) == pair[0].2));
}

#[test]
fn frames_that_share_a_time_get_rising_timestamps() {
    let frames = frames_of(PAN);
    let mut harness = Harness::new("rtppyrowavepay");
    harness.set_src_caps(frames.caps());
    for mut frame in frames.buffers().into_iter().take(4) {
        frame.make_mut().set_pts(gst::ClockTime::ZERO);
        harness.push(frame).unwrap();
    }
    let mut times: Vec<_> = std::iter::from_fn(|| harness.try_pull())
        .map(|packet| gst_rtp::RTPBuffer::from_buffer_readable(&packet).unwrap().timestamp())
        .collect();
    times.dedup();
    assert_eq!(times.len(), 4);
    assert!(times.is_sorted_by_key(|time| time.wrapping_sub(times[0])), "{times:?}");
}

#[test]
fn a_receiver_may_join_late_and_takes_damage_and_any_order() {
    let ((packets, caps), frames) = (packets(1400), frames_of(PAN).buffers());
    let mut harness = depayloader(caps);
    for (number, frame) in packets.split_inclusive(|(.., marker)| *marker).enumerate() {
        let (last, others) = frame.split_last().unwrap();
        let garbage = [&bytes(&last.0)[..1], &[96], &bytes(&last.0)[2..12], &[0x55; 33]].concat();
        harness.push(gst::Buffer::from_slice([1, 2, 3])).unwrap();
        harness.push(gst::Buffer::from_slice(garbage)).unwrap();
        // The receiver misses the first packet of all, which has the only header of its frame.
        for (packet, ..) in others[usize::from(number == 0)..].iter().rev().chain([last]) {
            harness.element().unwrap().set_property("deadline", 10_000u32);
            harness.push(packet.clone()).unwrap();
        }
        if number > 0 {
            let (got, sent) = (bytes(&harness.pull().unwrap()), bytes(&frames[number]));
            assert!(
                got[..8] == sent[..8] && got.len() <= sent.len() && got.len() > sent.len() * 9 / 10
            );
        }
    }
}

#[test]
fn the_late_end_of_one_frame_does_not_end_the_next() {
    let (packets, caps) = packets(1400);
    let frames: Vec<_> = packets.split_inclusive(|(.., marker)| *marker).collect();
    let (early, late) = frames[0].split_at(frames[0].len() - 2);
    let (start, rest) = frames[1].split_at(frames[1].len() - 2);
    let mut harness = depayloader(caps);
    harness.element().unwrap().set_property("deadline", 10_000u32);
    for (packet, ..) in [early, start, late, rest].concat() {
        harness.push(packet).unwrap();
    }
    let payload = |(packet, ..): &(gst::Buffer, u32, bool)| bytes(packet).split_off(12);
    let sent: Vec<_> = frames[1].iter().flat_map(payload).collect();
    let mut received = std::iter::repeat_with(|| bytes(&harness.pull().unwrap()));
    // The first word of a header has the frame's counter.
    assert!(received.find(|frame| frame[..4] == sent[..4]) == Some(sent));
}

#[test]
fn a_last_frame_that_lacks_its_last_packet_appears_at_the_deadline() {
    let (packets, caps) = packets(1400);
    let mut harness = depayloader(caps);
    for (packet, ..) in packets.into_iter().take_while(|(.., marker)| !marker) {
        harness.push(packet).unwrap();
    }
    assert_eq!(bytes(&harness.pull().unwrap())[..8], bytes(&frames_of(PAN).buffers()[0])[..8]);
}

#[test]
fn a_still_desktop_shows_its_frames_although_3_percent_of_its_packets_are_lost() {
    let desktop = data("pyrowave/small/text-322x202-420.wave");
    let pipeline = Pipeline::new(&format!(
        "filesrc location={desktop} ! decodebin ! imagefreeze num-buffers=200 ! bitmirrorenc \
         ! rtppyrowavepay name=pay pacing=0 ! identity name=network ! rtppyrowavedepay deadline=10000"
    ));
    let state = std::sync::Mutex::new(1u32);
    pipeline.pad("network", "src").add_probe(gst::PadProbeType::BUFFER, move |_, _| {
        let mut random = state.lock().unwrap();
        *random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if (*random >> 16) % 100 < 3 { gst::PadProbeReturn::Drop } else { gst::PadProbeReturn::Ok }
    });
    assert_eq!(pipeline.play(), Ok(Vec::new()));
    assert!(pipeline.buffers().len() >= 190, "{} frames", pipeline.buffers().len());
}
