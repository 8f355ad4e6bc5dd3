"""Figures and values, worded alike wherever a person sees them."""

from __future__ import annotations


def share(confidence: float) -> str:
    """No repair is certain, so rounding must not say that one is."""
    return f"{min(confidence, 0.99):.2f}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def counted(count: int, noun: str = "value") -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
