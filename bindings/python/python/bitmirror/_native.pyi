from collections.abc import Callable, Iterable, Sequence
from typing import Literal, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack

from ._records import EncodedFrame, Frame, Progress, StreamInfo, Totals
from ._types import (
    Array,
    AssemblerOptions,
    Bytes,
    DecoderOptions,
    EncoderOptions,
    Execution,
    Planes,
    ReaderOptions,
    Source,
    WriterOptions,
)

__all__ = [
    "Assembler",
    "Decoder",
    "Deframer",
    "Encoder",
    "Reader",
    "__version__",
    "backends",
    "decode",
    "encode",
    "find_mismatch",
]
__version__: str

def backends() -> list[str]: ...
def decode(
    path_or_bytes: Source,
    format: str | None = None,
    arith: str = "spec",
    **options: Unpack[ReaderOptions],
) -> Reader: ...
def encode(
    pictures: Frame | Planes | Iterable[Frame | Planes],
    format: str | None = None,
    **options: Unpack[WriterOptions],
) -> bytes: ...
def find_mismatch(
    stream: Source,
    candidate: Callable[[str, list[list[int]]], Array],
    format: str,
    tolerance: int,
    **options: Unpack[Execution],
) -> str | None: ...

@final
class Reader:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Frame: ...
    @property
    def info(self) -> StreamInfo: ...
    @property
    def totals(self) -> Totals: ...

@final
class Decoder:
    def __new__(
        cls, format: str = "yuv8", arith: str = "spec", **options: Unpack[DecoderOptions]
    ) -> Self: ...
    def decode(self, frame: Bytes, *, out: Planes | None = None) -> Frame: ...

@final
class Deframer:
    def __new__(cls, framing: str) -> Self: ...
    def deframe(
        self,
        frame: Bytes,
        *,
        lost: Sequence[tuple[int, int]] | None = None,
        record_starts: Sequence[int] | None = None,
    ) -> bytes: ...

@final
class Assembler:
    def __new__(
        cls, format: str = "yuv8", arith: str = "spec", **options: Unpack[AssemblerOptions]
    ) -> Self: ...
    def push(self, packet: Bytes, number: int | None = None) -> None: ...
    def pop(self, *, out: Planes | None = None) -> Frame | None: ...
    def flush(self) -> None: ...
    def reset(self) -> None: ...
    def assume_shape(
        self, width: int, height: int, chroma: Literal["4:2:0", "4:4:4"] = "4:2:0"
    ) -> None: ...
    def set_sent_blocks(self, mask: NDArray[np.uint32]) -> None: ...
    @property
    def progress(self) -> Progress | None: ...
    @property
    def totals(self) -> Totals: ...

@final
class Encoder:
    def __new__(cls, format: str | None = None, **options: Unpack[EncoderOptions]) -> Self: ...
    def encode(
        self,
        picture: Frame | Planes,
        *,
        frame_bytes: int | None = None,
        packet_bytes: int | None = None,
    ) -> EncodedFrame: ...
    def reset(self) -> None: ...
