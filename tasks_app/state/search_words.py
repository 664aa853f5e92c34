"""Cutting text into the words that a search compares, the same way for every database."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_WORD = 40
MOST_QUERY_WORDS = 24

_HANGUL = "\uac00-\ud7a3"
# Thai and Lao, Myanmar, Khmer, kana and Han. They put no space between words, so their text is cut into pairs.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_INDIC_VOWELS = "\u0900-\u0963\u0966-\u0dff"  # which `\w` does not count as letters
_WORD = re.compile(rf"([{_HANGUL}]+)|([{_UNSPACED}]+)|((?:[^\W_{_HANGUL}{_UNSPACED}]|[{_INDIC_VOWELS}])+)")
_PLAIN_WORD = re.compile(r"[a-z0-9]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# Unicode has no separate accent for these.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
# The longer first, so that all of a double particle comes off.
_PARTICLES = """
    에서는 에서도 에서의 으로는 으로도 에게는 에서 에게 한테 으로 부터 까지 처럼 보다 마다
    이나 이랑 에는 에도 로는 와의 과의 은 는 이 가 을 를 의 에 와 과 도 만 로 랑
""".split()  # noqa: SIM905


class Word(NamedTuple):
    text: str
    is_start: bool = False  # longer words that begin with it match too


# One thing that was asked for. Any of its words satisfies it.
Term = tuple[Word, ...]


def plain(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def words_in(text: str) -> set[str]:
    """What the index holds for a text. A name such as `UserProfile` counts whole and in its parts."""
    humps = _CAMEL_HUMP.sub(" ", text)
    text = plain(text if len(humps) == len(text) else f"{text} {humps}")
    if text.isascii():
        return {word[:LONGEST_WORD] for word in _PLAIN_WORD.findall(text)}
    words = set()
    for korean, unspaced, spaced in set(_WORD.findall(text)):
        words.update([spaced[:LONGEST_WORD]] if spaced else [*_pairs(run := korean or unspaced), run[-1]])
    return words


def terms_of(query: str) -> list[Term]:
    """A text matches if it satisfies all of them."""
    terms: list[Term] = []
    for match in _WORD.finditer(text := plain(query)):
        korean, unspaced, spaced = match.groups()
        if spaced:
            terms.append((Word(spaced[:LONGEST_WORD], is_start=len(spaced) > 1),))
        elif unspaced:
            terms += _terms_of_run(unspaced)
        elif not (korean in _PARTICLES and text[: match.start()][-1:].strip()):  # as in "API를"
            terms += _terms_of_korean(korean)
    return list(dict.fromkeys(terms))[:MOST_QUERY_WORDS]


def satisfies(words: set[str], term: Term) -> bool:
    return any(each.text in words or (each.is_start and any(w.startswith(each.text) for w in words)) for each in term)


def _terms_of_korean(word: str) -> list[Term]:
    stem = next((word.removesuffix(each) for each in _PARTICLES if word.endswith(each) and word != each), word)
    if len(stem) > 1 or stem == word:
        return _terms_of_run(stem)
    # One syllable is part of too many words. So it must end its word, or have a particle after it.
    return [tuple(map(Word, dict.fromkeys([stem, *(stem + each[0] for each in _PARTICLES)])))]


def _terms_of_run(run: str) -> list[Term]:
    return [(Word(pair),) for pair in _pairs(run)] or [(Word(run, is_start=True),)]


def _pairs(run: str) -> Iterator[str]:
    return (run[start : start + 2] for start in range(len(run) - 1))
