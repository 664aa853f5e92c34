import copy
import gettext
import os
import re
import shutil
import subprocess
import sys

import pytest
from django.utils import translation

from employees.runtimes.registry import RUNTIMES
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, dumps, joined, loads
from jaw_web.templatetags.ui import catalogued
from jaw_web.wording import code_word, translated
from tasks_app.models import Message, Status, Team
from tasks_app.team_templates import list_templates
from tasks_app.templatetags.reports import humanised
from tests.support.programs import CHECKOUT

COMPILED = "jaw_web/locale/ko/LC_MESSAGES/django.mo"
HANGUL = re.compile("[가-힣]")
UNCOMMITTED = (
    "%(branch)s is checked out in %(folder)s, and uncommitted work is in the way: %(files)s. Commit, stash or move it."
)
NOT_INSTALLED = "%(runtime)s is not installed. %(hint)s Then retry, or replace the member."


def entries(root):
    """Each English text with its Korean. Of a plural, the English is the singular."""
    with (root / COMPILED).open("rb") as file:
        return {key: korean for key, korean in gettext.GNUTranslations(file)._catalog.items() if key}


@pytest.fixture
def korean():
    with translation.override("ko"):
        yield


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs the program xgettext")
def test_every_text_in_the_source_is_translated_and_compiled(tmp_path):
    for folder in ("jaw_web", "employees", "tasks_app", "templates", "scripts"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "manage.py", tmp_path)
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LANG": "C.UTF-8", "PYTHON": sys.executable}
    refresh = subprocess.run([tmp_path / "scripts/translations"], env=env, capture_output=True, text=True)
    assert refresh.returncode == 0, f"Run scripts/translations, and translate:\n{refresh.stdout}{refresh.stderr}"
    assert entries(tmp_path) == entries(CHECKOUT), "The compiled catalogue is stale. Run scripts/translations."


def test_a_translation_keeps_its_placeholders_and_its_code():
    def kept(text):
        return set(re.findall(r"%(?:\(\w+\))?[sd]|`[^`]+`|<code>.*?</code>", text))

    for english, korean in entries(CHECKOUT).items():
        if isinstance(english, str):
            assert kept(english) == kept(korean), english
        else:  # a singular may say "once" where the plural, which msgfmt checks, has a number
            assert kept(english[0]) <= kept(korean), english


def test_no_particle_depends_on_how_a_placeholder_sounds():
    particle = re.compile(r"%(\(\w+\))?[sd][”`]?(은|는|이|가|을|를|과|와|으로|로)(?![가-힣])")
    assert [korean for korean in entries(CHECKOUT).values() if particle.search(korean)] == []


def test_the_runtimes_hints_and_the_built_in_templates_are_translated(korean):
    hints = [hint for runtime in RUNTIMES.values() for hint in (runtime.install_hint, runtime.login_hint) if hint]
    templates = list_templates()
    labels = [humanised(name) for template in templates for name in template.variables]
    shown = [*map(translated, hints), *(catalogued(template.description) for template in templates), *labels]
    assert [text for text in shown if not HANGUL.search(text)] == []


def test_a_stored_sentence_is_translated_around_its_values(korean):
    stored = loads(dumps(Phrase(UNCOMMITTED, branch="main", folder="/내 프로젝트", files="100%.txt, Done")))
    assert translated(stored) == (
        "main 브랜치가 체크아웃된 /내 프로젝트의 커밋하지 않은 파일이 병합을 막고 있습니다: 100%.txt, Done. "
        "커밋하거나 스태시하거나 옮기세요."
    )
    with translation.override("en"):
        assert translated(stored) == stored


@pytest.mark.django_db
def test_a_phrase_within_a_phrase_survives_an_exception_a_copy_and_the_database(korean):
    why = Phrase(NOT_INSTALLED, runtime="codex", hint=RUNTIMES["codex"].install_hint)
    with writing():
        Message.objects.create(team=Team.objects.create(), body=joined(": ", "100%", copy.deepcopy(str(Refused(why)))))
    stored = Message.objects.values_list("body", flat=True).get()
    assert stored == f"100%: {why}" and not HANGUL.search(stored)
    assert translated(stored) == f"100%: {translated(why)}"
    assert "`npm install -g @openai/codex` 명령으로 설치하세요." in translated(why)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "3 of 4 tests fail: 100%",
        "%(name)s gave no",
        "a: " * 5000,
        "테스트 실패",
        "Done",
        dumps(Phrase("Done")),
        "\x1e{",
    ],
)
def test_other_text_is_left_alone(korean, text):
    assert translated(loads(dumps(text))) == text


def test_what_an_agent_asks_is_not_translated(korean):
    asks = Phrase("%(name)s asks: %(question)s", name="Review", question="Run `codex login`.")
    assert translated(asks) == "Review의 질문: Run `codex login`."


def test_a_status_in_a_sentence_is_its_label_in_korean_and_its_code_in_english():
    assert [code_word(status) for status in Status] == Status.values
    with translation.override("ko"):
        assert all(code_word(status) in str(status.label) for status in Status)


def test_pages_are_korean_while_the_api_stays_english(panel):
    panel.jaw("team", "init", "web", "--no-repo")
    task = panel.json("team", "tasks", "create", "web", "Add a login page")["id"]
    client, headers = panel.logged_in(), {"Accept-Language": "ko"}
    pages = {
        "/welcome/": "명령으로 설치하세요",
        "/new-team/": "소대장, 저렴한 모델의 분대원",
        "/teams/web/": "맡을 수 있는 멤버가 없습니다",
        f"/teams/web/tasks/{task}/": "검증 내역",
        "/teams/web/inbox/": "아직 메시지를 보낼 멤버가 없습니다",
        "/teams/web/settings/": "조직도",
        "/needs-you/": "팀에 일할 워커가 없습니다",
        "/usage/": "실행된 에이전트가 없습니다",
        "/runtimes/examination/": "명령으로 설치하세요",
    }
    for path, words in pages.items():
        assert words in client.get(path, headers=headers).text, path

    csrf = next(value for name, value in client.cookies.items() if "csrf" in name)
    refusal = client.post(f"/teams/web/tasks/{task}/do/approve/", headers=headers | {"X-CSRFToken": csrf})
    assert refusal.text == f"#{task} 작업은 대기 상태이며 승인을 기다리고 있지 않습니다."
    answer = panel.api("GET", f"/api/teams/web/tasks/{task}", headers=headers).json()
    assert answer["detail"].startswith("No member can take it.")
