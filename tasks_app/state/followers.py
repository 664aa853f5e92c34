"""Keeping the seats that follow an employee in step with it. The roster knows nothing of teams, hence the signals."""

from typing import Any

from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from employees.models import Employee


@receiver([post_save, pre_delete], sender=Employee)
def copy_to_followers(instance: Employee, **_: Any) -> None:
    """A seat's own copy is what the admin site lists, and all that is left once its employee is removed."""
    followers = instance.seats.filter(follows_employee=True, removed=False)
    followers.exclude(runtime=instance.runtime).update(trouble="", trouble_reason="")  # that was the old runtime's
    followers.update(**instance.profile_values())
