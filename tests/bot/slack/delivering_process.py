"""Delivers a store's events in a child, prints its pid, and starts another whenever it is killed."""

import os
import sys
import time
from pathlib import Path

from bot.inbox import Inbox
from bot.settings import Settings
from bot.slack import messages, uploads
from bot.slack.front import SlackFront
from storage.store import Store

messages.SETTLE_SECONDS = uploads.SETTLE_SECONDS = 0.05

while os.fork():
    os.wait()
print(os.getpid(), flush=True)
store = Store(Path(sys.argv[1]))
SlackFront(Settings(_env_file=None), store, Inbox(store))._delivery.start()
time.sleep(60)
os.killpg(0, 9)  # the test that started us has gone
