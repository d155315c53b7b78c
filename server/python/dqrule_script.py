"""Loads a user's script, calls its `process`, and says where it went wrong."""

from __future__ import annotations

import inspect
import linecache
import os
import sys
import traceback
import types
import warnings
from typing import Any

from dqrule_disclosure import OWN_FOLDER, exception_words
from dqrule_results import ContractError

MODULE = "dqrule_user_script"


def call_process(job: dict[str, Any], arguments: dict[str, Any]) -> Any:
    process = getattr(_load(job["file"], job.get("code")), "process", None)
    signature = f"process({', '.join(arguments)})"
    if not callable(process):
        raise ContractError(f"The script must define {signature}.")
    names = list(inspect.signature(process).parameters)
    if all(name in arguments for name in names):
        arguments = {name: arguments[name] for name in names}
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


def describe_failure(error: BaseException, job: dict[str, Any]) -> dict[str, Any]:
    file = job["file"]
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
    elif (words := exception_words(error, origin, job)) != str(error):
        # The errors that led to this one are left out too, since they quote the same value.
        message = f"{kind}: {words}"
        stack = "".join(trace.stack.format())
        return {"message": message, "line": line, "traceback": f"Traceback (most recent call last):\n{stack}{message}"}
    whole = "".join(trace.format(chain=job["disclosure"] != "none"))
    return {"message": message, "line": line, "traceback": whole}


def _install_advice(module: str) -> str:
    if module == "dataiku":
        return "The dataiku module exists only inside Dataiku. Remove the import, and use the arguments of process."
    package = {"sklearn": "scikit-learn", "yaml": "PyYAML", "dateutil": "python-dateutil"}.get(module, module)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"This Python has no module {module}. If it is a package, install it: {python} -m pip install {package}"
