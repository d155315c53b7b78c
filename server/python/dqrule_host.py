"""The line to the dqrule process that started this one: JSON, one message to a line. See python/messages.ts."""

from __future__ import annotations

import json
import os
import queue
import signal
import sys
import threading
from typing import Any, NoReturn

# A launcher or a site hook may print before this module has taken standard output, so messages carry a mark.
MARK = b"\n\x1e"


class Host:
    """Takes the standard streams for itself. The script then reads nothing, and all it prints goes to stderr."""

    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._turn = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> Any:
        return json.loads(self._lines.get())

    def ask(self, question: str, **details: Any) -> Any:
        with self._turn:
            self._send({"type": question, **details})
            answer = self.receive()
        if "unknown" in answer:
            raise UnknownNameError(answer["unknown"])
        return answer

    def tell(self, news: str, **details: Any) -> None:
        self._send({"type": news, **details})

    def _send(self, message: dict[str, Any]) -> None:
        self._outgoing.write(MARK + json.dumps(message).encode() + b"\n")
        self._outgoing.flush()

    def _listen(self) -> NoReturn:
        for line in self._incoming:
            self._lines.put(line)
        # The line closes when dqrule dies, and a script must not outlive it.
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


class UnknownNameError(KeyError):
    """A metric or a column that does not exist. Unlike a plain KeyError, it shows its message without quotes."""

    def __str__(self) -> str:
        return str(self.args[0])
