"""Small helpers for text that people read."""

import re
from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[str]) -> str:
    *first, last = list(words) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def natural_order(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts frame2 before frame10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text


def name_from_key(key: str) -> str:
    words = key.replace("_", " ")
    return words[:1].upper() + words[1:]


def key_from_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:50]
