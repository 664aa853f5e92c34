"""Who holds a token: the boss, a run, or nobody."""

from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.module_loading import import_string

from jaw_web.access.caller import OWNER, Caller


def identify(token: str) -> Caller | None:
    if not token:
        return None
    if constant_time_compare(token, settings.JAW_BOSS_TOKEN):
        return OWNER
    caller: Caller | None = import_string("employees.runs.queries.caller_for_token")(token)
    return caller
