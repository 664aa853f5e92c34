"""Names and free text as people type them."""

import difflib
import unicodedata
from collections.abc import Iterable

from django.utils.functional import Promise
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.errors import Invalid, NotFound, TooLarge


def name_key(name: str) -> str:
    """What names are compared by: the whole name, whatever its case and Unicode form."""
    name = name.replace("\0", "\ufffd")  # PostgreSQL refuses even to look for a NUL
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def clean_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not name:
        raise Invalid(_("The name is empty. Give one."))
    if len(name) > limits.NAME_CHARACTERS:
        raise TooLarge(_("A name may have %(limit)s characters. Shorten it.") % {"limit": limits.NAME_CHARACTERS})
    # A name is one segment of a URL and one argument of a command.
    if "/" in name or not name.isprintable() or name[0] in "-.@":
        raise Invalid(
            _("“%(name)s” cannot be a name: leave out slashes, control characters and a leading -, . or @.")
            % {"name": ascii(name)[1:-1] if not name.isprintable() else name}
        )
    return name


def clean_text(text: str, *, what: str | Promise, limit: int = limits.PROMPT_BYTES, required: bool = False) -> str:
    """Text that every database stores, within its limit in bytes."""
    encoded = text.replace("\0", "").replace("\r\n", "\n").strip().encode(errors="replace")
    if len(encoded) > limit:
        raise TooLarge(
            _("The %(what)s is over the limit of %(limit)s KB. Put the bulk in a file and name the file.")
            % {"what": what, "limit": limit // limits.KB}
        )
    if required and not encoded:
        raise Invalid(_("The %(what)s is empty. Write something in it.") % {"what": what})
    return encoded.decode()


def no_such(kind: str, name: str, known: Iterable[str]) -> NotFound:
    """The refusal for a name that matches nothing, with the names that come near."""
    by_key = {name_key(each): each for each in known}
    near = [by_key[key] for key in difflib.get_close_matches(name_key(name), by_key, n=3)]
    values = {"kind": kind, "name": name[: limits.NAME_CHARACTERS], "names": ", ".join(near or [*by_key.values()][:12])}
    if near:
        return NotFound(_("There is no %(kind)s named “%(name)s”. Did you mean %(names)s?") % values)
    if by_key:
        return NotFound(_("There is no %(kind)s named “%(name)s”. Choose from: %(names)s.") % values)
    return NotFound(_("There is no %(kind)s named “%(name)s”. Create it first.") % values)


def one_of(value: str, choices: Iterable[str], *, what: str) -> str:
    allowed = list(choices)
    chosen = value.strip().lower()
    if chosen not in allowed:
        raise Invalid(
            _("“%(value)s” is not a valid %(what)s. Choose from: %(choices)s.")
            % {"value": value[:80], "what": what, "choices": ", ".join(allowed)}
        )
    return chosen
