from django.db import migrations
from django.db.models import F

from jaw_web.phrase import Phrase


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
    dependencies = [("tasks_app", "0002_authors_and_overrides")]

    operations = [migrations.RunPython(fill_in)]
