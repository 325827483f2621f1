"""Gini's coefficient: 0 when all values are equal, and near 1 when one has everything."""


def map(value: float) -> list[float]:
    return [value]


def reduce(a: list[float], b: list[float]) -> list[float]:
    a.extend(b)
    return a


def finish(values: list[float]) -> float:
    count = len(values)
    weighted = sum((2 * place - count - 1) * value for place, value in enumerate(sorted(values), 1))
    return weighted / (count * sum(values))
