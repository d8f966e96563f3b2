import numpy as np
import pytest

import bitmirror
from bitmirror.testing import assert_matches
from common import DATA, PAN, TEXT, decoded


def test_right_pixels_pass_in_every_form():
    frames = list(bitmirror.decode(PAN))
    flat = np.frombuffer(decoded(PAN), np.uint8)
    for pixels in [flat, flat.reshape(12, 270, 320), bytes(flat), frames]:
        assert_matches(PAN, pixels)
    assert_matches(PAN.read_bytes(), [list(frame.planes) for frame in frames])
    assert_matches(TEXT, next(bitmirror.decode(TEXT, "yuvf32")).planes)
    assert_matches(TEXT, next(bitmirror.decode(TEXT, "nv12")), format="nv12")
    assert_matches(TEXT, decoded(TEXT, "--format=yuv10"), format="yuv10")


def test_a_real_fault_gets_its_explanation():
    pixels = np.fromfile(DATA / "lavapipe/text-322x202-420.yuv8", np.uint8)
    with pytest.raises(AssertionError, match=r"(?s)frame 0: .*simdgroup"):
        assert_matches(TEXT, pixels, tolerance=1)


def test_the_arithmetic_and_the_tolerance_decide():
    pixels = np.frombuffer(decoded(TEXT, "--arith=nvidia"), np.uint8)
    assert_matches(TEXT, pixels, arith="nvidia")
    assert_matches(TEXT, pixels, tolerance=1)
    with pytest.raises(AssertionError, match="NVIDIA"):
        assert_matches(TEXT, pixels)


def test_one_wrong_sample_in_a_late_frame_fails():
    frames = list(bitmirror.decode(PAN))
    frames[10].planes[2][5, 5] ^= 4
    with pytest.raises(AssertionError, match="frame 10: "):
        assert_matches(PAN, frames, tolerance=3)


def test_too_few_or_too_many_pixels_fail():
    flat = decoded(PAN)
    for pixels, message in [
        (flat[: len(flat) // 12], "ends before plane 0 of frame 1"),
        (flat[:-1], "into plane 2 of frame 11"),
        (flat + b"ab", "2 bytes more"),
    ]:
        with pytest.raises(AssertionError, match=message):
            assert_matches(PAN, pixels)
    with pytest.raises(AssertionError, match="no frames"):
        assert_matches((DATA / "edge/plain.pwv1").read_bytes()[:24], [])


def test_a_wrong_shape_or_dtype_is_named():
    y, cb, cr = next(bitmirror.decode(TEXT)).planes
    with pytest.raises(ValueError, match=r"shape \(322, 202\), but must have \(202, 322\)"):
        assert_matches(TEXT, [y.T, cb, cr])
    with pytest.raises(TypeError, match="plane 1 of frame 0 has dtype int64"):
        assert_matches(TEXT, [y, cb.astype(np.int64), cr])
    with pytest.raises(TypeError, match="need a format"):
        assert_matches(TEXT, y.astype(np.uint16))
