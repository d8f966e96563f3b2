from typing import TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack

from ._records import Dispatch, Level, Parameters
from ._types import Array, Bytes, Execution

__all__ = ["Dispatch", "Level", "Parameters", "Surface", "detile"]

@type_check_only
class _SurfaceOptions(TypedDict, total=False):
    config: str
    layers: int
    first_layer: int
    levels: int
    pipe_bank_xor: int
    pixels_per_element: tuple[int, int]
    depth: int | None
    pitch: int | None

@final
class Surface:
    def __new__(
        cls,
        mode: int | str,
        bytes_per_element: int,
        width: int,
        height: int,
        **options: Unpack[_SurfaceOptions],
    ) -> Self: ...
    @property
    def tiled_bytes(self) -> int: ...
    @property
    def slice_bytes(self) -> int: ...
    @property
    def block_size(self) -> tuple[int, int]: ...
    @property
    def block_depth(self) -> int: ...
    def level(self, level: int) -> Level: ...
    def address(self, x: int, y: int, *, layer: int = 0, level: int = 0) -> int: ...
    def dispatch(self, *, layer: int = 0, level: int = 0) -> Dispatch: ...
    def detile(
        self,
        tiled: Bytes,
        level: int = 0,
        *,
        out: Array | None = None,
        **execution: Unpack[Execution],
    ) -> Array: ...
    def tile(
        self,
        linear: Bytes,
        level: int = 0,
        *,
        out: Array | None = None,
        **execution: Unpack[Execution],
    ) -> Array: ...
    def detile_rectangle(
        self,
        tiled: Bytes,
        x: int,
        y: int,
        out: Array,
        *,
        layer: int = 0,
        level: int = 0,
        **execution: Unpack[Execution],
    ) -> Array: ...
    def tile_rectangle(
        self,
        linear: Array,
        x: int,
        y: int,
        out: Array,
        *,
        layer: int = 0,
        level: int = 0,
        **execution: Unpack[Execution],
    ) -> Array: ...

def detile(
    tiled: Bytes,
    tables: NDArray[np.uint32] | tuple[NDArray[np.uint32], NDArray[np.uint32]],
    parameters: Parameters,
    layers: int = 1,
    *,
    out: NDArray[np.uint8] | None = None,
    **execution: Unpack[Execution],
) -> NDArray[np.uint8]: ...
