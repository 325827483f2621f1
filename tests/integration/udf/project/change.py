from __future__ import annotations


def change_py(values: list[float], start: list[int], frequency: int) -> list[float | None]:
    return [None] + [(values[at] - values[at - 1]) * frequency + start[1] for at in range(1, len(values))]
