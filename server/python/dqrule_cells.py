"""Turns cells, which travel as exact text, into Python values."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timezone, tzinfo
from decimal import Decimal
from typing import Any, Callable

FRACTION = re.compile(r"\.(\d+)")


def _iso(text: str) -> str:
    """Before 3.11, Python takes no Z, and only three or six digits of a second."""
    return FRACTION.sub(lambda found: "." + found[1][:6].ljust(6, "0"), text).replace("Z", "+00:00")


def _timestamp(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return datetime.fromisoformat(_iso(text))


def _zone(name: str) -> tzinfo:
    if name == "UTC":
        return timezone.utc
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)


class CellReader:
    def __init__(self, zone: str, exact: bool = False) -> None:
        self._zone = zone
        self._readers: dict[str, Callable[[str], Any]] = {
            "integer": _number,
            "decimal": Decimal if exact else _number,
            "money": Decimal if exact else _number,
            "float": float,
            "boolean": {"true": True, "false": False}.__getitem__,
            "date": self._date,
            "timestamp": self._wall_clock,
            "timestamptz": self._instant,
            "time": lambda text: time.fromisoformat(_iso(text)),
            "binary": lambda text: bytes.fromhex(text[2:]),
        }

    def read(self, kind: str, cells: list[str | None]) -> list[Any]:
        reader = self._readers.get(kind)
        if reader is None:
            return cells
        values: list[Any] = []
        for cell in cells:
            try:
                values.append(None if cell is None else reader(cell))
            except (ValueError, LookupError, ArithmeticError):
                # SQLite lets any value into any column. As None, the bad one would be hidden.
                values.append(cell)
        return values

    def _date(self, text: str) -> date:
        return date.fromisoformat(text) if len(text) == len("2026-11-27") else self._wall_clock(text)

    def _wall_clock(self, text: str) -> datetime:
        moment = _timestamp(text)
        return moment.astimezone(_zone(self._zone)).replace(tzinfo=None) if moment.tzinfo else moment

    def _instant(self, text: str) -> datetime:
        moment = _timestamp(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=_zone(self._zone))).astimezone(timezone.utc)
