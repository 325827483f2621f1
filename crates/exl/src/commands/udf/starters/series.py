from __future__ import annotations


def NAME(values: list[float]) -> list[float | None]:
    """Gets one series in time order, and gives as many results."""
    return [value - values[0] for value in values]
