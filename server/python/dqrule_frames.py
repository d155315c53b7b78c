"""Builds data frames. Importing this needs pandas, so it is done on first use."""

from __future__ import annotations

from typing import Any

import pandas as pd

LARGEST_INTEGER = 2**63 - 1


def frame_of(columns: list[dict[str, str]], values: list[list[Any]]) -> pd.DataFrame:
    series = {}
    for column, cells in zip(columns, values):
        series[column["name"]] = _series(column["kind"], cells)
        cells.clear()
    return pd.DataFrame(series, copy=False)


def _series(kind: str, values: list[Any]) -> pd.Series[Any]:
    types = set(map(type, values))
    has_nulls = type(None) in types
    types.discard(type(None))
    dtype: Any = object
    if kind == "text":
        # Whatever this version of pandas uses for text.
        dtype = pd.Series([""]).dtype
    elif str in types:
        dtype = object
    elif kind == "boolean":
        dtype = "boolean" if has_nulls else "bool"
    elif kind == "float" or float in types or (kind in ("decimal", "money") and not types):
        dtype = "float64"
    elif kind in ("integer", "decimal", "money") and max(map(abs, filter(None, values)), default=0) <= LARGEST_INTEGER:
        dtype = "Int64" if has_nulls else "int64"
    elif kind in ("date", "timestamp"):
        # Nanoseconds would end in 2262, and 9999-12-31 is a common way to say "no end".
        dtype = "datetime64[us]"
    elif kind == "timestamptz":
        dtype = "datetime64[us, UTC]"
    series: pd.Series[Any] = pd.Series(values, dtype=dtype)
    return series
