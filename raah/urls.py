from django.urls import include, path

urlpatterns = [
    path("", include("dashboards.accounts.urls")),
    path("", include("dashboards.manage.urls")),
    path("", include("dashboards.system.urls")),
    path("", include("dashboards.urls")),
    path("", include("ingest.urls")),
    path("", include("alerts.urls")),
]

handler400 = "dashboards.failures.bad_request"
handler404 = "dashboards.failures.not_found"
handler500 = "dashboards.failures.server_error"
