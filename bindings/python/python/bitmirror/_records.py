"""The results that have several fields. They are named as in Rust, and may gain fields."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Error

POINT = np.dtype([("position", np.float32, 3), ("layer", np.uint32)])


@dataclass(frozen=True, kw_only=True)
class Colour:
    """What the samples mean. Only the RGB formats depend on it."""

    primaries: str
    transfer: str
    matrix: str
    range: str
    siting: str
    bit_depth: int | None


@dataclass(frozen=True, kw_only=True)
class BlockCounts:
    """What became of a frame's blocks."""

    announced: int
    received: int
    missing: int
    repeated: int
    rejected: int
    concealed: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Frame:
    """A decoded picture. Its planes stay valid for as long as they are kept."""

    planes: tuple[NDArray[Any], ...] = field(repr=False)
    format: str
    width: int
    height: int
    chroma: str
    colour: Colour
    counter: int
    counts: BlockCounts
    timestamp: float | None
    """For a frame from a file with a rate or times, the seconds since the first frame."""
    frame_rate: tuple[int, int] | None
    """The rate of the file that it came from, which `encode` keeps."""
    fault: Error | None
    """With `keep_going`, the first damage that a frame from a file had."""

    def tobytes(self) -> bytes:
        """The planes without padding, as `bitmirror decode --raw` writes them."""
        return b"".join(plane.tobytes() for plane in self.planes)


@dataclass(frozen=True, kw_only=True)
class StreamInfo:
    """What a file says of its stream before the first frame."""

    container: str
    width: int | None
    height: int | None
    chroma: str | None
    colour: Colour | None
    frame_rate: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What has arrived of the frame that an Assembler is gathering."""

    counter: int
    counts: BlockCounts
    acceptable: bool


@dataclass(frozen=True, kw_only=True)
class Totals:
    """The account of everything that a Reader or an Assembler has been given."""

    frames_complete: int
    frames_partial: int
    frames_dropped: int
    frames_skipped: int
    blocks_announced: int
    blocks_received: int
    blocks_missing: int
    blocks_surplus: int
    blocks_repeated: int
    blocks_rejected: int
    blocks_concealed: int
    records_late: int
    records_dropped: int
    packets_refused: int
    bytes_skipped: int


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EncodedFrame:
    """A coded picture, whole and in packets."""

    data: bytes
    packets: list[bytes]
    coarse_packets: list[int]
    """Entry n is how many leading packets hold the header and the n coarsest levels."""
    sent_blocks: NDArray[np.uint32]
    """The mask that Assembler.set_sent_blocks takes."""


@dataclass(frozen=True, kw_only=True)
class Status:
    """What the inverse colour transform reports: code 1 and the number of an unknown transform."""

    code: int
    detail: int


@dataclass(frozen=True, kw_only=True)
class Vertex:
    """What the vertex shader gives for one vertex."""

    position: list[float]
    attribute: list[float]


@dataclass(frozen=True, kw_only=True)
class Level:
    """The size in elements, and the place, of a surface's mip level."""

    width: int
    height: int
    depth: int
    linear_bytes: int
    offset: int
    blocks_per_row: int
    tail: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """The detile kernel's push constants."""

    width: int
    height: int
    block_width: int
    block_height: int
    block_elements: int
    blocks_per_row: int
    bytes_per_element: int
    x_mask: int = 0
    y_mask: int = 0
    slice_elements: int = 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Dispatch:
    """What the detile kernel needs for one level of one layer, which starts at byte `offset`."""

    offset: int
    parameters: Parameters
    tables: tuple[NDArray[np.uint32], NDArray[np.uint32]]


@dataclass(frozen=True, kw_only=True, eq=False)
class WaveletDispatch:
    """One launch of one of PyroWave's two GPU kernels."""

    kernel: str
    """`wavelet_dequant`, which reads the payload and the offsets, or `idwt`."""
    reads: list[str]
    """For `idwt`, the stages that it reads as LL, HL, LH and HH."""
    writes: str
    """The stage that it writes."""
    dc_shift: bool
    """Whether it adds 0.5, as `idwt` does at the last level of a plane."""
    threadgroups: tuple[int, int]
    """The size of its grid. That of `idwt` is transposed: the first number counts rows of tiles."""
    threads: int
    """The threads in each threadgroup."""
    parameters: dict[str, int | float]
    """The members of its parameter block, in the order in which the original kernel takes them."""
    parameter_block: NDArray[np.uint32]
    """The bits of those members."""


@dataclass(frozen=True, kw_only=True, eq=False)
class DispatchInputs:
    """Everything that the GPU is given to decode one frame."""

    payload: NDArray[np.uint8]
    """The records of the blocks and then 16 zeros."""
    offsets: NDArray[np.uint32]
    """For each block, the 32-bit word of `payload` at which it starts, or 0xffffffff if absent."""
    dispatches: list[WaveletDispatch]
    """One dispatch for each stage, in an order in which they can run."""
