"""Small helpers for text that people read."""

import re
from collections.abc import Collection, Iterable, Sequence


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


def new_key(name: str, taken: Collection[str]) -> str:
    stem = key_from_name(name) or "item"
    numbered = (f"{stem}_{number}" for number in range(2, len(taken) + 3))
    return next(key for key in (stem, *numbered) if key not in taken)


def keys_for_rows(rows: Sequence[tuple[str | None, str]], retired: Iterable[str] = ()) -> list[str]:
    """An editor's rows, as key and name. A row keeps its key; a new one gets a key that nothing has had."""
    taken, keys = {key for key, _ in rows if key} | set(retired), []
    for key, name in rows:
        keys.append(key or new_key(name, taken))
        taken.add(keys[-1])
    return keys
