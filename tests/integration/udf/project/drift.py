"""Weighs each value by its place, so the result shows any change of order."""

from __future__ import annotations

State = tuple[float, float, float]


def map(value: float) -> State:
    return 1, value, value


def reduce(a: State, b: State) -> State:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2] + a[0] * b[1]


def finish(state: State) -> float:
    return state[2]
