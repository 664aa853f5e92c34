"""Team templates: YAML files, built in or from the data folder, that seat a team and give it its first work."""

from tasks_app.team_templates.catalog import Template, get_template, list_templates
from tasks_app.team_templates.launcher import launch

__all__ = ["Template", "get_template", "launch", "list_templates"]
