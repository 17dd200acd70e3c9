"""Imports the libraries once, then forks a locked-down process for each job. It never sees user data.

A request brings three descriptors: a channel, stdout and stderr. The channel gets the fork's id with a handle
to it, and later its exit code.
"""

import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import landlock, libraries, lockdown
from .layout import Folder


@dataclass
class _Child:
    pid: int
    handle: int
    channel: socket.socket


def main(settings: dict[str, Any]) -> None:
    lockdown.die_with(settings["parent"])
    if not landlock.version():
        sys.exit("this kernel has no Landlock, or it is switched off")
    from . import runner, syscalls  # slow, so only once this process cannot outlive the bot

    def run(folder: Folder) -> None:
        def lock() -> None:
            lockdown.drop_privileges()
            landlock.restrict([*settings["readable"], folder.inputs], [folder.scratch, os.devnull])
            syscalls.restrict()

        runner.run_and_exit(folder, lock)

    runner.prepare(settings["kit"], settings["font"])
    bot = socket.socket(fileno=0)
    bot.send(b"ready")
    _serve(bot, run)
    os._exit(0)


def _serve(bot: socket.socket, run: Callable[[Folder], None]) -> None:
    children: list[_Child] = []
    while True:
        ready = _wait([bot.fileno(), *(fd for c in children for fd in (c.handle, c.channel.fileno()))])
        # A closed channel means that nobody is watching that fork any more.
        for child in [c for c in children if ready & {c.handle, c.channel.fileno()}]:
            children.remove(child)
            _end(child)
        if bot.fileno() in ready:
            message, descriptors, _, _ = socket.recv_fds(bot, 65536, 3)
            if not message:
                return
            request = json.loads(message)
            libraries.preload(request["preload"])
            if descriptors:
                children.append(_fork(run, Folder(Path(request["folder"])), *descriptors))


def _wait(descriptors: list[int]) -> set[int]:
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return {descriptor for descriptor, _ in poller.poll()}


def _fork(run: Callable[[Folder], None], folder: Folder, channel: int, stdout: int, stderr: int) -> _Child:
    server = os.getpid()
    if (pid := os.fork()) == 0:
        lockdown.die_with(server)
        lockdown.keep_only_pipes(stdout, stderr)
        run(folder)
    os.close(stdout)
    os.close(stderr)
    child = _Child(pid, os.pidfd_open(pid), socket.socket(fileno=channel))
    with suppress(OSError):
        socket.send_fds(child.channel, [str(pid).encode()], [child.handle])
    return child


def _end(child: _Child) -> None:
    os.kill(child.pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child.pid, 0)[1])
    os.close(child.handle)
    with child.channel, suppress(OSError):
        child.channel.send(str(status).encode())
