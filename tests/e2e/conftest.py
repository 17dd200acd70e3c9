import pytest

from agent.sandbox.local import LocalSandbox
from tests.bots import Bot, environment, model_env
from tests.replies import answer_simply
from tests.standins.openai import OpenAIStandIn
from tests.standins.slack import SlackStandIn


@pytest.fixture(scope="session")
def warm_sandbox(tmp_path_factory):
    sandbox = LocalSandbox(tmp_path_factory.mktemp("sandbox"))
    yield sandbox
    sandbox.close()


@pytest.fixture
def slack():
    with SlackStandIn() as standin:
        yield standin
        assert standin.violations == []


@pytest.fixture
def model():
    with OpenAIStandIn() as standin:
        answer_simply(standin)
        yield standin
        assert standin.violations == []


@pytest.fixture
def start_bot(tmp_path, slack, model, warm_sandbox):
    bots = []

    def start(*env, **settings):
        parts = (slack.env, model_env(model), *env)
        bots.append(Bot(environment(tmp_path, *parts, **settings), warm_sandbox))
        return bots[-1]

    yield start
    for bot in bots:
        bot.stop()


@pytest.fixture
def bot(start_bot):
    return start_bot()
