"""When each Web API method may be called next."""

import threading
import time
from dataclasses import dataclass

POST, EDIT, WHISPER, UPLOAD = (
    "chat.postMessage",
    "chat.update",
    "chat.postEphemeral",
    "files.getUploadURLExternal",
)

# Slack allows 50 edits a minute for the whole workspace: ten at once, then forty a minute.
_EDIT_BURST = 10
_EDIT_SECONDS = 1.5
# It allows bursts of posts, of no stated size. Once it has objected, a channel gets one a second.
_POST_SECONDS = 1.0
_CAREFUL_SECONDS = 60


@dataclass
class _Gate:
    refused_until: float = 0
    paid_until: float = 0  # the moment at which the calls so far would have been made, at the steady rate


class Pace:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._gates: dict[tuple[str, str], _Gate] = {}

    def refuse(self, method: str, channel: str, seconds: float) -> None:
        """Slack answered 429."""
        with self._lock:
            gate = self._gates.setdefault(_key(method, channel), _Gate())
            gate.refused_until = max(gate.refused_until, time.monotonic() + seconds)

    def refused_for(self, method: str, channel: str) -> float:
        gate = self._gates.get(_key(method, channel))
        return max(0, gate.refused_until - time.monotonic()) if gate else 0

    def ready_at(self, method: str, channel: str) -> float:
        gate = self._gates.get(_key(method, channel))
        if gate is None:
            return 0
        credit = (_EDIT_BURST - 1) * _EDIT_SECONDS if method == EDIT else 0
        return max(gate.refused_until, gate.paid_until - credit)

    def spend(self, method: str, channel: str) -> None:
        now, key = time.monotonic(), _key(method, channel)
        with self._lock:
            if method == EDIT:
                gate = self._gates.setdefault(key, _Gate())
                gate.paid_until = max(gate.paid_until, now) + _EDIT_SECONDS
            elif method == POST and key in self._gates:
                self._gates[key].paid_until = now + _POST_SECONDS
                if now > self._gates[key].refused_until + _CAREFUL_SECONDS:
                    del self._gates[key]


def _key(method: str, channel: str) -> tuple[str, str]:
    return method, channel if method == POST else ""
