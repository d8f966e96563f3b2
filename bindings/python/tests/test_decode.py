import hashlib
import io
import multiprocessing
import pickle
import sys
import threading

import numpy as np
import pytest

import bitmirror
from common import CHECKOUT, DATA, PAN, SAMPLE, TEXT, decoded, joined, table

LAYOUTS = {
    "yuv8": ("uint8", [(1080, 1920), (540, 960), (540, 960)]),
    "yuv10": ("uint16", [(1080, 1920), (540, 960), (540, 960)]),
    "yuv16": ("uint16", [(1080, 1920), (540, 960), (540, 960)]),
    "yuvf32": ("float32", [(1080, 1920), (540, 960), (540, 960)]),
    "nv12": ("uint8", [(1080, 1920), (540, 960, 2)]),
    "p010": ("uint16", [(1080, 1920), (540, 960, 2)]),
    "rgba": ("uint8", [(1080, 1920, 4)]),
    "bgra": ("uint8", [(1080, 1920, 4)]),
    "rgba16": ("uint16", [(1080, 1920, 4)]),
}


def test_it_is_the_installed_abi3_wheel():
    assert str(CHECKOUT) not in bitmirror.__file__
    assert "abi3" in sys.modules["bitmirror._native"].__file__


@pytest.mark.parametrize("format", LAYOUTS)
def test_the_sample_gives_the_commands_bytes(format):
    (frame,) = bitmirror.decode(SAMPLE, format)
    dtype, shapes = LAYOUTS[format]
    assert [(plane.dtype, plane.shape) for plane in frame.planes] == [(dtype, s) for s in shapes]
    assert frame.tobytes() == decoded(SAMPLE, "--format", format)


@pytest.mark.parametrize(
    "options",
    [
        {"arith": "fixed"},
        {"arith": "nvidia", "precision": 2},
        {"downscale": 4},
        {"format": "rgba", "range": "limited", "matrix": "bt2020", "siting": "left"},
        {"format": "scrgb", "primaries": "bt2020", "transfer": "pq"},
        {"backend": "reference", "threads": 3},
    ],
)
def test_options_are_the_commands_flags(options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert joined(bitmirror.decode(TEXT, **options)) == decoded(TEXT, *flags)


@pytest.mark.parametrize("row", table(DATA / "expected.tsv"), ids=lambda row: row["file"])
def test_every_stream_gives_its_expected_hash(row):
    frames, failed = [], False
    try:
        frames.extend(bitmirror.decode(DATA / row["file"], "yuv8"))
    except bitmirror.Error:
        failed = True
    digest = hashlib.sha256(joined(frames)).hexdigest() if frames else "-"
    assert (failed, digest) == (row["outcome"] == "error", row["yuv8"])


def test_a_stream_may_come_in_any_form():
    data, expected = PAN.read_bytes(), decoded(PAN)
    array = np.frombuffer(data, np.uint8)
    for source in [str(PAN), data, bytearray(data), memoryview(data), array, io.BytesIO(data)]:
        assert joined(list(bitmirror.decode(source))) == expected


def test_the_reader_tells_what_the_container_says():
    info = bitmirror.decode(SAMPLE).info
    assert (info.container, info.width, info.frame_rate) == ("pwv1", 1920, (60, 1))
    assert info.colour.range == "limited"


def test_a_whole_frame_is_decoded_into_padded_rows():
    canvas = np.full((1100, 2048, 4), 7, np.uint8)
    window = canvas[10:1090, 64:1984]
    frame = bitmirror.Decoder("bgra", range="limited").decode(SAMPLE.read_bytes()[28:], out=window)
    assert frame.planes[0] is window
    assert window.tobytes() == decoded(SAMPLE, "--format", "bgra")
    window[...] = 7
    assert (canvas == 7).all()


def test_errors_have_the_class_of_their_kind():
    with pytest.raises(bitmirror.MalformedError, match=r"frame \d+, byte \d+") as caught:
        list(bitmirror.decode(DATA / "edge/planes-past-block.pwv1"))
    assert pickle.loads(pickle.dumps(caught.value)).byte == caught.value.byte > 0
    with pytest.raises(bitmirror.LimitError):
        list(bitmirror.decode(SAMPLE, max_pixels=100))
    with pytest.raises(bitmirror.LimitError):
        bitmirror.Decoder(max_pixels=100).decode(SAMPLE.read_bytes()[28:])
    with pytest.raises(bitmirror.InvalidArgumentError, match="yuv8"):
        bitmirror.decode(SAMPLE, "rgb")
    with pytest.raises(bitmirror.UnsupportedError, match="simd128"):
        bitmirror.decode(SAMPLE, backend="simd128")
    with pytest.raises(FileNotFoundError, match="absent"):
        bitmirror.decode(DATA / "absent")
    with pytest.raises(TypeError, match="'thread'"):
        bitmirror.decode(SAMPLE, thread=1)
    with pytest.raises(TypeError, match="binary mode"):
        bitmirror.decode(io.StringIO("text"))


def test_keep_going_warns_and_salvages():
    file = DATA / "edge/planes-past-block.pwv1"
    with pytest.warns(RuntimeWarning, match="byte"):
        frames = list(bitmirror.decode(file, keep_going=True))
    assert sum(frame.counts.rejected for frame in frames) == 1
    assert [type(frame.fault) for frame in frames if frame.fault] == [bitmirror.MalformedError]


def test_other_threads_run_during_a_call():
    interval, ticks, done = sys.getswitchinterval(), [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks.append(None)

    decoder = bitmirror.Decoder(backend="reference", threads=1)
    frame = SAMPLE.read_bytes()[28:]
    thread = threading.Thread(target=tick)
    thread.start()
    # Python then never takes the GIL from this thread by force.
    sys.setswitchinterval(1000)
    try:
        ticks.clear()
        decoder.decode(frame)
        assert len(ticks) > 5
    finally:
        sys.setswitchinterval(interval)
        done.set()
        thread.join()


def decode_sample():
    return joined(bitmirror.decode(SAMPLE, threads=2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_decode():
    expected = decode_sample()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(decode_sample).get(timeout=60) == expected
