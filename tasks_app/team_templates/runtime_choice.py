"""What the runtime and the model that are given at a launch do to a template's seats."""

from typing import Any

from django.utils.translation import gettext as _

from employees.roster.availability import default_runtime
from employees.roster.fields import clean_profile
from employees.roster.queries import find_employee
from employees.runtimes.registry import RUNTIMES
from jaw_web.errors import Invalid

Seat = dict[str, Any]  # the arguments of `spawn`


def on_runtime(seats: dict[str, Seat], runtime: str, model: str) -> dict[str, Seat]:
    """Every seat takes them, but one that runs a program of its own. Empty means not given."""
    if not runtime and not model:
        return seats
    chosen = clean_profile(runtime=runtime or None, model=model or None)
    runtime = chosen.get("runtime", "")
    if runtime and not RUNTIMES[runtime].binary:
        raise Invalid(
            _("The runtime %(runtime)s runs a program of your own. Name it in the template, as `command`.")
            % {"runtime": runtime}
        )
    present = {place: name for place, seat in seats.items() if RUNTIMES[name := _runtime_of(seat)].binary}
    if not runtime and len(several := set(present.values())) > 1:
        raise Invalid(
            _("A model belongs to one runtime, and this template uses %(runtimes)s. Choose a runtime too.")
            % {"runtimes": ", ".join(sorted(several))}
        )
    changed = dict(seats)
    for place, name in present.items():
        seat = _moved(seats[place], runtime) if runtime and runtime != name else seats[place]
        changed[place] = seat | ({"model": chosen["model"]} if model else {})
    return changed


def _runtime_of(seat: Seat) -> str:
    if seat.get("runtime"):
        return str(clean_profile(runtime=seat["runtime"])["runtime"])
    employee = find_employee(seat["employee"] or seat["name"])
    return employee.runtime if employee else default_runtime()


def _moved(seat: Seat, runtime: str) -> Seat:
    """Its model and effort are another CLI's. If its stand-in is on this runtime, the template says what suits it."""
    stand_in = seat["stand_in"]
    if stand_in and stand_in["runtime"] == runtime:
        return seat | {"model": None, "effort": None, **stand_in, "stand_in": None}
    return seat | {"runtime": runtime, "model": None, "effort": None}
