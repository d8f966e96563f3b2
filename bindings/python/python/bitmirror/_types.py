"""The types of arguments that many functions share."""

from collections.abc import Sequence
from fractions import Fraction
from os import PathLike
from typing import IO, Any, Literal, TypeAlias, TypedDict

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bytes: TypeAlias = bytes | bytearray | memoryview | Array
Planes: TypeAlias = Sequence[Array] | Array
FilePath: TypeAlias = str | PathLike[str]
Source: TypeAlias = FilePath | IO[bytes] | Bytes
Precision: TypeAlias = int | str | None


class Threads(TypedDict, total=False):
    backend: str
    threads: int | None


class Execution(Threads, total=False):
    arith: str
    precision: Precision


class ColourOptions(TypedDict, total=False):
    primaries: Literal["bt709", "bt2020"]
    transfer: Literal["sdr", "pq"]
    matrix: Literal["bt601", "bt709", "bt2020"]
    range: Literal["full", "limited"]
    siting: Literal["centre", "left"]
    bit_depth: int | None


class DecoderOptions(Threads, ColourOptions, total=False):
    precision: Precision
    downscale: int
    max_pixels: int


class ReaderOptions(DecoderOptions, total=False):
    keep_going: bool
    framing: str | None
    conceal: bool


class AssemblerOptions(DecoderOptions, total=False):
    policy: Literal["always", "over-half", "coarsest-level", "nearly-complete", "never"]
    conceal: bool
    salvage: bool
    window: int


class EncoderOptions(Threads, ColourOptions, total=False):
    frame_bytes: int | None
    effort: Literal["fast", "best"]
    chroma: Literal["4:2:0", "4:4:4"]
    block_limit: int | None
    max_pixels: int


class WriterOptions(EncoderOptions, total=False):
    container: Literal["pwv1", "wave"]
    frame_rate: tuple[int, int] | float | Fraction | None
