"""Keeps cells of data out of messages where they may not be shown. See text/disclosure.ts."""

from __future__ import annotations

import linecache
import os
import re
import traceback
from typing import Any

OWN_FOLDER = os.path.dirname(os.path.abspath(__file__))


def may_show(words: str, job: dict[str, Any]) -> bool:
    """Words that the script put together may hold a cell. Those that stand whole in its code cannot add one."""
    return job["disclosure"] != "none" or _is_written(words, job["file"])


def exception_words(error: BaseException, origin: traceback.FrameSummary, job: dict[str, Any]) -> str:
    """The exception's message, less what may not be shown."""
    words = str(error)
    if job["disclosure"] == "cells":
        return words
    if job["disclosure"] == "authored":
        if not _may_quote_a_cell(error, origin, job["file"]):
            return words
        return f"{error.strerror}: …" if isinstance(error, OSError) else _before_value(words)
    if isinstance(error, (NameError, ImportError)) or not words or _is_written(words.strip("'"), job["file"]):
        return words
    return "…"


def _is_written(words: str, file: str) -> bool:
    code = "".join(linecache.getlines(file))
    return f'"{words}"' in code or f"'{words}'" in code


def _may_quote_a_cell(error: BaseException, origin: traceback.FrameSummary, file: str) -> bool:
    """Python and pandas quote the value that they could not convert or find. A script's own words are its affair."""
    if origin.filename == file and re.search(r"\braise\b", origin.line or ""):
        return False
    if isinstance(error, KeyError):
        return os.path.dirname(origin.filename) != OWN_FOLDER and not _is_written(str(error)[1:-1], file)
    if isinstance(error, OSError):
        return error.filename is not None and not _is_written(str(error.filename), file)
    if isinstance(error, AttributeError):
        return re.search(r"\bgetattr\b", origin.line or "") is not None
    return isinstance(error, ValueError) or (isinstance(error, TypeError) and "convert" in str(error))


def _before_value(message: str) -> str:
    cut = re.search(r"(?<=: )|(?<!\w)['\"\[(]|(?<=Could not convert )", message)
    return f"{message[: cut.start()]}…" if cut else ("…" if " " not in message else message)
