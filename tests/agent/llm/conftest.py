import pytest

from agent.llm import LanguageModel, ModelConfig, connection
from tests.standins.meter import RecordingMeter
from tests.standins.openai import OpenAIStandIn

KEY = "sk-canary-1234567890"


@pytest.fixture
def server():
    with OpenAIStandIn(api_key=KEY) as standin:
        yield standin
    assert standin.violations == []


@pytest.fixture(params=["responses", "chat"])
def api(request):
    return request.param


@pytest.fixture
def connect(server, api, monkeypatch):
    monkeypatch.setattr(connection, "_PAUSES", (0, 0))
    return lambda **settings: LanguageModel(
        ModelConfig(**{"api_key": KEY, "base_url": server.url, "api": api} | settings)
    )


@pytest.fixture
def meter():
    return RecordingMeter()
