import os
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from employees.prompts.skills import find_skill, list_skills
from jaw_web import limits
from jaw_web.errors import Invalid, NotFound, TooLarge

CLEAN = "---\nname: other\ndescription: 배포 절차\n---\nStep one.\n\nStep two.\n"


def write(root, name, content, file="SKILL.md"):
    (root / name).mkdir(exist_ok=True)
    (root / name / file).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_built_in_skills_need_no_user_folder(tmp_path):
    skills = list_skills(tmp_path / "missing")
    assert {"dev", "dev-frontend", "dev-testing"} <= {skill.name for skill in skills}
    assert all(skill.builtin and skill.description and not skill.text.startswith("---") for skill in skills)


@pytest.mark.parametrize(
    ("content", "file"),
    [
        (CLEAN, "SKILL.md"),
        (CLEAN, "skill.MD"),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), "SKILL.md"),
        ("\n\n" + CLEAN.replace("---\n", "--- \n\n"), "SKILL.md"),
        (CLEAN.replace("description: ", "Description: >\n  "), "SKILL.md"),
        (CLEAN.replace("other", "not: valid: yaml"), "SKILL.md"),
    ],
)
def test_files_as_people_save_them(tmp_path, content, file):
    write(tmp_path, "deploy", content, file)
    skill = find_skill("Deploy", tmp_path)
    assert (skill.name, skill.description, skill.text) == ("deploy", "배포 절차", "Step one.\n\nStep two.")


def test_without_front_matter_the_first_line_describes_it(tmp_path):
    write(tmp_path, "a", "# Releases\nTag first.")
    write(tmp_path, "b", "---\nJust a rule above.\n---\nMore.")
    assert find_skill("a", tmp_path).description == "Releases"
    assert "Just a rule above." in find_skill("b", tmp_path).text


def test_an_override_and_its_edits_count_at_once(tmp_path):
    for text in ("one", "two"):
        write(tmp_path, "DEV", text)
        found = [(skill.text, skill.builtin) for skill in list_skills(tmp_path) if skill.name.lower() == "dev"]
        assert found == [(text, False)]


def test_korean_names_match_in_either_form(tmp_path):
    write(tmp_path, unicodedata.normalize("NFD", "배포"), "text")
    assert find_skill("배포", tmp_path).text == "text"


def test_a_miss_names_the_near_ones(tmp_path):
    with pytest.raises(NotFound, match="Did you mean dev-frontend"):
        find_skill("dev-fronted", tmp_path)


def test_a_name_is_not_a_path(tmp_path):
    write(tmp_path, "outside", "text")
    (tmp_path / "skills").mkdir()
    with pytest.raises(NotFound):
        find_skill("../outside", tmp_path / "skills")


def test_a_bad_file_is_named_and_spoils_no_other(tmp_path):
    write(tmp_path, "legacy", "배포".encode("cp949"))
    write(tmp_path, "huge", b"x" * (limits.PROMPT_BYTES + 1))
    (tmp_path / "README.txt").touch()
    with pytest.raises(Invalid, match=r"legacy/SKILL\.md is not UTF-8"):
        find_skill("legacy", tmp_path)
    with pytest.raises(TooLarge):
        find_skill("huge", tmp_path)
    listed = {skill.name: skill for skill in list_skills(tmp_path)}
    assert "not UTF-8" in listed["legacy"].description
    assert listed["dev"].text


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(header=st.text(alphabet="ab:[]{}&*!|>?'\"#, \t\n\x00", max_size=30))
def test_no_front_matter_loses_the_body(tmp_path_factory, header):
    root = tmp_path_factory.getbasetemp() / "front-matter"
    root.mkdir(exist_ok=True)
    write(root, "any", f"---\n{header}\n---\nThe body.")
    assert find_skill("any", root).text.endswith("The body.")


def test_a_skill_in_a_clis_own_folder_is_found_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    for name in ("deploy", "dev"):
        (tmp_path / ".claude/skills" / name).mkdir(parents=True)
        (tmp_path / ".claude/skills" / name / "SKILL.md").write_text("Mine.")

    assert find_skill("Deploy", tmp_path / "none").folder == tmp_path / ".claude/skills/deploy"
    assert find_skill("dev", tmp_path / "none").builtin
