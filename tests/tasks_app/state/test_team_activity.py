"""The waiter's one query never disagrees with the whole rule."""

import itertools

from jaw_web.access.caller import OWNER
from tasks_app.actions.tasks import cancel
from tasks_app.state.team_activity import TeamActivity, glance_at
from tasks_app.state.transitions import reload_task


def test_a_glance_settles_what_it_can_in_one_query_and_agrees_with_the_whole_rule(desk, django_assert_num_queries):
    desk.hire("bo")
    tasks = {"done": desk.landed(), "backlog": desk.add(backlog=True)}
    desk.turn_on(running := desk.add())
    desk.turn_on(halted := desk.add())
    tasks |= {"running": running, "halted": cancel(OWNER, halted)}
    tasks |= {"pending": desk.add(), "blocked": desk.add(depends_on=[running.pk])}

    for names in map(set, itertools.combinations_with_replacement(tasks, 2)):
        chosen = [reload_task(tasks[name]) for name in names]
        with django_assert_num_queries(1):
            glance = glance_at(desk.team_id, [task.pk for task in chosen])

        assert bool(glance) == bool(names & {"running", "halted"} or names <= {"done", "backlog"}), names
        if glance:
            assert glance.any_moves == TeamActivity(desk.team).in_any(chosen), names


def test_a_glance_leaves_contests_and_unknown_ids_to_the_whole_rule(desk):
    desk.hire("bo")
    done, (contest, *_attempts) = desk.landed(), desk.contest("ann", "bo")

    assert glance_at(desk.team_id, [contest.pk]) is None
    assert glance_at(desk.team_id, [done.pk, 10**30]) is None
