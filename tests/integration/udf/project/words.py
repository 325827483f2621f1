from __future__ import annotations

import os

STOP_WORDS: set[str] = set()


def setup() -> None:
    STOP_WORDS.add("the")


def words_py(text: str) -> int:
    print("a line without its end", end="")
    os.write(1, b"\x00\x01 bytes\n")
    return len([word for word in text.split() if word not in STOP_WORDS])
