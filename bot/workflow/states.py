"""The transition tables. The workflow refuses any move that is not here, and the dashboard draws them."""

from storage.records import Lane

Edges = dict[str | None, tuple[str, ...]]  # None is where a new run or task comes from

_STOPPED = ("failed", "cancelled")
_PULL_REQUEST = ("programming", "testing", "reviewing", "publishing")

RUN_EDGES: Edges = {
    None: ("reading", "running", "planning"),
    "reading": ("planning", *_STOPPED),
    "planning": ("awaiting_approval", "awaiting_answer", *_STOPPED),
    "awaiting_answer": ("planning", "reading", "cancelled"),
    "awaiting_approval": ("researching", "running", "programming", "planning", "reading", "cancelled"),
    "researching": ("running", *_STOPPED),
    "running": ("reporting", *_STOPPED),
    "reporting": ("done", *_STOPPED),
    "programming": ("programming", "testing", *_STOPPED),
    "testing": ("reviewing", *_STOPPED),
    "reviewing": ("programming", "publishing", *_STOPPED),
    "publishing": ("done", *_STOPPED),
    "done": ("running",),
    "failed": ("reading", "planning", "researching", "running", "reporting", *_PULL_REQUEST),
    "cancelled": ("running",),
}

_RESUMED = ("writing", "executing", "reviewing")
_INTERRUPTED = ("needs_person", "cancelled")

TASK_EDGES: Edges = {
    None: ("writing", "checking", "skipped"),
    "writing": ("checking", "researching", *_INTERRUPTED),
    "researching": ("writing", *_INTERRUPTED),
    "checking": ("executing", "blocked", "diagnosing"),
    "executing": ("reviewing", "done", "diagnosing", *_INTERRUPTED),
    "reviewing": ("done", "diagnosing", *_INTERRUPTED),
    "diagnosing": ("writing", "needs_person"),
    "done": (),
    "blocked": ("writing", "skipped"),
    "needs_person": (*_RESUMED, "skipped"),
    "cancelled": _RESUMED,
    "skipped": (),
}

# The states in which a worker has something to do, and the lane in which that step queues.
RUN_LANES: dict[str, Lane] = {
    "reading": "reading",
    "planning": "run",
    "researching": "model",
    "reporting": "run",
    "programming": "model",
    "testing": "sandbox",
    "reviewing": "model",
    "publishing": "run",
}
TASK_LANES: dict[str, Lane] = {
    "writing": "model",
    "researching": "model",
    "executing": "sandbox",
    "reviewing": "model",
}

RUN_BUSY = (*RUN_LANES, "running")
RUN_WAITING = ("awaiting_approval", "awaiting_answer")
RUN_ENDED = ("done", *_STOPPED)
TASK_HANDED_OVER = ("blocked", "needs_person")

MAX_ATTEMPTS = 3


def require_edge(edges: Edges, source: str | None, target: str) -> None:
    if target not in edges[source]:
        raise ValueError(f"no transition from {source} to {target}")
