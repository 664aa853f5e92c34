from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0015_search")]

    operations = [migrations.AddField(model_name="task", name="source", field=models.TextField(blank=True))]
