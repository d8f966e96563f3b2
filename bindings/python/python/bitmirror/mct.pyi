from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._records import Status
from ._types import Execution, Planes

__all__ = [
    "IRREVERSIBLE",
    "REVERSIBLE",
    "Status",
    "deinterleave_rct_rgb8",
    "forward_ict",
    "forward_ict_pinned",
    "forward_rct",
    "inverse",
    "inverse_ict",
    "inverse_ict_pinned",
    "inverse_rct",
]
REVERSIBLE: int
IRREVERSIBLE: int

def forward_rct(planes: Planes, **execution: Unpack[Execution]) -> None: ...
def forward_ict(planes: Planes, **execution: Unpack[Execution]) -> None: ...
def forward_ict_pinned(planes: Planes, **execution: Unpack[Execution]) -> None: ...
def inverse_rct(
    planes: Planes, addends: Sequence[float] = ..., **execution: Unpack[Execution]
) -> None: ...
def inverse_ict(
    planes: Planes, addends: Sequence[float] = ..., **execution: Unpack[Execution]
) -> None: ...
def inverse_ict_pinned(
    planes: Planes,
    rounding: Literal["none", "nearest-even"] = "none",
    addends: Sequence[float] = ...,
    **execution: Unpack[Execution],
) -> None: ...
def inverse(
    planes: Planes, transform: int, addends: Sequence[float] = ..., **execution: Unpack[Execution]
) -> Status: ...
def deinterleave_rct_rgb8(
    source: NDArray[np.uint8],
    sample_offset: int,
    *,
    out: Planes | None = None,
    **execution: Unpack[Execution],
) -> Planes: ...
