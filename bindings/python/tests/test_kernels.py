import tracemalloc

import numpy as np
import pytest

import bitmirror
from bitmirror import convert, dequant, detile, idwt, mct, present, sample
from common import command


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(1).uniform(0, 255, shape).astype(dtype)


def unaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


# Each takes an array of (3, 24, 40), and gives a view of some kind.
VIEWS = {
    "contiguous": lambda array: array,
    "cropped": lambda array: array[:, 2:20, 3:35],
    "one row": lambda array: array[:, 2:3, 3:35],
    "one column": lambda array: array[:, :, 3:4],
    "every other row": lambda array: array[:, ::2],
    "every other column": lambda array: array[:, :, ::2],
    "upside down": lambda array: array[:, ::-1],
    "transposed": lambda array: array.transpose(0, 2, 1),
    "interleaved": lambda array: array.reshape(24, 40, 3).transpose(2, 0, 1),
    "side by side": lambda array: array.reshape(24, 3, 40).transpose(1, 0, 2),
    "flat with steps": lambda array: array.reshape(3, -1)[:, ::3],
    "empty": lambda array: array[:, :0],
    "unaligned": unaligned,
}


@pytest.mark.parametrize("name", ["forward_rct", "inverse_rct", "forward_ict", "inverse_ict"])
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_colour_transforms_work_in_place_on_any_view(name, view):
    planes = view(noise(3, 24, 40))
    expected = command("kernel", name.replace("_", "-"), "-", stdin=planes.tobytes())
    getattr(mct, name)(planes)
    assert planes.tobytes() == expected


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_saturation_reads_and_writes_any_view(view):
    values, out = view(noise(3, 24, 40))[0], view(np.zeros((3, 24, 40), np.uint32))[1]
    assert convert.saturate_u32(values, out=out) is out
    np.testing.assert_array_equal(out, values.astype(np.uint32))


def test_padded_rows_are_not_copied():
    source, canvas = noise(600, 600, 4)[9:500, 7:500], np.zeros((600, 600, 4), np.float32)
    out = canvas[3:494, 5:498]
    tracemalloc.start()
    present.copy(source, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < source.nbytes / 10
    np.testing.assert_array_equal(out, source)
    assert np.count_nonzero(canvas) == np.count_nonzero(source)


def test_an_output_may_overlap_the_input():
    image = noise(9, 8, 4)
    expected = image[:-1].copy()
    present.copy(image[:-1], out=image[1:])
    np.testing.assert_array_equal(image[1:], expected)


def test_wrong_arrays_are_named():
    with pytest.raises(TypeError, match="values has dtype float64, but must have float32"):
        convert.saturate_u32(np.zeros(3))
    with pytest.raises(TypeError, match="values has dtype >f4"):
        convert.saturate_u32(np.zeros(3, ">f4"))
    with pytest.raises(TypeError, match="values must be a NumPy array, not list"):
        convert.saturate_u32([1.0])
    with pytest.raises(ValueError, match=r"shape \(2, 2, 3\), but must have \(any, any, 4\)"):
        present.copy(noise(2, 2, 3))
    with pytest.raises(bitmirror.InvalidArgumentError, match="out is read-only"):
        present.attribute(np.broadcast_to(np.float32(0), (2, 2, 4)))


def test_the_other_colour_transforms():
    orange = np.array([[[255, 128, 0]]], np.uint8)
    assert mct.deinterleave_rct_rgb8(orange, 128).ravel().tolist() == [-1, -128, 127]
    planes = np.array([[0], [0], [10]], np.float32)
    assert mct.inverse(planes, 7) == mct.Status(code=1, detail=7)
    mct.inverse_ict_pinned(planes, "nearest-even", [128] * 3)
    assert planes.ravel().tolist() == [142, 121, 128]
    pinned = noise(3, 50)
    fused = command("kernel", "forward-ict", "-", "--arith=nvidia", stdin=pinned.tobytes())
    mct.forward_ict_pinned(pinned)
    assert pinned.tobytes() == fused


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_dequantisation_and_synthesis(dtype):
    block = bytes([1, 0, 4, 0, 32, 0, 0, 0, 1, 0, 0x60, 1, 1, 0, 0, 0])
    band = dequant.band(np.array([0, dequant.ABSENT], np.uint32), block, np.ones((4, 40), dtype))
    assert (band[0, 0], np.count_nonzero(band)) == (-1.5, 1)
    bands = np.zeros((4, 4, 6), dtype)
    bands[0] = 0.25
    np.testing.assert_array_equal(idwt.level(bands, "dc"), np.full((8, 12), 0.75))
    assert idwt.level(bands, out=np.empty((3, 5), np.float32)).tolist() == [[0.25] * 5] * 3


def test_the_diagonal_texel():
    source = np.array([[[0], [1]], [[2], [3.5]]], np.float32)
    out = convert.diagonal_texel(source, 1, 8, np.full((2, 2, 4), 9, np.uint32))
    assert out.reshape(4, 4).tolist() == [[9] * 4] * 3 + [[3, 0, 0, 1]]


def test_presentation():
    codes = noise(5, 7, 4) / 255
    linear = present.pq_to_scrgb(codes, out=np.empty_like(codes))
    assert linear.tobytes() == command("kernel", "pq-to-scrgb", "-", stdin=codes.tobytes())
    assert present.pq_to_scrgb(np.full((1, 1), 2**32 - 1, np.uint32)).tolist() == [
        [[125] * 3 + [1]]
    ]
    low, high = present.pq_to_scrgb_interval(codes[0, 0, :3].tolist())[0]
    assert low <= linear[0, 0, 0] <= high
    solid = present.solid((1, 0.5, -3, 1), np.empty((1, 1, 4), np.uint8))
    assert solid.ravel().tolist() == [255, 128, 0, 255]
    assert present.attribute(np.empty((1, 2, 4), np.float16))[0, 1].tolist() == [0.75, 0.5, 0, 1]
    assert not present.depth_only(np.ones((2, 2), np.float32)).any()
    assert present.vertex(1).position == [3, -1, 0, 1]


def test_sampling():
    texture = sample.Texture(np.array([0, 10, 20, 30], np.float32), (2, 2), channels=1)
    points = np.array([[1, 0.75], [2.5, 0.5]], np.float32)
    found = sample.sample(texture, points, coordinates="pixel", filter="linear", address="repeat")
    assert found.tolist() == [[10, 0, 0, 1], [0, 0, 0, 1]]
    assert not sample.sample(None, points).any()

    layers = sample.Texture(np.arange(8, dtype=np.uint8), (2, 2), layers=2, channels=1)
    centre = np.array([((0.5, 0.5, 0), 1)], sample.POINT)
    assert sample.gather(layers, centre).tolist() == [[6, 7, 5, 4]]
    with pytest.raises(ValueError, match="16 values"):
        sample.Texture(np.zeros(3, np.float32), (2, 2))


@pytest.mark.parametrize(("mode", "depth"), [(27, None), ("4KB_S", 3), ("linear", None)])
def test_detiling_gives_the_commands_bytes(mode, depth):
    surface = detile.Surface(mode, 4, 150, 70, depth=depth)
    tiled = noise(surface.tiled_bytes, dtype=np.uint8)
    flags = [f"--mode={mode}", "--bpe=4", "--size=150x70", *([f"--depth={depth}"] if depth else [])]
    linear = surface.detile(tiled.tobytes())
    assert linear.shape == (depth or 1, 70, 150, 4)
    assert linear.tobytes() == command("detile", "-", *flags, stdin=tiled.tobytes())
    np.testing.assert_array_equal(surface.detile(surface.tile(linear)), linear)
    start = surface.address(101, 33)
    assert tiled[start : start + 4].tolist() == linear[0, 33, 101].tolist()


def test_rectangles_and_the_kernel_agree_with_the_surface():
    surface = detile.Surface("64KB_R_X", 4, 150, 70, config="navi21")
    tiled = noise(surface.tiled_bytes, dtype=np.uint8)
    whole = surface.detile(tiled, out=np.empty((70, 150), np.uint32))
    window = np.zeros((40, 60), np.uint32)[5:25, 7:37]
    np.testing.assert_array_equal(surface.detile_rectangle(tiled, 9, 4, window), whole[4:24, 9:39])
    patched = surface.tile_rectangle(window, 0, 0, np.zeros_like(tiled))
    assert surface.detile(patched)[0, :20, :30].tobytes() == window.tobytes()
    dispatch = surface.dispatch()
    assert detile.detile(tiled, dispatch.tables, dispatch.parameters).tobytes() == whole.tobytes()
    with pytest.raises(ValueError, match="tiled has 5 bytes"):
        surface.detile(b"short")
