"""OpenAI's web search tool: the request, and the pages in its reply."""

from dataclasses import dataclass

from agent.llm.config import ModelConfig, Prompt
from agent.llm.replies import answer_parts, output_items
from agent.llm.requests import Json, responses_request


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    text: str
    relayed: bool = False  # the text is a model's account of the page, not the page's own words


def search_request(config: ModelConfig, model: str, prompt: Prompt) -> Json:
    return responses_request(config, model, prompt) | {
        "tools": [{"type": "web_search"}],
        "tool_choice": "required",
        "max_tool_calls": 3,
        "include": ["web_search_call.results"],
    }


def read_pages(body: Json) -> list[Page]:
    """What the model wrote with a citation, and the search engine's snippets. The rest is memory."""
    snippets = [
        Page(result.get("title") or "", result["url"], result["snippet"])
        for call in output_items(body, "web_search_call")
        for result in call.get("results") or []
        if result.get("url") and result.get("snippet")
    ]
    return [page for part in answer_parts(body) for page in _cited_passages(part)] + snippets


def _cited_passages(part: Json) -> list[Page]:
    """A citation follows its claim: it covers its paragraph, back to the citation before."""
    text = part.get("text") or ""
    citations = [note for note in part.get("annotations") or [] if note.get("type") == "url_citation"]
    pages, passage, covered = [], "", 0
    for citation in sorted(citations, key=lambda note: note["start_index"]):
        before = text[covered : citation["start_index"]].strip()
        if any(map(str.isalnum, before)):  # otherwise it shares the passage of the citation beside it
            passage = before.rpartition("\n\n")[2]
        covered = citation["end_index"]
        if passage:
            pages.append(Page(citation.get("title") or "", citation["url"], passage, relayed=True))
    return pages
