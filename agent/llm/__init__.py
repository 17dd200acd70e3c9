"""The one place that calls a language model."""

from agent.llm.config import DEFAULT_MODEL, Meter, ModelConfig, Prompt, Role
from agent.llm.model import LanguageModel
from agent.llm.web import Page

__all__ = ["DEFAULT_MODEL", "LanguageModel", "Meter", "ModelConfig", "Page", "Prompt", "Role"]
