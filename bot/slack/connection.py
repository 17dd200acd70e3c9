"""The Socket Mode connection, and the watchdog that notices when it has silently died."""

import logging
import threading
import time
from collections.abc import Callable

from slack_bolt import App
from slack_bolt.adapter.socket_mode.websocket_client import SocketModeHandler
from websocket import WebSocketApp

from bot.slack.api import Api, library_log

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
SILENCE_SECONDS = 20.0


class Connection:
    def __init__(self, api: Api, app: App, on_connected: Callable[[], None]) -> None:
        self._on_connected = on_connected
        # One listener thread: it keeps a thread's replies in order, and SQLite has one writer anyway.
        self._client = SocketModeHandler(
            app, api.app_token, logger=library_log, ping_interval=PING_SECONDS, concurrency=1
        ).client
        self._client.on_message_listeners.append(self._on_frame)
        self._client.message_listeners.append(self._on_message)
        self._heard: tuple[WebSocketApp | None, float] = (None, time.time())
        self._greeted = threading.Event()
        self._stopping = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, name="slack-watchdog", daemon=True)

    def open(self, url: str, wait_seconds: float) -> None:
        """If Slack has not said hello by then, the client goes on trying."""
        self._client.wss_uri = url
        self._client.connect()
        self._watchdog.start()
        self._greeted.wait(wait_seconds)

    def close(self) -> threading.Thread:
        """The library can take many seconds over this, so the caller decides how long to wait."""
        self._stopping.set()
        closing = threading.Thread(target=self._client.close, name="slack-close", daemon=True)
        closing.start()
        return closing

    def is_alive(self) -> bool:
        """The library's own `is_connected` stays true on a dead socket."""
        session = self._client.current_session
        is_open = session is not None and session is self._heard[0] and self._client.is_connected()
        return is_open and self._silence() < SILENCE_SECONDS and self._watchdog.is_alive()

    def _silence(self) -> float:
        session = self._client.current_session
        return time.time() - max(self._heard[1], session.last_pong_tm if session else 0)

    def _on_frame(self, session: WebSocketApp, frame: str) -> None:
        if session is self._client.current_session:
            self._heard = (session, time.time())

    def _on_message(self, client: object, message: dict[str, object], raw: str | None) -> None:
        if message.get("type") != "hello":
            return
        if not self._greeted.is_set() and message.get("num_connections", 1) != 1:
            log.warning(
                "This Slack app has another connection open. A second bot would take half the events."
            )
        self._greeted.set()
        self._on_connected()

    def _watch(self) -> None:
        while not self._stopping.wait(SILENCE_SECONDS / 10):
            if self._silence() > SILENCE_SECONDS:
                log.warning("Slack has gone silent; reconnecting")
                self._heard = (None, time.time())
                try:
                    self._client.connect_to_new_endpoint(force=True)
                except Exception as error:
                    log.warning("Cannot reconnect to Slack yet: %s", type(error).__name__)
