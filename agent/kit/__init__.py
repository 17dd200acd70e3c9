"""What generated code imports: recording, row counts, vetted statistics and the chart style.

It is copied into sandboxes and loaded under the name `kit`, so it imports itself only relatively,
and nothing else but numpy, pandas, scipy and matplotlib.
"""

from . import session, style
from .results import export, record
from .rows import join, keep

__all__ = ["export", "join", "keep", "record", "session", "style"]
