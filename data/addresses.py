"""Which machine an address names."""

import ipaddress
from urllib.parse import urlsplit

from data.errors import InputError

_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def origin_of(url: str) -> str:
    """Scheme, host and port, in one spelling. Parsers disagree about a URL with a user in it."""
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
        if parts.scheme in _PORTS and parts.hostname and not set(parts.netloc) & set("@\\ "):
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return f"{parts.scheme}://{host}:{port}"
    except (ValueError, KeyError):
        pass
    raise InputError("Write the server's address like http://localhost:11434/v1, with no password.")
