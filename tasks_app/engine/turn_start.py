"""Starting a turn's run: the set-up if it is due, else the check or the agent."""

from dataclasses import replace
from functools import partial

from employees.models import Access, Employee, Run, RunStatus
from employees.prompts.assembly import render
from employees.runs.launching import Launcher, RunSpec, Workplace
from employees.runtimes.base import Trouble
from employees.runtimes.registry import get_runtime
from jaw_web import prepared
from jaw_web.celery import nudge
from tasks_app.engine import prompts, shared_setup
from tasks_app.engine.check_place import for_a_check, for_an_agent
from tasks_app.engine.file_handover import with_files
from tasks_app.engine.setup_ahead import set_up_the_gates
from tasks_app.engine.shared_setup import Step
from tasks_app.engine.turn_prepare import finish_setup, folder_of, prepare
from tasks_app.engine.verifier_prompt import second_ask, verifier_prompt
from tasks_app.engine.workplace import PORTS_PER_SLOT, workplace_in
from tasks_app.git import Repository
from tasks_app.models import AUTHORING, JUDGING, Member, Message, Note, Phase, Purpose, Role, Task, Turn
from tasks_app.state.capacity import turns_changed
from tasks_app.state.events import TASKS, card_changed
from tasks_app.state.messages import hand_over, unread, untold
from tasks_app.state.placement import profile_with
from tasks_app.state.second_ask import turn_without_verdict
from tasks_app.state.steering import was_interrupted
from tasks_app.workspaces import worktree_setup
from tasks_app.workspaces.paths import worktree_in
from tasks_app.workspaces.team_branches import branches_of

FIRST_PORT = 21000  # below the range that the system hands out by itself
MESSAGES_IN_A_PROMPT = 200


class CalledOff(Exception):
    """The turn was halted while it was being prepared."""


def start(turn: Turn) -> bool:
    """False if there turns out to be nothing to run."""
    team, folder = turn.team, folder_of(turn)
    if shared_setup.is_waiting(turn):
        return True
    with Launcher() as launcher:
        branches = branches_of(team, turn)
        repository = branches.repository
        if turn.setup:
            shared_setup.keep(turn, repository)
            _after_setup(turn, repository)
        else:
            prepare(turn, branches)
            if worktree_setup.needs_setup(turn, repository, folder):
                step = shared_setup.begin(turn, branches)
                if step == Step.RUN:
                    spec = _shell_spec(turn, repository, "set-up", team.setup)
                    launcher.launch(spec, partial(_attach, turn, "setup"))
                if step != Step.COPIED:
                    return True
                _after_setup(turn, repository)
        if turn.purpose == Purpose.SETUP:
            return False
        if turn.member:
            _launch_agent(launcher, turn, turn.member, repository)
        else:
            launcher.launch(_shell_spec(turn, repository, "checks", team.check_command), partial(_attach, turn, "run"))
    return True


def _after_setup(turn: Turn, repository: Repository) -> None:
    finish_setup(turn, repository)
    if turn.purpose in AUTHORING:
        set_up_the_gates(turn)


def _launch_agent(launcher: Launcher, turn: Turn, member: Member, repository: Repository) -> None:
    phase = prompts.phase_of(turn)
    only_reads = turn.purpose in JUDGING or phase in (Phase.PLAN, Phase.AUDIT)
    only_reads |= turn.purpose == Purpose.MESSAGE and (member.role == Role.REVIEWER or turn.team.plan_gate)
    profile = profile_with(member, turn.stand_in, **({"access": Access.READ_ONLY} if only_reads else {}))
    workplace = for_an_agent(_workplace(turn, repository), turn.team, profile)
    standing = prompts.standing(turn, member, profile)
    spec = RunSpec(member.name, profile, workplace, employee_id=member.employee_id, standing=standing)
    messages: list[Message] = []
    notes: list[Note] = []
    if turn.purpose in JUDGING and turn.task:
        spec = _for_verifier(spec, turn, turn.task, member, repository)
        is_fresh = spec.resumes is None
    else:
        messages = prepared.rows(unread, turn.team, member, limit=MESSAGES_IN_A_PROMPT)
        notes = prepared.rows(untold, turn.task_id)
        last = _session_to_resume(turn, profile.runtime)
        went_well = last and (last.status == RunStatus.FINISHED or was_interrupted(last.turn))
        knows_the_task = last and went_well and last.turn.task_id == turn.task_id
        news = prompts.News(messages, notes, since=last.turn.started_at if last and knows_the_task else None)
        sections = prompts.for_author(turn, member, profile, news, repository)
        spec = replace(spec, message=sections, resumes=last, with_tools=True)
        is_fresh = news.since is None
    spec = with_files(spec, turn, member, is_fresh=is_fresh, notes=notes, messages=messages)
    if turn.team.is_scratch:
        worktree_in(repository, folder_of(turn)).inject("AGENTS.md", render(standing))
    if turn.purpose in JUDGING:
        worktree_in(repository, folder_of(turn)).lend()
    launcher.launch(spec, partial(_attach, turn, "run", messages=messages, notes=notes))


def _for_verifier(spec: RunSpec, turn: Turn, task: Task, member: Member, repository: Repository) -> RunSpec:
    """A verifier starts afresh, unless it is only being asked again for its verdict."""
    unclear = turn_without_verdict(task.pk, turn.purpose)
    answered = unclear.run if unclear and unclear.member_id == member.pk else None
    if answered and answered == _session_to_resume(turn, spec.profile.runtime):
        return replace(spec, message=second_ask(purpose=turn.purpose), resumes=answered)
    sections, images = verifier_prompt(turn.purpose, task, member, repository, spec.workplace.cwd, answered)
    return replace(spec, message=sections, images=images)


def _session_to_resume(turn: Turn, runtime: str) -> Run | None:
    """Only for the same purpose: CLIs keep a session's first instructions, and a plan's forbid writing."""
    if not get_runtime(runtime).resumes:
        return None
    same_work = {"turn__task__in": [turn.task.pk, turn.task.follows_id]} if turn.task else {"turn__task": None}
    runs = Run.objects.filter(turn__member=turn.member_id, turn__purpose=turn.purpose, **same_work)
    runs = runs.filter(employee=turn.member.employee_id if turn.member else None)  # a replaced seat starts afresh
    last = runs.filter(runtime=runtime, host=turn.host).select_related("turn").order_by("id").last()
    return last if last and last.session_id and last.trouble not in (Trouble.SESSION, Trouble.LOGIN) else None


def _shell_spec(turn: Turn, repository: Repository, name: str, command: str) -> RunSpec:
    shell = worktree_setup.shell(command, turn.team.workdir)
    profile = Employee(runtime="command", model="", command=shell, timeout=turn.team.check_timeout, silence=0)
    workplace = _workplace(turn, repository)
    if name == "checks":
        workplace = for_a_check(workplace, turn.team, command)
    return RunSpec(name, profile, workplace, is_agent=False)


def _workplace(turn: Turn, repository: Repository) -> Workplace:
    variables = {
        "JAW_TASK_ID": str(turn.task_id or ""),
        "JAW_PHASE": prompts.phase_of(turn),
        "JAW_PURPOSE": turn.purpose,
        "JAW_SLOT": str(turn.slot),
        "JAW_PORT": str(FIRST_PORT + turn.slot * PORTS_PER_SLOT),
        "JIKIME_AGENT_ID": turn.member.name if turn.member else "",
        "JIKIME_ROLE": turn.member.role if turn.member else "",
    }
    return replace(
        workplace_in(folder_of(turn), turn.team, repository, variables),
        hidden=repository.places_of_panel_refs() if turn.task and turn.task.competes else (),
        thrown_away=turn.purpose in JUDGING,
    )


def _attach(
    turn: Turn, role: str, run: Run, *, messages: list[Message] | None = None, notes: list[Note] | None = None
) -> None:
    if not Turn.objects.filter(pk=turn.pk, open=True, halted=False, run=None).update(**{role: run}):
        raise CalledOff
    if messages and unread(turn.team, turn.member).filter(pk__lte=messages[-1].pk).count() != len(messages):
        raise CalledOff  # someone received one meanwhile, so the prompt must be written again
    hand_over(turn, messages or [], notes or [])
    nudge(f"{TASKS}.follow", run.pk, host=run.host)
    turns_changed(turn.team)
    if turn.task:
        card_changed(turn.task)
