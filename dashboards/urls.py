from django.urls import URLPattern, URLResolver, include, path

from dashboards.mail.views import subscriptions, unsubscribe
from dashboards.overview.views import overview
from dashboards.parts.suggestions import filter_values

project_pages: list[URLPattern | URLResolver] = [
    path("", overview, name="overview"),
    path("filter-values/", filter_values, name="filter_values"),
    path("reports/e-mail/", subscriptions, name="subscriptions"),
    path("", include("dashboards.behaviour.urls")),
]

urlpatterns = [
    path("p/<str:project_id>/", include(project_pages)),
    path("unsubscribe/<slug:token>/", unsubscribe, name="unsubscribe"),
    path("", include("dashboards.api.urls")),
    path("", include("dashboards.experience.urls")),
    path("", include("dashboards.errors.urls")),
    path("", include("dashboards.causes.urls")),
]
