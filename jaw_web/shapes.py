"""Declared fields as a request body, a tool's arguments, a part of a file, or JSON."""

from collections.abc import Callable, Mapping
from typing import Any, NotRequired, TypeVar

import pydantic
from django.utils import translation
from typing_extensions import TypedDict

from jaw_web.access.caller import Caller
from jaw_web.fields import Fields

M = TypeVar("M", bound=type[pydantic.BaseModel])
T = TypeVar("T")


def taking(fields: Fields, defaults: Mapping[str, Any] | None = None) -> Callable[[M], M]:
    """Adds the fields to a pydantic model, but for those that it declares itself. One with no default may be null."""

    def extend(model: Any) -> Any:
        added: dict[str, Any] = {}
        for name, field in fields.items():
            if name in model.model_fields:
                continue
            default = (defaults or {}).get(name)
            with translation.override(None):
                about = field.about or str(field.hint) or None
            # Pydantic keeps some names, such as `copy`, for methods of its own.
            added[f"{name}_" if hasattr(model, name) else name] = (
                field.kind.type | None if default is None else field.kind.type,
                pydantic.Field(
                    default, validation_alias=field.alias or name, serialization_alias=name, description=about
                ),
            )
        return pydantic.create_model(
            model.__name__, __base__=model, __doc__=model.__doc__, __module__=model.__module__, **added
        )

    return extend


def given(model: pydantic.BaseModel, *leaving_out: str) -> dict[str, Any]:
    """The fields that have a value, under the names that the actions take."""
    return model.model_dump(by_alias=True, exclude_none=True, exclude=set(leaving_out) or None)


def showing(fields: Fields) -> Callable[[T], T]:
    """Adds the fields to a TypedDict, but for those that it declares itself."""

    def extend(shape: Any) -> Any:
        keys = dict(shape.__annotations__)
        for name, field in fields.items():
            keys.setdefault(field.alias or name, NotRequired[field.kind.type] if field.secret else field.kind.type)
        return TypedDict(shape.__name__, keys)  # type: ignore[operator]

    return extend


def shown(fields: Fields, values: Mapping[str, Any], caller: Caller) -> Any:
    """The part of the JSON that `showing` describes, as far as the caller may read it."""
    return {field.alias or name: values[name] for name, field in fields.items() if caller.is_owner or not field.secret}
