"""The analysis libraries of this Python."""

from contextlib import suppress
from importlib import metadata

KNOWN = """
    pandas numpy matplotlib seaborn scipy scikit-learn statsmodels pyarrow openpyxl duckdb polars pytest
"""
# Slow to import, so a process that forks loads them once, when code first names them.
HEAVY = {
    "scipy": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": ["sklearn.base"],
    "statsmodels": ["statsmodels.api"],
}
LIKELY = ["scipy.stats", "seaborn"]


def installed() -> dict[str, str]:
    found = {}
    for name in KNOWN.split():
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def named_in(code: str) -> list[str]:
    return [module for word, modules in HEAVY.items() if word in code for module in modules]
