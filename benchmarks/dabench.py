"""Scores the configured model on InfiAgent-DABench through `threadsheet analyze`. It spends real money.

The product rounds and formats figures for people, so the score is taken from the values that the code
recorded under the benchmark's names. A question is right only if all of them are.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import print_table
from bot.settings import load_settings
from bot.wiring import build_model
from storage.store import Store
from tests.bots import THREADSHEET


def wording(item):
    names = ", ".join(dict.fromkeys(re.findall(r"@(\w+)\[", item["format"])))
    return (
        f"{item['question']}\n{item['constraints']}\nThe results wanted: {item['format']}\n"
        f"Record each with kit.record, rounded as asked, under exactly these names: {names}."
    )


def is_right(value, label):
    try:
        return str(value) == label or abs(float(value) - float(label)) < 1e-6
    except (TypeError, ValueError):
        return False


def attempt(item, tables):
    with tempfile.TemporaryDirectory() as folder:
        command = [THREADSHEET, "analyze", tables / item["table"], "-q", wording(item), "--yes", "--json"]
        env = os.environ | {"THREADSHEET_DATA_DIR": f"{folder}/data"}
        started = time.monotonic()
        done = subprocess.run([*command, "--out", f"{folder}/out"], env=env, capture_output=True, text=True)
        seconds = time.monotonic() - started
        if not done.stdout:
            sys.exit(done.stderr)
        finished = Store(Path(folder, "data")).tasks.find(state="done")
    recorded = {value.name: value.value for row in finished for value in row.attempts[-1].execution.values}
    right = all(is_right(recorded.get(name), label) for name, label in item["answers"])
    outcome = json.loads(done.stdout)
    print(f"{item['id']}: {'right' if right else 'wrong'}, {outcome['status']}, {recorded}", file=sys.stderr)
    return right, outcome["usage"], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds questions.jsonl and tables/")
    parser.add_argument("--ids", type=int, nargs="+", help="only these questions")
    arguments = parser.parse_args()
    model = build_model(load_settings())
    if model is None:
        sys.exit("Set OPENAI_API_KEY or OPENAI_BASE_URL: this scores a model.")
    items = map(json.loads, (arguments.folder / "questions.jsonl").read_text().splitlines())
    chosen = [item for item in items if not arguments.ids or item["id"] in arguments.ids]
    rights, usages, seconds = zip(
        *(attempt(item, arguments.folder / "tables") for item in chosen), strict=True
    )
    costs = [usage["cost_usd"] for usage in usages]
    print_table(
        ["Model", "Right", "Tokens", "Cost", "Time a question"],
        [
            model.name("programmer"),
            f"{sum(rights)} of {len(chosen)}",
            f"{sum(usage['input_tokens'] + usage['output_tokens'] for usage in usages):,}",
            "unknown" if None in costs else f"${sum(costs):.2f}",
            f"{sum(seconds) / len(chosen):.0f} s",
        ],
    )


if __name__ == "__main__":
    main()
