"""HTTP details that the model and search clients share."""

import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache

import httpx2

_LONGEST = 3600.0


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, and each client would do it again."""
    return httpx2.create_ssl_context()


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
