"""Who may look: the Host header and the token."""

import hmac
import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from werkzeug.datastructures import Authorization


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    host: str  # that the server listens on
    token: str | None

    def allows_host(self, header: str) -> bool:
        """A foreign name that resolves to this machine is how a web page would reach us (DNS rebinding)."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        if is_loopback(self.host) or is_loopback(name):
            return is_loopback(name)
        return bool(_address(name)) or name in (self.host.lower(), socket.gethostname().lower())

    def admits(self, credentials: Authorization | None) -> bool:
        """The token is a browser's Basic password or a script's Bearer token, so it is never in a URL."""
        if self.token is None:
            return True
        given = (credentials.token or credentials.password or "") if credentials else ""
        return hmac.compare_digest(given.encode(), self.token.encode())
