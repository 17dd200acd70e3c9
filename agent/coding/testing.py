"""Runs the repository's tests in the sandbox, and says how they went."""

import re
import threading
from importlib.resources import files
from pathlib import Path

from agent.coding.change import Change, PytestRun
from agent.coding.checkout import Checkout
from agent.models import Execution, Phrase
from agent.sandbox.protocol import Job, Sandbox

OUTPUT_CHARACTERS = 16_000
_TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
_ALL_PASSED, _NONE_COLLECTED = 0, 5  # pytest's exit statuses

_NO_TESTS = Phrase(en="there was no test to run", ja="実行できるテストがありません")
_NOT_LOADED = Phrase(
    en="pytest could not load them, or stopped early",
    ja="pytest がテストを読み込めないか、途中で停止しました",
)
_CRASHED = Phrase(en="pytest ended without a result", ja="pytest が結果を返さずに終了しました")
_PAST_LIMIT = {
    "timeout": Phrase(en="they exceeded the time limit", ja="制限時間を超えました"),
    "memory": Phrase(en="they exceeded the memory limit", ja="メモリの上限を超えました"),
    "disk": Phrase(en="they exceeded the disk limit", ja="ディスクの上限を超えました"),
}


def run_tests(sandbox: Sandbox, key: str, folder: Path, change: Change, cancel: threading.Event) -> Change:
    checkout = Checkout(folder).require()
    checkout.restore(change.snapshot)
    changed_tests = list(filter(_TEST_FILE.fullmatch, checkout.changed_files()))
    source = (files("agent.coding") / "pytest_job.py").read_text(encoding="utf-8")
    job = Job(key, f"{source}\nmain({changed_tests!r})", {}, folder / "test-output", work_tree=checkout.tree)
    return change.model_copy(update={"tests": _judge(sandbox.run(job, cancel), change.snapshot)})


def _judge(execution: Execution, snapshot: str) -> PytestRun:
    crash = execution.crash
    counts = {value.name: value.value for value in execution.values if isinstance(value.value, int)}
    output = "\n".join(filter(None, [execution.stdout, execution.stderr, crash.message if crash else ""]))
    run = PytestRun(
        snapshot=snapshot,
        outcome="could_not_run",
        passed=counts.get("passed", 0),
        failed=counts.get("failed", 0),
        skipped=counts.get("skipped", 0),
        output=output[-OUTPUT_CHARACTERS:],  # pytest sums up at the end
    )
    status = counts.get("status")
    if crash or status is None:
        run.reason = _PAST_LIMIT.get(crash.kind if crash else "", _CRASHED)
    elif run.failed:
        run.outcome = "failed"
    elif status not in (_ALL_PASSED, _NONE_COLLECTED) or counts.get("unfinished"):
        run.reason = _NOT_LOADED
    elif not run.passed:
        run.reason = _NO_TESTS
    else:
        run.outcome = "passed"
    return run


def describe_tests(change: Change) -> Phrase:
    tests = change.current_tests
    if tests is None:
        return Phrase(en="The tests have not been run.", ja="テストはまだ実行されていません。")
    if tests.reason:
        return Phrase(
            en=f"The tests could not run: {tests.reason.en}.",
            ja=f"テストを実行できませんでした（{tests.reason.ja}）。",
        )
    kinds = [
        (tests.failed, "failed", "失敗"),
        (tests.passed, "passed", "成功"),
        (tests.skipped, "skipped", "スキップ"),
    ]
    english = ", ".join(f"{count:,} {word}" for count, word, _ in kinds if count)
    japanese = "、".join(f"{word} {count:,} 件" for count, _, word in kinds if count)
    return Phrase(en=f"Tests: {english}.", ja=f"テスト: {japanese}。")
