"""The progress message, and noticing that the last task has ended."""

from collections.abc import Iterator
from contextlib import contextmanager

from agent.models import Phrase
from bot.workflow.cards import cancel_button, shorten
from bot.workflow.details import details_of, update_details
from bot.workflow.moves import attempt_number, move_run
from bot.workflow.states import RUN_BUSY, TASK_LANES
from bot.workflow.step import Step
from storage.messages import Card, Part
from storage.records import Run, TaskRow

# Writing, executing and reviewing share one word: Slack's edits are too scarce to spend on each.
_WORKING = ("⏳", Phrase(en="working", ja="実行中"))
_ENDINGS = {
    "done": ("✅", Phrase(en="done", ja="完了")),
    "blocked": ("⛔", Phrase(en="blocked", ja="ブロック")),
    "needs_person": ("⚠️", Phrase(en="needs a person", ja="要確認")),
    "skipped": ("⏭️", Phrase(en="skipped", ja="スキップ")),
    "cancelled": ("⏹️", Phrase(en="stopped", ja="中止")),
}
_STAGES = {
    "researching": Phrase(en="Searching the web…", ja="ウェブを検索しています…"),
    "running": Phrase(en="Running the analysis…", ja="分析を実行しています…"),
    "reporting": Phrase(en="Writing up and checking the figures…", ja="結果をまとめ、数値を照合しています…"),
    "programming": Phrase(en="Writing the change…", ja="コードを変更しています…"),
    "testing": Phrase(en="Running the tests…", ja="テストを実行しています…"),
    "reviewing": Phrase(en="Reviewing the change…", ja="変更をレビューしています…"),
    "publishing": Phrase(en="Opening the pull request…", ja="プルリクエストを作成しています…"),
    "done": Phrase(en="Finished", ja="完了しました"),
    "failed": Phrase(en="Stopped", ja="停止しました"),
    "cancelled": Phrase(en="Stopped", ja="停止しました"),
}


@contextmanager
def task_commit(step: Step, run: Run) -> Iterator[None]:
    with step.commit():
        yield
        if details_of(run).tasks_ahead:
            run = update_details(step.store, run, tasks_ahead=0)
        tasks_changed(step, run)


def tasks_changed(step: Step, run: Run) -> None:
    if not any(row.state in TASK_LANES for row in step.store.tasks.find(run_id=run.id)):
        run = move_run(step, run, "reporting")
    show_progress(step, run)


def open_progress(step: Step, run: Run) -> None:
    ahead = step.store.jobs.tasks_ahead_of(run.id)
    if ahead > 2 * step.services.sandbox.capacity:
        run = update_details(step.store, run, tasks_ahead=ahead)
    step.say(_card(step, run), run, _slot(run))


def show_progress(step: Step, run: Run) -> None:
    if run.state in _STAGES:
        step.edit(_card(step, run), run, _slot(run))


def _slot(run: Run) -> str:
    return f"progress:{run.id}"


def _card(step: Step, run: Run) -> Card:
    parts = [Part(lead=_STAGES[run.state].say(step.language))]
    rows = step.store.tasks.find(run_id=run.id)
    if rows and (run.kind != "follow_up" or attempt_number(rows[0]) > 1):
        parts.append(Part(text="\n".join(_line(step, row) for row in rows)))
    is_busy = run.state in RUN_BUSY
    if is_busy and (ahead := details_of(run).tasks_ahead):
        text = step.words(
            f"Waiting in the queue: {ahead} tasks are ahead.", f"順番待ちです（先行タスク {ahead} 件）。"
        )
        parts.append(Part(text=text, style="note"))
    if is_busy and (number := details_of(run).change.round) > 1:
        parts.append(Part(text=step.words(f"Round {number}", f"{number} 回目"), style="note"))
    if run.approver:
        parts.append(Part(text=step.words("Approved by", "承認者:"), person=run.approver, style="note"))
    return Card(kind="progress", parts=parts, buttons=[cancel_button(step, run)] if is_busy else [])


def _line(step: Step, row: TaskRow) -> str:
    icon, phrase = _ENDINGS.get(row.state, _WORKING)
    status = phrase.say(step.language)
    if (attempt := attempt_number(row)) > 1:
        status += step.words(f", attempt {attempt}", f"、{attempt} 回目")
    return f"{icon} {row.number}. {shorten(row.task.hypothesis, 100)} ({status})"
