from typing import Any

from django.db import migrations


def back_to_the_checks(apps: Any, schema_editor: Any) -> None:
    tasks = apps.get_model("tasks_app", "Task").objects.using(schema_editor.connection.alias)
    tasks.filter(stage="base_check").update(stage="checks")


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0007_batches")]

    operations = [migrations.RunPython(back_to_the_checks)]
