import django.db.models.deletion
from django.db import migrations, models

from jaw_web.phrase_field import PhraseField


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0001_initial")]

    operations = [
        migrations.RenameField("task", "detail_text", "detail"),
        migrations.RemoveConstraint("turn", "one_turn_per_bench"),
        migrations.RenameField("turn", "bench", "check_slot"),
        migrations.AddConstraint(
            "turn",
            models.UniqueConstraint(
                condition=models.Q(("open", True)), fields=("team", "check_slot"), name="one_turn_per_check_slot"
            ),
        ),
        migrations.AddField(
            model_name='task',
            name='author',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='authored', to='tasks_app.member'),
        ),
        migrations.AddField(
            model_name='task',
            name='generated_commit',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='turn',
            name='crashes',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='gateresult',
            name='gate',
            field=models.CharField(choices=[('plan', 'Plan'), ('checks', 'Checks'), ('v1', 'V1'), ('v2', 'V2'), ('approval', 'Approval'), ('override', 'Override'), ('merge', 'Merge')], max_length=16),
        ),
        migrations.AlterField(
            model_name='task',
            name='reason',
            field=models.CharField(blank=True, choices=[('dependency', 'Waits for a task'), ('dependency_failed', 'A dependency failed'), ('subtasks', 'Waits for subtasks'), ('question', 'Has a question'), ('approval', 'Needs approval'), ('quota', 'Waits for quota'), ('budget', 'Budget spent'), ('retry', 'Will try again'), ('no_member', 'Nobody can take it'), ('queued', 'Queued'), ('paused', 'Team is paused'), ('target_conflict', 'Waits for a conflict'), ('runtime_missing', 'Runtime not installed'), ('login', 'Not logged in'), ('setup_failed', 'Set-up failed'), ('no_marker', 'No end marker'), ('timeout', 'Timed out'), ('too_many_rounds', 'Too many rounds'), ('could_not_verify', 'Could not verify'), ('workspace', 'Git trouble'), ('disk_full', 'Disk is full'), ('stopped', 'Stopped'), ('error', 'Error'), ('override', 'Set by hand'), ('parent_ended', 'Its parent ended'), ('reverted', 'Reverted')], max_length=32),
        ),
        # The columns stay as they are.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("auditentry", "detail", PhraseField(blank=True)),
                migrations.AlterField("gateresult", "text", PhraseField(blank=True)),
                migrations.AlterField("member", "trouble", PhraseField(blank=True)),
                migrations.AlterField("message", "body", PhraseField()),
                migrations.AlterField("task", "detail", PhraseField(blank=True)),
                migrations.AlterField("team", "merge_detail", PhraseField(blank=True)),
                migrations.AlterField("team", "remote_trouble", PhraseField(blank=True, db_default="")),
            ]
        ),
    ]
