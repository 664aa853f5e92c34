from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0003_fill_in_authors_and_overrides")]

    operations = [migrations.RemoveField("task", "detail_values")]
