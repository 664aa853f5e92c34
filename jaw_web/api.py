"""What every route of the HTTP API shares: who is calling, what a body may hold, and how a refusal reads."""

import logging
from datetime import datetime
from typing import Annotated, Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.docs import Swagger
from ninja.parser import Parser
from ninja.renderers import BaseRenderer
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from jaw_web import limits, shapes
from jaw_web.access.caller import Caller
from jaw_web.access.middleware import DISK_FULL
from jaw_web.access.tokens import identify
from jaw_web.db import is_outage
from jaw_web.errors import Refused
from jaw_web.shortages import is_disk_full

log = logging.getLogger(__name__)

LONGEST_WAIT = 24 * 3600

Id = Annotated[int, Field(ge=0, lt=2**63)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_WAIT)]

BAD_TOKEN = (
    "The token is missing or not valid. Set JAW_TOKEN (over HTTP: `Authorization: Bearer TOKEN`) to the content of "
    "boss-token in the panel's data folder. A run's own token ends with its run."
)
CRASHED = "The panel met an unexpected error. Its log has the details."
NO_DATABASE = "The panel cannot use its database. Check that the database is running. The panel's log has the details."


class Request(HttpRequest):
    auth: Caller


class Body(BaseModel):
    """A request's JSON. A misspelt field is refused, since ignoring it would silently do something else."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    def given(self) -> dict[str, Any]:
        return shapes.given(self)


class Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> Caller:
        caller: Caller | None = super().__call__(request)
        if caller is None:
            raise HttpError(401, BAD_TOKEN)
        return caller

    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        return identify(token.strip())


class _Renderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data)


class _Parser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        body = super().parse_body(request)
        if not isinstance(body, dict):
            raise ValueError("expected an object")
        return body


def build_api() -> NinjaAPI:
    api = NinjaAPI(
        title="Jaw Web",
        version="1",
        description='Every `jaw` command is one of these calls. A refusal is `{"error": "cause and next step"}`.',
        urls_namespace="api",
        auth=Token(),
        renderer=_Renderer(),
        parser=_Parser(),
        docs=Swagger(settings={"validatorUrl": None, "docExpansion": "list"}),
    )
    for kind in (Exception, HttpError, ValidationError):
        api.add_exception_handler(kind, _answer_error)
    return api


def json_response(value: Any, status: int = 200) -> HttpResponse:
    """An answer that skips the route's response model, which would validate a long list row by row."""
    return HttpResponse(to_json(value), status=status, content_type="application/json; charset=utf-8")


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="milliseconds") if moment else None


def _answer_error(request: HttpRequest, error: Any) -> HttpResponse:
    status, sentence = _explain(error)
    if status == 500:
        log.error("%s %s failed", request.method, request.path, exc_info=error)
    response = json_response({"error": sentence.encode(errors="replace").decode()}, status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, Refused):
        return error.status, str(error)
    if isinstance(error, ValidationError):
        return 400, " ".join(dict.fromkeys(_name_the_field(fault) for fault in error.errors[:5]))
    if isinstance(error, RequestDataTooBig):
        return 413, limits.REQUEST_TOO_LARGE
    if isinstance(error, HttpError) and error.__cause__:
        return 400, f"The body is not a JSON object ({error.__cause__}). Send one, in UTF-8."
    if isinstance(error, HttpError):
        return error.status_code, error.message
    if is_disk_full(error):
        return 507, DISK_FULL
    return 500, NO_DATABASE if is_outage(error) else CRASHED


def _name_the_field(fault: dict[str, Any]) -> str:
    source, *place = fault["loc"]
    # In a body, the first step is the name of the view's argument, which means nothing to the caller.
    field = ".".join(str(step) for step in (place[1:] if source == "body" else place))
    if not field:
        return "The body is missing. Send a JSON object."
    if fault["type"] == "missing":
        return f"The field `{field}` is missing. Give it."
    if fault["type"] == "extra_forbidden":
        return f"There is no field `{field}`. /api/docs lists the fields."
    return f"The field `{field}` is not valid: {fault['msg']}."
