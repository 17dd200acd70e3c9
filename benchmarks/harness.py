"""The real bot between the stand-ins, for the benchmarks that drive it from outside."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.bots import BotProcess, environment, model_env
from tests.replies import answer_simply
from tests.standins.openai import OpenAIStandIn
from tests.standins.slack import SlackStandIn


@contextmanager
def stand_ins(**slack_options):
    with (
        tempfile.TemporaryDirectory() as folder,
        SlackStandIn(**slack_options) as slack,
        OpenAIStandIn() as model,
    ):
        answer_simply(model)
        yield Path(folder), slack, model


@contextmanager
def serving(folder, slack, model, *env, **settings):
    with BotProcess(folder, environment(folder, slack.env, model_env(model), *env, **settings)) as bot:
        slack.wait_connected(120)
        yield bot


def print_table(*rows):
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
