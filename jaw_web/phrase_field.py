from typing import Any

from django.db import models

from jaw_web import phrase


class PhraseField(models.TextField):
    """Text that may be a `Phrase`, and then is one again when it is read."""

    def get_prep_value(self, value: Any) -> Any:
        text = super().get_prep_value(value)
        return text if text is None else str.__str__(phrase.dumps(text))

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        return value and phrase.loads(value)
