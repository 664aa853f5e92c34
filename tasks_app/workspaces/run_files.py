"""The folders $JAW_ATTACHMENTS and $JAW_EVIDENCE. They lie beside the worktree, so git never sees them.

A member's folders are written afresh from the database for each run, so they hold nothing of another task.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from employees.runs.pictures import fit_for_models
from jaw_web.file_contents import unused_name
from jaw_web.folders import delete
from jaw_web.names import name_key
from tasks_app.models import Attachment, Evidence, Member, StoredFile, Turn
from tasks_app.state.task_files import attachments_for
from tasks_app.workspaces.host_calls import on_its_host
from tasks_app.workspaces.locks import worktree_lock
from tasks_app.workspaces.paths import member_folder


def attachments_folder(member: Member) -> Path:
    return member_folder(member) / "attachments"


def evidence_folder(member: Member) -> Path:
    return member_folder(member) / "evidence"


def pictures_folder(member: Member) -> Path:
    """The copies that are sent to the model."""
    return member_folder(member) / "pictures"


def evidence_stamp(member: Member) -> Path:
    """It names the turn whose author may write the evidence folder."""
    return member_folder(member) / "evidence.turn"


def empty_folders(member: Member) -> None:
    delete(evidence_stamp(member))
    for folder in (attachments_folder(member), evidence_folder(member), pictures_folder(member)):
        delete(folder)
        folder.mkdir(parents=True)


def lay_out_attachments(member: Member, turn: Turn) -> dict[Path, Attachment]:
    """It writes only those that are missing, so it may be repeated while the run goes on."""
    files: dict[Path, Attachment] = {}
    taken: set[str] = set()
    for file in attachments_for(turn):
        name = unused_name(file.name_in_folder, taken)
        taken.add(name_key(name))
        files[attachments_folder(member) / name] = file
    if files:
        with worktree_lock(member):
            for path, file in files.items():
                if not path.exists():
                    _write(path, file)
    return files


@on_its_host
def bring_attachments(member: Member, turn: Turn) -> None:
    """For a run that is about to be told of files that came after its start."""
    if turn.open:
        lay_out_attachments(member, turn)


def lay_out_evidence(member: Member, evidence: Iterable[tuple[str, Evidence]]) -> dict[Path, Evidence]:
    """Each file comes with the name of its subfolder, if any. One that was left out has a path, but is not written."""
    files = {}
    for subfolder, file in evidence:
        path = evidence_folder(member) / subfolder / file.name
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # a file and a folder have one name
            if file.blob_id:
                _write(path, file)
            files[path] = file
    return files


def pictures_of(member: Member, files: Iterable[tuple[Path, StoredFile]]) -> dict[Path, Path]:
    """By the path of each image that a model can be shown, the copy to send."""
    return fit_for_models((path for path, file in files if file.image_type), pictures_folder(member))


def _write(path: Path, file: StoredFile) -> None:
    """It appears whole, since a run may be looking."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{file.blob_id}")
    draft.write_bytes(file.read())
    draft.replace(path)
