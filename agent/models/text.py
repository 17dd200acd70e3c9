"""The product's own words, in the two languages it speaks."""

from typing import Literal

from pydantic import BaseModel

Language = Literal["en", "ja"]


class Phrase(BaseModel, frozen=True):
    """Plain text in English and Japanese, written side by side so that neither is forgotten."""

    en: str
    ja: str

    def say(self, language: Language) -> str:
        return self.ja if language == "ja" else self.en
