import os

import pytest

_OUTSIDE = ("SLACK_", "OPENAI_", "E2B_", "TAVILY_", "GITHUB_", "THREADSHEET_")


@pytest.fixture(autouse=True, scope="session")
def _nothing_from_the_developers_machine(tmp_path_factory):
    """No key, proxy or `.env` of the developer's reaches a test, so none can call a real service."""
    from bot.settings import Settings

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(_OUTSIDE) and not name.startswith("THREADSHEET_TEST_")
            ) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("THREADSHEET_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setitem(Settings.model_config, "env_file", None)
        yield
