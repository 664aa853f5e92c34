"""A sentence of the panel's that keeps its wording and its values, so that each reader gets their own language.

It needs no Django. `scripts/translations` collects the wording of every `Phrase("…")` in the source.
"""

import json
from functools import lru_cache
from typing import Any, Self

RECORD_SEPARATOR = "\x1e"  # starts a stored phrase, which sets it apart from plain text in the same column


class Phrase(str):
    """As a string it is the English, which agents and the API read. A value may be another phrase."""

    wording: str
    values: dict[str, str]

    def __new__(cls, wording: str, /, **values: object) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        phrase = super().__new__(cls, wording % texts)
        phrase.wording, phrase.values = wording, texts
        return phrase

    def __str__(self) -> Self:
        """So that it survives `str(error)`."""
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, str]]:
        return (self.wording,), self.values


def joined(separator: str, *parts: str) -> Phrase:
    """`separator.join`, which would make plain text of the phrases. Empty parts are left out."""
    values = {f"part{number}": part for number, part in enumerate(parts) if part}
    wording = separator.join(f"%({name})s" for name in values)
    return Phrase(wording, **values)


def dumps(text: str) -> str:
    if not isinstance(text, Phrase):
        return dumps(joined("", text)) if text.startswith(RECORD_SEPARATOR) else text
    return text and RECORD_SEPARATOR + json.dumps(_as_json(text), ensure_ascii=False)


def loads(stored: str) -> str:
    return _load(stored) if stored.startswith(RECORD_SEPARATOR) else stored


@lru_cache(maxsize=256)  # a board's cards repeat a few reasons
def _load(stored: str) -> str:
    try:
        return _from_json(json.loads(stored[1:]))
    except (ValueError, TypeError, KeyError):  # text from before phrases were stored
        return stored


def _as_json(text: str) -> Any:
    if not isinstance(text, Phrase):
        return text
    return {"wording": text.wording, "values": {name: _as_json(value) for name, value in text.values.items()}}


def _from_json(data: Any) -> str:
    if isinstance(data, str):
        return data
    return Phrase(data["wording"], **{name: _from_json(value) for name, value in data["values"].items()})
