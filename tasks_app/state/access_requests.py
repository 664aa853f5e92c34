"""A task whose author has asked for a path, a socket or a variable waits for the owner, whoever its superior is."""

from jaw_web.phrase import Phrase, joined
from tasks_app.models import AccessKind, AccessRequest, Reason, Status, Task, Why
from tasks_app.state.transitions import move

SETTING_OF = {
    AccessKind.READ: "readable",
    AccessKind.WRITE: "writable",
    AccessKind.SOCKET: "sockets",
    AccessKind.VARIABLE: "env",
}


def wait_for_access(task: Task, said: str) -> Task:
    assert task.member
    lines = [_sentence(task.member.name, request) for request in task.access_requests.all()]
    why = Why(Reason.ACCESS, joined("\n\n", *lines))
    return move(task, Status.BLOCKED, why=why, result=task.result if task.followed_up else said)


def _sentence(name: str, request: AccessRequest) -> Phrase:
    values = {"name": name, "target": request.target, "reason": request.reason}
    match request.kind:
        case AccessKind.READ:
            return Phrase("%(name)s asks to read `%(target)s`. Its reason: `%(reason)s`", **values)
        case AccessKind.WRITE:
            return Phrase("%(name)s asks to write in `%(target)s`. Its reason: `%(reason)s`", **values)
        case AccessKind.SOCKET:
            return Phrase("%(name)s asks to use the socket `%(target)s`. Its reason: `%(reason)s`", **values)
    return Phrase("%(name)s asks for the variable `%(target)s`. Its reason: `%(reason)s`", **values)
