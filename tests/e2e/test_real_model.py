"""Opt-in: the whole loop on a real model. It shows that untidy output ends visibly, not that it is right."""

import json
import os
import re

import pytest

from tests.bots import environment, run_command
from tests.replies import SALES

URL, MODEL = os.environ.get("THREADSHEET_TEST_MODEL_URL"), os.environ.get("THREADSHEET_TEST_MODEL")
HOUR = 3600


@pytest.mark.skipif(not (URL and MODEL), reason="set THREADSHEET_TEST_MODEL_URL and THREADSHEET_TEST_MODEL")
@pytest.mark.timeout(HOUR)
def test_a_real_models_run_ends_with_a_report_a_question_or_a_named_cause(tmp_path):
    (tmp_path / "sales.csv").write_bytes(SALES)
    model = {"OPENAI_BASE_URL": URL, "OPENAI_MODEL": MODEL}
    env = environment(tmp_path, model, model_images=False, model_timeout=HOUR, model_max_output_tokens=800)
    arguments = ["analyze", "sales.csv", "-q", "What is the total amount?", "--yes", "--json", "--out", "out"]
    done = run_command(tmp_path, *arguments, env=env, timeout=HOUR)
    print(done.stderr)
    outcome = json.loads(done.stdout)
    assert "went wrong on my side" not in done.stderr
    assert outcome["usage"]["output_tokens"] > 0, "the model was reached"
    assert outcome["report"] or re.search(r"(❓|⚠️) \w.*", done.stderr.rpartition("7 rows")[2])
    assert {task["status"] for task in outcome["tasks"]} <= {"done", "blocked", "needs_person"}
