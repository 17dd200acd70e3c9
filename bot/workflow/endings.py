"""Stopping a run before its end, and taking it up again."""

import time

from agent.models import Phrase
from bot.workflow.cards import failure_card, failure_slot, plan_slot
from bot.workflow.moves import move_run, move_task
from bot.workflow.progress import show_progress, tasks_changed
from bot.workflow.states import TASK_LANES
from bot.workflow.step import Step
from bot.workflow.tasks import resume_state
from storage.messages import Card, Part
from storage.records import Job, Run


def cancel(step: Step, run: Run, user: str | None) -> None:
    note = Part(
        text=step.words("Cancelled by", "キャンセルしました:")
        if user
        else step.words("Cancelled", "キャンセルしました"),
        person=user,
    )
    step.retire(run, plan_slot(run), note)
    run = _stop(step, run, "cancelled")
    step.say(Card(parts=[note]), run)


def fail(step: Step, run: Run, cause: Phrase, resumable: bool) -> None:
    run = _stop(step, run, "failed", failure=cause, failed_in=run.state)
    step.say(failure_card(step, cause, run if resumable else None), run, failure_slot(run))


def _stop(step: Step, run: Run, state: str, **changes: object) -> Run:
    """Deleting the jobs is what stops them: the scheduler signals any step whose job has gone."""
    step.store.jobs.delete(run_id=run.id)
    rows = step.store.tasks.find(run_id=run.id)
    for row in rows:
        if row.state in TASK_LANES:
            move_task(step, run, row, "cancelled")
    run = move_run(step, run, state, **changes)
    show_progress(step, run)
    if any(row.state == "done" for row in rows):
        step.store.jobs.add(Job(thread_id=run.thread_id, lane="run", run_id=run.id))  # to report on those
    return run


def resume(step: Step, run: Run) -> None:
    assert run.failed_in
    run = reopen(step, run, run.failed_in)
    if run.state == "running":
        for row in step.store.tasks.find(run_id=run.id, state="cancelled"):
            move_task(step, run, row, resume_state(row))
        tasks_changed(step, run)
    else:
        show_progress(step, run)


def reopen(step: Step, run: Run, state: str) -> Run:
    step.store.jobs.delete(run_id=run.id)
    step.retire(run, failure_slot(run), Part(text=step.words("Trying again…", "再試行しています…")))
    started_at = time.time() if run.started_at else None
    return move_run(step, run, state, failure=None, failed_in=None, started_at=started_at)
