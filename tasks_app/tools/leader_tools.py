"""The tools of leaders and the boss."""

from typing import Annotated, Any, Literal

from asgiref.sync import sync_to_async
from pydantic import Field, WithJsonSchema

from jaw_web.errors import Refused
from jaw_web.shapes import given, taking
from tasks_app.actions import approvals, contests, members, task_create, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.actions.task_wait import awaited_tasks, wait_for_tasks
from tasks_app.actions.team_for_folder import team_for_folder
from tasks_app.models import Stage, Task, Team
from tasks_app.serializers.tasks import task_json
from tasks_app.serializers.teams import member_json
from tasks_app.state.escalation import has_yet_to_see_plan
from tasks_app.state.task_draft import TASK_DEFAULTS, TASK_FIELDS, TaskDraft
from tasks_app.state.team_queries import turn_of
from tasks_app.tools.base import LONGEST_WAIT_SECONDS, Agent, Arguments, Rank, TaskTool, TeamTool
from tasks_app.tools.file_tools import AttachmentIds
from tasks_app.tools.replies import summaries

STILL_WORKING = "Still in progress. Call `wait` again."
LEADER_MAY_REST = " Better, end your run now: that costs nothing, and you are resumed with the results."


@taking(TASK_FIELDS, TASK_DEFAULTS)
class NewTask(Arguments):
    title: str
    key: str = Field("", description="A label by which the other tasks of this call can depend on this one.")
    depends_on: list[int | str] = Field([], description="Keys from this call, or ids of existing tasks.")
    attachments: AttachmentIds | None = None


class CreateTasks(TeamTool):
    """Put tasks on the board, all or none. Each starts by itself once its dependencies are done, with their work in
    its worktree; tasks that do not depend on each other run side by side. A leader's tasks are subtasks of its own:
    end your run after creating them, and you are resumed when they have ended or one needs you."""

    rank = Rank.LEADER
    # Spelt out in place, as not every CLI follows a `$ref`.
    tasks: list[Annotated[NewTask, WithJsonSchema(NewTask.input_schema())]] = Field(min_length=1)

    def run(self, agent: Agent) -> Any:
        team, keys = self.the_team(agent), {task.key for task in self.tasks}
        for task in self.tasks:
            task.depends_on = [int(each) if _names_an_id(each, keys) else each for each in task.depends_on]
        drafts = [TaskDraft(**given(task)) for task in self.tasks]
        created = task_create.create_tasks(agent.caller, team, drafts)
        return summaries(team, team.tasks.filter(pk__in=[task.pk for task in created]))


class Dispatch(TeamTool):
    """Give one piece of work to one employee (a leader: to one of its reports) and wait up to 25 seconds for the
    result. If it takes longer, you get the task's id to `wait` on. For several pieces use `create_tasks`."""

    rank = Rank.LEADER
    agent: str = Field(description="The employee's or member's name.")
    task: str = Field(description="The whole assignment: it sees nothing of your conversation.")
    also: list[str] = Field([], description="Only for the boss: employees who each make a competing attempt.")
    phase: Literal["plan", "audit", "build", "check"] = "build"
    attachments: AttachmentIds | None = None
    repo: str = Field("", description="Only for the boss, in place of `team`: the full path of the repository.")

    def run(self, agent: Agent) -> tuple[Task, str]:
        if agent.rank == Rank.BOSS and not self.team:
            team, warning = team_for_folder(agent.caller, self.repo or None)
        else:
            team, warning = self.the_team(agent), ""
        asked = {"agent": self.agent, "text": self.task, "phase": self.phase, "cwd": self.repo}
        files = self.attachments or ()
        return task_create.dispatch(agent.caller, team, **asked, also=self.also, attachments=files), warning

    async def answer(self, agent: Agent) -> Any:
        task, warning = await super().answer(agent)
        waited = await wait_for_tasks(agent.caller, task.team, [task.pk], LONGEST_WAIT_SECONDS, until_a_reply=True)
        reply = await sync_to_async(lambda: task_json(Task.objects.get(pk=task.pk)))()
        return reply | ({"warning": warning} if warning else {}) | _next_step(agent, waited.at_rest)


class Wait(TeamTool):
    """Wait up to 25 seconds for tasks to end or to need you, and get their state. `at_rest` is false if they are
    still moving, and `all_done` is true if every one is done."""

    rank = Rank.LEADER
    read_only = True
    ids: list[int] = Field([], description="Leave it out for your subtasks (the boss: for the whole board).")
    timeout: float = Field(LONGEST_WAIT_SECONDS, ge=0, description="Seconds.")

    def run(self, agent: Agent) -> Team:
        return self.the_team(agent)

    async def answer(self, agent: Agent) -> Any:
        team = await super().answer(agent)
        seconds = min(self.timeout, LONGEST_WAIT_SECONDS)
        waited = await wait_for_tasks(agent.caller, team, self.ids, seconds, until_a_reply=True)
        state = {"at_rest": waited.at_rest, "all_done": waited.all_done} | _next_step(agent, waited.at_rest)
        return state | await sync_to_async(self._awaited)(agent, team)

    def _awaited(self, agent: Agent, team: Team) -> dict[str, Any]:
        return summaries(team, awaited_tasks(agent.caller, team, self.ids))


class Spawn(TeamTool):
    """Seat a new member, who reports to you and costs nothing while idle. Its model is fixed from now on: choose a
    cheap one for bulk work, and a costly one only where judgement is needed."""

    rank = Rank.LEADER
    name: str
    brief: str = Field("", description="Its standing instructions, which join each of its prompts. Not a task.")
    role: str = Field("", description="worker (the default) or leader; the boss may also seat a reviewer.")
    employee: str = Field("", description="An employee of the roster whose settings it copies.")
    runtime: str = Field("", description="The CLI that it runs on, such as claude or codex.")
    model: str = ""
    effort: str = ""
    access: str = Field("", description="read-only or workspace; never more than your own.")
    gate: str = Field("", description="For a reviewer: v1 (every task) or v2 (the whole goal).")
    reports_to: str = Field("", description="Only for the boss: the leader that it reports to.")

    def run(self, agent: Agent) -> Any:
        chosen = self.model_dump(exclude={"team"}, exclude_defaults=True)
        return member_json(members.spawn(agent.caller, self.the_team(agent), run_brief=False, **chosen))


class ReviewPlan(TaskTool):
    """Approve a report's plan, so that the work starts, or send it back. Read the plan first with `get_task`."""

    rank = Rank.LEADER
    approve: bool
    version: str = Field("", description="Of the plan that you read, so that no newer one is approved unseen.")
    feedback: str = Field("", description="What must change. Required when you send it back.")

    def run(self, agent: Agent) -> Any:
        task = self.the_task(agent)
        if task.stage != Stage.PLAN:
            raise Refused(f"Task {task.pk} has no plan waiting for approval. `get_task` shows where it stands.")
        if not self.approve:
            return task_json(approvals.reject(agent.caller, task, self.feedback))
        if not self.version and (turn := turn_of(agent.caller)) and has_yet_to_see_plan(turn, task):
            raise Refused(f"Task {task.pk} has a plan that you have not been shown. Read it, then give its `version`.")
        return task_json(approvals.approve(agent.caller, task, self.version or task.version))


class Reply(TaskTool):
    """Answer a task's question, which resumes it, or steer one in progress: its author hears you after its current
    step. A finished task goes on in the same session. Once it is merged into the user's branch, a linked task starts
    instead, and is returned."""

    rank = Rank.LEADER
    text: str
    attachments: AttachmentIds | None = None
    agent: str = Field("", description="Only for the boss: of competing attempts, the one to hear it.")

    def run(self, agent: Agent) -> Any:
        task = contests.addressed_part(agent.caller, self.the_task(agent), self.agent)
        return task_json(task_reply.reply(agent.caller, task, self.text, attachments=self.attachments or ()))


class Retry(TaskTool):
    """Start a failed, cancelled or stuck task again, from the files that it left. Read why it stopped first: with
    nothing changed, it is likely to stop the same way."""

    rank = Rank.LEADER

    def run(self, agent: Agent) -> Any:
        return task_json(task_actions.retry(agent.caller, self.the_task(agent)))


class Cancel(TaskTool):
    """Stop a task that is no longer wanted, and its subtasks. Its work stays on its branch and is not merged."""

    rank = Rank.LEADER

    def run(self, agent: Agent) -> Any:
        return task_json(task_actions.cancel(agent.caller, self.the_task(agent)))


def _names_an_id(reference: int | str, keys: set[str]) -> bool:
    return isinstance(reference, str) and reference not in keys and reference.isdecimal() and len(reference) < 19


def _next_step(agent: Agent, at_rest: bool) -> dict[str, str]:
    return {} if at_rest else {"next": STILL_WORKING + (LEADER_MAY_REST if agent.rank == Rank.LEADER else "")}


TOOLS = (CreateTasks, Dispatch, Wait, Spawn, ReviewPlan, Reply, Retry, Cancel)
