from django.urls import include, path

from dashboards.experience import network, releases, third_parties, visits, vitals

project_pages = [
    path("vitals/", vitals.vitals, name="vitals"),
    path("network/", network.network, name="network"),
    path("third-parties/", third_parties.third_parties, name="third_parties"),
    path("releases/", releases.releases, name="releases"),
    path("visits/", visits.visits, name="visits"),
    path("visits/<str:visit_id>/", visits.visit, name="visit"),
]

urlpatterns = [path("p/<str:project_id>/", include(project_pages))]
