from django.db import migrations

from jaw_web.phrase_field import PhraseField


class Migration(migrations.Migration):
    dependencies = [("employees", "0001_initial")]

    operations = [
        # The columns stay as they are.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("run", "error", PhraseField(blank=True)),
            ]
        ),
    ]
