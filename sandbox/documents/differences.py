"""Where two sets of parameters differ, in words."""

import itertools
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sim.parameters.paths import join
from sim.parameters.validation import plain

MOST_CHANGES = 1000
_LONGEST_TEXT = 100
_WHEEL = re.compile(r"^wheels\.(\d+)\.")


class Change(NamedTuple):
    """A parameter that differs, with its values as text."""

    path: str
    a: str
    b: str


def changes_between(a: object, b: object) -> list[Change]:
    """Return the paths at which two sets of parameters differ, up to ``MOST_CHANGES``."""
    return list(itertools.islice(_changes("", plain(a), plain(b)), MOST_CHANGES))


def _changes(path: str, a: Any, b: Any) -> Iterator[Change]:
    if a == b:
        return
    if isinstance(a, dict) and isinstance(b, dict) and a.get("type") == b.get("type"):
        for key in a | b:
            yield from _changes(join(path, str(key)), a.get(key), b.get(key))
    elif isinstance(a, dict) and isinstance(b, dict):  # What they share is still of interest.
        for key in (it for it in a if it in b):
            yield from _changes(join(path, str(key)), a[key], b[key])
    elif isinstance(a, list | tuple) and isinstance(b, list | tuple) and _has_parts([*a, *b]):
        # What both end with is set aside, so that one more item does not shift all the others.
        ending = zip(reversed(a), reversed(b), strict=False)
        kept = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], ending))
        for i, pair in enumerate(itertools.zip_longest(a[: len(a) - kept], b[: len(b) - kept])):
            yield from _changes(join(path, str(i)), *pair)
    elif in_words(a, whole=True) != in_words(b, whole=True):  # A list may have been a tuple.
        yield Change(path, in_words(a), in_words(b))


def _has_parts(items: list[Any]) -> bool:
    return any(isinstance(it, dict | list | tuple) for it in items)


def in_words(value: Any, whole: bool = False) -> str:
    """Return a plain value as text, cut short unless it is wanted ``whole``."""
    if value is None:
        return "nothing"
    if isinstance(value, bytes):
        return f"{len(value):,} bytes with the CRC {zlib.crc32(value):08x}"
    if isinstance(value, dict):
        name = value.get("edit") or value.get("name") or value.get("type")
        if name or any(isinstance(it, dict) for it in value.values()):
            return f"a table ({name})" if name else "a table"
        text = f"{{{', '.join(f'{key} = {in_words(it, whole)}' for key, it in value.items())}}}"
    elif isinstance(value, list | tuple):
        text = f"[{', '.join(in_words(it, whole) for it in value)}]"
    else:
        text = repr(value).removesuffix(".0")
    return text if whole or len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def change_lines(a: object, b: object) -> list[str]:
    """Return a line for each parameter that differs."""
    return by_wheel(
        f"{path}: {_short(old)} to {_short(new)}" for path, old, new in changes_between(a, b)
    )


def by_wheel(lines: Iterable[str]) -> list[str]:
    """Join the lines that differ only in how they begin, as ``wheels.0.`` and ``wheels.1.``."""
    wheels: defaultdict[str, list[str]] = defaultdict(list)
    for line in lines:
        wheels[_WHEEL.sub("", line)] += _WHEEL.findall(line)
    return [
        line + f", wheel{'s' * (len(some) > 1)} {' '.join(some)}" * bool(some)
        for line, some in wheels.items()
    ]


def _short(text: str) -> str:
    return re.sub(r"\d+\.\d{4,}", lambda number: f"{float(number[0]):.5g}", text)
