"""For code that may not import Django, but writes sentences that pages show: see `jaw_web.wording`."""


def gettext_noop(text: str) -> str:
    """Puts the text in the catalogue, since makemessages looks for this name."""
    return text
