"""What generated code imports: recording, row counts, vetted statistics and the chart style.

It is copied into sandboxes and loaded under the name `kit`, so it imports itself only relatively,
and nothing else but numpy, pandas, scipy and matplotlib.
"""

from . import session, style
from .change import explain_change
from .correlation import correlate
from .describe import by_group, by_period, distribution, summarize
from .groups import compare_groups, compare_paired
from .periods import recent
from .rates import associate, compare_rates
from .regression import regress
from .results import export, record
from .rows import join, keep
from .series import seasonality, trend

__all__ = [
    "associate",
    "by_group",
    "by_period",
    "compare_groups",
    "compare_paired",
    "compare_rates",
    "correlate",
    "distribution",
    "explain_change",
    "export",
    "join",
    "keep",
    "recent",
    "record",
    "regress",
    "seasonality",
    "session",
    "style",
    "summarize",
    "trend",
]
