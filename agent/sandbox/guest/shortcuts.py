"""Spares matplotlib from repeating itself: for one small chart it measures each label some ten times.

These methods are private, so one that has gone is left alone, and a test holds that no pixel changes.
"""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from matplotlib.font_manager import FontManager, FontProperties
from matplotlib.text import Text


@contextmanager
def remembered() -> Iterator[None]:
    """For while a finished figure is laid out and saved, when its data and the settings stand still."""
    with ExitStack() as undo:
        for owner, name, key in (
            (FontManager, "_find_fonts_by_props", _font_key),
            (Text, "_get_layout", _text_key),
        ):
            if method := getattr(owner, name, None):
                setattr(owner, name, _memoised(method, key))
                undo.callback(setattr, owner, name, method)
        if gc.isenabled():
            gc.disable()
            undo.callback(gc.enable)
        yield


def _memoised(method: Callable[..., Any], key_of: Callable[..., Hashable]) -> Callable[..., Any]:
    """Gives an object's last answer again while its key is the same. A key of None is never kept."""
    last: dict[object, tuple[Hashable, Any]] = {}

    def call(owner: object, *args: Any, **options: Any) -> Any:
        if options or (key := key_of(owner, *args)) is None:
            return method(owner, *args, **options)
        if owner not in last or last[owner][0] != key:
            last[owner] = key, method(owner, *args)
        return last[owner][1]

    return call


def _font_key(_: FontManager, font: object, *more: object) -> Hashable:
    return hash(font) if isinstance(font, FontProperties) and not more else None


def _text_key(text: Any, *_: object) -> Hashable:
    if text.get_wrap():  # depends on where the text is
        return None
    look = hash(text.get_fontproperties()), text.get_parse_math(), text.get_figure(root=True).dpi
    turn = text.get_rotation(), text.get_rotation_mode()
    return text.get_text(), look, turn, text.get_horizontalalignment(), text.get_verticalalignment()
