from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0003_fill_in_authors_and_shipments")]

    operations = [
        migrations.RemoveField("task", "detail_values"),
        migrations.RemoveField("team", "merge_detail"),
        migrations.RemoveField("team", "merge_wanted"),
    ]
