"""Opt-in: the whole loop on a real model. It shows that untidy output ends visibly, not that it is right."""

import json
import os

import pytest

from tests.bots import environment, run_command
from tests.replies import SALES

URL, MODEL = os.environ.get("THREADSHEET_TEST_MODEL_URL"), os.environ.get("THREADSHEET_TEST_MODEL")
HOUR = 3600


@pytest.mark.skipif(not (URL and MODEL), reason="set THREADSHEET_TEST_MODEL_URL and THREADSHEET_TEST_MODEL")
@pytest.mark.timeout(HOUR)
def test_a_real_model_gets_from_a_question_to_a_report(tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES)
    model = {"OPENAI_BASE_URL": URL, "OPENAI_MODEL": MODEL}
    env = environment(tmp_path, model, model_images=False, model_timeout=HOUR, model_max_output_tokens=800)
    arguments = ["analyze", "sales.csv", "-q", "What is the total amount?", "--yes", "--json", "--out", "out"]
    done = run_command(tmp_path, *arguments, env=env, timeout=HOUR)
    print(done.stderr)
    outcome = json.loads(done.stdout)
    assert "went wrong on my side" not in done.stderr
    assert outcome["usage"]["calls"] >= 2 and (tmp_path / "out" / "report.md").exists()
    assert {task["status"] for task in outcome["tasks"]} <= {"done", "blocked", "needs_person"}
