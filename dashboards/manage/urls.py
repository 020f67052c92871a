from django.urls import include, path
from django.views.decorators.cache import never_cache

from dashboards.accounts.guards import team_view
from dashboards.manage import install, keys, projects, sites, teams
from dashboards.manage.api import Projects
from dashboards.manage.people import manage_people
from dashboards.manage.privacy import privacy
from raah.projects.access import Role, project_view

project_owner, team_owner = project_view(Role.OWNER), team_view(Role.OWNER)

project_patterns = [
    path("", projects.general, name="project_settings"),
    path("install/", install.install, name="project_install"),
    path("install/check/", install.check, name="project_install_check"),
    path("install/domain/", install.add_domain, name="project_add_domain"),
    path("exclusions/", projects.exclusions, name="project_exclusions"),
    path("privacy/", project_owner(privacy), name="project_privacy"),
    path("people/", project_owner(never_cache(manage_people)), name="project_people"),
    path("sharing/", project_owner(keys.sharing), name="project_sharing"),
    path("keys/", project_owner(never_cache(keys.keys)), name="project_keys"),
    path("delete/", projects.delete, name="project_delete"),
]
team_patterns = [
    path("", team_view(Role.VIEWER)(manage_people), name="team"),
    path("privacy/", team_owner(privacy), name="team_privacy"),
    path("keys/", team_owner(keys.keys), name="team_keys"),
    path("settings/", teams.team_settings, name="team_settings"),
]
one_project = Projects.as_view({"get": "retrieve", "patch": "partial_update", "delete": "destroy"})

urlpatterns = [
    path("", sites.sites, name="sites"),
    path("new/", projects.create, name="project_create"),
    path("p/<str:project_id>/settings/", include(project_patterns)),
    path("teams/", teams.teams, name="teams"),
    path("teams/<int:team_id>/", include(team_patterns)),
    path("api/v1/projects/", Projects.as_view({"get": "list", "post": "create"}), name="api_projects"),
    path("api/v1/projects/<str:project_id>/", one_project, name="api_project"),
]
