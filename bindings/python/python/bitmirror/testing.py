"""The oracle, for the test suite of a PyroWave decoder."""

import json
import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._errors import InvalidArgumentError
from ._records import DispatchInputs, Frame, WaveletDispatch
from ._types import Array, Bytes, Execution, FilePath, Precision, Source

__all__ = [
    "DispatchInputs",
    "WaveletDispatch",
    "assert_kit_passes",
    "assert_matches",
    "assert_stages_match",
    "compare",
    "dispatch_inputs",
    "dump",
    "stages",
    "write_kit",
]

Pixels: TypeAlias = Bytes | Frame | Iterable["Pixels"]


def assert_matches(
    stream: Source,
    pixels: Pixels,
    *,
    arith: str = "spec",
    tolerance: int = 0,
    format: str | None = None,
    precision: Precision = None,
) -> None:
    """Raises AssertionError with the oracle's explanation unless `stream` decodes to `pixels`.

    `pixels` is one flat array of all frames, the planes of the only frame, or the planes of each
    frame. `format` is yuv8 for uint8 and yuvf32 for float32, and has to be given for the others.
    `tolerance` counts codes, or steps of float16 in yuvf32. It is for rounding: errors within it
    still fail if they are structured, for example if they keep to the borders.
    """
    __tracebackhide__ = True  # pytest then reports the failure at the caller's line.
    candidate = _Candidate(pixels)
    format = format or candidate.usual_format()
    mismatch = _native.find_mismatch(
        stream, candidate.take_frame, format, tolerance, arith=arith, precision=precision
    )
    if mismatch is not None:
        raise AssertionError(mismatch)
    if candidate.frames == 0:
        raise AssertionError("the stream has no frames to compare")
    if left := sum(array.nbytes for array in candidate.arrays):
        raise AssertionError(f"pixels has {left} bytes more than the {candidate.frames} frames")


def assert_stages_match(
    stream: Source,
    stages: FilePath | Mapping[str, Array],
    *,
    frame: int = 0,
    arith: str = "spec",
    tolerance: int = 0,
    precision: Precision = None,
) -> None:
    """Raises AssertionError with the first wrong stage unless all of `stages` are right.

    `stages` is a folder of .npy files, or arrays by names such as "y-level2-hl". Stages that it
    lacks are not compared. `tolerance` counts steps of float16.
    """
    __tracebackhide__ = True
    with TemporaryDirectory() as scratch:
        folder = scratch if isinstance(stages, Mapping) else stages
        for name, array in stages.items() if isinstance(stages, Mapping) else ():
            if Path(name).name != name or name.startswith("."):
                raise InvalidArgumentError(f"{name!r} is not the name of a stage")
            np.save(Path(scratch, name), array)
        passes, words, _ = _native.compare_folder(
            stream, _name(stream), folder, frame, tolerance, arith=arith, precision=precision
        )
    if not passes:
        raise AssertionError(words)


def compare(
    stream: Source,
    candidate: FilePath,
    *,
    explain: bool = False,
    frame: int | None = None,
    arith: str = "spec",
    tolerance: int = 0,
    format: str | None = None,
    stride: int | str | None = None,
    precision: Precision = None,
) -> dict[str, Any]:
    """The report of `bitmirror compare --json`, whose flags the keywords are.

    `candidate` is a file of y4m, .npy or raw frames, or a folder of stages.
    """
    options: Execution = {"arith": arith, "precision": precision}
    name = _name(stream)
    if Path(candidate).is_dir():
        if explain or format is not None or stride is not None:
            raise InvalidArgumentError("explain, format and stride are not for a folder")
        result = _native.compare_folder(stream, name, candidate, frame or 0, tolerance, **options)
    else:
        if frame is not None and not explain:
            raise InvalidArgumentError("frame needs explain or a folder of stages")
        layout = (format, None if stride is None else str(stride))
        result = _native.compare_file(
            stream, name, candidate, layout, tolerance, (explain, frame), **options
        )
    report: dict[str, Any] = json.loads(result[2])
    return report


def stages(
    stream: Source, frame: int = 0, *, arith: str = "spec", precision: Precision = None
) -> dict[str, Array]:
    """Every texture between a frame's blocks and its picture, as float32, by name."""
    return _native.stages(stream, frame, arith=arith, precision=precision)


def dispatch_inputs(stream: Source, frame: int = 0) -> DispatchInputs:
    """The buffers and the parameters with which a GPU makes the stages of a frame."""
    return _native.dispatch_inputs(stream, frame)


def dump(
    stream: Source,
    folder: FilePath,
    frame: int = 0,
    *,
    arith: str = "spec",
    precision: Precision = None,
) -> None:
    """Writes a frame's stages and the inputs of its dispatches, as `bitmirror dump` does."""
    _native.dump(stream, folder, frame, arith=arith, precision=precision)


def write_kit(folder: FilePath) -> int:
    """Writes the conformance kit, as `bitmirror vectors` does, and returns the number of cases."""
    return _native.write_kit(folder)


def assert_kit_passes(
    kit: FilePath,
    port: FilePath,
    *,
    arith: str = "spec",
    tolerance: int = 0,
    precision: Precision = None,
) -> None:
    """Raises AssertionError with the report of `bitmirror vectors --check` unless the port passes.

    The folder `port` has its outputs under the paths that the expected ones have in `kit`.
    """
    __tracebackhide__ = True
    passes, words = _native.check_kit(kit, port, tolerance, arith=arith, precision=precision)
    if not passes:
        raise AssertionError(words)


def _name(stream: Source) -> str:
    return os.fspath(stream) if isinstance(stream, str | os.PathLike) else "the stream"


def _arrays(pixels: Pixels) -> Iterator[Array]:
    if isinstance(pixels, Frame):
        yield from pixels.planes
    elif isinstance(pixels, np.ndarray):
        yield pixels
    elif isinstance(pixels, bytes | bytearray | memoryview):
        yield np.frombuffer(pixels, np.uint8)
    elif isinstance(pixels, Iterable) and not isinstance(pixels, str):
        for part in pixels:
            yield from _arrays(part)
    else:
        raise TypeError(f"pixels must be made of NumPy arrays, not of {type(pixels).__name__}")


class _Candidate:
    """The pixels that have not been compared yet."""

    def __init__(self, pixels: Pixels) -> None:
        whole = isinstance(pixels, np.ndarray)
        self.arrays = deque(np.ravel(array) if whole else array for array in _arrays(pixels))
        self.frames = 0

    def usual_format(self) -> str:
        dtype = self.arrays[0].dtype if self.arrays else np.dtype(np.uint8)
        if dtype == np.uint16:
            raise TypeError("pixels of uint16 need a format: yuv10, yuv16 or p010")
        return "yuvf32" if dtype.kind == "f" else "yuv8"

    def take_frame(self, dtype: str, shapes: list[list[int]]) -> Array:
        planes = [self._take_plane(i, dtype, tuple(shape)) for i, shape in enumerate(shapes)]
        self.frames += 1
        return np.concatenate(planes)

    def _take_plane(self, index: int, dtype: str, shape: tuple[int, ...]) -> Array:
        place = f"plane {index} of frame {self.frames}"
        if not self.arrays:
            raise AssertionError(f"pixels ends before {place}")
        array = self.arrays.popleft()
        # Bytes as a GPU's buffer gives them can hold any format.
        if array.dtype != dtype and not (array.dtype == np.uint8 and array.ndim == 1):
            raise TypeError(f"{place} has dtype {array.dtype}, but must have {dtype}")
        rows = (shape[0], math.prod(shape[1:]))
        if array.ndim != 1 and array.shape not in (shape, rows):
            raise InvalidArgumentError(f"{place} has shape {array.shape}, but must have {shape}")
        data = np.ravel(array).view(np.uint8)
        needed = math.prod(shape) * np.dtype(dtype).itemsize
        if data.size < needed:
            raise AssertionError(f"pixels ends {data.size} bytes into {place}, which has {needed}")
        if data.size > needed:
            self.arrays.appendleft(data[needed:])
        return data[:needed]
