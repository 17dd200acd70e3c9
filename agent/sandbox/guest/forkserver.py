"""Imports the libraries once, then forks a locked-down process for each job. It never sees user data."""

import gc
import importlib
import json
import os
import selectors
import socket
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from . import landlock, lockdown
from .layout import Folder


def main(settings: dict[str, Any]) -> None:
    lockdown.die_with(settings["parent"])
    if not landlock.version():
        sys.exit("this kernel has no Landlock, or it is switched off")
    from . import runner, syscalls  # slow, so only once this process cannot outlive the bot

    def lock(folder: Folder) -> None:
        lockdown.drop_privileges()
        landlock.restrict([*settings["readable"], folder.inputs], [folder.scratch, os.devnull])
        syscalls.restrict()

    runner.prepare(settings["kit"], settings["font"])
    bot = socket.socket(fileno=0)
    bot.send(b"ready")
    server = os.getpid()
    events = selectors.PollSelector()
    events.register(bot, selectors.EVENT_READ)
    while True:
        for key, _ in events.select():
            if key.fileobj is not bot:
                events.unregister(key.fd)
                _report_exit(key.fd, *key.data)
                continue
            message, descriptors, _, _ = socket.recv_fds(bot, 65536, 3)
            if not message:
                os._exit(0)
            request = json.loads(message)
            _preload(request["preload"])
            if descriptors:
                reply, stdout, stderr = descriptors
                folder = Folder(Path(request["folder"]))
                if (pid := os.fork()) == 0:
                    lockdown.die_with(server)
                    lockdown.keep_only_pipes(stdout, stderr)
                    runner.run_and_exit(folder, partial(lock, folder))
                os.close(stdout)
                os.close(stderr)
                channel, handle = socket.socket(fileno=reply), os.pidfd_open(pid)
                with suppress(OSError):
                    socket.send_fds(channel, [str(pid).encode()], [handle])
                events.register(handle, selectors.EVENT_READ, (pid, channel))


def _preload(modules: list[str]) -> None:
    for module in modules:
        if module not in sys.modules:
            with suppress(ImportError):
                importlib.import_module(module)
            gc.freeze()


def _report_exit(handle: int, pid: int, channel: socket.socket) -> None:
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.close(handle)
    with channel, suppress(OSError):
        channel.send(str(status).encode())
