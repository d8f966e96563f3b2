import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._types import Execution

__all__ = ["SATURATED", "diagonal_texel", "saturate_u32"]
SATURATED: int

def saturate_u32(
    values: NDArray[np.float32],
    *,
    out: NDArray[np.uint32] | None = None,
    **execution: Unpack[Execution],
) -> NDArray[np.uint32]: ...
def diagonal_texel(
    source: NDArray[np.float32],
    k: int,
    n: int,
    out: NDArray[np.uint32],
    **execution: Unpack[Execution],
) -> NDArray[np.uint32]: ...
