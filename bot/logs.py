"""Logs that say which run and step they are about, and hold neither secrets nor cell values."""

import json
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from bot.settings import Settings

_context: ContextVar[dict[str, object] | None] = ContextVar("log_context", default=None)


@contextmanager
def log_context(**fields: object) -> Iterator[None]:
    token = _context.set({name: value for name, value in fields.items() if value is not None})
    try:
        yield
    finally:
        _context.reset(token)


def describe_crash(error: BaseException) -> str:
    """The class and the stack, without the message, which may quote the user's data."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool, secrets: list[str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            message += f": {describe_crash(record.exc_info[1])}"
        for secret in self._secrets:
            message = message.replace(secret, "[secret]")
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        context = _context.get() or {}
        if self._as_json:
            line = {
                "time": when,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(line | context, ensure_ascii=False)
        return " ".join(
            [when, record.levelname, *(f"{name}={value}" for name, value in context.items()), message]
        )


def configure_logs(settings: Settings, level: str | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    # Local servers take any key, and blanking out "x" everywhere would garble the log.
    handler.setFormatter(
        _Formatter(settings.log_format == "json", [s for s in settings.secrets if len(s) >= 8])
    )
    # Libraries stay at WARNING at least: below that they log whole requests.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("agent", "bot", "storage"):
        logging.getLogger(package).setLevel((level or settings.log_level).upper())
