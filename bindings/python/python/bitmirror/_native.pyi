from collections.abc import Callable, Iterable, Sequence
from typing import Literal, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack

from ._records import DispatchInputs, EncodedFrame, Frame, Progress, StreamInfo, Totals
from ._types import (
    Array,
    AssemblerOptions,
    Bytes,
    DecoderOptions,
    EncoderOptions,
    Execution,
    FilePath,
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
    "check_kit",
    "compare_file",
    "compare_folder",
    "decode",
    "dispatch_inputs",
    "dump",
    "encode",
    "find_mismatch",
    "stages",
    "write_kit",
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
def compare_file(
    stream: Source,
    name: str,
    candidate: FilePath,
    layout: tuple[str | None, str | None],
    tolerance: int,
    explain: tuple[bool, int | None],
    **options: Unpack[Execution],
) -> tuple[bool, str, str]: ...
def compare_folder(
    stream: Source,
    name: str,
    folder: FilePath,
    frame: int,
    tolerance: int,
    **options: Unpack[Execution],
) -> tuple[bool, str, str]: ...
def stages(
    stream: Source, frame: int, **options: Unpack[Execution]
) -> dict[str, NDArray[np.float32]]: ...
def dispatch_inputs(stream: Source, frame: int) -> DispatchInputs: ...
def dump(stream: Source, folder: FilePath, frame: int, **options: Unpack[Execution]) -> None: ...
def write_kit(folder: FilePath) -> int: ...
def check_kit(
    kit: FilePath, port: FilePath, tolerance: int, **options: Unpack[Execution]
) -> tuple[bool, str]: ...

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
