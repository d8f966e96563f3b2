from typing import Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from ._types import Execution, Planes

__all__ = ["level"]

def level(
    bands: Planes,
    shift: Literal["none", "dc"] = "none",
    *,
    out: NDArray[np.float32] | None = None,
    **execution: Unpack[Execution],
) -> NDArray[np.float32]: ...
