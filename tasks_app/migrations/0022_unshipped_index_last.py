"""Of two indexes that fit a query equally, SQLite takes the newer one, and `task_column` had become that."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0021_notice_reason")]

    operations = [
        migrations.RemoveIndex(model_name="task", name="task_unshipped"),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("shipped", False), ("status", "done")),
                fields=["team", "status"],
                name="task_unshipped",
            ),
        ),
    ]
