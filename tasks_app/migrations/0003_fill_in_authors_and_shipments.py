import re

from django.db import migrations
from django.db.models import F

from jaw_web.phrase import Phrase


def record_landings(apps, schema_editor):
    """In the first format a done task had landed once, as its candidate, and a waiting merge was a flag of its team."""
    database = schema_editor.connection.alias
    Landing, Shipment = (apps.get_model("tasks_app", name) for name in ("Landing", "Shipment"))
    landings, tasks = Landing.objects.using(database), apps.get_model("tasks_app", "Task").objects.using(database)

    landed = tasks.filter(status="done", resolves="").exclude(candidate="").order_by("finished_at", "id")
    rows = landed.values_list("pk", "team", "candidate_onto", "candidate", "commit", "shipped")
    landings.bulk_create(
        Landing(task_id=pk, team_id=team, onto=onto, commit=candidate, head=head, unmerged=not shipped)
        for pk, team, onto, candidate, head, shipped in rows
    )
    tasks.filter(status="done").exclude(resolves="").update(shipped=True)

    for task in tasks.filter(shipped=False, root=None).exclude(commit=""):
        answer = task.turns.filter(purpose="work").values_list("run__answer", flat=True).last()
        if summary := re.search(r"(?m)^\W*TASK_DONE\W*:[\s*]*(.+?)[\s*]*\Z", answer or ""):
            tasks.filter(pk=task.pk).update(summary=summary[1][:1000])

    for team in apps.get_model("tasks_app", "Team").objects.using(database):
        if team.merge_wanted or team.merge_detail:
            seen = landings.filter(team=team).values_list("pk", flat=True).last() or 0
            Shipment.objects.using(database).create(
                team=team,
                by="user",
                last_landing=None if team.auto_merge else seen,
                state="waiting" if team.merge_wanted else "refused",
                detail=team.merge_detail,
                needs_owner=bool(team.merge_detail),
            )


def fill_in(apps, schema_editor):
    """Store the facts that the first format left to be inferred."""
    database = schema_editor.connection.alias
    tasks = apps.get_model("tasks_app", "Task").objects.using(database)
    results = apps.get_model("tasks_app", "GateResult").objects.using(database)

    for pk, wording, values in list(tasks.exclude(detail="").values_list("pk", "detail", "detail_values")):
        tasks.filter(pk=pk).update(detail=Phrase(wording, **values))

    written_by_git = tasks.filter(kind__in=("revert", "sync"), resolves="", submitted_at__isnull=False)
    written_by_git = written_by_git.exclude(turns__purpose="work").exclude(audit__action="in_progress")
    written_by_git.update(generated_commit=F("commit"))
    tasks.filter(started_at__isnull=False, generated_commit="").update(author=F("member"))

    for task in tasks.filter(forced=True).exclude(status="done"):
        forcing = task.audit.filter(action="review").exclude(actor="panel").last()
        text = Phrase("Unverified: forced by the owner, past the gates.")
        by = forcing.actor if forcing else "user"
        results.create(task=task, gate="override", outcome="pass", commit=task.commit, by=by, text=text)

    # Newest first, since a revert that was itself reverted leaves its task done.
    for revert in tasks.filter(kind="revert", status="done").exclude(candidate="").order_by("-id"):
        if tasks.filter(pk=revert.pk, status="done").exists():
            tasks.filter(pk=revert.follows_id, status="done").update(
                status="cancelled", reason="reverted", detail=Phrase("Reverted by #%(id)s.", id=revert.pk)
            )


class Migration(migrations.Migration):
    # Apart from the change of schema, which PostgreSQL does not allow in one transaction with it.
    dependencies = [("tasks_app", "0002_authors_and_shipments")]

    operations = [migrations.RunPython(record_landings), migrations.RunPython(fill_in)]
