from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._records import Vertex
from ._types import Array, Execution

__all__ = [
    "Vertex",
    "attribute",
    "copy",
    "depth_only",
    "pq_to_scrgb",
    "pq_to_scrgb_interval",
    "solid",
    "vertex",
]

def copy(
    source: Array, scale: float = 1.0, *, out: Array | None = None, **execution: Unpack[Execution]
) -> Array: ...
def pq_to_scrgb(
    source: Array, *, out: Array | None = None, **execution: Unpack[Execution]
) -> Array: ...
def solid(colour: Sequence[float], out: Array, **execution: Unpack[Execution]) -> Array: ...
def attribute(out: Array, **execution: Unpack[Execution]) -> Array: ...
def depth_only(out: NDArray[np.float32], **execution: Unpack[Execution]) -> NDArray[np.float32]: ...
def vertex(index: int) -> Vertex: ...
def pq_to_scrgb_interval(codes: Sequence[float]) -> list[tuple[float, float]] | None: ...
