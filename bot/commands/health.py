"""`threadsheet health`: reads the heartbeat that `serve` keeps in the data folder."""

import json
import time
from contextlib import suppress
from pathlib import Path

BEAT_SECONDS = 2
STALE_SECONDS = 15
_FILE = "heartbeat.json"


def write_heartbeat(folder: Path, parts: dict[str, bool]) -> None:
    with suppress(OSError):  # on a full disk the beat goes stale, which is the right signal
        partial = folder / f"{_FILE}.partial"
        partial.write_text(json.dumps(parts))
        partial.replace(folder / _FILE)


def clear_heartbeat(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)


def find_trouble(folder: Path) -> str | None:
    file = folder.expanduser() / _FILE
    try:
        age, parts = time.time() - file.stat().st_mtime, json.loads(file.read_text())
    except FileNotFoundError:
        return "the bot is not running"
    if age > STALE_SECONDS:
        return f"no sign of life for {age:.0f} s"
    down = [name for name, is_up in parts.items() if not is_up]
    return f"{' and '.join(down)} not responding" if down else None
