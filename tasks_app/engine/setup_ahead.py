"""Setting up the worktrees of the checks and the reviewers while the first task is still being written."""

from jaw_web.db import writing
from tasks_app.models import Member, Purpose, Stage, Team, Turn
from tasks_app.state.readiness import CheckStart, MemberStart, Readiness


@writing()
def set_up_the_gates(author: Turn) -> None:
    """Once the set-up is known to work. Each worktree gets this once; if it fails, its first use tries again."""
    team = Team.objects.get(pk=author.team_id)
    readiness = Readiness(team)
    has_new_checks = team.check_command and not team.turns.filter(check_slot__isnull=False).exists()
    if has_new_checks and isinstance(check := readiness.task_check_start(), CheckStart):
        readiness.capacity.open_turn(team, check.host, check_slot=check.slot, purpose=Purpose.SETUP)
    stages = [stage for stage, is_on in ((Stage.V1, team.v1), (Stage.V2, team.v2)) if is_on]
    for judge in (each for stage in stages for each in readiness.staffing.judges(stage, ())):
        if not judge.turns.exists() and isinstance(start := readiness.start_for(judge, named=False), MemberStart):
            host = start.placement.host
            Member.objects.filter(pk=judge.pk).update(host=host.name)
            readiness.capacity.open_turn(team, host, member=judge, purpose=Purpose.SETUP)
