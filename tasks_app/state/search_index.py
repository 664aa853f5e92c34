"""The words under which a task is found, and asking SQLite's FTS5 or PostgreSQL's GIN index for them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from django.db import connection
from django.db.models import Q, TextChoices
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce, Left
from django.utils.translation import gettext_lazy as _

from tasks_app.models import AUTHORING, Message, Note, NoteKind, Task, Turn
from tasks_app.state.search_words import Term, Word, terms_of, words_in

TEXT_CHARACTERS = 200_000  # of each text
MOST_WORDS = 10_000  # different ones in a task, which keeps it within PostgreSQL's limit
SAID = (NoteKind.REPLY, NoteKind.COMMENT, NoteKind.QUESTION, NoteKind.FINDINGS)


class Place(TextChoices):
    """Where in a task a search found its words."""

    TITLE = "title", _("Title")
    SOURCE = "source", _("Imported from")
    DESCRIPTION = "description", _("Description")
    DOD = "dod", _("Definition of done")
    RESULT = "result", _("Result")
    FILE = "file", _("Changed file")
    CONVERSATION = "conversation", _("Conversation")


Texts = dict[Place, list[str]]


def texts_of(task_ids: Collection[int]) -> dict[int, Texts]:
    """All but the changed files, which only git knows. What was said in an attempt counts for its contest."""
    texts: dict[int, Texts] = {}
    own = (Place.TITLE, Place.SOURCE, Place.DESCRIPTION, Place.DOD, Place.RESULT, Place.CONVERSATION)
    columns = [Left(name, TEXT_CHARACTERS) for name in ("title", "source", "description", "dod", "result", "plan")]
    for task_id, *values in Task.objects.filter(pk__in=task_ids).values_list("pk", *columns):
        texts[task_id] = defaultdict(list, {place: [value] for place, value in zip(own, values, strict=True)})
    parts = Task.objects.filter(Q(pk__in=task_ids) | Q(contest__in=task_ids))
    shown_as = dict(parts.values_list("pk", Coalesce("contest", "pk")))
    said: Iterable[tuple[int, str | None]] = [
        *Note.objects.filter(task__in=shown_as, kind__in=SAID).values_list("task", Left("text", TEXT_CHARACTERS)),
        *Message.objects.filter(turn__task__in=shown_as).values_list("turn__task", Left("body", TEXT_CHARACTERS)),
        *Turn.objects.filter(task__in=shown_as, purpose__in=AUTHORING).values_list(
            "task", Left("run__answer", TEXT_CHARACTERS)
        ),
    ]
    for task_id, text in said:
        if text and shown_as[task_id] in texts:
            texts[shown_as[task_id]][Place.CONVERSATION].append(text)
    return texts


def indexed_words(task_id: int, team_id: int, texts: Texts) -> str:
    """No word of a text has an underscore, so that marks the title's words, the id and the team."""
    words = dict.fromkeys([_id_word(task_id), _team_word(team_id)])
    words |= dict.fromkeys(f"_{word}" for word in sorted(words_in(texts[Place.TITLE][0])))
    for place in Place:
        words |= dict.fromkeys(sorted(words_in("\n".join(texts[place]))))
    return " ".join(list(words)[:MOST_WORDS])


@dataclass(frozen=True)
class Query:
    """A number matches the task with that id too, and `#12` matches it alone."""

    terms: tuple[Term, ...]
    team_id: int | None = None
    titles_only: bool = False

    @classmethod
    def parse(cls, text: str, team_id: int | None = None) -> Self:
        if by_id := re.fullmatch(r"#([0-9]{1,18})", text.strip()):
            return cls(((Word(_id_word(int(by_id[1]))),),), team_id)
        return cls(tuple(map(_or_id, terms_of(text))), team_id)

    @property
    def ids(self) -> RawSQL:
        """For `pk__in`."""
        return RawSQL(*self._select())

    def best(self, most: int) -> list[int]:
        """The task with that id, then those with the words in their titles, then the rest. Each kind newest first."""
        only_ids = tuple(tuple(word for word in term if word.text.startswith("_")) for term in self.terms)
        found: dict[int, None] = {}
        for query in (replace(self, terms=only_ids), replace(self, titles_only=True), self):
            if len(found) < most and query.terms and all(query.terms):
                found |= dict.fromkeys(query._newest(most))
        return list(found)[:most]

    def _newest(self, most: int) -> list[int]:
        statement, parameters = self._select()
        # With a plain `task_id`, PostgreSQL would rather walk the whole table backwards than use the index.
        order = "rowid" if connection.vendor == "sqlite" else "task_id + 0"
        with connection.cursor() as cursor:
            cursor.execute(f"{statement} ORDER BY {order} DESC LIMIT %s", [*parameters, most])
            return [task_id for (task_id,) in cursor.fetchall()]

    def _select(self) -> tuple[str, list[str]]:
        terms = [tuple(map(_in_title, term)) if self.titles_only else term for term in self.terms]
        terms += [(Word(_team_word(self.team_id)),)] if self.team_id else []
        if connection.vendor == "sqlite":
            asked = _spelled(terms, '"{}"', "*", " OR ", " AND ")
            return "SELECT rowid FROM tasks_app_search WHERE tasks_app_search MATCH %s", [asked]
        matches = "array_to_tsvector(string_to_array(words, ' ')) @@ %s::tsquery"
        return f"SELECT task_id FROM tasks_app_searchentry WHERE {matches}", [_spelled(terms, "'{}'", ":*", "|", "&")]


def _spelled(terms: list[Term], quoted: str, any_ending: str, either: str, both: str) -> str:
    """A word holds only letters, digits and underscores, so it needs no escaping."""
    choices = ([quoted.format(word.text) + (any_ending if word.is_start else "") for word in term] for term in terms)
    return both.join(f"({either.join(words)})" for words in choices)


def _or_id(term: Term) -> Term:
    return (*term, Word(_id_word(int(term[0].text)))) if re.fullmatch(r"[0-9]+", term[0].text) else term


def _in_title(word: Word) -> Word:
    return word if word.text.startswith("_") else word._replace(text=f"_{word.text}")


def _id_word(task_id: int) -> str:
    return f"__id{task_id}"


def _team_word(team_id: int) -> str:
    return f"__team{team_id}"
