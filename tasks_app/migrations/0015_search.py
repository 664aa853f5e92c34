import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


ADD = "INSERT INTO tasks_app_search (rowid, words) VALUES (new.task_id, new.words);"
REMOVE = "INSERT INTO tasks_app_search (tasks_app_search, rowid, words) VALUES ('delete', old.task_id, old.words);"
MAKE_INDEX = {
    "sqlite": [
        """CREATE VIRTUAL TABLE tasks_app_search USING fts5(
            words, content=tasks_app_searchentry, content_rowid=task_id,
            tokenize="ascii tokenchars '_'", detail=none, columnsize=0
        )""",
        f"CREATE TRIGGER search_added AFTER INSERT ON tasks_app_searchentry BEGIN {ADD} END",
        f"CREATE TRIGGER search_changed AFTER UPDATE ON tasks_app_searchentry BEGIN {REMOVE} {ADD} END",
        f"CREATE TRIGGER search_removed AFTER DELETE ON tasks_app_searchentry BEGIN {REMOVE} END",
    ],
    "postgresql": [
        "CREATE INDEX search_words ON tasks_app_searchentry USING gin (array_to_tsvector(string_to_array(words, ' ')))"
    ],
}


def make_index(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in MAKE_INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def drop_index(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("DROP TABLE IF EXISTS tasks_app_search")


class Migration(migrations.Migration):

    dependencies = [
        ('tasks_app', '0014_steering'),
    ]

    operations = [
        migrations.CreateModel(
            name='SearchEntry',
            fields=[
                ('task', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='tasks_app.task')),
                ('words', models.TextField()),
                ('files', models.TextField(blank=True)),
                ('commit', models.CharField(blank=True, max_length=64)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='SearchProgress',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('audit', models.BigIntegerField(default=0)),
                ('note', models.BigIntegerField(default=0)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.RunPython(make_index, drop_index),
    ]
