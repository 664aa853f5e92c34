"""The panel's own words, in the language of the page that shows them."""

from django.utils.translation import gettext, pgettext_lazy

from jaw_web.phrase import Phrase

CODE_NAMES = ("gate", "status", "to")  # the placeholders that hold one of CODES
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


def code_word(code: str) -> str:
    """A status or a gate inside a sentence. In English it stays the code that commands take."""
    return str(CODES.get(code, code))


def translated(text: str) -> str:
    """Only a `Phrase` is translated. What an agent or a user wrote comes back as it is."""
    if not (isinstance(text, Phrase) and text):
        return text
    values = {name: (code_word if name in CODE_NAMES else translated)(value) for name, value in text.values.items()}
    return gettext(text.wording) % values
