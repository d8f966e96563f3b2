import numpy as np
import pytest

import bitmirror
from common import PAN, SAMPLE, command, decoded, joined


@pytest.mark.parametrize(
    ("format", "effort"), [("yuv8", "fast"), ("yuv10", "best"), ("nv12", "fast"), ("bgra", "fast")]
)
def test_it_gives_the_commands_frames(format, effort):
    frames = list(bitmirror.decode(PAN, format))[:3]
    flags = ["--size=320x180", f"--format={format}", f"--effort={effort}", "--frame-bytes=6000"]
    expected = command("encode", "-", *flags, "--range=full", stdin=joined(frames))
    planes = (frame.planes for frame in frames)
    stream = bitmirror.encode(planes, format, effort=effort, frame_bytes=6000)
    assert joined(bitmirror.decode(stream)) == joined(bitmirror.decode(expected))


def test_a_frame_keeps_its_colours_and_nearly_its_pixels():
    (frame,) = bitmirror.decode(SAMPLE)
    reader = bitmirror.decode(bitmirror.encode(frame, container="wave", frame_rate=(30, 1)))
    (again,) = reader
    assert (reader.info.frame_rate, again.colour.range) == ((30, 1), "limited")
    assert np.abs(again.planes[0].astype(int) - frame.planes[0]).mean() < 3


def test_the_colour_may_change_between_pictures():
    ranges = ["limited", "full", "full", "limited"]
    frames = [next(bitmirror.decode(PAN, range=each)) for each in ranges]
    assert [frame.colour.range for frame in bitmirror.decode(bitmirror.encode(frames))] == ranges
    with pytest.raises(ValueError, match="differ in colour"):
        bitmirror.encode(frames, container="wave")


def test_one_picture_may_be_planes_or_an_array_with_any_strides():
    pixels = np.random.default_rng(1).integers(0, 256, (3, 70, 90), np.uint8)
    for planes in [pixels[:, 3:66, 5:80], pixels[:, ::-1, ::2]]:
        stream = bitmirror.encode(planes)
        assert stream == bitmirror.encode([[plane.copy() for plane in planes]])
        assert next(bitmirror.decode(stream)).chroma == "4:4:4"
    rgba = np.zeros((16, 18, 4), np.uint8)
    assert bitmirror.encode(rgba, "rgba") == bitmirror.encode([rgba], "rgba")


def test_what_does_not_fit_is_named():
    luma, chroma = np.zeros((16, 16), np.uint8), np.zeros((8, 8), np.uint8)
    with pytest.raises(ValueError, match=r"planes\[2\] has shape \(4, 8\), but must have \(8, 8\)"):
        bitmirror.encode([luma, chroma, chroma[:4]])
    with pytest.raises(TypeError, match=r"planes\[0\] has dtype uint8, but must have uint16"):
        bitmirror.encode([luma, chroma, chroma], "yuv10")
    with pytest.raises(ValueError, match="3 arrays"):
        bitmirror.encode([luma, chroma])
    with pytest.raises(ValueError, match="no pictures"):
        bitmirror.encode([])


def test_a_reset_forgets_the_frames_before():
    picture = next(bitmirror.decode(PAN))
    expected = joined(bitmirror.decode(bitmirror.encode(picture, frame_bytes=6000)))
    for resets in [False, True]:
        encoder = bitmirror.Encoder()
        encoder.encode(picture, frame_bytes=6200)
        if resets:
            encoder.reset()
        frame = encoder.encode(picture, frame_bytes=6000)
        assert (joined(bitmirror.decode(frame.data)) == expected) == resets


def test_no_packet_is_longer_than_asked():
    noise = np.random.default_rng(1).integers(0, 256, (3, 64, 64), np.uint8)
    encoder = bitmirror.Encoder(frame_bytes=100_000)
    frame = encoder.encode(noise, packet_bytes=600)
    assert max(map(len, frame.packets)) <= 600
    assert frame.data == bitmirror.Encoder(frame_bytes=100_000).encode(noise).data
    with pytest.raises(ValueError, match="at least 512"):
        encoder.encode(noise, packet_bytes=20)


def test_packets_in_any_order_give_the_frames(tmp_path):
    frames = list(bitmirror.decode(PAN))
    (tmp_path / "pan.pwv1").write_bytes(bitmirror.encode(frames))
    encoder, assembler, received = bitmirror.Encoder(), bitmirror.Assembler(policy="never"), []
    for number, frame in enumerate(frames):
        for packet in reversed(encoder.encode(frame, packet_bytes=1200).packets):
            assert assembler.pop() is None
            assembler.push(packet, number)
        received.append(assembler.pop())
    assert joined(received) == decoded(tmp_path / "pan.pwv1")
    assert assembler.totals.frames_complete == 12


@pytest.mark.parametrize("conceal", [False, True])
def test_a_lost_packet_is_counted_and_concealed_on_request(conceal):
    picture = next(bitmirror.decode(PAN))
    encoder, assembler, frames = (
        bitmirror.Encoder(),
        bitmirror.Assembler(policy="always", conceal=conceal),
        [],
    )
    for number, lost in enumerate([None, 2]):
        for index, packet in enumerate(encoder.encode(picture, packet_bytes=300).packets):
            if index != lost:
                assembler.push(bytearray(packet), number)
        assembler.flush()
        with pytest.raises(ValueError, match="shape"):
            assembler.pop(out=np.zeros((3, 2, 2), np.uint8))
        with pytest.raises(ValueError, match="read-only"):
            assembler.pop(out=[np.broadcast_to(plane, plane.shape) for plane in picture.planes])
        frames.append(assembler.pop())
    assert (assembler.totals.blocks_concealed > 0) == conceal
    assert frames[1].counts.received < frames[0].counts.received
    assert (frames[1].tobytes() == frames[0].tobytes()) == conceal
