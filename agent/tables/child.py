"""The reading process: caps itself, reads one file, answers and exits."""

import ctypes
import gc
import os
import resource
import select
import signal
import sys
import threading

from agent.errors import InputError
from agent.models import ReadLimits
from agent.tables import refusals
from agent.tables.wire import Reply, Request

_PR_SET_PDEATHSIG = 1
_MB = 1024 * 1024


def _cap(limits: ReadLimits) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(limits.seconds + 5)  # the parent keeps the clock; this holds if the parent is stuck
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        cap = limits.memory_mb * _MB
        cap = cap if ceiling == resource.RLIM_INFINITY else min(cap, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))


def _watch(limits: ReadLimits) -> None:
    """End with the parent or past the memory cap. macOS has no kernel setting for either."""
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        if sys.platform == "darwin":
            peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            if peak_bytes > limits.memory_mb * _MB:
                break
    os.kill(os.getpid(), signal.SIGKILL)


class _WithoutPandas:
    """pyarrow imports pandas if it can, which would double the time to read a small file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _answer(request: Request) -> Reply:
    sys.meta_path.insert(0, _WithoutPandas())
    from agent.tables.store import read_and_store

    gc.freeze()
    gc.enable()
    try:
        _cap(request.limits)
        return Reply(tables=read_and_store(request))
    except InputError as error:
        return Reply(refusal=error.phrase)
    except MemoryError:
        return Reply(refusal=refusals.out_of_memory(request.name, request.limits).phrase)
    except OSError as error:
        if error.errno is None:
            raise
        return Reply(errno=error.errno)


def main() -> None:
    request = Request.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_watch, args=(request.limits,), daemon=True).start()
    try:
        reply = _answer(request)
    except BaseException as error:  # a panic in the workbook library is no Exception
        reply = Reply(refusal=refusals.unexpected(request.name, error).phrase)
    sys.stdout.buffer.write(reply.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()
    os._exit(0)  # freeing large tables one by one would only keep the parent waiting
