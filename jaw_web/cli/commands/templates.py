"""`jaw template`."""

from jaw_web.cli.call import Call
from jaw_web.cli.command import arg, command
from jaw_web.cli.output import table


@command("template list", "List the templates. `jaw team serve` starts one.")
def list_templates(call: Call) -> None:
    def describe(templates: list[dict]) -> str:
        rows = [(each["name"], len(each["agents"]), each["problem"] or each["description"]) for each in templates]
        return table(rows, "NAME", "MEMBERS", "DESCRIPTION")

    call.relay("GET", "/templates", describe)


@command("template show", "Print a template's YAML.", arg("name", "NAME", "the template's name"))
def show(call: Call) -> None:
    call.relay("GET", "/templates/{name}", lambda template: template["text"].rstrip())
