"""Skills: folders with a SKILL.md. The user's own add to the built-in ones, or replace those of the same name."""

import difflib
import functools
import os
import re
import unicodedata
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml
from django.conf import settings

from jaw_web import limits
from jaw_web.errors import Invalid, NotFound, Refused, TooLarge

BUILTIN_SKILLS = Path(__file__).with_name("skills")
SKILL_FILE = "skill.md"
# Where the CLIs keep a `skills` folder, and the variable that moves each. The first to have a name wins.
CLI_FOLDERS = (
    (".agents", ""),
    (".claude", "CLAUDE_CONFIG_DIR"),
    (".codex", "CODEX_HOME"),
    (".gemini", ""),
    (".config/opencode", "OPENCODE_CONFIG_DIR"),
    (".copilot", "COPILOT_HOME"),
    (".grok", "GROK_HOME"),
    (".cursor", "CURSOR_CONFIG_DIR"),
    (".kiro", ""),
)
FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    text: str
    builtin: bool
    folder: Path | None = None


def list_skills(user_skills: Path) -> list[Skill]:
    """By name. One that cannot be read is listed with no text, and with the reason as its description."""
    skills = []
    for _, file in sorted(skill_files(user_skills).items()):
        try:
            skills.append(read_skill(file))
        except Refused as problem:
            skills.append(Skill(file.parent.name, str(problem), "", builtin=False, folder=file.parent))
    return skills


def find_skill(name: str, user_skills: Path) -> Skill:
    files = skill_files(user_skills)
    key = skill_key(name)
    if key not in files:  # only when asked for by name, so that none changes a role's built-in skills
        files = {**_files_of_clis(), **files}
    if key in files:
        return read_skill(files[key])
    near = difflib.get_close_matches(key, files) or [other for other in sorted(files) if key in other]
    hint = f"Did you mean {', '.join(near)}?" if near else f"The skills are {', '.join(sorted(files))}."
    raise NotFound(f"There is no skill named {name!r}. {hint} To add one, write {user_skills}/NAME/SKILL.md.")


def skill_key(name: str) -> str:
    """Names match whatever their case and Unicode form, and `QA lead` is `qa-lead`."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def skill_files(user_skills: Path) -> Mapping[str, Path]:
    """Each skill's file by its key. The user's folder is read every time, so that an edit counts at once."""
    return _builtin_files() | _files_in(user_skills)


def read_skill(file: Path) -> Skill:
    try:
        status = file.stat()
        if status.st_size > limits.PROMPT_BYTES:
            raise TooLarge(f"{file} is larger than a whole prompt may be ({limits.PROMPT_BYTES:,} bytes). Shorten it.")
        return _parse(file, file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Invalid(f"{file} cannot be read ({error.strerror}). Repair or remove it.") from None


@functools.lru_cache(maxsize=128)
def _parse(file: Path, content: str) -> Skill:
    text, fields = content.strip(), {}
    if match := FRONT_MATTER.match(text):
        try:
            header = yaml.load(match[1], yaml.BaseLoader)  # all strings: `description: no` is not False
        except yaml.YAMLError:  # most often an unquoted colon in the description, which other tools let pass
            header = dict(re.findall(r"^([\w-]+):[ \t]*(.*)$", match[1], re.MULTILINE))
        if header is None or isinstance(header, dict):  # otherwise the dashes were a Markdown rule
            fields = {name.casefold(): value for name, value in (header or {}).items() if isinstance(value, str)}
            text = text[match.end() :].strip()
    description = fields.get("description") or text.partition("\n")[0].lstrip("# ")
    folder = file.parent
    return Skill(folder.name, " ".join(description.split()), text, folder.parent == BUILTIN_SKILLS, folder)


@functools.cache
def _builtin_files() -> dict[str, Path]:
    return _files_in(BUILTIN_SKILLS)


def _files_of_clis() -> dict[str, Path]:
    return dict(ChainMap(*map(_files_in, _folders_of_clis())))


def _folders_of_clis() -> list[Path]:
    home = Path.home()
    return [Path(os.environ.get(variable) or home / default, "skills") for default, variable in CLI_FOLDERS]


def _files_in(root: Path) -> dict[str, Path]:
    return {
        skill_key(folder.name): file
        for folder in _entries(root)
        for file in _entries(folder)
        if file.name.casefold() == SKILL_FILE and not folder.name.startswith(".")
    }


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def skills_folder() -> Path:
    return Path(settings.JAW_HOME) / "skills"


def skill_folders() -> list[Path]:
    """All that there are of the user's: the panel's and the CLIs'."""
    return [folder for folder in (skills_folder(), *_folders_of_clis()) if os.path.isdir(folder)]  # noqa: PTH112
