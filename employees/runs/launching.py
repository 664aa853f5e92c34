"""Starting one run under a keeper: its environment, its confinement and its row."""

import os
import re
import secrets
import site
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Self

from django.conf import settings

from employees.keeper.control import IMPORT_ROOT, Keeper, confinement_in_force
from employees.keeper.job import Confinement, Job
from employees.keeper.replacing import Replacement
from employees.keeper.spool import Spool
from employees.models import Access, Profile, Run, RunPrompt, run_folder, spool_folder
from employees.prompts.assembly import Section, render
from employees.prompts.skills import skill_folders, skills_folder
from employees.runs.credentials import Withheld, Withholding, holds_git_login
from employees.runs.environment import install_jaw_shim, past_the_proxy, run_environment
from employees.runs.queries import token_hash
from employees.runs.trust import Trust
from employees.runtimes.base import Launch, Progress, Request
from employees.runtimes.files import read
from employees.runtimes.homes import with_linked
from employees.runtimes.registry import all_logins, get_runtime
from jaw_web import limits
from jaw_web.address import panel_url
from jaw_web.db import writing

SOCKET_ADDRESS = re.compile(r"(?:unix:(?://|path=))?(/[^,]+)")


@dataclass(frozen=True)
class Workplace:
    """Where a run works, and what it may touch beside that."""

    cwd: Path
    own_folder: Path  # holds the caches and CLI state that outlive a run
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    protected: Sequence[Path] = ()
    hidden: Sequence[Path] = ()
    sockets: Sequence[Path] = ()
    keep_env: Sequence[str] = ()
    variables: dict[str, str] = field(default_factory=dict)
    thrown_away: bool = False  # what is written in `cwd` does not last, so a read-only run's commands may write there
    checkout: Path | None = None  # the user's own, of which `cwd` is a copy
    replacements: Sequence[Replacement] = ()

    @property
    def seen_at(self) -> Path:
        """Where the run finds `cwd`."""
        return next((each.folder for each in self.replacements if each.whole), self.cwd)

    @property
    def cache(self) -> Path:
        return self.own_folder / "cache"


@dataclass(frozen=True)
class RunSpec:
    agent: str
    profile: Profile
    workplace: Workplace
    employee_id: int | None = None
    is_agent: bool = True
    standing: Sequence[Section] = ()
    message: Sequence[Section] = ()
    resumes: Run | None = None
    with_tools: bool = False
    images: Sequence[Path] = ()


class Launcher:
    """A keeper that starts up while the caller prepares the worktree. Unused, it goes away by itself."""

    def __init__(self) -> None:
        self._mark = secrets.token_hex(16)
        self._keeper = Keeper.spawn(Spool(spool_folder(self._mark)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._keeper.abandon()

    def launch(self, spec: RunSpec, attach: Callable[[Run], None]) -> Run:
        """The row is committed before the keeper gets its job, so no crash can launch an agent twice.

        `attach` runs in that transaction, and may raise to call the launch off.
        """
        profile, workplace = spec.profile, spec.workplace
        runtime = get_runtime(profile.runtime)
        token = secrets.token_urlsafe(32)
        request = request_for(spec, token, run_folder(self._mark))
        command = runtime.launch(request)
        with writing():
            run = Run.objects.create(
                employee_id=spec.employee_id,
                agent=spec.agent,
                runtime=runtime.name,
                model=profile.model,
                effort=profile.effort,
                access=profile.access,
                confinement=_means_for(profile),
                is_agent=spec.is_agent,
                host=settings.JAW_HOST_NAME,
                mark=self._mark,
                token_hash=token_hash(token) if spec.is_agent else "",
                keeper_pid=self._keeper.pid,
                keeper_started=self._keeper.started,
                session_id=request.session_id,
                progress=asdict(
                    replace(_opening_progress(spec.resumes), folder=str(workplace.cwd), memory=command.memory)
                ),
            )
            RunPrompt.objects.create(run=run, sections=[part.as_stored() for part in (*spec.standing, *spec.message)])
            attach(run)
        job = job_for(spec, request, command, self._mark)
        self._keeper.begin(replace(job, env=job.env | {"JAW_RUN_ID": str(run.pk)}))
        return run


def request_for(spec: RunSpec, token: str, run_dir: Path) -> Request:
    profile, workplace = spec.profile, spec.workplace
    runtime = get_runtime(profile.runtime)
    state_dir = workplace.own_folder / "state"
    state_dir.mkdir(parents=True, exist_ok=True)
    env = run_environment(
        inherited=os.environ,
        keep=[*runtime.secrets, *profile.env, *workplace.keep_env],
        cache_dir=workplace.cache,
        run_dir=run_dir,
        tool_dir=_tool_folder(settings.JAW_HOME),
    )
    if workplace.checkout:
        env |= Trust(env, workplace.checkout, workplace.seen_at, run_dir).carry_over()
    identity = {"JAW_URL": panel_url(), "JAW_TOKEN": token}  # a check's token opens nothing
    granted = () if profile.access == Access.READ_ONLY else (*map(Path, profile.writable), *workplace.writable)
    return Request(
        prompt=render(spec.message),
        instructions=render(spec.standing),
        cwd=workplace.cwd,
        state_dir=state_dir,
        run_dir=run_dir,
        env=env | past_the_proxy(env, panel_url()) | workplace.variables | identity,
        access=profile.access,
        confined=bool(_means_for(profile)),
        model=profile.model,
        effort=profile.effort,
        session_id=spec.resumes.session_id if spec.resumes else "",
        mcp_url=f"{panel_url()}/mcp" if spec.with_tools and runtime.speaks_mcp else "",
        images=tuple(spec.images) if runtime.takes_images else (),
        writable=tuple(granted),
        command=profile.command,
        time_limit=profile.timeout,
        silence_limit=profile.silence,
        own_tools=profile.own_tools,
        checkouts=tuple(workplace.protected),
        unpack_dir=settings.JAW_HOME / "unpacked",
    )


def job_for(spec: RunSpec, request: Request, command: Launch, mark: str) -> Job:
    profile, workplace = spec.profile, spec.workplace
    env = {name: value for name, value in request.env.items() if name not in command.unset}
    opened = (*workplace.readable, *request.writable)
    withheld = Withholding(env, request.run_dir, workplace.cache, opened).apply() if request.confined else Withheld()
    return Job(
        argv=command.argv,
        cwd=workplace.seen_at,
        env=env | withheld.env | command.env,
        stdin=command.stdin,
        killed_outright=command.killed_outright,
        stdin_open_until=command.stdin_open_until,
        mark=mark,
        time_limit=profile.timeout,
        silence_limit=profile.silence,
        log_limit=limits.LOG_BYTES,
        confinement=_confinement(spec, request, command, withheld) if request.confined else None,
        merge_stderr=not spec.is_agent,
        pulse=command.pulse,
    )


def _means_for(profile: Profile) -> str:
    return "" if profile.access == Access.FULL else confinement_in_force()


def _confinement(spec: RunSpec, request: Request, command: Launch, withheld: Withheld) -> Confinement:
    workplace = spec.workplace
    own = (request.state_dir, workplace.cache, request.run_dir, *command.writable)
    may_edit = spec.profile.access != Access.READ_ONLY or workplace.thrown_away
    repository_logins = filter(holds_git_login, (folder / "config" for folder in workplace.protected))
    return Confinement(
        writable=(*own, *request.writable, *([workplace.cwd] if may_edit else [])),
        readable=(
            workplace.cwd,
            _tool_folder(settings.JAW_HOME),
            skills_folder(),
            *workplace.readable,
            *command.readable,
        ),
        hidden=(settings.JAW_HOME, *workplace.hidden),
        # The panel's own code too: it may be installed in a temporary folder, which some runs can write.
        protected=(*workplace.protected, IMPORT_ROOT, Path(sys.prefix)),
        logins=(*all_logins(request), *withheld.logins, *repository_logins),
        needed=(
            *_python(),
            *_borrowed_objects(workplace),
            *with_linked(skill_folders()),
            *command.needed,
            *withheld.needed,
        ),
        shared=tuple(settings.JAW_SHARED_FOLDERS),
        sockets=(*workplace.sockets, *_named_sockets(spec, request)),
        login_folders=command.login_folders,
        replacements=tuple(workplace.replacements),
        settings=command.settings,
        own_folders=command.own_folders,
        stand_ins=withheld.stand_ins,
        one_mount=workplace.own_folder,
        scratch=request.run_dir,
    )


def _python() -> list[Path]:
    """What the `jaw` command needs."""
    return [Path(path) for path in (sys.executable, sys.base_prefix, site.getusersitepackages())]


def _borrowed_objects(workplace: Workplace) -> list[Path]:
    """A repository that was cloned with --reference or --shared keeps part of its history in another."""
    stores = (folder / "objects" for folder in workplace.protected)
    return [store / line for store in stores for line in read(store / "info/alternates").splitlines() if line]


def _named_sockets(spec: RunSpec, request: Request) -> list[Path]:
    """`--env SSH_AUTH_SOCK` is meant to give the agent, whose path is new at each login."""
    values = (request.env.get(name, "") for name in (*spec.profile.env, *spec.workplace.keep_env))
    return [Path(found[1]) for found in map(SOCKET_ADDRESS.match, values) if found and _is_socket(found[1])]


def _is_socket(path: str) -> bool:
    with suppress(OSError):
        return Path(path).is_socket()
    return False


def _opening_progress(resumed: Run | None) -> Progress:
    if resumed is None:
        return Progress()
    earlier = Progress(**resumed.progress)
    return Progress(
        earlier_input_tokens=earlier.earlier_input_tokens + resumed.input_tokens,
        earlier_output_tokens=earlier.earlier_output_tokens + resumed.output_tokens,
        earlier_cost_usd=earlier.earlier_cost_usd + (resumed.cost_usd or 0),
    )


@cache
def _tool_folder(home: Path) -> Path:
    return install_jaw_shim(home / "bin").parent
