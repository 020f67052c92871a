from django.urls import include, path

urlpatterns = [
    path("", include("dashboards.accounts.urls")),
    path("", include("dashboards.manage.urls")),
    path("", include("dashboards.urls")),
    path("", include("ingest.urls")),
    path("", include("alerts.urls")),
]
