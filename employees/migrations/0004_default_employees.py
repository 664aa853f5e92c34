from django.db import migrations, models

FIRST_HIRED = ("frontend", "backend", "documentation", "data", "reviewer")


def mark_defaults(apps, schema_editor):
    """They were the first rows. A later one of the same name may be the user's own, so a reset must leave it."""
    employees = apps.get_model("employees", "Employee").objects.using(schema_editor.connection.alias)
    for number, key in enumerate(FIRST_HIRED, 1):
        employees.filter(pk=number, key=key).update(is_default=True)


class Migration(migrations.Migration):
    dependencies = [("employees", "0003_own_tools")]

    operations = [
        migrations.AddField(
            model_name="employee",
            name="is_default",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.RunPython(mark_defaults, migrations.RunPython.noop),
    ]
