"""From a request to a pull request. Each function is one step, safe to repeat after a crash."""

from agent.coding.change import MAX_ROUNDS, Change, ChangeRequest
from agent.coding.checkout import diff_summary, patch
from agent.coding.planner import plan_change
from agent.coding.programmer import program
from agent.coding.repository import Repository
from agent.coding.reviewer import review
from agent.coding.testing import describe_tests, run_tests

__all__ = [
    "MAX_ROUNDS",
    "Change",
    "ChangeRequest",
    "Repository",
    "describe_tests",
    "diff_summary",
    "patch",
    "plan_change",
    "program",
    "review",
    "run_tests",
]
