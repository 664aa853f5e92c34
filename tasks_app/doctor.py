"""`jaw doctor`: what stands between this panel and a night of unattended work, and what to do about it."""

import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from employees.keeper.control import strongest_means
from employees.keeper.means import Means
from employees.keeper.trial import trial_failure
from employees.models import Employee, Host
from employees.runs.queries import parked_accounts
from employees.runtimes.base import Runtime
from employees.runtimes.health import Health, inspect_runtime
from employees.runtimes.registry import RUNTIMES
from jaw_web import limits
from jaw_web.wording import translated
from tasks_app.git import git_problem
from tasks_app.models import Backend, Member
from tasks_app.state.alerts import unusable_urls

LOW_DISK_BYTES = 1024 * limits.MB
SYSCTL = Path("/proc/sys")
# The value of each that forbids namespaces, and one that allows them.
NAMESPACE_SWITCHES = {
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
}


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool | None  # None: worth knowing, but no fault
    detail: str
    advice: str = ""


def examine() -> list[Finding]:
    """Takes a few seconds, since it asks each installed CLI."""
    machine = [_workers()] if settings.JAW_CLUSTER else []
    return [
        *machine,
        _trial_run(),
        _confinement(),
        *_side_doors(),
        _git(),
        _disk(),
        *_notifications(),
        *_quotas(),
        *_runtimes(),
    ]


def _trial_run() -> Finding:
    if cause := trial_failure(settings.JAW_HOME):
        detail = _("A trial run failed, so no agent can start. The cause: %(cause)s") % {"cause": translated(cause)}
        advice = _(
            "Check that the data folder can be written and that `%(python)s` still starts, then restart the panel. "
            "If that does not help, install Jaw Web on another build of Python."
        )
        return Finding("runs", False, detail, advice % {"python": sys.executable})
    return Finding("runs", True, _("A trial run started, received its prompt and answered."))


def _confinement() -> Finding:
    if means := strongest_means():
        detail = _("%(mechanism)s: a trial run could neither write outside its folder nor read a hidden file.")
        return Finding("confinement", True, detail % {"mechanism": means.name})
    return Finding(
        "confinement",
        False,
        _("This system does not confine runs, so only each CLI's own restrictions apply."),
        _("Use Linux 5.19 or newer with Landlock enabled, or run the panel in a virtual machine of its own."),
    )


def _side_doors() -> Iterator[Finding]:
    means = strongest_means()
    if means is None or not means.landlock:
        return
    if doors := _open_doors(means):
        yield Finding("side doors", None, " ".join(doors), _strengthening(means))
    else:
        held = _("Runs reach no other program's sockets, terminals or temporary files. The internet stays reachable.")
        yield Finding("side doors", True, held)


def _open_doors(means: Means) -> list[str]:
    doors = []
    if not means.view:
        doors.append(
            _("Runs can use your other terminals and temporary files, and change your files' modes and times.")
        )
    if not means.view and not means.shuts_every_socket:
        doors.append(_("They can reach Unix sockets such as tmux's and Docker's, and act through them."))
    elif not means.shuts_every_socket:
        doors.append(_("Unix sockets are shut, except one that is opened during a run, in a folder that the run sees."))
    if not means.shuts_abstract_sockets:
        doors.append(_("Abstract sockets, such as X11's, can be reached."))
    if settings.JAW_SHARED_FOLDERS:
        folders = ", ".join(map(str, settings.JAW_SHARED_FOLDERS))
        doors.append(_("JAW_SHARED_FOLDERS opens %(folders)s to every run.") % {"folders": folders})
    return doors


def _strengthening(means: Means) -> str:
    if means.view:
        return "" if means.shuts_every_socket else _("A newer Linux, with version 9 of Landlock, shuts every socket.")
    for name, (forbidding, allowing) in NAMESPACE_SWITCHES.items():
        if _sysctl(name) == forbidding:
            advice = _("Run `%(command)s`, which lets every program make user namespaces, and restart the panel.")
            return advice % {"command": f"sudo sysctl -w {name}={allowing}"}
    return _("Let the panel make user and mount namespaces. A container's default settings forbid them.")


def _sysctl(name: str) -> str:
    with suppress(OSError):
        return (SYSCTL / name.replace(".", "/")).read_text().strip()
    return ""


def _git() -> Finding:
    problem = translated(git_problem())
    return Finding("git", not problem, problem or _("Recent enough, at %(path)s.") % {"path": shutil.which("git")})


def _disk() -> Finding:
    free = shutil.disk_usage(settings.JAW_HOME).free
    detail = _("%(size)s free in %(folder)s.") % {"size": filesizeformat(free), "folder": settings.JAW_HOME}
    if free < LOW_DISK_BYTES:
        return Finding("disk", False, detail, _("Free some space, or destroy the teams that you no longer need."))
    return Finding("disk", True, detail)


def _workers() -> Finding:
    if alive := [host.name for host in Host.objects.all() if host.is_alive]:
        detail = _("Running: %(hosts)s. The other findings are of this web server's machine.")
        return Finding("workers", True, detail % {"hosts": ", ".join(alive)})
    return Finding("workers", False, _("No worker is running, so no task can start."), _("Start `jaw worker`."))


def _notifications() -> Iterator[Finding]:
    if not settings.JAW_NOTIFY_URLS:
        yield Finding("notifications", None, _("Off."), _("Set JAW_NOTIFY_URLS to hear when something needs you."))
    elif places := unusable_urls():
        detail = _("Apprise does not understand entry %(places)s of JAW_NOTIFY_URLS.")
        advice = _("Correct it, and restart the panel.")
        yield Finding("notifications", False, detail % {"places": ", ".join(map(str, places))}, advice)
    else:
        yield Finding("notifications", True, _("Apprise understands every URL."))


def _quotas() -> Iterator[Finding]:
    for account in parked_accounts():
        until = f"{localtime(account.parked_until):%Y-%m-%d %H:%M}"
        yield Finding(
            "quota",
            None,
            _("%(account)s is at its usage limit until %(time)s.") % {"account": account.name, "time": until},
            _("Its work resumes by itself then. To go on sooner, give its employees a fallback."),
        )


def _runtimes() -> list[Finding]:
    runtimes = [runtime for runtime in RUNTIMES.values() if runtime.binary]
    with ThreadPoolExecutor(len(runtimes)) as pool:
        healths = list(pool.map(inspect_runtime, runtimes))
    needed = set() if settings.JAW_CLUSTER else _needed_runtimes()
    findings = [_runtime(each, health, each.name in needed) for each, health in zip(runtimes, healths, strict=True)]
    return sorted(findings, key=lambda finding: finding.ok is None)


def _needed_runtimes() -> set[str]:
    seats = Member.objects.filter(removed=False, follows_employee=False, stand_in__isnull=True)
    launched = seats.exclude(backend=Backend.EXTERNAL)
    return {*Employee.objects.values_list("runtime", flat=True), *launched.values_list("runtime", flat=True)}


def _runtime(runtime: Runtime, health: Health, needed: bool) -> Finding:
    """A runtime that does not work is a fault only if someone is set to use it."""
    if not health.installed:
        detail = _("Not installed, and an employee or a member uses it.") if needed else _("Not installed.")
    else:
        login = {True: _("Logged in."), False: _("Not logged in."), None: _("It cannot tell if it is logged in.")}
        found = _("Version %(version)s at %(path)s.") % {"version": health.version or "?", "path": health.path}
        detail = f"{found} {login[health.logged_in]}"
    works = health.installed and not health.advice
    return Finding(runtime.name, works or (False if needed else None), detail, translated(health.advice))
