"""Says what a review is about."""

import re

TOPICS = {"delivery": r"deliver|parcel|courier", "price": r"price|value", "quality": r"quality|fabric|seams"}
patterns: dict[str, re.Pattern[str]] = {}


def setup() -> None:
    patterns.update((name, re.compile(words, re.IGNORECASE)) for name, words in TOPICS.items())


def topic(text: str) -> str:
    """The first topic that the text mentions."""
    return next((name for name, pattern in patterns.items() if pattern.search(text)), "other")
