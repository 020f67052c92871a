import json
from argparse import ArgumentParser
from typing import Any

from raah.management.base import RaahCommand
from raah.projects.keys import create_key
from raah.projects.models import Project, Scope
from raah.projects.services import create_project, find_team
from raah.projects.tag import script_tag


class Command(RaahCommand):
    help = "Create and list projects."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a project and print its script tag")
        create.add_argument("name", metavar="NAME", help="the project's name")
        create.add_argument("--domain", action="append", required=True, help="the site's domain; repeat it for more")
        create.add_argument(
            "--timezone", default="UTC", help="where its days begin, such as Europe/Berlin (default: %(default)s)"
        )
        create.add_argument("--team", help="the name of its team (default: the oldest team)")
        create.add_argument("--json", action="store_true", help="print its id and a new API key, not its tag")
        actions.add_parser("list", help="print each project's id, name and domains")

    def handle(self, action: str, **options: Any) -> None:
        if action == "list":
            for project in Project.objects.order_by("name"):
                self.stdout.write(f"{project.public_id}\t{project.name}\t{','.join(project.domains)}")
            return
        domains = [domain for given in options["domain"] for domain in given.split(",")]
        team = find_team(options["team"]) if options["team"] else None
        project = create_project(options["name"], domains, options["timezone"], team)
        if options["json"]:
            key = create_key(project, Scope.MANAGE, "Command line")
            self.stdout.write(json.dumps({"id": project.public_id, "api_key": key}))
        else:
            self.stdout.write(script_tag(project))
