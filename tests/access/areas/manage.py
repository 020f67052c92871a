from raah.projects.keys import create_key
from raah.projects.models import Role
from tests.access import Expect
from tests.access.world import markup
from tests.support.people import make_user


def expectations(world):
    make_user(world.project, Role.VIEWER)
    for place in world.project, world.team:
        create_key(place, name=markup("key"))
    return [
        Expect("sites", "user"),
        Expect("project_create", "user", status={200, 403}),
        Expect("project_settings", "editor"),
        Expect("project_install", "viewer"),
        Expect("project_install_check", "viewer"),
        Expect("project_add_domain", "editor", status=405),
        Expect("project_exclusions", "editor"),
        Expect("project_privacy", "owner"),
        Expect("project_people", "owner"),
        Expect("project_sharing", "owner"),
        Expect("project_keys", "owner"),
        Expect("project_delete", "owner"),
        Expect("teams", "user"),
        Expect("team", "viewer", post="owner"),
        Expect("team_privacy", "owner"),
        Expect("team_keys", "owner"),
        Expect("team_settings", "owner"),
        Expect("api_projects", "any key", post="manage key"),
        Expect("api_project", "read key", post="manage key"),
    ]
