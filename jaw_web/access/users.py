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


def restore_rights() -> None:
    """Earlier versions had Django's own Users page, which could take them away."""
    with writing():
        User.objects.exclude(is_staff=True, is_superuser=True).update(is_staff=True, is_superuser=True)
        User.objects.filter(username=OWNER.name, is_active=False).update(is_active=True)


def find(name: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(name)).first()


def names() -> list[str]:
    return list(User.objects.order_by("id").values_list("username", flat=True))


def add(name: str, password: str) -> User:
    if name.casefold() == PANEL.name:
        raise Invalid(f"The name {PANEL.name} stands for the panel itself in the audit trail. Choose another.")
    if find(name):
        raise Refused(f"There is a user named {name} already. Change the password with `jaw user password`.")
    return _save_with_password(User(username=name, is_staff=True, is_superuser=True), password)


def set_password(name: str, password: str) -> User:
    """A new password ends the user's sessions."""
    return _save_with_password(_get(name), password)


def remove(name: str) -> None:
    user = _get(name)
    if user.username == OWNER.name:
        raise Refused("The first owner cannot be removed, since login links belong to that user.")
    with writing():
        user.delete()


def _get(name: str) -> User:
    user = find(name)
    if user is None:
        raise NotFound(f"There is no user named {name}. The users are: {', '.join(names())}.")
    return user


def _save_with_password(user: User, password: str) -> User:
    try:
        validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from error
    with writing():
        user.save()
    return user
