from collections.abc import Sequence
from typing import Literal, TypeAlias, final, type_check_only

import numpy as np
from typing_extensions import Self, Unpack

from ._types import Array, Execution

__all__ = ["POINT", "Texture", "gather", "sample"]
POINT: np.dtype[np.void]

_Filter: TypeAlias = Literal["nearest", "linear"]
_Address: TypeAlias = Literal[
    "clamp-to-zero", "clamp-to-edge", "repeat", "mirrored-repeat", "clamp-to-border"
]

@type_check_only
class _Sampler(Execution, total=False):
    coordinates: Literal["normalised", "pixel"]
    filter: _Filter
    mag_filter: _Filter
    min_filter: _Filter
    mip_filter: Literal["none", "nearest", "linear"]
    address: _Address | tuple[_Address, _Address, _Address]
    border: Literal["transparent-black", "opaque-black", "opaque-white"]
    dialect: Literal["metal", "metal2vulkan"]

@type_check_only
class _Lookup(_Sampler, total=False):
    level: float
    offset: tuple[int, int, int]
    dynamic_offset: bool

@final
class Texture:
    def __new__(
        cls,
        texels: Array,
        size: Sequence[int],
        *,
        layers: int | None = None,
        levels: int = 1,
        channels: int = 4,
        unorm: bool = False,
    ) -> Self: ...

def sample(
    texture: Texture | None, points: Array, *, out: Array | None = None, **options: Unpack[_Lookup]
) -> Array: ...
def gather(
    texture: Texture | None,
    points: Array,
    component: int = 0,
    offset: tuple[int, int] = ...,
    *,
    out: Array | None = None,
    **options: Unpack[_Sampler],
) -> Array: ...
