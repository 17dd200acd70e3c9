"""Clearing up that no request triggers."""

import threading
from contextlib import AbstractContextManager, suppress

from bot.workflow import endings
from bot.workflow.forgetting import delete_expired
from bot.workflow.services import Services
from bot.workflow.states import RUN_BUSY, RUN_WAITING
from bot.workflow.step import Step
from storage.records import Job
from storage.store import LockedError, Store


def keep_house(services: Services) -> None:
    _cancel_abandoned_terminal_runs(services)
    delete_expired(services.store, services.settings.retention_days)


def attend(store: Store, thread_id: int) -> AbstractContextManager[None]:
    """Held by `analyze` while it lives. Unlike a Slack thread, its runs have nobody to come back to."""
    return store.lock(f"threads/{thread_id}/attended.lock")


def _cancel_abandoned_terminal_runs(services: Services) -> None:
    store = services.store
    unfinished = set(store.runs.threads_in_states((*RUN_BUSY, *RUN_WAITING), "terminal"))
    for thread_id in unfinished | {job.thread_id for job in store.jobs.queue("terminal")}:
        with suppress(LockedError), attend(store, thread_id), store.transaction():
            step = Step(services, Job(thread_id=thread_id, lane="urgent"), threading.Event())
            endings.cancel(step, step.open_run(), None)
            store.jobs.delete(thread_id=thread_id)
