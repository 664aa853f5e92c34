"""What an action raises when it says no. The message names the cause and the next step."""


class Refused(Exception):
    """The request is understood, but the present state does not allow it."""

    status = 409


class Invalid(Refused):
    status = 400


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class TooLarge(Refused):
    status = 413
