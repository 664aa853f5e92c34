"""The way in: the first visit, a new team and the demo."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from employees.roster.availability import available_runtimes, default_runtime
from employees.roster.fields import clean_profile
from jaw_web.errors import Invalid, Refused
from jaw_web.names import clean_text
from jaw_web.pages import PageRequest
from jaw_web.wording import translated
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import dispatch
from tasks_app.actions.teams import create_team, free_team_name
from tasks_app.demo import start_demo
from tasks_app.git import Checkout, Repository
from tasks_app.models import Role, Team
from tasks_app.pages import folder_picker
from tasks_app.pages.reports.runtimes import runtime_list
from tasks_app.pages.team_forms import FIRST_SETTINGS, NewTeamForm
from tasks_app.team_templates import launch, list_templates
from tasks_app.team_templates.catalog import get_template
from tasks_app.workspaces.paths import users_checkout
from tasks_app.workspaces.preview_commands import likely_previews
from tasks_app.workspaces.repositories import tracked_folder

SOLE_WORKER = "worker-1"
USUAL_TARGETS = ("main", "master")
ABOUT_THE_FOLDER = ("repo", "target", "check_command", "setup", "preview")


@require_GET
def welcome(request: PageRequest) -> HttpResponse:
    return render(request, "teams/welcome.html", runtime_list())


@require_POST
def demo(request: PageRequest) -> HttpResponse:
    return _to_board(start_demo(request.caller))


@require_http_methods(["GET", "POST"])
def new_team(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        return _to_board(_start(request, NewTeamForm(request.POST)))
    runtime = default_runtime()
    context = {
        "form": NewTeamForm(initial={"runtime": runtime}),
        "templates": sorted(list_templates(), key=lambda each: (not each.repository, len(each.agents))),
        "nothing_installed": runtime not in available_runtimes(),
    }
    return render(request, "teams/new.html", context)


@require_GET
def inspect_folder(request: PageRequest) -> HttpResponse:
    typed = request.GET.get("repo", "").strip()
    context: dict[str, Any] = {"completions": folder_picker.completions(typed)}
    try:
        if checkout := _checkout(typed):
            targets = [] if checkout.branch else _possible_targets(checkout)
            branch = checkout.branch or targets[0]
            workdir = tracked_folder(checkout.root, branch, folder_picker.folder_of(typed))
            context["checks"], context["setups"] = folder_picker.likely_commands(checkout.root / workdir)
            context["previews"] = likely_previews(checkout.root / workdir, "\n".join(context["setups"]))
            context |= {"checkout": checkout, "workdir": workdir, "targets": targets}
    except Refused as refusal:
        context["problem"] = translated(str(refusal))
    return render(request, "teams/folder.html", context)


def _possible_targets(checkout: Checkout) -> list[str]:
    branches = (name for name in Repository(checkout.root).branches() if not name.startswith("jaw/"))
    return sorted(branches, key=lambda name: name not in USUAL_TARGETS)


def _checkout(typed: str) -> Checkout | None:
    if not typed:
        return None
    try:
        checkout = users_checkout(folder_picker.folder_of(typed))
    except (OSError, ValueError):
        checkout = None
    if checkout is None:
        raise Invalid(_("There is no git repository at this path. Choose a folder that holds one."))
    if not checkout.has_commits:
        raise Invalid(_("This repository has no commit yet. Make a first one."))
    if not checkout.branch and not _possible_targets(checkout):
        raise Invalid(_("This repository has no branch for finished work to go to. Make one first."))
    return checkout


def _start(request: PageRequest, form: NewTeamForm) -> Team:
    values = form.values()
    template, goal = values["template"], clean_text(values["goal"], what=_("goal"))
    if template and not get_template(template).repository:
        values |= dict.fromkeys(ABOUT_THE_FOLDER, "")
    checkout = _checkout(values["repo"])
    repo = str(folder_picker.folder_of(values["repo"])) if checkout else None
    name = values["name"] or free_team_name(checkout.root.name.lstrip("-.@")[:60] if checkout else template or "team")
    settings = {setting: values[setting] for setting in (*FIRST_SETTINGS, "target") if values[setting]}
    author, reviewer = form.profile("runtime"), form.profile("reviewer_runtime")
    if author.get("command") == "":
        raise Invalid(_("That runtime runs a program of your own. Name it under Program."))
    if template:
        prefix = f"variable:{template}:"
        variables = {
            key.removeprefix(prefix): str(text) for key, text in request.POST.items() if key.startswith(prefix)
        }
        return launch(
            request.caller,
            template,
            goal=goal,
            variables=variables | {"team_name": name},
            repo=repo,
            settings=settings,
            profiles={Role.LEADER: author, Role.WORKER: author, Role.REVIEWER: reviewer},
        )
    clean_profile(**author)  # so that a refusal leaves no team behind
    team = create_team(request.caller, name, repo=repo, **settings)
    spawn(request.caller, team, SOLE_WORKER, **dict[str, Any](author))
    if goal:
        dispatch(request.caller, team, agent=SOLE_WORKER, text=goal)
    return team


def _to_board(team: Team) -> HttpResponse:
    return HttpResponseClientRedirect(reverse("board", args=[team.name]))
