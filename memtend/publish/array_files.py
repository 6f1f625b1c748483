"""Arrays in a safetensors file, read without loading them. The library itself would copy them."""

import json
import math
import mmap
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from memtend.home import replace_file

_HEADER_LENGTH_BYTES = 8
_MAPPED_AT_ONCE = 2 << 20
_DTYPES = {"I8": "i1", "U8": "u1", "I32": "<i4", "I64": "<i8", "U64": "<u8"}


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, save({name: np.ascontiguousarray(each) for name, each in arrays.items()}))


def open_arrays(path: Path, in_pieces: Container[str] = ()) -> dict[str, Any]:
    """They are mapped, but for those that are to be read `in_pieces`."""
    with path.open("rb") as file:
        whole = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    # Windows cannot give pages back.
    in_pieces = in_pieces if hasattr(whole, "madvise") else ()
    if in_pieces:
        whole.madvise(mmap.MADV_RANDOM)
    start = _HEADER_LENGTH_BYTES + int.from_bytes(whole[:_HEADER_LENGTH_BYTES], "little")
    arrays: dict[str, Any] = {}
    for name, about in json.loads(whole[_HEADER_LENGTH_BYTES:start]).items():
        offset = start + about["data_offsets"][0]
        mapped = np.ndarray(about["shape"], _DTYPES[about["dtype"]], whole, offset)
        arrays[name] = _Pieces(whole, offset, mapped) if name in in_pieces else mapped
    return arrays


class _Pieces:
    """An array whose rows are copied out of the mapping, which is then given back.

    To touch one byte can map two megabytes, so a reader of a few rows here and there would come
    to hold the whole file. `pread` would do too, but gives way to other threads at every call.
    """

    def __init__(self, whole: mmap.mmap, offset: int, mapped: NDArray[Any]) -> None:
        self._whole, self._offset, self._mapped = whole, offset, mapped
        self._row_bytes = mapped.itemsize * math.prod(mapped.shape[1:])

    def __len__(self) -> int:
        return len(self._mapped)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        first, stop, _ = rows.indices(len(self))
        start, end = (self._offset + row * self._row_bytes for row in (first, stop))
        found, block = self._whole[start:end], start - start % _MAPPED_AT_ONCE
        if found and len(self._whole) > _MAPPED_AT_ONCE:
            self._whole.madvise(mmap.MADV_DONTNEED, block, end - block + -end % _MAPPED_AT_ONCE)
        return np.ndarray((stop - first, *self._mapped.shape[1:]), self._mapped.dtype, found)

    def view(self, dtype: np.dtype[Any]) -> "_Pieces":
        return _Pieces(self._whole, self._offset, self._mapped.view(dtype))
