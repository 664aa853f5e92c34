"""The ids by which a CLI acknowledges its prompt, which is number 0, and the replies that follow on its stdin."""

import re
import uuid

from employees.runtimes.base import Progress

PREFIX = "6a617700"
OURS = re.compile(rf"{PREFIX}-[\w-]{{14}}-([0-9a-f]{{12}})")


def new_id(number: int) -> str:
    """A UUID that ends in the number. Its middle is random, since a session may drop a message whose id it has had."""
    return f"{PREFIX}-{str(uuid.uuid4())[9:23]}-{number:012x}"


def note_taken(its_id: str, progress: Progress) -> None:
    """A version that does not acknowledge the prompt would not acknowledge a reply, so it is not given one."""
    if ours := OURS.fullmatch(its_id):
        progress.finished = False
        if number := int(ours[1], 16):
            progress.heard.append(number)
        else:
            progress.listening = True
