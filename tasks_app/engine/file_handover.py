"""Handing a run its attachments and evidence: as folders, as a part of its prompt, and as images."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from employees.models import Access
from employees.prompts.assembly import Section
from employees.runs.launching import RunSpec
from employees.runtimes.registry import get_runtime
from jaw_web.phrase import Phrase
from tasks_app.engine.prompt_texts import text
from tasks_app.engine.task_story import paragraphs, quoted
from tasks_app.models import Attachment, Evidence, Member, Message, Note, Purpose, StoredFile, Task, Turn
from tasks_app.state.attempts import lettered
from tasks_app.state.task_files import evidence_of, own_evidence
from tasks_app.workspaces import run_files

Files = list[tuple[Path, StoredFile]]


def with_files(
    spec: RunSpec, turn: Turn, member: Member, *, is_fresh: bool, notes: Sequence[Note], messages: Sequence[Message]
) -> RunSpec:
    """A session that knows its task already is shown only the files of its `notes` and `messages`."""
    run_files.empty_folders(member)
    note_ids, message_ids = {note.pk for note in notes}, {message.pk for message in messages}
    attached: Files = [
        (path, file)
        for path, file in run_files.lay_out_attachments(member, turn).items()
        if is_fresh or file.note_id in note_ids or file.message_id in message_ids
    ]
    evidence: Files = []
    writes = turn.purpose == Purpose.WORK and spec.profile.access != Access.READ_ONLY
    judges = turn.purpose in (Purpose.V1, Purpose.PICK, Purpose.V2)
    if turn.task and (writes or judges):
        evidence += run_files.lay_out_evidence(member, _evidence(turn.task, turn.purpose)).items()
    if writes:
        run_files.evidence_stamp(member).write_text(str(turn.pk))
    if judges and not is_fresh:
        evidence = []

    newest_first = attached[::-1]  # in case there is no room for all
    takes_images = get_runtime(spec.profile.runtime).takes_images
    pictures = run_files.pictures_of(member, [*newest_first, *evidence * judges]) if takes_images else {}
    images = [*spec.images, *pictures.values()]
    numbers = {path: images.index(copy) + 1 for path, copy in pictures.items()}
    sections = [
        _section(Phrase("Attachments"), "attachments", run_files.attachments_folder(member), attached, numbers),
        _section(
            Phrase("The author's evidence") if judges else Phrase("Your evidence so far"),
            "evidence-given" if judges else "evidence-kept",
            run_files.evidence_folder(member),
            evidence,
            numbers,
        ),
    ]
    *told, how_to_end = spec.message
    spec = replace(spec, message=[*told, *(each for each in sections if each.text), how_to_end], images=images)
    return _with_folders(spec, member, has_evidence=writes or judges, writes=writes)


def pictures_in(note: Note, turn: Turn) -> list[Path]:
    """For a reply that reaches a run under way. Its files are in the run's folder when this returns."""
    if not (turn.member and note.attachments.exists()):
        return []
    files = run_files.lay_out_attachments(turn.member, turn).items()
    return list(run_files.pictures_of(turn.member, (each for each in files if each[1].note_id == note.pk)).values())


def _evidence(task: Task, purpose: str) -> list[tuple[str, Evidence]]:
    """Each file, with the subfolder that it goes into."""
    if purpose == Purpose.WORK:
        return [("", file) for file in own_evidence(task)]
    if purpose == Purpose.PICK:  # only pictures, and by letter, since a log or a task's id would give its author away
        pictures = {letter: each.evidence.exclude(image_type="") for letter, each in lettered(task).items()}
        return [(f"attempt-{letter}", file) for letter, files in pictures.items() for file in files]
    return [("" if file.task_id == task.pk else f"task-{file.task_id}", file) for file in evidence_of(task)]


def _with_folders(spec: RunSpec, member: Member, *, has_evidence: bool, writes: bool) -> RunSpec:
    attachments, evidence = run_files.attachments_folder(member), run_files.evidence_folder(member)
    place = spec.workplace
    variables = {"JAW_ATTACHMENTS": str(attachments)} | ({"JAW_EVIDENCE": str(evidence)} if has_evidence else {})
    handed = [attachments, *[run_files.pictures_folder(member)] * bool(spec.images)]
    place = replace(
        place,
        variables=place.variables | variables,
        readable=[*place.readable, *handed, *[evidence] * has_evidence],
        writable=[*place.writable, *[evidence] * writes],
    )
    return replace(spec, workplace=place)


def _section(title: Phrase, text_name: str, folder: Path, files: Files, numbers: dict[Path, int]) -> Section:
    listing = "\n".join(f"{path.relative_to(folder)} ({_facts(file, numbers.get(path))})" for path, file in files)
    return Section(title, listing and paragraphs(text(text_name).format(folder=folder), quoted(listing)))


def _facts(file: StoredFile, image_number: int | None) -> str:
    if isinstance(file, Evidence) and file.left_out:
        return str(file.left_out)
    facts = [f"{file.size:,} bytes"]
    if isinstance(file, Attachment):
        facts.append(f"id {file.pk}")
    if image_number:
        facts.append(f"image {image_number} of this message")
    if isinstance(file, Evidence) and file.is_outdated:
        facts.append("from an earlier commit")
    return ", ".join(facts)
