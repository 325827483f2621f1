from __future__ import annotations


def setup() -> None:
    """Runs once in each worker. Load a model or a word list here."""


def NAME(value: float | str) -> float | None:
    """Gets one value and gives one result, or None for no result."""
    return len(value) if isinstance(value, str) else value
