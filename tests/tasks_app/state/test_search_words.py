"""Which texts a search matches, without any database."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks_app.state.search_words import satisfies, terms_of, words_in


def finds(query, text):
    terms = terms_of(query)
    return bool(terms) and all(satisfies(words_in(text), term) for term in terms)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("überweisung", "Die Überweisung schlägt fehl"),
        ("UBERWEIS", "Die U\u0308berweisung"),
        ("strasse", "Straße"),
        ("lodz oresund", "Łódź, Øresund"),
        ("istanbul", "İSTANBUL"),
        ("ОШИБКА елка", "Ошибка: ёлка"),
        ("οδος", "ΟΔΌΣ"),
        ("tieng viet", "Tiếng Việt"),
        ("كتاب", "كِتَاب"),
        ("भुगतान", "भुगतान विफल"),
        ("api", "ＡＰＩ"),  # noqa: RUF001
        ("로그인", "로그인을 고친다"),
        ("로그인을", "로그인이 느리다"),
        ("화면에서", "로그인화면"),
        ("값을", "값이 틀렸다"),
        ("값", "값이 틀렸다"),
        ("API를", "API가 느리다"),
        ("\u1100\u1161\u11b9", "값"),
        ("登录", "修复用户登录页面"),
        ("ログイン", "ログイン画面を直す"),
        ("profile", "src/UserProfile.tsx"),
        ("UserProfile", "src/UserProfile.tsx"),
        ("retry_upload.py", "app/retry_upload.py"),
        ('"retry" (upload*', "Upload: retry"),
    ],
)
def test_it_finds(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("retry download", "Retry the upload"), ("마을", "마지막"), ("로그인", "로그 인쇄"), ("a", "apple"), ("*", "*")],
)
def test_it_does_not_find(query, text):
    assert not finds(query, text)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text())
def test_any_text_finds_itself_by_words_that_need_no_escaping(text):
    terms, words = terms_of(text), words_in(text)

    assert all(satisfies(words, term) for term in terms)
    assert not any(re.search(r"[\x00-\x2f:-@\[-`{-\x7f]", word) for word in words)
    assert not any(re.search(r"[\x00-\x2f:-@\[-`{-\x7f]", word.text) for term in terms for word in term)
