"""How long a service asks us to wait."""

import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

_LONGEST = 3600.0


def retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a number or an HTTP date; 0 where the header is missing or unreadable."""
    text = headers.get("retry-after", "")
    try:
        seconds = float(text)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
        except ValueError:
            return 0
    return min(seconds, _LONGEST) if seconds > 0 else 0
