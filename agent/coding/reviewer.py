"""The reviewer proposes an approval; the code here decides whether it can stand."""

from pathlib import Path

from agent.coding.change import Change, ChangeRequest
from agent.coding.checkout import Checkout
from agent.coding.context import describe_context
from agent.coding.replies import ChangeReview
from agent.coding.testing import describe_tests
from agent.llm import LanguageModel, Meter, Prompt
from agent.models import Phrase, Plan
from agent.prompts import render

MAX_DIFF_CHARACTERS = 150_000

_EMPTY = Phrase(en="No file was changed.", ja="変更されたファイルがありません。")
_TOO_LONG = Phrase(
    en=f"The diff is too long to review (over {MAX_DIFF_CHARACTERS:,} characters). Make a smaller change.",
    ja=f"差分が長すぎてレビューできません（{MAX_DIFF_CHARACTERS:,} 文字超）。変更を小さくしてください。",
)
_UNEXPLAINED = Phrase(
    en="The reviewer did not approve, and gave no reason.",
    ja="レビューで承認されませんでしたが、理由は示されていません。",
)


def review(
    model: LanguageModel, folder: Path, request: ChangeRequest, plan: Plan, change: Change, meter: Meter
) -> Change:
    """Approves the change, or opens the next round with comments."""
    checkout = Checkout(folder).require()
    checkout.restore(change.snapshot)
    diff, tests = checkout.diff(), change.current_tests
    if not diff or len(diff) > MAX_DIFF_CHARACTERS:  # what was not read whole cannot be approved
        return _sent_back(change, [(_TOO_LONG if diff else _EMPTY).say(request.language)])
    prompt = Prompt(
        rules=render("coding_reviewer", request=request),
        context=describe_context(checkout, request, plan),
        request=render("coding_reviewer_request", change=change, diff=diff, result=describe_tests(change).en),
    )
    verdict = model.ask("reviewer", ChangeReview, prompt, meter)
    comments = [comment.strip() for comment in verdict.comments if comment.strip()]
    if not tests or tests.outcome != "passed":
        return _sent_back(change, [describe_tests(change).say(request.language), *comments])
    if not verdict.is_approved:
        return _sent_back(change, comments or [_UNEXPLAINED.say(request.language)])
    return change.model_copy(update={"approved_snapshot": change.snapshot, "comments": []})


def _sent_back(change: Change, comments: list[str]) -> Change:
    fresh = {"round": change.round + 1, "steps": 0, "is_finished": False, "ran_out_of_steps": False}
    return change.model_copy(update={**fresh, "approved_snapshot": None, "comments": comments})
