"""Why a task is where it is: a code for programs, and a sentence that each reader gets in their own language."""

from jaw_web.wording import filled

LONGEST_VALUE = 2000


class Why:
    def __init__(self, reason: str = "", text: str = "", /, **values: object) -> None:
        """`text` is marked with `gettext_noop`; whatever an agent or a user wrote goes in `values`."""
        self.reason = str(reason)
        self.text = text
        self.values = {name: str(value)[:LONGEST_VALUE] for name, value in values.items()}

    @classmethod
    def quoting(cls, reason: str, words: object) -> "Why":
        return cls(reason, "%(words)s", words=words)

    @property
    def sentence(self) -> str:
        return filled(self.text, self.values) if self.text else ""

    @property
    def english(self) -> str:
        """For what is stored, whatever the language of the page that caused it."""
        return self.text % self.values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Why) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.reason, self.text, *self.values.values()))


NO_REASON = Why()
