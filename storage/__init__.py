"""All SQL and the data folder."""

import importlib
import sys


def _import_sqlite_utils_alone() -> None:
    """It imports pandas and numpy if it can, only to know their types. The bot has no use for either."""
    hidden = [name for name in ("pandas", "numpy") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        importlib.import_module("sqlite_utils")
    finally:
        for name in hidden:
            del sys.modules[name]


_import_sqlite_utils_alone()
