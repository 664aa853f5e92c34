"""The panel's own English words, in the language of the page that shows them.

A run's error, a notice or a line of the audit trail is written once, in English, since agents and the API read it too.
Its writer marks the wording with `gettext_noop`, and `translated` finds that wording in the catalogue again.
"""

import functools
import gettext as gnu_gettext
import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import get_language, gettext, pgettext_lazy

PLACEHOLDER = re.compile(r"%\((\w+)\)s")
FEWEST_FIXED_CHARACTERS = 12  # a wording such as "%(n)s of %(total)s" would match text that is not the panel's
DEEPEST = 3
# Placeholders that hold another sentence of the panel's, and those that hold one of CODES. All others stay as they are.
SENTENCE_NAMES = ("error", "hint", "obstacle", "problem", "why", "words")
CODE_NAMES = ("gate", "status", "to")
CODES = {
    "backlog": pgettext_lazy("code", "backlog"),
    "pending": pgettext_lazy("code", "pending"),
    "blocked": pgettext_lazy("code", "blocked"),
    "in_progress": pgettext_lazy("code", "in_progress"),
    "review": pgettext_lazy("code", "review"),
    "done": pgettext_lazy("code", "done"),
    "failed": pgettext_lazy("code", "failed"),
    "cancelled": pgettext_lazy("code", "cancelled"),
    "plan": pgettext_lazy("code", "plan"),
    "checks": pgettext_lazy("code", "checks"),
    "approval": pgettext_lazy("code", "approval"),
    "merge": pgettext_lazy("code", "merge"),
}


@dataclass(frozen=True)
class Wording:
    text: str
    fixed: list[str]
    names: list[str]  # one between each two fixed parts

    def values_in(self, sentence: str) -> dict[str, str] | None:
        """By plain search, not a pattern, since a sentence may quote an agent's output and must not backtrack."""
        first, *inner, last = self.fixed
        if not (sentence.startswith(first) and sentence[len(first) :].endswith(last)):
            return None
        rest, values = sentence.removeprefix(first).removesuffix(last), []
        for part in inner:
            if (at := rest.find(part)) < 0:
                return None
            values.append(rest[:at])
            rest = rest[at + len(part) :]
        return dict(zip(self.names, [*values, rest], strict=True))


def code_word(code: str) -> str:
    """A status or a gate inside a sentence. In English it stays the code that commands take."""
    return str(CODES.get(code, code))


def translated(sentence: str, depth: int = DEEPEST) -> str:
    """Text that matches no wording comes back as it is."""
    wordings = _wordings(get_language() or settings.LANGUAGE_CODE)
    if not (wordings and depth and sentence):
        return sentence
    if (whole := gettext(sentence)) != sentence and not PLACEHOLDER.search(sentence):
        return whole
    for wording in wordings:
        if values := wording.values_in(sentence):
            return filled(wording.text, values, depth - 1)
    speaker, colon, said = sentence.partition(": ")
    return speaker + colon + translated(said, depth - 1)


def filled(text: str, values: Mapping[str, str], depth: int = DEEPEST) -> str:
    """A marked wording with its values, in the reader's language."""
    sentences = {name: translated(values[name], depth) for name in SENTENCE_NAMES if name in values}
    codes = {name: code_word(values[name]) for name in CODE_NAMES if name in values}
    return gettext(text) % {**values, **sentences, **codes}


@functools.cache
def _wordings(language: str) -> list[Wording]:
    """The most particular first."""
    catalogue = gnu_gettext.translation("django", settings.LOCALE_PATHS[0], [language], fallback=True)
    wordings = []
    for text in getattr(catalogue, "_catalog", ()):
        parts = PLACEHOLDER.split(text) if isinstance(text, str) else []  # a plural's key is a tuple
        fixed = "".join(parts[::2])
        if len(parts) > 1 and len(fixed) >= FEWEST_FIXED_CHARACTERS and "%" not in fixed:
            wordings.append(Wording(text, parts[::2], parts[1::2]))
    return sorted(wordings, key=lambda wording: -len("".join(wording.fixed)))
