"""Showing where in a task a search found its words."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tasks_app.models import Task
from tasks_app.state.search_index import Place, Texts
from tasks_app.state.search_words import Term, plain, satisfies, words_in

CONTEXT_BEFORE, EXCERPT_CHARACTERS = 40, 160
LINES_TRIED = 50


class Piece(NamedTuple):
    text: str
    matches: bool


@dataclass(frozen=True)
class Hit:
    task: Task
    title: list[Piece]
    place: Place
    excerpt: list[Piece]  # empty where the title has it all

    @property
    def excerpt_text(self) -> str:
        return "".join(piece.text for piece in self.excerpt)


def hit_in(task: Task, texts: Texts, terms: tuple[Term, ...]) -> Hit:
    title, in_title = _marked(task.title, terms), words_in(task.title)
    if missing := next((term for term in terms if not satisfies(in_title, term)), None):
        for place in Place:
            if line := _line_with("\n".join(texts[place]), missing, terms):
                return Hit(task, title, place, _shortened(line, missing, terms))
    return Hit(task, title, Place.TITLE, [])


def _line_with(text: str, term: Term, terms: tuple[Term, ...]) -> str:
    """Of the lines with the term, the first that has the most of the others."""
    lines = zip(text.split("\n"), plain(text).split("\n"), strict=True)
    likely = [line for line, bare in lines if any(word.text in bare for word in term)]
    found = {line: words for line in likely[:LINES_TRIED] if satisfies(words := words_in(line), term)}
    return max(found, key=lambda line: sum(satisfies(found[line], each) for each in terms), default="")


def _shortened(line: str, term: Term, terms: tuple[Term, ...]) -> list[Piece]:
    """The stretch around the term's first match."""
    first = next(each for each in re.finditer(r"\S+", line) if _has(each[0], (term,)))
    inside = plain(first[0]).find(term[0].text) if len(first[0]) > EXCERPT_CHARACTERS // 2 else 0
    start = max(0, first.start() + inside - CONTEXT_BEFORE)
    before, after = "…" if start else "", "…" if len(line) > start + EXCERPT_CHARACTERS else ""
    return _marked(before + line[start : start + EXCERPT_CHARACTERS].strip() + after, terms)


def _marked(text: str, terms: tuple[Term, ...]) -> list[Piece]:
    return [Piece(piece, _has(piece, terms)) for piece in re.split(r"([\s/…]+)", text) if piece]


def _has(text: str, terms: tuple[Term, ...]) -> bool:
    words = words_in(text)
    return any(satisfies(words, term) for term in terms)
