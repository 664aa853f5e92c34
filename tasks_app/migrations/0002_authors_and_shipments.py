import django.db.models.deletion
import django.utils.timezone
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
        migrations.AddField(
            model_name='checkedtree',
            name='output',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='task',
            name='authors_message',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='task',
            name='merged_commit',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name='task',
            name='owners_message',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='task',
            name='summary',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='team',
            name='next_integration',
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AlterField(
            model_name='task',
            name='reason',
            field=models.CharField(blank=True, choices=[('dependency', 'Waits for a task'), ('dependency_failed', 'A dependency failed'), ('subtasks', 'Waits for subtasks'), ('question', 'Has a question'), ('approval', 'Needs approval'), ('quota', 'Waits for quota'), ('budget', 'Budget spent'), ('retry', 'Will try again'), ('no_member', 'Nobody can take it'), ('queued', 'Queued'), ('paused', 'Team is paused'), ('target_conflict', 'Waits for a conflict'), ('runtime_missing', 'Runtime not installed'), ('login', 'Not logged in'), ('setup_failed', 'Set-up failed'), ('no_marker', 'No end marker'), ('timeout', 'Timed out'), ('too_many_rounds', 'Too many rounds'), ('could_not_verify', 'Could not verify'), ('workspace', 'Git trouble'), ('disk_full', 'Disk is full'), ('stopped', 'Stopped'), ('error', 'Error'), ('override', 'Set by hand'), ('parent_ended', 'Its parent ended'), ('reverted', 'Reverted'), ('discarded', 'Discarded')], max_length=32),
        ),
        migrations.AlterField(
            model_name='turn',
            name='purpose',
            field=models.CharField(choices=[('work', 'Work'), ('plan', 'Plan'), ('message', 'Messages'), ('setup', 'Set-up'), ('final_check', 'Checks before leaving'), ('audit', 'Plan audit'), ('v1', 'V1 review'), ('v2', 'V2 review'), ('checks', 'Checks'), ('base_check', 'Checks on the base'), ('merge_check', 'Checks on the merged tree')], max_length=16),
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('branch', models.TextField()),
                ('start', models.CharField(max_length=64)),
                ('commit', models.CharField(max_length=64)),
                ('checked', models.BooleanField(default=False)),
                ('landing_ids', models.JSONField(default=list)),
                ('messages', models.JSONField(default=dict)),
                ('pushed', models.BooleanField(default=False)),
                ('url', models.TextField(blank=True)),
                ('task', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='delivery', to='tasks_app.task')),
            ],
            options={
                'verbose_name_plural': 'deliveries',
            },
        ),
        migrations.CreateModel(
            name='Shipment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('by', models.CharField(max_length=150)),
                ('task_ids', models.JSONField(blank=True, default=list)),
                ('last_landing', models.BigIntegerField(blank=True, null=True)),
                ('branch', models.TextField(blank=True)),
                ('push', models.BooleanField(default=False)),
                ('pull_request', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('ready', 'Ready'), ('checking', 'Checking'), ('waiting', 'Waiting'), ('done', 'Done'), ('refused', 'Refused')], default='ready', max_length=16)),
                ('detail', PhraseField(blank=True)),
                ('needs_owner', models.BooleanField(default=False)),
                ('commit_to_check', models.CharField(blank=True, max_length=64)),
                ('built', models.JSONField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('task', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tasks_app.task')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shipments', to='tasks_app.team')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddField(
            model_name='turn',
            name='shipment',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='tasks_app.shipment'),
        ),
        migrations.CreateModel(
            name='Landing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('onto', models.CharField(max_length=64)),
                ('commit', models.CharField(max_length=64)),
                ('head', models.CharField(max_length=64)),
                ('unmerged', models.BooleanField()),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='landings', to='tasks_app.task')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='landings', to='tasks_app.team')),
            ],
            options={
                'ordering': ['id'],
                'indexes': [models.Index(condition=models.Q(('unmerged', True)), fields=['team', 'id'], name='unmerged_landings')],
            },
        ),
        migrations.AddIndex(
            model_name='shipment',
            index=models.Index(fields=['state', 'team'], name='shipment_state'),
        ),
        migrations.AddIndex(
            model_name='shipment',
            index=models.Index(condition=models.Q(('needs_owner', True)), fields=['team'], name='shipment_needs_owner'),
        ),
    ]
