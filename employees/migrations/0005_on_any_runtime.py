from django.db import migrations, models


def mark_never_used(apps, schema_editor):
    """With no CLI installed, the defaults were hired on claude. One that has worked on it is there for a reason."""
    employees = apps.get_model("employees", "Employee").objects.using(schema_editor.connection.alias)
    employees.filter(is_default=True, runtime="claude").exclude(runs__status="finished").update(on_any_runtime=True)


class Migration(migrations.Migration):
    dependencies = [("employees", "0004_default_employees")]

    operations = [
        migrations.AddField(
            model_name="employee",
            name="on_any_runtime",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.RunPython(mark_never_used, migrations.RunPython.noop),
    ]
