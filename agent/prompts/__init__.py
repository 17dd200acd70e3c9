"""One Jinja file per role. A missing variable raises, so a prompt never goes out half empty."""

import json

from jinja2 import Environment, PackageLoader, StrictUndefined


def _quote(value: object) -> str:
    """JSON keeps untrusted text on one line and inside its quotes, so it reads as data."""
    return json.dumps(value, ensure_ascii=False)


def _clip(text: str, limit: int) -> str:
    """Keeps both ends: a traceback's point is at the bottom, a printout's often at the top."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[... {len(text) - limit} characters left out ...]\n{text[-limit // 2 :]}"


_templates = Environment(
    loader=PackageLoader("agent", "prompts"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.filters.update(quote=_quote, clip=_clip)


def render(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.jinja").render(values).strip()
