"""The analysis libraries of this Python."""

import gc
import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import Any

KNOWN = """
    pandas numpy matplotlib seaborn scipy scikit-learn statsmodels pyarrow openpyxl duckdb polars pytest
"""
KIT_WITHOUT_SCIPY = "record|export|keep|join|summarize|distribution|by_group|by_period|explain_change"
# Slow to import, so a process that forks loads them once, when code first names them.
HEAVY = {
    rf"scipy|\bkit\b(?!\.({KIT_WITHOUT_SCIPY})\b)": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": ["sklearn.linear_model", "sklearn.cluster"],
    "statsmodels": ["statsmodels.api"],
}
LIKELY = ["scipy.stats", "seaborn"]
DEFERRED = ("stats", "optimize", "special")


def installed() -> dict[str, str]:
    found = {}
    for name in KNOWN.split():
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def preload(modules: list[str]) -> None:
    for module in modules:
        if module not in sys.modules:
            with kept_for_good(), suppress(ImportError):
                importlib.import_module(module)


def named_in(code: str) -> list[str]:
    return [module for sign, modules in HEAVY.items() if re.search(sign, code) for module in modules]


def list_fonts() -> None:
    """Has matplotlib list its fonts, less the PostScript metrics: they take most of the time and draw no PNG.

    Their parser is private, so if it has moved the list is merely slower to make.
    """
    with suppress(ImportError):
        metrics = vars(importlib.import_module("matplotlib._afm"))
        parser, metrics["AFM"] = metrics.get("AFM"), None  # a font that fails to load is passed over
        try:
            importlib.import_module("matplotlib.font_manager")
        finally:
            metrics["AFM"] = parser


@contextmanager
def kept_for_good() -> Iterator[None]:
    """Hides what is loaded from the collector, which would be slow and make each fork copy every page."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def scipy_deferred() -> Iterator[None]:
    """In here, `from scipy import stats` loads nothing until it is used. It would double the start-up."""
    import scipy

    for name in DEFERRED:
        setattr(scipy, name, _Deferred(f"scipy.{name}"))
    try:
        yield
    finally:
        for name in DEFERRED:
            if isinstance(getattr(scipy, name), _Deferred):
                delattr(scipy, name)


class _Deferred:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)
