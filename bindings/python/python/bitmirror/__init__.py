"""Bit-exact CPU ports of GPU media kernels, with a fast PyroWave video codec."""

from . import _native, testing
from ._errors import (
    Error,
    InvalidArgumentError,
    IoError,
    LimitError,
    MalformedError,
    UnsupportedError,
)
from ._native import Assembler, Decoder, Deframer, Encoder, Reader, backends, decode, encode
from ._records import BlockCounts, Colour, EncodedFrame, Frame, Progress, StreamInfo, Totals

# isort: split
# Importing _native has made these.
from . import convert, dequant, detile, idwt, mct, present, sample

__version__ = _native.__version__
__all__ = [
    "Assembler",
    "BlockCounts",
    "Colour",
    "Decoder",
    "Deframer",
    "EncodedFrame",
    "Encoder",
    "Error",
    "Frame",
    "InvalidArgumentError",
    "IoError",
    "LimitError",
    "MalformedError",
    "Progress",
    "Reader",
    "StreamInfo",
    "Totals",
    "UnsupportedError",
    "backends",
    "convert",
    "decode",
    "dequant",
    "detile",
    "encode",
    "idwt",
    "mct",
    "present",
    "sample",
    "testing",
]
