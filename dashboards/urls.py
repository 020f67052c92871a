from django.urls import include, path

urlpatterns = [
    path("", include("dashboards.experience.urls")),
    path("", include("dashboards.errors.urls")),
    path("", include("dashboards.causes.urls")),
    path("", include("dashboards.imports.urls")),
]
