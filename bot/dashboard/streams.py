"""Server-sent events. Each names the newest version of a page, which the browser then fetches."""

import threading
import time
from collections.abc import Callable, Iterator

from storage.store import DatabaseError, StorageError

MAX_STREAMS = 16
POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 15
RECONNECT_MILLISECONDS = 1000


class Streams:
    def __init__(self, limit: int = MAX_STREAMS) -> None:
        self._places = threading.Semaphore(limit)
        self._closing = threading.Event()

    def close(self) -> None:
        self._closing.set()

    def follow(self, version: Callable[[], str], seen: str, has_left: Callable[[], bool]) -> Iterator[str]:
        """A stream holds a server thread. Past the limit it ends after one look, and so becomes polling."""
        has_place = self._places.acquire(blocking=False)
        try:
            yield f"retry: {RECONNECT_MILLISECONDS}\n\n"
            spoke_at = time.monotonic()
            while True:
                if (newest := version()) != seen:
                    seen = newest
                    yield f"id: {newest}\ndata: {newest}\n\n"
                elif time.monotonic() - spoke_at > KEEP_ALIVE_SECONDS:
                    spoke_at = time.monotonic()
                    yield ": still here\n\n"
                if not has_place or self._closing.wait(POLL_SECONDS) or has_left():
                    return
        except (DatabaseError, StorageError, OSError):
            yield "data: unreadable\n\n"  # the page that the browser then fetches names the cause
        finally:
            if has_place:
                self._places.release()
