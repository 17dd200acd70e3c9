"""Refusing new work early, while a refusal can still be stored and said."""

from agent.errors import InputError
from agent.models import Phrase
from bot.workflow.states import RUN_BUSY
from bot.workflow.step import Step

DISK_FULL = Phrase(
    en="My disk is full, so I cannot take on work. Ask an operator to free some space, then try again.",
    ja="ディスクの空き容量がなく、処理できません。管理者に容量の確保を依頼してから、もう一度お試しください。",
)


def require_room(step: Step) -> None:
    if step.store.free_bytes() < step.settings.min_free_mb * 1024 * 1024:
        raise InputError(DISK_FULL.en, DISK_FULL.ja)
    limit = step.settings.max_runs
    if step.store.runs.count_in_states(RUN_BUSY) >= limit:
        raise InputError(
            f"Sorry, I am at my limit of {limit} runs in progress. Please try again in a few minutes.",
            f"申し訳ありません。実行中の分析が上限の {limit} 件に達しています。"
            "数分後にもう一度お試しください。",
        )
