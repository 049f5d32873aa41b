"""Write the binary test files beside this script. Needs NumPy, pandas and pyarrow."""

import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
x = np.array([[1, 20], [3, 40], [5, 60]])
for name, dtype in {"float64": "<f8", "float32": "<f4", "float16": "<f2", "big_endian": ">f8",
                    "int64": "<i8", "int16": ">i2", "uint8": "u1"}.items():
    np.save(here / f"{name}.npy", x.astype(dtype))
np.save(here / "fortran.npy", np.asfortranarray(x, dtype="<f8"))
np.save(here / "vector.npy", np.array([-1, 2, 3], dtype="<i4"))

frame = pd.DataFrame({"a": [1.5, np.nan, 5], "kind": pd.Categorical(["u", "v", None]), "b": [20, 40, 60]},
                     index=pd.Index([9, 4, 7], name="patient"))
frame.to_parquet(here / "pandas.parquet")

amounts = [decimal.Decimal("-1.10"), None]
pq.write_table(pa.table({
    "single": pa.array([0.5, None], pa.float32()),
    "list": [[1, 2], []],
    "small": pa.array([-3, 4], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 1], pa.uint32()),
    "money": pa.array(amounts, pa.decimal128(20, 2)),
    "when": [datetime.datetime(2020, 1, 1)] * 2,
    "flag": [True, False],
    "nothing": pa.nulls(2),
}), here / "types.parquet", compression="zstd", store_schema=False)

pq.write_table(pa.table({"a": [1.5, None], "b": [-20.0, 0.25]}).cast(pa.schema({"a": pa.float16(), "b": pa.float16()})),
               here / "float16.parquet")

pd.DataFrame({"a": [1.5, 2.5], "wait": pd.to_timedelta([1, 90], unit="s"),
              "month": pd.period_range("2020-01", periods=2, freq="M")}).to_parquet(here / "ticks.parquet")
pq.write_table(pa.table({"a": [1.5, 2.5], "wait": pa.array([1, 90], pa.duration("ms"))}), here / "arrow_ticks.parquet")
