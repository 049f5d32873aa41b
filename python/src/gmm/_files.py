"""Hands rows to the command, and reads its answers."""

import csv
import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A block of Arrow's reader must hold a whole line, and the command's are at most this long.
_BLOCK_BYTES = 16 << 20


def is_frame(X: object) -> bool:
    return hasattr(X, "columns") and not isinstance(X, np.ndarray)


def column_names(frame: Any) -> list[str]:
    return [str(name) for name in getattr(frame, "column_names", None) or frame.columns]


def write(folder: Path, X: Any) -> list[str | Path]:
    """Write an array or a frame, and return the arguments with which the command reads it."""
    if not is_frame(X):
        np.save(folder / "X.npy", X)
        return [folder / "X.npy"]
    if _has_arrow():
        _write_parquet(folder / "X.parquet", X)
        return [folder / "X.parquet"]
    if not hasattr(X, "to_csv"):
        raise ImportError("a data frame that is not of pandas needs pyarrow")
    X.to_csv(folder / "X.csv", index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
    return [folder / "X.csv", "--separator=,", "--decimal=.", "--header=yes", "--footer=0"]


def _has_arrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def _write_parquet(path: Path, frame: Any) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False) if hasattr(frame, "iloc") else pa.table(frame)
    # The file is read once, so nothing that makes it smaller pays.
    pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)


def read(path: Path, wanted: Callable[[str], bool], dtype: type = np.float64) -> NDArray[Any]:
    """Read the wanted columns of an answer."""
    with path.open(encoding="utf-8", newline="") as file:
        columns = [j for j, name in enumerate(next(csv.reader(file))) if wanted(name)]
        if dtype is object or not _has_arrow():
            return np.loadtxt(file, dtype, delimiter=",", quotechar='"', comments=None, usecols=columns, ndmin=2)

    import pyarrow as pa
    from pyarrow import csv as arrow_csv  # as exact as NumPy, and several times as fast

    types = {f"f{j}": pa.from_numpy_dtype(dtype) for j in columns}
    table = arrow_csv.read_csv(
        path,
        arrow_csv.ReadOptions(skip_rows_after_names=1, autogenerate_column_names=True, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(newlines_in_values=True),
        arrow_csv.ConvertOptions(include_columns=list(types), column_types=types, null_values=[]),
    )
    return np.column_stack([column.to_numpy() for column in table.columns])
