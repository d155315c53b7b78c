"""Checks what `process` returned, and puts it in the form that dqrule takes."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from dqrule_disclosure import may_show

OUTCOMES = {"OK": "pass", "WARNING": "warn", "ERROR": "fail", "EMPTY": "no_data"}
RULE_ADVICE = "Return 'OK', 'WARNING', 'ERROR' or 'EMPTY', alone or with a message."
PROBE_ADVICE = "Return a dict of numbers and text, or one such value."


class ContractError(Exception):
    """The script ran, but is not what dqrule can use. A traceback would add nothing."""


def verdict_of(returned: Any, job: dict[str, Any]) -> dict[str, str]:
    is_sequence = isinstance(returned, (tuple, list)) and len(returned) in (1, 2)
    word, message = (*returned, None)[:2] if is_sequence else (returned, None)
    name = word.strip().upper() if isinstance(word, str) else None
    if name not in OUTCOMES:
        described = "other text" if isinstance(word, str) and not may_show(word, job) else _described(word)
        raise ContractError(f"process returned {described}. {RULE_ADVICE}")
    text = "" if message is None else str(message).strip()
    if text and not may_show(text, job):
        text = f"the script returned {name}; its message may quote the data, so it takes save_failed_rows: true"
    return {"outcome": OUTCOMES[name], "message": text or f"the script returned {name}"}


def metrics_of(returned: Any) -> list[dict[str, Any]]:
    if returned is None:
        raise ContractError(f"process returned None. {PROBE_ADVICE}")
    named = returned if isinstance(returned, Mapping) else {"value": returned}
    return [{"name": str(name), **_metric(str(name), value)} for name, value in named.items()]


def _metric(name: str, value: Any) -> dict[str, Any]:
    kind = type(value)
    if value is None or kind.__name__ in ("NAType", "NaTType"):
        return {"value": None, "isNumber": False}
    if isinstance(value, bool) or (kind.__module__ == "numpy" and kind.__name__.startswith("bool")):
        return {"value": "true" if value else "false", "isNumber": False}
    if isinstance(value, (str, date, time)) or kind.__name__ == "datetime64":
        return {"value": str(value), "isNumber": False}
    if isinstance(value, numbers.Integral):
        return {"value": str(int(value)), "isNumber": True}
    if not isinstance(value, (numbers.Real, Decimal)):
        raise ContractError(f'The metric "{name}" is {_described(value)}. {PROBE_ADVICE}')
    if math.isinf(value):
        raise ContractError(f'The metric "{name}" is infinite.')
    # NaN is how pandas says NULL, as for the mean of no rows.
    if math.isnan(value):
        return {"value": None, "isNumber": False}
    exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)).removesuffix(".0"))
    return {"value": format(exact, "f"), "isNumber": True}


def _described(value: Any) -> str:
    is_brief = value is None or isinstance(value, bool) or (isinstance(value, str) and len(value) <= 20)
    return repr(value) if is_brief else f"a value of the type {type(value).__name__}"
