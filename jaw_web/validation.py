"""Checking structured input, with refusals that name the field at fault."""

import difflib
import functools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from jaw_web.errors import Invalid, Refused, TooLarge

M = TypeVar("M", bound=BaseModel)


def field_key(name: str) -> str:
    """Fields match whatever their case, and `auto-spawn` is `auto_spawn`."""
    return "_".join(name.casefold().replace("-", " ").split())


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where in a file a refusal comes from."""
    try:
        yield
    except Refused as refusal:
        kind = TooLarge if isinstance(refusal, TooLarge) else Invalid
        raise kind(f"{place}: {refusal}") from None


def validated(model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(next(problems(model, error))) from None


def problems(model: type[BaseModel], error: ValidationError) -> Iterator[str]:
    # A misspelt field is also a missing one, and the misspelling is the more useful to hear of.
    for each in sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden"):
        if each["type"] == "extra_forbidden":
            problem = _unknown_field(str(each["loc"][-1]), _field_names(model))
        elif each["type"] == "missing":
            problem = _("This field is required. Add it.")
        elif each["type"] == "model_type":
            problem = _("This should be a set of fields, each a name with its value.")
        else:
            problem = f"{each['msg']}, not {repr(each['input'])[:80]}."
        yield f"{_path(each['loc'])}: {problem}".removeprefix(": ")


def _path(location: Sequence[int | str]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in location).removeprefix(".")


def _unknown_field(name: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(name[:80], set(known) - {name}, n=1)
    if near:
        return _("There is no such field. Did you mean %(field)s?") % {"field": near[0]}
    return _("There is no such field here. Remove it.")


@functools.cache
def _field_names(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", ())]
