"""Short names for texts. Stored keys and ids are made of them, so the same text must give the same name for ever."""

import hashlib


def digest(content: str | bytes, length: int = 64) -> str:
    """The first hex digits of its SHA-256."""
    return hashlib.sha256(content.encode(errors="replace") if isinstance(content, str) else content).hexdigest()[
        :length
    ]
