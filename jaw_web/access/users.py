"""The people who may log in. Each of them has the owner's rights."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from jaw_web.access.caller import OWNER, PANEL
from jaw_web.db import writing
from jaw_web.errors import Invalid, NotFound, Refused


def owner() -> User:
    """The first user, who has no password until one is set, and logs in by link."""
    with writing():
        return User.objects.filter(username=OWNER.name).first() or User.objects.create_superuser(OWNER.name)


def find(name: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(name)).first()


def set_password(name: str, password: str) -> User:
    """Create the user if need be. A new password ends the user's sessions."""
    if name.casefold() == PANEL.name:
        raise Invalid(f"The name {PANEL.name} stands for the panel itself in the audit trail. Choose another.")
    user = find(name) or User(username=name, is_staff=True, is_superuser=True)
    try:
        validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from error
    with writing():
        user.save()
    return user


def remove(name: str) -> None:
    user = find(name)
    if user is None:
        raise NotFound(f"There is no user named {name}. See `jaw user list`.")
    if user.username == OWNER.name:
        raise Refused("The first owner cannot be removed, since login links belong to that user.")
    with writing():
        user.delete()
