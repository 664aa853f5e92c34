"""Batches, on real git and with the real merge queue. The test plays the authors, the check and a verifier."""

import random
import subprocess
from collections import Counter

import pytest

from jaw_web.access.caller import OWNER
from tasks_app.actions import tasks as task_actions
from tasks_app.engine import merge_queue, turn_advance
from tasks_app.models import CHECKING
from tasks_app.pages.reports.needs_you import waiting_tasks
from tasks_app.workspaces.task_commits import Work
from tasks_app.workspaces.team_branches import branches_of
from tests.support.repos import commit, git
from tests.tasks_app.state.desk import Desk

pytestmark = pytest.mark.django_db


def passes(files):
    """`bad` fails alone, `left` fails with `right`, `needy` fails without `crutch`, and `fix` cures `sick`."""
    return not (
        any(name.startswith("bad") for name in files)
        or {"left", "right"} <= files
        or ("needy" in files and "crutch" not in files)
        or ("sick" in files and "fix" not in files)
    )


class GitDesk(Desk):
    """Each task adds the file that its title names. A verifier, if there is one, rejects `crutch`."""

    def __init__(self, repo, **settings):
        super().__init__(repo=str(repo), check_command="true", max_rounds=1, **settings)
        self.repo, self.check, self.checked = repo, passes, []
        self.hire("ann")

    def hand_in(self, *names):
        """All are at the checks before the first check starts."""
        tasks = [self.add(name) for name in names]
        self.run_queue = lambda: None
        for task in tasks:
            self.step(task)
        del self.run_queue

    def run_queue(self):
        merge_queue.run_queue(self.team_id)

    def work_on(self, task, changes):
        base = branches_of(task.team).base_of(task)
        entries = git(self.repo, "ls-tree", base).splitlines()
        listing = "\n".join([*entries, f"{entries[0].split(chr(9))[0]}\t{task.title}"])
        tree = subprocess.check_output(["git", "mktree"], input=listing, text=True, cwd=self.repo).strip()
        return Work(base, git(self.repo, "commit-tree", tree, "-p", base, "-m", task.title))

    def tree_of(self, commit):
        return commit and branches_of(self.team).repository.tree_of(commit)

    def files(self, revision="jaw/desk/integration"):
        return frozenset(git(self.repo, "ls-tree", "--name-only", revision).split()) - {"README.md"}

    def run(self, choose=min):
        """Until nothing moves. Yields after each run."""
        self.schedule()
        while open_turns := list(self.team.turns.filter(open=True).values_list("pk", flat=True)):
            turn = turn_advance.load(choose(open_turns))
            if turn.purpose in CHECKING:
                self.checked.append(self.files(turn.commit))
            self.end(
                turn, good=self.check(self.checked[-1]) if turn.purpose in CHECKING else turn.task.title != "crutch"
            )
            self.schedule()
            yield

    def settle(self):
        """Returns how many times the check ran."""
        before = len(self.checked)
        list(self.run())
        return len(self.checked) - before

    def titles(self, **conditions):
        return {task.title for task in self.team.tasks.filter(**conditions)}


@pytest.fixture
def desk(repo):
    return GitDesk(repo)


def good(count):
    return [f"good-{number}" for number in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_exactly_the_right_tasks_land_and_the_tip_has_always_passed(repo, seed):
    chance, desk = random.Random(seed), GitDesk(repo, parallel_checks=seed == 3)
    desk.hire("vera", gate="v1")
    names = chance.sample([*good(4), "bad", "left", "right", "needy", "crutch"], 9)
    desk.hand_in(*names[: (ready := chance.randint(4, 9))])
    for name in names[ready:]:
        desk.add(name)

    for _ in desk.run(chance.choice):
        assert passes(tip := desk.files()) and (not tip or tip in desk.checked)

    assert desk.files() - set(good(4)) in ({"left"}, {"right"})
    assert desk.titles(status="done") == desk.titles(rounds=0) == desk.files() >= set(good(4))
    assert desk.titles(status="failed") == set(names) - desk.files()
    assert not desk.team.batches.exists()


def test_tasks_that_wait_together_are_checked_once_and_their_receipts_say_so(desk):
    desk.hand_in(*good(5))

    assert (desk.settle(), desk.files()) == (1, set(good(5)))
    first, *others = desk.team.tasks.order_by("id")
    tree = git(desk.repo, "rev-parse", "jaw/desk/integration^{tree}")
    proofs = [(each.gate, each.tree, each.checked_with) for each in first.gates.all()]
    assert proofs == [(gate, tree, [task.pk for task in others]) for gate in ("checks", "merge")]
    assert git(desk.repo, "log", "--reverse", "--format=", "--name-only", "main..jaw/desk/integration").split() == good(
        5
    )


@pytest.mark.parametrize("place", [0, 5, 15])
def test_one_bad_task_among_sixteen_goes_back_within_seven_runs(desk, place):
    names = good(15)
    names.insert(place, "bad")
    desk.hand_in(*names)

    next(True for _ in desk.run() if desk.titles(status="failed"))

    assert len(desk.checked) <= 7
    assert (desk.settle() <= 1, desk.files()) == (True, set(good(15)))
    assert all(times == 1 for files, times in Counter(desk.checked).items() if passes(files))


def test_a_lone_failure_is_run_once_more_and_the_pass_is_marked_flaky(desk):
    desk.check = lambda files: len(desk.checked) > 1
    desk.hand_in("good")
    assert desk.settle() == 2
    [task] = desk.team.tasks.all()
    assert (task.status, task.rounds) == ("done", 0)
    assert "Flaky" in task.gates.first().what_was_checked


@pytest.mark.parametrize("cure", ["a commit", "a task"])
def test_tasks_wait_as_one_item_while_the_check_fails_without_them(desk, cure):
    commit(desk.repo, {"sick": ""})
    desk.hand_in(*good(3))
    desk.settle()
    assert desk.titles(reason="check_red", rounds=0) == set(good(3))
    task_actions.cancel(OWNER, waiting_tasks().get())
    assert (desk.settle(), waiting_tasks().get().title) == (0, "good-1")

    commit(desk.repo, {"fix": ""}) if cure == "a commit" else desk.add("fix")

    assert (desk.settle(), desk.files()) == (2, {"sick", "fix", "good-1", "good-2"})
    assert desk.team.turns.filter(purpose="work").count() == 3 + (cure == "a task")


def test_a_check_that_breaks_outside_the_code_costs_no_round_and_one_retry_frees_all(desk):
    desk.hand_in("first")
    desk.settle()
    desk.check = lambda files: False
    desk.hand_in(*good(2))
    desk.settle()
    assert desk.titles(reason="check_red", rounds=0) == set(good(2))

    desk.check = passes
    task_actions.retry(OWNER, waiting_tasks().get())

    assert (desk.settle(), desk.files()) == (1, {"first", *good(2)})


def test_a_batch_goes_on_without_a_task_that_is_cancelled_which_does_not_land(desk):
    desk.hand_in(*good(3))
    desk.schedule()
    task_actions.cancel(OWNER, desk.team.tasks.get(title="good-1"))
    assert (desk.settle(), desk.files()) == (2, {"good-0", "good-2"})
