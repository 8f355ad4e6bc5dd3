"""Short names for values, the same in every run and on every system."""

from __future__ import annotations

import zlib


def digest(*parts: object, length: int = 16) -> str:
    return sha256(ascii(parts).encode())[:length]


def sha256(content: bytes) -> str:
    import hashlib  # loads OpenSSL, which `lint` does without

    return hashlib.sha256(content).hexdigest()


def crc(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))
