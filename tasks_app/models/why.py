from dataclasses import dataclass


@dataclass(frozen=True)
class Why:
    """Why a task is where it is: a code for programs, and a sentence, as a rule a `Phrase`, for people."""

    reason: str = ""
    detail: str = ""


NO_REASON = Why()
