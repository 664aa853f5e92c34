from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tasks_app', '0004_review_fixes'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='task',
            name='task_waiting',
        ),
        migrations.RemoveIndex(
            model_name='task',
            name='task_unshipped',
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['reason', 'status', 'team'], name='task_waiting'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('needs_owner', True)), fields=['team'], name='task_team_needs_owner'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('shipped', False), ('status', 'done')), fields=['team', 'status'], name='task_unshipped'),
        ),
    ]
