"""Tells whether a figure shows any data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle


def is_blank(figure: Figure) -> bool:
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    if not panels:
        return not (figure.images or any(t.get_text() != figure.get_suptitle() for t in figure.texts))
    return not any(_shows_data(axes) for axes in panels)


def _shows_data(axes: Axes) -> bool:
    # A reference line (axhline) spans the axes whatever the data, so it does not count.
    lines = (line for line in axes.lines if line.get_transform().contains_branch(axes.transData))
    return (
        any(_has_point(line.get_xydata()) for line in lines)
        or any(_has_area(patch) for patch in axes.patches)
        or any(_has_marks(collection) for collection in axes.collections)
        or any(_has_number(image.get_array()) for image in axes.images)
        or bool(axes.tables)
        or (bool(axes.texts) and not axes.axison)  # a headline figure, drawn as text
    )


def _has_area(patch: Any) -> bool:
    if isinstance(patch, Rectangle):
        area = patch.get_width() * patch.get_height()
        return bool(area != 0 and area == area)
    return _has_point(patch.get_path().vertices)


def _has_marks(collection: Any) -> bool:
    if isinstance(collection, PathCollection):
        return _has_point(collection.get_offsets())
    if collection.get_array() is not None:
        return _has_number(collection.get_array())
    return any(_has_point(path.vertices) for path in collection.get_paths())


def _has_point(points: Any) -> bool:
    return bool(_finite(points).reshape(-1, 2).all(axis=1).any())


def _has_number(values: Any) -> bool:
    return values is not None and bool(_finite(values).any())


def _finite(values: Any) -> Any:
    return np.isfinite(np.ma.asarray(values, dtype=float).filled(np.nan))
