"""The oracle, for the test suite of a PyroWave decoder."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from . import _native
from ._errors import InvalidArgumentError
from ._records import Frame
from ._types import Array, Bytes, Precision, Source

__all__ = ["assert_matches"]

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
    `tolerance` counts codes, or steps of float16 in yuvf32.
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
