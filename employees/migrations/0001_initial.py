import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Host',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255, unique=True)),
                ('place', models.TextField(blank=True, db_default='')),
                ('runtimes', models.JSONField(default=list)),
                ('confinement', models.CharField(blank=True, max_length=16)),
                ('max_runs', models.PositiveIntegerField()),
                ('max_runs_per_account', models.PositiveIntegerField()),
                ('seen_at', models.DateTimeField()),
                ('lost_at', models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('agent', models.CharField(max_length=64)),
                ('runtime', models.CharField(max_length=32)),
                ('model', models.CharField(blank=True, max_length=200)),
                ('effort', models.CharField(blank=True, max_length=32)),
                ('access', models.CharField(max_length=16)),
                ('confinement', models.CharField(blank=True, help_text='Empty when the run was not confined.', max_length=16)),
                ('is_agent', models.BooleanField(default=True)),
                ('status', models.CharField(choices=[('running', 'Running'), ('finished', 'Finished'), ('failed', 'Failed'), ('stopped', 'Stopped')], default='running', max_length=16)),
                ('trouble', models.CharField(blank=True, max_length=32)),
                ('error', models.TextField(blank=True)),
                ('exit_code', models.IntegerField(blank=True, null=True)),
                ('resets_at', models.DateTimeField(blank=True, null=True)),
                ('answer', models.TextField(blank=True)),
                ('activity', models.CharField(blank=True, max_length=200)),
                ('session_id', models.CharField(blank=True, max_length=200)),
                ('input_tokens', models.BigIntegerField(default=0)),
                ('output_tokens', models.BigIntegerField(default=0)),
                ('cost_usd', models.FloatField(blank=True, null=True)),
                ('host', models.CharField(max_length=255)),
                ('mark', models.CharField(editable=False, max_length=32)),
                ('token_hash', models.CharField(db_index=True, editable=False, max_length=64)),
                ('keeper_pid', models.IntegerField()),
                ('keeper_started', models.FloatField()),
                ('stop_requested', models.BooleanField(default=False)),
                ('offset', models.BigIntegerField(default=0)),
                ('event_count', models.IntegerField(default=0)),
                ('progress', models.JSONField(default=dict, editable=False)),
                ('log_kept', models.BooleanField(default=True)),
                ('started_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Account',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('host', models.CharField(max_length=255)),
                ('parked_until', models.DateTimeField()),
                ('message', models.TextField(blank=True)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('name', 'host'), name='one_account_per_host')],
            },
        ),
        migrations.CreateModel(
            name='Employee',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('runtime', models.CharField(max_length=32)),
                ('model', models.CharField(default='default', max_length=200)),
                ('effort', models.CharField(blank=True, max_length=32)),
                ('specialty', models.CharField(blank=True, max_length=200, verbose_name='role')),
                ('instructions', models.TextField(blank=True)),
                ('skills', models.JSONField(blank=True, default=list)),
                ('command', models.TextField(blank=True)),
                ('access', models.CharField(choices=[('read-only', 'Read-only'), ('workspace', 'Workspace'), ('full', 'Full access')], default='workspace', max_length=16)),
                ('writable', models.JSONField(blank=True, default=list)),
                ('env', models.JSONField(blank=True, default=list)),
                ('timeout', models.PositiveIntegerField(default=3600, help_text='Seconds that one run may take.')),
                ('silence', models.PositiveIntegerField(default=900, help_text='Seconds that a run may print nothing.')),
                ('name', models.CharField(max_length=64)),
                ('key', models.CharField(editable=False, max_length=255, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('fallback', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='employees.employee')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='RunPrompt',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='prompt', serialize=False, to='employees.run')),
                ('sections', models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name='run',
            name='employee',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='runs', to='employees.employee'),
        ),
        migrations.CreateModel(
            name='LogChunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('data', models.BinaryField()),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='log_chunks', to='employees.run')),
            ],
        ),
        migrations.CreateModel(
            name='RunEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('kind', models.CharField(max_length=16)),
                ('text', models.TextField(blank=True)),
                ('tool', models.TextField(blank=True)),
                ('call_id', models.TextField(blank=True)),
                ('detail', models.TextField(blank=True)),
                ('failed', models.BooleanField(default=False)),
                ('continues', models.BooleanField(default=False)),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='employees.run')),
            ],
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['status', 'host'], name='employees_r_status_81679c_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['runtime', 'session_id'], name='employees_r_runtime_084ba5_idx'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['log_kept', 'ended_at'], name='employees_r_log_kep_93af8a_idx'),
        ),
        migrations.AddConstraint(
            model_name='runevent',
            constraint=models.UniqueConstraint(fields=('run', 'number'), name='each_event_once'),
        ),
    ]
