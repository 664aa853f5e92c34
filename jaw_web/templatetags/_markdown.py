"""Markdown from agents, which is never trusted."""

import functools
from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

# Parsing costs about a millisecond a kilobyte, so longer text is shown as it is.
LONGEST_PARSED = 100_000
LONGEST_REMEMBERED = 2000


def _image_as_link(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Fetching an image would tell its server whatever an agent put in the address."""
    image = tokens[index]
    return format_html('<a href="{}">{}</a>', image.attrs["src"], image.content or image.attrs["src"])


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image_as_link)
_cleaner = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img"},
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def safe_markdown(text: str) -> SafeString:
    """HTML for an element of class `prose`."""
    if len(text) > LONGEST_PARSED:
        return format_html('<p class="as-typed">{}</p>', text)
    return (_remembered if len(text) <= LONGEST_REMEMBERED else _render)(text)


def _render(text: str) -> SafeString:
    return mark_safe(_cleaner.clean(_parser.render(text)))


# A live transcript renders its last page again and again.
_remembered = functools.lru_cache(maxsize=1024)(_render)
