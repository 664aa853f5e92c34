"""What pages show of the built-in templates, for the catalogue: makemessages does not read YAML."""

from django.utils.translation import gettext_noop

gettext_noop("A research team with no repository. Five analysts and a risk manager report to a portfolio manager.")
gettext_noop("A leader and two workers, with a read-only reviewer who must pass every task before it is merged.")
gettext_noop("A leader splits the goal into tasks, and two workers do them side by side.")
gettext_noop("Three workers and no leader, for independent tasks that you put on the board yourself.")
gettext_noop("A platoon leader, a Claude and a Codex squad of cheap members, and two verifiers from different vendors.")

gettext_noop("Leader model")
gettext_noop("Squad model")
gettext_noop("Member model")
gettext_noop("Codex model")
gettext_noop("Adviser")
gettext_noop("Adviser model")
