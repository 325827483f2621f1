"""The mean of a group. Replace its three steps with your own."""

from __future__ import annotations


def map(value: float) -> tuple[float, int]:
    """Turns one value into a state."""
    return value, 1


def reduce(a: tuple[float, int], b: tuple[float, int]) -> tuple[float, int]:
    """Joins the states of two neighbouring runs of values. It must be associative."""
    return a[0] + b[0], a[1] + b[1]


def finish(state: tuple[float, int]) -> float:
    """Turns the state of the whole group into its result."""
    return state[0] / state[1]
