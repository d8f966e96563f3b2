import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._types import Array, Bytes, Execution

__all__ = ["ABSENT", "band"]
ABSENT: int

def band(
    offsets: NDArray[np.uint32], payload: Bytes, out: Array, **execution: Unpack[Execution]
) -> Array: ...
