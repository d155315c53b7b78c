"""Loads a user's script, calls its `process`, and says where it went wrong."""

from __future__ import annotations

import inspect
import linecache
import os
import re
import sys
import traceback
import types
import warnings
from typing import Any

from dqrule_results import ContractError

MODULE = "dqrule_user_script"
OWN_FOLDER = os.path.dirname(os.path.abspath(__file__))


def call_process(job: dict[str, Any], arguments: dict[str, Any]) -> Any:
    process = getattr(_load(job["file"], job.get("code")), "process", None)
    signature = f"process({', '.join(arguments)})"
    if not callable(process):
        raise ContractError(f"The script must define {signature}.")
    given = list(arguments.values())
    for count in range(len(given), -1, -1):
        try:
            inspect.signature(process).bind(*given[:count])
        except TypeError:
            continue
        return process(*given[:count])
    raise ContractError(
        f"process takes parameters that it is not given. Write {signature}, or leave the last ones out."
    )


def _load(file: str, code: str | None) -> types.ModuleType:
    """Inline code comes padded with blank lines, so that its line numbers are those of the rule file."""
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = os.path.abspath(file)
    sys.argv = [file]
    sys.path[:0] = [os.path.dirname(module.__file__), os.getcwd()]
    # Python hides these outside the main module.
    warnings.filterwarnings("default", category=DeprecationWarning, module=MODULE)
    if code is None:
        with open(file, "rb") as script:
            source: str | bytes = script.read()
    else:
        source = code
        linecache.cache[file] = (len(code), None, [f"{line}\n" for line in code.split("\n")], file)
    # This file's `annotations` import must not reach the script.
    exec(compile(source, file, "exec", dont_inherit=True), module.__dict__)
    return module


def describe_failure(error: BaseException, file: str) -> dict[str, Any]:
    if isinstance(error, ContractError):
        return {"message": str(error)}
    trace = traceback.TracebackException.from_exception(error)
    origin = trace.stack[-1]
    trace.stack[:] = [frame for frame in trace.stack if os.path.dirname(frame.filename) != OWN_FOLDER]
    line = next((frame.lineno for frame in reversed(trace.stack) if frame.filename == file), None)
    kind = "KeyError" if isinstance(error, KeyError) else type(error).__name__
    message = f"{kind}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename == file:
        return {"message": f"{kind}: {error.msg}", "line": error.lineno}
    if isinstance(error, ModuleNotFoundError) and error.name:
        return {"message": _install_advice(error.name.split(".")[0]), "line": line}
    if isinstance(error, SystemExit):
        message = "The script exited before process returned."
    failure: dict[str, Any] = {"message": message, "line": line, "traceback": "".join(trace.format())}
    if _may_quote_a_cell(error, origin, file):
        # The errors that led to this one are left out too, since they quote the same value.
        short = f"{kind}: {_before_value(str(error))}"
        stack = "".join(trace.stack.format())
        failure["withoutCells"] = {"message": short, "traceback": f"Traceback (most recent call last):\n{stack}{short}"}
    return failure


def _may_quote_a_cell(error: BaseException, origin: traceback.FrameSummary, file: str) -> bool:
    """Python and pandas quote the value that they could not convert or find. A script's own words are its affair."""
    if origin.filename == file and re.search(r"\braise\b", origin.line or ""):
        return False
    if isinstance(error, KeyError):
        is_ours = os.path.dirname(origin.filename) == OWN_FOLDER
        return not is_ours and not re.search(
            f"['\"]{re.escape(str(error)[1:-1])}['\"]", "".join(linecache.getlines(file))
        )
    return isinstance(error, ValueError) or (isinstance(error, TypeError) and "convert" in str(error))


def _before_value(message: str) -> str:
    cut = re.search(r"(?<=: )|(?<!\w)['\"\[(]|(?<=Could not convert )", message)
    return f"{message[: cut.start()]}…" if cut else ("…" if " " not in message else message)


def _install_advice(module: str) -> str:
    if module == "dataiku":
        return "The dataiku module exists only inside Dataiku. Remove the import, and use the arguments of process."
    package = {"sklearn": "scikit-learn", "yaml": "PyYAML", "dateutil": "python-dateutil"}.get(module, module)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"This Python has no module {module}. If it is a package, install it: {python} -m pip install {package}"
