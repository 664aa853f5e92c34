"""With the id alone, SQLite preferred an index of the team's tasks, and read them all for each dispatch."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0022_unshipped_index_last")]

    operations = [
        migrations.RemoveIndex(model_name="task", name="task_request"),
        migrations.AddIndex(model_name="task", index=models.Index(fields=["request_id", "team"], name="task_request")),
    ]
