"""A template's file as plain data. Every scalar stays text, so `version: 1.10` and `id: no` mean what they say."""

import math
from pathlib import Path
from typing import Any

import yaml
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.errors import Invalid, TooLarge
from jaw_web.validation import field_key

KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
EXPANDED_CHARACTERS = 4 * limits.TEMPLATE_BYTES


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > limits.TEMPLATE_BYTES:
            raise TooLarge(
                _("%(file)s is over the limit of %(limit)s KB. Shorten it.")
                % {"file": file.name, "limit": limits.TEMPLATE_BYTES // limits.KB}
            )
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid(_("%(file)s is not UTF-8 text. Save it as UTF-8.") % {"file": file.name}) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Invalid(_("%(file)s cannot be read: %(cause)s.") % {"file": file, "cause": cause}) from None


def parse(text: str) -> dict[str, Any]:
    try:
        documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        raise _at(error.problem_mark, _("this is not valid YAML (%(cause)s).") % {"cause": error.problem}) from None
    except yaml.YAMLError:
        raise Invalid(_("The file holds control characters. Save it as plain UTF-8 text.")) from None
    except RecursionError:
        raise TooLarge(_("The file is nested too deeply to be a template.")) from None
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise Invalid(_("A template is one YAML mapping with a list of `agents`. See `jaw template show three-tier`."))
    return documents[0]


def _at(mark: Any, problem: str) -> Invalid:
    return Invalid(_("Line %(line)s: %(problem)s") % {"line": mark.line + 1, "problem": problem})


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag in KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.aliases = 0
        self.expanded = 0.0
        self.sizes: dict[int, float] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Measure what aliases expand to: a few dozen can stand for gigabytes, and one inside itself for no end."""
        event, before = self.peek_event(), self.expanded
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise _at(event.start_mark, _("a template takes no YAML tags. Put the value in quotes."))
        node: Any = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            self.aliases += 1
            self.expanded += self.sizes.get(id(node), math.inf)
        else:
            self.expanded += 1 + len(node.value)
            self.sizes[id(node)] = self.expanded - before
        if self.aliases > limits.TEMPLATE_ALIASES or self.expanded > EXPANDED_CHARACTERS:
            raise TooLarge(
                _("A template may have %(limit)s YAML aliases, which may expand to %(size)s KB. Use fewer.")
                % {"limit": limits.TEMPLATE_ALIASES, "size": EXPANDED_CHARACTERS // limits.KB}
            )
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _at(key.start_mark, _("a value that starts with {{ needs quotes around it."))
            if field_key(key.value) in seen:
                raise _at(key.start_mark, _("`%(field)s` is given twice. Keep one.") % {"field": key.value})
            seen.add(field_key(key.value))
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        return {field_key(str(key)): value for key, value in mapping.items() if value is not None}
