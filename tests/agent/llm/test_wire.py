"""What cannot be seen through a loopback server: bodies meant for OpenAI's own host, and odd text."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from agent.llm import ModelConfig, Prompt
from agent.llm.requests import structured_request
from agent.llm.schemas import MisfitError, parse, strict_schema
from agent.models import Narrative, Review
from tests.standins.openai_rules import broken_rules

quick = settings(max_examples=100, derandomize=True, deadline=None)


def body_for(api, base_url=None, model="gpt-6.1-terra", request="q"):
    return structured_request(ModelConfig("k", base_url, api=api), model, Review, Prompt("r", "c", request))


def test_openai_caches_the_rules_and_context_but_not_the_request(api):
    body = body_for(api)
    parts = [part for message in body.get("input") or body["messages"] for part in message["content"]]
    assert ["prompt_cache_breakpoint" in part for part in parts] == [True, True, False]
    assert body["prompt_cache_options"] == {"mode": "explicit"}
    assert body["prompt_cache_key"] == body_for(api, request="another")["prompt_cache_key"]
    assert broken_rules(body, chat=api == "chat") == []


def test_cache_options_go_only_where_they_are_known(api):
    assert "explicit" not in json.dumps(body_for(api, model="gpt-5.5"))
    assert "prompt_cache" not in json.dumps(body_for(api, "https://api.openai.com.example/v1"))


def test_a_local_server_gets_the_limit_that_it_obeys():
    assert body_for("chat", "http://localhost/v1", "llama3")["max_tokens"] == 16_000


def test_the_standin_rejects_what_openai_would():
    body = body_for("responses") | {"temperature": 0, "store": True}
    body["text"] = {"format": {"name": "N", "strict": True, "schema": Narrative.model_json_schema()}}
    broken = " ".join(broken_rules(body, chat=False))
    assert all(word in broken for word in ("temperature", "store", "default", "additionalProperties"))


def test_fields_named_like_schema_keywords_survive():
    class Odd(BaseModel):
        title: str = ""
        default: list[str] = []

    assert strict_schema(Odd)["properties"] == {
        "title": {"type": "string"},
        "default": {"type": "array", "items": {"type": "string"}},
    }


@quick
@given(st.text(), st.sampled_from(["%s", "```json\n%s\n```", "<think>{x}</think>%s", "Use {x}:```\n%s```"]))
def test_any_text_survives_its_wrapping(text, wrapping):
    review = Review(observation=text, is_completed=True)
    assert parse(Review, wrapping % review.model_dump_json()) == review


def test_no_part_of_a_cut_reply_passes_for_the_whole():
    whole = json.dumps({"answer": "```json\n{", "limits": [{"answer": "inner"}]})
    for end in range(len(whole)):
        with pytest.raises(MisfitError):
            parse(Narrative, whole[:end])


def test_raw_newlines_and_half_emoji_are_tolerated():
    assert parse(Narrative, '{"answer": "a\nb \\ud83d"}').answer == "a\nb ?"
