import hashlib
import os
import warnings
from fractions import Fraction

import numpy as np
import pytest

import bitmirror
from common import DATA, TEXT, decoded, joined, table

MATROSKA = DATA.parent / "matroska"
FAULTS = {"cut.mkv": 40000, "damaged-cluster.mkv": 9049}


@pytest.mark.parametrize("row", table(MATROSKA / "expected.tsv"), ids=lambda row: row["file"])
def test_matroska_gives_the_frames_and_times_that_ffmpeg_finds(row):
    reader, frames, faults = bitmirror.decode(MATROSKA / row["file"], "yuv8"), [], []
    for _ in range(2):
        try:
            frames.extend(reader)
        except bitmirror.MalformedError as error:
            faults.append(error.byte)
    assert faults == ([FAULTS[row["file"]]] if row["file"] in FAULTS else [])
    assert hashlib.sha256(joined(frames)).hexdigest() == row["yuv8"]
    assert "{}/{}".format(*reader.info.frame_rate) == row["rate"]
    stored = [int(time) / 1000 for time in row["milliseconds"].split(",")]
    assert [frame.timestamp for frame in frames] == pytest.approx(stored, abs=0.001)


def test_keep_going_warns_of_damage_between_frames():
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        reader = bitmirror.decode(MATROSKA / "damaged-cluster.mkv", keep_going=True)
        assert len(list(reader)) == 30
    assert "byte 9049" in str(said[0].message)
    assert f"{reader.totals.bytes_skipped} bytes skipped" in str(said[1].message)


def test_a_pipe_gives_each_frame_as_it_arrives_and_may_restart():
    recording, (source, sink) = (MATROSKA / "piped.mkv").read_bytes(), os.pipe()
    os.write(sink, recording[:4741])
    with open(source, "rb") as pipe:
        assert next(bitmirror.decode(pipe)).timestamp == 0
    os.close(sink)
    assert len(list(bitmirror.decode(recording * 2))) == 24


def test_frames_keep_their_depth_rate_and_chroma_through_encode():
    frame = next(bitmirror.decode(MATROSKA / "hdr.mkv"))
    reader = bitmirror.decode(bitmirror.encode(frame))
    again = next(reader)
    assert (frame.format, frame.colour.transfer, frame.colour.bit_depth) == ("yuv10", "pq", 10)
    assert (again.format, again.colour) == (frame.format, frame.colour)
    assert reader.info.frame_rate == (60000, 1001)
    rgba = bitmirror.decode(DATA / "small/noise-128x128-444.wave", "rgba")
    assert bitmirror.decode(bitmirror.encode(rgba)).info.chroma == "4:4:4"


@pytest.mark.parametrize(("dtype", "format"), [(np.uint8, "rgba"), (np.uint16, "rgba16")])
def test_rgb_may_have_three_channels(dtype, format):
    rgba = np.random.default_rng(1).integers(0, np.iinfo(dtype).max, (9, 12, 4), dtype)
    rgba[..., 3] = np.iinfo(dtype).max
    expected, rgb = bitmirror.encode(rgba, format, chroma="4:4:4"), rgba[..., :3]
    assert bitmirror.encode(rgb) == bitmirror.encode(rgb, format) == expected
    assert bitmirror.encode([rgb]) == bitmirror.encode(rgb[np.newaxis]) == expected


def test_a_rate_may_be_any_number():
    black = np.zeros((2, 2, 3), np.uint8)
    for given, rate in [(30, (30, 1)), (30000 / 1001, (30000, 1001)), (Fraction(25, 2), (25, 2))]:
        assert bitmirror.decode(bitmirror.encode(black, frame_rate=given)).info.frame_rate == rate
    with pytest.raises(ValueError, match="frame_rate is -1"):
        bitmirror.encode(black, frame_rate=-1)


@pytest.mark.parametrize(
    ("name", "framing"), [("planck-chunks-1200", "planck:1200"), ("artemis-pyrw", "artemis")]
)
def test_a_framing_comes_off(name, framing):
    framed, expected = (DATA / f"field/{name}.bin").read_bytes(), decoded(TEXT)
    assert joined(bitmirror.decode(framed, framing=framing)) == expected
    records = bitmirror.Deframer(framing).deframe(framed)
    assert bitmirror.Decoder().decode(records).tobytes() == expected


def test_lost_payloads_are_left_out():
    framed = (DATA / "field/moonlight-lost-payload.bin").read_bytes()
    records = bitmirror.Deframer("moonlight").deframe(framed, lost=[(11000, 12376)])
    assert bitmirror.Decoder().decode(records).counts.missing == 3
    with pytest.raises(ValueError, match="punktfunk:WINDOW_BYTES"):
        bitmirror.Deframer("punktfunk")
