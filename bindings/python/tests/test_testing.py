import json
import os
import shutil
import subprocess

import numpy as np
import pytest

import bitmirror
from bitmirror import testing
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


def synthesised(bands, inputs):
    """The planes of a port that runs each dispatch of the transform on `bands`."""
    textures = dict(bands)
    planes = {}
    for dispatch in inputs.dispatches:
        if dispatch.kernel == "idwt":
            output = bitmirror.idwt.level([textures[name] for name in dispatch.reads])
            textures[dispatch.writes] = output
            if dispatch.dc_shift:
                planes[dispatch.writes.split("-")[0]] = output + np.float32(0.5)
    return [planes["y"][:180], planes["cb"][:90], planes["cr"][:90]]


def test_blocks_left_over_from_an_earlier_frame_are_named():
    frames = [frame.planes for frame in bitmirror.decode(PAN, "yuvf32")]
    before, now = testing.stages(PAN, 4), testing.stages(PAN, 5)
    inputs = testing.dispatch_inputs(PAN, 5)
    assert_matches(PAN, [*frames[:5], synthesised(now, inputs), *frames[6:]])
    now["y-level1-hl"][:32, 32:64] = before["y-level1-hl"][:32, 32:64]
    with pytest.raises(AssertionError, match=r"(?s)frame 5: .*(earlier|before)"):
        assert_matches(PAN, [*frames[:5], synthesised(now, inputs), *frames[6:]])


def test_the_inputs_of_a_dispatch_give_its_band():
    inputs, stages = testing.dispatch_inputs(PAN, 2), testing.stages(PAN, 2)
    assert [dispatch.writes for dispatch in inputs.dispatches] == list(stages)
    dispatch = next(each for each in inputs.dispatches if each.writes == "cb-level2-lh")
    assert list(dispatch.parameter_block) == list(dispatch.parameters.values())
    offsets = inputs.offsets[dispatch.parameters["first_block"] :][:2]
    band = bitmirror.dequant.band(offsets, inputs.payload, np.empty((24, 40), np.float32))
    assert band.any()
    assert np.array_equal(band, stages["cb-level2-lh"])


def test_the_first_wrong_stage_is_named(tmp_path):
    testing.dump(PAN, tmp_path, 3)
    testing.assert_stages_match(PAN, tmp_path, frame=3)
    stages = testing.stages(PAN, 3)
    stages["y-level2-hh"][3, 35] += 1
    with pytest.raises(AssertionError, match=r"y-level2-hh, in the 32x32 block at column 1"):
        testing.assert_stages_match(PAN, stages, frame=3)
    with pytest.raises(AssertionError, match="has the name y-level9-hh"):
        testing.assert_stages_match(PAN, {"y-level9-hh": stages["y-level2-hh"]})


def test_a_report_is_that_of_the_command(tmp_path):
    testing.dump(TEXT, tmp_path, arith="nvidia")
    picture = DATA / "lavapipe/text-322x202-420.yuv8"
    for candidate, flags in [(picture, ["--explain"]), (tmp_path, [])]:
        line = [os.environ["BITMIRROR"], "compare", TEXT, candidate, "--json", *flags]
        expected = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=False).stdout)
        assert not expected["pass"]
        assert testing.compare(TEXT, candidate, explain=bool(flags)) == expected


def test_a_port_is_judged_by_the_kit(tmp_path):
    kit, port = tmp_path / "kit", tmp_path / "port"
    assert testing.write_kit(kit) > 200
    shutil.copytree(kit / "idwt", port / "idwt")
    testing.assert_kit_passes(kit, port)
    (port / "idwt/level/shifted/output.f32").write_bytes(b"")
    with pytest.raises(AssertionError, match=r"FAIL +idwt/level/shifted"):
        testing.assert_kit_passes(kit, port)
