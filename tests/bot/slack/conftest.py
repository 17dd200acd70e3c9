import pytest

from tests.bot.slack.bench import Bench
from tests.standins.slack import SlackStandIn


@pytest.fixture
def slack():
    with SlackStandIn() as standin:
        yield standin


@pytest.fixture
def bench(slack, tmp_path, monkeypatch):
    """A store and an inbox. The test starts the front when it is ready for it."""
    monkeypatch.setattr("bot.slack.messages.SETTLE_SECONDS", 0.05)
    monkeypatch.setattr("bot.slack.uploads.SETTLE_SECONDS", 0.05)
    monkeypatch.setattr("bot.slack.delivery._FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr("bot.slack.front._STOP_SECONDS", 0.1)
    bench = Bench(slack, tmp_path)
    yield bench
    bench.stop()
    assert slack.violations == []
